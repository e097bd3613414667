"""Taking deductions off composites, exactly and no further than the end of the scale."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from raterboard.core.arrays import Floats, Mask
from raterboard.core.ticks import TICKS, ticks
from raterboard.grading.composites import Composites
from raterboard.grading.parts import Part


@dataclass(frozen=True, eq=False)
class Deductions:
    """Each examinee's deduction, and the worst composite that their parts could make."""

    points: Composites
    worst: Composites | None  # over the same denominator; None if a part's scale has no such end

    @classmethod
    def of(
        cls, points: Floats, parts: Sequence[Part], scored: Sequence[Mask], like: Composites
    ) -> "Deductions":
        """`scored` has, for each part, the examinees in whose composite it is."""
        nothing = replace(like, numerator=like.numerator * 0)
        worst, has_end = nothing, True
        for part, who in zip(parts, scored, strict=True):
            if part.worst is not None:
                worst = worst.plus(who, part.weight * part.worst)
            elif part.weight:
                has_end = False
        whole = ticks(points)
        grain = int(np.gcd.reduce(whole))
        taken = nothing.over(worst.denominator).plus(whole // grain, Fraction(grain, TICKS))
        return cls(taken, worst.over(taken.denominator) if has_end else None)

    def taken_off(self, composites: Composites) -> Composites:
        """A deduction makes a composite worse, so where low is good it is added."""
        own, points = composites.over(self.points.denominator), self.points.numerator
        if self.worst is not None:
            room = own.sign * (own.numerator - self.worst.numerator)
            points = np.minimum(points, np.maximum(room, 0))
        return replace(own, numerator=own.numerator - own.sign * points)
