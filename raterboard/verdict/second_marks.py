"""How many more second marks would show whether the raters differ enough to matter."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import chdtri

from raterboard.core.arrays import starts_run
from raterboard.core.item import Item
from raterboard.core.sitting import Sitting
from raterboard.models.joint.ratings import Ratings
from raterboard.models.joint.results import JUDGED_SHARE, SIGNIFICANT, SMALL_RATIO

POWER = 0.8
PER_RATER = 3  # fewer would leave raters unlinked
SCORED_TOGETHER = 0.6  # readings per mark, up to which the items are taken for criteria


def second_marks_needed(sitting: Sitting, items: list[Item]) -> int:
    """Where one reading scores several criteria, one second reading serves them all."""
    needed = [_needed(item) for item in items]
    if len(items) == 1:
        return _roughly(needed[0])
    return _roughly(max(*needed, int(sum(needed) * readings_per_mark(sitting, items))))


def readings_per_mark(sitting: Sitting, items: Sequence[Item]) -> float:
    """1 for separate essays, and 1/4 where each reading of a script scores four criteria."""
    readings = np.sort(np.concatenate([sitting.readings(item) for item in items]), kind="stable")
    return int(np.count_nonzero(starts_run(readings))) / max(len(readings), 1)


def scripts_to_read(sitting: Sitting, items: Sequence[Item]) -> float:
    """The readings that one more mark on everything would take."""
    essays = sum(int(np.count_nonzero(starts_run(item.examinee))) for item in items)
    return essays * readings_per_mark(sitting, items)


def _needed(item: Item) -> int:
    """Enough to rule out a leniency that matters, four times in five, if there is none.

    M second marks spread evenly over J raters give J − 1 contrasts, each with a signal-to-noise
    ratio of x = λM/(J − 1). The deviance of λ then exceeds that of 0 by
    (J − 1) ln(1 + x) − χ² x/(1 + x).
    """
    contrasts = max(int(item.judged.sum()) - 1, 1)
    x = np.geomspace(1e-3, 1e3, 1000)
    unlucky = chdtri(contrasts, 1 - POWER)
    gain = contrasts * np.log1p(x) - unlucky * x / (1 + x)
    enough = x[np.argmax(gain >= chdtri(1, 2 * SIGNIFICANT))]
    wanted = max(enough * contrasts / SMALL_RATIO, PER_RATER * (contrasts + 1))
    ratings = Ratings(item)
    have = ratings.second_marks
    if ratings.split or not ratings.linked[item.judged].mean() > JUDGED_SHARE:
        return int(wanted)  # those that there are do not join the raters
    # Where that many have not settled it, the truth is near the line, and takes twice as many.
    return int(max(wanted - have, have))


def _roughly(count: int) -> int:
    """Up to two significant figures."""
    unit = 10 ** max(len(str(count)) - 2, 1)
    return int(math.ceil(count / unit) * unit)
