"""The lessons stay true: they are linked up, their quotes are in the source, their figures open."""

import re
import unittest
from urllib.parse import unquote
from xml.etree import ElementTree

from course import SAMPLES, each_sample

import support

FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
SVG = "{http://www.w3.org/2000/svg}"


def prose(page):
    return FENCE.sub("", page.read_text("utf-8"))


def local_links(page):
    text = re.sub(r"`[^`\n]*`", "code", prose(page))
    targets = re.findall(r"\]\(([^)\s]+)\)", text) + re.findall(r'(?:src|href)="([^"]+)"', text)
    return [unquote(target) for target in targets if "://" not in target]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    def resolves(link):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        return target.exists() and (
            not anchor or target.suffix != ".md" or anchor in anchors(target)
        )

    return [link for link in local_links(page) if not resolves(link)]


def squeezed(code):
    return " ".join(code.split())


def misquotes(lesson, code):
    """The pieces of ```cuda blocks that are not in the code. A line `// ...` marks a cut."""
    blocks = [block for language, block in FENCE.findall(lesson) if language == "cuda"]
    pieces = [p for block in blocks for p in re.split(r"(?m)^ *// \.\.\. *$", block)]
    return [piece for piece in pieces if squeezed(piece) not in squeezed(code)]


@each_sample()
class Lesson(unittest.TestCase):
    def check_links(self, sample):
        for page in [sample.lesson, *sample.folder.glob("*/*.md")]:
            self.assertEqual(broken_links(page), [], page)

    def check_quotes(self, sample):
        lesson = sample.lesson.read_text("utf-8")
        self.assertIn("```cuda", lesson, "a lesson quotes the lines that matter")
        helper = (support.COMMON / "helper.h").read_text("utf-8")
        self.assertEqual(misquotes(lesson, sample.code + helper), [])

    def check_figures(self, sample):
        for figure in sample.folder.glob("*.svg"):
            self.assertIn(figure.name, local_links(sample.lesson), "the lesson does not show it")
            svg = ElementTree.parse(figure).getroot()
            self.assertTrue(svg.get("viewBox"), f"{figure.name} cannot scale")
            self.assertTrue(svg.findtext(f"{SVG}title"), f"{figure.name} has no <title>")

    def check_place_in_the_course(self, sample):
        text = prose(sample.lesson)
        self.assertRegex(text, rf"\A# {sample.name[:3]}: \S")
        before = " ".join(re.findall(r"^Before this:.*(?:\n.+)*", text, re.MULTILINE))
        prerequisites = re.findall(r"\]\(\.\./(\w+)/", before)
        self.assertTrue(prerequisites or sample == SAMPLES[0], "no 'Before this:' line")
        self.assertEqual(
            [name for name in prerequisites if name >= sample.name], [], "they come later"
        )
        for following in SAMPLES[SAMPLES.index(sample) + 1 :][:1]:
            if following.name < "800":  # later chapters are the reader's own
                self.assertIn(f"Next: [{following.name}](../{following.name}/README.md)", text)
        if (sample.folder / "exercise").exists():
            self.assertIn("exercise/README.md", local_links(sample.lesson))


class Syllabus(unittest.TestCase):
    def test_links(self):
        self.assertEqual(broken_links(support.SAMPLES / "README.md"), [])


class TheseChecksCanFail(unittest.TestCase):
    def test_a_changed_line_is_a_misquote(self):
        lesson = "```cuda\n  a = 1;\n  // ...\n  c = 3;\n```\n"
        self.assertEqual(misquotes(lesson, "a = 1;\nb = 2;\nc = 3;"), [])
        self.assertEqual(misquotes(lesson, "a = 1;\nb = 2;\nc = 4;"), ["\n  c = 3;\n"])

    def test_a_missing_file_or_heading_is_a_broken_link(self):
        page = support.scratch(self) / "page.md"
        page.write_text("# Run it\n[a](page.md#run-it) [b](#walk) ![c](gone.svg) `f[0](x)`\n")
        self.assertEqual(broken_links(page), ["#walk", "gone.svg"])
