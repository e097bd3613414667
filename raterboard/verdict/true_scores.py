"""An examinee's true scores on all the items together.

An essay that is out of line with the examinee's other work is the likeliest to be marked wrong.
That sharpens the true composite, and says what a re-mark may bring.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from raterboard.core.arrays import Floats, Ints, Mask, Rows, ratio
from raterboard.grading.results import Grader
from raterboard.verdict.errors import ScoreErrors
from raterboard.verdict.essays import Essays, objective_predictors, regressed

_FOR_THE_COVARIANCE = 50_000  # examinees, spread over the sitting
_HALF_BELIEVED = 20  # examinees for each item, or pair of items, at which their pattern counts half
_LEAST_SPREAD = 0.02  # of a mark's error variance: no true score is taken as known without marks
_UNSEEN = 1e6  # times a mark's error variance, for an essay that has no mark
_TINY = 1e-9  # a variance that keeps the equations solvable where raters agree perfectly
_CELLS_AT_ONCE = 100_000  # of examinees by items by items


@dataclass(frozen=True, eq=False)
class TrueScores:
    """For some examinees, the normal distribution of the true scores t, and of their sum w′t."""

    mean: Floats  # of t: examinees by items
    covariance: Floats  # of t: examinees by items by items
    with_sum: Floats  # the covariance of each t with the sum
    sum_variance: Floats


@dataclass(frozen=True, eq=False)
class ScoreModel:
    """Marks less leniency are x = t + e. The arrays are examinees by the items in `names`."""

    names: list[str]
    expected: Floats  # t, as the objective score predicts it
    surprise: Floats  # x less that; 0 for an essay that is not answered
    error_sd: Floats  # of e
    weight: Floats  # w, of t in the composite; 0 for an essay that does not count
    spread: Floats  # Σ, items by items: the covariance of t about `expected`
    alike: Floats  # items by items: the correlation of e, from their being given in one reading
    inconsistency: Floats  # by item: the variance of one mark's error

    @classmethod
    def of(cls, essays: Mapping[str, Essays], grader: Grader, errors: ScoreErrors) -> "ScoreModel":
        """Of the items whose essays are given, by name."""
        known = [grader.item_names.index(name) for name in essays]
        examinees, predictors = len(grader.sitting.examinees), objective_predictors(grader.sitting)
        expected, surprise, error_sd, weight = np.zeros((4, len(known), examinees))
        in_sample = np.arange(examinees) % (1 + examinees // _FOR_THE_COVARIANCE) == 0
        inconsistency = np.array([own.inconsistency for own in essays.values()]) + _TINY
        for row, (n, own) in enumerate(zip(known, essays.values(), strict=True)):
            if np.any(own.answered & in_sample):
                expected[row] = regressed(own.mean, predictors, own.answered & in_sample)
            surprise[row] = own.answered * (own.mean - expected[row])
            noise = own.noise + _TINY
            error_sd[row] = np.sqrt(np.where(own.answered, noise, _UNSEEN * inconsistency[row]))
            weight[row] = grader.item_weights[n] * (own.answered & grader.operational.counting[n])

        alike = _possible(_correlation(errors.inconsistency[np.ix_(known, known)]), least=0.01)
        answered = np.array([own.answered[in_sample] for own in essays.values()])
        spread = _spread(surprise[:, in_sample], error_sd[:, in_sample], answered, alike)
        spread += np.diag(_LEAST_SPREAD * inconsistency)
        by_examinee = expected.T, surprise.T, error_sd.T, weight.T
        return cls(list(essays), *by_examinee, spread, alike, inconsistency)

    def beyond_the_sum(self) -> tuple[Floats, Floats]:
        """What the separate marks say of w′t that their sum w′x does not: for each examinee, the
        points to add to its mean, and the share of its variance that is left."""
        examinees, items = self.weight.shape
        shift, left = np.zeros(examinees), np.ones(examinees)
        block = 1 + _CELLS_AT_ONCE // items**2
        for start in range(0, examinees, block):
            rows = slice(start, start + block)
            w, surprise, of_marks = self.weight[rows], self.surprise[rows], self._of_marks(rows)
            with_sum = w @ self.spread
            prior = _dot(w, with_sum)
            on_each = np.linalg.solve(of_marks, with_sum[:, :, None])[:, :, 0].astype(np.float64)
            on_sum = ratio(prior, np.einsum("ni,nij,nj->n", w, of_marks, w), otherwise=0.0)
            shift[rows] = _dot(on_each, surprise) - on_sum * _dot(w, surprise)
            left[rows] = ratio(prior - _dot(on_each, with_sum), prior * (1 - on_sum), otherwise=1.0)
        belief = examinees / (examinees + _HALF_BELIEVED * items)
        return belief * shift, 1 - belief * (1 - np.clip(left, 0, 1))

    def given(self, who: Ints, sum_mean: Floats, sum_variance: Floats) -> TrueScores:
        """The posterior of t, made to agree with that of w′t, from which the risks come."""
        w, trust = self.weight[who], self.spread @ np.linalg.inv(self._of_marks(who))
        mean = self.expected[who] + np.einsum("nij,nj->ni", trust, self.surprise[who])
        covariance = self.spread - trust @ self.spread

        with_sum = np.einsum("nij,nj->ni", covariance, w)
        own_variance = _dot(w, with_sum)
        slope = ratio(with_sum, own_variance[:, None], otherwise=0.0)  # of each t on the sum
        mean += slope * (sum_mean - _dot(w, mean))[:, None]
        covariance += np.einsum("ni,nj,n->nij", slope, slope, sum_variance - own_variance)
        return TrueScores(mean, covariance, slope * sum_variance[:, None], sum_variance)

    def _of_marks(self, rows: Rows) -> Floats:
        """The covariance of x, for each of these examinees."""
        sd = self.error_sd[rows]
        return np.asarray(self.spread + self.alike * sd[:, :, None] * sd[:, None, :])


def _dot(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.einsum("ni,ni->n", a, b))


def _spread(surprise: Floats, error_sd: Floats, answered: Mask, alike: Floats) -> Floats:
    """The marks' covariance less their errors'. The arrays are items by examinees.

    A pair of items that few examinees answered is drawn towards the usual correlation.
    """
    sd, both = error_sd * answered, (answered * 1.0) @ answered.T
    seen = ratio(surprise @ surprise.T - alike * (sd @ sd.T), both, otherwise=0.0)
    variance = np.maximum(seen.diagonal(), 0)
    most, pairs = np.sqrt(np.outer(variance, variance)), both - np.diag(both.diagonal())
    usual = np.clip(ratio(np.sum(pairs * seen), np.sum(pairs * most), otherwise=0.0), 0, 1)
    spread = (pairs * seen + _HALF_BELIEVED * usual * most) / (pairs + _HALF_BELIEVED)
    np.fill_diagonal(spread, variance)
    return _possible(spread, least=0.0)


def _correlation(products: Floats) -> Floats:
    sd = np.sqrt(products.diagonal())
    correlation = ratio(products, np.outer(sd, sd), otherwise=0.0)
    np.fill_diagonal(correlation, 1)
    return correlation


def _possible(covariance: Floats, least: float) -> Floats:
    """The nearest matrix with no eigenvalue below `least`. Pairwise estimates can have one."""
    values, vectors = np.linalg.eigh(covariance)
    return np.asarray((vectors * np.maximum(values, least)) @ vectors.T)
