"""From a file or a data frame to its tables. No setting bears on this step."""

import hashlib
from dataclasses import dataclass, field
from pathlib import PurePath

import pandas as pd

from raterboard.core.decisions import Checksum
from raterboard.core.exam import Exam
from raterboard.core.findings import Finding, InputError, Problem
from raterboard.intake.files import File, grids_of
from raterboard.intake.files.frames import frame_grid
from raterboard.intake.layout.header import find_table
from raterboard.intake.layout.table import Table
from raterboard.intake.record import Record, Source


@dataclass(frozen=True, eq=False)
class Opened:
    """One input's tables. A file has one checksum, a data frame none, and a review its sources'."""

    tables: tuple[Table, ...]
    findings: tuple[Finding, ...]
    checksums: tuple[Checksum, ...]
    saved_with: Exam | None = None  # a review's settings
    record: Record = field(default_factory=Record)

    @property
    def sources(self) -> tuple[Source, ...]:
        return self.record.sources if self.saved_with else (self.checksums,)


def open_input(source: File | pd.DataFrame, count: int = 1) -> Opened:
    """`count` is the input's place among the others, by which messages name a data frame."""
    place = source.name if isinstance(source, File) else f"Data frame {count}"
    grids = grids_of(source) if isinstance(source, File) else [frame_grid(source, place)]
    found = [(grid, find_table(grid)) for grid in grids if len(grid.cells)]
    tables = tuple(table for _, table in found if table)
    if not tables:
        remedy = "Marks need a header row, and columns parted by commas, semicolons or tabs."
        raise InputError(Problem(place, "No row has more than one cell.", remedy))
    skipped = [
        Finding("sheet-skipped", f"{grid.place} was not read, as it holds no table.")
        for grid, table in found
        if not table
    ]
    findings = *skipped, *(finding for grid in grids for finding in grid.findings)
    if not isinstance(source, File):
        return Opened(tables, findings, ())
    digest = hashlib.sha256(source.data).hexdigest()
    return Opened(tables, findings, (Checksum(PurePath(source.name).name, digest),))
