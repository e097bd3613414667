"""Second marks that mend a split or weak design."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from raterboard.core.arrays import Floats, Ints, Mask, count_by
from raterboard.core.item import Item
from raterboard.models.joint.ratings import Ratings
from raterboard.models.numerics.dense import Cholesky
from raterboard.models.yardstick import Yardstick

TARGET = 0.5  # a leniency's standard error, over the standard deviation of inconsistency
BUSY = 10  # ratings, from which a rater is held to the target
MOST_RATERS = 2_000
_UNLINKED = 1e4  # stands for the endless variance of a comparison that nothing links
_SEED = 1993
_BATCH = 64


@dataclass(frozen=True, eq=False)
class Repair:
    """Errors are the typical and the worst standard error over σe; infinite while it is split."""

    marks: pd.DataFrame  # examinee, item, rater and role, the most useful first
    scripts: int
    groups: int
    before: tuple[float, float]
    after: tuple[float, float]


def repair(yardstick: Yardstick, item: Item) -> Repair | None:
    """One mark at a time, from the least certain rater to the partner who helps them most.

    So the first marks join the groups, with the fewest possible. None if there is nothing to plan.
    """
    ratings = Ratings(item)
    marks = count_by(item.rater[item.carried], len(item.raters)) * item.judged
    if not np.count_nonzero(marks) > 1 or len(item.raters) > MOST_RATERS:
        return None
    precision = ratings.links.laplacian().toarray() / 2 + np.eye(len(marks)) / _UNLINKED
    covariance = _Covariance(Cholesky(precision).inverse, marks / marks.sum())
    before = _errors(covariance.variance, marks)

    spare, planned = _Scripts(item), []
    group, able = ratings.group.copy(), marks > 0
    while able.any():
        variance, split = covariance.variance, np.ptp(group[marks > 0]) > 0
        wanting = able & (split | ((variance > TARGET**2) & (marks >= BUSY)))
        if not wanting.any():
            break
        first = int(np.argmax(np.where(wanting, variance.round(9), -1)))
        with_first = covariance.row(first)
        apart = variance[first] + variance - 2 * with_first
        gain = (variance[first] - with_first) ** 2 / (2 + apart)
        useful = (
            (marks > 0)
            & ~item.stopped
            & ((group != group[first]) if split else np.arange(len(marks)) != first)
        )
        second = int(np.argmax(np.where(useful, gain.round(12), -1)))
        if not (mark := spare.take(first, second) or spare.take(second, first)):
            able[first] = False
            continue
        planned.append(mark)
        group[group == group[second]] = group[first]
        covariance.take_off((with_first - covariance.row(second)) / np.sqrt(2 + apart[second]))

    examinee, rater = np.array(planned, dtype=np.int64).reshape(-1, 2).T
    table = {
        "examinee": yardstick.sitting.examinees.take(examinee),
        "rater": pd.Index(item.raters).take(rater),
    }
    # Whoever reads a script scores all its criteria.
    items = next((names for names in yardstick.bundles if item.name in names), (item.name,))
    rows = (
        pd.DataFrame(table).merge(pd.DataFrame({"item": items}), how="cross").assign(role="check")
    )
    groups = len(np.unique(ratings.group[marks > 0]))
    return Repair(rows, len(planned), groups, before, _errors(covariance.variance, marks))


def _errors(variance: Floats, marks: Ints) -> tuple[float, float]:
    if variance[marks > 0].max() > _UNLINKED / MOST_RATERS / 2:
        variance = np.full(len(marks), np.inf)
    held: Mask = marks >= min(BUSY, marks.max())
    return float(np.sqrt(np.average(variance[held], weights=marks[held]))), float(
        variance[held].max() ** 0.5
    )


class _Covariance:
    """Of each leniency less their weighted mean. Updates are saved up, as a batch is quicker."""

    def __init__(self, uncentred: Floats, weights: Floats) -> None:
        uncentred -= weights @ uncentred
        self._matrix = uncentred - (uncentred @ weights)[:, None]
        self._updates, self._waiting = np.empty((_BATCH, len(weights))), 0
        self.variance = self._matrix.diagonal().copy()

    def row(self, rater: int) -> Floats:
        updates = self._updates[: self._waiting]
        return np.asarray(self._matrix[rater] - updates[:, rater] @ updates)

    def take_off(self, update: Floats) -> None:
        """Its outer product with itself."""
        self.variance = self.variance - update**2
        self._updates[self._waiting] = update
        self._waiting = (self._waiting + 1) % _BATCH
        if not self._waiting:
            self._matrix -= self._updates.T @ self._updates


class _Scripts:
    """Each rater's scripts in a random order, the least marked first, each to be used once."""

    def __init__(self, item: Item) -> None:
        rows = np.flatnonzero(item.operational & ~item.blank)
        self._item, self._rater, self._examinee = item, item.rater[rows], item.examinee[rows]
        self._marks = item.on_same_essay(item.independent)[rows]
        self._luck = np.random.default_rng(_SEED).random(len(rows))
        self._queues: dict[int, Iterator[int]] = {}
        self._used: set[int] = set()

    def _queue(self, owner: int) -> Iterator[int]:
        """Sorted only when needed, as most raters' never are."""
        if owner not in self._queues:
            own = np.flatnonzero(self._rater == owner)
            order = own[np.lexsort((self._luck[own], self._marks[own]))]
            self._queues[owner] = iter(self._examinee[order].tolist())
        return self._queues[owner]

    def take(self, owner: int, reader: int) -> tuple[int, int] | None:
        item = self._item
        for examinee in () if item.stopped[reader] else self._queue(owner):
            start, stop = np.searchsorted(item.examinee, [examinee, examinee + 1])
            if examinee not in self._used and reader not in item.rater[start:stop]:
                self._used.add(examinee)
                return examinee, reader
        return None
