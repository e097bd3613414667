"""Whether to adjust, and by which scheme. docs/verdict.md states every threshold."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from raterboard.assumptions.checks import Check
from raterboard.core.arrays import count_by, sum_by
from raterboard.core.days import date_in_words
from raterboard.core.decisions import Approval
from raterboard.core.item import Item
from raterboard.grading.results import OPERATIONAL
from raterboard.models.joint.results import SIGNIFICANT, SMALL_RATIO, SMALL_SHARE, JointFit
from raterboard.schemes import SCHEMES
from raterboard.verdict import reasons
from raterboard.verdict.case import Case, has_same_raters
from raterboard.verdict.objections import Objection, objection_to
from raterboard.verdict.second_marks import second_marks_needed

# The net gain in right grades that is worth adjusting for: at least one grade, and these shares.
OF_ALL_GRADES = 0.003
OF_GRADES_MOVED = 0.05
OF_ONE_RATERS_GRADES = 0.05  # which is reason enough, whatever the other two
WORTH_ADJUSTING = 0.02  # without cuts: of the composite's error variance, for adjusting to remove
MUST_REMOVE = 0.25  # of the rater effect's variance, for a scheme other than joint
WELL_KNOWN = 0.5  # of the rater effect's variance, for "adjusting would not help" to be an answer

Kind = Literal["adjust", "negligible", "cannot tell"]


@dataclass(frozen=True)
class Verdict:
    """The advice to the board. `recommended` names a scheme, or is "operational"."""

    kind: Kind
    recommended: str
    reason: str
    unsuitable: Mapping[str, Objection]  # why, by scheme
    second_marks: int | None = None  # that would settle it


def judge(case: Case) -> Verdict:
    """Adjust if the raters clearly differ and wrong grades would fall. Else say why not."""
    objections = {name: objection_to(case, name) for name in case.results if name != OPERATIONAL}
    unsuitable = {name: why for name, why in objections.items() if why}
    suitable = [name for name in objections if name not in unsuitable]

    def verdict(
        kind: Kind, reason: str, scheme: str = OPERATIONAL, needed: int | None = None
    ) -> Verdict:
        return Verdict(kind, scheme, reasons.in_context(case, reason), unsuitable, needed)

    items = [item for item in case.items if not has_same_raters(item)]
    if not items and case.has_uncompared_raters:
        return verdict("cannot tell", reasons.UNCOMPARED)
    if not items:
        return verdict(
            "negligible", reasons.SAME_RATERS if case.items else reasons.nothing_to_adjust(case)
        )

    names = {item.name for item in items}
    models = [fit for name, fit in case.fits.items() if name in names]
    models += [fit for members, fit in case.bundles.items() if names.intersection(members)]
    differ = any(fit.p * len(models) < SIGNIFICANT for fit in models)
    if differ:
        best = _best(case, suitable)
        if best != OPERATIONAL and _helps(case, best):
            return verdict("adjust", reasons.adjust(case, best), best)
        could_be_run = "joint" not in case.results or case.yardstick.declaration_refuted
        if could_be_run and _improves_composites(case):
            return verdict("adjust", reasons.no_safe_scheme(case))

    obstacles = [c for c in case.checks if c.seen and c.assumption.obstacle and c.item in names]
    is_no_use = differ and _is_no_use(case, unsuitable)
    open_items = _open_items(case, items, obstacles, is_no_use)
    if not open_items:
        is_alike = all(map(_is_alike, models))
        return verdict("negligible", reasons.alike(case) if is_alike else reasons.no_gain(case))
    needed = second_marks_needed(case.yardstick.sitting, open_items)
    reason = reasons.cannot_tell(case, open_items, obstacles, needed, differ and not is_no_use)
    return verdict("cannot tell", reason, needed=needed)


def with_note_on_approval(
    verdict: Verdict, approval: Approval | None, has_same_fit: bool
) -> Verdict:
    """Late scripts change the verdict's figures, but not the record's."""
    if approval is None or approval.verdict[1] == verdict.reason:
        return verdict
    basis = "This, like each scheme's figures, is worked out afresh from all the marks now here."
    if has_same_fit:
        basis = "The counts of grades take in the late scripts, and the leniencies do not."
    day = date_in_words(approval.day)
    kept = f"The grades awarded keep the adjustments that were approved on {day}."
    return replace(verdict, reason=f"{verdict.reason} {basis} {kept}")


def _best(case: Case, suitable: list[str]) -> str:
    if "joint" in suitable:
        return "joint"
    declared = case.yardstick.sitting.dealt_at_random
    candidates = [
        name
        for name in suitable
        if not SCHEMES[name].pulls_to_middle
        and (declared or SCHEMES[name].assumes_random != "always")
        and case.left(name) <= (1 - MUST_REMOVE) * case.left(OPERATIONAL)
    ]
    return min(candidates, key=lambda name: round(case.left(name), 9), default=OPERATIONAL)


def _helps(case: Case, scheme: str) -> bool:
    """In grades as awarded, for the sitting or for one rater's examinees; or else in composites."""
    if scheme not in case.tallies or case.truth is None:
        return _improves_composites(case)
    tally, graded = case.tallies[scheme], case.comparisons[scheme].graded
    if tally.gain < 1:
        return False
    if tally.gain >= max(OF_ALL_GRADES * graded, OF_GRADES_MOVED * tally.moved):
        return True
    before, after = (case.truth.risk(case.results[name].grade) for name in (OPERATIONAL, scheme))
    gain = np.nan_to_num(before - after)
    for name, fit in case.fits.items():
        item = case.yardstick.sitting.item(name)
        rater, examinee = item.rater[item.carried], item.examinee[item.carried]
        own_gain = sum_by(rater, gain[examinee], len(item.raters))[fit.unlike]
        own_grades = count_by(rater, len(item.raters))[fit.unlike]
        is_clear = own_gain >= np.maximum(OF_ONE_RATERS_GRADES * own_grades, 1)
        # Nor may the other examinees lose most of what this rater's gain.
        if np.any(is_clear & (tally.gain >= own_gain / 2)):
            return True
    return False


def _improves_composites(case: Case) -> bool:
    one_stands_out = any(fit.raters_differ and len(fit.unlike) for fit in case.fits.values())
    return one_stands_out or case.removable >= WORTH_ADJUSTING * case.error


def _is_no_use(case: Case, unsuitable: Mapping[str, Objection]) -> bool:
    """Of raters who differ: is their effect slight, or well known and yet no use taking off?"""
    if case.left(OPERATIONAL) < SMALL_SHARE * case.error:
        return True
    is_known = case.removable >= WELL_KNOWN * case.left(OPERATIONAL)
    is_sound = unsuitable.get("joint") in (None, Objection.ADDS_WRONG_GRADES)
    return is_known and is_sound and "joint" in case.tallies


def _open_items(
    case: Case, items: list[Item], obstacles: list[Check], is_no_use: bool
) -> list[Item]:
    """The items on which some rater, or some group, has not been cleared."""

    def is_settled(fit: JointFit | None) -> bool:
        if fit is None or len(fit.unjudged):
            return False
        return (fit.is_small and not len(fit.unlike)) or (fit.raters_differ and is_no_use)

    # A leniency too slight to see on each criterion can add up, so criteria go by their total.
    fits = case.fits | {name: fit for names, fit in case.bundles.items() for name in names}
    blocked = {check.item for check in obstacles}
    return [item for item in items if item.name in blocked or not is_settled(fits.get(item.name))]


def _is_alike(fit: JointFit) -> bool:
    is_slight = fit.variances.leniency < SMALL_RATIO * fit.noise
    return not len(fit.unlike) and (is_slight or not fit.raters_differ)
