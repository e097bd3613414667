"""The marks of one item that stand beside another mark of the same script."""

from dataclasses import dataclass, replace

import numpy as np

from raterboard.core.arrays import Floats, Ints, Mask, count_by, renumber, starts_run, sum_by
from raterboard.core.caches import cached_property
from raterboard.core.item import Doubt, Item


@dataclass(frozen=True, eq=False)
class Together:
    """A row for each mark, in the order of the scripts: examinees' essays, and then seeds."""

    item: Item
    row: Ints  # among the item's ratings followed by its seed marks
    script: Ints  # numbered without gaps
    rater: Ints
    score: Floats

    @classmethod
    def of(cls, item: Item, ratings: Mask, seeds: Mask) -> "Together":
        """Those of these ratings and seed marks whose script has two or more of them."""
        live = np.flatnonzero(ratings & (item.on_same_essay(ratings) > 1))
        script = item.seeds.script
        seed = np.flatnonzero(seeds & (sum_by(script, seeds)[script] > 1))
        first_seed = int(item.examinee.max(initial=0)) + 1
        return cls(
            item=item,
            row=np.append(live, len(item.score) + seed),
            script=renumber(np.append(item.examinee[live], first_seed + script[seed])),
            rater=np.append(item.rater[live], item.seeds.rater[seed]),
            score=np.append(item.score[live], item.seeds.score[seed]),
        )

    @classmethod
    def of_evidence(cls, item: Item) -> "Together":
        seeds = (item.seeds.doubt == Doubt.NONE) & ~item.pooled[item.seeds.rater]
        is_first = starts_run(item.seeds.script, item.seeds.rater)
        return cls.of(item, item.evidence, seeds & is_first)

    @cached_property
    def k(self) -> Ints:
        """For each mark, the number of marks that its script has."""
        return count_by(self.script)[self.script]

    @property
    def is_seed(self) -> Mask:
        return np.asarray(self.row >= len(self.item.score))

    @property
    def second_marks(self) -> int:
        """The marks beyond each script's first."""
        return len(self.script) - int(self.script.max(initial=-1)) - 1

    def about_script(self, values: Floats) -> Floats:
        """Each mark's value less its script's mean."""
        return np.asarray(values - sum_by(self.script, values)[self.script] / self.k)

    def above_others(self, values: Floats) -> Floats:
        """Each mark's value less the mean of its script's other marks."""
        return self.about_script(values) * self.k / (self.k - 1)


def with_doubt(item: Item, rows: Ints, doubt: Doubt) -> Item:
    """The item with this doubt on these rows of `Together`, unless they have a graver one."""
    if not len(rows):
        return item
    doubts = np.append(item.doubt, item.seeds.doubt)
    doubts[rows] = np.maximum(doubts[rows], doubt)
    live, seeds = np.split(doubts, [len(item.score)])
    return replace(item, doubt=live, seeds=replace(item.seeds, doubt=seeds))


def second_only(item: Item) -> Mask:
    """The counting marks of raters who only re-read scripts that ordinary raters have marked."""
    rows, raters = item.operational & item.evidence, len(item.raters)
    k = item.on_same_essay(rows)
    given, alone = (count_by(item.rater[rows & among], raters) for among in (k <= 3, k == 1))
    after_ordinary = item.on_same_essay(rows & (alone >= 0.3 * given)[item.rater] & (k <= 3)) > 0
    rereads = count_by(item.rater[rows & after_ordinary], raters)
    only_rereads = (alone <= 0.1 * given) & (rereads >= 0.8 * given) & (given >= 5)
    return np.asarray(rows & after_ordinary & (k > 1) & only_rereads[item.rater])


def later_marks(item: Item, essays: Mask) -> Mask:
    """Among the ratings of these `essays`, the second marks; all of them if that is not known.

    Blank answers that were marked twice go with them, or they would be the only pairs left.
    """
    essays = essays | (item.blank & (item.on_same_essay(item.sampled) > 1))
    first = essays & item.operational & ~second_only(item)
    dated = first & ~np.isnan(item.day)
    earliest = np.full(int(item.examinee.max(initial=0)) + 1, np.inf)
    np.minimum.at(earliest, item.examinee[dated], item.day[dated])
    first &= ~(item.day > earliest[item.examinee])
    return np.asarray(essays & item.sampled & ~(first & (item.on_same_essay(first) == 1)))
