"""Longford's variance components, by matching moments (his Equations 2 to 5, for any k)."""

from dataclasses import dataclass

import numpy as np

from raterboard.core.arrays import Floats, Ints, count_by, mean_by


@dataclass(frozen=True)
class Variances:
    """The parts of one rating's variance, in points squared."""

    true: float  # σa²
    leniency: float  # σb²
    inconsistency: float  # σe²

    @property
    def reliability(self) -> float:
        """The correlation between two raters' scores of one essay."""
        total = self.true + self.leniency + self.inconsistency
        return self.true / total if total > 0 else np.nan


@dataclass(frozen=True)
class Moments:
    """Of N ratings: n2 = Σn²/N over raters' workloads, and k2 = Σk²/N over essays."""

    N: int
    n2: float
    k2: float
    S: float  # total sum of squares
    A: float  # mean square within raters; NaN if nobody has two ratings
    W: float  # mean square within essays; NaN if no essay has two

    @classmethod
    def of(cls, essay: Ints, rater: Ints, y: Floats) -> "Moments":
        N = len(y)
        n, k = count_by(rater), count_by(essay)
        S = float(np.sum((y - y.mean()) ** 2))
        return cls(N, int(n @ n) / N, int(k @ k) / N, S, _within(rater, y), _within(essay, y))


def _within(group: Ints, y: Floats) -> float:
    deviation = y - mean_by(group, y)[group]
    df = len(y) - np.count_nonzero(count_by(group))
    return float(deviation @ deviation / df) if df else np.nan


def from_study(m: Moments) -> Variances | None:
    """From the essays rated more than once. None if they are too few to solve for."""
    divisor = m.N - m.n2 - m.k2 + 1
    if np.isnan(m.A + m.W) or divisor < 1e-9:
        return None
    leniency = max((m.S - (m.N - m.k2) * (m.A - m.W) - (m.N - 1) * m.W) / divisor, 0.0)
    inconsistency = max(m.W - leniency, 0.0)
    return Variances(max(m.A - inconsistency, 0.0), leniency, inconsistency)


def from_operational(m: Moments, inconsistency: float) -> Variances | None:
    """From the operational ratings, given σe². None with one rater, or one rating a rater."""
    if np.isnan(m.A) or m.n2 >= m.N:
        return None
    true = max(m.A - inconsistency, 0.0)
    leniency = (m.S - (m.N - m.k2) * true - (m.N - 1) * inconsistency) / (m.N - m.n2)
    return Variances(true, max(leniency, 0.0), inconsistency)
