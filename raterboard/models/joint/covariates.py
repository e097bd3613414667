"""Scores of the same examinees that an item's raters had no hand in."""

from dataclasses import dataclass

import numpy as np

from raterboard.core.arrays import (
    Floats,
    Ints,
    Mask,
    count_by,
    distinct,
    mean_by,
    ratio,
    starts_run,
    sum_by,
)
from raterboard.core.caches import cached_property
from raterboard.core.item import Doubt, Item
from raterboard.core.sitting import Sitting

OBJECTIVE, OTHER_ITEMS = "objective", "other items"


@dataclass(frozen=True, eq=False)
class Covariates:
    """The objective score and the other items' scores, as signs of an examinee's ability."""

    sitting: Sitting

    def of(self, item: Item, own_rater_removed: bool) -> dict[str, Floats]:
        """A value for each examinee, NaN where there is none.

        Where bundles of scripts travel together, another item's scores carry that item's raters'
        leniency. Batch effects absorb it; a model or test without them needs `own_rater_removed`.
        """
        found = {}
        if self.sitting.objective is not None:
            found[OBJECTIVE] = self.sitting.objective
        if len(self.sitting.items) > 1:
            readings, size = self._readings, len(self.sitting.examinees)
            own = readings.places(self.sitting.readings(item)[item.sampled])
            sums, counts = (
                readings.by_examinee[n]
                - sum_by(readings.examinee[own], readings.sums[n, own], size)
                for n in (int(own_rater_removed), 2)
            )
            found[OTHER_ITEMS] = ratio(sums, counts)
        return {name: values for name, values in found.items() if not np.isnan(values).all()}

    @cached_property
    def _readings(self) -> "_Readings":
        return _Readings(self.sitting)


class _Readings:
    """All that one rater gave one examinee, summed once over the items.

    The three sums are of the scores in standard deviations from their item's mean, of the same
    from their rater's mean, and of the number of scores.
    """

    def __init__(self, sitting: Sitting) -> None:
        scored = [(item, item.operational & item.usable(Doubt.COPIED)) for item in sitting.items]
        self._codes, reading = distinct(np.concatenate([sitting.readings(i)[r] for i, r in scored]))
        self.examinee = np.empty(len(self._codes), np.int64)
        self.examinee[reading] = np.concatenate([item.examinee[rows] for item, rows in scored])
        values = np.hstack([_standard(item, rows) for item, rows in scored])
        self.sums = np.array([*(sum_by(reading, each) for each in values), count_by(reading)])
        self.by_examinee = [sum_by(self.examinee, x, len(sitting.examinees)) for x in self.sums]

    def places(self, codes: Ints) -> Ints:
        """Of those of the readings that have any score, once each. The codes are in order."""
        codes = codes[starts_run(codes)]
        codes = codes[codes <= self._codes[-1]] if len(self._codes) else codes[:0]
        places = np.searchsorted(self._codes, codes)
        return np.asarray(places[self._codes[places] == codes])


def _standard(item: Item, rows: Mask) -> Floats:
    rater, score = item.rater[rows], item.score[rows]
    if not len(score):
        return np.zeros((2, 0))
    about = np.array([score - score.mean(), score - mean_by(rater, score)[rater]])
    return ratio(about, score.std(), otherwise=0.0)
