"""Composites as whole numbers over one denominator, so that a cut is met or missed exactly."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from raterboard.core.arrays import Floats, Ints, Mask, Rows, count_by
from raterboard.core.exam import Exam
from raterboard.core.ticks import TICKS
from raterboard.grading.parts import Part

# int64 where that cannot overflow, and Python's own integers where it might.
Whole = NDArray[Any]
_SLACK = 1e-9  # of a step: an adjustment of exactly half must not hang on a float's last bit
_ROOMY = 2**52  # the largest numerator that is held in int64


@dataclass(frozen=True, eq=False)
class Composites:
    """Each examinee's composite in points is `numerator / denominator`."""

    numerator: Whole
    step: Whole  # each examinee's own, over the same denominator
    denominator: int
    complete: Mask  # False where a required part is missing
    sign: int  # −1 where a low composite is a good one, or else 1

    def __getitem__(self, rows: Rows) -> "Composites":
        numerator, step, complete = self.numerator[rows], self.step[rows], self.complete[rows]
        return Composites(numerator, step, self.denominator, complete, self.sign)

    @property
    def values(self) -> Floats:
        points = self._points(self.numerator)
        points[~self.complete] = np.nan
        return points

    @property
    def step_points(self) -> Floats:
        return self._points(self.step)

    def exactly(self, who: int) -> Fraction:
        return Fraction(int(self.numerator[who]), self.denominator)

    def exact_step(self, who: int) -> Fraction:
        return Fraction(int(self.step[who]), self.denominator)

    def changed_by(self, change: Floats, room: "Room") -> Self:
        """Add each change, rounded to the examinee's own step and kept within the scales."""
        steps = np.clip(nearest_steps(change, room.step, self.sign), room.least, room.most)
        wide = self.step.dtype == object
        whole = np.frompyfunc(int, 1, 1)(steps) if wide else steps.astype(np.int64)
        return replace(self, numerator=self.numerator + whole * self.step)

    def rounded_to(self, unit: Fraction) -> Self:
        """Halves go to the better side."""
        size = int(unit * self.denominator)
        units = (2 * self.sign * self.numerator + size) // (2 * size)
        return replace(self, numerator=self.sign * size * units)

    def plus(self, counts: Ints | Mask, unit: Fraction) -> Self:
        """With so many units added to each composite. That changes nobody's step."""
        most = abs(unit) * int(np.abs(counts).max(initial=1))
        own = self.over(math.lcm(self.denominator, unit.denominator), most)
        added = counts.astype(np.int64).astype(own.numerator.dtype) * int(unit * own.denominator)
        return replace(own, numerator=own.numerator + added)

    def over(self, denominator: int, spare: Fraction = Fraction(0)) -> Self:
        """The same composites over a multiple of their denominator, with room for spare points."""
        factor = denominator // self.denominator
        largest = max(int(np.abs(self.numerator).max(initial=1)), int(self.step.max(initial=1)))
        is_roomy = factor * largest + denominator * (spare + 1) < _ROOMY
        dtype = self.numerator.dtype if is_roomy else object
        numerator, step = (whole.astype(dtype) * factor for whole in (self.numerator, self.step))
        return replace(self, numerator=numerator, step=step, denominator=denominator)

    def reach(self, cut: Fraction) -> Mask:
        return np.asarray(self.numerator >= math.ceil(cut * self.denominator)) & self.complete

    def _points(self, whole: Whole) -> Floats:
        return np.asarray(whole / self.denominator, dtype=np.float64)


def nearest_steps(change: Floats, step: Floats, sign: int) -> Floats:
    """Each change as a whole number of steps. Halves go to the better side."""
    return np.asarray(sign * np.floor(sign * change / step + 0.5 + _SLACK))


def compose(parts: Sequence[Part], exam: Exam, complete: Mask) -> Composites:
    """Σ weight × score, with each examinee's step: the gcd of weight × mark step ÷ ratings."""
    examinees = len(parts[0].count)
    parts = [part for part in parts if part.weight]
    grains = [math.gcd(part.step, int(np.gcd.reduce(pd.unique(part.total)))) for part in parts]
    # What one grain of a part's total is worth, for each number of ratings averaged.
    worths = [
        {
            k: part.weight * part.multiple * Fraction(grain, TICKS * k)
            for k in (np.flatnonzero(count_by(part.count)[1:]) + 1).tolist()
        }
        for part, grain in zip(parts, grains, strict=True)
    ]
    round_to = Fraction(exam.grades.round_to or 1) if exam.grades else Fraction(1)
    denominator = math.lcm(
        round_to.denominator, *(worth.denominator for by_k in worths for worth in by_k.values())
    )
    largest = denominator * (round_to + 1 + sum(map(_largest, parts)))
    dtype = np.int64 if largest < _ROOMY else object

    numerator: Whole = np.zeros(examinees, dtype)
    step: Whole = np.zeros(examinees, dtype)
    for part, grain, by_k in zip(parts, grains, worths, strict=True):
        table: Whole = np.zeros(int(part.count.max()) + 1, dtype)
        table[list(by_k)] = [int(worth * denominator) for worth in by_k.values()]
        worth_each = table[part.count]
        numerator += (part.total // grain).astype(dtype, copy=False) * worth_each
        step = np.gcd(part.step // grain * worth_each, step)

    return Composites(numerator, step, denominator, complete, exam.sign)


@dataclass(frozen=True, eq=False)
class Room:
    """The steps that each composite could fall, and rise, with every essay still on its scale."""

    step: Floats  # in points; infinite for a composite that has no parts to move
    least: Floats
    most: Floats

    @classmethod
    def of(
        cls,
        parts: Sequence[Part],
        before: Sequence[Mask],
        after: Sequence[Mask],
        composites: Composites,
    ) -> "Room":
        """`before` and `after` say for whom each part counts, as marked and as adjusted."""
        below, above = np.zeros((2, len(parts[0].count)))
        for part, counted, counts in zip(parts, before, after, strict=True):
            if part.item:
                weight, marked = float(part.weight), np.where(counted, part.scores, 0)
                below += weight * (marked - counts * part.multiple * part.item.low)
                above += weight * (counts * part.multiple * part.item.high - marked)
        step = composites.step_points
        step[step == 0] = np.inf
        return cls(step, -np.floor(below / step + _SLACK), np.floor(above / step + _SLACK))

    def or_else(self, other: "Room") -> "Room":
        """The wider of the two, where adjusting may bring an item with another scale in."""
        return Room(
            self.step, np.minimum(self.least, other.least), np.maximum(self.most, other.most)
        )


def _largest(part: Part) -> Fraction:
    ends = [abs(part.item.low), abs(part.item.high)] if part.item else []
    extreme = max(*ends, part.step / TICKS, float(np.nanmax(np.abs(part.scores), initial=0)))
    return part.weight * part.multiple * math.ceil(extreme)
