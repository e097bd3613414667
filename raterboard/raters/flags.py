"""Which habits are large enough to matter, and clear after allowing for the number tested."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from raterboard.core.arrays import Floats, Mask
from raterboard.raters import thresholds
from raterboard.raters.habits import Habits

LENIENT, SEVERE, ERRATIC, NARROW, DRIFT = "lenient", "severe", "erratic", "narrow", "drift"
UNEVEN = "uneven"  # judged in `evenness/`, and only where the exam names groups


@dataclass(frozen=True, eq=False)
class Judgement:
    """By rater. A rater who is neither flagged nor cleared has too little evidence."""

    flagged: Mask
    cleared: Mask  # the 95% interval stops short of the size that matters


def judge_habits(habits: Habits, mark_sd: float, tested: int) -> Mapping[str, Judgement]:
    """`tested` counts each rater once for every item on which they are judged."""

    def clear(p: Floats) -> Mask:
        return p < thresholds.FALSE_ALARM / max(tested, 1)

    leniency, drift = habits.leniency, habits.drift
    error, spread = habits.inconsistency, habits.spread
    far, moved = thresholds.LENIENCY * mark_sd, thresholds.DRIFT * mark_sd
    usual = habits.usual_inconsistency
    wild = np.maximum(thresholds.ERRATIC * usual, np.hypot(usual, thresholds.EXTRA_ERROR * mark_sd))
    # A very accurate rater's marks also spread less, but keep their slope.
    huddled = np.maximum(spread.value, habits.slope) <= thresholds.NARROW
    return {
        LENIENT: Judgement((leniency.value >= far) & clear(leniency.p), leniency.high < far),
        SEVERE: Judgement((leniency.value <= -far) & clear(leniency.p), leniency.low > -far),
        ERRATIC: Judgement((error.value >= wild) & clear(error.p), error.high < wild),
        NARROW: Judgement(huddled & clear(spread.p), spread.low > thresholds.NARROW),
        DRIFT: Judgement(
            (np.abs(drift.value) >= moved) & clear(drift.p),
            (drift.low > -moved) & (drift.high < moved),
        ),
    }
