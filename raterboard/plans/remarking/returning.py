"""The marks that might come back from a re-marker, and what each would say of the composite."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import ndtr, ndtri

from raterboard.core.arrays import Floats, Ints, ratio
from raterboard.core.item import Item
from raterboard.core.ticks import TICKS
from raterboard.models.yardstick import Yardstick
from raterboard.plans.remarking.readings import Reading
from raterboard.verdict.errors import ScoreErrors
from raterboard.verdict.essays import Essays
from raterboard.verdict.risk import TrueComposites, rests_on_one_essay
from raterboard.verdict.true_scores import ScoreModel, TrueScores

_REACH = 4.0  # marks are tried to this many times a mark's error on either side
_MOST_ON_A_SIDE = 20  # on a long scale, each mark that is tried stands for its neighbours too
_WITH_ROOM = 0.85  # in the bound on a gain, which holds exactly only for one cut and one item
_SCRIPT_CASES = 64  # sets of marks that are tried for a reading of several criteria


@dataclass(frozen=True, eq=False)
class Forecast:
    """All that is known of the true scores, and of the raters who would give the re-marks."""

    truth: TrueComposites
    model: ScoreModel
    yardstick: Yardstick
    error_ratio: Floats  # a, by examinee: the least of a fresh mark's error over an essay's, or 1

    @classmethod
    def of(cls, truth: TrueComposites, yardstick: Yardstick, errors: ScoreErrors) -> "Forecast":
        essays, error_ratio = {}, np.ones(len(truth.mean))
        alone = rests_on_one_essay(truth.grader)
        for item in yardstick.sitting.items:
            if item.name in yardstick.inconsistency:
                own = essays[item.name] = Essays.of(
                    item, yardstick, yardstick.inconsistency[item.name], alone
                )
                squared = ratio(own.inconsistency, own.noise * own.answered, otherwise=1.0)
                error_ratio = np.minimum(error_ratio, np.sqrt(squared))
        return cls(truth, ScoreModel.of(essays, truth.grader, errors), yardstick, error_ratio)

    def most_gain(self, risk: Floats) -> Floats:
        """For each examinee, what no re-mark could exceed, even if the grade followed it ideally.

        A second mark as good as the first could gain risk². If its error is only a times the
        first's, that becomes at most risk − a × risk × (1 − risk).
        """
        return np.asarray(risk - _WITH_ROOM * self.error_ratio * risk * (1 - risk))

    def true_scores(self, who: Ints) -> TrueScores:
        truth = self.truth
        return self.model.given(who, truth.mean[who] - truth.fixed[who], truth.sd[who] ** 2)


@dataclass(frozen=True, eq=False)
class Returns:
    """For each examinee, the cases of what comes back."""

    marks: Floats  # the reading's items by examinees by cases
    chance: Floats  # examinees by cases
    composite: Floats  # examinees by cases: the mean of the true composite, given those marks
    composite_sd: Floats  # for each examinee


def returns(
    reading: Reading, who: Ints, remarker: Ints, true: TrueScores, forecast: Forecast
) -> Returns:
    """A re-mark is the true score, its rater's leniency and a fresh error, put on the scale."""
    truth, model, yardstick = forecast.truth, forecast.model, forecast.yardstick
    columns = [model.names.index(name) for name in reading.names]
    parts = {part.name: part for part in truth.grader.parts if part.item}
    steps = np.array([parts[name].step / TICKS for name in reading.names])
    inconsistency = np.array([model.inconsistency[column] for column in columns])
    # Inconsistency includes the rounding to a mark's step, which is done afresh here.
    unrounded = np.maximum(inconsistency - steps**2 / 12, inconsistency / 4)
    leniency, doubt = np.stack(
        [_leniency(i, reading.remarkers.codes_on(i, remarker), yardstick) for i in reading.items],
        axis=-1,
    )
    sd = np.sqrt(unrounded + doubt)
    errors = model.alike[np.ix_(columns, columns)] * sd[:, :, None] * sd[:, None, :]
    mean = true.mean[:, columns] + leniency
    covariance = true.covariance[:, np.array(columns)[:, None], columns] + errors

    if len(columns) == 1:
        reach, low = _REACH * inconsistency[0] ** 0.5, reading.items[0].low
        away, chance, width = _along_scale(mean - low, covariance[:, 0], steps[0], reach)
        covariance = covariance + width**2 / 12  # a case stands for all that rounds to it
    else:
        weights = np.array([float(parts[name].weight) for name in reading.names])
        away = _over_criteria(covariance, weights)
        chance = np.full((len(mean), _SCRIPT_CASES), 1 / _SCRIPT_CASES)

    with_composite = true.with_sum[:, columns]
    slopes = np.linalg.solve(covariance, with_composite[:, :, None])[:, :, 0]
    composite = truth.mean[who, None] + (slopes[:, None, :] @ away)[:, 0]
    variance = true.sum_variance - np.sum(slopes * with_composite, axis=1)
    marks = np.empty((len(columns), *chance.shape))
    for n, (item, step) in enumerate(zip(reading.items, steps, strict=True)):
        in_steps = np.rint((away[:, n] + (mean[:, n, None] - item.low)) / step)
        np.clip(item.low + step * in_steps, item.low, item.high, out=marks[n])
    return Returns(marks, chance, composite, np.sqrt(np.maximum(variance, 0)))


def _leniency(item: Item, rater: Ints, yardstick: Yardstick) -> Floats:
    """Two rows: each rater's leniency, and the variance of what is not known of it."""
    fit = yardstick.fits.get(item.name)
    if fit is None:
        unknown = yardstick.unfitted_leniency.get(item.name, 0.0)
        return np.array([np.zeros(len(rater)), np.full(len(rater), unknown)])
    leniency, doubt = (np.append(by, np.nan)[rater] for by in (fit.leniency, fit.error_variance))
    return np.array([np.nan_to_num(leniency), np.nan_to_num(doubt, nan=fit.variances.leniency)])


def _along_scale(
    mean: Floats, variance: Floats, step: float, reach: float
) -> tuple[Floats, Floats, float]:
    """The marks around each mean: their distance from it, their chances, and their spacing."""
    width = step * np.ceil(reach / step / _MOST_ON_A_SIDE)
    side = np.ceil(reach / width)
    away = step * np.rint(mean / step) - mean + width * np.arange(-side, side + 1)
    below = ndtr((away[:, 1:] - width / 2) / np.sqrt(variance))
    return away[:, None, :], np.diff(below, prepend=0, append=1), float(width)


def _over_criteria(covariance: Floats, weights: Floats) -> Floats:
    """Equally likely departures from the mean marks: examinees by criteria by cases.

    Their weighted totals, on which the grade mostly hangs, are at even quantiles.
    """
    for_total, for_criteria = _normal_cases(len(weights))
    away = np.linalg.cholesky(covariance) @ for_criteria
    with_total = covariance @ weights
    variance = (with_total @ weights)[:, None]
    shortfall = np.sqrt(variance) * for_total - weights @ away
    away += (with_total / variance)[:, :, None] * shortfall[:, None, :]
    return np.asarray(away)


@cache
def _normal_cases(criteria: int) -> tuple[Floats, Floats]:
    """The normal quantiles, and a fixed shuffle of them for each criterion, in mirrored pairs."""
    quantiles = ndtri((np.arange(_SCRIPT_CASES) + 0.5) / _SCRIPT_CASES)
    rng = np.random.default_rng(0)
    shuffled = rng.permuted(np.tile(quantiles[::2], (criteria, 1)), axis=1)
    return quantiles, np.hstack([shuffled, -shuffled[:, ::-1]])
