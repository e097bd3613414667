"""The usual error of one mark, from the comparisons made so far."""

import numpy as np

from raterboard.core.arrays import Floats, Ints, Mask, count_by, mean_by
from raterboard.watching.gaps import NOBODY, Gaps

LEAST_MARKS = 20  # compared with another, before the error can be told
FURTHEST = 3.5  # standard deviations; a wider gap counts as this wide
LEAST_SD = 0.35  # steps of the marks, which is about what rounding alone gives


class UsualError:
    """Seeds and second marks are tallied apart, and the larger error is believed: raters can learn
    the seeds, and a second marker may have seen the first mark."""

    def __init__(self) -> None:
        self._marks, self._squares, self._fourths = np.zeros((3, 2))
        self._scores = np.empty(0)

    @property
    def is_known(self) -> bool:
        return bool(self._marks.sum() > 0)

    @property
    def sd(self) -> float:
        """In points. It errs on the high side while it rests on few marks."""
        enough = self._marks >= LEAST_MARKS
        marks = self._marks[enough] if enough.any() else self._marks.sum(keepdims=True)
        squares = self._squares[enough] if enough.any() else self._squares.sum(keepdims=True)
        return max(float(np.sqrt(np.max(squares / marks * (1 + 6 / marks)))), self._least)

    @property
    def tails(self) -> float:
        """How much more squared gaps vary than normal errors' would: 1 or more."""
        kurtosis = self._fourths.sum() * self._marks.sum() / max(self._squares.sum() ** 2, 1e-300)
        return max(float(kurtosis - 1) / 2, 1.0)

    @property
    def _least(self) -> float:
        return LEAST_SD * float(np.diff(self._scores).min()) if len(self._scores) > 1 else 1e-6

    def rough_sd(self, gaps: Gaps) -> float:
        """Before these gaps are learnt from. On the first day it has to come from them."""
        self._scores = np.union1d(self._scores, gaps.score.round(6))
        if self.is_known:
            return self.sd
        squares, variance = gaps.gap**2 / gaps.variance, np.inf
        for _ in range(8):
            variance = float(np.minimum(squares, FURTHEST**2 * variance).mean())
        return max(variance**0.5, self._least)

    def learn(self, gaps: Gaps, gap: Floats, among: Mask) -> None:
        """Where a rater has several gaps, their own level is taken out first."""
        kind = (gaps.seed[among] == NOBODY).astype(np.int64)
        cell: Ints = 2 * gaps.rater[among] + kind
        gap, share = gap[among], gaps.share[among]
        n = count_by(cell)[cell]
        centred = (gap - mean_by(cell, gap)[cell]) ** 2 * n / np.maximum(n - 1, 1)
        squares = np.where(n >= 3, centred, gap**2) / gaps.variance[among]
        self._marks += np.bincount(kind, share, 2)
        self._squares += np.bincount(kind, share * squares, 2)
        self._fourths += np.bincount(kind, share * squares**2, 2)
