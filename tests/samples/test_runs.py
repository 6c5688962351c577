"""Every sample passes as it comes, and does what its cases file says with other arguments."""

import unittest

from course import each_sample
from estimates import ESTIMATED, compared
from running import assert_default_ending, assert_ending, launch, skip_if_allowed

import support

# An untimed figure is NaN, so one that slips out unguarded prints as "nan".
TIME = r"(?:\d|nan) ?(?:ms|us|µs|ns)\b|\bnan ?(?:%|x\b|[GT](?:B|FLOP)/s|times)"


@each_sample()
class DefaultRun(unittest.TestCase):
    def check_passes(self, sample):
        for name in sample.programs:
            for ranks in sorted({1, sample.ranks}):
                run = launch(self, support.program(name), ranks=ranks, timed=True)
                self.assertEqual(list(run.folder.iterdir()), [], "no option named a file to write")
                assert_default_ending(self, sample, run)
                if not support.has_gpu():
                    self.assert_only_estimates(run.result.stdout)
                    if name == sample.name:
                        self.assert_order_of_lesson(sample, run.result.stdout)

    def assert_only_estimates(self, output):
        self.assertNotRegex(ESTIMATED.sub("", output), TIME, "a time not marked as an estimate")
        self.assertNotRegex(output, r"\b(?:nan|inf)\b")

    def assert_order_of_lesson(self, sample, output):
        """Rows that differ by a quarter on the H100 are estimated in that order."""
        pairs = compared(sample.lesson.read_text("utf-8"), output)
        if sample.cases.get("ladder"):
            self.assertTrue(pairs, f"no rows to compare in {output}")
        wrong = [[fast, slow] for fast, slow, agrees in pairs if not agrees]
        self.assertEqual(wrong, [], output)


def further_runs(sample, *, emulator_only):
    runs = sample.cases.get("runs", [])
    return [
        case for case in runs if bool(case.get("cuemu") or case.get("findings")) == emulator_only
    ]


def run_cases(test, sample, cases):
    for case in cases:
        program = support.program(sample.name)
        arguments = case.get("args", [])
        run = launch(test, program, arguments, ranks=sample.ranks, cuemu=case.get("cuemu", []))
        if case.get("status") != 77:
            skip_if_allowed(sample, run)
        assert_ending(test, run, case.get("status", 0), case.get("findings", []))
        test.assertIn(case.get("output", ""), run.result.output, run.result)


@each_sample(lambda sample: further_runs(sample, emulator_only=False))
class FurtherRuns(unittest.TestCase):
    def check_runs(self, sample):
        run_cases(self, sample, further_runs(sample, emulator_only=False))


@each_sample(lambda sample: further_runs(sample, emulator_only=True))
class EmulatorRuns(unittest.TestCase):
    def check_runs(self, sample):
        if support.has_gpu():
            self.skipTest("needs the emulator's devices or findings: run with EMULATE=1")
        run_cases(self, sample, further_runs(sample, emulator_only=True))
