"""The command line behind classroom.mk. Run from the top: python3 -m Common.classroom COMMAND.

What the user typed comes in the environment, as EXERCISE, FILE and so on, where it stays text.
What the build knows comes as options.
"""

from __future__ import annotations

import argparse
import io
import os
import shlex
import signal
import sys
from dataclasses import replace
from pathlib import Path

from . import course, student
from .basics import ROOT, Refusal, write_whole
from .course import Exercise
from .grade import grade_class
from .handout import write_handout
from .judge import RUNNING, Judge
from .results import SavedResults
from .toolchain import Toolchain

_STUDENTS_SEED = 1
_TEACHERS_SEED = 2


def _number(name: str, default: int, least: int, most: int) -> int:
    text = os.environ.get(name, "").strip() or str(default)
    if not (text.isdecimal() and len(text) < 30 and least <= int(text) <= most):
        raise Refusal(f"{name} takes a whole number from {least} to {most}, not '{text}'")
    return int(text)


def _path(name: str, example: str) -> Path:
    if not os.environ.get(name):
        raise Refusal(f"give {name}, as in: {example}")
    return Path(os.path.expanduser(os.environ[name]))


def _chosen() -> list[Exercise]:
    return course.exercises_called(os.environ.get("EXERCISE", ""))


def _judge(options: argparse.Namespace, seed: int, interactive: bool) -> Judge:
    flags = shlex.split(options.flags), shlex.split(options.link_flags)
    limits = replace(
        RUNNING,
        seconds=_number("TIME_LIMIT", int(RUNNING.seconds), 1, 3600),
        memory_mb=_number("MEMORY_LIMIT", RUNNING.memory_mb, 64, 1 << 20),
    )
    toolchain = Toolchain(options.facts, options.work, options.cuemu, *flags)
    return Judge(toolchain, _number("SEED", seed, 0, 2**64 - 1), limits, interactive)


def _check(options: argparse.Namespace) -> int:
    judge = _judge(options, _STUDENTS_SEED, interactive=True)
    saved = SavedResults(options.work / "results")
    example = "make check EXERCISE=104 FILE=mine.cu"
    file = _path("FILE", example) if os.environ.get("FILE") else None
    if not file and len(_chosen()) != 1:
        student.show_progress(judge, saved, _chosen() or course.all_exercises(), options.jobs)
        return 0
    exercise = course.one_exercise(os.environ.get("EXERCISE", ""), example)
    return 0 if student.check(judge, saved, exercise, file) else 1


def _hint(_: argparse.Namespace) -> int:
    exercise = course.one_exercise(os.environ.get("EXERCISE", ""), "make hint EXERCISE=104")
    student.show_hint(exercise, _number("STEP", 1, 1, 99))
    return 0


def _handout(_: argparse.Namespace) -> int:
    write_handout(_path("OUT", "make handout OUT=../course"), _chosen() or course.all_exercises())
    return 0


def _grade(options: argparse.Namespace) -> int:
    example = "make grade SUBMISSIONS=../submissions OUT=../grades"
    folder, out = _path("SUBMISSIONS", example), _path("OUT", example)
    judge = _judge(options, _TEACHERS_SEED, interactive=False)
    grade_class(judge, folder, out, _chosen(), options.jobs)
    return 0


def _record_starters(_: argparse.Namespace) -> int:
    write_whole(ROOT / course.STARTERS, course.starters_record(course.all_exercises()))
    print(f"Wrote {course.STARTERS}")
    return 0


_COMMANDS = {
    "check": _check,
    "hint": _hint,
    "handout": _handout,
    "grade": _grade,
    "record-starters": _record_starters,
}


def _stop_once(ending: int, _frame: object) -> None:
    """make passes on a signal that its whole group got, and a second would cut the tidying short."""
    signal.signal(ending, lambda *_: None)
    raise KeyboardInterrupt


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=_COMMANDS)
    parser.add_argument("--facts", type=Path, help="what configure.sh found")
    parser.add_argument("--work", type=Path, help="where compiled checks are kept")
    parser.add_argument("--cuemu", type=Path, help="the emulator; without it, use the GPU")
    parser.add_argument("--flags", default="", help="for every nvcc command")
    parser.add_argument("--link-flags", default="")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace", line_buffering=True)
    for ending in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) != signal.SIG_IGN:  # as under nohup
            signal.signal(ending, _stop_once)
    try:
        return _COMMANDS[options.command](options)
    except (Refusal, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 128 + signal.SIGINT


if __name__ == "__main__":
    sys.exit(main())
