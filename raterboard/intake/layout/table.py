"""The rows under a header, and what its headings and first cells say of each column."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from raterboard.core.caches import cached_property
from raterboard.core.findings import Problem
from raterboard.intake.files.grid import Grid
from raterboard.intake.layout.words import DERIVED, Heading, numbered_like, parse
from raterboard.intake.values import looks_numeric, squeezed

_SAMPLE = 2_000  # rows
_DATE = re.compile(
    r"\d{4}-\d\d-\d\d|\b\d{1,4}[/.-]\d{1,2}[/.-]\d{2,4}\b|\b\d{1,2}:\d\d\b"
    r"|\d{1,2}\w{0,2}[ -](jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b"
    r"|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? \d{1,2}\w{0,2},? \d{4}",
    re.IGNORECASE,
)
LOOKED_AT = 40  # cells of a row, in judging a header


@dataclass(frozen=True, eq=False)
class Table:
    """The filled rows under the header. Every column has a heading of its own."""

    grid: Grid
    header_row: int
    title_rows: tuple[int, ...]
    title_rater: str  # from a line such as "Marker: Ng" above the header
    body: pd.DataFrame
    unnamed: frozenset[str]
    problems: tuple[Problem, ...]
    other_sittings: tuple[int, ...] = ()  # rows that the settings leave out of `body`

    @cached_property
    def kept(self) -> dict[tuple[str, ...], Any]:
        """What `Content` has read, by the columns that label the rows. Answers seldom change it."""
        return {}

    @property
    def place(self) -> str:
        return self.grid.place

    @cached_property
    def headings(self) -> list[Heading]:
        """What each heading proposes, put right where its cells plainly say otherwise."""
        named = [parse(text) for text in self.body.columns if text not in self.unnamed]
        return [self._by_its_cells(heading, named) for heading in named]

    def _by_its_cells(self, heading: Heading, all_: list[Heading]) -> Heading:
        is_numeric = heading.text in self.numeric
        if heading.kind is None and is_numeric and heading.role != "agreed":
            return _with_its_raters_number(heading, all_)
        if heading.words == {"date", "and", "time"}:
            return replace(heading, kind="date", rest="")
        if heading.kind in ("rater", "score") and not is_numeric:
            if self.holds_dates(heading.text):
                return replace(heading, kind="date")
            if "by" in heading.words:
                return replace(heading, kind="rater")
        if (
            heading.role == "agreed"
            and is_numeric
            and heading.kind in (None, "score", "grade", DERIVED)
        ):
            others = [other for other in all_ if other is not heading]
            if heading.kind == DERIVED and any(other.role == "agreed" for other in others):
                return heading
            # In "Agreed dissertation mark" the extra word names no item, unless others have it too.
            shared = heading.rest and any(
                heading.rest.casefold() in o.text.casefold() for o in others
            )
            return replace(heading, kind="score", rest=heading.rest if shared else "")
        return heading

    def cells(self, row: int) -> pd.Series:
        """One row as text, by heading."""
        return self.body.loc[[row]].iloc[0]

    def with_cell(self, row: int, heading: str, typed: str) -> "Table":
        body = self.body.copy()
        body.loc[row, heading] = typed
        return replace(self, body=body)

    def columns_beside(self, headings: list[str]) -> Iterator[list[str]]:
        """The column after each of these, and then the one before each, wrapping at the ends."""
        columns = list(self.body.columns)
        for side in (1, -1):
            yield [columns[(columns.index(text) + side) % len(columns)] for text in headings]

    def holds_dates(self, heading: str) -> bool:
        examples = self.examples(heading)
        return bool(examples) and all(map(_DATE.search, examples))

    def only(self, heading: str, value: str) -> "Table":
        """The rows that have this value in the column."""
        cells = self.body[heading]
        kept = cells.isin([cell for cell in cells.unique() if squeezed(cell) == squeezed(value)])
        others = (*self.other_sittings, *self.body.index[~kept])
        return replace(self, body=self.body[kept], other_sittings=others)

    @cached_property
    def sample(self) -> "Table":
        """The first rows, which are enough to show what a column is."""
        return self if len(self.body) <= _SAMPLE else replace(self, body=self.body.head(_SAMPLE))

    @cached_property
    def numeric(self) -> frozenset[str]:
        return frozenset(self.body.columns[looks_numeric(self.body)])

    def holds_ids(self, heading: str) -> bool:
        """Whole numbers that are too long to be anybody's marks."""
        return self.mostly(heading, r"\d{5,}")

    def mostly(self, heading: str, pattern: str) -> bool:
        """Whether most of the column's first values match the pattern."""
        values = self._first_values(heading)[:12]
        return sum(bool(re.fullmatch(pattern, cell)) for cell in values) > len(values) / 2

    def examples(self, heading: str) -> list[str]:
        return self._first_values(heading)[:3]

    def _first_values(self, heading: str) -> list[str]:
        return list(dict.fromkeys(filter(None, self._top[heading])))

    @cached_property
    def _top(self) -> dict[str, list[str]]:
        cells = self.body.head(200).to_numpy().T.tolist()
        return dict(zip(self.body.columns, cells, strict=True))


def _with_its_raters_number(heading: Heading, all_: list[Heading]) -> Heading:
    """For a word that comes once for each rater column: "Punkte 2", or "Style 2" among others."""
    posts = [h.position for h in all_[:LOOKED_AT] if h.kind == "rater" and h.position]
    if len(posts) < 2 or any(h.kind == "score" and h.position for h in all_[:LOOKED_AT]):
        return heading
    unknown = [numbered_like(h) for h in all_[:LOOKED_AT] if h.kind is None and not h.item]
    own = numbered_like(heading)
    if not own.rest or [h.position for h in unknown if h.rest == own.rest] != posts:
        return heading
    is_only_series = len({h.rest for h in unknown if h.position in posts}) == 1
    return replace(own, rest="") if is_only_series else replace(own, kind=None)
