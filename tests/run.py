#!/usr/bin/env python3
"""Runs the tests in parallel, a class at a time, and ends with `N passed, N failed, N skipped`.

tests/run.py                      every test_*.py
tests/run.py --all                and every slow_*.py
tests/run.py tests/helper         a folder or a file
tests/run.py tests/samples 104    of those, the tests with 104 in their name
"""

import argparse
import concurrent.futures
import dataclasses
import importlib
import os
import sys
import time
import traceback
import unittest
from pathlib import Path

TESTS = Path(__file__).resolve().parent

# A class with more tests than this is shared out, unless it has a setUpClass to pay for each time.
BATCH = 8


@dataclasses.dataclass
class Outcome:
    passed: int = 0
    failures: list = dataclasses.field(default_factory=list)  # (test, traceback)
    skips: list = dataclasses.field(default_factory=list)  # (test, reason)
    seconds: float = 0

    def add(self, other):
        self.passed += other.passed
        self.failures += other.failures
        self.skips += other.skips

    def __str__(self):
        return f"{self.passed} passed, {len(self.failures)} failed, {len(self.skips)} skipped"


class CountingResult(unittest.TestResult):
    passed = 0

    def addSuccess(self, test):
        self.passed += 1


def tests_in(file):
    """The tests of one module, which may import `support` and the modules beside it."""
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    module = importlib.import_module(".".join(file.relative_to(TESTS).with_suffix("").parts))
    return list(flatten(unittest.defaultTestLoader.loadTestsFromModule(module)))


def flatten(suite):
    for item in suite:
        yield from flatten(item) if isinstance(item, unittest.TestSuite) else [item]


def batches_of(tests):
    by_class = {}
    for test in tests:
        by_class.setdefault(type(test), []).append(test.id())
    for case, names in by_class.items():
        has_fixture = case.setUpClass.__func__ is not unittest.TestCase.setUpClass.__func__
        size = len(names) if has_fixture else BATCH
        for start in range(0, len(names), size):
            yield names[start : start + size]


def run_batch(file, names):
    start = time.monotonic()
    result = CountingResult()
    result.buffer = True
    unittest.TestSuite(test for test in tests_in(file) if test.id() in names).run(result)
    failures = [(str(test), text) for test, text in result.failures + result.errors]
    failures += [
        (str(test), "passed, but is marked to fail") for test in result.unexpectedSuccesses
    ]
    skips = [(test.id(), reason) for test, reason in result.skipped]
    skips += [(test.id(), "known to fail") for test, _ in result.expectedFailures]
    return Outcome(result.passed, failures, skips, time.monotonic() - start)


def find_modules(paths, slow_too):
    """The slow ones first, so that no worker is left with one at the end."""
    patterns = ["slow_*.py", "test_*.py"] if slow_too else ["test_*.py"]
    files = [path for path in paths if path.is_file()]
    for pattern in patterns:
        files += [file for path in paths for file in sorted(path.rglob(pattern))]
    return list(dict.fromkeys(files))


def plan(selection, slow_too, total):
    paths = [
        Path(word).resolve() for word in selection if TESTS in Path(word, "x").resolve().parents
    ]
    words = [word for word in selection if Path(word).resolve() not in paths]
    for file in find_modules(paths or [TESTS], slow_too):
        try:
            tests = tests_in(file)
        except unittest.SkipTest as reason:
            total.skips.append((str(file), str(reason)))
        except Exception:
            total.failures.append((str(file), traceback.format_exc()))
        else:
            chosen = [t for t in tests if not words or any(word in t.id() for word in words)]
            yield from ((file, names) for names in batches_of(chosen))


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("selection", nargs="*", help="folders, files, or parts of a test's name")
    parser.add_argument("--all", action="store_true", help="run the slow_*.py modules too")
    parser.add_argument("-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()

    total = Outcome()
    batches = list(plan(options.selection, options.all, total))
    with concurrent.futures.ProcessPoolExecutor(options.jobs) as workers:
        running = {workers.submit(run_batch, *batch): batch[1][0] for batch in batches}
        for future in concurrent.futures.as_completed(running):
            outcome = future.result()
            total.add(outcome)
            mark = "FAIL" if outcome.failures else "ok" if outcome.passed else "skip"
            case = running[future].rpartition(".")[0]
            print(f"{mark:4} {outcome.seconds:6.1f} s  {case} ({outcome})", flush=True)

    for test, text in total.failures:
        print(f"\n==== FAILED {test}\n{text}")
    for test, reason in total.skips:
        print(f"skipped {test}: {reason}")
    if not total.passed and not total.failures:
        print("error: no test ran")
    print(total)
    return 0 if total.passed and not total.failures else 1


if __name__ == "__main__":
    sys.exit(main())
