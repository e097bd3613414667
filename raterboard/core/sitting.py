"""A checked sitting: every rating as integer codes, in an order that the files cannot affect."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np
import pandas as pd

from raterboard.core.arrays import Floats, Ints, Mask, count_by, ratio
from raterboard.core.caches import cached_property
from raterboard.core.findings import Finding


class Role(IntEnum):
    """What a rating is for. docs/grading.md says which count, and which are evidence."""

    OPERATIONAL = 0
    CHECK = 1
    REMARK = 2
    AGREED = 3
    FINAL = 4
    SEED = 5
    DEFINITIVE = 6


ROLE_NAMES = tuple(role.name.lower() for role in Role)


@dataclass(frozen=True, eq=False)
class Seeds:
    """The ratings of scripts that test raters. `definitive` is NaN where no standard was set."""

    script: Ints
    rater: Ints
    score: Floats
    definitive: Floats
    day: Floats

    def none(self) -> "Seeds":
        return Seeds(
            self.script[:0], self.rater[:0], self.score[:0], self.definitive[:0], self.day[:0]
        )


@dataclass(frozen=True, eq=False)
class Item:
    """One item and its ratings, sorted by examinee and then by rater. Seeds are kept apart.

    `examinee` indexes the sitting's examinees. `rater` indexes this item's `raters`, as `pooled`
    does, and `position` its `positions`. A mark with no rater has the rater "", which is pooled.
    `role` and `position` are held in small integers.
    """

    name: str
    low: float
    high: float
    adjust: bool
    inconsistency_variance: float | None
    raters: tuple[str, ...]
    pooled: Mask
    positions: tuple[str, ...]
    examinee: Ints
    rater: Ints
    score: Floats
    role: Ints
    position: Ints
    day: Floats  # since 1970; NaN if not known
    seeds: Seeds

    @cached_property
    def operational(self) -> Mask:
        return np.asarray(self.role == Role.OPERATIONAL)

    @cached_property
    def independent(self) -> Mask:
        """Ratings given with no other mark in sight, and so evidence about their raters."""
        return np.asarray(self.role <= Role.REMARK)

    @cached_property
    def sampled(self) -> Mask:
        """Independent ratings that were not asked for because of another mark."""
        return np.asarray(self.role <= Role.CHECK)

    @cached_property
    def carried(self) -> Mask:
        """Ratings whose raters' leniency is in the essay's score, directly or through agreement."""
        marking = self.operational | (self.role == Role.REMARK)
        return np.asarray(marking & (self.on_same_essay(self.role == Role.FINAL) == 0))

    @cached_property
    def counted(self) -> Mask:
        """Ratings that make up an essay's score: final ones, else agreed, else the carried."""
        counted = self.carried
        for role in (Role.AGREED, Role.FINAL):
            counted = np.where(
                self.on_same_essay(self.role == role) > 0, self.role == role, counted
            )
        return counted

    @cached_property
    def blank(self) -> Mask:
        """Ratings of essays that were not answered, where zeros stand apart from the other marks.

        On a short scale 0 is an ordinary mark, and leaving zeros out would bias a model.
        """
        values, counts = np.unique(self.score[self.independent], return_counts=True)
        if len(values) < 4 or values[0] != 0 or counts[1] >= counts[2:].max():
            return np.zeros(len(self.score), dtype=bool)
        piled_up = counts[0] > 1.5 * counts[1] + 3 * np.sqrt(counts[1])
        return np.asarray(self.unanswered(self.independent | self.counted) & piled_up)

    @cached_property
    def share(self) -> Floats:
        """Each rating's share in the leniency that its essay's score carries."""
        return ratio(self.carried & ~self.blank, self.on_same_essay(self.carried), otherwise=0.0)

    @cached_property
    def workload(self) -> Ints:
        """Each rater's number of ratings, seeds aside."""
        return count_by(self.rater, len(self.raters))

    @cached_property
    def judged(self) -> Mask:
        """The raters whose leniency is in question: not pooled codes, nor pure adjudicators."""
        return (self.evidence_count > 0) & ~self.pooled

    @cached_property
    def evidence_count(self) -> Ints:
        """Each rater's independent ratings, seeds included."""
        raters = np.concatenate([self.rater[self.independent], self.seeds.rater])
        return count_by(raters, len(self.raters))

    def only(self, rows: Mask) -> "Item":
        """The item with these ratings alone. Raters keep their codes."""
        return replace(
            self,
            examinee=self.examinee[rows],
            rater=self.rater[rows],
            score=self.score[rows],
            role=self.role[rows],
            position=self.position[rows],
            day=self.day[rows],
        )

    def on_same_essay(self, among: Mask) -> Ints:
        """For each rating, how many of its essay's ratings are `among`."""
        if not among.any():
            return np.zeros(len(among), dtype=np.int64)
        return count_by(self.examinee[among], int(self.examinee[-1]) + 1)[self.examinee]

    def unanswered(self, among: Mask) -> Mask:
        """For each rating, whether its essay has nothing but zeros `among` its ratings."""
        answered = np.zeros(int(self.examinee.max(initial=0)) + 1, dtype=bool)
        answered[self.examinee[among & (self.score != 0)]] = True
        return np.asarray((self.low == 0) & ~answered[self.examinee])


@dataclass(frozen=True, eq=False)
class Sitting:
    """One exam's checked marks.

    `objective` (in points, NaN for none), `centre` and `awarded` have an entry for each of the
    `examinees`, and are None if the files had no such column.
    """

    examinees: pd.Index
    items: tuple[Item, ...]
    objective: Floats | None
    centre: Ints | None  # indexes `centres`, whose first is "" for none
    centres: tuple[str, ...]
    awarded: np.typing.NDArray[np.object_] | None  # the grades in the file; "" for none
    absent: Mapping[str, Ints]  # the examinees marked absent, by item
    kept: pd.Series  # the role of each rating that was used, by its index in the marks
    dealt_at_random: bool
    rasch_form: str | None  # "rating-scale" or "partial-credit"; None if not stated
    findings: tuple[Finding, ...]

    @property
    def rating_count(self) -> int:
        return len(self.kept)

    @cached_property
    def _rater_codes(self) -> dict[str, int]:
        names = sorted({rater for item in self.items for rater in item.raters})
        return {name: code for code, name in enumerate(names)}

    @property
    def rater_count(self) -> int:
        return len(self._rater_codes.keys() - {""})

    @property
    def most_raters(self) -> int:
        """On any one item."""
        return max(len(item.raters) for item in self.items)

    def positions_of(self, examinees: Sequence[str] | pd.Series) -> Ints:
        """−1 for an id that is not in the sitting."""
        wanted = pd.Index(pd.Series(examinees, dtype="str"))
        return self.examinees.get_indexer(wanted).astype(np.int64)

    def readings(self, item: Item) -> Ints:
        """For each rating, a code for its examinee and rater that is the same on every item."""
        codes = np.array([self._rater_codes[name] for name in item.raters], dtype=np.int64)
        return item.examinee * len(self._rater_codes) + codes[item.rater]

    def item(self, name: str) -> Item:
        return next(item for item in self.items if item.name == name)
