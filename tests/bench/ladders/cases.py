"""What the benchmark runs: each optimised sample at three sizes, and the ratios it is held to."""

from __future__ import annotations

from dataclasses import dataclass

SIZES = ("full", "quarter", "odd")


@dataclass(frozen=True)
class Case:
    sample: str
    work: str
    baseline: str  # the label of its row in the sample's output
    target: float  # the least ratio to the baseline that is acceptable on an H100
    options: tuple[str, ...]
    sizes: tuple[tuple[int, ...], ...]  # the options' values, for each of SIZES

    def arguments(self, size: str) -> list[str]:
        values = self.sizes[SIZES.index(size)]
        return [f"--{option}={value}" for option, value in zip(self.options, values)]


_VECTOR = ("size",)
_MATRIX = ("rows", "columns")
_PRODUCT = ("rows", "columns", "depth")

_WORDS = ((2**28,), (2**26,), (100_000_007,))
_BYTES = ((2**30,), (2**28,), (400_000_009,))
_SQUARE = ((16384, 16384), (8192, 8192), (9001, 11003))
_ROWS = ((32768, 4096), (8192, 4096), (15001, 4099))
_CUBES = ((4096, 4096, 4096), (2048, 2048, 2048))
_ANY_PRODUCT = (*_CUBES, (4093, 4099, 4091))
# Tensor cores need rows that are a multiple of 16 bytes. These sides are a multiple of no tile.
_ALIGNED_PRODUCT = (*_CUBES, (4104, 4040, 4072))

CASES = (
    Case("205_coalescing", "Add 2^28 floats", "device copy", 1.00, _VECTOR, _WORDS),
    Case("207_transpose", "16384 x 16384 floats", "cuBLAS", 0.97, _MATRIX, _SQUARE),
    Case("303_histogram", "2^30 bytes, 256 bins", "CUB", 1.20, _VECTOR, _BYTES),
    Case("304_reduction", "2^28 floats", "CUB", 1.00, _VECTOR, _WORDS),
    Case("305_scan", "2^28 uint32", "CUB", 0.95, _VECTOR, _WORDS),
    Case("307_softmax", "32768 rows of 4096 floats", "device copy", 0.90, _MATRIX, _ROWS),
    Case("602_matmul_registers", "4096^3, fp32", "cuBLAS", 0.90, _PRODUCT, _ANY_PRODUCT),
    Case("603_tensor_cores", "4096^3, bf16", "cuBLAS", 0.50, _PRODUCT, _ALIGNED_PRODUCT),
    Case("604_hopper_matmul", "4096^3, bf16", "cuBLAS", 0.97, _PRODUCT, _ALIGNED_PRODUCT),
)
