"""Each limit stops a command, and all that the command started."""

import sys
import time
import unittest
from pathlib import Path
from unittest import mock

import school  # noqa: F401 (it puts Common on the path)
from Common.classroom import process

import support


def is_running(pid):
    try:
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False


class Limits(unittest.TestCase):
    def shell(self, script, seconds=20, **limits):
        folder = support.scratch(self)
        return process.run(["sh", "-c", script], folder, process.Limits(seconds, **limits), folder)

    def test_a_plain_run(self):
        ending = self.shell("cat; echo out; echo err >&2; exit 3")
        self.assertEqual(ending, process.Ending(3, "out\n", "err\n", "", False))

    def test_a_signal(self):
        self.assertEqual(self.shell("kill -SEGV $$").status, 139)

    def test_the_processor_time_of_a_child_counts(self):
        ending = self.shell("(while :; do :; done) & wait", seconds=0.2)
        self.assertEqual((ending.excess, ending.timed_out), ("did not finish in 0.2 s", True))

    def test_waiting_for_ever(self):
        with mock.patch.object(process.Limits, "seconds_by_the_clock", 0.2):
            self.assertTrue(self.shell("sleep 100").timed_out)

    def test_memory(self):
        script = f"""{sys.executable} -c 'import time; x = b"x" * 10**8; time.sleep(50)'"""
        self.assertEqual(self.shell(script, memory_mb=50).excess, "used more than 50 MB of memory")

    def test_output(self):
        ending = self.shell("yes", output_mb=1, files_mb=2)
        self.assertEqual(ending.excess, "printed more than 1 MB")
        self.assertLess(len(ending.stdout), 40_000)

    def test_files(self):
        ending = self.shell("for n in 1 2 3; do head -c 900000 /dev/zero >$n; done", files_mb=2)
        self.assertEqual(ending.excess, "wrote more than 2 MB of files")

    def test_processes(self):
        ending = self.shell("for n in 1 2 3 4 5; do sleep 100 & done; wait", processes=4)
        self.assertEqual(ending.excess, "started more than 4 processes")

    def test_nothing_is_left_running(self):
        pid = int(self.shell("sleep 100 & echo $!").stdout)
        deadline = time.monotonic() + 20
        while is_running(pid) and time.monotonic() < deadline:
            time.sleep(0.02)
        self.assertFalse(is_running(pid))

    def test_an_interruption_stops_the_workers(self):
        with self.assertRaises(KeyboardInterrupt), process.workers(1) as pool:
            task = pool.submit(self.shell, "sleep 100")
            while not task.running():
                time.sleep(0.01)
            raise KeyboardInterrupt
        self.assertIsInstance(task.exception(), process.CancelledError)
