"""What further marking would buy, and what the re-marks changed."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from raterboard.analysis import Analysis
from raterboard.core.blocks import as_text
from raterboard.core.caches import once
from raterboard.core.item import Role
from raterboard.core.wording import counted
from raterboard.grading.cuts import NO_GRADE
from raterboard.grading.policy import grades_by_rule
from raterboard.grading.results import OPERATIONAL
from raterboard.plans import remarking
from raterboard.plans.allocation import Allocation
from raterboard.plans.links import Repair
from raterboard.report.final import labelled


def remark_sentence(analysis: Analysis, listing: pd.DataFrame) -> str:
    """What the list should achieve, and what it leaves out."""
    sitting = analysis.sitting
    if listing.empty:
        text = "No re-mark is expected to put a grade right."
    else:
        everyone = float(pd.Series(remarking.risk(analysis)).sum())
        up, down = remarking.expected_moves(analysis, len(listing))
        how = "replaces" if analysis.exam.remarks == "replace" else "is combined with"
        text = (
            f"The {counted(len(listing), 'script')} listed should put right about "
            f"{listing['gain'].sum():,.0f} of the {everyone:,.0f} grades that are likely to be "
            f"wrong, net of any made wrong. Each re-mark {how} the earlier marks, so that about "
            f"{counted(round(up), 'grade')} should go up and {down:,.0f} down."
        )
        if max(up, down) > 2 * min(up, down) + 5:
            text += " The list takes the likeliest errors, and does not balance the two ways."
    if len(listing) and analysis.final.policy.scheme == OPERATIONAL != analysis.verdict.recommended:
        text += (
            " If you mean to adjust, adopt the scheme first: many of these re-marks would mend the "
            "same grades, and leave adjusting little to gain."
        )
    if (listing["item"] == "").any():
        text += " Where no item is named, the re-marker scores all the criteria in one reading."
    if protected := int(analysis.final.protected[sitting.positions_of(listing["examinee"])].sum()):
        text += (
            f" For {protected:,} of those listed the policy has kept a grade that adjusting would "
            "lower, and a re-mark may yet lower it."
        )
    has_agreed = any((item.role == Role.AGREED).any() for item in sitting.items)
    if has_agreed and analysis.exam.remarks != "replace":
        text += (
            " Essays with an agreed mark are left out, as it would stand after a re-mark. To list "
            "them, let a re-mark replace the earlier marks in the settings."
        )
    return text


@once
def effect_of_remarks(analysis: Analysis) -> pd.DataFrame:
    """Each re-marked essay, with the examinee's grade without any re-marks, and with them.

    The `gain` is the examinee's: how much likelier the grade now is to be right, if that is known.
    """
    sitting, final = analysis.sitting, analysis.final
    remarked = {item.name: item.role == Role.REMARK for item in sitting.items}
    if not any(rows.any() for rows in remarked.values()):
        return pd.DataFrame()
    grader = replace(analysis.grader, sitting=sitting.without_remarks())
    adjusted = {name: scores[~remarked[name]] for name, scores in final.adjusted.items()}
    was = grades_by_rule(grader, grader.results(adjusted, final.results.cuts), final.policy)
    rise = np.where(
        was == NO_GRADE, final.by_rule - was, analysis.exam.sign * (final.by_rule - was)
    )
    truth, gain = analysis.true_composites, np.full(len(was), np.nan)
    if truth and analysis.exam.grades:
        gain = np.where(was == NO_GRADE, np.nan, truth.risk(was) - truth.risk(final.by_rule))
    tables, went = [], np.array(["down", "", "up"])[np.sign(rise) + 1]
    for item in sitting.items:
        who = item.examinee[remarked[item.name]]
        table = {
            "examinee": sitting.examinees.take(who),
            "item": item.name,
            "score_before": grader.operational.scores[item.name][who],
            "remark": item.score[remarked[item.name]],
            "score_now": analysis.results[OPERATIONAL].scores[item.name][who],
            "grade_before": labelled(analysis, was[who]),
            "grade_now": labelled(analysis, final.by_rule[who]),
            "grade_went": went[who],
            "gain": gain[who],
        }
        tables.append(pd.DataFrame(table))
    by_examinee = as_text(pd.concat(tables)).sort_values("examinee", kind="stable")
    return by_examinee.sort_values("grade_went", ascending=False, kind="stable")


def remarks_sentence(table: pd.DataFrame) -> str:
    """Sums up `effect_of_remarks`."""
    examinees = table.drop_duplicates("examinee")
    went = examinees["grade_went"]
    whose = f" for {counted(len(examinees), 'examinee')}" if len(examinees) < len(table) else ""
    text = (
        f"With {counted(len(table), 're-mark')} in{whose}, "
        f"{counted(int((went == 'up').sum()), 'grade')} went up and "
        f"{int((went == 'down').sum()):,} down."
    )
    if net := round(examinees["gain"].sum()):
        fewer = "fewer" if net > 0 else "more"
        text += f" That should leave about {counted(abs(net), f'{fewer} wrong grade')}."
    return text


def repair_sentence(repair: Repair, inconsistency: float | None) -> str:
    def error(size: float) -> str:
        if inconsistency is None:
            return f"{size:.2f} times a single mark's error"
        return f"{size * inconsistency**0.5:.2f} points"

    if not repair.scripts:
        linked = repair.groups == 1
        return (
            f"The links need no mending: leniency is typically known to {error(repair.before[0])}."
            if linked
            else "There are too few scripts to link these raters."
        )
    text = f"{counted(repair.scripts, 'second mark')} would mend the links."
    if repair.groups > 1:
        first = "The first joins" if repair.groups == 2 else f"The first {repair.groups - 1:,} join"
        text += f" {first} the {repair.groups:,} groups of raters."
    if math.isinf(repair.after[0]):
        return f"{text} Some raters have too few scripts to be joined."
    was = "" if math.isinf(repair.before[0]) else f", down from {error(repair.before[0])}"
    return (
        f"{text} From shared essays alone, leniency would then typically be known to "
        f"{error(repair.after[0])}{was}, and at worst to {error(repair.after[1])}."
    )


def allocation_sentence(plan: Allocation) -> str:
    why = ", which is more than was asked for, but the fewest that link everyone"
    return (
        f"Each rater marks about {plan.workload:,.0f} scripts, dealt at random, and "
        f"{plan.second_marks:,} are marked twice{why if plan.raised else ''}."
    )
