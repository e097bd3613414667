"""A file's bytes, and a sheet's cells as text."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
from python_calamine import CellError

from raterboard.core.arrays import Ints
from raterboard.core.findings import Finding, InputError, Problem
from raterboard.intake import limits

TOP_ROWS = 50  # the header is among these
SAVE_AGAIN = "Save it again from your spreadsheet, as CSV UTF-8 or as xlsx."


@dataclass(frozen=True)
class File:
    """A file's bytes, under the name that messages call it by."""

    name: str
    data: bytes = field(repr=False)

    @classmethod
    def at(cls, path: Path) -> Self:
        try:
            limits.hold_to_bytes(path.stat().st_size, str(path))
            return cls(str(path), path.read_bytes())
        except OSError as error:
            cause = f"The file cannot be opened: {error.strerror}."
            raise InputError(Problem(str(path), cause, "Check its name and folder.")) from None


@dataclass(frozen=True, eq=False)
class Grid:
    """Trimmed text, indexed by the row numbers that a spreadsheet shows."""

    place: str
    name: str  # of the sheet, or else of the file
    cells: pd.DataFrame
    workbook: str | None = None
    hidden: bool = False
    top_widths: tuple[int, ...] = ()  # in a text file, the cells on each of the top rows
    has_header: bool = False  # known to be the first row
    findings: tuple[Finding, ...] = ()


def as_cells(columns: Iterable[pa.Array | pa.ChunkedArray], rows: Ints) -> pd.DataFrame:
    """Columns of text as a grid's cells, at little cost for each: there may be thousands."""
    arrays = {n: pd.array(column, dtype="str") for n, column in enumerate(columns)}
    return pd.DataFrame(arrays, index=rows, copy=False)


def may_hold(cells: pa.Array | pa.ChunkedArray, characters: str) -> bool:
    """False if no cell has any of these ASCII characters. Far quicker than looking at each cell."""
    chunks = cells.chunks if isinstance(cells, pa.ChunkedArray) else [cells]
    for chunk in (chunk.cast(pa.large_string()) for chunk in chunks if len(chunk)):
        _, ends, store = chunk.buffers()
        first, last = np.frombuffer(ends, np.int64)[[chunk.offset, chunk.offset + len(chunk)]]
        text = store[first:last].to_pybytes() if store else b""
        if any(ord(character) in text for character in characters):
            return True
    return False


def as_text(column: pd.Series) -> pd.Series:
    if column.dtype == object:
        column = column.map(cell_text, na_action="ignore")
    text = column.astype("str").fillna("").str.strip()
    return text.str.removesuffix(".0") if pd.api.types.is_float_dtype(column) else text


def cell_text(cell: object) -> str:
    if type(cell) is str:
        return cell
    if isinstance(cell, float):
        if abs(cell) >= 1e15:  # a spreadsheet keeps 15 digits, so such an id is a rounded one
            return f"{cell:.14E}"
        # Spreadsheets hold the id 7 as 7.0.
        return str(int(cell)) if cell.is_integer() else repr(float(cell))
    return cell.value if isinstance(cell, CellError) else str(cell)
