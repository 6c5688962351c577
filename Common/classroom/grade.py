"""make grade: judges a class in parallel, keeping each result as soon as it is known."""

from __future__ import annotations

import collections
import contextlib
import sys
import textwrap
from concurrent.futures import as_completed
from pathlib import Path

from . import feedback, gradebook, process
from .answers import Answer, read_answer
from .basics import Refusal, counted, printable
from .course import Exercise, all_exercises
from .gradebook import Grade, Grades
from .judge import Judge
from .outbox import Outbox
from .results import PASS, STATUSES, WRONG, Result, SavedResults
from .submissions import Submission, find_students, read_submission

Work = dict[str, tuple[Exercise, Answer]]  # by key, so that equal answers are judged once


def grade_class(judge: Judge, folder: Path, out: Path, chosen: list[Exercise], jobs: int) -> None:
    if out.resolve().is_relative_to(folder.resolve()):
        raise Refusal("OUT must be outside SUBMISSIONS, which grading never changes")
    students, strays = find_students(folder)
    for name in strays:
        print(f"Passed over {printable(name)}: a submission is a folder or a zip")
    submissions = [
        read_submission(student, places, chosen or all_exercises())
        for student, places in students.items()
    ]
    exercises = chosen or _attempted(submissions)
    numbers = " ".join(exercise.number for exercise in exercises)
    print(f"Grading {counted(len(students), 'student')} on {numbers}, with seed {judge.seed}")

    pages = gradebook.page_names(list(students))
    with contextlib.closing(Outbox(out, ["grades.csv", "grades.json", *pages.values()])) as outbox:
        grades = _grade(judge, outbox.saved, submissions, exercises, jobs)
        files = {pages[student]: feedback.page(student, row) for student, row in grades.items()}
        device = "emulator" if judge.toolchain.cuemu else "gpu"
        files["grades.json"] = gradebook.as_json(grades, judge.seed, device)
        files["grades.csv"] = gradebook.as_csv(grades)
        outbox.write(files)
    _summarise(grades, exercises)
    print(f"\nWrote grades.csv, grades.json and feedback/ in {out}")


def _attempted(submissions: list[Submission]) -> list[Exercise]:
    exercises = [
        exercise
        for exercise in all_exercises()
        if any(exercise in submission.attempted for submission in submissions)
    ]
    if not exercises:
        raise Refusal(
            "nobody has an answer, such as 104.cu, to any exercise. To grade them all the same, and "
            "see why each is missing, name the exercises: EXERCISE=104"
        )
    return exercises


def _grade(
    judge: Judge,
    saved: SavedResults,
    submissions: list[Submission],
    exercises: list[Exercise],
    jobs: int,
) -> Grades:
    work = {
        judge.key(exercise, answer): (exercise, answer)
        for submission in submissions
        for exercise, answer in submission.answers.items()
        if exercise in submission.attempted and isinstance(answer, Answer)
    }
    results = _judge_all(judge, saved, work, jobs)

    def grade_of(submission: Submission, exercise: Exercise) -> Grade:
        answer = submission.answers[exercise]
        if isinstance(answer, Result):
            return Grade(exercise, None, answer)
        if exercise not in submission.attempted:  # some starters pass some cases
            return Grade(exercise, answer, Result(WRONG, "this is the starter, unchanged"))
        return Grade(exercise, answer, results[judge.key(exercise, answer)].naming(answer.name))

    return {one.student: [grade_of(one, exercise) for exercise in exercises] for one in submissions}


def _judge_all(judge: Judge, saved: SavedResults, work: Work, jobs: int) -> dict[str, Result]:
    results = {key: result for key in work if (result := saved.get(key))}
    if results:
        print(f"Kept from an earlier run: {len(results)} of {counted(len(work), 'answer')}")
    left = [key for key in work if key not in results]

    def judge_and_save(key: str) -> None:
        results[key] = judge.judge(*work[key])
        saved.put(key, results[key])

    try:
        with process.workers(jobs) as pool:
            exercises = dict.fromkeys(work[key][0] for key in left)
            list(pool.map(lambda exercise: _try_solution(judge, exercise), exercises))
            tasks = [pool.submit(judge_and_save, key) for key in left]
            for done, task in enumerate(as_completed(tasks), len(work) - len(left) + 1):
                task.result()
                _show_progress(done, len(work))
    except KeyboardInterrupt:
        kept = f"{len(results)} of {counted(len(work), 'answer')}"
        print(f"\nStopped, with {kept} kept in {saved.folder}. The same command goes on from there")
        raise
    return results


def _try_solution(judge: Judge, exercise: Exercise) -> None:
    """A fault of the check, the limits or this machine must not become a class of zeros."""
    if exercise.solution.exists():
        result = judge.judge(exercise, read_answer(exercise.solution))
        if result.status != PASS:
            raise Refusal(
                f"{exercise.place}/solution.cu itself does not pass here, so nobody was graded\n"
                + result.naming("solution.cu").message
            )


def _show_progress(done: int, total: int) -> None:
    line = f"Judged {done} of {counted(total, 'answer')}"
    if sys.stdout.isatty():
        print(f"\r{line}", end="\n" if done == total else "", flush=True)
    elif 10 * done // total != 10 * (done - 1) // total:  # a log gets ten lines at most
        print(line)


def _summarise(grades: Grades, exercises: list[Exercise]) -> None:
    print()
    for column, exercise in enumerate(exercises):
        tally = collections.Counter(row[column].result.status for row in grades.values())
        statuses = ", ".join(f"{tally[status]} {status}" for status in STATUSES if tally[status])
        print(f"{exercise.number}: {statuses}")
    doubts = [
        f"{printable(student)}, {grade.exercise.number}: {grade.result.message}"
        for student, row in grades.items()
        for grade in row
        if grade.result.needs_teacher
    ]
    if doubts:
        print("\nLook at these yourself:")
    for doubt in doubts:
        print("  " + textwrap.indent(doubt, "    ").lstrip())
