"""The parts of a composite: each item's essay scores, and the objective score."""

from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction

import numpy as np

from raterboard.core.arrays import Floats, Ints, Mask, count_by, ratio, sum_by
from raterboard.core.caches import cached_property
from raterboard.core.decisions import Conventions
from raterboard.core.exam import Combine, Exam
from raterboard.core.item import Item, Role
from raterboard.core.sitting import Sitting
from raterboard.core.ticks import TICKS, mark_step, ticks
from raterboard.grading.combining import averaged


@dataclass(frozen=True, eq=False)
class Part:
    """An examinee's score on the part is multiple × total / count ticks; none if count is 0."""

    item: Item | None  # None for the objective score
    weight: Fraction
    multiple: int  # the usual number of ratings where they are summed; otherwise 1
    step: int  # in ticks
    total: Ints
    count: Ints
    least: Fraction  # the lowest score on its scale
    most: Fraction | None  # the highest, which an objective score need not state
    sign: int
    rule: Combine | None = None

    @property
    def name(self) -> str:
        return self.item.name if self.item else "objective"

    @property
    def worst(self) -> Fraction | None:
        return self.least if self.sign > 0 else self.most

    @cached_property
    def scores(self) -> Floats:
        return self.multiple * ratio(self.total, self.count) / TICKS

    def adjusted(self, ratings: Floats) -> Floats:
        """Each essay's score from its adjusted ratings. One whose ratings stay keeps its own."""
        item, examinees = self.item, len(self.count)
        assert item is not None
        rows = averaged(item, ratings, self.rule, self.step / TICKS)
        means = sum_by(item.examinee[rows], ratings[rows], examinees) / np.maximum(self.count, 1)
        moved = np.zeros(examinees, dtype=bool)
        moved[item.examinee[(ratings != item.score) & item.counted]] = True
        return np.where(moved, self.multiple * means, self.scores)

    def only(self, examinees: Mask) -> "Part":
        if not self.count[~examinees].any():
            return self
        return replace(self, total=self.total * examinees, count=self.count * examinees)


def parts_of(sitting: Sitting, exam: Exam, conventions: Conventions) -> list[Part]:
    """The items in order, and then the objective score if there is one."""
    parts = [_item_part(item, exam, len(sitting.examinees), conventions) for item in sitting.items]
    if sitting.objective is not None:
        given = ~np.isnan(sitting.objective)
        total = ticks(np.nan_to_num(sitting.objective))
        weight = Fraction(exam.objective.weight or 0)
        most = None if exam.objective.max is None else Fraction(exam.objective.max)
        step, count = conventions.objective_step or mark_step(total[given]), given.astype(np.int64)
        parts.append(Part(None, weight, 1, step, total, count, Fraction(0), most, exam.sign))
    return parts


def _item_part(item: Item, exam: Exam, examinees: int, conventions: Conventions) -> Part:
    rules, marks = exam.rules(item.name), ticks(item.score)
    total = np.zeros(examinees, dtype=np.int64)
    step = (
        conventions.steps.get(item.name) or mark_step(marks[item.role != Role.REMARK])
        if rules.step is None
        else round(rules.step * Decimal(TICKS))
    )
    rows = averaged(item, item.score, exam.combine, step / TICKS)
    np.add.at(total, item.examinee[rows], marks[rows])
    multiple = 1
    if exam.combine == "sum":
        multiple = conventions.summed.get(item.name) or usual_ratings(item, item.operational)
    least, most = (multiple * Fraction(round(end * TICKS), TICKS) for end in (item.low, item.high))
    return Part(
        item=item,
        weight=Fraction(rules.weight),
        multiple=multiple,
        step=step,
        total=total,
        count=count_by(item.examinee[rows], examinees),
        least=least,
        most=most,
        sign=exam.sign,
        rule=exam.combine,
    )


def usual_ratings(item: Item, among: Mask) -> int:
    """The commonest number of these ratings on one essay."""
    k = count_by(item.examinee[among])
    return max(int(np.argmax(count_by(k[k > 0], 1))), 1)
