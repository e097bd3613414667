"""Every examinee's scores, composite and grade, operational and under each scheme."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

import numpy as np

from raterboard.core.arrays import Floats, Ints, Mask, Rows, count_by
from raterboard.core.caches import cached_property
from raterboard.core.decisions import Conventions
from raterboard.core.exam import Exam, GradeRules
from raterboard.core.item import Role
from raterboard.core.sitting import Sitting
from raterboard.grading import choices
from raterboard.grading.composites import Composites, Room, compose
from raterboard.grading.cuts import NO_GRADE, Grades, award, keeping_shares
from raterboard.grading.deductions import Deductions
from raterboard.grading.parts import Part, parts_of

OPERATIONAL = "operational"


@dataclass(frozen=True, eq=False)
class Results:
    """Under one scheme or policy. Every array has an entry for each examinee."""

    scores: Mapping[str, Floats]  # by item, in points; NaN where there is none
    counting: Sequence[Mask]  # for each part, the examinees for whom it counts
    unrounded: Composites  # before any deduction, and the board's own rounding
    deducted: Composites  # between the two
    composites: Composites
    cuts: tuple[Fraction, ...]
    grade: Grades

    def rise(self, grade: Grades, rows: Rows = slice(None)) -> Grades:
        """The grades by which each of these is better than the one here; 0 where there is none."""
        own = self.grade[rows]
        return np.where(own == NO_GRADE, 0, self.composites.sign * (grade[rows] - own))


@dataclass(frozen=True, eq=False)
class Grader:
    """Turns one sitting's ratings, as marked or as adjusted, into composites and grades."""

    sitting: Sitting
    exam: Exam
    conventions: Conventions = field(default_factory=Conventions)

    @cached_property
    def parts(self) -> list[Part]:
        return parts_of(self.sitting, self.exam, self.conventions)

    @property
    def labels(self) -> tuple[str, ...]:
        """The grades, in order of rising composite; empty if no cuts are set."""
        return self.exam.grades.labels if self.exam.grades else ()

    @property
    def item_names(self) -> list[str]:
        return [item.name for item in self.sitting.items]

    @cached_property
    def item_weights(self) -> Floats:
        """What one point of each item's mean rating is worth in the composite."""
        return np.array([float(part.weight) * part.multiple for part in self.parts if part.item])

    @property
    def weight_by_item(self) -> dict[str, float]:
        return dict(zip(self.item_names, self.item_weights, strict=True))

    @cached_property
    def operational(self) -> Results:
        scores = {part.name: part.scores for part in self.parts if part.item}
        return self._graded(scores, self._counting, self._as_marked)

    @cached_property
    def lacking(self) -> list[Mask]:
        return choices.lacking(self.parts, self.exam)

    @cached_property
    def forfeits(self) -> dict[int, tuple[Mask, Fraction]]:
        """By position among the parts: who gets the worst score for lack of one, and that score."""
        if not (self.exam.low_is_good and self.exam.missing_parts == "zero"):
            return {}
        lacks = choices.forfeited(self.parts, self.exam)
        return {n: (lacks[n], p.worst) for n, p in enumerate(self.parts) if p.worst is not None}

    @property
    def unmarked(self) -> Floats | float:
        """The points in each composite that come from no mark: forfeits, less any deduction."""
        points = [
            float(self.parts[n].weight * score) * who for n, (who, score) in self.forfeits.items()
        ]
        if self.sitting.deduction is not None:
            points.append(-self.exam.sign * self.sitting.deduction)
        return np.sum(points, axis=0) if points else 0.0

    @cached_property
    def _deductions(self) -> Deductions | None:
        points = self.sitting.deduction
        if points is None or not points.any():
            return None
        scored = list(self._counting)
        for n, (who, _) in self.forfeits.items():
            scored[n] = scored[n] | who
        return Deductions.of(points, self.parts, scored, self._as_marked)

    @cached_property
    def _counting(self) -> list[Mask]:
        return choices.counting(self.parts, [part.scores for part in self.parts], self.exam)

    @cached_property
    def _counted_parts(self) -> list[Part]:
        return [part.only(counts) for part, counts in zip(self.parts, self._counting, strict=True)]

    @cached_property
    def _as_marked(self) -> Composites:
        complete: Mask = np.asarray(np.any([part.count > 0 for part in self.parts], axis=0))
        if self.exam.missing_parts != "zero":
            complete &= ~np.any(self.lacking, axis=0)
        complete[self.sitting.withheld] = complete[self.sitting.waiting] = False
        composites = compose(self._counted_parts, self.exam, complete)
        for n, (who, score) in self.forfeits.items():
            composites = composites.plus(who, self.parts[n].weight * score)
        return composites

    @cached_property
    def _room(self) -> Room:
        return Room.of(self.parts, self._counting, self._counting, self._as_marked)

    def under(self, grades: GradeRules) -> "Grader":
        return replace(self, exam=replace(self.exam, grades=grades))

    def results(
        self, adjusted: Mapping[str, Floats], frozen_cuts: tuple[Fraction, ...] | None = None
    ) -> Results:
        """The results with these items' ratings adjusted, and the other items' as given."""
        if not adjusted and not frozen_cuts:
            return self.operational
        scores = {
            part.name: part.adjusted(adjusted[part.name]) if part.name in adjusted else part.scores
            for part in self.parts
            if part.item
        }
        counting, room = self._counting, self._room
        if self.exam.choices:
            counting = choices.counting(self.parts, self._every(scores), self.exam)
            room = room.or_else(Room.of(self.parts, self._counting, counting, self._as_marked))
        unrounded = self._as_marked.changed_by(self._change(scores, counting), room)
        cuts = frozen_cuts or self._cuts_before_remarks(adjusted)
        return self._graded(scores, counting, unrounded, cuts, may_reset=True)

    def _cuts_before_remarks(self, adjusted: Mapping[str, Floats]) -> tuple[Fraction, ...] | None:
        """Re-set cuts leave re-marks out, or one examinee's re-mark could move another's grade."""
        if not (self.exam.grades and self.exam.grades.keep_shares):
            return None
        before = {item.name: item.role != Role.REMARK for item in self.sitting.items}
        if all(rows.all() for rows in before.values()):
            return None
        grader = Grader(self.sitting.without_remarks(), self.exam)
        return grader.results({name: adjusted[name][before[name]] for name in adjusted}).cuts

    def change(self, results: Results, rows: Rows = slice(None)) -> Floats:
        """In these examinees' composites, before any rounding."""
        return self._change(results.scores, results.counting, rows)

    def _every(self, scores: Mapping[str, Floats]) -> list[Floats]:
        return [scores[part.name] if part.item else part.scores for part in self.parts]

    def _change(
        self, scores: Mapping[str, Floats], counting: Sequence[Mask], rows: Rows = slice(None)
    ) -> Floats:
        change = np.zeros(len(counting[0][rows]))
        for n, (part, own) in enumerate(zip(self.parts, self._every(scores), strict=True)):
            before = np.where(self._counting[n][rows], part.scores[rows], 0.0)
            change += float(part.weight) * (np.where(counting[n][rows], own[rows], 0.0) - before)
        return change

    def _graded(
        self,
        scores: Mapping[str, Floats],
        counting: Sequence[Mask],
        unrounded: Composites,
        frozen_cuts: tuple[Fraction, ...] | None = None,
        may_reset: bool = False,
    ) -> Results:
        rules = self.exam.grades
        deducted = self._deductions.taken_off(unrounded) if self._deductions else unrounded
        if rules is None:
            no_grades = np.full(len(unrounded.complete), NO_GRADE, dtype=np.int16)
            return Results(scores, counting, unrounded, deducted, deducted, (), no_grades)
        composites = deducted.rounded_to(Fraction(rules.round_to)) if rules.round_to else deducted
        cuts = frozen_cuts or tuple(map(Fraction, rules.cuts))
        if rules.keep_shares and may_reset and not frozen_cuts:
            cuts = keeping_shares(cuts, self.operational.composites, composites)
        grade = award(composites, cuts)
        return Results(scores, counting, unrounded, deducted, composites, cuts, grade)


@dataclass(frozen=True, eq=False)
class Comparison:
    """Operational grades (rows) against adjusted ones (columns). Up is to a better grade."""

    table: Ints
    sign: int

    @classmethod
    def of(cls, before: Results, after: Grades) -> "Comparison":
        size = len(before.cuts) + 2  # the first row and column, for no grade, are dropped
        cell = (before.grade.astype(np.int64) - NO_GRADE) * size + (after - NO_GRADE)
        return cls(count_by(cell, size * size).reshape(size, size)[1:, 1:], before.composites.sign)

    @property
    def graded(self) -> int:
        return int(self.table.sum())

    @property
    def direction(self) -> Ints:
        """For each cell of the table: 1 for up, −1 for down, and 0 for no change."""
        row, column = np.indices(self.table.shape)
        return np.asarray(self.sign * np.sign(column - row))

    @property
    def up(self) -> int:
        return int(self.table[self.direction > 0].sum())

    @property
    def down(self) -> int:
        return int(self.table[self.direction < 0].sum())

    @property
    def changed(self) -> int:
        return self.up + self.down

    @property
    def percent(self) -> float:
        return 100 * self.changed / self.graded if self.graded else 0.0
