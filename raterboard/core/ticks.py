"""Scores as whole numbers of ticks, in which sums and steps are exact."""

import numpy as np
import pyarrow as pa

from raterboard.core.arrays import Floats, Ints

TICKS = 10**9  # to a point: scores are exact to nine decimals
ON_STEP = 0.99  # the share of an item's ratings that its mark step must cover


def ticks(scores: Floats) -> Ints:
    """Scores in points as whole ticks."""
    return np.rint(scores * TICKS).astype(np.int64)


def mark_step(marks: Ints) -> int:
    """The greatest step on which 99% of the marks lie, so a stray half mark changes nothing."""
    tally = pa.array(np.abs(marks)).value_counts()  # by hashing, with no sort of the marks
    values, counts = (tally.field(name).to_numpy() for name in ("values", "counts"))
    commonest_first = values[np.lexsort((values, -counts))]
    candidates = np.unique(np.gcd.accumulate(commonest_first))
    if not candidates.any():
        return TICKS
    return max(
        step
        for step in {*candidates.tolist(), TICKS} - {0}
        if counts[values % step == 0].sum() >= ON_STEP * len(marks) - 1e-9
    )
