"""Rows that repeat a rating, and second marks that came with no role."""

import pandas as pd

from raterboard.exam import Exam
from raterboard.findings import Answer, Finding, InputError, Problem, refuse
from raterboard.intake.marks import Marks, Places
from raterboard.sitting import Role
from raterboard.wording import counted, listed, number, quoted

_ESSAY = ["item", "examinee"]
_RATING = [*_ESSAY, "rater", "role"]
_ANSWERS = (
    Answer("Keep the first", "repeats", "first"),
    Answer("Keep the last", "repeats", "last"),
    Answer("Keep both", "repeats", "both"),
)


def settle_repeats(
    ratings: pd.DataFrame, pooled: pd.Series, exam: Exam, places: Places
) -> tuple[pd.DataFrame, list[Finding]]:
    """The ratings without the rows that repeat another. A pooled rater may rate an essay twice."""
    repeated = ratings[ratings.duplicated(_RATING, keep=False) & ~pooled]
    differ = repeated.groupby(_RATING)["score"].transform("nunique") > 1
    conflicts = repeated[differ]
    findings = []
    superseded = conflicts.iloc[:0]
    if len(conflicts):
        if exam.repeats is None:
            raise InputError(_conflict(conflicts, places))
        if exam.repeats != "both":
            ordered = _in_time_order(conflicts, _RATING, places)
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
    if len(copies):
        text = (
            f"Set aside {counted(len(copies), 'row')} that exactly repeated another "
            f"({places.of(copies)}). Each rating counts once."
        )
        findings.append(Finding("exact-duplicates", text))
    return ratings.drop(superseded.index.union(copies.index)), findings


def ask_about_second_marks(exam: Exam, marks: Marks) -> None:
    """Where only some essays have a second rating and nothing says what it is, ask."""
    if exam.grades is None or exam.combine or exam.second_marks:
        return
    ratings = marks.ratings[~marks.ratings["role_given"]]
    pooled = ratings["rater"].isin(marks.raters_among(exam.pooled_raters))
    if exam.repeats != "both":
        ratings = ratings[~ratings.duplicated(["item", "examinee", "rater"]) | pooled]
    several = ratings.duplicated(["item", "examinee"], keep=False)
    unclear = ratings[several & ~several.groupby(ratings["item"]).transform("all")]
    if unclear.empty:
        return
    essay = unclear.groupby(["item", "examinee"], sort=False).ngroup()
    answers = (
        Answer("They count: average each essay's marks", "combine", "mean"),
        Answer("They are checks: only each essay's first mark counts", "second_marks", "check"),
    )
    cause = (
        f"Only some essays have a second rating ({counted(int(essay.max()) + 1, 'essay')}, "
        "of which this is the first), and no role says what it is for."
    )
    remedy = "Are the second ratings checks, or do they count? Add a role column, or answer here."
    raise InputError(Problem(marks.places.of(unclear[essay == 0]), cause, remedy, answers))


def settle_second_marks(ratings: pd.DataFrame, exam: Exam, places: Places) -> pd.DataFrame:
    """Under second_marks = "check", each essay's later ratings without a role become checks."""
    if exam.second_marks is None:
        return ratings
    unlabelled = ratings[~ratings["role_given"]]
    ordered = _in_time_order(unlabelled[unlabelled.duplicated(_ESSAY, keep=False)], _ESSAY, places)
    later = ratings.index.isin(ordered.index[ordered.duplicated(_ESSAY)])
    return ratings.assign(role=ratings["role"].mask(later, int(Role.CHECK)))


def _conflict(conflicts: pd.DataFrame, places: Places) -> Problem:
    case = conflicts.groupby(_RATING, sort=False).ngroup()
    rows = conflicts[case == 0]
    first = rows.iloc[0]
    cause = (
        f"Rater {quoted(first['rater'])} gave examinee {quoted(first['examinee'])} differing "
        f"scores on item {quoted(first['item'])}: {listed(map(number, rows['score']))}."
    )
    if others := int(case.max()):
        cause += f" So too in {counted(others, 'other case')} ({places.of(conflicts[case > 0])})."
    return Problem(places.of(rows), cause, "Delete the wrong row, or say which counts.", _ANSWERS)


def _in_time_order(rows: pd.DataFrame, within: list[str], places: Places) -> pd.DataFrame:
    """By date where the rows to be compared have dates, and otherwise in the order given."""
    dated = (rows["date"] != "").groupby([rows[key] for key in within]).transform("any")
    when = pd.to_datetime(rows["date"], format="ISO8601", errors="coerce", utc=True)
    cause = 'The date "{}" is needed to tell which mark came first, and cannot be read.'
    refuse(places.faults(rows[dated & when.isna()], "date", cause, "Write it as 2026-06-30."))
    return rows.loc[when.sort_values(kind="stable").index]
