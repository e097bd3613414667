"""A checked sitting: every rating as integer codes, in an order that the files cannot affect."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

import numpy as np

from raterboard.arrays import Floats, Ints, Mask, count_by
from raterboard.findings import Finding


class Role(IntEnum):
    OPERATIONAL = 0
    CHECK = 1
    FINAL = 2


ROLE_NAMES = tuple(role.name.lower() for role in Role)


@dataclass(frozen=True, eq=False)
class Item:
    """One item and its ratings, sorted by examinee and then by rater.

    `examinee` indexes the sitting's examinees. `rater` indexes this item's `raters`, as `pooled`
    does.
    """

    name: str
    low: float
    high: float
    adjust: bool
    inconsistency_variance: float | None
    raters: tuple[str, ...]
    pooled: Mask
    examinee: Ints
    rater: Ints
    score: Floats
    role: Ints

    @cached_property
    def operational(self) -> Mask:
        return np.asarray(self.role == Role.OPERATIONAL)

    @cached_property
    def independent(self) -> Mask:
        """Ratings given with no other mark in sight, and so evidence about their raters."""
        return np.asarray(self.role != Role.FINAL)

    @cached_property
    def counted(self) -> Mask:
        """Ratings that make up an essay's score: its final marks, else its operational ones."""
        final: Mask = self.role == Role.FINAL
        return np.where(self.on_same_essay(final) > 0, final, self.operational)

    @cached_property
    def workload(self) -> Ints:
        return count_by(self.rater, len(self.raters))

    @cached_property
    def judged(self) -> Mask:
        """The raters whose leniency is in question: not pooled codes, nor pure adjudicators."""
        return (count_by(self.rater[self.independent], len(self.raters)) > 0) & ~self.pooled

    def only(self, rows: Mask) -> "Item":
        return replace(
            self,
            examinee=self.examinee[rows],
            rater=self.rater[rows],
            score=self.score[rows],
            role=self.role[rows],
        )

    def on_same_essay(self, among: Mask) -> Ints:
        """For each rating, how many of its essay's ratings are `among`."""
        essays = int(self.examinee.max(initial=0)) + 1
        return count_by(self.examinee[among], essays)[self.examinee]

    def unanswered(self, among: Mask) -> Mask:
        """For each rating, whether its essay has nothing but zeros `among` its ratings."""
        return np.asarray((self.low == 0) & (self.on_same_essay(among & (self.score != 0)) == 0))


@dataclass(frozen=True, eq=False)
class Sitting:
    examinees: np.typing.NDArray[np.object_]
    items: tuple[Item, ...]
    objective: Floats | None
    centre: Ints | None  # examinees with none share one code
    dealt_at_random: bool
    findings: tuple[Finding, ...]

    @cached_property
    def _rater_codes(self) -> dict[str, int]:
        names = sorted({rater for item in self.items for rater in item.raters})
        return {name: code for code, name in enumerate(names)}

    @property
    def rater_count(self) -> int:
        return len(self._rater_codes)

    def readings(self, item: Item) -> Ints:
        """For each rating, a code for its examinee and rater that is the same on every item."""
        codes = np.array([self._rater_codes[name] for name in item.raters], dtype=np.int64)
        return item.examinee * self.rater_count + codes[item.rater]

    @property
    def rating_count(self) -> int:
        return sum(len(item.score) for item in self.items)

    def item(self, name: str) -> Item:
        return next(item for item in self.items if item.name == name)
