"""Every examinee's scores, composite and grade, operational and under each scheme."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from raterboard.arrays import Floats, Ints, count_by
from raterboard.exam import Exam
from raterboard.grading.composites import Composites, compose, room
from raterboard.grading.cuts import NO_GRADE, award, keeping_shares
from raterboard.grading.parts import Part, parts_of
from raterboard.sitting import Sitting

OPERATIONAL = "operational"


@dataclass(frozen=True, eq=False)
class Results:
    scores: Mapping[str, Floats]  # by item
    change: Floats  # in the composite, before any rounding
    unrounded: Composites  # before the board's own rounding
    composites: Composites
    cuts: tuple[Fraction, ...]
    grade: Ints


@dataclass(frozen=True, eq=False)
class Grader:
    sitting: Sitting
    exam: Exam

    @cached_property
    def parts(self) -> list[Part]:
        return parts_of(self.sitting, self.exam)

    @property
    def item_names(self) -> list[str]:
        return [item.name for item in self.sitting.items]

    @cached_property
    def item_weights(self) -> Floats:
        """What one point of each item's mean rating is worth in the composite."""
        return np.array([float(part.weight) * part.multiple for part in self.parts if part.item])

    @cached_property
    def operational(self) -> Results:
        return self.results({})

    @cached_property
    def _as_marked(self) -> Composites:
        return compose(self.parts, self.exam)

    @cached_property
    def _room(self) -> tuple[Floats, Floats]:
        return room(self.parts)

    def results(self, adjusted: Mapping[str, Floats]) -> Results:
        """The results with these items' ratings adjusted, and the other items' as given."""
        scores = {part.name: part.scores for part in self.parts if part.item}
        change = np.zeros(len(self.sitting.examinees))
        for part in self.parts:
            if part.item and part.name in adjusted:
                shift = part.shift(adjusted[part.name])
                ends = part.multiple * part.item.low, part.multiple * part.item.high
                scores[part.name] = np.clip(scores[part.name] + shift, *ends)
                change += float(part.weight) * shift
        unrounded = composites = self._as_marked.changed_by(change, *self._room)

        rules = self.exam.grades
        if rules is None:
            return Results(
                scores, change, unrounded, composites, (), np.full(len(change), NO_GRADE)
            )
        if rules.round_to:
            composites = unrounded.rounded_to(Fraction(rules.round_to))
        cuts = tuple(map(Fraction, rules.cuts))
        if rules.keep_shares and adjusted:
            cuts = keeping_shares(cuts, self.operational.composites, composites)
        return Results(scores, change, unrounded, composites, cuts, award(composites, cuts))


@dataclass(frozen=True, eq=False)
class Comparison:
    """Operational grades (rows) against adjusted ones (columns)."""

    table: Ints

    @classmethod
    def of(cls, before: Results, after: Results) -> "Comparison":
        size, graded = len(before.cuts) + 1, before.grade != NO_GRADE
        cell = before.grade[graded] * size + after.grade[graded]
        return cls(count_by(cell, size * size).reshape(size, size))

    @property
    def graded(self) -> int:
        return int(self.table.sum())

    @property
    def up(self) -> int:
        return int(np.triu(self.table, 1).sum())

    @property
    def down(self) -> int:
        return int(np.tril(self.table, -1).sum())

    @property
    def changed(self) -> int:
        return self.up + self.down

    @property
    def unchanged(self) -> int:
        return self.graded - self.changed

    @property
    def percent(self) -> float:
        return 100 * self.changed / self.graded if self.graded else 0.0
