#!/usr/bin/env python3
"""Sets cuemu beside a scalar C++ loop and beside Oclgrind, on the same kernels in one run.

`make bench EMULATE=1` runs it. Oclgrind takes minutes, and is left out where it is not installed.
"""

from __future__ import annotations

import os
import shutil
import statistics
import time
from pathlib import Path

import support

PEERS = Path(__file__).parent / "peers"
WORKLOADS = {
    "matmul 320": ("matmul", 320),
    "add 2^20": ("add", 2**20),
    "add 10 x 2^20": ("add", 10 * 2**20),
}


def compile_for_host(name: str, *flags: str) -> Path:
    program: Path = support.WORK / f"bench_{name}"
    compiler = os.environ.get("CXX", "c++").split()
    support.run(
        [*compiler, "-std=c++17", "-O2", PEERS / f"{name}.cpp", *flags, "-o", program], status=0
    )
    return program


def milliseconds(command: list[object], workload: str, runs: int) -> float:
    result = support.run([*command, *WORKLOADS[workload], runs], timeout=3600, status=0)
    return 1000 * float(result.stdout)


def start_up_milliseconds(command: list[object]) -> float:
    times = []
    for _ in range(11):
        start = time.perf_counter()
        support.run([*command, "add", 1, 1], status=0)
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def print_row(label: str, cells: list[str]) -> None:
    print(f"{label:<36}" + "".join(f"{cell:>15}" for cell in cells), flush=True)


def main() -> None:
    cuemu, cuda = support.cuemu(), support.compile_cuda(PEERS / "cuda.cu")
    runners: dict[str, list[object]] = {
        "C++ loop": [compile_for_host("loop", "-fno-tree-vectorize")],
        "cuemu --no-check": [cuemu, "--no-check", cuda],
        "  without AVX2": ["env", "CUEMU_PORTABLE=1", cuemu, "--no-check", cuda],
        "cuemu": [cuemu, cuda],
    }
    ratios = [("cuemu --no-check", "C++ loop"), ("cuemu", "C++ loop")]
    if shutil.which("oclgrind"):
        opencl = compile_for_host("opencl", "-lOpenCL")
        runners["oclgrind"] = ["oclgrind", opencl]
        runners["oclgrind --data-races"] = ["oclgrind", "--data-races", opencl]
        ratios += [("oclgrind", "cuemu --no-check"), ("oclgrind --data-races", "cuemu")]
    else:
        print("Oclgrind is left out: apt-get install oclgrind ocl-icd-opencl-dev\n")

    print_row("Milliseconds for one launch", list(WORKLOADS))
    times: dict[str, list[float]] = {}
    for name, command in runners.items():
        slow = command[0] == "oclgrind"
        workloads = list(WORKLOADS)[:2] if slow else list(WORKLOADS)
        times[name] = [milliseconds(command, workload, 1 if slow else 9) for workload in workloads]
        print_row(name, [f"{ms:.1f}" for ms in times[name]])

    print("\nRatios of time")
    for slower, faster in ratios:
        cells = [f"{a / b:.1f}" for a, b in zip(times[slower], times[faster])]
        print_row(f"{slower} / {faster}", cells)
    print(f"\nA whole program that adds one element: {start_up_milliseconds([cuemu, cuda]):.1f} ms")


if __name__ == "__main__":
    main()
