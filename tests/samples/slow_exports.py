"""Every sample's export builds and passes in an empty folder, with the command at its head."""

import dataclasses
import unittest

from course import each_sample
from running import assert_default_ending, build_by_header, launch

import support


@each_sample()
class Export(unittest.TestCase):
    def check_builds_a_program_that_passes(self, sample):
        support.program(sample.name)  # skips where this machine lacks one of its needs
        folder = support.scratch(self) / sample.name
        support.run(["make", "export", f"SAMPLE={sample.name}", f"OUT={folder}"], status=0)
        program = build_by_header(dataclasses.replace(sample, folder=folder), folder)
        assert_default_ending(self, sample, launch(self, program, ranks=sample.ranks))
