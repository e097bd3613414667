"""Whether an item's ratings can support any method at all."""

import numpy as np

from raterboard.core.item import Item


class Unsupported(Exception):
    """The data cannot support a method on an item. The message is a clause that says why."""


def check_adjustable(item: Item) -> None:
    """Raises `Unsupported` unless there are two raters to compare, on scores that vary."""
    if not item.adjust:
        raise Unsupported("the settings say not to adjust")
    scores = item.score[item.sampled]
    if not len(scores) or np.ptp(scores) == 0:
        raise Unsupported("the scores do not vary")
    if item.judged.sum() < 2:
        raise Unsupported("there are not two raters to compare")


def is_adjustable(item: Item) -> bool:
    try:
        check_adjustable(item)
    except Unsupported:
        return False
    return True
