"""Raters against the median of those who mark with them, which a few faulty raters cannot move."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.sparse import csr_array
from scipy.special import stdtr, stdtrit

from raterboard.core.arrays import Floats, Ints, Mask, count_by, ratio, sum_by

LEAST_RATERS = 3  # of two raters who differ, either may be the one at fault
_CIRCLE = 7  # raters; the median of fewer is too easily a faulty one
_AT_A_TIME = 500  # raters, which bounds the memory
_PAIRS, _LEAST_STEPS = 1_600, 3  # for a mean's variance, which is exact for up to 40 raters


@dataclass(frozen=True, eq=False)
class Measure:
    """For each rater: an estimate, its 95% interval, and the p-value of being like the others."""

    value: Floats
    low: Floats
    high: Floats
    p: Floats

    @classmethod
    def of(cls, value: Floats, se: Floats, df: Floats | float) -> "Measure":
        margin = stdtrit(df, 0.975) * se
        p = np.asarray(2 * stdtr(df, -ratio(np.abs(value), se)), dtype=np.float64)
        return cls(value, value - margin, value + margin, p)

    def take(self, index: Ints) -> "Measure":
        """An index of −1 gives no estimate."""
        return Measure(*(np.append(part, np.nan)[index] for part in vars(self).values()))

    def negated(self) -> "Measure":
        return Measure(-self.value, -self.high, -self.low, self.p)

    def where(self, keep: Mask, other: "Measure") -> "Measure":
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Measure(*(np.where(keep, own, theirs) for own, theirs in pairs))


def circles(links: Mask, among: Mask) -> Mask:
    """For each rater `among`, a row that picks those to be compared with, themselves included.

    These are their partners, and then partners' partners until there are enough. The whole linked
    group would not do: a panel that one shared rater links could be found severe as one.
    """
    reach = links | np.eye(len(links), dtype=bool)
    growing = np.flatnonzero(among)
    steps = cache(lambda: csr_array(links) * 1.0)
    while len(growing):
        growing = growing[(reach[growing] & among).sum(axis=1) < _CIRCLE]
        if not len(growing):
            break
        before = reach[growing]
        reach[growing] = before | (before @ steps() > 0)
        growing = growing[(reach[growing] != before).any(axis=1)]
    return np.asarray(reach & among & among[:, None])


def typical(values: Floats, covariance: Floats, circle: Mask) -> tuple[Floats, Floats]:
    """The median of each rater's circle, and the standard error of their gap to it."""
    median, se = np.full((2, len(values)), np.nan)
    judged, order = np.flatnonzero(circle.sum(axis=1) >= LEAST_RATERS), np.argsort(values)
    for raters in np.array_split(judged, len(judged) // _AT_A_TIME + 1):
        row, rank = np.nonzero(circle[raters].take(order, axis=1))
        member, size = order[rank], count_by(row, len(raters))
        ranked, first = values[member], size.cumsum() - size
        median[raters] = (ranked[first + (size - 1) // 2] + ranked[first + size // 2]) / 2
        # A median varies about as the mean of the middle half does.
        low, high = ranked[first + size // 4][row], ranked[first + size - 1 - size // 4][row]
        middle = (member != raters[row]) & (ranked >= low - 1e-9) & (ranked <= high + 1e-9)
        counts = count_by(row[middle], len(raters))
        row, member = row[middle], member[middle]
        with_mean = ratio(sum_by(row, covariance[raters[row], member], len(raters)), counts, 0.0)
        variance = (
            covariance[raters, raters] - 2 * with_mean + _of_means(covariance, member, counts)
        )
        se[raters] = np.sqrt(np.maximum(variance, 0))
    return median, se


def _of_means(covariance: Floats, member: Ints, counts: Ints) -> Floats:
    """The variance of the mean of each run of members.

    Each member is paired with the one so many places on, for every such step. In a long run a few
    evenly spaced steps stand for the rest, as two members' covariance then matters very little.
    """
    row = np.repeat(np.arange(len(counts)), counts)
    steps = np.minimum(counts - 1, np.maximum(_PAIRS // np.maximum(counts, 1), _LEAST_STEPS))
    own = sum_by(row, covariance.diagonal()[member], len(counts))
    shared, first = np.zeros(len(counts)), np.cumsum(counts) - counts
    for most in np.unique(steps[steps > 0]):
        places = np.flatnonzero((steps == most)[row])
        run = row[places]
        start, size, cells = first[run], counts[run], member[places] * len(covariance)
        for step in range(1, most + 1):
            other = places + (step * counts // (most + 1))[run]
            other -= size * (other >= start + size)
            shared += sum_by(run, covariance.take(cells + member[other]), len(counts)) / most
    return ratio(own + (counts - 1) * shared, counts**2, otherwise=0.0)
