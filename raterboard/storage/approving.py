"""Overrides and approval."""

from dataclasses import replace
from datetime import date
from decimal import Decimal
from importlib.metadata import version

import numpy as np
import pandas as pd

from raterboard.analysis import Analysis
from raterboard.core.decisions import Approval, Decisions, Override
from raterboard.core.exam import Policy
from raterboard.core.findings import Problem, refuse
from raterboard.core.sitting import Item
from raterboard.core.wording import counted, quoted
from raterboard.grading.frozen import ratings_table
from raterboard.grading.parts import TICKS, Part
from raterboard.grading.policy import adjustments_of, limited
from raterboard.report import final, verdict
from raterboard.schemes.protocol import Adjustment
from raterboard.storage.review import Review, review_of

_MOST_KNOTS = 201


def with_override(
    analysis: Analysis, examinee: str, grade: str, reason: str, day: date
) -> Decisions:
    examinee, reason = examinee.strip(), " ".join(reason.split())
    labels = analysis.exam.grades.labels if analysis.exam.grades else ()
    checks = (
        (
            examinee in analysis.sitting.examinees,
            f"No examinee has the id {quoted(examinee)}.",
            "Type it as it is in the file.",
        ),
        (grade in labels, f"There is no grade {quoted(grade)}.", "Choose one of the exam's."),
        (bool(reason), "An override needs a reason.", "Give one for the record."),
    )
    refuse(Problem("Override", cause, remedy) for holds, cause, remedy in checks if not holds)
    was = (*labels, "")[analysis.final.grade[analysis.sitting.positions_of([examinee])[0]]]
    overrides = (*analysis.decisions.overrides, Override(examinee, was, grade, reason, day))
    return replace(analysis.decisions, overrides=overrides)


def approved(analysis: Analysis, name: str, day: date) -> Review:
    """The review with today's grades released, and its adjustments, steps and cuts frozen."""
    checks = (
        (bool(name.strip()), "An approval needs a name.", "Say who approves."),
        (bool(analysis.exam.grades), "There are no grades to approve.", "Set the cuts."),
        (not analysis.decisions.approval, "These grades are approved.", "Withdraw that first."),
        (
            all(finding.code != "override-idle" for finding in analysis.findings),
            "An override names an id or a grade that is gone.",
            "Undo it, or make it again.",
        ),
    )
    refuse(Problem("Approval", cause, remedy) for holds, cause, remedy in checks if not holds)
    sitting, policy = analysis.sitting, analysis.exam.policy
    adjustments = adjustments_of(policy, analysis.fit.outcomes)
    parts = {part.name: part for part in analysis.grader.parts if part.item}
    curves = [_empty("item rater", "score shift")]
    for item in map(sitting.item, adjustments):
        curves.append(_curves(item, parts[item.name], adjustments[item.name], policy))

    approval = Approval(
        name=" ".join(name.split()),
        day=day,
        version=version("raterboard"),
        verdict=(verdict.headline(analysis), analysis.verdict.reason),
        overrides=len(analysis.decisions.overrides),
        cuts=analysis.final.results.cuts,
        released=_released(analysis),
        adjusted=_adjusted(analysis),
        curves=pd.concat(curves, ignore_index=True),
        raters=final.recorded_raters(analysis),
    )
    items = {
        item: replace(
            rules, step=rules.step or max(Decimal(parts[item].step) / TICKS, Decimal("0.000001"))
        )
        for item, rules in analysis.exam.items.items()
    }
    return replace(
        review_of(analysis),
        exam=replace(analysis.exam, items=items),
        decisions=replace(analysis.decisions, approval=approval),
    )


def with_late_grades_released(analysis: Analysis, day: date) -> Review:
    """The late examinees join the record, under the same frozen adjustments."""
    decisions = analysis.decisions
    assert decisions.approval is not None
    approval = replace(
        decisions.approval,
        overrides=len(decisions.overrides),
        released=_released(analysis),
        adjusted=_adjusted(analysis),
    )
    entry = f"Released on {day}: {counted(int(analysis.final.late.sum()), 'late grade')}."
    decisions = replace(decisions, approval=approval, history=(*decisions.history, entry))
    return replace(review_of(analysis), decisions=decisions)


def withdrawn(decisions: Decisions, day: date) -> Decisions:
    assert decisions.approval is not None
    was = decisions.approval
    entry = f"The approval by {was.name} of {was.day} was withdrawn on {day}."
    return replace(decisions, approval=None, history=(*decisions.history, entry))


def _released(analysis: Analysis) -> pd.DataFrame:
    table = final.final_table(analysis, with_overrides=False).dropna(subset="grade")
    return table.reset_index(drop=True)


def _adjusted(analysis: Analysis) -> pd.DataFrame:
    tables = [_empty("item examinee rater role", "score adjusted")]
    for name, scores in analysis.final.adjusted.items():
        item = analysis.sitting.item(name)
        table = ratings_table(analysis.sitting, item).assign(item=name, adjusted=scores)
        tables.append(table[scores != item.score])
    return pd.concat(tables, ignore_index=True)


def _empty(texts: str, numbers: str) -> pd.DataFrame:
    kinds = dict.fromkeys(texts.split(), "str") | dict.fromkeys(numbers.split(), "float64")
    return pd.DataFrame(columns=list(kinds)).astype(kinds)


def _curves(item: Item, part: Part, adjustment: Adjustment, policy: Policy) -> pd.DataFrame:
    """The shift that each rater's marks get, at every step of the scale if it varies along it."""
    steps = round((item.high - item.low) * TICKS / part.step)
    knots = np.linspace(item.low, item.high, min(steps + 1, _MOST_KNOTS) if adjustment.curve else 1)
    raters = np.flatnonzero(~item.pooled)
    rater, score = np.repeat(raters, len(knots)), np.tile(knots, len(raters))
    shift = (
        adjustment.curve(rater, score) - score if adjustment.curve else -adjustment.leniency[rater]
    )
    table = {"item": item.name, "rater": pd.Index(item.raters).take(rater), "score": score}
    return pd.DataFrame(table).assign(
        shift=limited(np.nan_to_num(shift), rater, adjustment, policy)
    )
