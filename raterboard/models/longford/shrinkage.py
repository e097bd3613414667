"""Longford's coefficients and mean squared errors (his Equations 6 to 9), one for each rater."""

from dataclasses import dataclass

import numpy as np

from raterboard.core.arrays import Floats, Ints, count_by, distinct, ratio, sum_by
from raterboard.core.caches import cached_property
from raterboard.models.longford.variances import Variances

_NOTHING = 1e-14  # a variance that is rounding error


def intake_spread(essay: Ints, rater: Ints, raters: int) -> Floats:
    """Q = Σᵢ(cᵢ/n − kᵢ/N)², the share of σa² in z − ȳ. With one rating an essay, 1/n − 1/N."""
    N, n, k = len(essay), count_by(rater, raters), count_by(essay)
    key, reading = distinct(essay * raters + rater)
    c = count_by(reading)
    cc, ck = sum_by(key % raters, c * c, raters), sum_by(rater, k[essay], raters)
    return np.maximum(ratio(cc, n * n) - 2 * ratio(ck, n * N) + int(k @ k) / N**2, 0.0)


@dataclass(frozen=True, eq=False)
class Shrinkage:
    """Scores' mean squared errors hold for one rating an essay. NaN marks a rater with none."""

    variances: Variances
    n: Ints
    Q: Floats

    @cached_property
    def N(self) -> int:
        return int(self.n.sum())

    @cached_property
    def n2(self) -> float:
        return int(self.n @ self.n) / self.N

    @cached_property
    def noise(self) -> Floats:
        """σe²(1/n − 1/N)."""
        return self.variances.inconsistency * (ratio(1.0, self.n) - 1 / self.N)

    @cached_property
    def C1(self) -> Floats:
        return self.variances.leniency * (1 - self.n / self.N)

    @cached_property
    def C2(self) -> Floats:
        """The variance of z − ȳ."""
        v, n, N = self.variances, self.n, self.N
        return v.true * self.Q + self.noise + v.leniency * (1 - 2 * n / N + self.n2 / N)

    @property
    def D1(self) -> Floats:
        return self.C1 + self.noise

    @property
    def s(self) -> Floats:
        return self._over_C2(self.C1)

    @property
    def u(self) -> Floats:
        return self._over_C2(self.D1)

    @property
    def leniency_mse(self) -> Floats:
        """Of s(z − ȳ): σb² − C₁²/C₂."""
        return np.maximum(self.variances.leniency - self.s * self.C1, 0.0)

    @property
    def unadjusted_mse(self) -> float:
        return self.variances.leniency + self.variances.inconsistency

    def shifted_mse(self, coefficient: Floats) -> Floats:
        """Of y − coefficient × (z − ȳ). At u this is σb² + σe² − D₁²/C₂."""
        return self.unadjusted_mse - 2 * coefficient * self.D1 + coefficient**2 * self.C2

    def t(self, k: Ints | int = 1) -> Floats:
        """For the mean of k ratings."""
        error = self.variances.inconsistency / np.asarray(k)
        return ratio(error, self.variances.true + error, otherwise=0.0)

    @property
    def tadj_mse(self) -> Floats:
        gain = self.t() * self.variances.inconsistency * (1 - ratio(1.0, self.n))
        return self.unadjusted_mse - gain

    # y − z and z − ȳ are uncorrelated, so ladj's normal equations fall apart into
    # c₁ = 1 − t for the first and g = c₁ + c₂ = G/C₂ for the second.

    @property
    def G(self) -> Floats:
        """The covariance of z − ȳ with the true score less ȳ."""
        return self.variances.true * self.Q - self.variances.leniency * (self.n - self.n2) / self.N

    @property
    def g(self) -> Floats:
        return self._over_C2(self.G)

    @property
    def ladj_mse(self) -> Floats:
        v, N = self.variances, self.N
        about_mean = v.true * (1 - 1 / N) + v.inconsistency / N + v.leniency * self.n2 / N
        within_rater = (1 - self.t()) * v.true * (1 - ratio(1.0, self.n))
        return about_mean - within_rater - self.g * self.G

    def _over_C2(self, top: Floats) -> Floats:
        coefficient = ratio(top, np.where(self.C2 > _NOTHING, self.C2, 0.0), otherwise=0.0)
        return np.where(self.n > 0, coefficient, np.nan)
