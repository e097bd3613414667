"""Averages and variances that a few bad raters or slips hardly move."""

import numpy as np

from raterboard.core.arrays import Floats

_LIMIT = 2.5  # standard deviations
_KEPT = 0.978  # of a normal variance, once values beyond the limit are drawn in to it


def middle(values: Floats, sd: Floats | float) -> float:
    """Huber's mean of values that have these standard deviations."""
    level, weight = float(np.median(values)), np.ones(len(values)) / sd**2
    for _ in range(3):
        level += float(weight @ np.clip(values - level, -1.5 * sd, 1.5 * sd) / weight.sum())
    return level


def excess_variance(values: Floats, variance: Floats) -> tuple[float, float]:
    """How much more than their own `variance` values vary about 0, and its standard error.

    The error is infinite where there are no values.
    """
    if not len(values):
        return 0.0, np.inf
    squares, excess = values**2, 0.0
    for _ in range(5):
        total = variance + excess
        drawn_in = np.minimum(squares, _LIMIT**2 * total) / _KEPT
        weight = total**-2
        excess = max(float(weight @ (drawn_in - variance) / weight.sum()), 0.0)
    return excess, float(np.sqrt(2 / np.sum((variance + excess) ** -2)))
