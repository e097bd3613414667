"""Rows that repeat a rating, and second marks that came with no role."""

import numpy as np
import pandas as pd

from raterboard.core.arrays import Mask, starts_run
from raterboard.core.exam import Exam
from raterboard.core.findings import Answer, Finding, InputError, Problem, refuse
from raterboard.core.item import Role
from raterboard.core.wording import counted, listed, number, quoted
from raterboard.intake.marks import Marks, Places

_ESSAY = ["item", "examinee"]
_RATING = [*_ESSAY, "rater", "role"]
_ANSWERS = (
    Answer("Keep the last", {"repeats": "last"}),
    Answer("Keep the first", {"repeats": "first"}),
    Answer("Keep both", {"repeats": "both"}),
)


def _key(rows: pd.DataFrame, columns: list[str]) -> pd.Series:
    """One integer for each combination, which is far quicker to compare than the columns."""
    key = np.zeros(len(rows), dtype=np.int64)
    for name in columns:
        codes = (rows[name] if name == "role" else rows[name].cat.codes).to_numpy()
        key = key * (int(codes.max(initial=0)) + 1) + codes
    return pd.Series(key, rows.index)


def repeats_a_standard(rows: pd.DataFrame, places: Places) -> Mask:
    """A seed's definitive mark may stand on the row of each of its raters, and is still one."""
    repeats = np.zeros(len(rows), dtype=bool)
    if tables := [n for n, layout in enumerate(places.layouts) if layout.standards]:
        own = (rows["table"].isin(tables) & (rows["role"] == Role.DEFINITIVE)).to_numpy()
        repeats[own] = rows[own].duplicated(["table", *_RATING, "score"])
    return repeats


def settle_repeats(marks: Marks, exam: Exam) -> tuple[pd.DataFrame, list[Finding]]:
    """The ratings without the rows that repeat another. A pooled rater may rate an essay twice."""
    ratings, places = marks.ratings, marks.places
    pooled = ratings["rater"].isin(marks.raters_among(exam.pooled_raters))
    keys = _key(ratings, _RATING)
    ordered_keys = np.sort(keys)  # far quicker than hashing them
    repeated = ratings[keys.isin(ordered_keys[~starts_run(ordered_keys)]) & ~pooled]
    differ = repeated["score"].groupby(_key(repeated, _RATING)).transform("nunique") > 1
    conflicts = repeated[differ]
    findings = []
    superseded = conflicts.iloc[:0]
    if len(conflicts):
        if exam.repeats is None:
            raise InputError(_conflict(conflicts, marks))
        if exam.repeats != "both":
            ordered = _in_time_order(conflicts, _RATING, marks)
            superseded = ordered[ordered.duplicated(_RATING, keep=exam.repeats)]
        kept = "Both were" if exam.repeats == "both" else f"The {exam.repeats} was"
        text = (
            f"A rater gave one essay differing scores ({places.of(conflicts)}). "
            f"{kept} kept, as the settings say."
        )
        findings.append(Finding("repeats-settled", text))

    remaining = repeated.drop(superseded.index)
    # Under "both", the same score on another day is a rating of its own.
    same = [*_RATING, "score", *(["date"] if exam.repeats == "both" else [])]
    copies = remaining[remaining.duplicated(same)]
    # An agreed or final mark may well stand on the row of each of its essay's raters.
    unexpected = copies[(copies["rater"] != "") | (copies["role"] == Role.OPERATIONAL)]
    if len(unexpected):
        text = (
            f"Set aside {counted(len(unexpected), 'rating')} that exactly repeated another "
            f"({places.of(unexpected)}). Each rating counts once."
        )
        findings.append(Finding("exact-duplicates", text))
    dropped = superseded.index.union(copies.index)
    return (ratings.drop(dropped) if len(dropped) else ratings), findings


def second_marks_question(exam: Exam, marks: Marks) -> list[Problem]:
    """Where only some essays have a second rating and nothing says what it is, ask.

    It has to be answered before there can be grades. Until then, an essay's marks are averaged.
    """
    if exam.combine or exam.second_marks:
        return []
    ratings = marks.ratings
    if not _are_unlabelled(ratings, marks).any():
        return []
    # The second marks of an essay that was settled otherwise decide nothing.
    essay = _key(ratings, _ESSAY)
    settled = essay.isin(essay[ratings["role"].isin([Role.AGREED, Role.FINAL])])
    settled |= ratings["examinee"].isin(marks.withheld)
    settled |= ratings["item"].isin(_approved_with_second_marks(marks))
    ratings = ratings[(ratings["role"] == Role.OPERATIONAL) & ~settled]
    if exam.repeats != "both":
        pooled = ratings["rater"].isin(marks.raters_among(exam.pooled_raters))
        ratings = ratings[~_key(ratings, _RATING).duplicated() | pooled]
    essay = essay[ratings.index]
    all_twice = essay.duplicated(keep=False).groupby(ratings["item"]).transform("all")
    is_open = essay.duplicated() & ~all_twice & _are_unlabelled(ratings, marks)
    unclear = ratings[essay.isin(essay[is_open])]
    if unclear.empty:
        return []
    essay = essay[unclear.index]
    answers = (
        Answer("They count: average each essay's marks", {"combine": "mean"}),
        Answer("They are checks: only each essay's first mark counts", {"second_marks": "check"}),
    )
    cause = (
        f"Only some essays have a second rating ({counted(essay.nunique(), 'essay')}, "
        "of which this is the first), and the files do not say what it is for."
    )
    remedy = "Are the second ratings checks, or do they count?"
    return [Problem(marks.places.of(unclear[essay == essay.iloc[0]]), cause, remedy, answers)]


def _approved_with_second_marks(marks: Marks) -> list[str]:
    """The items whose second marks all counted in the released grades, as late ones then do."""
    ratings = marks.ratings
    checked = ratings["item"][marks.are_released(ratings) & (ratings["role"] == Role.CHECK)]
    return sorted({*_released_second_marks(marks)["item"].unique()} - {*checked.unique()})


def _released_second_marks(marks: Marks) -> pd.DataFrame:
    """The ratings that counted in a released grade, beside an earlier one of their essay."""
    ratings = marks.ratings[[*_RATING, "role_given"]]
    counting = ratings[marks.are_released(ratings) & (ratings["role"] == Role.OPERATIONAL)]
    return counting[_key(counting, _ESSAY).duplicated()]


def settle_second_marks(ratings: pd.DataFrame, exam: Exam, marks: Marks) -> pd.DataFrame:
    """Under second_marks = "check", each essay's later ratings without a role become checks."""
    if exam.second_marks is None:
        return ratings
    counting = ratings[ratings["role"] == Role.OPERATIONAL]
    essay = _key(counting, _ESSAY)
    is_open = essay.isin(essay[_are_unlabelled(counting, marks)])
    several = counting[is_open & essay.duplicated(keep=False)]
    ordered = _in_time_order(several, _ESSAY, marks)
    is_later = ordered["position"].astype("str").str.fullmatch("[2-9]|moderator|external")
    ordered = ordered.iloc[np.argsort(is_later.to_numpy(), kind="stable")]
    later = ratings.index.isin(ordered.index[ordered.duplicated(_ESSAY)])
    later &= _are_unlabelled(ratings, marks)
    return ratings.assign(role=ratings["role"].mask(later, int(Role.CHECK)))


def counted_before_approval(marks: Marks) -> bool:
    """Whether a released grade rests on a second mark that `second_marks` would make a check."""
    return not _released_second_marks(marks)["role_given"].all()


def _are_unlabelled(rows: pd.DataFrame, marks: Marks) -> Mask:
    """No role is given, and no released grade has settled it."""
    return np.asarray(~rows["role_given"] & ~marks.are_released(rows))


def _conflict(conflicts: pd.DataFrame, marks: Marks) -> Problem:
    case = _key(conflicts, _RATING)
    rows = conflicts[case == case.iloc[0]]
    first = rows.iloc[0]
    who = f"Rater {quoted(first['rater'])} gave" if first["rater"] else "The file gives"
    cause = (
        f"{who} examinee {quoted(first['examinee'])} differing scores on item "
        f"{quoted(first['item'])}: {listed(rows['score'], show=number)}."
    )
    if others := case.nunique() - 1:
        rest = marks.places.of(conflicts[case != case.iloc[0]])
        cause += f" So too in {counted(others, 'other case')} ({rest})."
    by_case = conflicts.loc[case.sort_values(kind="stable").index]
    cells = marks.places.fault(by_case, "score", "", "")
    remedy = "Delete the wrong row, or say which counts."
    return Problem(marks.places.of(rows), cause, remedy, _ANSWERS, cells[0].cells)


def _in_time_order(rows: pd.DataFrame, within: list[str], marks: Marks) -> pd.DataFrame:
    """By date where the rows to be compared have dates, and otherwise in the order given."""
    dated = (rows["date"] != "").groupby(_key(rows, within)).transform("any")
    unknown = rows[dated & rows["day"].isna()]
    if (unknown["date"] != "").any():
        refuse(marks.date_problems)
    cause = "A date is needed here, to tell which of an essay's marks came first."
    refuse(marks.places.fault(unknown, "date", cause, "Give it one."))
    return rows.sort_values("day", kind="stable")
