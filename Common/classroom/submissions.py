"""Finds the students in a folder of submissions, and each one's answer to each exercise."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from .answers import LARGEST_SOURCE, Answer, included_headers
from .basics import Refusal, decode, printable
from .course import Exercise
from .folders import OTHER_ARCHIVES, Listing, SentFile, Unreadable, as_text, is_clutter
from .results import MISSING, Result

_MOST_CANDIDATES = 20
_NAMES_SHOWN = 5


@dataclass(frozen=True)
class Submission:
    student: str
    answers: dict[Exercise, Answer | Result]  # a result where there is nothing to judge
    attempted: frozenset[Exercise]


def find_students(folder: Path) -> tuple[dict[str, list[Path]], list[str]]:
    """Gives the folder or zip of each student, and the names of files that are nobody's."""
    if not folder.is_dir():
        raise Refusal(f"SUBMISSIONS must be a folder, and {folder} is not one")
    students: dict[str, list[Path]] = {}
    strays = []
    for place in sorted(folder.iterdir()):
        name = unicodedata.normalize("NFC", as_text(place.name))
        if is_clutter(name):
            continue
        if not place.is_dir():
            if place.suffix.lower() not in (".zip", *OTHER_ARCHIVES):
                strays.append(name)
                continue
            name = re.sub(r"(?i)(\.tar)?\.\w+$", "", name)
        students.setdefault(name, []).append(place)
    if not students:
        raise Refusal(f"{folder} holds no submissions: it needs a folder or a zip for each student")
    return dict(sorted(students.items(), key=lambda item: (item[0].casefold(), item[0]))), strays


def read_submission(student: str, places: list[Path], exercises: list[Exercise]) -> Submission:
    answers: dict[Exercise, Answer | Result] = {}
    attempted = set()
    with Listing(places) as listing:
        claims = [(file, _number_claimed(file)) for file in listing.files if _is_cuda(file.path)]
        unclaimed = [file for file, number in claims if not number]
        for exercise in exercises:
            candidates = [file for file, number in claims if number == exercise.number]
            if not candidates:
                answers[exercise] = _absent(exercise, unclaimed, listing.problems)
                continue
            answer = answers[exercise] = _choose(exercise, candidates, listing.files)
            if isinstance(answer, Result) or not exercise.is_starter(answer.source):
                attempted.add(exercise)
    return Submission(student, answers, frozenset(attempted))


def _is_cuda(path: PurePosixPath) -> bool:
    return path.name.lower().endswith((".cu", ".cu.txt"))  # Notepad adds the .txt


def _leading_number(name: str) -> str:
    match = re.match(
        r"(?i)(?:exercise|ex)?[ _-]*(\d{3})(?!\d)", unicodedata.normalize("NFKC", name)
    )
    return match[1] if match else ""


def _number_claimed(file: SentFile) -> str:
    """The exercise that a file's name says it answers, or else its folder or its heading."""
    path = file.path
    if not path.name.lower().startswith("starter"):
        return _leading_number(path.name)
    folders = [part for part in path.parts[1:-1] if part.lower() != "exercise"]
    if folders and (number := _leading_number(folders[-1])):
        return number
    try:
        heading = re.match(r"\s*// Exercise (\d{3})\b", decode(file.read(LARGEST_SOURCE)))
    except Unreadable:
        return ""
    return heading[1] if heading else ""


def _choose(
    exercise: Exercise, candidates: list[SentFile], files: list[SentFile]
) -> Answer | Result:
    try:
        # Copies of one text are one candidate, and an untouched starter gives way to any other.
        by_text: dict[str, SentFile] = {}
        for file in candidates[:_MOST_CANDIDATES]:
            by_text.setdefault(decode(file.read(LARGEST_SOURCE)), file)
        texts = [text for text in by_text if not exercise.is_starter(text)] or list(by_text)[:1]
        if len(texts) > 1 or len(candidates) > _MOST_CANDIDATES:
            names = _some([str(by_text[text].path) for text in texts])
            return _missing(f"more than one file could be the answer: {names}. Keep one", True)
        chosen = by_text[texts[0]]
        name = printable(str(PurePosixPath(*chosen.path.parts[1:])))
        beside = {file.path.name: file for file in files if file.path.parent == chosen.path.parent}

        def header(name: str) -> str | None:
            return decode(beside[name].read(LARGEST_SOURCE)) if name in beside else None

        return Answer(name, texts[0], included_headers(texts[0], header))
    except Unreadable as error:
        return _missing(str(error), True)


def _absent(exercise: Exercise, unclaimed: list[SentFile], problems: list[str]) -> Result:
    number = exercise.number
    lines = [f"no file is called {number}.cu, {exercise.sample}.cu or {exercise.place}/starter.cu"]
    others = [str(file.path) for file in unclaimed if not _is_of_the_course(file.path)]
    if others:
        lines.append(f"These name no exercise: {_some(others)}")
    return _missing("\n".join(lines + problems[:_NAMES_SHOWN]), bool(others or problems))


def _is_of_the_course(path: PurePosixPath) -> bool:
    return bool({"samples", "common", "tests"} & {part.lower() for part in path.parts[1:-1]})


def _missing(why: str, needs_teacher: bool) -> Result:
    return Result(MISSING, printable(why), needs_teacher=needs_teacher)


def _some(names: list[str]) -> str:
    return ", ".join(names[:_NAMES_SHOWN]) + (", ..." if len(names) > _NAMES_SHOWN else "")
