"""Files to grids of text. Nothing here knows what a column means."""

import csv
import io
import zipfile
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Self

import chardet
import clevercsv
import pandas as pd
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from raterboard.findings import InputError, Problem
from raterboard.intake import limits
from raterboard.wording import quoted

TEXT_TYPES = ("csv", "tsv", "txt")
WORKBOOK_TYPES = ("xlsx",)
TOP_ROWS = 50  # the header is among these
_SAMPLE = 20_000  # characters from which the separator is told
_SAVE_AGAIN = "Save it again from your spreadsheet, as CSV UTF-8 or as xlsx."


@dataclass(frozen=True)
class File:
    name: str
    data: bytes = field(repr=False)

    @classmethod
    def at(cls, path: Path) -> Self:
        try:
            _hold_to_size(path.stat().st_size, "bytes", str(path))
            return cls(str(path), path.read_bytes())
        except OSError as error:
            cause = f"The file cannot be opened: {error.strerror}."
            raise InputError(Problem(str(path), cause, "Check its name and folder.")) from None


@dataclass(frozen=True)
class Grid:
    """Cells as text, indexed by the row numbers that a spreadsheet shows."""

    place: str
    cells: pd.DataFrame
    hidden: bool = False


def grids_of(file: File) -> list[Grid]:
    suffix = Path(file.name).suffix.lower().removeprefix(".")
    if suffix in WORKBOOK_TYPES:
        return _workbook_grids(file)
    return [_text_grid(file)]


def frame_grid(frame: pd.DataFrame, place: str) -> Grid:
    """A data frame as a grid, with its header as row 0 so that its own rows count from 1."""
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    columns = {
        position: pd.concat([pd.Series([str(name)]), _as_text(column)], ignore_index=True)
        for position, (name, column) in enumerate(frame.items())
    }
    return Grid(place, pd.DataFrame(columns))


def decode(file: File) -> str:
    found = chardet.detect(file.data, max_bytes=max(len(file.data), 1), prefer_superset=True)
    if found["encoding"] is None:
        raise InputError(Problem(file.name, "This is not a text file.", _SAVE_AGAIN))
    try:
        return file.data.decode(found["encoding"])
    except UnicodeDecodeError as error:
        cause = f"The text is damaged at byte {error.start:,}."
        raise InputError(Problem(file.name, cause, _SAVE_AGAIN)) from None


def _text_grid(file: File) -> Grid:
    text = decode(file)
    if not text.strip():
        raise InputError(Problem(file.name, "The file is empty.", "Choose the file of marks."))
    sample = text[:_SAMPLE]
    dialect = clevercsv.Detector().detect(sample, delimiters=[",", ";", "\t", "|"])
    separator = (dialect and dialect.delimiter) or ","
    top = islice(csv.reader(io.StringIO(sample, newline=""), delimiter=separator), TOP_ROWS)
    width = max(map(len, top)) + 1
    _hold_to_width(width - 1, file.name)
    try:
        cells = pd.read_csv(
            io.StringIO(text, newline=None),
            sep=separator,
            names=range(width),
            dtype=str,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except pd.errors.ParserError as error:
        cause = f"The rows do not line up ({str(error).split('C error: ')[-1].strip()})."
        remedy = f"Look there for a stray quotation mark or {quoted(separator)}."
        raise InputError(Problem(file.name, cause, remedy)) from None
    return _numbered(file.name, cells)


def _workbook_grids(file: File) -> list[Grid]:
    try:
        with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
            unpacked = sum(part.file_size for part in archive.infolist())
        _hold_to_size(unpacked, "bytes once unpacked", file.name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.data))
        return [
            _sheet_grid(book, sheet.name, file, sheet.visible != SheetVisibleEnum.Visible)
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet
        ]
    except (zipfile.BadZipFile, CalamineError):
        cause = "This is not a workbook, or it is damaged or locked with a password."
        raise InputError(Problem(file.name, cause, _SAVE_AGAIN)) from None


def _sheet_grid(book: CalamineWorkbook, name: str, file: File, hidden: bool) -> Grid:
    place = f"{file.name}, sheet {quoted(name)}"
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    _hold_to_width(sheet.total_width, place)
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    cells = {
        position: _as_text(cell) for position, cell in pd.DataFrame(rows, dtype=object).items()
    }
    return _numbered(place, pd.DataFrame(cells), hidden)


def _numbered(place: str, cells: pd.DataFrame, hidden: bool = False) -> Grid:
    return Grid(place, cells.set_axis(pd.RangeIndex(1, len(cells) + 1)), hidden)


def _as_text(column: pd.Series) -> pd.Series:
    if column.dtype == object:
        return column.map(_cell_text, na_action="ignore").astype("str").fillna("")
    text = column.astype("str").fillna("")
    return text.str.removesuffix(".0") if pd.api.types.is_float_dtype(column) else text


def _cell_text(cell: object) -> str:
    if isinstance(cell, CellError):
        return cell.value
    # Spreadsheets hold the id 7 as 7.0.
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _hold_to_size(size: int, what: str, place: str) -> None:
    limits.hold_to(limits.FILE_BYTES, size, what, place, "Split it into several CSV files.")


def _hold_to_width(width: int, place: str) -> None:
    limits.hold_to(limits.COLUMNS, width, "columns", place, "Remove those that hold no marks.")
