"""The grades to be awarded: a scheme under the board's limits, or as frozen, then overrides."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from raterboard.core.arrays import Floats, Ints
from raterboard.core.decisions import Decisions
from raterboard.core.exam import NO_FILE, Policy
from raterboard.core.findings import Answer, InputError, SettingPlace
from raterboard.core.wording import quoted
from raterboard.grading.approval.released import Released
from raterboard.grading.cuts import NO_GRADE, Grades
from raterboard.grading.final import NOT_LOWERED
from raterboard.grading.final import Final as Final
from raterboard.grading.results import OPERATIONAL, Grader, Results
from raterboard.schemes.protocol import Adjustment
from raterboard.schemes.running import Outcome, shifted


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
        raise InputError(
            SettingPlace(NO_FILE, "policy.scheme").problem(cause, "Choose another.", (answer,))
        )
    return outcomes[policy.scheme].adjustments


def grades_by_rule(grader: Grader, results: Results, policy: Policy) -> Grades:
    """The grades of these results, or those as marked where the policy lowers none."""
    protected = (grader.operational.rise(results.grade) < 0) & policy.never_lower
    return np.where(protected, grader.operational.grade, results.grade)


def final_grades(
    grader: Grader,
    outcomes: Mapping[str, Outcome],
    policy: Policy,
    decisions: Decisions,
    released: Released | None = None,
) -> Final:
    """Applies the policy, or after approval what was `released`, and then the overrides."""
    assert (released and released.approval) is decisions.approval
    sitting = grader.sitting
    if released:
        adjusted, results = released.adjusted, released.results
    else:
        adjusted = {}
        for name, adjustment in adjustments_of(policy, outcomes).items():
            item = sitting.item(name)
            shift = limited(adjustment.shift(item), item.rater, adjustment, policy)
            adjusted[name] = shifted(item, shift)
        results = grader.results(adjusted)
    by_rule = grades_by_rule(grader, results, policy)
    protected = by_rule != results.grade
    composite, late = results.composites.values, np.zeros(len(by_rule), dtype=bool)

    labels = pd.Index(grader.labels)
    if released:
        # The record decides, whatever the sum would now give.
        who, record = released.who, released.approval.released
        late = by_rule != NO_GRADE
        late[who] = False
        by_rule[who] = labels.get_indexer(pd.Index(record["grade"]))
        composite[who] = record["composite"]
        protected[who] = record["basis"] == NOT_LOWERED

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
