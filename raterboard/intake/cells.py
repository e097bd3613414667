"""The cells of unpivoted ratings, from text to values, with a problem for each kind of fault."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from raterboard.core.exam import DateOrder
from raterboard.core.findings import Answer, Problem
from raterboard.core.sitting import ROLE_NAMES
from raterboard.core.wording import listed
from raterboard.intake.dates import read_dates
from raterboard.intake.layout.words import parse
from raterboard.intake.marks import Places
from raterboard.intake.values import ABSENT, ROLE_WORDS, read_ids, read_numbers, spellings_of

FILL_DOWN = Answer("An empty cell means the same as the one above", {"fill_down": True})
_MOST_POSITIONS = 1_000


def convert(rows: pd.DataFrame, places: Places) -> list[Problem]:
    """Turns `score` and `role` into numbers, and adds the flags `absent` and `usable`."""
    distinct = pd.Series(rows["score"].unique(), dtype="str")
    rows["absent"] = rows["score"].isin(distinct[distinct.str.lower().isin(ABSENT)])
    values, unreadable = read_numbers(rows["score"])
    remedy = "Type a number such as 6.5; where there is no mark, leave it empty or type absent."
    problems = places.fault(rows[unreadable], "score", "This is not a usable number.", remedy)
    rows["score"] = values

    codes, words = spellings_of(rows["role"])
    role = np.array([ROLE_WORDS.get(word.lower(), -1) for word in words], dtype=np.int8)[codes]
    remedy = f"Use {listed(ROLE_NAMES, len(ROLE_NAMES), last='or')}."
    problems += places.fault(rows[role < 0], "role", "This is not a role.", remedy)
    rows["role"] = role

    rows["usable"] = ~unreadable & (role >= 0)
    for what in ("examinee", "item"):  # whether a rating needs a rater depends on the settings
        empty = rows[what] == ""
        remedy = f"Name the {what} on every row, or delete the row if it is not a rating."
        faulty = rows[empty & ~np.isnan(values)]
        problems += places.fault(faulty, what, "The cell is empty.", remedy, (FILL_DOWN,))
        rows["usable"] &= ~empty
    for what in ("examinee", "item", "rater"):
        cause = "The cell holds a line break or another control character."
        remedy = "Remove it, and look for a stray quotation mark."
        unusual = rows[~np.asarray(pc.ascii_is_printable(pa.array(rows[what])))]
        faulty = unusual[unusual[what].str.contains(r"[\x00-\x1f]")]
        problems += places.fault(faulty, what, cause, remedy)
    return problems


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
    """Adds `day`. The problems matter only to a result that depends on the dates."""
    dates = read_dates(ratings["date"], order)
    ratings["day"] = dates.days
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
