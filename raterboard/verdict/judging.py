"""Whether to adjust, and by which scheme. Every threshold of the verdict is here or in
`models.joint.results`, and docs/verdict.md states them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum
from typing import Literal

import numpy as np

from raterboard.core.arrays import count_by, starts_run
from raterboard.core.caches import cached_property
from raterboard.core.decisions import Approval
from raterboard.core.sitting import Item
from raterboard.core.wording import counted, named
from raterboard.grading.results import OPERATIONAL, Comparison, Grader
from raterboard.models.joint.dealing import OVERLAP
from raterboard.models.joint.results import SIGNIFICANT, SMALL_SHARE, JointFit
from raterboard.models.support import is_adjustable
from raterboard.models.yardstick import Yardstick
from raterboard.schemes import SCHEMES
from raterboard.verdict.errors import ScoreErrors
from raterboard.verdict.held_out import HeldOut
from raterboard.verdict.second_marks import roughly, second_marks_needed

WORTH_ADJUSTING = 0.02  # of the composite's error variance, for adjusting to remove
MUST_REMOVE = 0.25  # of the rater effect's variance, for a scheme other than joint
HARMFUL = 0.002  # of the error variance, added by a scheme
UNKNOWN_SHARE = 0.25  # of σa² + σe², taken as σe² where nothing measures it
REFUTED = "The settings say that scripts were dealt at random, but the marks show otherwise. "

Kind = Literal["adjust", "negligible", "cannot tell"]


class Objection(Enum):
    """Why a scheme is unsuitable. Each value follows "It", or "Each" for several schemes."""

    NOT_RANDOM = "takes the scripts as dealt at random, and the marks show that they were not."
    FALSE_SETTING = f"{NOT_RANDOM} Correct that setting to use it."
    UNCHECKED = (
        "takes the scripts as dealt at random. The settings do not say so, and there are too few "
        "second marks to check it."
    )
    POSITION = "takes the effect of being first or second marker for the rater's own leniency."
    ADDS_EFFECT = "adds more rater effect than it removes, as far as these data show."
    PREDICTS_WORSE = (
        "is worse than no adjustment at predicting second marks that were kept from it."
    )

    def __str__(self) -> str:
        return f"It {self.value}"


@dataclass(frozen=True)
class Verdict:
    """The advice to the board. `recommended` names a scheme, or is "operational"."""

    kind: Kind
    recommended: str
    reason: str
    unsuitable: Mapping[str, Objection]  # why, by scheme
    second_marks: int | None = None  # that would settle it


@dataclass(frozen=True, eq=False)
class Case:
    """Everything that the verdict weighs."""

    yardstick: Yardstick
    grader: Grader
    errors: ScoreErrors
    held_out: HeldOut | None
    comparisons: Mapping[str, Comparison]

    def left(self, scheme: str) -> float:
        """The mean square rater effect in a composite."""
        w = self.grader.item_weights
        return float(w @ self.errors.left[scheme] @ w)

    @cached_property
    def inconsistency(self) -> float:
        w = self.grader.item_weights
        return max(float(w @ self.errors.inconsistency @ w), 0.0)

    @cached_property
    def items(self) -> list[Item]:
        """The items that count towards the composite and could be adjusted."""
        weighted = zip(self.yardstick.sitting.items, self.grader.item_weights, strict=True)
        return [item for item, weight in weighted if weight and _adjustable(item)]

    @cached_property
    def fits(self) -> dict[str, JointFit]:
        known = self.yardstick.fits
        return {item.name: known[item.name] for item in self.items if item.name in known}

    @cached_property
    def bundles(self) -> dict[tuple[str, ...], JointFit]:
        return {n: fit for n, fit in self.yardstick.bundles.items() if set(n) <= self.fits.keys()}

    @cached_property
    def error(self) -> float:
        """The mean squared error of an unadjusted composite."""
        weights = dict(zip(self.grader.item_names, self.grader.item_weights, strict=True))
        unknown = [
            weights[name] ** 2 * fit.residual_variance
            for name, fit in self.fits.items()
            if name not in self.yardstick.inconsistency
        ]
        return float(self.left(OPERATIONAL) + self.inconsistency + UNKNOWN_SHARE * sum(unknown))


def judge(case: Case) -> Verdict:
    """Adjust if the raters clearly differ by enough; else say whether they are shown not to."""
    schemes = [name for name in case.errors.left if name != OPERATIONAL]
    unsuitable = {name: why for name in schemes if (why := _objection(case, name))}
    opening = REFUTED if case.yardstick.declaration_refuted else ""
    if not case.items:
        reason = (
            "Keep the marks as they are: no item that counts was marked by two or more raters "
            "with scores that vary, so there is nothing to adjust."
        )
        return Verdict("negligible", OPERATIONAL, reason, unsuitable)

    models = [*case.fits.values(), *case.bundles.values()]
    shown = any(fit.p * len(models) < SIGNIFICANT for fit in models)
    w = case.grader.item_weights
    if shown and w @ case.errors.removable @ w >= WORTH_ADJUSTING * case.error:
        best = _best(case, [name for name in schemes if name not in unsuitable])
        return Verdict("adjust", best, opening + _adjust(case, best, bool(opening)), unsuitable)

    slight = case.left(OPERATIONAL) < SMALL_SHARE * case.error

    def settled(fit: JointFit | None) -> bool:
        return fit is not None and (fit.is_small or (shown and fit.raters_differ and slight))

    open_bundles = {
        name for names, fit in case.bundles.items() if not settled(fit) for name in names
    }
    bundled = {name for names in case.bundles for name in names}
    open_items = [
        item
        for item in case.items
        if (
            item.name in open_bundles
            if item.name in bundled
            else not settled(case.fits.get(item.name))
        )
    ]
    if not open_items:
        reason = "The raters do not differ enough to matter, so keep the marks as they are."
        return Verdict("negligible", OPERATIONAL, opening + reason, unsuitable)
    needed = _second_marks(case, open_items)
    reason = _cannot_tell(case, open_items, needed, shown and not slight, bool(opening))
    return Verdict("cannot tell", OPERATIONAL, opening + reason, unsuitable, needed)


def since_approval(verdict: Verdict, approval: Approval | None) -> Verdict:
    """Late scripts change the estimates, and so the verdict's figures, but not the record's."""
    if approval is None or approval.verdict[1] == verdict.reason:
        return verdict
    afresh = (
        "This, like each scheme's figures, is worked out afresh from all the marks now here. "
        f"The grades awarded keep the adjustments that were approved on {approval.day}."
    )
    return replace(verdict, reason=f"{verdict.reason} {afresh}")


def _adjustable(item: Item) -> bool:
    return is_adjustable(item) and bool(np.count_nonzero(count_by(item.rater[item.carried])) > 1)


def _objection(case: Case, name: str) -> Objection | None:
    yardstick, assumes = case.yardstick, SCHEMES[name].assumes_random
    declared = yardstick.sitting.dealt_at_random
    if assumes == "always" or (assumes == "if declared" and declared):
        if yardstick.dealing.against:
            return Objection.FALSE_SETTING if assumes == "if declared" else Objection.NOT_RANDOM
        checked = {test.item for test in yardstick.dealing.tests if test.source == OVERLAP}
        if not declared and any(item.name not in checked for item in case.items):
            return Objection.UNCHECKED
    positions = [effect for fit in case.fits.values() for effect in fit.positions]
    if any(effect.is_clear for effect in positions) and not SCHEMES[name].allows_for_position:
        return Objection.POSITION
    if case.fits and case.left(name) - case.left(OPERATIONAL) > HARMFUL * case.error:
        return Objection.ADDS_EFFECT
    if case.held_out and case.held_out.misses[name].low > 0:
        return Objection.PREDICTS_WORSE
    return None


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


def _adjust(case: Case, scheme: str, refuted: bool) -> str:
    effect = np.sqrt(case.left(OPERATIONAL))
    size = f"{effect:.1f}" if effect >= 0.95 else f"{effect:.2f}"
    differ = f"The raters differ, typically by {size} points in an examinee's total"
    if scheme == OPERATIONAL:
        if refuted:
            return f"{differ}: correct that setting before adjusting."
        return (
            f"{differ}, but no scheme that was run can safely remove that. Keep the marks as they "
            f"are{'' if 'joint' in case.errors.left else ', or run joint'}."
        )
    action = f'adjust with "{SCHEMES[scheme].title}" ({scheme})'
    if (moves := case.comparisons.get(scheme)) and moves.changed:
        action += (
            f", which moves {moves.changed:,} of {counted(moves.graded, 'grade')} "
            f"({moves.up:,} up and {moves.down:,} down)"
        )
    elif moves:
        action += ", although no grade moves"
    if case.yardstick.sitting.dealt_at_random and not case.yardstick.dealing.tests:
        differ = f"If scripts really were dealt at random, which cannot be checked, t{differ[1:]}"
    return f"{differ}: {action}." if refuted else f"{differ}. {action[0].upper()}{action[1:]}."


def _second_marks(case: Case, items: list[Item]) -> int:
    """Where one reading scores several criteria, one second reading serves them all."""
    sitting = case.yardstick.sitting
    needed = [second_marks_needed(item) for item in items]
    if len(items) == 1:
        return roughly(needed[0])
    readings = np.sort(np.concatenate([sitting.readings(item) for item in items]), kind="stable")
    distinct = np.count_nonzero(starts_run(readings))
    return roughly(max(*needed, int(sum(needed) * distinct / len(readings))))


def _cannot_tell(case: Case, items: list[Item], needed: int, differ: bool, refuted: bool) -> str:
    where = "" if len(items) == len(case.items) else f" on {named('item', [i.name for i in items])}"
    keep = f"These data cannot tell whether the raters differ{where}, so keep the marks as they are"
    if differ:
        keep = "The raters differ, but these data cannot tell whose marks to change, so keep them"
    more = "more " if any(item.name in case.fits for item in items) else ""
    settle = (
        f"about {needed:,} {more}second marks, with the raters paired at random, should settle it"
    )
    if needed > len(case.yardstick.sitting.examinees) * len(items):
        settle = (
            f"it would take about {needed:,} {more}second marks to settle it, "
            "which is beyond a sitting of this size"
        )
    return f"{keep}; {settle}." if refuted else f"{keep}. {settle.capitalize()}."
