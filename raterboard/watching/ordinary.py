"""The level of each rater's ordinary marks, a batch being one rater's scripts on one day."""

from dataclasses import dataclass

import numpy as np

from raterboard.core.arrays import Floats, Ints, Mask, count_by, distinct, mean_by, ratio, sum_by
from raterboard.core.item import Item
from raterboard.core.sitting import Sitting
from raterboard.watching.allowances import LEAST_COHORT
from raterboard.watching.error import FURTHEST
from raterboard.watching.gaps import by_day, day_codes
from raterboard.watching.robust import middle

LEAST_MARKS = 30  # on a day, beyond one for each rater
LEAST_CORRELATION = 0.3  # for an objective score to account for ability
LEAST_COVERAGE = 0.8  # the share of a day's scripts that must have one
MOST_ODD = 0.1  # the share of batches that may be unlike the rest, in a deal that counts as even


@dataclass(frozen=True, eq=False)
class Batches:
    """Each is days by raters. A batch that is no evidence has no weight."""

    level: Floats  # in points above that day's cohort
    weight: Floats  # 1 over its sampling variance
    marks: Floats


class Ordinary:
    """One item's batches, and what they have shown so far about how scripts are dealt."""

    def __init__(self, sitting: Sitting, item: Item, dates: Ints) -> None:
        self._raters = len(item.raters)
        self.batches = Batches(*np.zeros((3, len(dates), self._raters)))
        self._sitting, self._item = sitting, item
        is_of_use = sitting.dealt_at_random or sitting.objective is not None
        dated = item.operational & ~item.pooled[item.rater] & ~np.isnan(item.day)
        rows = np.flatnonzero(dated & is_of_use)
        day = day_codes(item.day[rows], dates)
        self._days = np.split(rows[by_day(day)], np.cumsum(count_by(day, len(dates)))[:-1])
        self._odd, self._seen = 0, 0
        self._within, self._between = np.zeros((2, 2, 2))  # cross-products of mark and objective
        self._squares, self._df = 0.0, 0

    @property
    def is_even(self) -> bool:
        """Nothing in the centres or the objective scores speaks against a random deal."""
        return self._odd <= MOST_ODD * self._seen

    @property
    def has_objective(self) -> bool:
        """There is an objective score, and it says enough about the marks."""
        (yy, xy), (_, xx) = self._within + self._between
        return bool(xy**2 > LEAST_CORRELATION**2 * xx * yy)

    @property
    def mark_sd(self) -> float:
        """Of the marks within a batch; 0 until a day has had marks enough."""
        return (self._squares / self._df) ** 0.5 if self._df else 0.0

    def take(self, today: int) -> Mask:
        """Adds today's batches, and says whose they are."""
        rows, objective = self._days[today], self._sitting.objective
        x = np.zeros(len(rows)) if objective is None else objective[self._item.examinee[rows]]
        has = ~np.isnan(x)
        is_covered = objective is not None and has.sum() >= LEAST_COVERAGE * len(rows)
        rows, x = (rows[has], x[has]) if is_covered else (rows, np.zeros(len(rows)))
        who, batch = distinct(self._item.rater[rows])
        y = self._item.score[rows]
        if len(who) < LEAST_COHORT or len(rows) - len(who) < LEAST_MARKS or not np.ptp(y):
            return np.zeros(self._raters, dtype=bool)

        n = count_by(batch)
        y = np.clip(y - y.mean(), -FURTHEST * y.std(), FURTHEST * y.std())
        values = np.array([y, x - x.mean()])
        means = np.array([mean_by(batch, each) for each in values])
        within = values - means[:, batch]
        self._squares += float(within[0] @ within[0])
        self._df += len(rows) - len(who)
        if is_covered:
            self._within += within @ within.T
            self._between += (means * n) @ means.T
        odd = self._is_from_few_centres(rows, batch, n)
        odd |= np.abs(means[1]) * np.sqrt(n) > 3.3 * within[1].std() + 1e-9
        self._odd, self._seen = self._odd + int(odd.sum()), self._seen + len(who)

        slope = self._slope() if is_covered else 0.0
        level, rest = means[0] - slope * means[1], within[0] - slope * within[1]
        variance = (rest @ rest) / (len(rows) - len(who)) / n
        allowed = (is_covered and self.has_objective) or self._sitting.dealt_at_random
        if allowed and variance.min() > 1e-12:
            variance *= 1 + 1.5 / len(who)  # the cohort's level is an estimate too
            self.batches.level[today, who] = level - middle(level, np.sqrt(variance))
            self.batches.weight[today, who] = ~(odd & self.is_even) / variance
            self.batches.marks[today, who] = n
        return np.asarray(self.batches.weight[today] > 0)

    def _slope(self) -> float:
        """Points of the mark for each objective point. A weak batch is weaker than one examinee's
        objective score would suggest, so where batches differ the slope is taken between them."""
        (_, xy), (_, xx) = self._within if self.is_even else self._between
        return float(ratio(xy, xx, otherwise=0.0))

    def _is_from_few_centres(self, rows: Ints, batch: Ints, n: Ints) -> Mask:
        """Far more pairs of a batch's scripts share a centre than a random deal would give."""
        if self._sitting.centre is None:
            return np.zeros(len(n), dtype=bool)
        centre = self._sitting.centre[self._item.examinee[rows]]
        batch, centre = batch[centre > 0], centre[centre > 0]
        size, sizes = count_by(batch, len(n)), count_by(centre)
        chance = ratio(sizes @ (sizes - 1), len(centre) * (len(centre) - 1), otherwise=1.0)
        expected = size * (size - 1) / 2 * chance
        cells, count = np.unique(batch * len(sizes) + centre, return_counts=True)
        pairs = sum_by(cells // max(len(sizes), 1), count * (count - 1) / 2, len(n))
        return np.asarray(pairs > 1.5 * expected + 5 * np.sqrt(expected) + 2)
