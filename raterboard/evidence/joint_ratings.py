"""The ratings of an item that the joint model learns from, and how they link the raters."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg
from scipy.sparse import csr_array, diags_array
from scipy.sparse.csgraph import connected_components

from raterboard.arrays import Floats, Ints, Mask, count_by, renumber
from raterboard.sitting import Item, Role

WEAK_LINK = 0.1  # of the Laplacian's median eigenvalue
CHECKER = 0.2  # a rater whose ratings count no more often than this is there to check others
COLLINEAR = 1e-7


@dataclass(frozen=True, eq=False)
class Ratings:
    """The examinees' essays come first, and then the seed scripts."""

    item: Item

    @cached_property
    def rows(self) -> Ints:
        """A rater who reads a script again remembers it, so only the first reading is evidence."""
        item = self.item
        rows = np.flatnonzero(item.independent & ~item.pooled[item.rater] & ~item.blank)
        return rows[_first_reading(item.examinee[rows], item.rater[rows])]

    @cached_property
    def seed_rows(self) -> Ints:
        seeds = self.item.seeds
        rows = np.flatnonzero(~self.item.pooled[seeds.rater])
        return rows[_first_reading(seeds.script[rows], seeds.rater[rows])]

    @cached_property
    def examinee(self) -> Ints:
        """For each essay that is no seed."""
        return np.flatnonzero(count_by(self.item.examinee[self.rows]))

    @cached_property
    def essay(self) -> Ints:
        scripts = len(self.examinee) + renumber(self.item.seeds.script[self.seed_rows])
        return np.concatenate([renumber(self.item.examinee[self.rows]), scripts])

    @cached_property
    def k(self) -> Ints:
        return count_by(self.essay)

    @cached_property
    def rater(self) -> Ints:
        return np.concatenate([self.item.rater[self.rows], self.item.seeds.rater[self.seed_rows]])

    @cached_property
    def score(self) -> Floats:
        return np.concatenate([self.item.score[self.rows], self.item.seeds.score[self.seed_rows]])

    @property
    def second_marks(self) -> int:
        return len(self.essay) - len(self.k)

    @cached_property
    def checkers(self) -> Mask:
        """Team leaders and the like. Their standard says nothing of how the markers differ."""
        item, rater = self.item, self.item.rater[self.rows]
        marking = count_by(rater[item.role[self.rows] != Role.CHECK], len(item.raters))
        given = count_by(rater, len(item.raters))
        return np.asarray((marking <= CHECKER * given) & (given > 0))

    @cached_property
    def batch_raters(self) -> Ints:
        return np.flatnonzero(
            count_by(self.item.rater[self.rows][self.item.operational[self.rows]])
        )

    @cached_property
    def batch(self) -> csr_array:
        """An essay with k operational raters takes 1/k of each one's batch."""
        dealt = np.flatnonzero(self.item.operational[self.rows])
        essay, column = self.essay[dealt], np.searchsorted(self.batch_raters, self.rater[dealt])
        shape = len(self.k), len(self.batch_raters)
        return csr_array((1 / count_by(essay)[essay], (essay, column)), shape=shape)

    @cached_property
    def laplacian(self) -> csr_array:
        """A′NA, as for the teams, but with seeds and re-marks, and without listing the pairs."""
        shared = self.k[self.essay] > 1
        essay, rater = self.essay[shared], self.rater[shared]
        raters = len(self.item.raters)
        scaled = csr_array((self.k[essay] ** -0.5, (essay, rater)), shape=(len(self.k), raters))
        return csr_array(2 * (diags_array(count_by(rater, raters) * 1.0) - scaled.T @ scaled))

    @cached_property
    def group(self) -> Ints:
        return connected_components(self.laplacian, directed=False)[1].astype(np.int64)

    @cached_property
    def linked(self) -> Mask:
        return np.asarray(count_by(self.group)[self.group] > 1)

    @property
    def split(self) -> bool:
        return len(np.unique(self.group[self.linked])) > 1

    @cached_property
    def panels(self) -> Floats:
        """The patterns of batch effects that shared essays can hardly tell from leniency.

        They include each linked group's common level, and the own level of a rater with no link.
        """
        values, vectors = linalg.eigh(self.laplacian.toarray(), driver="evd", overwrite_a=True)
        groups = int(self.group.max()) + 1
        weak = max(int(np.sum(values < WEAK_LINK * np.median(values[groups:]))), groups)
        patterns = linalg.orth(vectors[self.batch_raters, :weak], rcond=COLLINEAR)
        # Raters who always mark together have one batch between them.
        sizes, turn = linalg.eigh(patterns.T @ (self.batch.T @ self.batch @ patterns))
        return np.asarray(patterns @ turn[:, sizes > COLLINEAR])


def _first_reading(essay: Ints, rater: Ints) -> Mask:
    return np.asarray((np.diff(essay, prepend=-1) != 0) | (np.diff(rater, prepend=-1) != 0))
