"""Overriding grades, reviewing and approving them, and releasing late ones."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from importlib.metadata import version

import numpy as np
import pandas as pd

from raterboard.core.blocks import as_text
from raterboard.core.decisions import Approval, Conventions, Decisions, Override, SecondSignature
from raterboard.core.exam import Policy
from raterboard.core.findings import InputError, Problem, refuse
from raterboard.core.item import Item
from raterboard.core.ticks import TICKS
from raterboard.core.wording import quoted
from raterboard.grading.approval.fingerprint import fingerprint
from raterboard.grading.approval.frozen import ratings_table
from raterboard.grading.approval.late import marks_of
from raterboard.grading.cuts import NO_GRADE
from raterboard.grading.parts import Part
from raterboard.grading.policy import Final, adjustments_of, limited
from raterboard.schemes.protocol import Adjustment
from raterboard.schemes.running import Outcome

_MOST_KNOTS = 201
_COUNTS = range(1, 6)  # of an essay's operational ratings, where the shift depends on that


def with_override(
    final: Final, decisions: Decisions, examinee: str, grade: str, reason: str, day: date
) -> Decisions:
    """The decisions with one examinee's grade set by the board."""
    examinee, reason = examinee.strip(), " ".join(reason.split())
    sitting, labels = final.grader.sitting, final.grader.labels
    _require(
        "Override",
        (
            examinee in sitting.examinees,
            f"No examinee has the id {quoted(examinee)}.",
            "Type it as it is in the file.",
        ),
        (grade in labels, "An override needs one of the exam's grades.", "Choose the new grade."),
        (bool(reason), "An override needs a reason.", "Give one for the record."),
    )
    was = (*labels, "")[final.grade[sitting.positions_of([examinee])[0]]]
    override = Override(examinee, was, grade, reason, day)
    return replace(decisions, overrides=(*decisions.overrides, override))


def fingerprint_of(final: Final, decisions: Decisions) -> str:
    """Of the grades as they would be approved now."""
    return fingerprint(_released(final), decisions.overrides)


def second_signature(
    final: Final, decisions: Decisions, name: str, comment: str, day: date
) -> SecondSignature:
    """A second person's review of today's grades."""
    name, comment = " ".join(name.split()), " ".join(comment.split())
    _require(
        "Review",
        (bool(name), "A review needs a name.", "Say who reviewed the grades."),
        (bool(comment), "A review needs a comment.", "Say what you checked, for the record."),
        (bool(final.grader.labels), "There are no grades to review.", "Set the cuts."),
        (not decisions.approval, "These grades are approved.", "A review comes before that."),
    )
    return SecondSignature(name, day, comment, fingerprint_of(final, decisions))


def without_stale_signature(final: Final, decisions: Decisions) -> Decisions:
    """A review is of certain grades, and a later release of Raterboard may work out others."""
    signature = decisions.second_signature
    if signature is None or decisions.approval:
        return decisions
    stands = signature.fingerprint == fingerprint_of(final, decisions)
    return decisions if stands else replace(decisions, second_signature=None)


def approve(
    final: Final,
    decisions: Decisions,
    outcomes: Mapping[str, Outcome],
    name: str,
    day: date,
    verdict: tuple[str, str],
    raters: pd.DataFrame,
    digest: str,
) -> Decisions:
    """Releases today's grades, and freezes the adjustments and cuts behind them.

    The `verdict` (its headline and reason), the table of `raters` and the `digest` of the marks
    that were fitted are kept for the record.
    """
    _require(
        "Approval",
        (bool(name.strip()), "An approval needs a name.", "Say who approves."),
        (bool(final.grader.labels), "There are no grades to approve.", "Set the cuts."),
        (not decisions.approval, "These grades are approved.", "Withdraw that first."),
        (
            not final.idle_overrides(decisions),
            "An override names an id or a grade that is gone.",
            "Undo it, or make it again.",
        ),
    )
    adjustments = adjustments_of(final.policy, outcomes)
    curves = [
        _curves(part.item, part, adjustments[part.name], final.policy)
        for part in final.grader.parts
        if part.item and part.name in adjustments
    ]
    released = _released(final)
    approval = Approval(
        name=" ".join(name.split()),
        day=day,
        version=version("raterboard"),
        verdict=verdict,
        overrides=len(decisions.overrides),
        cuts=final.results.cuts,
        released=released,
        adjusted=_adjusted(final),
        curves=pd.concat([_empty("item rater", "count score shift"), *curves], ignore_index=True),
        raters=raters,
        fingerprint=fingerprint(released, decisions.overrides),
        conventions=_conventions(final),
        digest=digest,
        ungraded=marks_of(final.grader.sitting, final.by_rule == NO_GRADE),
        released_late=released[["examinee"]].head(0),
    )
    return replace(decisions, approval=approval)


def release_late(final: Final, decisions: Decisions) -> Decisions:
    """The late examinees join the record, under the same frozen adjustments."""
    assert decisions.approval is not None
    if not decisions.approval.is_intact:  # a new fingerprint would hide that
        cause = "The approved grades no longer match their fingerprint."
        raise InputError(Problem("Approval", cause, "Use another copy, or approve them afresh."))
    released = _released(final)
    late = pd.DataFrame({"examinee": final.grader.sitting.examinees[final.late]})
    approval = replace(
        decisions.approval,
        released_late=pd.concat([decisions.approval.released_late, late], ignore_index=True),
        overrides=len(decisions.overrides),
        released=released,
        adjusted=_adjusted(final),
        fingerprint=fingerprint(released, decisions.overrides),
    )
    return replace(decisions, approval=approval)


def withdrawn(decisions: Decisions) -> Decisions:
    """The decisions without their approval, and without the review that led to it."""
    return replace(decisions, approval=None, second_signature=None)


def _require(place: str, *checks: tuple[bool, str, str]) -> None:
    """Each check is what must hold, and the cause and the remedy if it does not."""
    refuse(Problem(place, cause, remedy) for holds, cause, remedy in checks if not holds)


def _conventions(final: Final) -> Conventions:
    parts = final.grader.parts
    summed = {p.name: p.multiple for p in parts if p.item and final.grader.exam.combine == "sum"}
    steps = {part.name: part.step for part in parts if part.item}
    return Conventions(summed, next((part.step for part in parts if not part.item), None), steps)


def _released(final: Final) -> pd.DataFrame:
    table = as_text(final.table(with_overrides=False)).dropna(subset="grade")
    return table.reset_index(drop=True)


def _adjusted(final: Final) -> pd.DataFrame:
    tables = [_empty("item examinee rater role", "score adjusted")]
    for name, scores in final.adjusted.items():
        item = final.grader.sitting.item(name)
        table = ratings_table(final.grader.sitting, item).assign(item=name, adjusted=scores)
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
    counts = sorted({*_COUNTS, item.usual_operational}) if adjustment.varies_with_count else [1]
    k, rater, score = (each.ravel() for each in np.meshgrid(counts, raters, knots, indexing="ij"))
    shift = limited(adjustment.shift_of(rater, score, k), rater, adjustment, policy)
    table = {"item": item.name, "rater": pd.Index(item.raters).take(rater), "count": k * 1.0}
    return pd.DataFrame(table).assign(score=score, shift=shift)
