"""Estimates of kernels that wait, whose loops a GPU runs far more often than the emulator does."""

import json
import unittest
from pathlib import Path

import support

SOURCE = Path(__file__).with_name("waiting.cu")
BLOCKS = 500


class Waiting(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        report = support.scratch(cls) / "report.json"
        options = ["--no-check", "--profile", "--report", report]
        support.emulate(support.compile_cuda(SOURCE), options=options, status=0)
        cls.kernels = {k["name"]: k for k in json.loads(report.read_text())["kernels"]}

    def waits(self, kernel, least, most):
        self.assertEqual(self.kernels[kernel]["limited_by"], "waiting")
        self.assertTrue(least <= self.time(kernel) <= most, self.time(kernel))

    def time(self, kernel):
        return self.kernels[kernel]["estimated_microseconds"]

    def test_a_chain_of_flags_costs_about_a_microsecond_a_block(self):
        self.waits("pass_along", 0.7 * BLOCKS, 1.2 * BLOCKS)
        line = max(self.kernels["pass_along"]["lines"], key=lambda x: x["estimated_microseconds"])
        self.assertIn("// waits", SOURCE.read_text().splitlines()[line["line"] - 1])

    def test_threads_take_turns_at_a_lock(self):
        self.waits("add_under_lock", 0.7 * BLOCKS, 1.5 * BLOCKS)

    def test_any_warp_may_pass_the_turn_on(self):
        self.waits("take_turns", 0.6 * BLOCKS, 1.2 * BLOCKS)

    def test_each_swap_at_one_address_takes_a_trip_to_l2(self):
        self.waits("add_by_swapping<0>", 0.25 * BLOCKS, 0.35 * BLOCKS)

    def test_kernels_that_form_no_chain_hardly_wait(self):
        for kernel in ("look_back", "add_by_swapping<1>", "meet_often", "time_itself"):
            self.assertLess(self.kernels[kernel]["limits"]["waiting"], 1, kernel)

    def test_all_blocks_share_a_queue(self):
        self.assertTrue(1 <= self.time("jobs_from_queue") / self.time("jobs_by_stride") <= 2)

    def test_each_wave_watches_the_clock_for_as_long_as_it_asks(self):
        self.waits("watch_clock", 2000, 2100)

    def test_sleeps_add_up(self):
        self.waits("take_naps", 500, 510)
