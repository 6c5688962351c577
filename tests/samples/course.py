"""The samples as the tests see them: their sources, their cases, and one test for each.

cases/NNN_name.json says what cannot be discovered. Every key is optional:

    sizes      the options that take a size, such as ["--rows", "--columns"]
    runs       further runs, each with any of: args, cuemu (the emulator's options),
               status (else 0), findings (the kinds that cuemu must report), output (text to find)
    status, findings    the same for the default run, if it makes mistakes on purpose
    may_skip   true if the emulator cannot run all of it
    ladder     true if its estimates on the emulator are to be compared with the lesson's times
    planted    bugs that must end in FAIL, each with: file, find (text that is in the file once),
               replace, and optionally args
    cited      for each file:line in the lesson's messages, text that is in the sources once and
               ends on that line
"""

import dataclasses
import json
import re
from pathlib import Path

import support

CASES = Path(__file__).with_name("cases")


@dataclasses.dataclass(frozen=True)
class Sample:
    folder: Path

    @property
    def name(self):
        return self.folder.name

    @property
    def lesson(self):
        return self.folder / "README.md"

    @property
    def prerequisites(self):
        lesson = self.lesson.read_text("utf-8")
        before = " ".join(re.findall(r"^Before this:.*(?:\n.+)*", lesson, re.MULTILINE))
        return re.findall(r"\]\(\.\./(\w+)/", before)

    @property
    def cases(self):
        file = CASES / f"{self.name}.json"
        return json.loads(file.read_text("utf-8")) if file.exists() else {}

    @property
    def sources(self):
        """The text of everything that goes into the program, by file name."""
        files = [file for file in sorted(self.folder.iterdir()) if file.is_file()]
        return {f.name: f.read_text("utf-8") for f in files if f.suffix in SOURCE_SUFFIXES}

    @property
    def code(self):
        return "\n".join(self.sources.values())

    @property
    def builds_on(self):
        """The other samples whose files it includes, directly or not."""
        names = set(re.findall(r'#include "\.\./(\d\d\d_\w+)/', self.code))
        return names.union(*(Sample(self.folder.parent / name).builds_on for name in names))

    @property
    def main(self):
        stem = self.name.partition("_")[2]
        return self.sources.get(f"{stem}.cu") or self.sources[f"{stem}.cpp"]

    @property
    def needs(self):
        return " ".join(re.findall(r"^// Needs:(.*)", self.main, re.MULTILINE)).split()

    @property
    def build_command(self):
        found = re.search(r"^// Build: (.*(?:\n//   .*)*)", self.main, re.MULTILINE)
        assert found, f"{self.name} has no '// Build:' line"
        return re.sub(r"\n// +", " ", found[1])

    @property
    def programs(self):
        twins = [f"{self.name}_per_thread"] if "per_thread_twin" in self.needs else []
        return [self.name, *twins]

    @property
    def ranks(self):
        return 2 if "mpi" in self.needs else 1


SOURCE_SUFFIXES = {".cu", ".cuh", ".cpp", ".h", ".cl", ".ptx", ".py"}
SAMPLES = [Sample(path) for path in sorted(support.SAMPLES.glob("[0-9][0-9][0-9]_*"))]


def each_sample(where=lambda sample: True):
    """Decorates a TestCase: each check_x(self, sample) becomes a test_x_NNN_name for each sample."""

    def bind(check, sample):
        return lambda self: check(self, sample)

    def decorate(case):
        checks = {name: check for name, check in vars(case).items() if name.startswith("check_")}
        for sample in filter(where, SAMPLES):
            for name, check in checks.items():
                setattr(
                    case, f"test_{name.removeprefix('check_')}_{sample.name}", bind(check, sample)
                )
        return case

    return decorate
