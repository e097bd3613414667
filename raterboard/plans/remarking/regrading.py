"""The grade that would be awarded after each re-mark that might come back.

This follows `grading/` in floating point, since millions of cases are tried. The tests add real
re-marks under every rule, and expect the same grades.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from raterboard.core.arrays import Floats, Ints, Mask
from raterboard.core.ticks import TICKS
from raterboard.grading import choices
from raterboard.grading.composites import nearest_steps
from raterboard.grading.cuts import Grades
from raterboard.grading.parts import Part
from raterboard.plans.remarking.awarding import Awarding
from raterboard.plans.remarking.readings import Reading
from raterboard.plans.remarking.rescoring import Scores, with_remark

_SLACK = 1e-8  # points: a composite on a cut must not hang on a float's last bit


class Regrader:
    """For some examinees. Parts are known by their positions, and arrays are as in `Scores`."""

    def __init__(self, awarding: Awarding, who: Ints) -> None:
        grader = awarding.grader
        self._awarding, self._who = awarding, who
        self._exam, self._parts = grader.exam, grader.parts
        self._now = [Scores.now(awarding, part, who) for part in grader.parts]
        self._composite = grader.operational.unrounded[who].values[:, None]
        self._change = grader.change(awarding.results, who)[:, None]
        self._worths, self._denominator = _worths(grader.parts, self._now)
        counting = grader.operational.counting
        self._counts = [now.count * counting[n][who, None] for n, now in enumerate(self._now)]

    def grades(self, reading: Reading, remarker: Ints, marks: Floats) -> Grades:
        """In each case. `marks` is the reading's items by examinees by cases."""
        awarding, sign = self._awarding, self._exam.sign
        after = self._rescored(reading, remarker, marks)
        marked_before, change_before, _ = self._sums({n: self._now[n] for n in after})
        marked, change, counts = self._sums(after)
        composite = self._composite + (marked - marked_before)
        worst = self._worst(counts)
        as_marked = self._grade(composite, worst, awarding.grader.operational.cuts)
        if awarding.adjusted:
            step, change = self._step(counts), self._change + (change - change_before)
            composite = composite + step * nearest_steps(change, step, sign)
        grade = self._grade(composite, worst, awarding.results.cuts)
        protected = awarding.policy.never_lower & (sign * (grade - as_marked) < 0)
        return np.where(protected, as_marked, grade)

    def _rescored(self, reading: Reading, remarker: Ints, marks: Floats) -> dict[int, Scores]:
        """The reading's parts, and the optional ones that may take their place or give it up."""
        position = self._awarding.grader.item_names.index
        after: dict[int, Scores] = {}
        for choice in self._exam.choices:
            if set(choice.items) & set(reading.names):
                rivals = [n for n, p in enumerate(self._parts) if p.item and p.name in choice.items]
                after |= {n: self._now[n] for n in rivals}
        for column, item in enumerate(reading.items):
            n, rater = position(item.name), reading.remarkers.codes_on(item, remarker)
            new = with_remark(self._awarding, self._parts[n], self._who, rater, marks[column])
            after[n] = new.only_for(reading.is_open[self._who, column], self._now[n])
        return dict(sorted(after.items()))

    def _sums(self, scores: Mapping[int, Scores]) -> tuple[Floats, Floats, dict[int, Ints]]:
        """These parts' points as marked, what adjusting adds, and the ratings that count."""
        parts = [replace(self._parts[n], count=own.count) for n, own in scores.items()]
        marked, counting = self._points(parts, [own.marked for own in scores.values()])
        adjusted = marked
        if self._awarding.adjusted:
            adjusted, _ = self._points(parts, [own.adjusted for own in scores.values()])
        counts = {n: scores[n].count * is_in for n, is_in in zip(scores, counting, strict=True)}
        return marked, adjusted - marked, counts

    def _points(self, parts: list[Part], scores: list[Floats]) -> tuple[Floats, list[Mask]]:
        counting = choices.counting(parts, np.broadcast_arrays(*scores), self._exam)
        points = (
            float(part.weight) * (own if is_in.all() else np.where(is_in, own, 0.0))
            for part, own, is_in in zip(parts, scores, counting, strict=True)
        )
        return np.asarray(sum(points)), counting

    def _step(self, new_counts: Mapping[int, Ints]) -> Floats:
        """In which each composite moves: the gcd of its parts' steps."""
        step = np.zeros((1, 1), self._worths.dtype)
        unchanged = [(n, count) for n, count in enumerate(self._counts) if n not in new_counts]
        for n, count in (*unchanged, *new_counts.items()):
            step = np.gcd(step, self._worths[n, count])
        return np.asarray(np.maximum(step, 1) / self._denominator, dtype=np.float64)

    def _worst(self, new_counts: Mapping[int, Ints]) -> Floats | None:
        """The composite at which a deduction stops; None if there is none, or no such end."""
        grader, worst = self._awarding.grader, np.zeros((1, 1))
        if grader.sitting.deduction is None:
            return None
        for n, part in enumerate(self._parts):
            if part.worst is None and part.weight:
                return None
            is_in = new_counts.get(n, self._counts[n]) > 0
            if n in grader.forfeits:
                is_in = is_in | grader.forfeits[n][0][self._who, None]
            worst = worst + float(part.weight * (part.worst or 0)) * is_in
        return worst

    def _grade(self, composite: Floats, worst: Floats | None, cuts: Sequence[Fraction]) -> Grades:
        exam, deduction = self._exam, self._awarding.grader.sitting.deduction
        if deduction is not None:
            room = np.inf if worst is None else np.maximum(exam.sign * (composite - worst), 0)
            composite = composite - exam.sign * np.minimum(deduction[self._who, None], room)
        if exam.grades and exam.grades.round_to:
            unit = np.array(float(exam.grades.round_to))
            composite = unit * nearest_steps(composite, unit, exam.sign)
        grade = np.zeros(composite.shape, dtype=np.int16)
        for cut in cuts:
            grade += composite >= float(cut) - _SLACK
        return grade


def _worths(parts: Sequence[Part], now: Sequence[Scores]) -> tuple[Ints, int]:
    """Weight × mark step ÷ ratings, by part and number of ratings, over one denominator."""
    ratings = range(1, max(int(scores.count.max()) for scores in now) + 2)
    steps = [part.weight * part.multiple * Fraction(part.step, TICKS) for part in parts]
    denominator = math.lcm(*(step.denominator for step in steps)) * math.lcm(*ratings)
    wholes = [int(step * denominator) for step in steps]
    table = [[0, *(whole // k for k in ratings)] for whole in wholes]
    return np.array(table, np.int64 if max(*wholes, denominator) < 2**62 else object), denominator
