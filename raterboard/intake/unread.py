"""What to say of score cells that hold no number: letters, codes, percentages or slips."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from raterboard.core.arrays import Mask
from raterboard.core.exam import Exam
from raterboard.core.findings import Answer, Problem
from raterboard.core.wording import listed, quoted
from raterboard.intake.letters import MOST_LETTERS, ask_about_letters, in_an_order
from raterboard.intake.marks import Places
from raterboard.intake.scores import Scores, keys_for

_WORD = r"(?:\pL[\pL\pN .:/'’*+−–-]{0,30}|[1-9] ?(?:\pL{1,2}|[*+−–-]|:[12]))"
_CODE = r"[^0-9#=]{1,20}"  # with a digit it is more likely a mistyped mark
_MOST_CODES = 4
_WHERE = ["item"], ["table", "column"]  # letters may be the rule on an item, or in a column
_PERCENTAGES = Answer("They are marks: 55% is 55", {"percentages": True})


def about_unread(rows: pd.DataFrame, read: Scores, exam: Exam, places: Places) -> list[Problem]:
    """`rows` still hold their scores as text."""
    if not read.unreadable.any():
        return []
    is_letter = _letters(rows, read, exam)
    problems = ask_about_letters(rows[is_letter], exam, places) if is_letter.any() else []
    rest = rows[read.unreadable & ~is_letter]
    percent = rest["score"].str.fullmatch(r"[0-9]+([.,][0-9]+)? ?%")
    cause = "This is a percentage, and other marks are not."
    remedy = "Write them all alike, or say that the sign makes no difference."
    problems += places.fault(rest[percent], "score", cause, remedy, (_PERCENTAGES,))

    rest = rest[~percent]
    texts = rest["score"][rest["score"].str.fullmatch(_CODE)]
    codes = texts[~keys_for(texts).duplicated()].head(_MOST_CODES).tolist()
    groups = [[code] for code in codes]
    answers = tuple(means_no_mark(each, exam) for each in [codes] * (len(codes) > 1) + groups)
    remedy = "Type a number such as 6.5; where there is no mark, leave it empty or type absent."
    return problems + places.fault(rest, "score", "This is not a usable number.", remedy, answers)


def means_no_mark(codes: Sequence[str | float], exam: Exam) -> Answer:
    names = listed(codes, show=lambda code: quoted(code) if isinstance(code, str) else str(code))
    label = f"{names} {'means' if len(codes) == 1 else 'mean'} that there is no mark"
    return Answer(label, {"missing_codes": [*exam.missing_codes, *codes]})


def with_codes_together(problems: Sequence[Problem], exam: Exam) -> tuple[Problem, ...]:
    """Where several questions are likeliest about missing codes, one answer settles them all.

    An exam file can have only one list of them.
    """
    likely = {
        n: problem.answers[0].settings["missing_codes"][len(exam.missing_codes) :]
        for n, problem in enumerate(problems)
        if problem.answers and list(problem.answers[0].settings) == ["missing_codes"]
    }
    together = means_no_mark(list(dict.fromkeys(c for own in likely.values() for c in own)), exam)
    return tuple(
        replace(each, answers=(together, *each.answers))
        if n in likely and each.answers[0] != together
        else each
        for n, each in enumerate(problems)
    )


def _letters(rows: pd.DataFrame, read: Scores, exam: Exam) -> Mask:
    """Unread words on items that are marked in words, apart from those that fit no scale."""
    wordy = read.unreadable & rows["score"].str.fullmatch(_WORD).to_numpy()
    filled = read.unreadable | ~np.isnan(read.values)
    counts = pd.DataFrame({"words": wordy | read.lettered, "filled": filled}, rows.index)
    shares = [counts.groupby([rows[key] for key in by]).transform("sum") for by in _WHERE]
    mostly = [(share["words"] > np.maximum(share["filled"] / 2, 1)).to_numpy() for share in shares]
    wordy &= np.any(mostly, axis=0)
    texts = rows["score"][wordy].unique().tolist()
    if not texts or keys_for(texts).nunique() > MOST_LETTERS:
        return np.zeros(len(rows), dtype=bool)
    if "bc" in keys_for(texts).tolist():  # where BC is a mark, AB is one too and no absence
        texts += rows["score"][rows["score"].str.lower() == "ab"].unique().tolist()
    known = [*exam.letters, *texts]
    ordered = in_an_order(known)
    if len(ordered) > len(known) / 2:
        texts = [text for text in texts if text in ordered]
    return (wordy | read.absent) & rows["score"].isin(texts).to_numpy()
