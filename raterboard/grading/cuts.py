"""Composites to grades."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from raterboard.grading.composites import Composites

# Positions among the labels. They are narrow because every scheme has one for each examinee.
Grades = NDArray[np.int16]
NO_GRADE = -1


def award(composites: Composites, cuts: Sequence[Fraction]) -> Grades:
    """A composite on a cut earns the grade."""
    reached = np.zeros(len(composites.complete), dtype=np.int16)
    for cut in cuts:
        reached += composites.reach(cut)
    return np.where(composites.complete, reached, NO_GRADE)


def keeping_shares(
    cuts: Sequence[Fraction], operational: Composites, adjusted: Composites
) -> tuple[Fraction, ...]:
    """Cuts that as many adjusted composites reach as operational ones did, as near as ties allow.

    A cut that already does so stays where it is. Of two equally near, the kinder is taken.
    """
    values, counts = np.unique(adjusted.numerator[adjusted.complete], return_counts=True)
    if not len(values):
        return tuple(cuts)
    reaching = np.append(np.cumsum(counts[::-1])[::-1], 0)
    out_of_reach = (int(values[-1]) // adjusted.denominator + 1) * adjusted.denominator

    def moved(cut: Fraction) -> Fraction:
        wanted = int(operational.reach(cut).sum())
        miss = np.abs(reaching - wanted)
        best = int(np.flatnonzero(miss == miss.min())[:: adjusted.sign][0])
        if int(adjusted.reach(cut).sum()) == reaching[best]:
            return cut
        lowest = int(values[best]) if best < len(values) else out_of_reach
        return Fraction(lowest, adjusted.denominator)

    return tuple(sorted(map(moved, cuts)))
