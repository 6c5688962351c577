"""tests/run.py, on a small suite of its own."""

import shutil
import sys
import unittest

import support

SUITE = """import unittest
class Some(unittest.TestCase):
    def test_passes(self): self.assertTrue(True)
    def test_fails(self): self.fail("on purpose")
    def test_skips(self): self.skipTest("for a reason")
"""


class Runner(unittest.TestCase):
    def setUp(self):
        self.tests = support.scratch(self) / "tests"
        self.tests.mkdir()
        shutil.copy(support.ROOT / "tests/run.py", self.tests)
        for name in ("test_some.py", "slow_some.py"):
            (self.tests / name).write_text(SUITE)

    def last_line(self, *words, status):
        result = support.run([sys.executable, self.tests / "run.py", *words], status=status)
        return result.stdout.splitlines()[-1]

    def test_counts(self):
        self.assertEqual(self.last_line(status=1), "1 passed, 1 failed, 1 skipped")
        self.assertEqual(self.last_line("--all", status=1), "2 passed, 2 failed, 2 skipped")
        self.assertEqual(self.last_line("passes", status=0), "1 passed, 0 failed, 0 skipped")

    def test_running_nothing_is_a_failure(self):
        self.assertEqual(self.last_line("skips", status=1), "0 passed, 0 failed, 1 skipped")
        self.assertEqual(self.last_line("misspelt", status=1), "0 passed, 0 failed, 0 skipped")

    def test_a_module_that_cannot_be_imported_fails(self):
        (self.tests / "test_broken.py").write_text("import no_such_module")
        self.assertEqual(self.last_line("passes", status=1), "1 passed, 1 failed, 0 skipped")
