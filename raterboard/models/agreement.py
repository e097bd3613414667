"""How well pairs of marks agree. Distances are in points, so unused marks count as gaps."""

import numpy as np

from raterboard.arrays import Floats, Ints, ratio, sum_by

_SLACK = 1e-9  # 0.3 − 0.1 is within 0.2


def agreement(
    group: Ints, x: Floats, y: Floats, weight: Floats, step: float, tolerance: float | None
) -> dict[str, Floats]:
    """The figures of docs/raters.md for each group of pairs (x, y)."""
    total = sum_by(group, weight)

    def mean(values: Floats) -> Floats:
        return ratio(sum_by(group, weight * values), total)

    def within(points: float) -> Floats:
        return 100 * mean((np.abs(x - y) <= points + _SLACK).astype(np.float64))

    mean_x, mean_y, disagreement = mean(x), mean(y), mean((x - y) ** 2)
    variances = mean((x - mean_x[group]) ** 2 + (y - mean_y[group]) ** 2)
    shift = (mean_x - mean_y) ** 2

    def explained(by_chance: Floats) -> Floats:
        return 1 - ratio(disagreement, np.where(by_chance > _SLACK**2, by_chance, 0.0))

    one_mark = np.maximum(explained(variances + shift / 2), 0)
    return {
        "exact": within(0),
        "adjacent": within(step),
        "within_tolerance": np.full(len(total), np.nan) if tolerance is None else within(tolerance),
        "kappa": explained(variances + shift),
        "reliability_one": one_mark,
        "reliability_two": 2 * one_mark / (1 + one_mark),
    }
