"""The timing model against a GPU. accuracy.py does the same for all the recorded kernels."""

import statistics
import unittest

import accuracy


def compare(name, only=()):
    return accuracy.compare(accuracy.first_card(name), name, only)


class Accuracy(unittest.TestCase):
    def test_kernels_that_were_held_out_of_the_tuning(self):
        kernels = compare("held_out_forums")
        summary = accuracy.summary(kernels)
        self.assertLessEqual(statistics.median(k.error for k in kernels), 0.1, summary)
        self.assertLessEqual(max(k.factor for k in kernels), 3, summary)
        self.assertTrue(accuracy.rivals(kernels))
        self.assertEqual(accuracy.misordered(kernels), [])

    def assert_within_a_quarter(self, name, mechanisms):
        kernels = compare(name, mechanisms)
        self.assertCountEqual([k.name for k in kernels], mechanisms)
        for kernel in kernels:
            self.assertLessEqual(kernel.error, 0.25, mechanisms[kernel.name])

    def test_loops_and_caches(self):
        mechanisms = {
            "split_by_bit": "sectors that are partly written",
            "gemm_plain": "the loads in flight in an unrolled loop",
            "potential_map": "one wait for each line",
            "escape_rows": "blocks of unequal length",
            "reduce_chunks": "a loop and its atomics, one after the other",
        }
        self.assert_within_a_quarter("tuning_courses", mechanisms)

    def test_branches_and_atomics(self):
        mechanisms = {
            "ball_atomic_per_hit": "a 64-bit count that a warp combines",
            "regression_gradient": "the queue at a float in shared memory",
            "synth_double": "branches that ptxas does not predicate",
            "filtergrad_atomics": "floats that share a few sectors",
        }
        self.assert_within_a_quarter("tuning_assorted", mechanisms)

    def test_rarer_costs(self):
        mechanisms = {
            "divide_zeros": "the slow path of a division",
            "root_of_zero": "that of a square root",
            "lookup_constant": "the cache of constants",
            "swaps_by_threads": "failed tries in front of the one that succeeds",
            "pass_flags": "a chain of flags",
            "one_long_row": "a block far longer than those that are followed",
            "match_lanes": "a turn for each value that is matched",
            "box_of_texels": "the rate of the texture unit",
            "pinned_twice": "the host's memory in L1",
            "print_nothing": "the queue of printf",
            "allocate_each": "that of malloc",
        }
        self.assert_within_a_quarter("tuning_special", mechanisms)

    def test_crowds_at_one_place(self):
        mechanisms = {
            "maximum_always": "every thread tries for each new maximum",
            "maximum_giving_up": "threads that only look here, and try on a GPU",
            "guarded_maximum": "an atomicMax that few threads reach here",
            "bins_by_swapping": "tries at other addresses of the slice",
            "shared_swaps": "warps that spoil each other's tries",
            "halves_added": "an atomic that ptxas makes a loop",
            "raise_flag": "stores to one line",
            "watch_flag": "loads of one line, past L1",
        }
        self.assert_within_a_quarter("tuning_special", mechanisms)

    def test_rising_values_are_not_taken_for_a_turn_each(self):
        (kernel,) = compare("tuning_special", ["rising_maximum"])
        self.assertLessEqual(kernel.factor, 3)

    def test_what_one_kernel_each_needs(self):
        for name, kernel, mechanism in (
            ("tuning_learners", "convolve_global", "a loop that ptxas writes out"),
            ("tuning_learners", "deposit_weights", "the slices of L2"),
            ("tuning_networks", "rmsnorm_first_thread", "the order that a barrier gives to loads"),
            ("tuning_projects", "raytrace_global", "a real branch in a loop that is written out"),
            ("held_out_signals", "despike_median", "a local array that stays in registers"),
            ("held_out_exams", "coldest_day", "loads that ptxas leaves behind a chain"),
            ("held_out_exams", "tariff_table", "small tables that share the cache of constants"),
        ):
            with self.subTest(kernel):
                self.assert_within_a_quarter(name, {kernel: mechanism})
