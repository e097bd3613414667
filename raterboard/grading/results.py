"""Every examinee's scores, composite and grade, operational and under each scheme."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from raterboard.arrays import Floats, Ints, Mask, count_by
from raterboard.exam import Exam, GradeRules
from raterboard.grading import choices
from raterboard.grading.composites import Composites, compose, room
from raterboard.grading.cuts import NO_GRADE, award, keeping_shares
from raterboard.grading.parts import Part, parts_of
from raterboard.sitting import Sitting

OPERATIONAL = "operational"


@dataclass(frozen=True, eq=False)
class Results:
    scores: Mapping[str, Floats]  # by item
    counting: Sequence[Mask]  # for each part, the examinees for whom it counts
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
    def lacking(self) -> list[Mask]:
        return choices.lacking(self.parts, self.exam)

    @cached_property
    def _scores(self) -> list[Floats]:
        return [part.scores for part in self.parts]

    @cached_property
    def _counted_parts(self) -> list[Part]:
        counting = choices.counting(self.parts, self._scores, self.exam)
        return [part.only(counts) for part, counts in zip(self.parts, counting, strict=True)]

    @cached_property
    def _as_marked(self) -> Composites:
        complete: Mask = np.asarray(np.any([part.count > 0 for part in self.parts], axis=0))
        if self.exam.missing_parts != "zero":
            complete &= ~np.any(self.lacking, axis=0)
        return compose(self._counted_parts, self.exam, complete)

    @cached_property
    def _room(self) -> tuple[Floats, Floats]:
        return room(self._counted_parts)

    def under(self, grades: GradeRules) -> "Grader":
        return Grader(self.sitting, replace(self.exam, grades=grades))

    def results(
        self, adjusted: Mapping[str, Floats], frozen_cuts: tuple[Fraction, ...] | None = None
    ) -> Results:
        """The results with these items' ratings adjusted, and the other items' as given."""
        every = [
            part.adjusted(adjusted[part.name]) if part.item and part.name in adjusted else marked
            for part, marked in zip(self.parts, self._scores, strict=True)
        ]
        scores = {part.name: own for part, own in zip(self.parts, every, strict=True) if part.item}
        counting = choices.counting(self.parts, every, self.exam)
        change = np.zeros(len(self.sitting.examinees))
        for n, part in enumerate(self._counted_parts):
            before = np.where(part.count > 0, self._scores[n], 0.0)
            change += float(part.weight) * (np.where(counting[n], every[n], 0.0) - before)
        unrounded = composites = self._as_marked.changed_by(change, *self._room)

        rules = self.exam.grades
        if rules is None:
            return Results(
                scores, counting, change, unrounded, composites, (), np.full(len(change), NO_GRADE)
            )
        if rules.round_to:
            composites = unrounded.rounded_to(Fraction(rules.round_to))
        cuts = frozen_cuts or tuple(map(Fraction, rules.cuts))
        if rules.keep_shares and adjusted and not frozen_cuts:
            cuts = keeping_shares(cuts, self.operational.composites, composites)
        return Results(
            scores, counting, change, unrounded, composites, cuts, award(composites, cuts)
        )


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
