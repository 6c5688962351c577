"""Compares the timing model with the times in recorded/, and draws the manual's plot.

    PYTHONPATH=tests python3 tests/emulator/timing/accuracy.py --plot docs/images/estimates.svg

That takes eight minutes of CPU time. Give names of sets or of kernels to run only those, and
`--warm` to compare times between events. Each set is compared on the first card that has its times,
unless `--card` names one. Never tune on a set named held_out. If one of its kernels shows a fault
that you mend, add it to TUNED_ON.

recorded/CARD/NAME.csv holds the times of recorded/NAME.cu, built with `nvcc -O2 -arch=sm_90`.
`microseconds` is Nsight Compute's gpu__time_duration.sum with `--cache-control all --clock-control
none`, the median of three runs. `warm_microseconds` is what `NAME 1 events` printed.
"""

import argparse
import csv
import itertools
import json
import math
import statistics
import tempfile
from dataclasses import dataclass
from pathlib import Path

import support

RECORDED = Path(__file__).with_name("recorded")
TUNED_ON = {
    "coldest_day",
    "delivery_constant",
    "despike_median",
    "dice_indexed",
    "galaxy_warp_per_star",
    "palette_constant",
    "rod_in_one_block",
    "tariff_table",
}


@dataclass
class Kernel:
    file: str
    name: str
    measured: float
    estimated: float

    @property
    def group(self):
        return "tuning" if self.name in TUNED_ON else self.file.split("_")[0]

    @property
    def job(self):
        return self.file, self.name.split("_")[0]

    @property
    def error(self):
        return abs(self.estimated / self.measured - 1)

    @property
    def factor(self):
        return max(self.estimated / self.measured, self.measured / self.estimated)


def first_card(name):
    return min(table.parent.name for table in RECORDED.glob(f"*/{name}.csv"))


def estimate(card, name, kernels, warm):
    """The microseconds of those kernels of recorded/NAME.cu."""
    program = support.compile_cuda(RECORDED / f"{name}.cu")
    options = ["--gpu", card, "--no-check"]
    settings = {"env": {"KERNELS": " ".join(kernels)}, "status": 0, "timeout": 1800}
    if warm:
        result = support.emulate(program, 1, "events", options=options, **settings)
        return {kernel: float(time) for kernel, time in csv.reader(result.stdout.splitlines())}
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "report.json"
        support.emulate(program, options=[*options, "--profile", "--report", report], **settings)
        profiles = json.loads(report.read_text())["kernels"]
    return {profile["name"]: profile["estimated_microseconds"] for profile in profiles}


def compare(card, name, only=(), *, warm=False):
    column = "warm_microseconds" if warm else "microseconds"
    measured = {
        row["kernel"]: float(row[column])
        for row in csv.DictReader((RECORDED / card / f"{name}.csv").read_text().splitlines())
        if column in row and (not only or name in only or row["kernel"] in only)
    }
    estimates = estimate(card, name, measured, warm) if measured else {}
    return [Kernel(name, kernel, time, estimates[kernel]) for kernel, time in measured.items()]


def rivals(kernels):
    """Versions of one job, the faster first, whose measured times differ by half or more."""
    return [
        (a, b)
        for a, b in itertools.permutations(kernels, 2)
        if a.job == b.job and b.measured >= 1.5 * a.measured
    ]


def misordered(kernels):
    return [(a.name, b.name) for a, b in rivals(kernels) if a.estimated >= b.estimated]


def summary(kernels):
    median = statistics.median(kernel.error for kernel in kernels)
    far = [f"{k.name} {k.estimated / k.measured:.2f}" for k in kernels if k.error > 0.25]
    return (
        f"{len(kernels)} kernels, median error {median:.1%}, {len(rivals(kernels))} pairs, "
        f"worst {max(kernel.factor for kernel in kernels):.2f} times, "
        f"out of order: {misordered(kernels)}, beyond 25%: {far}"
    )


def plot(tuned, held_out):
    def place(microseconds):
        return 60 + 80 * math.log10(microseconds)

    def line(start, end, style):
        (x1, y1), (x2, y2) = [(place(x), 480 - place(y)) for x, y in (start, end)]
        return f'<path d="M{x1:.0f} {y1:.0f}L{x2:.0f} {y2:.0f}" {style}/>'

    def dot(x, y, is_held_out):
        colour = "#d9590f" if is_held_out else "#2f7fd1"
        return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3" fill="{colour}" fill-opacity=".75"/>'

    shapes = ['<rect width="490" height="465" fill="#fff"/>']
    for power, label in enumerate(["1 us", "10 us", "100 us", "1 ms", "10 ms", "100 ms"]):
        time = 10**power
        shapes += [
            line((time, 1), (time, 1e5), 'stroke="#ddd"'),
            line((1, time), (1e5, time), 'stroke="#ddd"'),
            f'<text x="{place(time):.0f}" y="436" text-anchor="middle">{label}</text>',
            f'<text x="55" y="{484 - place(time):.0f}" text-anchor="end">{label}</text>',
        ]
    for start, end in (((1, 1.25), (8e4, 1e5)), ((1 / 0.75, 1), (1e5, 7.5e4))):
        shapes.append(line(start, end, 'stroke="#555" stroke-dasharray="3"'))
    for kernels, label in ((tuned, "tuned on"), (held_out, "held out")):
        held = kernels is held_out
        shapes += [dot(place(k.measured), 480 - place(k.estimated), held) for k in kernels]
        y = 378 + 18 * held
        shapes += [dot(320, y - 4, held), f'<text x="330" y="{y}">{label} ({len(kernels)})</text>']
    shapes.append('<text x="260" y="456" text-anchor="middle">measured (dashes: 25% off)</text>')
    shapes.append('<text x="66" y="36">estimated</text>')
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 490 465" width="490" height="465" '
        'font-family="sans-serif" font-size="12" role="img">\n'
        "<title>Estimated against measured time</title>\n" + "\n".join(shapes) + "\n</svg>\n"
    )


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("only", nargs="*")
    parser.add_argument("--card")
    parser.add_argument("--warm", action="store_true")
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    groups = {"tuning": [], "held": [], "textbook": []}
    for name in sorted({table.stem for table in RECORDED.glob(f"{options.card or '*'}/*.csv")}):
        for k in compare(options.card or first_card(name), name, options.only, warm=options.warm):
            groups[k.group].append(k)
            print(f"{k.name:28}{k.measured:9.1f} us{k.estimated / k.measured:7.2f}", flush=True)
    for label, kernels in groups.items():
        if kernels:
            print(f"{label}: {summary(kernels)}")
    print(f"all: {summary([k for kernels in groups.values() for k in kernels])}")
    if options.plot:
        options.plot.write_text(plot(groups["tuning"], groups["held"]))


if __name__ == "__main__":
    main()
