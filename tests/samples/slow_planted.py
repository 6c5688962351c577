"""The samples' checks can fail: with a plausible bug planted in it, each ends in FAIL."""

import unittest

from course import each_sample
from running import FINDINGS_STATUS, build_by_header, copy_alone, launch, skip_if_allowed


@each_sample(lambda sample: sample.cases.get("planted"))
class Planted(unittest.TestCase):
    def check_bug_is_caught(self, sample):
        for bug in sample.cases["planted"]:
            folder = copy_alone(self, sample)
            source = sample.sources[bug["file"]].replace(bug["find"], bug["replace"])
            (folder / bug["file"]).write_text(source, "utf-8")

            run = launch(
                self, build_by_header(sample, folder), bug.get("args", []), ranks=sample.ranks
            )
            skip_if_allowed(sample, run)
            self.assertRegex(run.last_line, r"^FAIL: ", f"{bug}\n{run.result}")
            self.assertIn(run.status, (1, FINDINGS_STATUS), run.result)
