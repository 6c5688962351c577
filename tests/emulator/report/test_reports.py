"""Findings as text, as JSON and as a page."""

import json
import unittest

import pages

import support

MISTAKES = support.ROOT / "tests/emulator/checks/mistakes"


def run_with_report(test, source, *options):
    report = support.scratch(test) / "report.json"
    result = support.emulate(support.compile_cuda(source), options=["--report", report, *options])
    return result, json.loads(report.read_text(encoding="utf-8"))


class Text(unittest.TestCase):
    def message(self, name, *options):
        program = support.compile_cuda(MISTAKES / f"{name}.cu")
        return support.emulate(program, options=options, cwd=MISTAKES, status=3).stderr

    def test_a_fault_reads_like_a_compilers_message_with_or_without_the_checks(self):
        for options in ([], ["--no-check"]):
            text = self.message("missing_guard", *options)
            self.assertIn(
                "\nmissing_guard.cu:6: error: out-of-bounds: write to element 1000 of 1000", text
            )
            self.assertIn("\n    6 |   x[i] = i;", text)
            self.assertIn("in kernel fill, block (3,0,0), thread (232,0,0)", text)
            self.assertIn("missing_guard.cu:10: note: allocated here by cudaMalloc", text)
            self.assertRegex(
                text, r"remedy: .+\n  lesson: Samples/104_vector_add\ncuemu: 1 error\n$"
            )

    def test_a_race_shows_both_sides(self):
        text = self.message("streams_share_a_buffer")
        for part in ("produce in stream 1", "consume in stream 2", "    5 |", "    8 |"):
            self.assertIn(part, text)

    def test_a_failed_launch_gives_its_line_the_value_and_the_limit(self):
        self.assertRegex(
            self.message("block_too_large"), r"cu:6: error: launch-failed: .*1600.*1024"
        )

    def test_every_lesson_that_is_named_exists(self):
        advice = (support.COMMON / "emulator/checks/advice.h").read_text()
        lessons = [word for word in advice.split('"') if word[:3].isdigit()]
        self.assertTrue(lessons)
        for lesson in lessons:
            self.assertTrue((support.SAMPLES / lesson).is_dir(), lesson)


class Json(unittest.TestCase):
    def test_a_race(self):
        _, report = run_with_report(self, pages.SHOWCASE)
        self.assertEqual((report["version"], report["checked"]), (1, True))
        self.assertNotIn("kernels", report)
        (race,) = report["findings"]
        self.assertEqual(
            (race["kind"], race["severity"], race["kernel"]), ("race", "error", "transpose")
        )
        self.assertEqual({race["line"], race["other_line"]}, {5, 6})
        self.assertEqual({race["file"], race["other_file"]}, {str(pages.SHOWCASE)})
        self.assertEqual((race["block"], len(race["thread"])), ([0, 0, 0], 3))

    def test_no_check_looks_for_no_race(self):
        result, report = run_with_report(self, pages.SHOWCASE, "--no-check", "--profile")
        self.assertEqual((result.returncode, report["checked"], report["findings"]), (0, False, []))
        self.assertEqual(report["kernels"][0]["shared_load_conflicts"], 32 * 31)

    def test_a_file_as_people_really_save_it(self):
        source = support.scratch(self) / "mon devoir é 汉.cu"
        text = pages.SHOWCASE.read_text(encoding="utf-8")
        source.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
        page = source.with_name("page.html")
        result, report = run_with_report(self, source, "--html", page)
        self.assertEqual(report["findings"][0]["file"], str(source))
        self.assertIn("    5 |   tile[y][x] = in[y * 32 + x];\n", result.stderr)
        self.assertEqual(pages.Elements(page.read_bytes().decode()).source(), text.splitlines())


class Page(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.page = pages.Elements(pages.make_page(cls).read_text(encoding="utf-8"))

    def test_it_needs_nothing_else_and_its_links_lead_somewhere(self):
        targets = {"#" + element["id"] for element in self.page.all if "id" in element}
        links = {element["href"] for element in self.page.all if "href" in element}
        self.assertTrue(links)
        self.assertLessEqual(links, targets)
        self.assertEqual([element for element in self.page.all if "src" in element], [])

    def test_both_lines_of_the_race_are_flagged(self):
        self.assertEqual(
            [row["id"] for row in self.page.having("class", "flagged")], ["f0-5", "f0-6"]
        )

    def test_each_access_has_a_picture_of_32_lanes(self):
        self.assertEqual(
            [caption["text"] for caption in self.page.having("tag", "figcaption")],
            [
                "Global load, 32 lanes of 4 bytes: 4 sectors, 128 of 128 bytes used",
                "Shared store, 32 lanes of 4 bytes: 0 bank conflicts",
                "Shared load, 32 lanes of 4 bytes: 31 bank conflicts",
                "Global store, 32 lanes of 4 bytes: 8 sectors, 128 of 256 bytes used",
            ],
        )
        self.assertEqual(len(self.page.having("tag", "line")), 4 * 32)
        self.assertEqual(len(self.page.having("class", "sector")), 4 + 8)
        self.assertEqual(len(self.page.having("class", "clash")), 31)
