"""Gives each TEST of the *_test.cpp files to the runner as a test of its own."""

import os
import re
import unittest

import support


def unit_test_program():
    if "CUEMU_UNIT_TESTS" in os.environ:
        return os.environ["CUEMU_UNIT_TESTS"]
    support.build("unit-tests")
    return support.WORK / "emulator/unit_tests"


class Units(unittest.TestCase):
    pass


def add_test(file, name):
    def test(self):
        result = support.run([unit_test_program(), f"{file.name}:{name}"])
        self.assertEqual(result.returncode, 0, result)

    setattr(Units, f"test_{file.parent.name}_{file.stem.removesuffix('_test')}_{name}", test)


for source in sorted((support.ROOT / "tests/emulator").rglob("*_test.cpp")):
    for match in re.finditer(r"^TEST\((\w+)\)", source.read_text(encoding="utf-8"), re.MULTILINE):
        add_test(source, match[1])
