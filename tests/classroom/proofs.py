"""The proof that an exercise's check tells right answers from wrong ones.

answers/NNN/ holds right_*.cu, which must pass, and wrong_*.cu, which must fail with the text that
follows `// Expect:` on their first line.
"""

import unittest

import school
from Common.classroom.answers import read_answer
from Common.classroom.judge import Judge

import support

EXPECT = "// Expect: "

# This one is proved by `make test`, and the others by `make test-all`.
QUICK = "104"


def answers(exercise, kind):
    return sorted((school.ANSWERS / exercise.number).glob(f"{kind}_*.cu"))


def first_line(file):
    return file.read_text(encoding="utf-8").partition("\n")[0]


def passes(exercise, file):
    def test(self):
        result = school.check(exercise.number, file)
        self.assertEqual((result.status, result.score), ("pass", 100), result.message)

    return test


def fails(exercise, file, expected=""):
    def test(self):
        result = school.check(exercise.number, file)
        self.assertNotIn(result.status, ("pass", "compile-error"), result.message)
        self.assertLess(result.score, 100)
        # The file is named after its mistake, which must not pass for a diagnosis.
        self.assertIn(expected, result.message.replace(file.name, "answer.cu"))

    return test


def passes_on_a_gpu(exercise):
    def test(self):
        if not support.has_gpu():
            self.skipTest("there is no GPU")
        judge = Judge(school.toolchain(emulated=False))
        result = judge.judge(exercise, read_answer(exercise.solution))
        self.assertEqual(result.status, "pass", result.message)

    return test


def classes_for(exercises, module):
    """A test class for each exercise, by name, for the globals() of `module`."""
    classes = {}
    for exercise in exercises:
        tests = {
            "test_starter_fails": fails(exercise, exercise.starter),
            "test_solution_passes": passes(exercise, exercise.solution),
            "test_solution_passes_on_a_gpu": passes_on_a_gpu(exercise),
        }
        for file in answers(exercise, "right"):
            tests[f"test_{file.stem}"] = passes(exercise, file)
        for file in answers(exercise, "wrong"):
            expected = first_line(file).removeprefix(EXPECT)
            tests[f"test_{file.stem}"] = fails(exercise, file, expected)
        name = f"Exercise{exercise.number}"
        classes[name] = type(name, (unittest.TestCase,), {"__module__": module, **tests})
    return classes
