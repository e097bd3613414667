"""The raters whom a chief examiner should speak to."""

from collections import Counter

import numpy as np
import pandas as pd

from raterboard.analysis import Analysis
from raterboard.core.wording import counted, listed
from raterboard.raters import flags
from raterboard.raters.evenness.words import SHARED_BIAS
from raterboard.report.habits import HABITS, NO_CONCERN, NOT_ENOUGH, OPEN_ALERT, assessment, flagged

_PLAINLY = {
    flags.LENIENT: "for marking high",
    flags.SEVERE: "for marking low",
    flags.ERRATIC: "for erratic marks",
    flags.NARROW: "for using too little of the scale",
    flags.DRIFT: "for drifting",
    flags.UNEVEN: "for treating a group differently",
}
_WHERE_LOW_IS_GOOD = {flags.LENIENT: "for generous marks", flags.SEVERE: "for severe marks"}


def kinds_of_flag(sign: int) -> dict[str, str]:
    """What each flag is for, in words that follow "flagged". `sign` is the exam's."""
    return _PLAINLY if sign > 0 else _PLAINLY | _WHERE_LOW_IS_GOOD


def flag_table(analysis: Analysis) -> pd.DataFrame:
    """`flags.csv`."""
    rows = [
        (found.item.raters[rater], item, flag, habit.sentence(found, rater))
        for item, found in analysis.profiles().items()
        for habit in HABITS
        for flag in habit.flags
        if flag in found.judgements
        for rater in np.flatnonzero(found.judgements[flag].flagged).tolist()
    ]
    table = pd.DataFrame(rows, columns=["rater", "item", "flag", "text"], dtype="str")
    return table.sort_values("rater", kind="stable", ignore_index=True)


def flag_sentence(analysis: Analysis, item: str) -> str:
    every = analysis.profiles()
    found = every[item]
    assessments = Counter(assessment(found, r) for r in np.flatnonzero(found.item.judged).tolist())
    plainly = kinds_of_flag(found.item.sign)
    counts = {plainly[flag]: int(each.flagged.sum()) for flag, each in found.judgements.items()}
    kinds = {words: f"{count:,} {words}" for words, count in counts.items() if count}
    raised = int(flagged(found).sum())
    parts = ["No rater is flagged."]
    if raised:
        verb = "is" if raised == 1 else "are"
        why = f" {listed(kinds)}" if len(kinds) == 1 else f": {listed(kinds.values())}"
        parts = [f"{counted(raised, 'rater')} {verb} flagged{why}."]
    if alerted := assessments[OPEN_ALERT]:
        parts.append(f"There is an open alert, though no flag, on {counted(alerted, 'rater')}.")
    if sound := assessments[NO_CONCERN]:
        parts.append(f"There is no concern about {counted(sound, 'rater')}.")
    if unsure := assessments[NOT_ENOUGH]:
        parts.append(f"For {counted(unsure, 'rater')} the marks cannot show if a flag is due.")
    if unsure > sound + raised:
        parts.append("More second marks or seeds would tell.")
    if (sound or raised) and np.isnan(found.habits.drift.value).all():
        parts.append("There are too few dates to test for drift.")
    if flags.UNEVEN in found.judgements:
        parts.append(SHARED_BIAS)
    if others := sum(bool(flagged(each).any()) for each in every.values() if each is not found):
        parts.append(f"There are flags on {counted(others, 'other item')}.")
    return " ".join(parts)
