"""Which input each row, note and finding came from, so that one input can later be replaced."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from raterboard.core.findings import Finding
from raterboard.intake.files import Grid
from raterboard.intake.joining import Typed, saved_rows
from raterboard.intake.opening import Opened
from raterboard.intake.saved import SavedTable

FoundIn = dict[Finding, frozenset[int]]


def renumbered(rows: pd.DataFrame, numbers: Sequence[int]) -> pd.DataFrame:
    """`numbers` gives the new number of each source."""
    return rows.assign(source=np.array(numbers, dtype=np.int16)[rows["source"].to_numpy()])


def found_together(found: Iterable[tuple[Finding, Iterable[int]]]) -> FoundIn:
    """Two inputs may well give the same finding."""
    together: FoundIn = {}
    for finding, sources in found:
        together[finding] = together.get(finding, frozenset()) | frozenset(map(int, sources))
    return together


class Sources:
    """The sources of all the opened files, in one numbering, which is the order they came in."""

    def __init__(self, opened: Sequence[Opened]) -> None:
        self._is_reordered = any(file.record.in_place_of for file in opened)
        order = [own for file in opened for own in file.record.first_sources or file.sources]
        for file in opened:  # a newer export takes the turn of the first that it replaced
            if older := [n for n, own in enumerate(order) if {*own} & {*file.record.in_place_of}]:
                order.insert(older[0], file.checksums)
        present = {source for file in opened for source in file.sources}
        self.all = tuple(source for source in dict.fromkeys(order) if source in present)
        number = {source: n for n, source in enumerate(self.all)}
        self._files = {file: [number[source] for source in file.sources] for file in opened}
        self._grids = {t.grid: own for file, own in self._files.items() for t in file.tables}

    def of(self, grid: Grid) -> list[int]:
        return self._grids[grid]

    def in_order(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Which of two marks came first can decide a grade."""
        if not self._is_reordered:
            return rows
        return rows.sort_values("source", kind="stable", ignore_index=True)

    def rows(self, table: SavedTable, number: int) -> Typed:
        body = renumbered(table.body, self.of(table.grid))
        return saved_rows(replace(table, body=body), number)

    def notes(self) -> list[pd.DataFrame]:
        return [renumbered(file.record.notes, own) for file, own in self._files.items()]

    def outdone(self) -> tuple[pd.DataFrame, ...]:
        files = self._files.items()
        return tuple(renumbered(rows, own) for file, own in files for rows in file.record.outdone)

    def findings(self) -> list[tuple[Finding, list[int]]]:
        """Those from opening a file, and those that a review brings."""
        return [
            (finding, [own[n] for n in file.record.found_in.get(finding, range(len(own)))])
            for file, own in self._files.items()
            for finding in file.findings
        ]
