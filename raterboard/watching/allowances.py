"""The part of a gap that is nobody's fault. Each allowance learns as the days pass."""

import numpy as np

from raterboard.core.arrays import Floats, Mask, count_by, sum_by
from raterboard.watching.error import FURTHEST
from raterboard.watching.gaps import NOBODY, Gaps
from raterboard.watching.robust import middle

LEAST_COHORT = 5  # raters, for their common level to mean anything
COMMON_LEVEL = 0.5  # errors; how far the whole cohort may be from the standard, and nobody at fault
DEFINITIVE_WORTH = 4  # raters' marks
SLIP = 6.0  # standard deviations of a gap


class Standard:
    """A definitive mark has an error of its own, and the cohort may sit a little off them all."""

    def __init__(self, scripts: int) -> None:
        self._readers, self._above, self._far = np.zeros((3, scripts))
        self._level_sum, self._seeds = 0.0, 0

    def allowance(self, gaps: Gaps, sd: float, trusted: Mask) -> Floats:
        """To take off each gap. NaN where the definitive mark was probably mistyped."""
        allowance = np.zeros(len(gaps))
        rows = np.flatnonzero(gaps.seed != NOBODY)
        if not len(rows):
            return allowance
        script, gap, trusted = gaps.seed[rows], gaps.gap[rows], trusted[rows]
        size = len(self._readers)
        self._readers += sum_by(script, trusted, size)
        self._far += sum_by(script, np.sign(gap) * (np.abs(gap) > FURTHEST * sd) * trusted, size)
        mistyped = ((self._readers >= 3) & (np.abs(self._far) > 0.6 * self._readers))[script]

        level, sound = 0.0, trusted & ~mistyped
        if np.count_nonzero(count_by(gaps.rater[rows][sound])) >= LEAST_COHORT:
            level = middle(gap[sound], sd)
            self._level_sum += level * sound.sum()
            self._seeds += int(sound.sum())
        limit = COMMON_LEVEL * sd
        common = np.clip(self._level_sum / max(self._seeds, 1), -limit, limit)

        above = np.clip(gap - level, -FURTHEST * sd, FURTHEST * sd) * trusted
        self._above += sum_by(script, above, size)
        others = self._readers[script] - trusted
        own_error = (self._above[script] - above) / (others + DEFINITIVE_WORTH)
        allowance[rows] = common + np.where(others >= LEAST_COHORT, own_error, 0.0)
        allowance[rows[mistyped]] = np.nan
        return allowance


def crowd_allowance(gaps: Gaps, sd: float, trusted: Mask) -> Floats:
    """Where many raters mark one script, a bad one moves the mean against which all the rest are
    set. So the day's typical gap from that mean is taken off."""
    in_crowd = (gaps.seed == NOBODY) & (gaps.partner == NOBODY)
    own = gaps.gap[in_crowd & trusted]
    return np.where(in_crowd, middle(own, sd) if len(own) >= LEAST_COHORT else 0.0, 0.0)


class Sides:
    """Second marks may run higher or lower whoever gives them, as when only fails are checked."""

    def __init__(self) -> None:
        self._sum, self._pairs = 0.0, 0
        self.second_above = 0.0  # in points

    def allowance(self, gaps: Gaps, sd: float, trusted: Mask) -> Floats:
        """To take off each gap, once the difference between the sides is clear."""
        gap_sd = 2**0.5 * sd
        second = gaps.gap[(gaps.side > 0) & trusted]
        self._sum += float(np.clip(second, -FURTHEST * gap_sd, FURTHEST * gap_sd).sum())
        self._pairs += len(second)
        is_clear = abs(self._sum) > 2.5 * gap_sd * self._pairs**0.5
        self.second_above = self._sum / self._pairs if is_clear else 0.0
        return np.asarray(gaps.side * self.second_above)


class Slips:
    """An enormous gap is a typing slip, unless it is one of many from the same rater."""

    def __init__(self, raters: int) -> None:
        self._marks, self._enormous = np.zeros((2, raters))

    def among(self, gaps: Gaps, z: Floats) -> Mask:
        """Which gaps are slips. `z` is each in its own standard deviations."""
        enormous, size = np.abs(z) > SLIP, len(self._marks)
        # What a rater did a few days ago fades from these counts.
        self._marks = 0.7 * self._marks + sum_by(gaps.rater, gaps.share, size)
        self._enormous = 0.7 * self._enormous + sum_by(gaps.rater, gaps.share * enormous, size)
        is_habit = self._enormous > 1.2 + 0.2 * self._marks
        return np.asarray(enormous & ~is_habit[gaps.rater])
