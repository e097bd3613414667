"""The usual error of one mark, from the comparisons made so far."""

import numpy as np
import pandas as pd

from raterboard.core.arrays import Floats, Ints, Mask, count_by, mean_by
from raterboard.watching.gaps import NOBODY, Gaps

LEAST_MARKS = 20  # compared with another, before the error can be told
FURTHEST = 3.5  # standard deviations; a wider gap counts as this wide
MOST_SHARPNESS = 1.5
LEAST_SD = 0.35  # steps of the marks, which is about what rounding alone gives


class UsualError:
    """Seeds and second marks are tallied apart, and the smaller error is only partly believed:
    raters can learn the seeds, and a second marker may have seen the first mark."""

    def __init__(self) -> None:
        self._marks, self._squares, self._fourths = np.zeros((3, 2))
        self._scores = np.empty(0)

    @property
    def is_known(self) -> bool:
        return bool(self._marks.sum() > 0)

    @property
    def sd(self) -> float:
        """In points. It errs on the high side while it rests on few marks."""
        return float(np.sqrt(self._variances().max()))

    def sharpness(self, gaps: Gaps) -> Floats:
        """How much more precise than `sd` implies each gap's kind has proved to be: 1 or more."""
        variances = self._variances() if self.is_known else np.ones(2)
        return np.asarray(np.minimum(variances.max() / variances, MOST_SHARPNESS)[_kind(gaps)])

    def _variances(self) -> Floats:
        """Of seeds and of second marks. A kind with too few marks takes the figure for both."""
        enough = self._marks >= LEAST_MARKS
        marks = np.where(enough, self._marks, self._marks.sum())
        squares = np.where(enough, self._squares, self._squares.sum())
        return np.asarray(np.maximum(squares / marks * (1 + 6 / marks), self._least**2))

    @property
    def tails(self) -> float:
        """How much more squared gaps vary than normal errors' would: 1 or more."""
        kurtosis = self._fourths.sum() * self._marks.sum() / max(self._squares.sum() ** 2, 1e-300)
        return max(float(kurtosis - 1) / 2, 1.0)

    @property
    def _least(self) -> float:
        return LEAST_SD * float(np.diff(self._scores).min()) if len(self._scores) > 1 else 1e-6

    def is_telling(self, gaps: Gaps) -> Mask:
        """Two marks that agree at an end of the scale, as for a blank answer, show nothing.

        The scale is that of the marks so far, as the item's own may be read from later ones.
        """
        self._scores = np.union1d(self._scores, pd.unique(gaps.score.round(6)))
        inside = (gaps.score > self._scores[0]) & (gaps.score < self._scores[-1])
        return np.asarray((gaps.gap != 0) | inside)

    def rough_sd(self, gaps: Gaps, among: Mask) -> float:
        """Before these gaps are learnt from. On the first day it has to come from them."""
        if self.is_known:
            return self.sd
        # A mistyped definitive mark is far from all its readers, who agree with each other.
        by_seed = pd.Series(gaps.gap).groupby(gaps.seed)
        is_shared = (by_seed.transform("size").to_numpy() >= 3) & (gaps.seed != NOBODY)
        apart = 1.2 * (gaps.gap - by_seed.transform("median").to_numpy())  # the median is nearer
        gap = np.where(is_shared, apart, gaps.gap)
        squares, variance = (gap**2 / gaps.variance)[among], np.inf
        for _ in range(8):
            variance = float(np.minimum(squares, FURTHEST**2 * variance).mean())
        return max(variance**0.5, self._least)

    def learn(self, gaps: Gaps, gap: Floats, among: Mask) -> None:
        """Where a rater has several gaps, their own level is taken out first."""
        kind = _kind(gaps)[among]
        cell: Ints = 2 * gaps.rater[among] + kind
        gap, share = gap[among], gaps.share[among]
        n = count_by(cell)[cell]
        centred = (gap - mean_by(cell, gap)[cell]) ** 2 * n / np.maximum(n - 1, 1)
        squares = np.where(n >= 3, centred, gap**2) / gaps.variance[among]
        self._marks += np.bincount(kind, share, 2)
        self._squares += np.bincount(kind, share * squares, 2)
        self._fourths += np.bincount(kind, share * squares**2, 2)


def _kind(gaps: Gaps) -> Ints:
    return np.asarray(gaps.seed == NOBODY, dtype=np.int64)
