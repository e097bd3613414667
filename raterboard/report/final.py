"""The grades to be awarded, whom the policy moves, and the record of what was decided."""

from dataclasses import replace

import numpy as np
import pandas as pd

from raterboard.analysis import Analysis
from raterboard.core.arrays import Ints, count_by
from raterboard.core.blocks import Blocks, as_text, coded, slices
from raterboard.core.decisions import NO_DECISIONS
from raterboard.core.wording import counted, in_points, number
from raterboard.grading import policy as policies
from raterboard.grading.cuts import NO_GRADE, Grades
from raterboard.grading.results import OPERATIONAL, Comparison
from raterboard.report import details, raters
from raterboard.report.summary import about_up, scheme_label, suitable_schemes

NO_CENTRE = "(none given)"
RATER_COLUMNS = ["item", "scheme", "rater", "reading", "leniency", "low", "high", "n"]


def labelled(analysis: Analysis, grade: Grades) -> pd.Categorical:
    """Grades as the exam's labels; empty for no grade."""
    return coded(analysis.grader.labels, grade)


def final_blocks(analysis: Analysis) -> Blocks:
    """`final_grades.csv`: the plain table for a results system."""
    sitting, marked = analysis.sitting, analysis.grader.operational.grade
    own = sitting.details.set_axis(details.headings(sitting), axis="columns")
    for rows in slices(len(sitting.examinees)):
        table = analysis.final.table(rows).assign(as_marked=labelled(analysis, marked[rows]))
        for heading, cells in own.items():
            table[heading] = cells.array[rows]
        if sitting.deduction is not None:
            table["deduction"] = sitting.deduction[rows]
        yield table


def policy_sentence(analysis: Analysis) -> str:
    scheme = analysis.exam.policy.scheme
    opening = "With no adjustment" if scheme == OPERATIONAL else f"Under {scheme_label(scheme)}"
    if not analysis.exam.grades:
        return f"{opening} there are composites, but no grades: no cuts are set."
    moves = Comparison.of(analysis.grader.operational, analysis.final.grade)
    if not moves.changed:
        return f"{opening}, all {counted(moves.graded, 'grade')} stand as marked."
    return (
        f"{opening}, {moves.changed:,} of {counted(moves.graded, 'grade')} differ from those as "
        f"marked: {moves.up:,} up and {moves.down:,} down.{about_up(analysis)}"
    )


def policy_facts(analysis: Analysis) -> dict[str, str]:
    policy, grades = analysis.exam.policy, analysis.exam.grades
    facts = {"Scheme": scheme_label(policy.scheme)}
    if policy.scheme != OPERATIONAL:
        worsened = "made worse" if analysis.exam.low_is_good else "lowered"
        facts |= {
            "Largest adjustment to a mark": "No cap"
            if policy.cap is None
            else in_points(policy.cap),
            "Raters adjusted": "Only those whose interval excludes zero"
            if policy.only_clear
            else "All",
            f"A grade may be {worsened}": "No" if policy.never_lower else "Yes",
            "Cuts re-set to keep grade shares": "Yes" if grades and grades.keep_shares else "No",
        }
    if analysis.exam.low_is_good:
        facts["Direction of the scale"] = "Low is good: a lower composite earns a better grade"
    if grades:
        cuts = zip(grades.labels[1:], analysis.final.results.cuts, strict=True)
        facts["Cuts"] = ", ".join(f"{label} from {number(float(cut))}" for label, cut in cuts)
    return facts


def each_limit(analysis: Analysis) -> pd.DataFrame:
    """The grades that move as the policy's limits are added, one after another."""
    chosen, grades = analysis.exam.policy, analysis.exam.grades
    assert grades is not None
    policy = replace(chosen, cap=None, only_clear=False, never_lower=False)
    grader = analysis.grader.under(replace(grades, keep_shares=False))
    steps = {"The scheme alone": (grader, policy)}
    if chosen.cap is not None:
        policy = replace(policy, cap=chosen.cap)
        steps["With the cap"] = grader, policy
    if chosen.only_clear:
        policy = replace(policy, only_clear=True)
        steps["With clear raters only"] = grader, policy
    if grades.keep_shares:
        steps["With the cuts re-set"] = analysis.grader, policy
    if chosen.never_lower:
        steps["With no grade lowered"] = analysis.grader, chosen
    rows = []
    for step, (own, limits) in steps.items() if len(steps) > 1 else ():
        grade = policies.final_grades(own, analysis.fit.outcomes, limits, NO_DECISIONS).grade
        moves = Comparison.of(analysis.grader.operational, grade)
        row = {"step": step, "up": moves.up, "down": moves.down}
        truth = analysis.true_composites
        rows.append(row | {"wrong_grades": truth.tally(grade).wrong} if truth else row)
    return pd.DataFrame(rows)


def _moves_by(analysis: Analysis, group: Ints, size: int) -> pd.DataFrame:
    before = analysis.results[OPERATIONAL]
    rise = before.rise(analysis.final.grade)
    kinds = {"examinees": before.grade != NO_GRADE, "up": rise > 0, "down": rise < 0}
    return pd.DataFrame({kind: count_by(group[rows], size) for kind, rows in kinds.items()})


def by_grade(analysis: Analysis) -> pd.DataFrame:
    """For each grade as marked, the best first: who goes up and down under the policy."""
    assert analysis.exam.grades is not None
    labels, after = analysis.exam.grades.labels, analysis.final.grade
    table = _moves_by(analysis, analysis.results[OPERATIONAL].grade.astype(np.int64), len(labels))
    table.insert(0, "operational_grade", list(labels))
    holding = np.bincount(after[after != NO_GRADE], minlength=len(labels))
    return table.assign(finally_holding=holding)[:: -analysis.exam.sign]


def by_centre(analysis: Analysis) -> pd.DataFrame:
    """The centres with the largest net move first; empty if centres are not known."""
    sitting = analysis.sitting
    if sitting.centre is None:
        return pd.DataFrame()
    table = _moves_by(analysis, sitting.centre, len(sitting.centres))
    table.insert(0, "centre", [name or NO_CENTRE for name in sitting.centres])
    table = table[table["examinees"] > 0]
    table = table.assign(net_percent=100 * (table["up"] - table["down"]) / table["examinees"])
    net = (table["up"] - table["down"]).abs().to_numpy()
    return table.take(np.argsort(-net, kind="stable"))


def movers(analysis: Analysis) -> pd.DataFrame:
    """The examinees whose final grade is not the one as marked."""
    before = analysis.results[OPERATIONAL]
    who = np.flatnonzero(analysis.final.grade != before.grade)
    table = analysis.final.table(who)
    moved = {
        "examinee": table["examinee"],
        "operational_grade": labelled(analysis, before.grade[who]),
        "final_grade": table["grade"],
        "operational_composite": before.composites[who].values,
        "final_composite": table["composite"],
        "basis": table["basis"],
    }
    return as_text(pd.DataFrame(moved))


def overrides(analysis: Analysis) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "examinee": o.examinee,
            "from": o.was,
            "to": o.grade,
            "reason": o.reason,
            "date": str(o.day),
        }
        for o in analysis.decisions.overrides
    )


def recorded_raters(analysis: Analysis) -> pd.DataFrame:
    """The estimates behind the policy; with no adjustment, those of the best suitable scheme."""
    if analysis.decisions.approval:
        return analysis.decisions.approval.raters
    scheme = analysis.exam.policy.scheme
    shown = suitable_schemes(analysis)[:1] if scheme == OPERATIONAL else [scheme]
    return raters.estimates(analysis.fit, shown).reindex(columns=RATER_COLUMNS)
