"""How a re-mark would be graded: under the board's policy, or one that it might adopt."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from raterboard.analysis import Analysis
from raterboard.core.arrays import Floats, Ints, Mask
from raterboard.core.decisions import Approval
from raterboard.core.exam import Policy
from raterboard.core.item import Item
from raterboard.grading.approval.frozen import along_curves
from raterboard.grading.cuts import NO_GRADE, Grades
from raterboard.grading.policy import adjustments_of, limited
from raterboard.grading.results import Grader, Results
from raterboard.plans.remarking.remarkers import NOBODY
from raterboard.schemes.protocol import Adjustment


@dataclass(frozen=True, eq=False)
class Awarding:
    """How grades are awarded, and what they are before any further re-mark."""

    grader: Grader
    policy: Policy
    approval: Approval | None  # whose frozen shifts then stand in for the adjustments
    adjustments: Mapping[str, Adjustment]
    adjusted: Mapping[str, Floats]  # each item's ratings
    results: Results
    grade: Grades
    can_move: Mask  # the grade is neither overridden nor released

    @classmethod
    def of(cls, analysis: Analysis, scheme: str | None = None) -> "Awarding":
        """Under the board's own policy, or else under this scheme with no limits."""
        final, approval = analysis.final, analysis.decisions.approval
        policy = final.policy if scheme is None else Policy(scheme)
        adjustments = {} if approval else adjustments_of(policy, analysis.fit.outcomes)
        adjusted, results, grade = final.adjusted, final.results, final.grade
        if scheme is not None:
            adjusted = {name: adjustment.adjusted for name, adjustment in adjustments.items()}
            results, grade = analysis.results[scheme], analysis.results[scheme].grade
        can_move = (grade != NO_GRADE) & ~final.overridden & (final.late if approval else True)
        grader = analysis.grader
        return cls(grader, policy, approval, adjustments, adjusted, results, grade, can_move)

    def shift(self, item: Item, rater: Ints, marks: Floats) -> Floats:
        """Of marks that these raters might give (raters by cases), within the policy's limits."""
        each, score = np.repeat(rater, marks.shape[1]), marks.ravel()
        k = item.usual_operational
        if self.approval:
            curves = self.approval.curves[self.approval.curves["item"] == item.name]
            shift = along_curves(replace(item, rater=each, score=score), curves, k)
        else:
            adjustment = self.adjustments[item.name]
            shift = limited(adjustment.shift_of(each, score, k), each, adjustment, self.policy)
        return np.where(rater[:, None] == NOBODY, 0.0, shift.reshape(marks.shape))
