"""Raters against the median of those who mark with them, which a few faulty raters cannot move."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import stdtr, stdtrit

from raterboard.arrays import Floats, Ints, Mask, ratio

LEAST_RATERS = 3  # of two raters who differ, either may be the one at fault
_CIRCLE = 7  # raters; the median of fewer is too easily a faulty one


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

    def where(self, keep: Mask, other: "Measure") -> "Measure":
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Measure(*(np.where(keep, own, theirs) for own, theirs in pairs))


def circles(links: Mask, among: Mask) -> Mask:
    """For each rater `among`, a row that picks those to be compared with, themselves included.

    These are their partners, and then partners' partners until there are enough. The whole linked
    group would not do: a panel that one shared rater links could be found severe as one.
    """
    reach = links | np.eye(len(links), dtype=bool)
    steps, growing = csr_array(reach * 1.0), np.flatnonzero(among)
    while len(growing := growing[(reach[growing] & among).sum(axis=1) < _CIRCLE]):
        before = reach[growing]
        reach[growing] = before @ steps > 0
        growing = growing[(reach[growing] != before).any(axis=1)]
    return np.asarray(reach & among & among[:, None])


def typical(values: Floats, covariance: Floats, circle: Mask) -> tuple[Floats, Floats]:
    """The median of each rater's circle, and the standard error of their gap to it."""
    median, se = np.full((2, len(values)), np.nan)
    raters = np.flatnonzero(circle.sum(axis=1) >= LEAST_RATERS)
    order = np.argsort(values)
    ranks = circle[raters][:, order].cumsum(axis=1, dtype=np.int32)
    size = ranks[:, -1]

    def ranked(below: Ints) -> Floats:
        return np.asarray(values[order][np.argmax(ranks > below[:, None], axis=1)])

    median[raters] = (ranked((size - 1) // 2) + ranked(size // 2)) / 2
    # A median varies about as the mean of the middle half does.
    others = circle[raters] & (raters[:, None] != np.arange(len(values)))
    low, high = ranked(size // 4)[:, None], ranked(size - 1 - size // 4)[:, None]
    middle = others & (values >= low - 1e-9) & (values <= high + 1e-9)
    contrast = -(middle / middle.sum(axis=1, keepdims=True))
    contrast[np.arange(len(raters)), raters] = 1
    se[raters] = np.sqrt(np.maximum(np.einsum("ij,ij->i", contrast @ covariance, contrast), 0))
    return median, se
