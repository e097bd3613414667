"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
import zlib

import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from raterboard.core.findings import InputError, Problem
from raterboard.core.wording import quoted
from raterboard.intake import limits
from raterboard.intake.files.grid import SAVE_AGAIN, File, Grid, as_text

_STRAY = "Look for a stray cell far from the marks, and delete its row and column."
_DAMAGED = "This is not a workbook, or it is damaged or locked with a password."
_ANY_SHAPE = 2_000_000  # cells that a sheet may span however few of them are filled
_EXTENT = re.compile(rb'<(?:\w+:)?dimension ref="(?:[A-Z]+\d+:)?([A-Z]{1,3})(\d{1,8})"')
_FILLED = re.compile(rb'<(?:\w+:)?c [^>]*?r="([A-Z]{1,3})(\d{1,8})"[^>]*(?<!/)>(?!</)')
_BAD_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)


def workbook_grids(file: File) -> list[Grid]:
    try:
        has_merges = not file.data.startswith(b"PK") or _inspect_archive(file)
    except InputError:
        raise
    except _BAD_ZIP:
        raise InputError(Problem(file.name, _DAMAGED, SAVE_AGAIN)) from None
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.data))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        limits.hold_to(limits.SHEETS, len(sheets), "sheets", file.name, "Put them on fewer sheets.")
        grids = [
            _grid(book, sheet.name, file, sheet.visible != SheetVisibleEnum.Visible, has_merges)
            for sheet in sheets
        ]
    except BaseException as error:
        # A panic in the reader's Rust code arrives as a class that cannot be imported.
        if not isinstance(error, CalamineError | OSError) and "Panic" not in type(error).__name__:
            raise
        if "limit" in str(error):
            raise InputError(Problem(file.name, "A sheet spans too many cells.", _STRAY)) from None
        raise InputError(Problem(file.name, _DAMAGED, SAVE_AGAIN)) from None
    if not any(len(grid.cells) for grid in grids):
        raise InputError(Problem(file.name, "The workbook is empty.", "Choose the file of marks."))
    return grids


def _inspect_archive(file: File) -> bool:
    """Refuse what would exhaust the reader's memory. True for xlsx, which lists merged cells."""
    with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        parts = archive.infolist()
        limits.hold_to_bytes(
            sum(part.file_size for part in parts), file.name, "bytes once unpacked"
        )
        if archive.testzip():  # also finds a part that is larger than it says
            raise zipfile.BadZipFile
        for part in parts:
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", part.filename):
                _check_extent(archive, part, file.name)
        return "content.xml" not in archive.namelist()


def _check_extent(archive: zipfile.ZipFile, part: zipfile.ZipInfo, place: str) -> None:
    """The reader sets memory aside for the whole rectangle, however empty."""
    allowed = min(max(_ANY_SHAPE, part.file_size), limits.SHEET_CELLS)
    with archive.open(part) as xml:
        stated = _EXTENT.search(xml.read(4096))
    if stated and 1 < _column_number(stated[1]) * int(stated[2]) <= allowed:
        return
    # The stated extent takes in cells that are only formatted, so find the filled ones.
    letters, rows = b"A", 1
    with archive.open(part) as xml:
        while block := xml.read(1 << 24):
            if cells := _FILLED.findall(block):
                columns, numbers = zip(*cells, strict=True)
                letters = max(letters, *set(columns), key=_column_number)
                rows = max(rows, *map(int, set(numbers)))
    if _column_number(letters) * rows > allowed:
        cause = f"A sheet reaches column {letters.decode()} and row {rows:,}, but is mostly empty."
        raise InputError(Problem(place, cause, _STRAY))


def _column_number(letters: bytes) -> int:
    return int(sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters))))


def _grid(book: CalamineWorkbook, name: str, file: File, hidden: bool, has_merges: bool) -> Grid:
    place = f"{file.name}, sheet {quoted(name)}"
    sheet = book.get_sheet_by_name(name, load_merged_cells=has_merges)
    spanned = (sheet.total_height + 1) * (sheet.total_width + 1)
    limits.hold_to(limits.SHEET_CELLS, spanned, "cells", place, _STRAY)
    values = np.array(sheet.to_python(skip_empty_area=False, preserve_errors=True), dtype=object)
    if not values.size:
        return Grid(place, name, pd.DataFrame(), file.name, hidden)
    if has_merges and sheet.merged_cell_ranges:
        _fill_down(values, np.array(sheet.merged_cell_ranges, dtype=np.int64).reshape(-1, 4))
    filled = np.flatnonzero((values != "").any(axis=1))
    columns = (pd.Series(column, filled + 1, dtype=object) for column in values[filled].T)
    cells = pd.DataFrame(dict(enumerate(map(as_text, columns))))
    return Grid(place, name.strip(), cells, file.name, hidden)


def _fill_down(values: np.typing.NDArray[np.object_], merges: np.typing.NDArray[np.int64]) -> None:
    """A cell merged over several rows holds its value on each of them."""
    top, column, bottom, _ = merges[(merges[:, :2] < values.shape).all(axis=1)].T
    extra = np.maximum(np.minimum(bottom, len(values) - 1) - top, 0)
    if extra.sum() <= values.size:  # more can only come from overlapping merges
        merge = np.repeat(np.arange(len(top)), extra)
        below = np.arange(len(merge)) - np.repeat(np.cumsum(extra) - extra, extra) + 1
        values[top[merge] + below, column[merge]] = values[top[merge], column[merge]]
