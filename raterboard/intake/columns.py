"""Finding the header and the named columns in a grid."""

from dataclasses import dataclass

import pandas as pd

from raterboard.findings import InputError, Problem, refuse
from raterboard.intake.files import TOP_ROWS, Grid
from raterboard.wording import listed, numbered, quoted

REQUIRED = ("examinee", "rater", "score")
PER_EXAMINEE = ("objective", "centre")
KNOWN = (*REQUIRED, "item", "role", "date", *PER_EXAMINEE)


@dataclass(frozen=True)
class Table:
    """The non-empty rows under a header, with each known column under its own name."""

    place: str
    rows: pd.DataFrame
    headings: tuple[str, ...]

    @property
    def has_ratings(self) -> bool:
        return "score" in self.rows

    @property
    def unused(self) -> list[str]:
        return [heading for heading in self.headings if heading.casefold() not in KNOWN]


def header_row(grid: Grid) -> int | None:
    """The position of the first row that names the most known columns, if any names one."""
    top = grid.cells.head(TOP_ROWS).to_numpy().tolist()
    known = [len({cell.strip().casefold() for cell in row} & set(KNOWN)) for row in top]
    return known.index(max(known)) if any(known) else None


def table_in(grid: Grid) -> Table:
    cells = grid.cells.apply(lambda column: column.str.strip())
    filled = (cells != "").any(axis="columns")
    if not filled.any():
        raise InputError(Problem(grid.place, "It is empty.", "Choose the file of marks."))
    position = header_row(grid)
    if position is None:
        position = int(filled.to_numpy().argmax())
    headings: list[str] = cells.iloc[position].tolist()
    names = [heading.casefold() for heading in headings]
    body = cells.iloc[position + 1 :][filled.iloc[position + 1 :]].set_axis(names, axis="columns")

    place = f"{grid.place}, header row {cells.index[position]}"
    refuse(_missing(place, headings, names) + _doubled(place, names))
    refuse(_overflowing(grid.place, body, names))
    rows = body[[name for name in KNOWN if name in names]]
    # Lists pasted one under another repeat their header.
    rows = rows[
        ~pd.concat([rows[name].str.lower() == name for name in rows.columns], axis=1).all(axis=1)
    ]
    return Table(grid.place, rows, tuple(filter(None, headings)))


def _missing(place: str, headings: list[str], names: list[str]) -> list[Problem]:
    details_only = set(PER_EXAMINEE) & set(names) and not {"rater", "score"} & set(names)
    missing = [name for name in (["examinee"] if details_only else REQUIRED) if name not in names]
    if not missing:
        return []
    cause = (
        f"There is no column named {listed(map(quoted, missing), last='or')}. "
        f"The columns are {listed(map(quoted, filter(None, headings)), 12)}."
    )
    remedy = "Give one row for each rating, under the headings examinee, rater and score."
    return [Problem(place, cause, remedy)]


def _doubled(place: str, names: list[str]) -> list[Problem]:
    remedy = "Keep one, and give each rating a row of its own."
    return [
        Problem(place, f"{names.count(name)} columns are named {quoted(name)}.", remedy)
        for name in KNOWN
        if names.count(name) > 1
    ]


def _overflowing(place: str, body: pd.DataFrame, names: list[str]) -> list[Problem]:
    """Cells to the right of the last heading: 6,5 in a comma-separated file must not be 6."""
    width = max(position for position, name in enumerate(names) if name) + 1
    rows = body.index[(body.iloc[:, width:] != "").any(axis="columns")]
    if rows.empty:
        return []
    remedy = (
        "If a decimal comma or a name has split a cell in two, put the cell in quotation marks; "
        "otherwise give the extra column a heading."
    )
    where = f"{place}, {numbered('row', rows)}"
    return [Problem(where, "There are more cells than headings.", remedy)]
