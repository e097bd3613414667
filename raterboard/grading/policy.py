"""The grades to be awarded: a scheme under the board's limits, or as frozen, then overrides."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from raterboard.core.arrays import Floats, Ints, Mask, Rows
from raterboard.core.blocks import coded
from raterboard.core.decisions import Decisions
from raterboard.core.exam import Policy
from raterboard.core.findings import Answer, InputError, Problem
from raterboard.core.wording import quoted
from raterboard.grading.approval import frozen
from raterboard.grading.cuts import NO_GRADE, Grades
from raterboard.grading.results import OPERATIONAL, Grader, Results
from raterboard.schemes.protocol import Adjustment
from raterboard.schemes.running import Outcome, shifted

AS_MARKED, ADJUSTED, NOT_LOWERED, OVERRIDDEN = "as marked", "adjusted", "not lowered", "override"


@dataclass(frozen=True, eq=False)
class Final:
    """The grades to be awarded. The arrays have an entry for each examinee."""

    grader: Grader
    policy: Policy
    adjusted: Mapping[str, Floats]  # each item's ratings
    results: Results  # what the sum gives
    composite: Floats
    by_rule: Grades  # the grade before any override
    grade: Grades
    protected: Mask  # by "never lower a grade"
    overridden: Mask
    late: Mask  # graded since the approval

    def table(self, rows: Rows = slice(None), with_overrides: bool = True) -> pd.DataFrame:
        """These examinees' ids, grades and composites, and the basis of each grade."""
        composite = self.composite[rows]
        bases = {
            OVERRIDDEN: self.overridden[rows] & with_overrides,
            "incomplete": np.isnan(composite),
            NOT_LOWERED: self.protected[rows],
            ADJUSTED: composite != self.grader.operational.composites[rows].values,
        }
        basis = np.select(list(bases.values()), range(len(bases)), len(bases))
        grade = self.grade if with_overrides else self.by_rule
        table = {
            "examinee": self.grader.sitting.examinees[rows],
            "grade": coded(self.grader.labels, grade[rows]),
            "composite": composite,
            "basis": coded([*bases, AS_MARKED], basis),
        }
        return pd.DataFrame(table, copy=False)

    def idle_overrides(self, decisions: Decisions) -> list[str]:
        """The examinees whose override names an id or a grade that is gone."""
        named = list(dict.fromkeys(override.examinee for override in decisions.overrides))
        who = self.grader.sitting.positions_of(named) if named else np.empty(0, np.int64)
        return [e for e, n in zip(named, who, strict=True) if n < 0 or not self.overridden[n]]


def limited(shift: Floats, rater: Ints, adjustment: Adjustment, policy: Policy) -> Floats:
    """Shifts of these raters' scores, within the policy's limits."""
    if policy.only_clear:
        shift = shift * (np.abs(adjustment.leniency) > adjustment.margin + 1e-9)[rater]
    return shift if policy.cap is None else np.clip(shift, -float(policy.cap), float(policy.cap))


def adjustments_of(policy: Policy, outcomes: Mapping[str, Outcome]) -> Mapping[str, Adjustment]:
    """By item, those of the policy's scheme. Raises `InputError` if it did not run."""
    if policy.scheme == OPERATIONAL:
        return {}
    if policy.scheme not in outcomes:
        cause = f"The scheme {quoted(policy.scheme)} is unknown, or these marks cannot support it."
        answer = Answer("Do not adjust", {"policy": {"scheme": OPERATIONAL}})
        raise InputError(Problem("Settings, policy.scheme", cause, "Choose another.", (answer,)))
    return outcomes[policy.scheme].adjustments


def final_grades(
    grader: Grader, outcomes: Mapping[str, Outcome], policy: Policy, decisions: Decisions
) -> Final:
    """Applies the policy, or after approval the frozen adjustments, and then the overrides."""
    sitting, approval = grader.sitting, decisions.approval
    if approval:
        adjusted = frozen.adjusted_ratings(sitting, approval)
    else:
        adjusted = {}
        for name, adjustment in adjustments_of(policy, outcomes).items():
            item = sitting.item(name)
            shift = limited(adjustment.shift(item), item.rater, adjustment, policy)
            adjusted[name] = shifted(item, shift)
    results = grader.results(adjusted, approval.cuts if approval else None)
    protected = (grader.operational.rise(results.grade) < 0) & policy.never_lower
    by_rule = np.where(protected, grader.operational.grade, results.grade)
    composite, late = results.composites.values, np.zeros(len(by_rule), dtype=bool)

    labels = pd.Index(grader.labels)
    if approval:
        # The record decides, whatever the sum would now give.
        who = sitting.positions_of(approval.released["examinee"])
        late = by_rule != NO_GRADE
        late[who] = False
        by_rule[who] = labels.get_indexer(pd.Index(approval.released["grade"]))
        composite[who] = approval.released["composite"]
        protected[who] = approval.released["basis"] == NOT_LOWERED

    grade, overridden = by_rule.copy(), np.zeros(len(by_rule), dtype=bool)
    latest = {override.examinee: override.grade for override in decisions.overrides}
    if latest:
        who = sitting.positions_of(list(latest))
        given = labels.get_indexer(pd.Index(latest.values()))
        applies = (who >= 0) & (given >= 0)
        grade[who[applies]], overridden[who[applies]] = given[applies], True
    return Final(
        grader, policy, adjusted, results, composite, by_rule, grade, protected, overridden, late
    )
