"""Full marks, which say only that an essay is worth at least that much."""

import numpy as np
from scipy.special import log_ndtr, ndtri

from raterboard.assumptions.checks import Assumption, Check
from raterboard.assumptions.together import Together
from raterboard.core.arrays import starts_run
from raterboard.core.item import Item

ROOM_AT_THE_TOP = Assumption(
    "full-marks",
    "The scale has room for the best essays.",
    "Full marks say only that an essay is at least that good, so every scheme leaves them full.",
    "Only a harder task or a longer scale would show how a rater's leniency bears on them.",
)
LEAST_MARKS = 20


def check_ceiling(item: Item) -> tuple[list[Check], float]:
    """Also gives the factor by which the top, in hiding gaps, understates inconsistency."""
    scores = item.score[item.sampled]
    if len(scores) < LEAST_MARKS:
        return [], 1.0
    if not item.crowded_at_top:
        return [Check(ROOM_AT_THE_TOP, item.name)], 1.0
    end = "top" if item.sign > 0 else "best end"
    seen = f"{np.mean(scores == item.best):.0%} of the marks are at the {end} of the scale"
    marks = Together.of_evidence(item)
    second = np.flatnonzero(~starts_run(marks.script))
    gap = marks.score[second] - marks.score[second - 1]
    middle = (marks.score[second] + marks.score[second - 1]) / 2
    factor = 1.0
    if len(gap) >= LEAST_MARKS and gap.any():
        clear_of_it = np.abs(item.best - middle) > np.sqrt(np.mean(gap**2))
        if clear_of_it.sum() >= LEAST_MARKS:
            factor = max(float(np.mean(gap[clear_of_it] ** 2) / np.mean(gap**2)), 1.0)
    return [Check(ROOM_AT_THE_TOP, item.name, seen)], factor


def headroom(item: Item) -> tuple[float, float]:
    """The mean and variance of the points that full marks would gain on a scale without a top.

    The marks are taken as normal, with the share at the top and the mean of the rest as seen.
    """
    if not item.crowded_at_top:
        return 0.0, 0.0
    scores = item.sign * item.score[item.sampled & ~item.blank]
    step, top = item.step, item.sign * item.best
    edge, below = top - step / 2, scores[scores < top]
    z = float(ndtri(len(below) / len(scores)))
    sd = (edge - below.mean()) / (z + _hazard(-z))
    excess = _hazard(z) - z
    beyond = item.sign * float(max(sd * excess - step / 2, 0))
    return beyond, float(sd**2 * (1 - _hazard(z) * excess))


def _hazard(z: float) -> float:
    """The mean of a standard normal value that is above z."""
    return float(np.exp(-(z**2) / 2 - log_ndtr(-z)) / np.sqrt(2 * np.pi))
