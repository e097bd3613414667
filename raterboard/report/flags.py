"""The raters whom a chief examiner should speak to."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from raterboard.analysis import Analysis
from raterboard.core.wording import counted, listed
from raterboard.raters import flags
from raterboard.raters.evenness.words import SHARED_BIAS
from raterboard.raters.habits import too_many_raters
from raterboard.raters.untested import untested_sentence
from raterboard.report.habits import HABITS, NO_CONCERN, NOT_ENOUGH, OPEN_ALERT, assessment, flagged

NONE_FLAGGED = "No rater is flagged."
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
    """A row for each rater, item and flag."""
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


def flagged_sentence(flags_of_each: Sequence[Collection[str]], sign: int) -> str:
    """How many raters are flagged and for what, from each rater's flags; empty if none is."""
    raised = sum(map(bool, flags_of_each))
    if not raised:
        return ""
    kinds = {
        words: count
        for flag, words in kinds_of_flag(sign).items()
        if (count := sum(flag in own for own in flags_of_each))
    }
    who = f"{counted(raised, 'rater')} {'is' if raised == 1 else 'are'} flagged"
    if len(kinds) == 1:
        return f"{who} {listed(kinds)}."
    if sum(kinds.values()) > raised:
        who += " on several counts" if raised == 1 else ", some on several counts"
    return f"{who}: {listed((f'{n:,} {words}' for words, n in kinds.items()), len(kinds))}."


def unflagged_sentences(sound: int, unsure: int, everyone: int) -> list[str]:
    """From the numbers of raters who are cleared, who are neither that nor flagged, and in all."""
    parts = []
    if sound:
        parts.append(f"There is no concern about {counted(sound, 'rater')}.")
    if unsure:
        parts.append(f"For {counted(unsure, 'rater')} the marks cannot show if a flag is due.")
    if 2 * unsure > everyone:
        parts.append("More second marks or seeds would tell.")
    return parts


def flag_sentence(analysis: Analysis, item: str) -> str:
    """On one item."""
    every = analysis.profiles()
    found = every[item]
    assessments = Counter(assessment(found, r) for r in np.flatnonzero(found.item.judged).tolist())
    flags_of_each = [
        [flag for flag, judgement in found.judgements.items() if judgement.flagged[rater]]
        for rater in np.flatnonzero(flagged(found))
    ]
    parts = [flagged_sentence(flags_of_each, found.item.sign) or NONE_FLAGGED]
    if alerted := assessments[OPEN_ALERT]:
        parts.append(f"There is an open alert, though no flag, on {counted(alerted, 'rater')}.")
    sound = assessments[NO_CONCERN]
    if too_many_raters(found.marks):
        parts.append(untested_sentence([item]))
    else:
        parts += unflagged_sentences(sound, assessments[NOT_ENOUGH], assessments.total())
        if (sound or flags_of_each) and np.isnan(found.habits.drift.value).all():
            parts.append("There are too few dates to test for drift.")
    if flags.UNEVEN in found.judgements:
        parts.append(SHARED_BIAS)
    if others := sum(bool(flagged(each).any()) for each in every.values() if each is not found):
        parts.append(f"There are flags on {counted(others, 'other item')}.")
    return " ".join(parts)
