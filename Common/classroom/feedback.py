"""A student's feedback page: one file that needs no other, and holds nothing of anybody else's."""

from __future__ import annotations

from html import escape
from pathlib import Path
from string import Template

from .basics import counted, printable, read_text
from .gradebook import Grade
from .results import PASS, CaseResult

_LINES_LISTED = 1000


def page(student: str, grades: list[Grade]) -> bytes:
    template = Template(read_text(Path(__file__).with_name("feedback.html")))
    return template.substitute(
        student=escape(printable(student)),
        rows="\n".join(map(_row, grades)),
        sections="\n".join(map(_section, grades)),
    ).encode()


def _heading(grade: Grade) -> str:
    return escape(f"{grade.exercise.number}: {grade.exercise.title}")


def _badge(status: str) -> str:
    return f'<span class="status {status}">{status}</span>'


def _row(grade: Grade) -> str:
    link = f'<a href="#exercise-{grade.exercise.number}">{_heading(grade)}</a>'
    cells = [link, _badge(grade.result.status), f"{grade.result.score} / 100"]
    return f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"


def _section(grade: Grade) -> str:
    result, number = grade.result, grade.exercise.number
    parts = [f'<h2 id="exercise-{number}">{_heading(grade)}</h2>']
    if result.problem:
        parts.append(f"<pre>{escape(result.problem)}</pre>")
    if result.cases:
        parts.append(f"<p>{result.passed} of {counted(len(result.cases), 'case')} passed.</p>")
        parts += [_case(case, case is result.first_failure) for case in result.cases]
    if grade.answer:
        marked = {line for case in result.cases for line in case.lines}
        parts.append(_listing(grade.answer.name, grade.answer.source, marked))
    if result.status != PASS:
        parts.append(
            f"<p>To go on: <code>make hint EXERCISE={number}</code>, "
            f"then <code>make check EXERCISE={number}</code>.</p>"
        )
    return "\n".join(parts)


def _case(case: CaseResult, unfolded: bool) -> str:
    summary = f"{_badge(case.status)} {escape(case.name)}"
    if case.status == PASS:
        return f'<div class="case">{summary}</div>'
    body = f"<pre>{escape(case.message)}</pre>"
    if case.output:
        body += f"<p>The program printed:</p><pre>{escape(case.output)}</pre>"
    return f"<details{' open' * unfolded}><summary>{summary}</summary>{body}</details>"


def _listing(name: str, source: str, marked: set[int]) -> str:
    lines = printable(source).rstrip().split("\n")
    shown = []
    for number, line in enumerate(lines[:_LINES_LISTED], 1):
        text = f"<i>{number:4}</i>  {escape(line)}"
        shown.append(f"<mark>{text}</mark>" if number in marked else text)
    if len(lines) > _LINES_LISTED:
        shown.append(f"... and {counted(len(lines) - _LINES_LISTED, 'more line')}")
    summary = f"<summary>The file that was graded: <code>{escape(name)}</code></summary>"
    listing = '<pre class="source">' + "\n".join(shown) + "</pre>"
    return f'<details class="file"{" open" * bool(marked)}>{summary}{listing}</details>'
