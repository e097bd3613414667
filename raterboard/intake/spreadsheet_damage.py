"""Cells that a spreadsheet has spoilt for good, which only the column's meaning shows up."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from raterboard.core.arrays import Mask
from raterboard.core.findings import Problem
from raterboard.intake.files.grid import may_hold
from raterboard.intake.layout.words import LEVELS
from raterboard.intake.marks import Places

_MONTH = "Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec"
_DATE = rf"(?:19|20)\d\d-[01]\d-[0-3]\d(?: 00:00:00)?|\d\d?-(?:{_MONTH})"


@dataclass(frozen=True)
class _Damage:
    columns: tuple[str, ...]
    sign: str  # characters of which such a cell has at least one
    pattern: str
    cause: str
    remedy: str
    only_among_others: bool = False  # a whole column of such cells is meant so


_KINDS = (
    _Damage(
        ("examinee", "item", "rater"),
        "#:",
        # #REF! and #N/A in any language, a column that was too narrow, and LibreOffice's own.
        r"#[¡¿]?[\p{Lu}/0_.]+[!?]|#\p{Lu}/\p{Lu}|#(?:NV|YOK|HIÁNYZIK|GETTING_DATA)|#{3,}|Err:\d{3}",
        "This is a spreadsheet's error, and not a name or an id.",
        "Mend the formula or its look-up table, or type the right value.",
    ),
    _Damage(
        ("examinee", "rater"),
        "+",
        r"\d(?:[.,]\d+)?[Ee]\+\d{2,3}",
        "A spreadsheet has rounded these ids, so different people may now share one.",
        "The lost digits are not in this file. Export it again and upload it without saving it "
        "in a spreadsheet, or import the ids there as text.",
    ),
    _Damage(
        ("examinee", "rater"),
        "-",
        _DATE,
        "A spreadsheet has turned this id into a date, as it does with 1-2 or MAR1.",
        "Format the column as text, and type the id again.",
        only_among_others=True,
    ),
    _Damage(
        ("score",),
        "-",
        _DATE,
        "A spreadsheet has turned this mark into a date, as it does with 7/10 or 6.5.",
        "Format the cell as a number, and type the mark again as a plain number.",
    ),
)


def without_damage(
    ratings: pd.DataFrame, people: pd.DataFrame, places: Places, problems: list[Problem]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The ratings less the damaged ones, and the people less such ids. Adds to `problems`."""
    for kind in _KINDS:
        for what in kind.columns:
            spoilt = _damaged(ratings, what, kind)
            faulty = ratings[spoilt] if spoilt.any() else ratings.head(0)
            if what == "rater":  # a look-up that finds no third marker, who gave no mark
                faulty = faulty[faulty["score"] != ""]
            if what == "examinee" and (listed := _damaged(people, what, kind)).any():
                faulty = _with_unrated(faulty, people[listed], places)
                people = people.assign(examinee=people["examinee"].mask(listed, ""))
            problems += places.fault(faulty, what, kind.cause, kind.remedy)
            if spoilt.any():
                ratings = ratings[~spoilt].reset_index(drop=True)
    return ratings, people


def _damaged(rows: pd.DataFrame, what: str, kind: _Damage) -> Mask:
    cells = pa.array(rows[what])
    if not may_hold(cells, kind.sign):
        return np.zeros(len(rows), dtype=bool)
    # A label may be joined from several columns, and a heading that repeats is numbered.
    label = rf"(?:^|{LEVELS})(?:{kind.pattern})(?: #\d+)?(?:$|{LEVELS})"
    pattern = f"^(?:{kind.pattern})$" if kind.only_among_others else label
    found = np.array(pc.match_substring_regex(cells, pattern), dtype=bool)
    if kind.only_among_others and found.any():
        # Ids such as 2026-01-15 can run on to 2026-01-99, which is no date.
        alike = np.array(pc.match_substring_regex(cells, r"^(?:\d{4}-\d\d-\d+)?$"), dtype=bool)
        found &= not alike.all()
    return found


def _with_unrated(rated: pd.DataFrame, listed: pd.DataFrame, places: Places) -> pd.DataFrame:
    """A table with a column of examinees lists them all, whether or not they have marks."""
    tables = [n for n, layout in enumerate(places.layouts) if layout.holding("examinee")]
    in_columns = listed[listed["table"].isin(tables)].assign(column=-1)
    in_headings = rated[~rated["table"].isin(tables)]
    return pd.concat([in_columns, in_headings])[["table", "row", "column", "examinee"]]
