"""Correcting a faulty cell, or setting its row aside, without changing the user's file."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

import pandas as pd

from raterboard.core.days import date_in_words
from raterboard.core.exam import Exam
from raterboard.core.findings import InputError, Problem
from raterboard.core.wording import quoted
from raterboard.intake.details import emptied
from raterboard.intake.layout.sheets import Layouts
from raterboard.intake.layout.table import Table
from raterboard.intake.marks import Places
from raterboard.intake.opening import Opened
from raterboard.intake.record import WITHHELD, Correction, notes
from raterboard.intake.saved import SavedTable
from raterboard.intake.unpivot import DETAILS

MOST_CELLS = 100  # that are offered at a time
_WITH_A_PENALTY = ("deduction", "attempt")


@dataclass(frozen=True, eq=False)
class FaultyCell:
    """`heading` is "" where the fault lies in no single cell of the row."""

    table: Table
    row: int
    heading: str
    cause: str
    names_examinee: bool  # whether it is known whose row it is

    @property
    def value(self) -> str:
        return str(self.table.cells(self.row).get(self.heading, "")) if self.heading else ""

    @property
    def is_on_record(self) -> bool:
        """It is among the marks from which a saved review's grades were worked out."""
        return isinstance(self.table, SavedTable) and self.table.is_settled

    @property
    def place(self) -> str:
        column = f", column {self.heading}" if self.heading else ""
        return f"{self.table.place}, row {self.row}{column}"

    def row_text(self, most: int) -> str:
        """The row's first cells, by which the user can tell whose it is."""
        cells = self.table.cells(self.row).iloc[:most]
        shown = (
            f"{heading}: {quoted(cell) if cell else 'empty'}" for heading, cell in cells.items()
        )
        return "; ".join(shown)

    def corrected(self, typed: str, day: date) -> Correction:
        now = " ".join(typed.split())
        if now in ("", self.value):
            remedy = "Type what the cell should hold. Where there is no mark, type a dash."
            raise InputError(Problem(self.place, "No new value was given.", remedy))
        if isinstance(self.table, SavedTable):  # its cells are not read again, so check this now
            self.table.with_cell(self.row, self.heading, now)
        return Correction("cell", self.table.grid, day, self.row, self.heading, self.value, now)

    def set_aside(self, kind: Literal["row", "withhold"], day: date) -> Correction:
        return Correction(kind, self.table.grid, day, self.row, self.heading, self.value)


def faulty_cells(problems: Iterable[Problem], found: Layouts, exam: Exam) -> list[FaultyCell]:
    """The first of the cells that the problems name, those that no answer settles first."""
    cells: dict[tuple[int, int, str], FaultyCell] = {}
    for problem in sorted(problems, key=lambda each: bool(each.answers)):
        if problem.cells is None or "table" not in problem.cells:
            continue
        spots = problem.cells[["table", "row", "column", "holds"]].head(MOST_CELLS)
        for number, row, heading, holds in spots.itertuples(index=False):
            if number >= len(found.layouts):
                saved = found.saved[number - len(found.layouts)]
                cells.setdefault(
                    (number, row, holds), FaultyCell(saved, row, holds, problem.cause, True)
                )
                continue
            layout = found.layouts[number]
            table, ids = layout.table, layout.holding("examinee")
            if row not in table.body.index:
                continue
            is_cell = heading in layout.holding(holds)
            is_named = exam.files.fill_down or (table.body.loc[row, ids] != "").all()
            is_named = is_named and holds != "examinee"
            cell = FaultyCell(table, row, heading if is_cell else "", problem.cause, bool(is_named))
            cells.setdefault((number, row, cell.heading), cell)
    return list(cells.values())[:MOST_CELLS]


def corrected(file: Opened, corrections: Sequence[Correction]) -> Opened:
    """The file with its own corrections made. The rows to be set aside stay until it is read."""
    grids = [table.grid for table in file.tables]
    own = tuple(each for each in corrections if each.grid in grids)
    if not own:
        return file
    tables = tuple(_with_cells(table, own) for table in file.tables)
    kept = file.record.notes
    if any(each.kind == "release" for each in own):
        kept = kept[kept["code"] != WITHHELD]
    return replace(file, tables=tables, record=replace(file.record, corrections=own, notes=kept))


def _with_cells(table: Table, corrections: Sequence[Correction]) -> Table:
    for each in corrections:
        if each.kind == "cell" and each.grid is table.grid:
            table = table.with_cell(each.row, each.heading, each.now)
    return table


def described(change: Correction) -> str:
    """The sentence that records it."""
    on, place = f"On {date_in_words(change.day)}", f"{change.grid.place}, row {change.row}"
    was = quoted(change.was) if change.was else "nothing"
    if change.kind == "cell":
        now = quoted(change.now)
        return f"{on}, {place}, column {change.heading} was corrected from {was} to {now}."
    if change.kind == "release":
        return (
            f"{on}, it was decided to grade the examinees who have a row set aside in the saved "
            "review from the marks that they now have."
        )
    held = f", which has {was} under {change.heading}," if change.heading else ""
    return f"{on}, {place}{held} was set aside.{_choice(change)}"


def _choice(change: Correction) -> str:
    return " It was decided to grade from the remaining marks." if change.kind == "row" else ""


def on_row(rows: pd.DataFrame, change: Correction, places: Places) -> pd.Series:
    tables = [n for n, table in enumerate(places.tables) if table.grid is change.grid]
    return rows["table"].isin(tables) & (rows["row"] == change.row)


def set_rows_aside(
    rows: pd.DataFrame, people: pd.DataFrame, changes: Sequence[Correction], places: Places
) -> tuple[pd.DataFrame, pd.DataFrame, list[pd.DataFrame]]:
    """Both without the rows that the user set aside, and the notes on every correction.

    The examinee of such a row stays listed, unless their id was what was at fault.
    """
    written = []
    for change in changes:
        marks, about = on_row(rows, change, places), on_row(people, change, places)
        whose = pd.concat([rows[marks], people[about]])[["examinee", "source"]]
        ids = whose["examinee"].astype("str").fillna("").str.normalize("NFC")
        whose = whose.assign(examinee=ids)[ids != ""].drop_duplicates().reset_index(drop=True)
        written.append(notes("corrected", _for_examinee(change), whose))
        if change.kind == "withhold":
            text = "There is no grade while that row is in doubt."
            written.append(notes(WITHHELD, text, whose))
        if change.sets_aside and (marks.any() or about.any()):
            people = _without_row(people, about, change, places)
            rows = rows[~marks].reset_index(drop=True)
    return rows, people, written


def _without_row(
    people: pd.DataFrame, about: pd.Series, change: Correction, places: Places
) -> pd.DataFrame:
    """A penalty is the examinee's and no mark's, so it stays unless it may be what was at fault."""
    layout = next((each for each in places.layouts if each.table.grid is change.grid), None)
    if layout is None:  # a saved review's row
        at_fault = change.heading == "deduction"
        gone = [what for what in DETAILS if what != "deduction" or at_fault]
        return emptied(people, dict.fromkeys(gone, about))
    ids, penalties = layout.holding("examinee"), layout.holding("deduction")
    is_elsewhere = bool(change.heading) or len(ids) == len(penalties) == 1
    stays = is_elsewhere and change.heading not in (*ids, *penalties)
    stays = stays and bool(((people["deduction"] != "") & (people["examinee"] != ""))[about].any())
    gone = [what for what in (*DETAILS, "attempt") if not stays or what not in _WITH_A_PENALTY]
    gone += ["examinee"] if change.heading in ids else []
    return people.assign(**{what: people[what].mask(about, "") for what in gone})


def _for_examinee(change: Correction) -> str:
    """It names no file, column or value that could be a rater's name."""
    on = f"On {date_in_words(change.day)}"
    if change.kind == "cell":
        return f"{on}, a faulty entry in the examinee's marks was corrected."
    return f"{on}, a row of marks with a faulty entry was set aside.{_choice(change)}"
