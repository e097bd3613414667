"""Scores of the same examinees that an item's raters had no hand in."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from raterboard.core.arrays import Floats, Ints, Mask, mean_by, ratio
from raterboard.core.caches import cached_property
from raterboard.core.sitting import Doubt, Item, Sitting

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
        others = [other for other in self.sitting.items if other is not item]
        if others:
            own = pd.Index(self.sitting.readings(item)[item.sampled])
            examinees, scores = [], []
            for other in others:
                rows = _scored(other) & ~pd.Index(self.sitting.readings(other)).isin(own)
                examinees.append(other.examinee[rows])
                scores.append(self._standard[other.name][own_rater_removed][rows])
            size = len(self.sitting.examinees)
            found[OTHER_ITEMS] = mean_by(np.concatenate(examinees), np.concatenate(scores), size)
        return {name: values for name, values in found.items() if not np.isnan(values).all()}

    @cached_property
    def _standard(self) -> dict[str, tuple[Floats, Floats]]:
        """Each item's scores in standard deviations from its mean, and from their rater's mean."""

        def about(item: Item, group: Ints) -> Floats:
            rows = _scored(item)
            means = mean_by(group[rows], item.score[rows], len(item.raters))
            spread = item.score[rows].std() if rows.any() else 0.0
            return ratio(item.score - means[group], spread, otherwise=0.0)

        return {
            item.name: (about(item, np.zeros_like(item.rater)), about(item, item.rater))
            for item in self.sitting.items
        }


def _scored(item: Item) -> Mask:
    return item.operational & item.usable(Doubt.COPIED)
