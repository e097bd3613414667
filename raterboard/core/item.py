"""One item's ratings as integer codes, and which of them count or are evidence."""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np
import pandas as pd

from raterboard.core.arrays import Floats, Ints, Mask, Rows, count_by, ratio, starts_run, sum_by
from raterboard.core.caches import cached_property
from raterboard.core.ticks import TICKS, mark_step, ticks

CROWDED = 0.05  # the least share of an item's marks that can crowd the top of its scale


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


class Doubt(IntEnum):
    """What `assumptions/` found against a blind mark. The graver, the fewer methods may use it.

    No doubt changes whether a mark counts towards its essay's score.
    """

    NONE = 0
    SECOND_ONLY = 1  # from a rater who only re-reads, for reasons unknown: it is like a check
    UNTYPICAL = 2  # it may not show how its rater marked the rest, but does show inconsistency
    COPIED = 3  # its essay's marks agree too well to be blind: it shows nothing to joint
    CHOSEN = 4  # its essay was marked again because of the result: no method uses it
    SLIP = 5  # it, or its essay's only other mark, was probably mistyped: no method uses it


@dataclass(frozen=True, eq=False)
class Seeds:
    """The ratings of scripts that test raters. `definitive` is NaN where no standard was set."""

    script: Ints
    rater: Ints
    score: Floats
    definitive: Floats
    set_on: Floats  # the day of the definitive mark; NaN if not known
    day: Floats
    doubt: Ints
    names: pd.Index  # of the scripts

    def only(self, rows: Rows) -> "Seeds":
        script, rater, doubt = self.script[rows], self.rater[rows], self.doubt[rows]
        score, definitive, day = self.score[rows], self.definitive[rows], self.day[rows]
        return Seeds(script, rater, score, definitive, self.set_on[rows], day, doubt, self.names)


@dataclass(frozen=True, eq=False)
class Item:
    """One item and its ratings, sorted by examinee and then by rater. Seeds are kept apart.

    `examinee` indexes the sitting's examinees. `rater` indexes this item's `raters`, as `pooled`
    does, and `position` its `positions`. A mark with no rater has the rater "", which is pooled.
    `role`, `position` and `doubt` are held in small integers.
    """

    name: str
    low: float
    high: float
    sign: int  # −1 where low is good, or else 1: times this, a better mark is a larger one
    adjust: bool
    inconsistency_variance: float | None
    raters: tuple[str, ...]
    pooled: Mask
    stopped: Mask  # by rater; they are given no more scripts
    positions: tuple[str, ...]
    examinee: Ints
    rater: Ints
    score: Floats
    role: Ints
    position: Ints
    day: Floats  # since 1970; NaN if not known
    doubt: Ints
    seeds: Seeds
    remarks_replace: bool = False  # or else a re-mark is combined with the earlier marks

    @property
    def best(self) -> float:
        """The top of the scale: full marks."""
        return self.high if self.sign > 0 else self.low

    @property
    def worst(self) -> float:
        return self.low if self.sign > 0 else self.high

    @cached_property
    def operational(self) -> Mask:
        return np.asarray(self.role == Role.OPERATIONAL)

    @cached_property
    def independent(self) -> Mask:
        """Ratings given with no other mark in sight, which carry their own rater's leniency."""
        return np.asarray(self.role <= Role.REMARK)

    @cached_property
    def sampled(self) -> Mask:
        """Independent ratings that were not asked for because of another mark."""
        return np.asarray(self.role <= Role.CHECK)

    def usable(self, doubt: Doubt) -> Mask:
        """Sampled ratings against which there is nothing graver than this doubt."""
        return np.asarray(self.sampled & (self.doubt <= doubt))

    @cached_property
    def evidence(self) -> Mask:
        """Ratings that show how a rater marks: sampled, answered, by one person, and sound.

        A rater who reads a script again remembers it, so only their first reading is evidence.
        """
        is_first = starts_run(self.examinee, self.rater)
        return self.usable(Doubt.SECOND_ONLY) & is_first & ~self.pooled[self.rater] & ~self.blank

    @cached_property
    def dealt(self) -> Mask:
        """The operational ratings that make up each rater's own batch, with no doubt on them."""
        return np.asarray(self.operational & (self.doubt == Doubt.NONE))

    @cached_property
    def carried(self) -> Mask:
        """Ratings whose raters' leniency is in the essay's score, directly or through agreement."""
        marking = self.operational | (self.role == Role.REMARK)
        if self.remarks_replace:
            marking = self._replaced_by(Role.REMARK, marking)
        return np.asarray(marking & (self.on_same_essay(self.role == Role.FINAL) == 0))

    @cached_property
    def counted(self) -> Mask:
        """Ratings that make up an essay's score: final ones, else agreed, else the carried.

        Where re-marks replace the earlier marks, they replace an agreed mark too.
        """
        counted = self._replaced_by(Role.AGREED, self.carried)
        if self.remarks_replace:
            counted = self._replaced_by(Role.REMARK, counted)
        return self._replaced_by(Role.FINAL, counted)

    @cached_property
    def first_carried(self) -> Mask:
        """As `carried`, before any re-mark. No rule for one mark may hang on a later re-mark."""
        return np.asarray(self.operational & (self.on_same_essay(self.role == Role.FINAL) == 0))

    @cached_property
    def first_counted(self) -> Mask:
        """As `counted`, before any re-mark."""
        return self._replaced_by(Role.FINAL, self._replaced_by(Role.AGREED, self.operational))

    def _replaced_by(self, role: Role, ratings: Mask) -> Mask:
        """These ratings, except that an essay with any of this role has just those."""
        has_role = self.role == role
        if not has_role.any():
            return ratings
        return np.where(self.on_same_essay(has_role) > 0, has_role, ratings)

    @cached_property
    def blank(self) -> Mask:
        """Ratings of essays that were not answered, where the worst mark stands apart from others.

        On a short scale that is an ordinary mark, and leaving it out would bias a model.
        """
        values, counts = np.unique(self.score[self.sampled], return_counts=True)
        values, counts = values[:: self.sign], counts[:: self.sign]
        if len(values) < 4 or values[0] != self.worst or counts[1] >= counts[2:].max():
            return np.zeros(len(self.score), dtype=bool)
        piled_up = counts[0] > 1.5 * counts[1] + 3 * np.sqrt(counts[1])
        unanswered = self.unanswered(self.sampled | self.first_counted)
        return np.asarray(unanswered & (self.score == self.worst) & piled_up)

    @cached_property
    def step(self) -> float:
        """The step in which marks were given, in points."""
        return mark_step(ticks(np.append(self.score[self.sampled], self.seeds.score))) / TICKS

    @cached_property
    def crowded_at_top(self) -> bool:
        """More marks are at the top than just below it, where they would else be thinning out."""
        return self._is_crowded(self.score[self.sampled])

    def _is_crowded(self, scores: Floats) -> bool:
        at_top = int(np.sum(scores == self.best))
        if not max(CROWDED * len(scores), 5) <= at_top < len(scores):
            return False
        rest = self.sign * scores[scores != self.best]
        return bool(at_top > np.sum(rest == rest.max()))

    @cached_property
    def full(self) -> Mask:
        """Top marks of essays with full marks, which say only that the essay is at least that good.

        On a short scale the top is a mark like any other, unless it is crowded.
        """
        return self.full_going_by(self.sampled)

    def full_going_by(self, ratings: Mask) -> Mask:
        """As `full`, where these ratings alone show whether the top is crowded."""
        at_top = self.score == self.best
        if not at_top.any() or (self.is_short and not self._is_crowded(self.score[ratings])):
            return np.zeros(len(at_top), dtype=bool)
        return np.asarray(at_top & (self.on_same_essay(self.first_counted & ~at_top) == 0))

    @property
    def is_short(self) -> bool:
        """The scale has six marks or fewer, as on a rubric."""
        return self.high - self.low < 5.5 * self.step

    @cached_property
    def share(self) -> Floats:
        """Each rating's share in the leniency that its essay's score carries."""
        return ratio(self.carried & ~self.blank, self.on_same_essay(self.carried), otherwise=0.0)

    @cached_property
    def load(self) -> Floats:
        """Each rater's essays, a shared one counting in part. Leniency is centred by this."""
        rows = self.first_carried & self.dealt
        share = ratio(rows & ~self.blank, self.on_same_essay(rows), otherwise=0.0)
        return sum_by(self.rater, share, len(self.raters))

    @cached_property
    def workload(self) -> Ints:
        """Each rater's number of ratings, seeds aside."""
        return count_by(self.rater, len(self.raters))

    @cached_property
    def judged(self) -> Mask:
        """The raters whose leniency is in question: not pooled codes, nor pure re-markers."""
        return (self.evidence_count > 0) & ~self.pooled

    @cached_property
    def evidence_count(self) -> Ints:
        """Each rater's ratings that some scheme can learn from, seeds included."""
        raters = np.concatenate([self.rater[self.usable(Doubt.COPIED)], self.seeds.rater])
        return count_by(raters, len(self.raters))

    def rows_of(self, examinees: Ints) -> tuple[Ints, Ints]:
        """These examinees' ratings: the position among them of each one's examinee, and its row."""
        start, end = (np.searchsorted(self.examinee, examinees + n) for n in (0, 1))
        owner = np.repeat(np.arange(len(examinees)), end - start)
        return owner, np.arange(len(owner)) + (end - np.cumsum(end - start))[owner]

    def only(self, rows: Rows) -> "Item":
        """The item with these ratings alone. Raters keep their codes."""
        return replace(
            self,
            examinee=self.examinee[rows],
            rater=self.rater[rows],
            score=self.score[rows],
            role=self.role[rows],
            position=self.position[rows],
            day=self.day[rows],
            doubt=self.doubt[rows],
        )

    def on_same_essay(self, among: Mask) -> Ints:
        """For each rating, how many of its essay's ratings are `among`."""
        if not among.any():
            return np.zeros(len(among), dtype=np.int64)
        return count_by(self.examinee[among], int(self.examinee[-1]) + 1)[self.examinee]

    def operational_on_essay(self) -> Ints:
        """For each rating, its essay's operational ratings; 1 if it has none."""
        return np.maximum(self.on_same_essay(self.operational), 1)

    @cached_property
    def usual_operational(self) -> int:
        """How many operational ratings an essay most often has."""
        k = self.operational_on_essay()[self.operational]
        return int(np.argmax(np.bincount(k, 1 / k))) if len(k) else 1

    def unanswered(self, among: Mask) -> Mask:
        """For each rating, whether all of its essay's ratings `among` these are the worst mark.

        Only a scale that starts at 0 is taken to have a mark for no answer.
        """
        answered = np.zeros(int(self.examinee.max(initial=0)) + 1, dtype=bool)
        answered[self.examinee[among & (self.score != self.worst)]] = True
        return np.asarray((self.low == 0) & ~answered[self.examinee])
