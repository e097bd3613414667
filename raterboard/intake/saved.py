"""A saved review's marks. They are typed data, and go past the steps that read a user's file."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from raterboard.core.exam import Exam
from raterboard.core.findings import InputError, Problem
from raterboard.core.item import ROLE_NAMES
from raterboard.intake.files.grid import Grid, as_text
from raterboard.intake.layout.table import Table
from raterboard.intake.scores import read_scores


@dataclass(frozen=True)
class Column:
    """An optional column is saved only if it holds something.

    To save something more of each rating, add an optional column to RATING under the name that it
    has in `Marks.ratings`. Older reviews then open with that column blank.
    """

    dtype: Any  # as pandas names it
    blank: str | float
    is_optional: bool = False


Columns = dict[str, Column]

_NAME, _NUMBER = Column("category", ""), Column("float64", np.nan)
_FLAG, _TEXT = Column("bool", False), Column("str", "", is_optional=True)
_WHOSE = {"examinee": Column("category", np.nan), "source": Column("int16", 0)}

# A row with no score is a gap. With no examinee either, it stands for an item that has no marks.
RATING: Columns = _WHOSE | {
    "item": Column("category", np.nan),
    "rater": _NAME,
    "score": _NUMBER,
    "absent": _FLAG,
    "role": Column("int8", 0),
    "role_given": _FLAG,
    "position": _NAME,
    "date": _TEXT,  # as it was typed
    "day": replace(_NUMBER, is_optional=True),
    "attempt": _TEXT,
    "letter": _TEXT,
    "panel": _TEXT,
    "heading": Column("category", np.nan, is_optional=True),  # of its column, `squeezed`
}
PERSON: Columns = _WHOSE | {
    "objective": _NUMBER,
    "centre": _TEXT,
    "grade": _TEXT,
    "deduction": replace(_NUMBER, is_optional=True),
}
# Rows to which the rules have yet to be applied. One with no item holds only a person's details.
UNSETTLED: Columns = RATING | PERSON


def filled(rows: pd.DataFrame, columns: Columns, with_optional: bool = True) -> pd.DataFrame:
    """The rows with a blank column for any that they lack."""
    lacking = {
        name: pd.Series([column.blank], dtype="str" if column.dtype == "category" else None)
        .astype(column.dtype)
        .array.take(np.zeros(len(rows), dtype=np.int64))
        for name, column in columns.items()
        if name not in rows and (with_optional or not column.is_optional)
    }
    return rows.assign(**lacking)


def in_columns(rows: pd.DataFrame, columns: Columns) -> pd.DataFrame:
    """These columns alone, less the optional ones that are blank."""
    rows = filled(rows, columns, with_optional=False)
    used = [
        name
        for name, column in columns.items()
        if not column.is_optional or (name in rows and is_given(rows[name]).any())
    ]
    return rows[used].reset_index(drop=True)


def is_given(column: pd.Series) -> pd.Series:
    return column != "" if column.dtype == "str" else column.notna()


@dataclass(frozen=True, eq=False, kw_only=True)
class SavedTable(Table):
    """`body` has the columns of RATING, PERSON or UNSETTLED, and its rows count from 1."""

    facts: pd.DataFrame  # the details, with the same rows
    is_settled: bool  # the board's rules were applied to it before it was saved

    @classmethod
    def of(
        cls, rows: pd.DataFrame, place: str, facts: pd.DataFrame | None = None, settled: bool = True
    ) -> Self:
        body = rows.set_axis(pd.RangeIndex(1, len(rows) + 1))
        facts = rows[[]] if facts is None else facts
        grid = Grid(place, "", body)
        return cls(grid, 0, (), "", body, frozenset(), (), facts=facts, is_settled=settled)

    @property
    def has_ratings(self) -> bool:
        return "item" in self.body

    @property
    def has_people(self) -> bool:
        return "objective" in self.body

    def cells(self, row: int) -> pd.Series:
        own = self.body.loc[[row]].drop(
            columns=["source", "role_given", "absent", "day", "heading"], errors="ignore"
        )
        if self.has_ratings:
            own = own.assign(role=ROLE_NAMES[own["role"].iloc[0]])
        return pd.Series({name: as_text(cell).iloc[0] for name, cell in own.items()})

    def with_cell(self, row: int, heading: str, typed: str) -> Self:
        """Raises `InputError` for a number that is none. A review holds points, and no letters."""
        column, body = UNSETTLED[heading], self.body
        values: dict[str, str | float] = {heading: typed}
        if column.dtype == "float64":
            read = read_scores(pd.Series([typed], dtype="str"), Exam())
            # One cell cannot show that all are written as 7/10 or 70%, as a file's column can.
            is_share = not np.isnan(read.values[0]) and ("/" in typed or "%" in typed)
            if read.unreadable[0] or is_share:
                place, cause = f"{self.place}, row {row}", "This is not a usable number."
                raise InputError(Problem(place, cause, "Type the points, or a dash for none."))
            values = {heading: abs(read.values[0]) if heading == "deduction" else read.values[0]}
            if heading == "score":
                values |= {"absent": read.absent[0], "letter": ""}
        elif heading == "date":
            values["day"] = np.nan  # so that it is read from the new date
        body = filled(body, {name: UNSETTLED[name] for name in values}).copy()
        if column.dtype == "category" and typed not in body[heading].cat.categories:
            body[heading] = body[heading].cat.add_categories([typed])
        for name, value in values.items():
            body.loc[row, name] = value
        return replace(self, body=body)
