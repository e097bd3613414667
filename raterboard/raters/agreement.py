"""How well pairs of marks agree. Distances are in points, so unused marks count as gaps."""

from typing import NamedTuple

import numpy as np

from raterboard.core.arrays import Floats, Ints, count_by, ratio, sum_by

_SLACK = 1e-9  # 0.3 − 0.1 is within 0.2
_ROUNDING = 1e-11  # the share of a mean square that rounding alone can leave as a variance


class Marks(NamedTuple):
    """Pairs of marks (x, y), each in a group."""

    group: Ints
    x: Floats
    y: Floats
    weight: Floats | float = 1.0


def tally(marks: Marks, groups: int, step: float, tolerance: float | None, middle: float) -> Floats:
    """Sums × groups, which can be added up over blocks of pairs, and over groups.

    Marks are taken about the `middle` of their scale, so that their squares keep their precision.
    """
    x, y, gap = marks.x - middle, marks.y - middle, np.abs(marks.x - marks.y)
    within = (gap <= points + _SLACK for points in (0, step, tolerance or 0))
    values = (np.ones(len(gap)), x, y, x**2 + y**2, gap**2, *within)
    sums = (sum_by(marks.group, marks.weight * each, groups) for each in values)
    return np.array([count_by(marks.group, groups), *sums])


def agreement(sums: Floats, has_tolerance: bool) -> dict[str, Floats | Ints]:
    """The figures of docs/raters.md for each group of a `tally`."""
    mean_x, mean_y, squares, disagreement, exact, adjacent, tolerated = ratio(sums[2:], sums[1])
    variances = squares - mean_x**2 - mean_y**2
    variances[variances < _ROUNDING * squares] = 0
    shift = (mean_x - mean_y) ** 2

    def beyond(by_chance: Floats) -> Floats:
        """Agreement beyond this mean squared gap; NaN where even chance would leave none."""
        return 1 - ratio(disagreement, by_chance * (by_chance > _SLACK**2))

    one_mark = np.maximum(beyond(variances + shift / 2), 0)
    return {
        "pairs": sums[0].astype(np.int64),
        "exact": 100 * exact,
        "adjacent": 100 * adjacent,
        "within_tolerance": 100 * tolerated if has_tolerance else np.full(len(exact), np.nan),
        "kappa": beyond(variances + shift),
        "reliability_one": one_mark,
        "reliability_two": 2 * one_mark / (1 + one_mark),
    }
