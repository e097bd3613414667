"""The marks of one item that can be set beside another mark of the same essay or seed."""

from dataclasses import dataclass, replace

import numpy as np

from raterboard.core.arrays import (
    Codes,
    Floats,
    Ints,
    Mask,
    count_by,
    distinct,
    first_rows,
    mean_by,
    renumber,
    starts_run,
    sum_by,
)
from raterboard.core.caches import cached_property
from raterboard.core.days import no_days
from raterboard.core.item import Doubt, Item
from raterboard.models.linkage.teams import linked_groups

SEED = -1  # in place of an examinee


def comparable(item: Item) -> Mask:
    """Blind, unselected, answered, and by one person."""
    return item.usable(Doubt.UNTYPICAL) & ~item.pooled[item.rater] & ~item.blank


@dataclass(frozen=True, eq=False)
class SharedMarks:
    """A row for each essay and rater, in that order. A last rater gives the definitive marks.

    It is kept with the profiles, so `rater` and `position` are in small integers.
    """

    standard: int  # that last rater's code, and so the number of real raters
    essay: Ints
    examinee: Ints
    rater: Codes
    score: Floats
    position: Ints
    day: Floats

    @classmethod
    def of(cls, item: Item) -> "SharedMarks":
        usable, seeds, standard = comparable(item), item.seeds, len(item.raters)
        rows = np.flatnonzero(usable & (item.on_same_essay(usable) > 1))
        marked = np.flatnonzero(~item.pooled[seeds.rater] & (seeds.doubt <= Doubt.UNTYPICAL))
        set_for = marked[~np.isnan(seeds.definitive[marked])]
        first_seed = int(item.examinee.max(initial=0)) + 1
        scripts = first_seed + seeds.script[np.append(marked, set_for)]
        essay = np.append(item.examinee[rows], scripts)
        rater = np.concatenate(
            [item.rater[rows], seeds.rater[marked], np.full(len(set_for), standard)]
        )
        score = np.concatenate([item.score[rows], seeds.score[marked], seeds.definitive[set_for]])
        day = np.concatenate([item.day[rows], seeds.day[marked], np.full(len(set_for), np.nan)])
        position = np.append(item.position[rows], np.full(len(scripts), len(item.positions)))

        # A rater's two readings of one essay are not independent, so they count as their mean.
        key, reading = distinct(essay * (standard + 1) + rater)
        first = first_rows(reading, len(key))
        dated = ~np.isnan(day)
        every = cls(
            standard=standard,
            essay=essay[first],
            examinee=np.where(essay < first_seed, essay, SEED)[first],
            rater=rater[first].astype(np.int16),
            score=mean_by(reading, score),
            position=position[first].astype(np.min_scalar_type(-len(item.positions) - 1)),
            day=mean_by(reading[dated], day[dated], len(key)) if dated.any() else no_days(len(key)),
        )
        return every.without(np.zeros(standard, dtype=bool))

    def without(self, raters: Mask) -> "SharedMarks":
        """Less these raters' marks and any then alone on an essay. Essays are numbered from 0."""
        kept = ~np.append(raters, False)[self.rater]
        kept &= sum_by(self.essay, kept)[self.essay] > 1
        if kept.all():
            is_numbered = len(kept) == 0 or self.essay[-1] + 1 == starts_run(self.essay).sum()
            return self if is_numbered else replace(self, essay=renumber(self.essay))
        return replace(
            self,
            essay=renumber(self.essay[kept]),
            examinee=self.examinee[kept],
            rater=self.rater[kept],
            score=self.score[kept],
            position=self.position[kept],
            day=self.day[kept],
        )

    def beside(self, rows: Ints) -> Ints:
        """The other marks of these rows' essays."""
        first, end = (np.searchsorted(self.essay, self.essay[rows] + n) for n in (0, 1))
        k = end - first
        every = np.arange(k.sum()) + np.repeat(first - (k.cumsum() - k), k)
        return np.asarray(every[every != np.repeat(rows, k)])

    @cached_property
    def count(self) -> Ints:
        """Each rater's shared essays, and last the standard's."""
        return count_by(self.rater, self.standard + 1)

    @property
    def others(self) -> Ints:
        """For each mark, how many others its essay has."""
        return count_by(self.essay)[self.essay] - 1

    @cached_property
    def others_score(self) -> Floats:
        """For each mark, its seed's definitive mark, or else the mean of its essay's others."""
        mean = (sum_by(self.essay, self.score)[self.essay] - self.score) / self.others
        set_for = self.rater == self.standard
        definitive = mean_by(self.essay[set_for], self.score[set_for], len(self.essay))[self.essay]
        return np.where(np.isnan(definitive), mean, definitive)

    @cached_property
    def group(self) -> Ints:
        """Each rater's linked group, and last the standard's."""
        return linked_groups(self.essay, self.rater, self.standard + 1)
