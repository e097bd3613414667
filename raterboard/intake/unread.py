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
from raterboard.intake.values import plain_number

CODES = (9, 88, 97, 98, 99, 99.9, 99.99, 777, 888, 997, 998, 999, 999.9, 8888, 9999, 99999, 999999)
_WORD = (
    r"(?:\pL[\pL\pN .:/'’*+−–-]{0,30}|[1-9] ?(?:\pL{1,2}|[*+−–-]|:[12])"
    r"|\d{1,2} ?[-–=:.)(] ?\pL\D{0,60})"  # a form's choice, such as "4 - Good"
)
_CODE = r"[^\pN#=]{1,20}"  # with a digit of any script, it is more likely a mistyped mark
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
    answers = tuple(_all_or_one(codes, exam))
    remedy = "Type a number such as 6.5; where there is no mark, leave it empty or type absent."
    return problems + places.fault(rest, "score", "This is not a usable number.", remedy, answers)


def means_no_mark(codes: Sequence[str | float], exam: Exam) -> Answer:
    names = listed(codes, show=lambda code: quoted(code) if isinstance(code, str) else str(code))
    label = f"{names} {'means' if len(codes) == 1 else 'mean'} that there is no mark"
    return Answer(label, {"missing_codes": [*exam.missing_codes, *codes]})


def code_answers(off_scale: pd.Series, exam: Exam) -> list[Answer]:
    """For those of these values that look like missing codes: 99, −1, or any that keeps coming."""
    values, uses = np.unique(off_scale, return_counts=True)
    is_code = np.isin(values, CODES) | ((values % 1 == 0) & ((values <= 0) | (uses >= 3)))
    codes = [plain_number(value) for value in values[is_code]]
    return _all_or_one(codes, exam) if len(codes) <= _MOST_CODES else []


def _all_or_one(codes: Sequence[str | float], exam: Exam) -> list[Answer]:
    each = [means_no_mark([code], exam) for code in codes]
    return [means_no_mark(codes, exam), *each] if len(codes) > 1 else each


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
