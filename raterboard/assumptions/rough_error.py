"""How far marks stray, going by second marks that are no evidence about any one rater."""

import numpy as np
from numpy.typing import ArrayLike

from raterboard.assumptions.copied import LEAST_COPIED, copied_share
from raterboard.assumptions.together import Together
from raterboard.core.arrays import starts_run, sum_by
from raterboard.core.item import Doubt, Item, Role

LEAST_PAIRS = 20


def rough_error(item: Item, slips: ArrayLike) -> float | None:
    """The variance of a mark's error, leniency included. It bears on risks, and on no score.

    Marks that were chosen by the result tend to be moved one way, which is not counted as error.
    None if there are too few such marks, or they look copied.
    """
    is_later = (item.role == Role.REMARK) | np.isin(item.doubt, (Doubt.CHOSEN, Doubt.SECOND_ONLY))
    seeds = item.seeds.doubt == Doubt.UNTYPICAL
    if not is_later.any() and not seeds.any():
        return None
    blind = item.independent & (item.doubt != Doubt.COPIED) & ~item.blank
    marks = Together.of(item, blind & (item.on_same_essay(is_later) > 0), seeds)
    sound = ~np.isin(marks.script, marks.script[np.isin(marks.row, slips)])
    second = np.flatnonzero(~starts_run(marks.script) & sound)
    x, y = marks.score[second - 1], marks.score[second]
    if len(second) < LEAST_PAIRS or (copied_share(item, x, y) or 0) >= LEAST_COPIED:
        return None
    # What is particular to the seeds is no guide to the other marks, so their leniency comes off.
    on_seeds = marks.above_others(marks.score) * marks.is_seed
    leniency = sum_by(marks.rater, on_seeds) / (sum_by(marks.rater, marks.is_seed) + 1)
    levelled = marks.score - leniency[marks.rater] * marks.is_seed
    x, y = levelled[second - 1], levelled[second]
    later = np.append(is_later, np.zeros(len(seeds), dtype=bool))[marks.row] * 1.0
    way = later[second] - later[second - 1]  # 0 where it is not known which came first
    shift = (y - x) @ way / max(way @ way, 1)
    return float(np.mean((y - x - shift * way) ** 2) / 2)
