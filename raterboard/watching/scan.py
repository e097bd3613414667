"""The sequential test: for each rater, the evidence that they went wrong on each earlier day.

Every array here is starting days by raters, and speaks of the marks from that day until today.
docs/methods.md has the formulas.
"""

from dataclasses import dataclass

import numpy as np

from raterboard.core.arrays import Floats, Ints, Mask, ratio
from raterboard.watching.cohort import Basis, Cohort
from raterboard.watching.direct import Sums
from raterboard.watching.ordinary import Batches

# What it takes to matter, in standard deviations of one mark's error.
LEAST_SHIFT, LEAST_ERRATIC = 0.55, 1.5
SHIFT = 1.1  # against which a return to line is tested
CONFLICT = 2.5  # a z, at which the seeds and checks overrule the ordinary marks
CORROBORATED = 1.5  # the z that seeds and checks must reach, unless the deal is random
FEW = 3.0  # seeds' worth of comparisons, below which they cannot corroborate anything


@dataclass(frozen=True, eq=False)
class Windows:
    """Evidence is a log-likelihood ratio, and is 0 where the departure is too small to matter."""

    level: Floats  # in points above the standard and the cohort
    variance: Floats  # of the level
    shift: Floats  # the evidence for a shift, with the sign of the level
    erratic: Floats  # the evidence for a doubled error
    scattered: Floats  # the same about the rater's own level; below 0, it favours the usual error
    error_ratio: Floats  # the rater's error over the usual one
    shifted_since: Floats  # the evidence that the days before had another level, on marks alone
    erratic_since: Floats  # the evidence that the days before had the usual error
    has_start: Mask  # the rater has evidence from the starting day itself
    has_ordinary: Mask  # their ordinary marks are part of it

    def back_from(self, direction: Floats, sd: float) -> Floats:
        """The evidence that each rater is in line, and no longer shifted in this direction."""
        ahead = SHIFT * sd / 2 - direction * self.level
        return np.asarray(SHIFT * sd * ahead / self.variance)


def scan(
    days: slice, who: Ints, fresh: Ints, sums: Sums, batches: Batches, cohort: Cohort
) -> Windows:
    """Of the raters `who`. Each one's days before `fresh` belong to an alert that has closed."""
    counts = np.arange(days.start, days.stop)[:, None] >= fresh

    def own(table: Floats) -> Floats:
        return np.asarray(table[days].take(who, axis=1) * counts)

    daily = own(sums.weight)
    weight, gap, checks = _onward(daily), _onward(own(sums.gap)), own(sums.checks)
    direct = np.array([weight, gap]) / cohort.sd**2  # a precision, and that times the level
    after, before = direct, direct[:, :1] - direct
    has_start, has_ordinary = daily > 0, np.zeros(daily.shape, dtype=bool)
    supported = np.ones(daily.shape, dtype=bool)
    if cohort.basis.uses_ordinary:
        # A mark that was checked has been counted already.
        unchecked = 1 - np.minimum(checks / np.maximum(own(batches.marks), 1), 1)
        precision = own(batches.weight) * unchecked
        sampled = np.array([_onward(precision), _onward(precision * own(batches.level))])
        ordinary = _allowing(sampled, cohort.batch)
        has_ordinary = (ordinary[0] > 0) & ~_conflict(direct, ordinary)
        after = direct + ordinary * has_ordinary
        before = before + _allowing(sampled[:, :1] - sampled, cohort.batch) * has_ordinary
        has_start |= (precision > 0) & has_ordinary
        if cohort.basis is Basis.OBJECTIVE:
            agrees = direct[1] * np.sign(after[1]) > CORROBORATED * np.sqrt(direct[0])
            supported = agrees | ((weight < FEW) & cohort.is_even)

    variance = 1 / np.maximum(after[0], 1e-12)
    level = after[1] * variance
    baseline_variance = 1 / (before[0] + 1 / cohort.leniency)
    change = level - before[1] * baseline_variance
    direction, least = np.sign(level), LEAST_SHIFT * cohort.sd
    matters = (direction * level >= least) & (direction * change >= least) & supported & has_start
    shift = matters * direction * change**2 / (variance + baseline_variance) / 2

    # A flat prior: days that say little about a rater are no sign that they were then in line.
    known = np.maximum(before[0], 1e-12)
    shifted_since = (level - before[1] / known) ** 2 / (variance + 1 / known) / 2

    squares = own(sums.squares) / cohort.sd**2
    error_ratio, scattered = _scatter(daily, own(sums.gap) / cohort.sd, squares, own(sums.marks))
    doubled = _onward(own(sums.doubled)) / cohort.tails
    is_likeliest = (doubled == doubled.max(axis=0)) & (daily > 0)
    erratic = doubled * (is_likeliest & (error_ratio >= LEAST_ERRATIC))
    return Windows(
        level,
        variance,
        shift,
        erratic,
        scattered / cohort.tails,
        error_ratio,
        shifted_since,
        doubled - doubled[:1],
        has_start,
        has_ordinary,
    )


def _onward(daily: Floats) -> Floats:
    """Each day's sum with all the days after it."""
    return np.cumsum(daily[::-1], axis=0)[::-1]


def _allowing(sampled: Floats, batch_variance: float) -> Floats:
    """A rater may have one school for days on end, so its effect is never averaged away."""
    return np.asarray(sampled / (1 + batch_variance * sampled[0]))


def _conflict(one: Floats, other: Floats) -> Mask:
    """Two estimates of a level, each a precision and that times the level, are far apart."""
    apart = one[1] * other[0] - other[1] * one[0]
    return np.asarray(apart**2 > CONFLICT**2 * one[0] * other[0] * (one[0] + other[0]))


def _scatter(weight: Floats, gap: Floats, squares: Floats, marks: Floats) -> tuple[Floats, Floats]:
    """The rater's error over the usual one, and the evidence that it has doubled.

    The sums are each day's, in usual errors. The scatter is about the rater's own level, day by day
    where the marks allow, so that a shift is not called erratic.
    """
    n = _onward(marks)
    overall = _onward(squares) - ratio(_onward(gap) ** 2, _onward(weight), otherwise=0.0)
    daily = _onward((squares - ratio(gap**2, weight, otherwise=0.0)) * (marks > 1))
    daily_df = _onward(np.maximum(marks - 1, 0))
    by_day = daily_df >= 0.45 * n
    scatter, df = np.where(by_day, daily, overall), np.where(by_day, daily_df, n - 1)
    own = np.minimum(ratio(_onward(weight), n, otherwise=0.0), 1)  # half of a check is a partner's
    error_ratio = np.sqrt(np.maximum(1 + ratio(scatter - df, own * df, otherwise=0.0), 0))
    return error_ratio, (scatter * 3 * own / (1 + 3 * own) - df * np.log1p(3 * own)) / 2
