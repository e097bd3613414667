"""The model of one item's shared marks from which the raters' habits are read."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, hstack
from scipy.special import chdtrc, chdtri

from raterboard.core.arrays import Floats, count_by, mean_by, ratio, renumber, sum_by
from raterboard.core.caches import cached_property
from raterboard.models.numerics.sparse import indicators
from raterboard.raters import thresholds
from raterboard.raters.same_essays import Regression, about_essay, error_variances, sharing
from raterboard.raters.shared_marks import SEED, SharedMarks
from raterboard.raters.typical import Measure, circles, typical

OWN_EFFECTS_FROM = 5  # shared essays; a group's raters with fewer are fitted as one
_VAGUE = 3.0  # prior standard deviation of an effect, in standard deviations of the marks
_LEAST_ERROR = 0.05  # in the same unit, so that raters who never disagree have finite weights


class HabitModel:
    """score = essay + position + leniency + drift × day + an error of the rater's own variance."""

    def __init__(self, marks: SharedMarks, mark_sd: float) -> None:
        self.marks, self.essay, self.mark_sd = marks, marks.essay, mark_sd
        own = (marks.count >= OWN_EFFECTS_FROM)[marks.rater] | (marks.rater == marks.standard)
        self.rater = renumber(np.where(own, marks.rater, -1 - marks.group[marks.rater]))
        self.n = count_by(self.rater)
        by_one_person = own & (marks.rater != marks.standard)
        self.judged = sum_by(self.rater, by_one_person) >= thresholds.LEAST_ESSAYS
        self.columns = indicators(self.rater, len(self.n))
        self.links = sharing(self.essay, self.columns)
        self.circle = circles(self.links, self.judged)
        self.prior = np.full(len(self.n), (_VAGUE * mark_sd) ** -2)
        self.df = float(max(len(self.essay) - self.essay.max() - 1 - len(self.n), 1))

        days = pd.Series(marks.day).groupby(self.rater)
        self.days = (days.max() - days.min()).to_numpy()
        self.dated = self.judged & (days.count().to_numpy() >= thresholds.LEAST_ESSAYS)
        self.dated &= self.days > 0
        since_middle = (marks.day - days.mean().to_numpy()[self.rater]) * self.dated[self.rater]
        self.day = np.nan_to_num(since_middle)

        self.score = self._without_positions()
        least = (_LEAST_ERROR * mark_sd) ** 2
        self.errors = self._residuals(np.full(len(self.essay), 1 / least))
        self.variance, self.variance_covariance, self.working = error_variances(
            self.essay, self.rater, self.errors, 1 + self.dated.astype(np.int64), least
        )
        self.weight = 1 / self.working[self.rater]

    def _residuals(self, weight: Floats) -> Floats:
        regression, columns = self._with_drift(weight)
        return np.asarray(self.score - columns @ regression.effects(self.score))

    def _without_positions(self) -> Floats:
        """Where the marks cannot tell a position from its raters, the position takes the effect."""
        position = renumber(self.marks.position)
        if np.count_nonzero(count_by(position[self.marks.examinee != SEED])) < 2:
            return self.marks.score
        positions = indicators(position, int(position.max()) + 1)
        columns = csr_array(hstack([self.columns, positions]))
        prior = np.append(np.full(len(self.n), 1.0), np.full(positions.shape[1], 1e-6))
        regression = Regression(self.essay, columns, np.ones(len(position)), prior)
        effects = regression.effects(self.marks.score)[len(self.n) :]
        return np.asarray(self.marks.score - effects[position])

    def _with_drift(self, weight: Floats) -> tuple[Regression, csr_array]:
        slopes = indicators(self.rater, len(self.n), self.day)[:, np.flatnonzero(self.dated)]
        columns = hstack([self.columns, slopes], "csr") if self.dated.any() else self.columns
        prior = np.append(self.prior, (self.prior * self.days**2)[self.dated])
        return Regression(self.essay, columns, weight, prior), columns

    @cached_property
    def drift(self) -> tuple[Measure, Floats]:
        """Over each rater's days, and for each day."""
        daily, se = np.full((2, len(self.n)), np.nan)
        if self.dated.any():
            regression, _ = self._with_drift(self.weight)
            slope = regression.effects(self.score)[len(self.n) :]
            circle = circles(self.links, self.dated)[np.ix_(self.dated, self.dated)]
            median, se[self.dated] = typical(slope, regression.covariance(len(self.n)), circle)
            daily[self.dated] = slope - median
        return Measure.of(daily * self.days, se * self.days, self.df), daily

    @cached_property
    def _steady(self) -> Floats:
        """The scores with each rater's drift taken out."""
        return np.asarray(self.score - np.nan_to_num(self.drift[1])[self.rater] * self.day)

    @cached_property
    def _levels(self) -> tuple[Regression, Floats]:
        """The regression on one effect for each rater, and those effects' covariance."""
        regression = Regression(self.essay, self.columns, self.weight, self.prior)
        return regression, regression.covariance()

    def _above_typical(self, values: Floats) -> tuple[Floats, Floats]:
        """Each rater's effect on these values less the typical rater's, and its standard error."""
        regression, covariance = self._levels
        effects = regression.effects(values)
        median, se = typical(effects, covariance, self.circle)
        return effects - median, se

    def leniency(self) -> Measure:
        return Measure.of(*self._above_typical(self._steady), self.df)

    def spread(self) -> tuple[Measure, Floats, Floats]:
        """The spread, the slope, and the part of the error variance that they explain."""
        level = self._steady - self._levels[0].effects(self._steady)[self.rater]
        group = self.marks.group[self.marks.rater]
        middle = mean_by(group, level)[group]
        excess, se = self._above_typical((level - middle) ** 2)
        unbiased = self.n / np.maximum(self.n - 1, 1)
        # A square's error is its mark's error times about twice its distance from the mean.
        between = self._variance_by_rater(mean_by(self.essay, level)[self.essay])
        within = mean_by(self.rater, (2 - 4 / (self.marks.others + 1)) / self.weight)
        se = se * np.sqrt(4 * between + within)
        difference = Measure.of(excess, se, np.maximum(self.n - 2.0, 1))

        own = self._variance_by_rater(level)
        usual = own - excess
        usual = np.where(usual > (_LEAST_ERROR * self.mark_sd) ** 2, usual, np.nan)
        value, low, high = (
            np.sqrt(np.maximum(1 + end / usual, 0))
            for end in (excess, difference.low, difference.high)
        )
        usual_error = self.usual_variance[0]
        true = np.maximum(unbiased * usual - usual_error, 0)
        slope = 1 + ratio(unbiased * excess - (self.variance - usual_error), 2 * true)
        # Marks given at random have no slope either, so the spread must bear the slope out.
        borne_out = np.median([np.ones(len(own)), value, slope], axis=0)
        stretch = np.where(borne_out <= thresholds.NARROW, slope, borne_out)
        spread = Measure(value, low, high, np.where(np.isnan(value), np.nan, difference.p))
        return spread, slope, np.nan_to_num((stretch - 1) ** 2 * true)

    def _variance_by_rater(self, values: Floats) -> Floats:
        return mean_by(self.rater, (values - mean_by(self.rater, values)[self.rater]) ** 2)

    @cached_property
    def usual_variance(self) -> tuple[Floats, Floats]:
        """The typical rater's error variance, and the standard error of each rater's gap to it."""
        # The median of χ²/df is about 2/(3·df) short of 1.
        short = np.sqrt(self.variance_covariance.diagonal() * 2 / self.n) / 3
        median, se = typical(
            self.variance + np.minimum(short, self.working / 5),
            self.variance_covariance,
            self.circle,
        )
        return np.maximum(median, 0), se

    def inconsistency(self, explained: Floats) -> Measure:
        """A rater's variance plus `noise`, which partners bring, is taken as a scaled χ²."""
        usual, se = self.usual_variance
        n = np.maximum(self.n - 1.0 - self.dated, 1)
        noise = np.maximum(se * np.sqrt(n / 2) - self.working, 0)
        total = np.maximum(self.variance - explained, 0) + noise
        df = n * 2 / (self._kurtosis - 1)
        value, low, high = (
            np.sqrt(np.maximum(total * factor - noise, 0))
            for factor in (1, df / chdtri(df, 0.025), df / chdtri(df, 0.975))
        )
        expected = np.maximum(usual + noise, (_LEAST_ERROR * self.mark_sd) ** 2)
        return Measure(value, low, high, np.minimum(2 * chdtrc(df, df * total / expected), 1))

    @property
    def _kurtosis(self) -> float:
        """Real marks have more wild errors than normal ones, which makes a variance less sure."""
        variance = 1 / self.weight - 1 / sum_by(self.essay, self.weight)[self.essay]
        squares = about_essay(self.essay, self.weight, self.errors) ** 2 / variance
        return max(float(np.mean(squares**2) / max(np.mean(squares) ** 2, 1e-12)), 3.0)
