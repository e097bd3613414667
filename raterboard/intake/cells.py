"""The cells of unpivoted ratings, from text to values, with a problem for each kind of fault."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from raterboard.core.arrays import Mask
from raterboard.core.exam import DateOrder, Exam
from raterboard.core.findings import Answer, Problem
from raterboard.core.item import ROLE_NAMES
from raterboard.core.wording import listed
from raterboard.intake.dates import read_dates
from raterboard.intake.layout.words import parse
from raterboard.intake.marks import Places
from raterboard.intake.scores import OBJECTIVE, Scores, keys_for, read_scores, real_marks
from raterboard.intake.unread import about_unread
from raterboard.intake.values import read_ids, read_numbers, read_roles, spellings_of

FILL_DOWN = Answer("An empty cell means the same as the one above", {"fill_down": True})
_MOST_POSITIONS = 1_000


def convert(rows: pd.DataFrame, exam: Exam, places: Places) -> list[Problem]:
    """Turns `score` and `role` into numbers, and adds the flags `absent`, `coded` and `usable`.

    If any mark is a letter, it also adds `letter`.
    """
    read = _scores(rows, exam)
    values, unreadable = read.values, read.unreadable
    problems = about_unread(rows, read, exam, places)
    if read.lettered.any():
        rows["letter"] = _letters(rows, read, exam)
    rows["score"], rows["absent"], rows["coded"] = values, read.absent, read.coded

    role = read_roles(rows["role"])
    remedy = f"Use {listed(ROLE_NAMES, len(ROLE_NAMES), last='or')}."
    if any(layout.flags for layout in places.layouts):
        remedy += " In a column that flags one role, type yes or no."
    problems += places.fault(rows[role < 0], "role", "This is not a role.", remedy)
    rows["role"] = role

    rows["usable"] = ~unreadable & (role >= 0)
    for what in ("examinee", "item"):  # whether a rating needs a rater depends on the settings
        empty = rows[what] == ""
        remedy = f"Name the {what} on every row, or delete the row if it is not a rating."
        faulty = rows[empty & ~np.isnan(values)]
        answers = () if exam.files.fill_down else (FILL_DOWN,)
        problems += places.fault(faulty, what, "The cell is empty.", remedy, answers)
        rows["usable"] &= ~empty
    for what in ("examinee", "item", "rater"):
        cause = "The cell holds a line break or another control character."
        remedy = "Remove it, and look for a stray quotation mark."
        unusual = rows[~np.asarray(pc.ascii_is_printable(pa.array(rows[what])))]
        faulty = unusual[unusual[what].str.contains(r"[\x00-\x1f]")]
        problems += places.fault(faulty, what, cause, remedy)
    return problems


def _scores(rows: pd.DataFrame, exam: Exam) -> Scores:
    read = read_scores(rows["score"], exam)
    if exam.real_marks and read.coded.any():
        coded = rows[read.coded]
        numbers, is_real = read_numbers(coded["score"])[0], np.zeros(len(rows), dtype=bool)
        for item in coded["item"].unique():
            is_real[read.coded] |= (coded["item"] == item) & np.isin(
                numbers, real_marks(exam, item)
            )
        uncoded = replace(exam, missing_codes=())
        _overwrite(read, is_real, read_scores(rows["score"][is_real], uncoded))
    return read


def _overwrite(read: Scores, among: Mask, instead: Scores) -> None:
    for name, values in vars(instead).items():
        getattr(read, name)[among] = values


def _letters(rows: pd.DataFrame, read: Scores, exam: Exam) -> pd.Series:
    codes, typed = spellings_of(rows["score"])
    as_stated = keys_for(typed).map(dict(zip(keys_for(exam.letters), exam.letters, strict=True)))
    return as_stated.astype("str").take(codes).set_axis(rows.index).where(read.lettered, "")


def drop_objective_codes(people: pd.DataFrame, exam: Exam) -> pd.DataFrame:
    """Empties the objective scores that are missing codes, and returns their rows."""
    if not exam.missing_codes:
        return people.head(0)
    given = people[people["objective"] != ""]
    coded = given[read_scores(given["objective"], exam).coded]
    coded = coded[~np.isin(read_numbers(coded["objective"])[0], real_marks(exam, OBJECTIVE))]
    people.loc[coded.index, "objective"] = ""
    return coded


def read_positions(column: pd.Series) -> pd.Categorical:
    """One name for each position, whether it was typed as "First marker", "1st" or "1"."""
    typed = read_ids(column)
    if len(typed.categories) > _MOST_POSITIONS:
        return typed
    names = []
    for text in typed.categories:
        heading = parse(f"{text} marker")
        names.append(heading.position if heading.position and not heading.rest else text.lower())
    return read_ids(pd.Series(names, dtype="str")).take(typed.codes)


def add_days(ratings: pd.DataFrame, order: DateOrder | None, places: Places) -> list[Problem]:
    """Fills in `day` where it is not known. The problems matter only if a result depends on it."""
    unknown = (ratings["date"] != "") & ratings["day"].isna()
    if not unknown.any():
        return []
    dates = read_dates(ratings["date"].where(unknown, ""), order)
    ratings["day"] = ratings["day"].mask(unknown, dates.days)
    answers = tuple(
        Answer(f"The {first} comes first", {"dates": f"{first} first"})
        for first in ("day", "month")
    )
    either = "The day and the month could be either way round.", "Say which comes first.", answers
    neither = "This is not a date.", "Write it as 2026-06-30."
    return [
        *places.fault(ratings[dates.ambiguous], "date", *either),
        *places.fault(ratings[dates.unreadable], "date", *neither),
    ]
