"""Composites as whole numbers over one denominator, so that a cut is met or missed exactly."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from raterboard.arrays import Floats, Mask, ratio
from raterboard.exam import Exam
from raterboard.grading.parts import TICKS, Part

# int64 where that cannot overflow, and Python's own integers where it might.
Whole = NDArray[Any]
_SLACK = 1e-9  # of a step: an adjustment of exactly half must not hang on a float's last bit


@dataclass(frozen=True, eq=False)
class Composites:
    numerator: Whole
    step: Whole  # each examinee's own, over the same denominator
    denominator: int
    complete: Mask  # False where a required part is missing

    @property
    def values(self) -> Floats:
        return np.where(self.complete, self._points(self.numerator), np.nan)

    @property
    def step_points(self) -> Floats:
        return self._points(self.step)

    def changed_by(self, change: Floats, room_below: Floats, room_above: Floats) -> Self:
        """Add each change, rounded to the examinee's own step and kept within the scales."""
        step = self.step_points
        steps = np.clip(
            np.floor(ratio(change, step, 0.0) + 0.5 + _SLACK),
            -np.floor(ratio(room_below, step, 0.0) + _SLACK),
            np.floor(ratio(room_above, step, 0.0) + _SLACK),
        )
        wide = self.step.dtype == object
        whole = np.frompyfunc(int, 1, 1)(steps) if wide else steps.astype(np.int64)
        return replace(self, numerator=self.numerator + whole * self.step)

    def rounded_to(self, unit: Fraction) -> Self:
        """Halves round up."""
        size = int(unit * self.denominator)
        return replace(self, numerator=(2 * self.numerator + size) // (2 * size) * size)

    def reach(self, cut: Fraction) -> Mask:
        return np.asarray(self.numerator >= math.ceil(cut * self.denominator)) & self.complete

    def _points(self, whole: Whole) -> Floats:
        return np.asarray(whole / self.denominator, dtype=np.float64)


def compose(parts: Sequence[Part], exam: Exam, complete: Mask) -> Composites:
    """Σ weight × score, with each examinee's step: the gcd of weight × mark step ÷ ratings."""
    examinees = len(parts[0].count)
    parts = [part for part in parts if part.weight]
    grains = [math.gcd(part.step, int(np.gcd.reduce(part.total))) for part in parts]
    # What one grain of a part's total is worth, for each number of ratings averaged.
    worths = [
        {
            k: part.weight * part.multiple * Fraction(grain, TICKS * k)
            for k in np.unique(part.count[part.count > 0]).tolist()
        }
        for part, grain in zip(parts, grains, strict=True)
    ]
    round_to = Fraction(exam.grades.round_to or 1) if exam.grades else Fraction(1)
    denominator = math.lcm(
        round_to.denominator, *(worth.denominator for by_k in worths for worth in by_k.values())
    )
    largest = denominator * (round_to + 1 + sum(map(_largest, parts)))
    dtype = np.int64 if largest < 2**52 else object

    numerator: Whole = np.zeros(examinees, dtype)
    step: Whole = np.zeros(examinees, dtype)
    for part, grain, by_k in zip(parts, grains, worths, strict=True):
        table: Whole = np.zeros(int(part.count.max()) + 1, dtype)
        table[list(by_k)] = [int(worth * denominator) for worth in by_k.values()]
        numerator += (part.total // grain).astype(dtype) * table[part.count]
        step = np.gcd(step, part.step // grain * table[part.count])

    return Composites(numerator, step, denominator, complete)


def room(parts: Sequence[Part]) -> tuple[Floats, Floats]:
    """How far each composite could fall, and rise, with every essay still on its scale."""
    below, above = np.zeros((2, len(parts[0].count)))
    for part in parts:
        if part.item:
            weight, scores = float(part.weight), part.scores
            below += weight * np.nan_to_num(scores - part.multiple * part.item.low)
            above += weight * np.nan_to_num(part.multiple * part.item.high - scores)
    return below, above


def _largest(part: Part) -> Fraction:
    ends = [abs(part.item.low), abs(part.item.high)] if part.item else []
    extreme = max(*ends, part.step / TICKS, float(np.nanmax(np.abs(part.scores), initial=0)))
    return part.weight * part.multiple * math.ceil(extreme)
