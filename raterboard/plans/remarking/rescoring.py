"""An essay's score with each re-mark that might come back, as marked and as adjusted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from raterboard.core.arrays import Floats, Ints, Mask, count_by, sum_by
from raterboard.core.item import Item, Role
from raterboard.core.ticks import TICKS, ticks
from raterboard.grading.combining import averaged
from raterboard.grading.parts import Part
from raterboard.plans.remarking.awarding import Awarding


@dataclass(frozen=True, eq=False)
class Scores:
    """On one part. Arrays are examinees by cases, or have one column if the cases do not differ."""

    count: Ints  # of the ratings averaged
    marked: Floats
    adjusted: Floats

    @classmethod
    def now(cls, awarding: Awarding, part: Part, who: Ints) -> "Scores":
        adjusted = awarding.results.scores[part.name] if part.item else part.scores
        return cls(part.count[who, None], part.scores[who, None], adjusted[who, None])

    def only_for(self, examinees: Mask, otherwise: "Scores") -> "Scores":
        if examinees.all():
            return self
        return Scores(
            np.where(examinees[:, None], self.count, otherwise.count),
            np.where(examinees[:, None], self.marked, otherwise.marked),
            np.where(examinees[:, None], self.adjusted, otherwise.adjusted),
        )


def with_remark(awarding: Awarding, part: Part, who: Ints, rater: Ints, marks: Floats) -> Scores:
    """The essays' scores, with each of these marks from its essay's re-marker."""
    item = part.item
    assert item is not None
    owner, rows = item.rows_of(who)
    owner, rows = owner[item.counted[rows]], rows[item.counted[rows]]
    adjusted = marks
    if item.name in awarding.adjusted:
        # As in `schemes.running.shifted`, full marks and blank answers stay as they are.
        def is_all(among: Mask) -> Mask:
            return np.asarray(count_by(owner[~among], len(who)) == 0)[:, None]

        stays = is_all(item.full[rows]) & (marks == item.best)
        if item.low == 0:
            stays |= is_all(item.score[rows] == item.worst) & (marks == item.worst)
        moved = np.clip(marks + awarding.shift(item, rater, marks), item.low, item.high)
        adjusted = np.where(stays, marks, moved)

    if item.remarks_replace:
        owner, rows = owner[:0], rows[:0]
    earlier = item.score[rows], awarding.adjusted.get(item.name, item.score)[rows]
    if part.rule not in (None, "mean", "sum"):
        return _picked(part, item, owner, earlier, (marks, adjusted))
    k = count_by(owner, len(who))[:, None] + 1

    def score(old: Floats, new: Floats) -> Floats:
        return (sum_by(owner, old, len(who))[:, None] + new) * (part.multiple / k)

    marked = score(earlier[0], marks)
    return Scores(
        k, marked, score(earlier[1], adjusted) if item.name in awarding.adjusted else marked
    )


def _picked(
    part: Part, item: Item, owner: Ints, earlier: Sequence[Floats], new: Sequence[Floats]
) -> Scores:
    """Under a rule that picks among the marks. Each case becomes an essay of its own."""
    shape, size = new[0].shape, new[0].size
    case = np.arange(size).reshape(shape)
    essay = np.append(case[owner], case)
    order = np.argsort(essay, kind="stable")
    marked, adjusted = (
        np.append(np.repeat(old, shape[1]), added)[order]
        for old, added in zip(earlier, new, strict=True)
    )
    role = np.full(len(essay), Role.OPERATIONAL)
    cases = replace(item, examinee=essay[order], score=marked, role=role)
    rows = averaged(cases, cases.score, part.rule, part.step / TICKS)
    count, total = count_by(cases.examinee[rows]), sum_by(cases.examinee[rows], marked[rows])
    own = replace(part, item=cases, total=ticks(total), count=count)
    by_case = (-1, shape[1])
    return Scores(
        count.reshape(by_case), own.scores.reshape(by_case), own.adjusted(adjusted).reshape(by_case)
    )
