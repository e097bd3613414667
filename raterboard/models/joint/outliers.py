"""Raters whose leniency the spread of the others cannot explain.

A normal model pulls such a rater most of the way to the middle, and is sure of it.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, ndtr, stdtr

from raterboard.core.arrays import Floats, Ints, Mask, ratio

FALSE_ALARM = 0.005  # the chance that any of an item's raters is set apart, if all are normal
UNLIKE = 0.02  # the chance that any of an item's raters seems to differ, if none does
LEAST_RATERS = 5
MOST_APART = 0.2  # of the raters; more would be no exception
MATTERS = 0.5  # standard deviations of inconsistency, from which one rater's leniency matters
# Under GROSS, a rater is set apart only if the normal model keeps too little of their leniency.
GROSS, WELL_KEPT = 1.0, 0.8
_EXPECTED_SHARE = 0.02  # of raters who are far out, before their marks are seen
_WORTH_ALLOWING = 0.2  # the chance of being far out from which a rater's interval is widened
_LEAST_INFORMATION = 0.02  # the share of a rater's prior variance that their marks must remove


@dataclass(frozen=True, eq=False)
class Unshrunk:
    """What some raters' own marks say of their leniency, in units of σe."""

    rater: Ints
    value: Floats
    variance: Floats
    kept: Floats  # the share of the value that the normal model keeps

    @classmethod
    def of(cls, estimate: Floats, variance: Floats, prior: float, among: Mask) -> "Unshrunk":
        """Takes the `prior` variance back out of each shrunk estimate and its error variance."""
        information = 1 - variance / prior
        rater = np.flatnonzero(among & (information > _LEAST_INFORMATION))
        information = information[rater]
        return cls(rater, estimate[rater] / information, variance[rater] / information, information)

    def far_out(self) -> tuple[Ints, float]:
        """The raters to set apart, and the p-value of the furthest, allowing for their number.

        As in Rosner's (1983) test, the furthest are taken away one by one, so that two far-out
        raters cannot hide each other.
        """
        count = len(self.rater)
        if count < LEAST_RATERS:
            return self.rater[:0], 1.0
        rest, taken, p_values = np.ones(count, dtype=bool), [], []
        for _ in range(int(MOST_APART * count)):
            gap, variance = self._against(rest)
            furthest = int(np.argmax(np.where(rest, np.round(gap**2 / variance, 9), -1)))
            rest[furthest] = False
            gap, variance = (values[furthest] for values in self._against(rest))
            # The others' spread is itself estimated, which matters as far as it is the yardstick.
            spread_share = max(1 - self.variance[furthest] / variance, 0.5)
            df = (rest.sum() - 1) / spread_share**2
            p = 2 * count * stdtr(df, -abs(gap) / variance**0.5)
            taken.append(furthest)
            is_hidden = abs(gap) >= MATTERS and self.kept[furthest] < WELL_KEPT
            p_values.append(float(p) if is_hidden or abs(gap) >= GROSS else 1.0)
            if len(taken) > 2 and min(p_values[-3:]) > 0.5:
                break
        # Each later step has a rest that is trimmed already, so it must pass a harder test.
        passed = np.flatnonzero(np.array(p_values) * np.arange(1, len(taken) + 1) < FALSE_ALARM)
        if not len(passed):
            return self.rater[:0], 1.0
        return np.sort(self.rater[taken[: passed[-1] + 1]]), min(p_values)

    def unlike_zero(self) -> Ints:
        """The raters who, on their own marks, clearly differ from average by enough to matter."""
        p = 2 * len(self.rater) * ndtr(-np.abs(self.value) / np.sqrt(self.variance))
        return self.rater[(p < UNLIKE) & (np.abs(self.value) >= MATTERS)]

    def further_variance(self, estimate: Floats, wide: float) -> Floats:
        """For every rater: the error that `estimate` may have if they are far out after all.

        `wide` is the prior variance of a far-out rater's leniency.
        """
        further = np.zeros(len(estimate))
        if len(self.rater) < LEAST_RATERS:
            return further
        rest = np.ones(len(self.rater), dtype=bool)
        rest[np.argmax(np.round(self.value**2 / self.variance, 9))] = False
        gap, usual = self._against(rest)
        wider = usual + wide
        log_odds = np.log(_EXPECTED_SHARE) + (gap**2 / usual - gap**2 / wider) / 2
        chance = expit(log_odds + np.log(usual / wider) / 2)
        trust = wide / (wide + self.variance)
        miss = (trust * self.value - estimate[self.rater]) ** 2
        further[self.rater] = np.where(chance > _WORTH_ALLOWING, chance * miss, 0.0)
        return further

    def _against(self, rest: Mask) -> tuple[Floats, Floats]:
        """Each rater's gap to the mean of the `rest`, and its variance if they are one of them.

        The spread is DerSimonian and Laird's (1986), refined once with weights that allow for it.
        """
        value, own, spread = self.value[rest], self.variance[rest], 0.0
        for _ in range(2):
            weight = 1 / (own + spread)
            mean = np.average(value, weights=weight)
            kept = weight * (1 - weight / weight.sum())
            excess = weight @ (value - mean) ** 2 - kept @ own
            spread = max(float(ratio(excess, kept.sum(), otherwise=0.0)), 0.0)
        return self.value - mean, self.variance + spread + 1 / np.sum(1 / (own + spread))
