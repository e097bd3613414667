"""What one re-mark covers: an essay, or all the criteria that one rater scores in one reading."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from raterboard.core.arrays import Ints, Mask
from raterboard.core.item import Item, Role
from raterboard.grading.results import Grader
from raterboard.models.joint.bundles import read_together
from raterboard.models.yardstick import Yardstick
from raterboard.plans.remarking.remarkers import Remarkers

_TO_FIND_CRITERIA = 20_000  # examinees, spread over the sitting


@dataclass(frozen=True, eq=False)
class Reading:
    """One item, or several criteria."""

    items: tuple[Item, ...]
    is_open: Mask  # examinees by these items: a re-mark would count
    remarkers: Remarkers

    @property
    def names(self) -> list[str]:
        return [item.name for item in self.items]

    def open_for(self, who: Ints) -> Mask:
        return np.asarray(self.is_open[who].any(axis=1))


def readings_of(yardstick: Yardstick, grader: Grader, alerted: Collection[str]) -> list[Reading]:
    """Those that bear on the composite, of the items whose marks have a known error."""
    sitting, examinees = yardstick.sitting, len(yardstick.sitting.examinees)
    items = [i for i in sitting.items if i.adjust and yardstick.inconsistency.get(i.name, 0) > 0]
    stride = 1 + examinees // _TO_FIND_CRITERIA
    some = [item.only(item.rows_of(np.arange(0, examinees, stride))[1]) for item in items]
    readings = []
    for members in read_together(sitting, some):
        own = tuple(items[n] for n in members)
        if any(grader.exam.rules(item.name).weight for item in own):
            is_open = np.column_stack([_is_open(item, examinees) for item in own])
            readings.append(Reading(own, is_open, Remarkers.of(own, yardstick, alerted)))
    return readings


def _is_open(item: Item, examinees: int) -> Mask:
    """The answered essays that have had no re-mark, and no mark that would stand against one."""
    closes = (item.role == Role.FINAL) | (item.role == Role.REMARK)
    if not item.remarks_replace:
        closes |= item.role == Role.AGREED
    is_open = np.zeros(examinees, dtype=bool)
    is_open[item.examinee[item.counted & ~item.blank]] = True
    is_open[item.examinee[closes]] = False
    return is_open
