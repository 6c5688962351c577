"""What a handout holds, and what it leaves behind."""

import re
import unittest
from pathlib import Path

import made_up_class
import school

import support


class Handout(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.out = support.scratch(cls) / "课程 1"
        school.make("handout", f"OUT={cls.out}", "EXERCISE=104, 207")
        cls.files = [file for file in cls.out.rglob("*") if file.is_file()]

    def test_only_the_chosen_exercises_and_all_the_samples(self):
        chosen = sorted(folder.parent.name for folder in self.out.glob("Samples/*/exercise"))
        self.assertEqual(chosen, ["104_vector_add", "207_transpose"])
        samples = [
            {path.name for path in top.glob("Samples/*")} for top in (self.out, support.ROOT)
        ]
        self.assertEqual(*samples)

    def test_no_answer_goes_along(self):
        answers = [*support.SAMPLES.glob("*/exercise/solution.cu"), *school.ANSWERS.rglob("*.cu")]
        texts = {file.read_bytes() for file in answers}
        self.assertEqual([file for file in self.files if file.read_bytes() in texts], [])
        self.assertEqual([name for name in ("tests", ".git") if (self.out / name).exists()], [])

    def test_no_link_is_dead(self):
        for page in self.out.rglob("*.md"):
            prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
            for target in re.findall(r"\]\(([^)#:\s]+)[#)]", prose):
                if ((support.ROOT / page.relative_to(self.out)).parent / target).exists():
                    self.assertTrue((page.parent / target).exists(), f"{page}: {target}")

    def test_progress_starts_at_nothing(self):
        build = support.scratch(self) / "build"  # the checkout's own path may have a space
        build.symlink_to(support.BUILD_DIR)
        env = {"BUILD_DIR": build, "CUDA_PATH": Path(support.fact("nvcc")).parents[1]}
        printed = school.make("check", cwd=self.out, env=env).stdout
        self.assertIn("0 of 2 exercises done", printed)
        self.assertIn("make check EXERCISE=104", printed)

    def test_a_folder_in_use_is_left_alone(self):
        folder = made_up_class.write(support.scratch(self), {"README.md": "mine"})
        self.assertIn(
            "not an empty folder", school.make("handout", f"OUT={folder}", status=2).stderr
        )
        self.assertEqual([file.read_text() for file in folder.iterdir()], ["mine"])

    def test_a_starter_that_was_worked_on_is_not_handed_out(self):
        copy = support.scratch(self)
        school.make("handout", f"OUT={copy}/first", "EXERCISE=104")
        made_up_class.write(
            copy / "first", {f"{made_up_class.TREE}/starter.cu": made_up_class.RIGHT}
        )
        refusal = school.make("handout", f"OUT={copy}/second", cwd=copy / "first", status=2)
        self.assertIn("may hold an answer", refusal.stderr)
        self.assertFalse((copy / "second").exists())
