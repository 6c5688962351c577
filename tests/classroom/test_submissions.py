"""Finding the students, and the answer among whatever each one sent."""

import os
import random
import unittest
from unittest import mock

import made_up_class
import school
from Common.classroom import folders, submissions
from Common.classroom.basics import Refusal
from made_up_class import RIGHT, TREE, write, zipped

import support

EXERCISE = school.exercise("104")
STARTER = EXERCISE.starter.read_text()


class Submissions(unittest.TestCase):
    def found(self, files, folder=None):
        students, _ = submissions.find_students(write(folder or support.scratch(self), files))
        ((student, places),) = students.items()
        return submissions.read_submission(student, places, [EXERCISE]).answers[EXERCISE]

    def assert_missing(self, result, text):
        self.assertEqual((result.status, result.needs_teacher), ("missing", True))
        self.assertIn(text, result.message)

    def test_every_form_gives_the_same_source(self):
        for name, form in made_up_class.FORMS.items():
            with self.subTest(name):
                self.assertEqual(self.found(form("学生 é", RIGHT)).source, RIGHT)

    def test_looser_names(self):
        for name in ["104 (1).cu", "ex104.cu", "104.cu.txt", "１０４.cu", "104/Starter.cu"]:
            with self.subTest(name):
                self.assertEqual(self.found({f"s/{name}": RIGHT}).name, name)

    def test_a_lone_starter_is_known_by_its_heading(self):
        self.assertEqual(self.found({"s/starter.cu": STARTER + RIGHT}).name, "starter.cu")

    def test_a_name_that_says_no_exercise_is_reported(self):
        for name in ["homework.cu", "1040.cu", "starter.cu"]:
            with self.subTest(name):
                self.assert_missing(self.found({f"s/{name}": RIGHT}), f"no exercise: s/{name}")

    def test_a_solution_in_the_tree_is_no_answer(self):
        self.assertEqual(self.found({f"s/{TREE}/solution.cu": RIGHT}).status, "missing")

    def test_two_candidates_are_both_named(self):
        result = self.found({"s/104.cu": RIGHT, "s/104_vector_add.cu": RIGHT + "// newer"})
        self.assert_missing(result, "s/104.cu, s/104_vector_add.cu")

    def test_a_zip_and_its_unpacked_copy_are_one_answer(self):
        files = {"s/104.cu": RIGHT, "s.zip": zipped({"104.cu": made_up_class.from_windows(RIGHT)})}
        self.assertEqual(self.found(files).source, RIGHT)

    def test_an_untouched_starter_gives_way(self):
        files = {f"s/{TREE}/starter.cu": made_up_class.from_windows(STARTER), "s/z/104.cu": RIGHT}
        self.assertEqual(self.found(files).source, RIGHT)

    def test_comments_in_another_encoding_leave_the_code_alone(self):
        source = self.found({"s/104.cu": RIGHT.encode("gbk")}).source
        self.assertEqual(source.split("\n")[5:], RIGHT.split("\n")[5:])

    def test_included_headers_come_along(self):
        files = {
            "s/104.cu": '#include "a.h"',
            "s/a.h": '#include "b.cuh"',
            "s/b.cuh": "",
            "s/c.h": "",
        }
        self.assertEqual(set(self.found(files).headers), {"a.h", "b.cuh"})

    def test_links_and_pipes_are_not_read(self):
        folder = write(support.scratch(self), {"s/notes.txt": ""})
        (folder / "s/104.cu").symlink_to(EXERCISE.solution)
        os.mkfifo(folder / "s/104_vector_add.cu")
        self.assert_missing(self.found({}, folder), "s/104.cu is a link")

    def test_archives_that_cannot_be_read(self):
        whole = zipped({"104.cu": RIGHT})
        nested = zipped({"b.zip": zipped({"c.zip": whole})})
        for files, text in [
            ({"s.zip": whole[:50]}, "s.zip is damaged"),
            ({"s.zip": whole[:60] + bytes(40) + whole[100:]}, "s.zip/104.cu cannot be read"),
            ({"s.zip": zipped({"104.cu": " " * 2_000_000})}, "over the limit of 1 MB"),
            ({"s.zip": nested}, "too many other zips"),
            ({"s.tar.gz": ""}, "send a zip or a folder"),
        ]:
            with self.subTest(text):
                self.assert_missing(self.found(files), text)

    def test_too_many_files(self):
        files = {f"s/{n}.txt": "" for n in range(20)}
        with mock.patch.object(folders, "MOST_FILES", 10):
            self.assert_missing(self.found(files), "more than 10 files")
            self.assert_missing(self.found({"s.zip": zipped(files)}), "more than 10 files")

    def test_a_damaged_zip_gives_the_true_text_or_none(self):
        generator = random.Random(1)
        folder = support.scratch(self)
        for _ in range(500):
            data = bytearray(zipped({"作业/104.cu": RIGHT}))
            data[generator.randrange(len(data))] = generator.randrange(256)
            found = self.found({"s.zip": bytes(data)}, folder)
            self.assertIn(getattr(found, "source", None) or found.status, (RIGHT, "missing"))

    def test_students_and_strays(self):
        files = {
            "B/x": "",
            "a.b.zip": "",
            "e\u0301/x": "",
            "é.zip": "",
            "list.csv": "",
            ".git/x": "",
        }
        students, strays = submissions.find_students(write(support.scratch(self), files))
        self.assertEqual((list(students), strays), (["a.b", "B", "é"], ["list.csv"]))

    def test_a_folder_with_nobody_in_it(self):
        with self.assertRaisesRegex(Refusal, "holds no submissions"):
            submissions.find_students(support.scratch(self))
