"""Marks as uploaded: typed and merged across files, but not yet checked against the exam."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from raterboard.findings import Finding, Problem
from raterboard.intake.columns import Table
from raterboard.intake.values import name_key
from raterboard.wording import numbered

SHOWN = 5  # faults of one kind that a message spells out


@dataclass(frozen=True, eq=False)
class Places:
    """Says where rows came from. Rows carry the columns `table` and `row`."""

    tables: Sequence[str]

    def of(self, rows: pd.DataFrame) -> str:
        by_table = rows.groupby("table")["row"].agg(lambda numbers: numbered("row", numbers))
        return "; ".join(f"{self.tables[table]}, {by_table[table]}" for table in by_table.index)

    def faults(self, rows: pd.DataFrame, column: str, cause: str, remedy: str) -> list[Problem]:
        """A problem for each distinct faulty value; `cause` has {} where the value goes."""
        values = rows[column].drop_duplicates()
        problems = [
            Problem(
                f"{self.of(rows[rows[column] == value])}, column {column}",
                cause.replace("{}", str(value)[:60]),
                remedy,
            )
            for value in values.head(SHOWN)
        ]
        rest = rows[~rows[column].isin(values.head(SHOWN))]
        if len(rest):
            place = f"{self.of(rest)}, column {column}"
            problems.append(Problem(place, "The same fault, with other values.", remedy))
        return problems


@dataclass(frozen=True)
class Source:
    """How one file or sheet was read."""

    place: str
    rows: int
    used: tuple[str, ...]
    unused: tuple[str, ...]

    @classmethod
    def of(cls, table: Table) -> "Source":
        return cls(table.place, len(table.rows), tuple(table.rows.columns), tuple(table.unused))


@dataclass(frozen=True, eq=False)
class Marks:
    """`ratings` has the columns table, row, examinee, item, rater, score, role, role_given and
    date, in file order. `details` has the per-examinee columns given, a row for each examinee.
    """

    sources: tuple[Source, ...]
    ratings: pd.DataFrame
    details: pd.DataFrame
    findings: tuple[Finding, ...]

    @property
    def places(self) -> Places:
        return Places([source.place for source in self.sources])

    @property
    def items(self) -> list[str]:
        return list(self.ratings["item"].cat.categories)

    @property
    def raters(self) -> list[str]:
        return list(self.ratings["rater"].cat.categories)

    @property
    def has_objective(self) -> bool:
        return "objective" in self.details

    def raters_among(self, names: Sequence[str]) -> list[str]:
        """The raters that the names refer to, whatever their case and spacing."""
        raters = pd.Series(self.raters, dtype="str")
        return raters[name_key(raters).isin(name_key(pd.Series(names, dtype="str")))].tolist()

    @cached_property
    def highest(self) -> dict[str, float]:
        """The highest score seen on each item; 0 for an item with none."""
        top = self.ratings.groupby("item", observed=False)["score"].max().fillna(0.0)
        return dict(zip(self.items, top.tolist(), strict=True))
