"""The sums as they were approved, whatever marks have come since.

A sum takes two things from all the marks together: the step of the objective score, and how many
ratings are usually summed. Before format 3 an approval stored neither, but its composites show
both. They are then read from the released examinees' marks, and checked against the record.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from raterboard.core.arrays import Floats, Ints, Mask, Rows, count_by
from raterboard.core.caches import cached_property
from raterboard.core.decisions import Approval, Conventions
from raterboard.core.exam import Exam
from raterboard.core.sitting import Sitting
from raterboard.core.ticks import TICKS, mark_step, ticks
from raterboard.grading.approval.frozen import adjusted_ratings
from raterboard.grading.parts import usual_ratings
from raterboard.grading.results import Grader, Results

_COMMONEST = 300  # objective scores among which a step is looked for
_LEAST_ON_STEP = 0.1  # the share of those scores that must lie on a step for it to be tried


@dataclass(frozen=True, eq=False)
class Released:
    """Everyone's sum under an approval. Late examinees are treated as the released ones were."""

    approval: Approval
    who: Ints  # the examinee on each row of the record
    adjusted: dict[str, Floats]  # each item's ratings
    grader: Grader

    @cached_property
    def results(self) -> Results:
        return self.grader.results(self.adjusted, self.approval.cuts)

    def for_examinee(self, who: int) -> "Released":
        """Earlier versions released late grades under conventions of their own."""
        return _nearest_to_record(self, np.flatnonzero(self.who == who))

    def gaps(self, rows: Rows) -> Floats:
        """The points by which the composites on these rows of the record exceed the sums."""
        recorded = self.approval.released["composite"].to_numpy()[rows]
        return np.nan_to_num(recorded - self.results.composites[self.who[rows]].values)

    def miss(self, rows: Rows) -> float:
        return float(np.abs(self.gaps(rows)).round(9).sum())


def as_released(sitting: Sitting, exam: Exam, approval: Approval) -> Released:
    who = sitting.positions_of(approval.released["examinee"])
    is_released = np.zeros(len(sitting.examinees), dtype=bool)
    is_released[who] = True
    conventions = approval.conventions or _conventions_of(sitting, exam, is_released)
    grader = Grader(sitting, exam, conventions)
    likeliest = Released(approval, who, adjusted_ratings(sitting, approval, is_released), grader)
    return _nearest_to_record(likeliest, slice(None))


def _conventions_of(sitting: Sitting, exam: Exam, examinees: Mask) -> Conventions:
    summed = {}
    for item in sitting.items if exam.combine == "sum" else ():
        theirs = item.operational & examinees[item.examinee]
        summed[item.name] = usual_ratings(item, theirs if theirs.any() else item.operational)
    if sitting.objective is None:
        return Conventions(summed)
    scores = sitting.objective[examinees]
    return Conventions(summed, mark_step(ticks(scores[~np.isnan(scores)])))


def _nearest_to_record(best: Released, rows: Rows) -> Released:
    """Those who were ungraded at approval, or released since, can make the first guess wrong."""
    while best.approval.conventions is None and best.miss(rows):
        others = (
            replace(best, grader=replace(best.grader, conventions=conventions))
            for conventions in (*_fitted(best, rows), *_alternatives(best.grader))
        )
        nearest = min(others, key=lambda other: other.miss(rows), default=best)
        if nearest.miss(rows) >= best.miss(rows):
            break
        best = nearest
    return best


def _fitted(released: Released, rows: Rows) -> Iterator[Conventions]:
    """The numbers summed that best close the gaps, as errors on two items can hide each other."""
    grader, results, who = released.grader, released.results, released.who[rows]
    if summed := grader.conventions.summed:
        one_more = [
            np.where(counts[who], results.scores[part.name][who], 0)
            * float(part.weight)
            / part.multiple
            for part, counts in zip(grader.parts, results.counting, strict=True)
            if part.item
        ]
        more = np.linalg.lstsq(np.column_stack(one_more), released.gaps(rows), rcond=None)[0]
        numbers = np.maximum(np.rint(more + list(summed.values())), 1).astype(int).tolist()
        yield replace(grader.conventions, summed=dict(zip(summed, numbers, strict=True)))


def _alternatives(grader: Grader) -> Iterator[Conventions]:
    """Another number summed on one item or on all of them, or another objective step."""
    sitting, own, numbers = grader.sitting, grader.conventions, set()
    for name in own.summed:
        item = sitting.item(name)
        seen = {1, *np.unique(count_by(item.examinee[item.operational])).tolist()} - {0}
        numbers |= seen
        for k in sorted(seen - {own.summed[name]}):
            yield replace(own, summed={**own.summed, name: k})
    for k in sorted(numbers) if len(own.summed) > 1 else ():
        yield replace(own, summed=dict.fromkeys(own.summed, k))
    if sitting.objective is not None:
        for step in _possible_steps(ticks(sitting.objective[~np.isnan(sitting.objective)])):
            yield replace(own, objective_step=step)


def _possible_steps(marks: Ints) -> list[int]:
    """The steps that some of these marks could have shown, the likeliest first."""
    tally = pd.Series(marks).value_counts().sort_index().nlargest(_COMMONEST)
    values, counts = tally.index.to_numpy(), tally.to_numpy()
    divisors = np.append(np.gcd.outer(values, values), np.gcd.accumulate(values))
    steps = sorted({*np.unique(divisors).tolist()} - {0, TICKS}, reverse=True)
    on_step = {step: counts[values % step == 0].sum() for step in steps}
    common = [step for step in steps if on_step[step] >= _LEAST_ON_STEP * counts.sum()]
    return [TICKS, *sorted(common, key=lambda step: -on_step[step])]
