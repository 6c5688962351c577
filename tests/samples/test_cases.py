"""No sample escapes the other suites: the course is whole, and each cases file is complete."""

import re
import unittest

from course import CASES, SAMPLES, each_sample

# Folder names are public. More may be added; none of these may go.
COURSE = """
100_why_a_gpu 101_hello_world 102_device_query 103_scalar_add 104_vector_add 105_error_handling
106_thread_hierarchy 107_grid_stride 108_timing
201_memcpy_kinds 202_pinned_memory 203_uva 204_managed_memory 205_coalescing 206_shared_memory
207_transpose 208_constant_memory 209_textures 210_stream_ordered_memory
301_warps 302_occupancy 303_histogram 304_reduction 305_scan 306_cooperative_groups 307_softmax
308_convolution 309_stencil_3d 310_compaction 311_merge 312_radix_sort 313_sparse_matvec
314_graph_search 315_nbody
401_streams 402_default_stream 403_events 404_graphs 405_multi_gpu 406_mpi 407_dynamic_parallelism
408_nccl
501_driver_basics 502_matmul_driver 503_dynlink_jit 504_nvrtc 505_ptx_compiler 506_runtime_interop
601_matmul_tiled 602_matmul_registers 603_tensor_cores 604_hopper_matmul 605_matmul_shapes
701_cublas 702_thrust_cub 703_cudnn 704_profiling 705_debugging 706_raii 707_openacc_opencl
708_pytorch 709_curand 710_cufft 711_opengl 712_nvbench
901_normalisation 902_quantised_matvec 903_attention 904_gpt2
"""
MAY_SKIP = set(
    "408_nccl 505_ptx_compiler 703_cudnn 708_pytorch 710_cufft 711_opengl 712_nvbench".split()
)
COMPUTE_NOTHING = {"101_hello_world", "102_device_query"}


class Course(unittest.TestCase):
    def test_every_folder_is_there(self):
        self.assertEqual(set(COURSE.split()) - {sample.name for sample in SAMPLES}, set())

    def test_no_number_is_used_twice(self):
        numbers = [sample.name[:3] for sample in SAMPLES]
        self.assertEqual(numbers, sorted(set(numbers)))

    def test_samples_and_cases_files_pair_up(self):
        self.assertEqual({file.stem for file in CASES.iterdir()}, {s.name for s in SAMPLES})

    def test_no_other_sample_may_skip(self):
        self.assertEqual({s.name for s in SAMPLES if s.cases.get("may_skip")} - MAY_SKIP, set())


@each_sample()
class CasesFile(unittest.TestCase):
    def check_is_complete(self, sample):
        self.assert_keys_are_known(sample.cases)
        self.assert_sizes_are_tried(sample)
        self.assert_bugs_are_planted(sample)

    def assert_keys_are_known(self, cases):
        """A misspelt key would turn a check off in silence."""
        known = {"sizes", "runs", "status", "findings", "may_skip", "planted", "cited"}
        self.assertLessEqual(set(cases), known | {"ladder"})
        for run in cases.get("runs", []):
            self.assertLessEqual(set(run), {"args", "cuemu", "status", "findings", "output"})
        for bug in cases.get("planted", []):
            self.assertEqual(set(bug) - {"args"}, {"file", "find", "replace"})

    def assert_sizes_are_tried(self, sample):
        """A count that is no side of the data, such as a number of rounds, may have a run instead."""
        # The matrix products declare theirs through a lambda, side().
        names = re.findall(r'\b(?:size|side)\(\s*"([\w-]+)"', sample.code)
        self.assertEqual(bool(names), "options.size(" in sample.code, "cannot find their names")
        declared = {f"--{name}" for name in names}
        sizes = set(sample.cases.get("sizes", []))
        arguments = [word for run in sample.cases.get("runs", []) for word in run.get("args", [])]
        untried = declared - sizes - {word.partition("=")[0] for word in arguments}
        self.assertEqual(untried, set(), 'size options in neither "sizes" nor "runs"')
        self.assertTrue(sizes or not declared, 'it has size options, but no "sizes"')

    def assert_bugs_are_planted(self, sample):
        planted = sample.cases.get("planted", [])
        self.assertTrue(planted or sample.name in COMPUTE_NOTHING, 'its result has no "planted"')
        for bug in planted:
            self.assertEqual(sample.sources[bug["file"]].count(bug["find"]), 1, bug)
