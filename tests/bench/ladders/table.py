"""The results as a Markdown table, padded so that it also reads in a terminal."""

from __future__ import annotations

from .results import Result, Run, Speed

_HEADINGS = ("Sample", "Work", "Top step", "Baseline", "Target", "Ratio", "Quarter", "Odd")


def rate_text(speed: Speed) -> str:
    digits = 0 if speed.rate >= 100 else 1
    return f"{speed.rate:,.{digits}f} {speed.unit}"


def _ratio_text(run: Run) -> str:
    if run.failed:
        return "FAIL"
    return "-" if run.ratio is None else f"{run.ratio:.3f}"


def _cells(result: Result) -> tuple[str, ...]:
    full = result.full
    return (
        result.sample,
        result.work,
        rate_text(full.steps[-1]) if full.steps else "-",
        f"{result.baseline}, {rate_text(full.baseline)}" if full.baseline else result.baseline,
        f"{result.target:.2f}",
        *(_ratio_text(run) for run in result.runs.values()),
    )


def _notes(result: Result) -> list[str]:
    sizes_by_note: dict[str, list[str]] = {}
    for size, run in result.runs.items():
        if run.note:
            sizes_by_note.setdefault(run.note, []).append(size)
    return [
        f"- {result.sample} ({', '.join(sizes)}): {note}" for note, sizes in sizes_by_note.items()
    ]


def table(results: list[Result]) -> str:
    rows = [_HEADINGS, *(_cells(result) for result in results)]
    widths = [max(len(cell) for cell in column) for column in zip(*rows)]
    rows.insert(1, tuple("-" * width for width in widths))
    lines = [
        "| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths)) + " |"
        for row in rows
    ]
    gpus = "; ".join(sorted({result.gpu for result in results}))
    notes = [note for result in results for note in _notes(result)]
    paragraphs = [f"Measured on {gpus}.", "\n".join(lines), "\n".join(notes)]
    return "\n\n".join(paragraph for paragraph in paragraphs if paragraph)
