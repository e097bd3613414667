"""Whether the scripts look dealt at random."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import chdtrc

from raterboard.core.arrays import Floats, Ints, count_by, renumber, starts_run, sum_by
from raterboard.core.sitting import Item

SIGNIFICANT = 0.01  # over all of a sitting's tests
OVERLAP, CENTRES = "second marks", "centres"
_LEAST_ESSAYS = 20


@dataclass(frozen=True)
class DealingTest:
    item: str
    source: str  # a covariate's name, OVERLAP or CENTRES
    p: float


@dataclass(frozen=True)
class Dealing:
    tests: tuple[DealingTest, ...]

    @property
    def against(self) -> list[DealingTest]:
        """The tests that reject a random allocation, allowing for their number (Bonferroni)."""
        return [test for test in self.tests if test.p * len(self.tests) < SIGNIFICANT]


def intake_p(item: Item, covariate: Floats) -> float | None:
    """Do raters' batches differ on a score that they had no hand in? None if it cannot be asked.

    Kruskal and Wallis's statistic. Raters who share essays have correlated means, so its
    reference is the scaled chi-square with the same mean and variance (Satterthwaite).
    """
    rows = item.operational & ~item.pooled[item.rater] & ~np.isnan(covariate[item.examinee])
    essay, rater = renumber(item.examinee[rows]), renumber(item.rater[rows])
    values = covariate[np.flatnonzero(count_by(item.examinee[rows]))]
    if len(values) < _LEAST_ESSAYS or np.ptp(values) < 1e-9:
        return None
    rank = pd.Series(values.round(9)).rank().to_numpy()
    x, n = (rank - rank.mean()) / rank.std(ddof=1), count_by(rater)
    statistic = np.sum(sum_by(rater, x[essay]) ** 2 / n)

    # Under random dealing the sums over √n have covariance S − vv′.
    scaled = csr_array((n[rater] ** -0.5, (essay, rater)))
    S, v = scaled.T @ scaled, np.sqrt(n / len(values))
    mean = S.diagonal().sum() - v @ v
    half_variance = np.sum(S.data**2) - 2 * v @ (S @ v) + (v @ v) ** 2
    if mean < 1e-6:  # everyone marked everything
        return None
    return float(chdtrc(mean**2 / half_variance, statistic * mean / half_variance))


def centres_p(item: Item, centre: Ints) -> float | None:
    """Do two scripts from one centre go to the same rater more often than chance would have it?"""
    rows = np.flatnonzero(item.operational & ~item.pooled[item.rater] & (centre[item.examinee] > 0))
    rows = rows[starts_run(item.examinee[rows])]
    if len(rows) < _LEAST_ESSAYS:
        return None
    own, rater = renumber(centre[item.examinee[rows]]), renumber(item.rater[rows])

    def pairs(group: Ints) -> float:
        return float(np.sum(count_by(group) * (count_by(group) - 1.0)) / 2)

    expected = pairs(own) * pairs(rater) / pairs(np.zeros_like(own))
    df = own.max() * rater.max()
    if not df or expected < _LEAST_ESSAYS:
        return None
    excess = pairs(renumber(own * len(item.raters) + rater)) - expected
    return float(chdtrc(df, max(df + excess * np.sqrt(2 * df / expected), 0)))
