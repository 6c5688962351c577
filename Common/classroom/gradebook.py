"""The grades of a class, as grades.csv and grades.json."""

from __future__ import annotations

import csv
import io
import json
import re
from dataclasses import dataclass

from .answers import Answer
from .basics import digest
from .course import Exercise
from .results import Result

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Grade:
    exercise: Exercise
    answer: Answer | None
    result: Result


Grades = dict[str, list[Grade]]  # by student


def as_cell(name: str) -> str:
    """An apostrophe keeps a spreadsheet from taking a name for a formula, a date or a number."""
    if re.fullmatch(r"[1-9][0-9]{0,10}", name):  # an ID that survives being a number
        return name
    formula = re.match(r"\s*[-=+@＝＋－＠]|[\t\r\n]", name)
    value = re.fullmatch(r"(?i)[ ($]*\.?\d[-+\d .,:/%e)]*|true|false", name)
    month = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
    date = re.fullmatch(rf"(?i){month}[- ]?\d+|\d+[- ]?{month}", name)
    return f"'{name}" if formula or value or date else name


def page_names(students: list[str]) -> dict[str, str]:
    """A file name for each student, that is safe and distinct on Linux, macOS and Windows."""
    folded = [student.casefold() for student in students]
    names = {}
    for student in students:
        plain = re.sub(r"[^\w -]|^[ -]", "_", student)[:48]
        reserved = re.fullmatch(r"(?i)con|prn|aux|nul|(com|lpt)\d", plain)
        if plain != student or reserved or folded.count(student.casefold()) > 1:
            plain += f"-{digest(student)[:8]}"
        names[student] = f"feedback/{plain}.html"
    return names


def as_csv(grades: Grades) -> bytes:
    text = io.StringIO()
    table = csv.writer(text)
    # Where Excel splits at semicolons, only quotes keep the rest of a name out of a new cell.
    quoted_table = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    table.writerow(["student", "exercise", "status", "score"])
    for student, row in grades.items():
        for grade in row:
            cells = [as_cell(student), grade.exercise.number, grade.result.status]
            writer = quoted_table if re.search(r"[;\t]", student) else table
            writer.writerow([*cells, grade.result.score])
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles all but ASCII


def as_json(grades: Grades, seed: int, device: str) -> bytes:
    pages = page_names(list(grades))
    rows = [
        {
            "student": student,
            "exercise": grade.exercise.number,
            "status": grade.result.status,
            "score": grade.result.score,
            "file": grade.answer.name if grade.answer else None,
            "message": grade.result.message,
            "needs_teacher": grade.result.needs_teacher,
            "feedback": pages[student],
            "cases": [
                {"name": case.name, "status": case.status, "message": case.message}
                for case in grade.result.cases
            ],
        }
        for student, row in grades.items()
        for grade in row
    ]
    document = {"version": FORMAT_VERSION, "seed": seed, "device": device, "grades": rows}
    return json.dumps(document, indent=2, ensure_ascii=False).encode() + b"\n"
