"""What a student asks for: make check and make hint."""

from __future__ import annotations

import os
import textwrap
from pathlib import Path

from . import process
from .answers import Answer, read_answer
from .basics import Refusal, counted
from .course import Exercise
from .judge import Judge
from .results import PASS, Result, SavedResults


def check(judge: Judge, saved: SavedResults, exercise: Exercise, file: Path | None) -> bool:
    answer = read_answer(file or Path(os.path.relpath(exercise.starter)))
    where = "the emulator" if judge.toolchain.cuemu else "the GPU"
    print(f"Exercise {exercise.number}, {exercise.title}: checking {answer.name} on {where}\n")
    with process.workers(1) as pool:
        # The first time, this compiles the check while the answer compiles.
        preparing = pool.submit(judge.toolchain.case_names, exercise)
        result = _judge_and_save(judge, saved, exercise, answer).naming(answer.name)
        preparing.result()

    for case in result.cases:
        print(f"  {case.status:8} {case.name}")
    if failure := result.first_failure:
        print(f"\nThe first case that fails is {failure.name}:")
        print(textwrap.indent(failure.message, "  "))
        if failure.output:
            print(f"The program printed:\n{textwrap.indent(failure.output, '  ')}")
    elif result.problem:
        print(result.problem)
    if not judge.toolchain.cuemu:
        print(
            "\nOn a GPU only the values are checked. The emulator also finds races and counts work."
        )

    if result.status == PASS:
        print(
            f"\nPASS: all {counted(len(result.cases), 'case')}. `make check` names the next exercise"
        )
    else:
        print(f"\nFAIL: {_summary(result)}. For a hint: make hint EXERCISE={exercise.number}")
    return result.status == PASS


def show_progress(judge: Judge, saved: SavedResults, exercises: list[Exercise], jobs: int) -> None:
    def state(exercise: Exercise) -> str:
        answer = read_answer(exercise.starter)
        if exercise.is_starter(answer.source):
            return "not started"
        result = saved.get(judge.key(exercise, answer))
        return _summary(result or _judge_and_save(judge, saved, exercise, answer))

    width = max((len(exercise.title) for exercise in exercises), default=0)
    left = []
    with process.workers(jobs) as pool:
        for exercise, summary in zip(exercises, pool.map(state, exercises)):
            print(f"  {exercise.number}  {exercise.title:{width}}  {summary}")
            if summary != PASS:
                left.append(exercise)

    print(f"\n{len(exercises) - len(left)} of {counted(len(exercises), 'exercise')} done.")
    if left:
        print(f"Next: read {left[0].place}/README.md, edit starter.cu beside it, and run")
        print(f"  make check EXERCISE={left[0].number}")


def show_hint(exercise: Exercise, step: int) -> None:
    hints = exercise.hints
    if step > len(hints):
        raise Refusal(f"exercise {exercise.number} has {counted(len(hints), 'hint')}, not {step}")
    print(f"Exercise {exercise.number}, hint {step} of {len(hints)}\n\n{hints[step - 1]}")
    if step < len(hints):
        print(f"\nThe next: make hint EXERCISE={exercise.number} STEP={step + 1}")


def _judge_and_save(
    judge: Judge, saved: SavedResults, exercise: Exercise, answer: Answer
) -> Result:
    result = judge.judge(exercise, answer)
    saved.put(judge.key(exercise, answer), result)
    return result


def _summary(result: Result) -> str:
    if result.status == PASS or not result.cases:
        return result.status
    return f"{result.status}, {result.passed} of {counted(len(result.cases), 'case')} pass"
