"""A ladder as an SVG bar chart: a bar for each step, and a line at the baseline."""

from __future__ import annotations

from html import escape

from .results import Result, Speed
from .table import rate_text

WIDTH = 720
BARS_LEFT = 240
BARS_WIDTH = 320
_TOP = 46
_ROW_HEIGHT = 28
_BAR_HEIGHT = 20

_STEP_FILL = "#bcd7f5"
_TOP_STEP_FILL = "#bfe6c4"
_BASELINE_FILL = "#e1e5ea"
_STROKE = "#52606d"


def _text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x}" y="{y}"{style}>{escape(words)}</text>'


def _bar(row: int, speed: Speed, fill: str, scale: float, baseline: Speed | None) -> list[str]:
    top = _TOP + row * _ROW_HEIGHT
    line = top + 15
    right_aligned = ' text-anchor="end"'
    shapes = [
        _text(BARS_LEFT - 10, line, speed.label, right_aligned),
        f'<rect x="{BARS_LEFT}" y="{top}" width="{speed.rate * scale:.1f}" '
        f'height="{_BAR_HEIGHT}" fill="{fill}" stroke="{_STROKE}"/>',
        _text(WIDTH - 60, line, rate_text(speed), right_aligned),
    ]
    if baseline and baseline.rate > 0:
        shapes.append(_text(WIDTH - 16, line, f"{speed.rate / baseline.rate:.2f}", right_aligned))
    return shapes


def plot(result: Result) -> str:
    """Draws the full size, which must have steps."""
    steps, baseline = result.full.steps, result.full.baseline
    bars = [(step, _STEP_FILL) for step in steps[:-1]] + [(steps[-1], _TOP_STEP_FILL)]
    if baseline:
        bars.append((baseline, _BASELINE_FILL))
    scale = BARS_WIDTH / (max(speed.rate for speed, _ in bars) or 1)
    bottom = _TOP + len(bars) * _ROW_HEIGHT

    title = f"{result.sample}: {result.work}"
    shapes = [_text(16, 28, title, ' font-size="15" font-weight="bold"')]
    for row, (speed, fill) in enumerate(bars):
        shapes += _bar(row, speed, fill, scale, baseline)
    if baseline:
        x = BARS_LEFT + baseline.rate * scale
        shapes.append(
            f'<path d="M{x:.1f} {_TOP - 6}V{bottom}" stroke="{_STROKE}" stroke-dasharray="4 3"/>'
        )
    shapes.append(_text(16, bottom + 18, result.gpu))
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 32}" '
            'font-family="sans-serif" font-size="13" fill="#1f2933">',
            f"<title>{escape(title)}. The speed of each step.</title>",
            '<rect width="100%" height="100%" rx="8" fill="#f8f9fb"/>',
            *shapes,
            "</svg>\n",
        ]
    )
