"""make grade from end to end, with a judge that compiles nothing."""

import contextlib
import csv
import html.parser
import io
import json
import random
import types
import unittest

import school
from Common.classroom import grade, gradebook
from Common.classroom.answers import STAGED_NAME
from Common.classroom.basics import Refusal
from Common.classroom.results import CaseResult, Result
from made_up_class import TREE, write

import support

EXERCISE = school.exercise("104")
SOLUTION = EXERCISE.solution.read_text()


class ScriptedJudge:
    """Passes the solution, and gives anything else one case of three."""

    seed = 7
    toolchain = types.SimpleNamespace(cuemu="cuemu")

    def __init__(self, interrupt_at=None):
        self.judged = []
        self.interrupt_at = interrupt_at

    def key(self, exercise, answer):
        return answer.source.encode().hex()[:100]

    def judge(self, exercise, answer):
        if answer.source == self.interrupt_at:
            raise KeyboardInterrupt
        if answer.source == SOLUTION:
            return Result("pass", cases=(CaseResult("small", "pass"),))
        self.judged.append(answer.source)
        failure = CaseResult("large", "wrong", f"{STAGED_NAME}:1: <i>why", "<img src=x>", (1,))
        return Result("wrong", cases=(CaseResult("small", "pass"), failure, failure))


class Page(html.parser.HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(file.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


class Grading(unittest.TestCase):
    def setUp(self):
        self.sent = support.scratch(self)
        self.out = support.scratch(self) / "grades 1"

    def grade(self, files=None, judge=None, chosen=(), out=None):
        write(self.sent, files or {})
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            grade.grade_class(judge or ScriptedJudge(), self.sent, out or self.out, list(chosen), 1)
        return printed.getvalue()

    def test_the_table(self):
        self.grade({"学生/104.cu": SOLUTION, "=1+1/104.cu": "x", "a;=b/x": "", "007/x": ""})
        self.assertEqual(
            (self.out / "grades.csv").read_bytes().decode(),
            "\ufeffstudent,exercise,status,score\r\n'007,104,missing,0\r\n'=1+1,104,wrong,33\r\n"
            '"a;=b","104","missing",0\r\n学生,104,pass,100\r\n',
        )

    def test_the_json_and_the_page(self):
        self.grade({"<b>s/104 <u>.cu": "<script>alert(1)</script>"})
        document = json.loads((self.out / "grades.json").read_bytes())
        (row,) = document["grades"]
        self.assertEqual((document["version"], document["seed"], row["student"]), (1, 7, "<b>s"))
        self.assertEqual(row["message"], "large: 104 <u>.cu:1: <i>why")
        page = Page(self.out / row["feedback"])
        self.assertFalse(page.tags & {"b", "u", "script", "img"})
        self.assertIn("mark", page.tags)
        for text in ["<b>s", "<script>alert(1)", "<img src=x>", "<i>why", "33 / 100"]:
            self.assertIn(text, page.text)

    def test_an_unchanged_starter_earns_nothing(self):
        self.grade({f"s/{TREE}/starter.cu": EXERCISE.starter.read_text()}, chosen=[EXERCISE])
        self.assertIn("s,104,wrong,0", (self.out / "grades.csv").read_text())
        with self.assertRaisesRegex(Refusal, "nobody has an answer"):
            self.grade()

    def test_an_interrupted_run_goes_on(self):
        with self.assertRaises(KeyboardInterrupt):
            self.grade({"a/104.cu": "1", "b/104.cu": "2"}, ScriptedJudge(interrupt_at="2"))
        judge = ScriptedJudge()
        self.assertIn("Kept from an earlier run: 1 of 2", self.grade(judge=judge))
        self.assertEqual(judge.judged, ["2"])

    def test_grading_again_follows_the_submissions(self):
        self.grade({"a/104.cu": "1", "b/104.cu": "2"})
        (self.sent / "b").rename(self.sent / "c")
        self.grade({"a/104.cu": SOLUTION})
        self.assertIn("a,104,pass,100", (self.out / "grades.csv").read_text())
        pages = sorted(page.name for page in (self.out / "feedback").iterdir())
        self.assertEqual(pages, ["a.html", "c.html"])

    def test_the_teachers_edits_are_never_replaced(self):
        self.grade({"a/104.cu": "1"})
        write(self.out, {"grades.csv": "marked up"})
        with self.assertRaisesRegex(Refusal, "grades.csv was edited"):
            self.grade()
        self.assertEqual((self.out / "grades.csv").read_text(), "marked up")

    def test_nothing_is_written_among_the_submissions(self):
        with self.assertRaisesRegex(Refusal, "outside SUBMISSIONS"):
            self.grade({"a/104.cu": "1"}, out=self.sent / "grades")

    def test_a_failing_solution_stops_the_grading(self):
        judge = ScriptedJudge()
        judge.judge = lambda *_: Result("compile-error", "no compiler")
        with self.assertRaisesRegex(Refusal, "solution.cu itself does not pass"):
            self.grade({"a/104.cu": "1"}, judge)

    def test_doubts_are_shown_to_the_teacher(self):
        printed = self.grade({"a/104.cu": "1", "a/104 (2).cu": "2", "b.cu": ""})
        self.assertIn("a, 104: more than one file", printed)
        self.assertIn("Passed over b.cu", printed)


class Names(unittest.TestCase):
    def test_what_a_spreadsheet_would_change_is_marked_as_text(self):
        for name in [
            "=A1",
            " =A1",
            "+1",
            "-x",
            "@x",
            "007",
            "1e5",
            "1-2",
            "Jun 3",
            "TRUE",
            "9" * 16,
        ]:
            self.assertEqual(gradebook.as_cell(name), f"'{name}")
        for name in ["student_07", "20240001", "学生", "a=b", "07_student"]:
            self.assertEqual(gradebook.as_cell(name), name)

    def test_any_names_get_a_cell_and_a_page_each(self):
        generator = random.Random(1)
        letters = "aA .-<>:\"\\|?*,;\n学é=$'"
        names = {"".join(generator.choices(letters, k=generator.randint(1, 4))) for _ in range(300)}
        names = sorted(names | {"con", "学" * 80, "学" * 81})
        pages = gradebook.page_names(names).values()
        self.assertEqual(len({page.casefold() for page in pages}), len(names))
        for page in pages:
            self.assertRegex(page, r"^feedback/\w[\w -]{0,60}\.html\Z")
        row = [gradebook.Grade(EXERCISE, None, Result("missing"))]
        text = gradebook.as_csv(dict.fromkeys(names, row)).decode("utf-8-sig")
        cells = [row["student"] for row in csv.DictReader(io.StringIO(text, newline=""))]
        self.assertEqual(cells, [gradebook.as_cell(name) for name in names])
