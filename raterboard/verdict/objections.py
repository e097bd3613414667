"""Why a scheme is unsuitable for a sitting."""

from enum import Enum

import numpy as np

from raterboard.core.item import Doubt, Item
from raterboard.grading.results import OPERATIONAL
from raterboard.models.joint.dealing import OVERLAP
from raterboard.schemes import SCHEMES
from raterboard.verdict.case import Case

HARMFUL = 0.002  # of the error variance, or of the grades, added by a scheme


class Objection(Enum):
    """Why a scheme is unsuitable. Each value follows "It", or "Each" for several schemes."""

    NOT_RANDOM = "takes the scripts as dealt at random, and the marks show that they were not."
    FALSE_SETTING = f"{NOT_RANDOM} Correct that setting to use it."
    UNCHECKED = (
        "takes the scripts as dealt at random. The settings do not say so, and there are too few "
        "second marks to check it."
    )
    DOUBTFUL_MARKS = "rests on second marks that may not show how the raters marked."
    POSITION = "takes the effect of being first or second marker for the rater's own leniency."
    ADDS_EFFECT = "adds more rater effect than it removes, as far as these data show."
    ADDS_WRONG_GRADES = "would make more grades wrong than it puts right."
    PREDICTS_WORSE = (
        "is worse than no adjustment at predicting second marks that were kept from it."
    )

    def __str__(self) -> str:
        return f"It {self.value}"


def objection_to(case: Case, name: str) -> Objection | None:
    """The first that holds against the scheme of this name, if any does."""
    yardstick, assumes = case.yardstick, SCHEMES[name].assumes_random
    declared = yardstick.sitting.dealt_at_random
    if assumes == "always" or (assumes == "if declared" and declared):
        if yardstick.dealing.against:
            return Objection.FALSE_SETTING if assumes == "if declared" else Objection.NOT_RANDOM
        checked = {test.item for test in yardstick.dealing.tests if test.source == OVERLAP}
        if not declared and any(item.name not in checked for item in case.items):
            return Objection.UNCHECKED
    if SCHEMES[name].trusts_second_marks and any(map(_rests_on_doubt, case.items)):
        return Objection.DOUBTFUL_MARKS
    positions = [effect for fit in case.fits.values() for effect in fit.positions]
    if any(effect.is_clear for effect in positions) and not SCHEMES[name].allows_for_position:
        return Objection.POSITION
    if case.fits and case.left(name) - case.left(OPERATIONAL) > HARMFUL * case.error:
        return Objection.ADDS_EFFECT
    tally = case.tallies.get(name)
    if case.fits and tally and -tally.gain > max(1, HARMFUL * case.comparisons[name].graded):
        return Objection.ADDS_WRONG_GRADES
    # Second marks are all within groups, so they cannot show what closing a gap between them gains.
    is_tried = not (assumes != "never" and declared and case.has_unlinked_groups)
    if is_tried and case.held_out and case.held_out.misses[name].low > 0:
        return Objection.PREDICTS_WORSE
    return None


def _rests_on_doubt(item: Item) -> bool:
    """Whether it has second marks that joint leaves out, and other schemes use."""
    return bool(np.any((item.doubt == Doubt.UNTYPICAL) | (item.doubt == Doubt.COPIED)))
