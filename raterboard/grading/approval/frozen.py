"""What an approval holds fixed: released marks, the adjustments, and the settings."""

from dataclasses import replace

import numpy as np
import pandas as pd

from raterboard.core.arrays import Floats, Ints, Mask
from raterboard.core.decisions import Approval, Decisions
from raterboard.core.exam import Exam, Policy, without_stale_reason
from raterboard.core.findings import InputError, Problem
from raterboard.core.item import ROLE_NAMES, Item
from raterboard.core.sitting import Sitting
from raterboard.intake.exam_file import exam_settings
from raterboard.intake.held_back import hold_back
from raterboard.intake.late_rules import for_late_marks
from raterboard.intake.marks import Marks
from raterboard.intake.settling import under_item_names
from raterboard.intake.values import spellings_of, squeezed
from raterboard.schemes.running import shifted

KEY = ["examinee", "rater", "role", "score"]


def without_changes_to_released(marks: Marks, approval: Approval) -> Marks:
    """What arrives for an examinee whose grade is out is set aside, with a finding."""
    return hold_back(marks, approval.released["examinee"])


def ratings_table(sitting: Sitting, item: Item) -> pd.DataFrame:
    """What identifies each rating, however the sitting is numbered."""
    return pd.DataFrame(
        {
            "examinee": sitting.examinees.take(item.examinee),
            "rater": pd.Index(list(map(squeezed, item.raters)), dtype="str").take(item.rater),
            "role": pd.Index(ROLE_NAMES).take(item.role),
            "score": item.score,
        }
    )


def adjusted_ratings(sitting: Sitting, approval: Approval, released: Mask) -> dict[str, Floats]:
    """By item: released ratings as they were recorded, and late ones under the frozen shifts."""
    adjusted = {}
    for item in sitting.items:
        curves = approval.curves[approval.curves["item"] == item.name]
        if len(curves):
            own = _as_recorded(sitting, item, approval)
            # Late scripts are treated as the released ones were, even if full marks were adjusted.
            full = item.full_going_by(item.sampled & released[item.examinee])
            stay_full = full & np.isnan(own[full & released[item.examinee]]).all()
            shift = along_curves(item, curves, item.operational_on_essay())
            late = shifted(item, shift, stay_full)
            was = np.where(np.isnan(own), item.score, own)
            adjusted[item.name] = np.where(released[item.examinee], was, late)
    return adjusted


def _as_recorded(sitting: Sitting, item: Item, approval: Approval) -> Floats:
    """Each rating's adjusted score in the record; NaN if it has none. Codes match far more quickly
    than names."""
    recorded = approval.adjusted[approval.adjusted["item"] == item.name]
    raters = pd.Index(list(map(squeezed, item.raters)), dtype="str")
    theirs = {
        "examinee": sitting.positions_of(recorded["examinee"]),
        "rater": _codes(recorded["rater"], raters),
        "role": _codes(recorded["role"], pd.Index(ROLE_NAMES, dtype="str")),
        "score": recorded["score"].to_numpy(),
        "adjusted": recorded["adjusted"].to_numpy(),
    }
    ours = pd.DataFrame({key: getattr(item, key) for key in KEY})
    return ours.merge(pd.DataFrame(theirs).drop_duplicates(KEY), "left", KEY)["adjusted"].to_numpy()


def _codes(names: pd.Series, known: pd.Index) -> Ints:
    code, distinct = spellings_of(names)
    return np.append(known.get_indexer(pd.Index(distinct)), -1)[code]


def along_curves(item: Item, curves: pd.DataFrame, k: Ints | int) -> Floats:
    """Each rating's shift, on the curves whose count of operational ratings is nearest to `k`."""
    counts, shift = np.unique(curves["count"]), np.zeros(len(item.score))
    nearest = np.searchsorted((counts[:-1] + counts[1:]) / 2, k)
    for n, count in enumerate(counts):
        if np.any(is_own := nearest == n):
            shift = np.where(is_own, _along(item, curves[curves["count"] == count]), shift)
    return shift


def _along(item: Item, curves: pd.DataFrame) -> Floats:
    """Each rating's shift, between its rater's knots. A rater who came later has none."""
    table = curves.assign(rater=curves["rater"].map(squeezed))
    table = table.pivot(index="rater", columns="score", values="shift")
    shifts = table.reindex(list(map(squeezed, item.raters))).fillna(0).to_numpy()
    knots = table.columns.to_numpy(float)
    along = np.interp(item.score, knots, np.arange(len(knots)))
    below, above = (shifts[item.rater, end(along).astype(np.int64)] for end in (np.floor, np.ceil))
    return np.asarray(below + (above - below) * (along % 1))


def settings_beside(saved: Exam, decisions: Decisions, given: Exam) -> Exam:
    """New settings replace a review's, though they keep its policy unless they state another.

    Once it is approved, they may only say how to read late files, and which groups to test.
    """
    if decisions.approval is None:
        policy = saved.policy if given.policy == Policy() else given.policy
        return without_stale_reason(saved, replace(given, policy=policy))
    # Late files that are here already must be read as they were.
    is_within = saved.files.ids_within_centres or given.files.ids_within_centres
    columns = {**saved.files.columns, **given.files.columns}
    files = replace(given.files, ids_within_centres=is_within, columns=columns)
    kept = replace(for_late_marks(saved, given), files=files)
    kept = replace(kept, groups=given.groups or saved.groups)
    given = _without_confirmations(given, saved)
    stated, frozen = exam_settings(under_item_names(given, list(saved.items))), exam_settings(kept)
    if not _among(stated, frozen):
        cause = "These grades are approved, so their settings are frozen, and these differ."
        raise InputError(Problem(given.source, cause, "Leave them out, or withdraw the approval."))
    return kept


def _without_confirmations(given: Exam, saved: Exam) -> Exam:
    """An answer that the settings are right as they are changes none of them."""
    if given.low_is_good is False and not saved.low_is_good:
        given = replace(given, low_is_good=None)
    return replace(given, grades=given.grades and replace(given.grades, confirmed_cuts=()))


def _among(stated: object, frozen: object) -> bool:
    if isinstance(stated, dict) and isinstance(frozen, dict):
        return all(key in frozen and _among(value, frozen[key]) for key, value in stated.items())
    return stated == frozen
