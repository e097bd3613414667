"""One rater's habits on one item, in words that suit both the board and the rater."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from raterboard.core.arrays import Mask
from raterboard.core.wording import counted
from raterboard.raters import flags
from raterboard.raters.evenness.words import for_rater, of_rater
from raterboard.raters.habits import MOST_RATERS, too_many_raters
from raterboard.raters.profiles import Profiles
from raterboard.raters.thresholds import LEAST_ESSAYS, NARROW
from raterboard.raters.typical import LEAST_RATERS, Measure
from raterboard.watching.alerts import Alert

NO_CONCERN, NOT_ENOUGH = "No concern", "Not enough evidence"
OPEN_ALERT, NOT_FLAGGED = "Open alert", "Not flagged"
_WHY_NO_FLAG = {
    NO_CONCERN: "The gap is too small to matter.",
    NOT_ENOUGH: "The gap is not both large and sure enough to call a habit.",
}


@dataclass(frozen=True)
class Habit:
    title: str
    flags: tuple[str, ...]
    sentence: Callable[[Profiles, int], str | None]  # None where there is no estimate
    discreet: Callable[[Profiles, int], str | None] | None = None  # if the rater may see less


@dataclass(frozen=True)
class Comment:
    habit: str
    assessment: str
    text: str


def comments(found: Profiles, rater: int, *, to_rater: bool = False) -> list[Comment]:
    """For each habit that has an estimate. What is said `to_rater` has no detail of examinees."""
    said = []
    for habit in HABITS:
        sentence = habit.discreet if to_rater and habit.discreet else habit.sentence
        if text := sentence(found, rater):
            judged = _assessment(found, rater, habit.flags)
            if judged in _WHY_NO_FLAG and _differs(found, rater, habit.flags):
                text = f"{text} {_WHY_NO_FLAG[judged]}"
            said.append(Comment(habit.title, judged, text))
    return said


def _differs(found: Profiles, rater: int, among: tuple[str, ...]) -> bool:
    """The habit's interval leaves out the typical rater's figure, on the side of a fault."""
    own = found.habits
    apart = {
        flags.LENIENT: own.leniency.low[rater] > 0,
        flags.SEVERE: own.leniency.high[rater] < 0,
        flags.ERRATIC: own.inconsistency.low[rater] > own.usual_inconsistency[rater],
        flags.NARROW: own.spread.high[rater] < 1,
        flags.DRIFT: own.drift.low[rater] > 0 or own.drift.high[rater] < 0,
    }
    return any(apart.get(flag, False) for flag in among)


def assessment(found: Profiles, rater: int) -> str:
    """Over all the habits."""
    overall = _assessment(found, rater, tuple(found.judgements))
    return OPEN_ALERT if overall == NOT_FLAGGED else overall


def cleared(found: Profiles) -> Mask:
    """Of every habit."""
    return np.asarray(np.all([_cleared(found, flag) for flag in found.judgements], axis=0))


def _cleared(found: Profiles, flag: str) -> Mask:
    """Marks with no dates are cleared without a test of drift."""
    own = found.judgements[flag].cleared
    return own | np.isnan(found.habits.drift.value) if flag == flags.DRIFT else own


def open_alerts(found: Profiles, rater: int) -> list[Alert]:
    return found.alerts.get(found.item.raters[rater], [])


def flagged(found: Profiles) -> Mask:
    return np.asarray(np.any([each.flagged for each in found.judgements.values()], axis=0))


def basis(found: Profiles, rater: int) -> str:
    """What the profile rests on, and why any habit has no estimate."""
    essays, habits = int(found.essays[rater]), found.habits
    if found.item.pooled[rater]:
        return "This code stands for several people, so it is not judged."
    text = f"{counted(essays, 'essay')} could be compared with another mark."
    if essays < LEAST_ESSAYS:
        what = "anything but leniency" if _known(habits.leniency, rater) else "a rater"
        return f"{text} It takes {LEAST_ESSAYS} to judge {what}."
    if too_many_raters(found.marks):
        return f"{text} Raters are not judged on an item that has more than {MOST_RATERS:,}."
    if not _known(habits.inconsistency, rater):
        return (
            f"{text} To tell whose marks are out of line takes marks that vary, and "
            f"{LEAST_RATERS} linked raters who each have {LEAST_ESSAYS} such essays, not counting "
            "any who use too little of the scale."
        )
    if not _known(habits.drift, rater):
        return f"{text} There are too few dates to test for drift."
    return text


def _assessment(found: Profiles, rater: int, among: tuple[str, ...]) -> str:
    if raised := [flag for flag in among if found.judgements[flag].flagged[rater]]:
        return ", ".join(raised).capitalize()
    # An average over all their days must not clear a rater who is out of line now.
    if alerts := open_alerts(found, rater):
        is_about = any(a.kind in among and a.item == found.item.name for a in alerts)
        return OPEN_ALERT if is_about else NOT_FLAGGED
    # Nor must an average over all their examinees clear one who is out of line on some.
    if flags.UNEVEN in found.judgements and found.judgements[flags.UNEVEN].flagged[rater]:
        return NOT_FLAGGED
    return NO_CONCERN if all(_cleared(found, flag)[rater] for flag in among) else NOT_ENOUGH


def _known(measure: Measure, rater: int) -> bool:
    return bool(np.isfinite(measure.value[rater]))


def _interval(measure: Measure, rater: int, form: str = "+z.2f") -> str:
    return f"(95% interval {measure.low[rater]:{form}} to {measure.high[rater]:{form}})"


def _leniency(found: Profiles, rater: int) -> str | None:
    leniency = found.habits.leniency
    if not _known(leniency, rater):
        return None
    points = leniency.value[rater]
    where = "on essays dealt at random" if found.at_random else "on the same essays"
    way = "lower than" if points < 0 else "higher than"
    if found.item.sign < 0:
        way = "more severe (higher) than" if points < 0 else "more generous (lower) than"
    gap = f"{abs(points):.2f} points {way}"
    gap = gap if abs(points) >= 0.005 else "level with"
    return f"Marks were {gap} the typical rater's {where} {_interval(leniency, rater)}."


def _spread(found: Profiles, rater: int) -> str | None:
    spread = found.habits.spread
    if not _known(spread, rater):
        return None
    text = (
        f"Marks were spread {spread.value[rater]:.0%} as widely as the typical rater's on the "
        f"same essays {_interval(spread, rater, '.0%')}."
    )
    if spread.high[rater] < 1 and spread.value[rater] <= NARROW < found.habits.slope[rater]:
        return f"{text} That may come of marking steadily, not of shunning high and low marks."
    return text


def _inconsistency(found: Profiles, rater: int) -> str | None:
    error = found.habits.inconsistency
    if not _known(error, rater):
        return None
    amount = f"about {error.value[rater]:.2f} points either way {_interval(error, rater, '.2f')}"
    if error.low[rater] == 0:  # a partner's errors can hide all of this rater's
        amount = f"up to {error.high[rater]:.2f} points either way (the top of the 95% interval)"
    usual = found.habits.usual_inconsistency[rater]
    return f"Marks strayed {amount}; the typical rater's, {usual:.2f}."


def _drift(found: Profiles, rater: int) -> str | None:
    drift = found.habits.drift
    if not _known(drift, rater):
        return None
    points = drift.value[rater]
    moved = f"{'fell' if points < 0 else 'rose'} {abs(points):.2f} points"
    if found.item.sign < 0:
        way = "more severe (higher)" if points < 0 else "more generous (lower)"
        moved = f"became {abs(points):.2f} points {way}"
    moved = moved if abs(points) >= 0.005 else "held level"
    return f"Over the marking, marks {moved} against the typical rater's {_interval(drift, rater)}."


LENIENCY = Habit("Leniency", (flags.LENIENT, flags.SEVERE), _leniency)
HABITS = (
    LENIENCY,
    Habit("Inconsistency", (flags.ERRATIC,), _inconsistency),
    Habit("Spread", (flags.NARROW,), _spread),
    Habit("Drift", (flags.DRIFT,), _drift),
    Habit("Even treatment", (flags.UNEVEN,), of_rater, for_rater),
)
