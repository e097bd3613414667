"""The mixed model's equations, with examinees and centres absorbed.

score = fixed + batch + centre + examinee + leniency + inconsistency

Variances are held as ratios λ to σe², so V = σe²H. Absorbing leaves a dense system M with a row for
each leniency, batch and fixed effect. P = H⁻¹ less its projection on the fixed effects, as in REML.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg
from scipy.linalg import lapack
from scipy.sparse import csr_array, diags_array, hstack, triu

from raterboard.arrays import Floats, Ints, Mask, count_by, sum_by

EXAMINEE, LENIENCY, BATCH, CENTRE = range(4)  # positions in a vector of ratios
APART = 4.0


def indicator(codes: Ints, size: int) -> csr_array:
    rows = np.arange(len(codes) + 1)
    return csr_array((np.ones(len(codes)), codes, rows), shape=(len(codes), size))


@dataclass(frozen=True, eq=False)
class Design:
    """Essays are numbered without gaps. The fixed columns and panels together have full rank."""

    y: Floats
    essay: Ints
    rater: Ints
    apart: Mask  # for each rater: their leniency has the variance ratio APART, not the others'
    of_rating: Floats  # fixed columns, a row for each rating
    of_essay: Floats  # fixed columns, a row for each essay
    batch: csr_array  # essays × batches; no columns if there is no batch effect
    panels: Floats  # batches × directions, orthonormal: batch effects along these are fixed
    centre: Ints | None  # for each essay

    @cached_property
    def k(self) -> Ints:
        return count_by(self.essay)

    @property
    def raters(self) -> int:
        return len(self.apart)

    @property
    def df(self) -> int:
        fixed = self.of_rating.shape[1] + self.of_essay.shape[1] + self.panels.shape[1]
        return int(len(self.y) - fixed)

    @property
    def random_batches(self) -> int:
        return int(self.panels.shape[0] - self.panels.shape[1])

    @cached_property
    def rating_columns(self) -> csr_array:
        return hstack([indicator(self.rater, self.raters), csr_array(self.of_rating)], "csr")

    @cached_property
    def essay_columns(self) -> csr_array:
        return hstack([self.batch, csr_array(self.of_essay)], "csr")

    @property
    def batches(self) -> slice:
        start = self.rating_columns.shape[1]
        return slice(start, start + self.batch.shape[1])

    @cached_property
    def means(self) -> csr_array:
        """Each essay's mean of every column."""
        sums = indicator(self.essay, len(self.k)).T @ self.rating_columns
        return hstack([diags_array(1 / self.k) @ sums, self.essay_columns], "csr")

    @cached_property
    def within(self) -> Floats:
        """Cross-products of the rating columns about their essays' means."""
        columns = self.rating_columns
        means = self.means[:, : columns.shape[1]]
        return np.asarray((columns.T @ columns - means.T @ (means * self.k[:, None])).toarray())

    @cached_property
    def between(self) -> tuple[Ints, csr_array]:
        """Each distinct k, and its essays' cross-products of `means`: an upper triangle, flat."""
        distinct, size = np.unique(self.k), self.means.shape[1]
        values, cells = [], []
        for k in distinct:
            rows = self.means[self.k == k]
            product = triu(rows.T @ rows, format="coo")
            values.append(product.data)
            cells.append(product.row * np.int32(size) + product.col)
        starts = np.cumsum([0, *map(len, values)], dtype=np.int32)
        flat = (np.concatenate(values), np.concatenate(cells), starts)
        return distinct, csr_array(flat, shape=(len(distinct), size * size))

    def off_panels(self, effect: Floats) -> Floats:
        return effect - self.panels @ (self.panels.T @ effect)


class Equations:
    """The model at one vector of ratios, with σe² profiled out."""

    def __init__(self, design: Design, ratios: Floats) -> None:
        self.design, self.ratios = design, ratios
        k = design.k
        self._rho = 1 / (1 + k * ratios[EXAMINEE])
        log_det = -np.log(self._rho).sum()

        distinct, products = design.between
        size, raters = design.means.shape[1], design.raters
        M = (products.T @ (distinct / (1 + distinct * ratios[EXAMINEE]))).reshape(size, size)
        M[: len(design.within), : len(design.within)] += design.within
        self.rater_ratios = np.where(design.apart, APART, ratios[LENIENCY])
        M[np.arange(raters), np.arange(raters)] += 1 / self.rater_ratios
        log_det += np.log(self.rater_ratios).sum()
        if design.random_batches:
            penalty = np.eye(len(design.panels)) - design.panels @ design.panels.T
            M[design.batches, design.batches] += penalty / ratios[BATCH]
            log_det += design.random_batches * np.log(ratios[BATCH])
        if design.centre is not None:
            self._m = sum_by(design.centre, k * self._rho)
            self._g = ratios[CENTRE] / (1 + ratios[CENTRE] * self._m)
            self._B = self._by_centre(k * self._rho)
            M -= (self._B.T @ (self._B * self._g[:, None])).toarray()
            log_det += np.log1p(ratios[CENTRE] * self._m).sum()

        # Only M's upper triangle is filled, which is the lower one of its transpose.
        self._factor = linalg.cholesky(M.T, lower=True, overwrite_a=True, check_finite=False)
        log_det += 2 * np.log(self._factor.diagonal()).sum()
        self.effects, self.Py = self.solve(design.y)
        self.variance = max(float(design.y @ self.Py) / design.df, 1e-12)  # σe²
        self.deviance = float(log_det + design.df * np.log(self.variance))

    def solve(self, v: Floats) -> tuple[Floats, Floats]:
        """The effects that best predict v, and Pv."""
        d, weighted = self.design, self._absorb(v)
        right = np.concatenate(
            [d.rating_columns.T @ weighted, d.essay_columns.T @ sum_by(d.essay, weighted)]
        )
        effects = linalg.cho_solve((self._factor, True), right, check_finite=False)
        of_rating, of_essay = np.split(effects, [d.batches.start])
        fitted = d.rating_columns @ of_rating + (d.essay_columns @ of_essay)[d.essay]
        return effects, self._absorb(v - fitted)

    @cached_property
    def inverse(self) -> Floats:
        """M⁻¹: the effects' error covariance, over σe²."""
        lower = lapack.dpotri(self._factor, lower=1)[0]
        whole = lower + lower.T
        np.fill_diagonal(whole, lower.diagonal())
        return np.ascontiguousarray(whole)

    def spread(self, term: int, v: Floats) -> Floats:
        """(∂H/∂λ)v for one term."""
        d = self.design
        if term == LENIENCY:
            return np.where(d.apart, 0.0, sum_by(d.rater, v, d.raters))[d.rater]
        totals = sum_by(d.essay, v)
        if term == BATCH:
            totals = d.batch @ d.off_panels(d.batch.T @ totals)
        elif term == CENTRE and d.centre is not None:
            totals = sum_by(d.centre, totals)[d.centre]
        return totals[d.essay]

    def trace(self, term: int) -> float:
        """tr(P ∂H/∂λ): the slope of the log determinants."""
        d, C, ratio = self.design, self.inverse, self.ratios[term]
        if term == LENIENCY:
            return float(np.sum(1 - C.diagonal()[: d.raters][~d.apart] / ratio) / ratio)
        if term == BATCH:
            block = C[d.batches, d.batches]
            random_part = np.trace(block) - np.sum(d.panels * (block @ d.panels))
            return float((d.random_batches - random_part / ratio) / ratio)
        if term == CENTRE:
            damping = 1 / (1 + ratio * self._m)
            return float(self._m @ damping - self._against_inverse(damping**2, self._B))
        return self._examinee_trace()

    def _examinee_trace(self) -> float:
        d, weight = self.design, self.design.k * self._rho
        distinct, products = d.between
        doubled = 2 * self.inverse
        np.fill_diagonal(doubled, self.inverse.diagonal())
        slope = -((distinct / (1 + distinct * self.ratios[EXAMINEE])) ** 2)
        trace = weight.sum() + slope @ (products @ doubled.ravel())
        if d.centre is not None:
            fall = sum_by(d.centre, weight**2)
            trace += 2 * self._against_inverse(self._g, self._by_centre(weight**2))
            trace -= self._g @ fall + self._against_inverse(self._g**2 * fall, self._B)
        return float(trace)

    def _absorb(self, v: Floats) -> Floats:
        """v times the inverse covariance of examinee + centre + inconsistency."""
        d = self.design
        totals = sum_by(d.essay, v)
        removed = totals * self.ratios[EXAMINEE] * self._rho
        if d.centre is not None:
            removed += self._rho * (self._g * sum_by(d.centre, totals * self._rho))[d.centre]
        return np.asarray(v - removed[d.essay])

    def _by_centre(self, weight: Floats) -> csr_array:
        centre = self.design.centre
        assert centre is not None
        return csr_array((indicator(centre, len(self._m)) * weight[:, None]).T @ self.design.means)

    def _against_inverse(self, weight: Floats, other: csr_array) -> float:
        """tr(M⁻¹ B′ diag(weight) other)."""
        product = (self._B.T @ (other * weight[:, None])).tocoo()
        return float(self.inverse[product.row, product.col] @ product.data)
