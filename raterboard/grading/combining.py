"""Which of an essay's counted ratings are averaged into its score, under each rule."""

import numpy as np

from raterboard.core.arrays import Floats, Ints, count_by, starts_run
from raterboard.core.exam import Combine
from raterboard.core.item import Item


def averaged(item: Item, scores: Floats, rule: Combine | None, step: float) -> Ints | slice:
    """The rows to average, given the item's scores as marked or as adjusted."""
    if rule in (None, "mean", "sum"):
        return slice(None) if item.counted.all() else np.flatnonzero(item.counted)
    rows = np.flatnonzero(item.counted)
    rows = rows[np.lexsort((item.sign * scores[rows], item.examinee[rows]))]  # the worst first
    essay = item.examinee[rows]
    k, rank = count_by(essay)[essay], np.arange(len(rows)) - np.searchsorted(essay, essay)
    if rule == "highest":
        return np.extract(rank == k - 1, rows)
    if rule == "median":
        return rows[np.abs(2 * rank - (k - 1)) <= 1]

    lower = np.flatnonzero(rank < k - 1)  # each rating but the best starts a pair
    low, high = rows[lower], rows[lower + 1]
    gap = np.round(np.abs(scores[high] - scores[low]), 9)
    if scores is not item.score:
        # An adjustment too small to see must not switch pairs, and so move the score by a lot.
        gap = np.floor(gap / step + 0.5)
    marked_gap = np.round(np.abs(item.score[high] - item.score[low]), 9)
    best_first = np.lexsort((-rank[lower], marked_gap, gap, essay[lower]))
    best = best_first[starts_run(essay[lower][best_first])]
    return np.concatenate([rows[k == 1], low[best], high[best]])
