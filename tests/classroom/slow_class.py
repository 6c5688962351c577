"""A class of 60 is graded, and then again with an interruption."""

import csv
import json
import os
import signal
import subprocess
import time
import unittest

import made_up_class
import school

import support

SETTINGS = ["TIME_LIMIT=3", "MEMORY_LIMIT=200", "SEED=99"]


def contents(folder):
    files = [file for file in folder.rglob("*") if file.is_file() and file.parent.name != "saved"]
    return {str(file.relative_to(folder)): file.read_bytes() for file in files}


class ClassOfSixty(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.top = support.scratch(cls)
        cls.sent = cls.top / "作业 1"
        cls.expected = made_up_class.write_class(cls.sent)
        cls.before = contents(cls.top)
        cls.out = support.scratch(cls)
        school.make("grade", f"SUBMISSIONS={cls.sent}", f"OUT={cls.out}", *SETTINGS)
        cls.grades = json.loads((cls.out / "grades.json").read_bytes())["grades"]

    def test_every_student_gets_the_right_status_and_reason(self):
        self.assertEqual(len(self.grades), 60)
        self.assertEqual(len({grade["status"] for grade in self.grades}), 6)
        for grade in self.grades:
            status, text = self.expected[grade["student"]]
            with self.subTest(grade["student"]):
                self.assertEqual(grade["status"], status, grade["message"])
                self.assertIn(text, grade["message"])
                partial = 40 if "out-of-bounds" in text else 0
                self.assertEqual(grade["score"], 100 if status == "pass" else partial)
                self.assertTrue((self.out / grade["feedback"]).is_file())

    def test_the_table_agrees(self):
        with open(self.out / "grades.csv", encoding="utf-8-sig", newline="") as file:
            rows = [(row["student"].lstrip("'"), row["status"]) for row in csv.DictReader(file)]
        self.assertEqual(rows, [(grade["student"], grade["status"]) for grade in self.grades])

    def test_the_submissions_and_their_surroundings_are_unchanged(self):
        self.assertEqual(contents(self.top), self.before)

    def test_an_interrupted_run_ends_in_the_same_bytes(self):
        out = support.scratch(self)
        words = ["grade", f"SUBMISSIONS={self.sent}", f"OUT={out}", *SETTINGS]
        with subprocess.Popen(
            ["make", *words, f"CUEMU_BINARY={support.cuemu()}", "EMULATE=1"],
            cwd=support.ROOT,
            env={name: value for name, value in os.environ.items() if not name.startswith("MAKE")},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        ) as first:
            while first.poll() is None and len(list(out.glob("saved/*.json"))) < 3:
                time.sleep(0.1)
            os.killpg(first.pid, signal.SIGTERM)
            self.assertIn("The same command goes on", first.communicate()[0])
        self.assertIn("Kept from an earlier run", school.make(*words).stdout)
        self.assertEqual(contents(out), contents(self.out))
