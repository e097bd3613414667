"""How well pairs of marks agree. Distances are in points, so unused marks count as gaps."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from raterboard.core.arrays import Floats, Ints, count_by, ratio, sum_by

_SLACK = 1e-9  # 0.3 − 0.1 is within 0.2


class Marks(NamedTuple):
    """Pairs of marks (x, y), each in a group."""

    group: Ints
    x: Floats
    y: Floats
    weight: Floats | float = 1.0


def agreement(
    blocks: Callable[[], Iterable[Marks]], groups: int, step: float, tolerance: float | None
) -> dict[str, Floats | Ints]:
    """The figures of docs/raters.md for each group. The pairs come in one block or more."""

    def about_zero(marks: Marks) -> Iterator[ArrayLike]:
        gap = np.abs(marks.x - marks.y)
        yield from (np.ones(len(gap)), marks.x, marks.y, gap**2)
        yield from (gap <= points + _SLACK for points in (0, step, tolerance or 0))

    pairs, sums, squares = np.zeros(groups, np.int64), np.zeros((7, groups)), np.zeros(groups)
    for marks in blocks():
        pairs += count_by(marks.group, groups)
        for row, values in zip(sums, about_zero(marks), strict=True):
            row += sum_by(marks.group, np.multiply(marks.weight, values), groups)
    total = sums[0]
    mean_x, mean_y, disagreement, exact, adjacent, tolerated = ratio(sums[1:], total)
    for group, x, y, weight in blocks():
        spread = (x - mean_x[group]) ** 2 + (y - mean_y[group]) ** 2
        squares += sum_by(group, weight * spread, groups)
    variances = ratio(squares, total)
    shift = (mean_x - mean_y) ** 2

    def explained(by_chance: Floats) -> Floats:
        return 1 - ratio(disagreement, np.where(by_chance > _SLACK**2, by_chance, 0.0))

    one_mark = np.maximum(explained(variances + shift / 2), 0)
    return {
        "pairs": pairs,
        "exact": 100 * exact,
        "adjacent": 100 * adjacent,
        "within_tolerance": np.full(groups, np.nan) if tolerance is None else 100 * tolerated,
        "kappa": explained(variances + shift),
        "reliability_one": one_mark,
        "reliability_two": 2 * one_mark / (1 + one_mark),
    }
