"""Second marks that mend a split or weak design."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import linalg
from scipy.linalg.blas import dger

from raterboard.arrays import Floats, Mask, count_by
from raterboard.evidence import Evidence
from raterboard.evidence.joint_ratings import Ratings
from raterboard.sitting import Item

TARGET = 0.5  # a leniency's standard error, over the standard deviation of inconsistency
BUSY = 10  # ratings, from which a rater is held to the target
MOST_RATERS = 2_000
_UNLINKED = 1e4  # stands for the endless variance of a comparison that nothing links
_SEED = 1993


@dataclass(frozen=True, eq=False)
class Repair:
    """Errors are the typical and the worst standard error over σe; infinite while it is split."""

    marks: pd.DataFrame  # examinee, item, rater and role, the most useful first
    scripts: int
    groups: int
    before: tuple[float, float]
    after: tuple[float, float]


def repair(evidence: Evidence, item: Item) -> Repair | None:
    """One mark at a time, from the least certain rater to the partner who helps them most.

    So the first marks join the groups, with the fewest possible. None if there is nothing to plan.
    """
    ratings = Ratings(item)
    marks = count_by(item.rater[item.carried], len(item.raters)) * item.judged
    if not np.count_nonzero(marks) > 1 or len(item.raters) > MOST_RATERS:
        return None
    precision = ratings.laplacian.toarray() / 2 + np.eye(len(marks)) / _UNLINKED
    centring = np.eye(len(marks)) - marks / marks.sum()
    covariance = np.asfortranarray(centring @ linalg.inv(precision, assume_a="pos") @ centring.T)
    before = _errors(covariance, marks)

    spare, planned = _Scripts(item), []
    group, able = ratings.group.copy(), marks > 0
    while able.any():
        variance = covariance.diagonal()
        split = len(np.unique(group[marks > 0])) > 1
        wanting = able & (split | ((variance > TARGET**2) & (marks >= BUSY)))
        if not wanting.any():
            break
        first = int(np.argmax(np.where(wanting, variance.round(9), -1)))
        apart = variance[first] + variance - 2 * covariance[first]
        gain = (variance[first] - covariance[first]) ** 2 / (2 + apart)
        useful = (marks > 0) & (
            (group != group[first]) if split else np.arange(len(marks)) != first
        )
        second = int(np.argmax(np.where(useful, gain.round(12), -1)))
        if not (mark := spare.take(first, second) or spare.take(second, first)):
            able[first] = False
            continue
        planned.append(mark)
        group[group == group[second]] = group[first]
        update = covariance[:, first] - covariance[:, second]
        covariance = dger(-1 / (2 + apart[second]), update, update, a=covariance, overwrite_a=True)

    examinee, rater = np.array(planned, dtype=np.int64).reshape(-1, 2).T
    table = {
        "examinee": evidence.sitting.ids.take(examinee),
        "rater": pd.Index(item.raters).take(rater),
    }
    # Whoever reads a script scores all its criteria.
    items = next((names for names in evidence.bundles if item.name in names), (item.name,))
    rows = (
        pd.DataFrame(table).merge(pd.DataFrame({"item": items}), how="cross").assign(role="check")
    )
    groups = len(np.unique(ratings.group[marks > 0]))
    return Repair(rows, len(planned), groups, before, _errors(covariance, marks))


def _errors(covariance: Floats, marks: np.typing.NDArray[np.int64]) -> tuple[float, float]:
    variance = covariance.diagonal()
    if variance[marks > 0].max() > _UNLINKED / MOST_RATERS / 2:
        variance = np.full(len(marks), np.inf)
    held: Mask = marks >= min(BUSY, marks.max())
    return float(np.sqrt(np.average(variance[held], weights=marks[held]))), float(
        variance[held].max() ** 0.5
    )


class _Scripts:
    """Each rater's scripts in a random order, the least marked first, each to be used once."""

    def __init__(self, item: Item) -> None:
        rows = np.flatnonzero(item.operational & ~item.blank)
        luck = np.random.default_rng(_SEED).random(len(rows))
        rows = rows[
            np.lexsort((luck, item.on_same_essay(item.independent)[rows], item.rater[rows]))
        ]
        self._item, self._examinee = item, item.examinee[rows]
        bounds = np.searchsorted(item.rater[rows], np.arange(len(item.raters) + 1))
        self._next, self._end = bounds[:-1].copy(), bounds[1:]
        self._used: set[int] = set()

    def take(self, owner: int, reader: int) -> tuple[int, int] | None:
        item = self._item
        while self._next[owner] < self._end[owner]:
            examinee = int(self._examinee[self._next[owner]])
            self._next[owner] += 1
            start, stop = np.searchsorted(item.examinee, [examinee, examinee + 1])
            if examinee not in self._used and reader not in item.rater[start:stop]:
                self._used.add(examinee)
                return examinee, reader
        return None
