"""The ratings of an item that the joint model learns from, and how they link the raters."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from raterboard.core.arrays import Floats, Ints, Mask, count_by, renumber, starts_run
from raterboard.core.caches import cached_property, once
from raterboard.core.item import Doubt, Item
from raterboard.models.linkage.links import Links
from raterboard.models.linkage.teams import linked_groups
from raterboard.models.linkage.weak import weak_directions
from raterboard.models.numerics.sparse import sparse_rows

CHECKER = 0.2  # a rater whose ratings count no more often than this is there to check others


@dataclass(frozen=True, eq=False)
class Ratings:
    """The examinees' essays come first, and then the seed scripts.

    A fit keeps this, so what is large and quick to make is not cached.
    """

    item: Item
    far_out: tuple[int, ...] = ()  # raters whom the spread of the others cannot explain
    whole: "Ratings | None" = None  # if some marks are held out, the ratings that include them

    @property
    def rows(self) -> Ints:
        return np.flatnonzero(self.item.evidence)

    @cached_property
    def seed_rows(self) -> Ints:
        seeds = self.item.seeds
        rows = np.flatnonzero(~self.item.pooled[seeds.rater] & (seeds.doubt == Doubt.NONE))
        return rows[starts_run(seeds.script[rows], seeds.rater[rows])]

    @cached_property
    def examinee(self) -> Ints:
        """For each essay that is no seed."""
        return np.flatnonzero(count_by(self.item.examinee[self.item.evidence]))

    @cached_property
    def essay(self) -> Ints:
        scripts = len(self.examinee) + renumber(self.item.seeds.script[self.seed_rows])
        return np.concatenate([renumber(self.item.examinee[self.item.evidence]), scripts])

    @property
    def k(self) -> Ints:
        return count_by(self.essay)

    @property
    def rater(self) -> Ints:
        return np.concatenate(
            [self.item.rater[self.item.evidence], self.item.seeds.rater[self.seed_rows]]
        )

    @property
    def score(self) -> Floats:
        return np.concatenate(
            [self.item.score[self.item.evidence], self.item.seeds.score[self.seed_rows]]
        )

    @cached_property
    def second_marks(self) -> int:
        return len(self.essay) - int(self.essay.max(initial=-1)) - 1

    @property
    def only_seeds(self) -> bool:
        """No examinee's essay has a second mark."""
        return int(self.item.evidence.sum()) == len(self.examinee)

    @cached_property
    def checkers(self) -> Mask:
        """Team leaders and the like. Their standard says nothing of how the markers differ."""
        item = self.item
        marking = count_by(item.rater[item.evidence & item.dealt], len(item.raters))
        given = count_by(item.rater[item.evidence], len(item.raters))
        return np.asarray((marking <= CHECKER * given) & (given > 0))

    @property
    def apart(self) -> Mask:
        """The raters whose leniency has a wide variance of its own, not that of the others."""
        return self.checkers | np.isin(np.arange(len(self.checkers)), self.far_out)

    @cached_property
    def batch_raters(self) -> Ints:
        return np.flatnonzero(count_by(self.item.rater[self.item.evidence & self.item.dealt]))

    @property
    def batch(self) -> csr_array:
        """An essay with k operational raters takes 1/k of each one's batch."""
        item = self.item
        essay = self.essay[np.flatnonzero(item.dealt[item.evidence])]
        column = renumber(item.rater[item.evidence & item.dealt])
        k = count_by(essay, int(self.essay.max(initial=-1)) + 1)
        return sparse_rows(1 / k[essay], column, k, len(self.batch_raters))

    @property
    def links(self) -> Links:
        return Links(self.essay, self.rater, len(self.item.raters))

    @once
    def weak_directions(self) -> Floats:
        """Raters × directions. Like the variances, they are not found again with marks held out."""
        return (
            self.whole.weak_directions() if self.whole else weak_directions(self.links, self.group)
        )

    @cached_property
    def group(self) -> Ints:
        return linked_groups(self.essay, self.rater, len(self.item.raters))

    @cached_property
    def linked(self) -> Mask:
        return np.asarray(count_by(self.group)[self.group] > 1)

    @property
    def split(self) -> bool:
        return len(np.unique(self.group[self.linked])) > 1
