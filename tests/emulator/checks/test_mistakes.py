"""Ten beginners' bugs, most of which a GPU runs without complaint, and their mended twins."""

import re

import checked

import support

# What to find in each program, and what to put in its place.
MENDS = {
    "block_too_large": ("dim3(40, 40)", "dim3(4, 4)"),
    "copy_the_wrong_way": ("cudaMemcpyHostToDevice", "cudaMemcpyDeviceToHost"),
    "elements_for_bytes": ("host.data(), 64,", "host.data(), 64 * sizeof(double),"),
    "host_pointer": (
        "twice<<<1, 32>>>(x.data());",
        "float* d; cudaMalloc(&d, 128); cudaMemcpy(d, x.data(), 128, cudaMemcpyHostToDevice);"
        "twice<<<1, 32>>>(d); cudaFree(d);",
    ),
    "lockstep_assumed": ("step /= 2)", "step /= 2, __syncwarp())"),
    "missing_guard": ("x[i] = i;", "if (i < 1000) x[i] = i;"),
    "no_wait_at_exit": (">>>();", ">>>(); cudaDeviceSynchronize();"),
    "streams_share_a_buffer": ("consume<<<", "cudaStreamSynchronize(first); consume<<<"),
    "sum_without_atomics": ("*total += blockIdx.x;", "atomicAdd(total, blockIdx.x);"),
    "tile_reused_early": ("- threadIdx.x];", "- threadIdx.x]; __syncthreads();"),
}
SOURCES = sorted((checked.HERE / "mistakes").glob("*.cu"))


class Mistakes(checked.CheckedCase):
    def test_each_is_found_on_its_lines(self):
        self.assertEqual(len(SOURCES), 10)
        for source in SOURCES:
            with self.subTest(source.stem):
                kind = re.match(r"// Expect: (\S+)", source.read_text())[1]
                lines = checked.marked_lines(source, "here")
                self.assert_finds(kind, lines, support.compile_cuda(source))


class MendedTwins(checked.CheckedCase):
    def test_each_is_clean(self):
        folder = support.WORK / "tests" / "mended"
        folder.mkdir(parents=True, exist_ok=True)
        for source in SOURCES:
            with self.subTest(source.stem):
                wrong, right = MENDS[source.stem]
                self.assertEqual(source.read_text().count(wrong), 1)
                twin = folder / source.name
                twin.write_text(source.read_text().replace(wrong, right))
                self.assert_clean(support.compile_cuda(twin))
