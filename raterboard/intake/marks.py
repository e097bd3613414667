"""Marks as uploaded: typed and merged across files, but not yet checked against the exam."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from raterboard.core.arrays import Mask
from raterboard.core.caches import cached_property
from raterboard.core.exam import Exam
from raterboard.core.findings import Answer, Finding, Problem
from raterboard.core.wording import numbered, quoted
from raterboard.intake.item_order import items_as_listed
from raterboard.intake.layout.rules import Layout
from raterboard.intake.layout.table import Table
from raterboard.intake.panels import read_panels
from raterboard.intake.record import WITHHELD, Source, notes
from raterboard.intake.saved import SavedTable
from raterboard.intake.values import squeezed

SHOWN = 5  # places or values that a message spells out


@dataclass(frozen=True, eq=False)
class Places:
    """Where rows came from. They carry `table` and `row`, and ratings their score's `column`."""

    layouts: Sequence[Layout]
    saved_tables: Sequence[SavedTable] = ()  # a review's, which are numbered after the others

    @cached_property
    def tables(self) -> list[Table]:
        return [*(layout.table for layout in self.layouts), *self.saved_tables]

    def of(self, rows: pd.DataFrame) -> str:
        tables = rows["table"].unique()
        parts = [
            f"{self.tables[table].place}, "
            + numbered("row", rows["row"][rows["table"] == table].unique())
            for table in tables[:SHOWN]
        ]
        return "; ".join([*parts, *(["and elsewhere"] if len(tables) > SHOWN else [])])

    def saved(self, rows: pd.DataFrame) -> Mask:
        """Which rows come from a saved review."""
        return np.asarray(rows["table"].to_numpy() >= len(self.layouts))

    def settled(self, rows: pd.DataFrame) -> Mask:
        """Which rows a saved review holds with the rules applied: all but those held back."""
        own = [table.is_settled for table in self.saved_tables]
        return np.array([False] * len(self.layouts) + own)[rows["table"].to_numpy()]

    @property
    def have_deductions(self) -> bool:
        in_review = any("deduction" in table.body for table in self.saved_tables)
        return in_review or any(layout.holding("deduction") for layout in self.layouts)

    def fault(
        self,
        rows: pd.DataFrame,
        what: str,
        cause: str,
        remedy: str,
        answers: tuple[Answer, ...] = (),
    ) -> list[Problem]:
        """One problem for all the cells that share a fault; none if there are no such cells."""
        if rows.empty:
            return []
        column = rows["column"] if "column" in rows else pd.Series(-1, rows.index)
        origin, origins = pd.MultiIndex.from_arrays([rows["table"], column]).factorize()
        cells = pd.DataFrame(
            {
                "file": pd.Index([self.tables[t].place for t, _ in origins]).take(origin),
                "row": rows["row"].to_numpy(),
                "column": pd.Index([self._heading(t, c, what) for t, c in origins]).take(origin),
                "value": rows[what].astype("str").str.removesuffix(".0").to_numpy(),
                "table": rows["table"].to_numpy(),
                "holds": what,
            }
        )
        cells = cells.drop_duplicates()
        return [Problem(_described(cells), cause, remedy, answers, cells)]

    def _heading(self, table: int, column: int, what: str) -> str:
        if table >= len(self.layouts):
            return what  # a review's columns are named for what they hold
        layout = self.layouts[table]
        if column < 0:
            return ", ".join(layout.holding(what))
        score = str(layout.table.body.columns[column])
        texts = [*layout.source(what, score), *(layout.flags if what == "role" else ())]
        return score if what == "score" else ", ".join(texts) or score


def _described(cells: pd.DataFrame) -> str:
    """For example 'marks.csv, row 3, column score ("x"); row 9, column score ("y")'."""
    parts, last = [], None
    for file, row, column, value in (
        cells[["file", "row", "column", "value"]].head(SHOWN).to_numpy()
    ):
        where = f"row {row}, column {column}" + (f" ({quoted(value)})" if value else "")
        parts.append(where if file == last else f"{file}, {where}")
        last = file
    more = [f"and {len(cells) - SHOWN:,} more"] if len(cells) > SHOWN else []
    return "; ".join(parts + more)


@dataclass(frozen=True)
class Tally:
    """What became of one table's rows."""

    rows: int
    ratings: int
    blank: int
    absent: int
    set_aside: Mapping[str, Sequence[int]]  # row numbers, by reason


@dataclass(frozen=True, eq=False)
class Marks:
    """The marks of all the files.

    `ratings` has a row for each usable rating, in file order: table, row, column, source, examinee,
    item, rater, score (in the item's points), role (a `Role`), role_given, position, panel,
    heading, date (as typed) and day (since 1970, or NaN).
    `people` has a row wherever a table names an examinee: table, row, source, examinee, attempt,
    objective, has_objective, centre, grade and deduction.
    `details` sums those up in a row for each id, with `graded` and whichever of objective, centre,
    grade and deduction were given. `facts` likewise sums up `people_facts`.
    """

    places: Places
    sources: tuple[Source, ...]  # a row's `source` is a position among these
    tallies: tuple[Tally, ...]  # one for each table
    ratings: pd.DataFrame
    gaps: pd.DataFrame  # cells with no mark: table, row, source, examinee, item, role and absent
    item_sources: pd.DataFrame  # item and source, also for an item that has no marks
    people: pd.DataFrame
    people_facts: pd.DataFrame  # the same rows, and a column for each heading that holds a detail
    details: pd.DataFrame
    facts: pd.DataFrame
    findings: tuple[Finding, ...]
    found_in: Mapping[Finding, frozenset[int]]  # the findings that a review keeps, with sources
    problems: tuple[Problem, ...]  # raised together with those that the settings reveal
    date_problems: tuple[Problem, ...]  # raised only if the dates decide a result
    notes: pd.DataFrame  # on what was done to an examinee's marks, as `record.notes` makes them
    saved_with: Exam | None  # the settings of the review that is among the files
    released: Mask | None = None  # for each id: its grade is out, so no rule changes its marks
    # The last two have the columns of `saved.UNSETTLED`.
    outdone: tuple[pd.DataFrame, ...] = ()  # by a `repeat` of the rating, or by another attempt
    held_back: pd.DataFrame | None = None  # what is new for examinees whose grades are released

    @property
    def has_attempts(self) -> bool:
        """Whether it has yet to be settled which attempt counts."""
        return "turn" in self.people

    @property
    def absences(self) -> pd.DataFrame:
        return self.gaps.loc[self.gaps["absent"], ["examinee", "item"]]

    @property
    def withheld(self) -> pd.Series:
        """The examinees who get no grade while a row of theirs is in doubt."""
        return self.notes["examinee"][self.notes["code"] == WITHHELD].drop_duplicates()

    def are_released(self, rows: pd.DataFrame) -> Mask:
        if self.released is None:
            return np.zeros(len(rows), dtype=bool)
        return np.append(self.released, False)[rows["examinee"].cat.codes]  # last: a missing id

    def failing(self, problems: Sequence[Problem]) -> "Marks":
        return replace(self, problems=(*self.problems, *problems)) if problems else self

    def finding(self, code: str, text: str, rows: pd.DataFrame) -> "Marks":
        """A review keeps it for as long as it has any of these rows' sources."""
        new = Finding(code, text)
        sources = self.found_in.get(new, frozenset()) | set(rows["source"].unique().tolist())
        found_in = {**self.found_in, new: sources}
        findings = self.findings if new in self.findings else (*self.findings, new)
        return replace(self, findings=findings, found_in=found_in)

    def noting(self, code: str, text: str | pd.Series, rows: pd.DataFrame) -> "Marks":
        """The new notes take the place of these rows' examinees' earlier ones with that code."""
        new, old = notes(code, text, rows), self.notes
        old = old[(old["code"] != code) | ~old["examinee"].isin(new["examinee"])]
        return replace(self, notes=pd.concat([old, new], ignore_index=True))

    @property
    def items(self) -> list[str]:
        return list(self.ratings["item"].cat.categories)

    @cached_property
    def listed_items(self) -> tuple[str, ...]:
        """The `items` in the files' own order."""
        return items_as_listed(self.ratings)

    @property
    def raters(self) -> list[str]:
        return [name for name in self.ratings["rater"].cat.categories if name]

    @property
    def has_objective(self) -> bool:
        return "objective" in self.details

    @cached_property
    def panels(self) -> dict[str, str]:
        """Each rater's panel, for those who have one."""
        return read_panels(self.ratings)

    def raters_among(self, names: Sequence[str]) -> list[str]:
        """The raters that the names refer to, whatever their case and spacing."""
        wanted = set(map(squeezed, names))
        return [rater for rater in self.raters if squeezed(rater) in wanted] if wanted else []

    @cached_property
    def highest(self) -> dict[str, float]:
        """The highest score seen on each item; 0 for an item with none."""
        top = self.ratings.groupby("item", observed=False)["score"].max().fillna(0.0)
        return dict(zip(self.items, top.tolist(), strict=True))
