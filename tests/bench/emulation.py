#!/usr/bin/env python3
"""Sets cuemu beside a scalar C++ loop and beside Oclgrind, on the same kernels in one run.

`make bench EMULATE=1` runs it, and OTHER_CUEMU=PATH adds another build of cuemu to compare with.
Oclgrind gets only the small workloads, and is left out where it is not installed.
"""

from __future__ import annotations

import os
import shutil
import statistics
import subprocess
import time
from pathlib import Path

import support

PEERS = Path(__file__).parent / "peers"
WORKLOADS = {
    "matmul 160": ("matmul", 160),
    "add 2^20": ("add", 2**20),
    "matmul 320": ("matmul", 320),
    "matmul 512": ("matmul", 512),
    "add 10 x 2^20": ("add", 10 * 2**20),
}
SMALL_WORKLOADS = 2
TURNS = 7
# Such a row is the median of three launches, so it leaves out what only the first one costs.
LATER = ", later"


def compile_for_host(name: str, *flags: str) -> Path:
    program: Path = support.WORK / f"bench_{name}"
    compiler = os.environ.get("CXX", "c++").split()
    support.run(
        [*compiler, "-std=c++17", "-O2", PEERS / f"{name}.cpp", *flags, "-o", program], status=0
    )
    return program


def milliseconds(command: list[object], workload: str, launches: int) -> float:
    result = support.run([*command, *WORKLOADS[workload], launches], timeout=3600, status=0)
    return 1000 * float(result.stdout)


def measure(runners: dict[str, list[object]]) -> dict[str, list[float]]:
    """Medians. The runners take turns, so that a slow spell of the machine falls on them all."""
    times: dict[str, dict[str, list[float]]] = {name: {} for name in runners}
    for index, workload in enumerate(WORKLOADS):
        for turn in range(TURNS):
            for name, command in runners.items():
                if command[0] != "oclgrind" or (turn == 0 and index < SMALL_WORKLOADS):
                    taken = milliseconds(command, workload, 3 if name.endswith(LATER) else 1)
                    times[name].setdefault(workload, []).append(taken)
    return {name: [statistics.median(ms) for ms in row.values()] for name, row in times.items()}


def largest_add(command: list[object]) -> tuple[float, float]:
    """The milliseconds of a launch, and the program's peak resident MiB."""
    words = [str(word) for word in (*command, "add", 2**26, 5)]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        seconds = child.stdout.read() if child.stdout else b""
        usage = os.wait4(child.pid, 0)[2]
    return 1000 * float(seconds), usage.ru_maxrss / 1024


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
        "  on one core": [cuemu, "--no-check", "--jobs", 1, cuda],
        "  without AVX2": ["env", "CUEMU_PORTABLE=1", cuemu, "--no-check", cuda],
        "cuemu": [cuemu, cuda],
        "  on one core, too": [cuemu, "--jobs", 1, cuda],
        "timed events": ["env", "TIMED_EVENT=1", cuemu, cuda],
        "--profile": [cuemu, "--profile", cuda],
    }
    ratios = [("cuemu --no-check", "C++ loop"), ("cuemu", "C++ loop")]
    runners |= {name + LATER: runners[name] for name in ("cuemu", "timed events", "--profile")}
    ratios += [(a + b, "cuemu" + b) for b in ("", LATER) for a in ("timed events", "--profile")]
    if other := os.environ.get("OTHER_CUEMU"):
        runners["other --no-check"] = [other, "--no-check", cuda]
        runners["other"] = [other, cuda]
        ratios += [("other --no-check", "cuemu --no-check"), ("other", "cuemu")]
    if shutil.which("oclgrind"):
        opencl = compile_for_host("opencl", "-lOpenCL")
        runners["oclgrind"] = ["oclgrind", opencl]
        runners["oclgrind --data-races"] = ["oclgrind", "--data-races", opencl]
        ratios += [("oclgrind", "cuemu --no-check"), ("oclgrind --data-races", "cuemu")]
    else:
        print("Oclgrind is left out: apt-get install oclgrind ocl-icd-opencl-dev\n")

    print_row("Milliseconds for one launch", list(WORKLOADS))
    times = measure(runners)
    for name, row in times.items():
        print_row(name, [f"{ms:.1f}" for ms in row])

    print("\nRatios of time")
    for slower, faster in ratios:
        cells = [f"{a / b:.2f}" for a, b in zip(times[slower], times[faster])]
        print_row(f"{slower} / {faster}", cells)

    print()
    print_row("Add 2^26", ["milliseconds", "peak MiB"])
    unchecked, checked = (largest_add(runners[name]) for name in ("cuemu --no-check", "cuemu"))
    print_row("cuemu --no-check", [f"{figure:.0f}" for figure in unchecked])
    print_row("cuemu", [f"{figure:.0f}" for figure in checked])
    print_row("cuemu / cuemu --no-check", [f"{a / b:.2f}" for a, b in zip(checked, unchecked)])
    print(f"\nA whole program that adds one element: {start_up_milliseconds([cuemu, cuda]):.1f} ms")


if __name__ == "__main__":
    main()
