"""The verdict's reason, in one or two sentences. Each states the cause that really decided it."""

import numpy as np

from raterboard.assumptions.checks import Check, what_was_seen
from raterboard.assumptions.far_out import CHECKED_ENOUGH
from raterboard.assumptions.levels import ONE_LEVEL
from raterboard.core.item import Doubt, Item, Role
from raterboard.core.wording import counted, named
from raterboard.grading.results import OPERATIONAL
from raterboard.models.joint.choosing import NoFit
from raterboard.models.joint.dealing import OVERLAP
from raterboard.schemes import SCHEMES
from raterboard.verdict.case import Case
from raterboard.verdict.second_marks import SCORED_TOGETHER, readings_per_mark, scripts_to_read
from raterboard.verdict.standing_out import who_stands_out

SAME_RATERS = (
    "Every examinee had the same raters, so any leniency is the same for everyone and puts nobody "
    "at a disadvantage. Keep the marks as they are."
)
UNCOMPARED = (
    "These data cannot tell whether the raters differ, because they marked different optional "
    "items or share a pooled code, so keep the marks as they are. Raters can be compared only "
    "under their own names, and on the same item."
)
_REFUTED = "The settings say that scripts were dealt at random, but the marks show otherwise."


def in_context(case: Case, reason: str) -> str:
    return f"{_REFUTED} {reason}" if case.yardstick.declaration_refuted else reason


def nothing_to_adjust(case: Case) -> str:
    sitting = case.yardstick.sitting
    why = "each item that counts has one rater, has only one score, or may not be adjusted"
    if sitting.rater_count == 1 and not any(item.pooled.any() for item in sitting.items):
        why = "one rater marked everything"
    elif not sitting.rater_count:
        why = "no mark names its rater"
    return f"Keep the marks as they are: {why}, so there is nothing to adjust."


def adjust(case: Case, scheme: str) -> str:
    action = f'Adjust with "{SCHEMES[scheme].title}" ({scheme})'
    if moves := case.comparisons.get(scheme):
        action += (
            f", which moves {moves.changed:,} of {counted(moves.graded, 'grade')} "
            f"({moves.up:,} up and {moves.down:,} down)"
        )
    if scheme in case.tallies and case.truth and case.truth.is_measured:
        tally = case.tallies[scheme]
        right, wrong = round(tally.put_right), round(tally.made_wrong)
        action += f" and should put about {right:,} of them right and make {wrong:,} wrong"
    yardstick = case.yardstick
    sources = {test.source for test in yardstick.dealing.tests}
    if case.has_unlinked_groups:
        sources.discard(OVERLAP)
    if yardstick.sitting.dealt_at_random and not sources and not yardstick.declaration_refuted:
        action += ", if scripts really were dealt at random, which cannot be checked"
    return f"{_how_they_differ(case)}. {action}."


def no_safe_scheme(case: Case) -> str:
    if case.yardstick.declaration_refuted:
        return f"{_how_they_differ(case)}: correct that setting before adjusting."
    return (
        f"{_how_they_differ(case)}, but no scheme that was run can safely remove that. Keep the "
        "marks as they are, or run joint."
    )


def alike(case: Case) -> str:
    """The raters are said not to differ only as far as the marks show it."""
    keep = "so keep the marks as they are"
    caveats = [
        check.assumption.caveat for check in case.checks if check.seen and check.item in case.fits
    ]
    if caveat := next(filter(None, caveats), None):
        return (
            f"On average the raters are equally lenient, {keep}. But {caveat}, which adjusting "
            "cannot mend."
        )
    if any(fit.has_batches and fit.ratings.split for fit in case.fits.values()):
        return (
            f"Raters who share scripts are alike, and their groups' averages are too, {keep}. "
            "Only scripts marked across the groups could show that their standards are the same."
        )
    text = f"The raters do not differ enough to matter, {keep}."
    if any(fit.has_batches and fit.ratings.only_seeds for fit in case.fits.values()):
        return f"{text} That rests on the seeds, and holds if raters marked them like any script."
    return text


def no_gain(case: Case) -> str:
    tally = None if case.yardstick.declaration_refuted else case.tallies.get("joint")
    if tally is None:
        why = "that is too little of the marking error for adjusting to help"
    elif not tally.moved:
        why = "adjusting would move no grade"
    elif tally.gain >= 1:
        moved = counted(tally.moved, "grade")
        why = f"adjusting would move {moved} for a net gain of only about {tally.gain:,.0f}"
    else:
        many = "more wrong than" if tally.gain <= -1 else "about as many wrong as"
        why = f"adjusting would move {counted(tally.moved, 'grade')} and make {many} it puts right"
    return f"{_how_they_differ(case)}. Keep the marks as they are, since {why}."


def cannot_tell(
    case: Case, items: list[Item], obstacles: list[Check], needed: int, differ: bool
) -> str:
    """`needed` is the number of second marks that would settle it."""
    keep = "so keep the marks as they are"
    unknown = f"These data cannot tell whether the raters differ{_where(case, items)}"
    if gaps := [check for check in obstacles if check.assumption in (ONE_LEVEL, CHECKED_ENOUGH)]:
        seen = what_was_seen(gaps[:1], name_items=len(case.items) > 1)
        return f"{seen} These data cannot tell whether that is leniency or ability, {keep}."
    if obstacles:
        failed = obstacles[0].assumption
        return f"{unknown}, because {failed.obstacle}, {keep}. {failed.remedy}"

    if differ:
        doubt = "The raters differ, but these data cannot tell whose marks to change"
    else:
        doubt = f"{unknown}{_for_want_of(case, items)}"
    more = "more " if any(item.name in case.fits for item in items) else ""
    sitting = case.yardstick.sitting
    if needed > scripts_to_read(sitting, items):
        return f"{doubt}, {keep}. Even one more mark for every script might not settle it."
    unit = "readings" if readings_per_mark(sitting, items) <= SCORED_TOGETHER else "marks"
    return (
        f"{doubt}, {keep}. About {needed:,} {more}second {unit}, with the raters paired at random, "
        "should settle it."
    )


def _for_want_of(case: Case, items: list[Item]) -> str:
    """What the first of the open items lacks, if that is more than a number of second marks."""
    item = items[0]
    if fit := case.fits.get(item.name):
        if len(fit.unjudged):
            alone = [item.raters[rater] for rater in fit.unjudged]
            return f", because nobody else marked any script of {named('rater', alone, 3)}"
        if len(fit.unlike):
            return f", in particular {named('rater', [item.raters[r] for r in fit.unlike], 3)}"
    elif np.any((item.role == Role.REMARK) | (item.doubt == Doubt.CHOSEN)):
        return ", because the only second marks were asked for on account of the result"
    elif case.yardstick.why_no_fit[item.name] is NoFit.UNLINKED:
        return ", because without second marks a lenient rater looks like one with able examinees"
    return ""


def _where(case: Case, items: list[Item]) -> str:
    return "" if len(items) == len(case.items) else f" on {named('item', [i.name for i in items])}"


def _how_they_differ(case: Case) -> str:
    """The typical effect on a composite, and the raters who are furthest out."""
    effect = np.sqrt(case.left(OPERATIONAL))
    size = f"{effect:.1f}" if effect >= 0.95 else f"{effect:.2f}"
    text = f"The raters differ, typically by {size} points in an examinee's total"
    who = who_stands_out(case)
    return f"{text}, and {who}" if who else text
