"""Judges by the emulator's counts: whether kernels did the work, and how well."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .basics import Refusal

Kernels = list[dict[str, Any]]

# An atomic both reads and writes, and the profile does not say how widely.
_BYTES_OF_AN_ATOMIC = 8
_TRAFFIC = {"global_load_bytes": "bytes read", "global_store_bytes": "bytes written"}


def total(kernels: Kernels, count: str) -> int:
    if any(not isinstance(kernel.get(count), int) for kernel in kernels):
        raise Refusal(f"an exercise asks for '{count}', which is no count of cuemu --profile")
    return sum(kernel[count] for kernel in kernels)


def missing_work(kernels: Kernels, demands: dict[str, int]) -> str:
    """Says which of a case's least counts the kernels fell short of, if any."""
    for count, least in demands.items():
        done = total(kernels, count)
        if count in _TRAFFIC:
            done += _BYTES_OF_AN_ATOMIC * total(kernels, "global_atomics")
        if done < least:
            what = _TRAFFIC.get(count, count.replace("_", " "))
            seen = f"{what}: {done}, where it takes at least {least}" if kernels else "none ran"
            return f"the values are right, but kernels must do the work ({seen})"
    return ""


@dataclass(frozen=True)
class CountLimit:
    """One of the "limits" of exercise.json."""

    count: str
    why: str
    per: str | None = None
    most: float | None = None
    least: float | None = None
    cases: Sequence[int] = ()

    def __post_init__(self) -> None:
        bounds = [bound for bound in (self.most, self.least) if bound is not None]
        if not bounds or not all(isinstance(bound, (int, float)) for bound in bounds):
            raise ValueError(f'the limit on {self.count} needs a number as "most" or "least"')

    def applies_to(self, case: int) -> bool:
        return not self.cases or case in self.cases

    def breach(self, kernels: Kernels) -> str:
        value = total(kernels, self.count) / (max(total(kernels, self.per), 1) if self.per else 1)
        name = f"{self.count} per {self.per}" if self.per else self.count
        if self.most is not None and value > self.most:
            bound = f"at most {self.most:g}"
        elif self.least is not None and value < self.least:
            bound = f"at least {self.least:g}"
        else:
            return ""
        return f"the values are right, but {name} is {round(value, 2):.12g}, and must be {bound}: {self.why}"

    def worst_line(self, kernels: Kernels) -> dict[str, Any] | None:
        """The source line that is furthest beyond the limit."""

        def excess(line: dict[str, Any]) -> float:
            count, per = line[self.count], line[self.per] if self.per else 0
            over = count - self.most * per if self.most is not None else 0
            under = self.least * per - count if self.least is not None else 0
            return float(max(over, under))

        lines = [line for kernel in kernels for line in kernel["lines"] if self.count in line]
        return max((line for line in lines if excess(line) > 0), key=excess, default=None)
