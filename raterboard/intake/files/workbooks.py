"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from contextlib import suppress
from xml.etree.ElementTree import ParseError

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    SheetMetadata,
    SheetTypeEnum,
    SheetVisibleEnum,
)
from xlsxwriter.utility import xl_col_to_name

from raterboard.core.findings import InputError, Problem, refuse
from raterboard.core.wording import quoted
from raterboard.intake import limits
from raterboard.intake.files import showing
from raterboard.intake.files.grid import SAVE_AGAIN, File, Grid, as_cells, cell_text, may_hold
from raterboard.intake.files.markup import Markup
from raterboard.intake.files.ods_markup import CONTENT, ods_extents, ods_markup
from raterboard.intake.files.restoring import restored
from raterboard.intake.files.xls_markup import xls_markup
from raterboard.intake.files.xlsx_markup import WORKBOOK, xlsx_markup

_STRAY = "Look for a stray cell far from the marks, and delete its row and column."
_DAMAGED = "This is not a workbook, or it is damaged or locked with a password."
_EXTENT = re.compile(rb'<(?:\w+:)?dimension ref="(?:[A-Z]+\d+:)?([A-Z]{1,3})(\d{1,8})"')
_FILLED = re.compile(rb'<(?:\w+:)?c [^>]*?r="([A-Z]{1,3})(\d{1,8})"[^>]*(?<!/)>(?!</)')
_ZIP, _COMPOUND = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"  # xlsx and ods; xls


def is_workbook(file: File) -> bool:
    return file.data.startswith((_ZIP, _COMPOUND))


def workbook_grids(file: File) -> list[Grid]:
    markups, lists_merges = _inspect(file)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.data))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        limits.hold_to(limits.SHEETS, len(sheets), "sheets", file.name, "Put them on fewer sheets.")
        grids = [
            _grid(book, sheet, file, markups.get(sheet.name, Markup()), lists_merges)
            for sheet in sheets
        ]
    except BaseException as error:
        # A panic in the reader's Rust code arrives as a class that cannot be imported.
        if not isinstance(error, CalamineError | OSError) and "Panic" not in type(error).__name__:
            raise
        _refuse_a_stray_cell(file)
        raise InputError(Problem(file.name, _DAMAGED, SAVE_AGAIN)) from None
    if not any(len(grid.cells) for grid in grids):
        raise InputError(Problem(file.name, "The workbook is empty.", "Choose the file of marks."))
    return grids


def _inspect(file: File) -> tuple[dict[str, Markup], bool]:
    """Each sheet's markup, and whether the reader can list this kind's merged cells."""
    try:
        if file.data.startswith(_ZIP):
            with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
                _check_archive(archive, file.name)
                is_ods = CONTENT in archive.namelist()
                markups = ods_markup(archive) if is_ods else xlsx_markup(archive)
        else:
            is_ods, markups = False, xls_markup(file.data)
    except (InputError, MemoryError):
        raise
    except Exception:  # on a damaged file, the parsers raise errors of every kind
        raise InputError(Problem(file.name, _DAMAGED, SAVE_AGAIN)) from None
    refuse(
        problem
        for name, markup in markups.items()
        for problem in showing.uncalculated(markup, _place(file, name))
    )
    return markups, not is_ods


def _check_archive(archive: zipfile.ZipFile, place: str) -> None:
    """Refuse what is no workbook, and what would exhaust the reader's memory."""
    parts, names = archive.infolist(), archive.namelist()
    if "xl/workbook.bin" in names:
        cause = "This is a binary workbook (xlsb), whose number formats cannot be read."
        raise InputError(Problem(place, cause, SAVE_AGAIN))
    if WORKBOOK not in names and CONTENT not in names:
        cause = "This is not a workbook, but a zip archive or another program's document."
        remedy = "Give the files inside it, or export the marks as CSV or as xlsx."
        raise InputError(Problem(place, cause, remedy))
    limits.hold_to_bytes(sum(part.file_size for part in parts), place, "bytes once unpacked")
    if archive.testzip():  # also finds a part that is larger than it says
        raise zipfile.BadZipFile
    for part in _xlsx_sheets(archive):
        _check_extent(archive, part, place)


def _xlsx_sheets(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    return [p for p in archive.infolist() if re.fullmatch(r"xl/worksheets/[^/]+\.xml", p.filename)]


def _check_extent(archive: zipfile.ZipFile, part: zipfile.ZipInfo, place: str) -> None:
    """The reader sets memory aside for the whole rectangle, however empty."""
    allowed = min(max(limits.SPARSE_CELLS, part.file_size), limits.SHEET_CELLS)
    with archive.open(part) as xml:
        stated = _EXTENT.search(xml.read(4096))
    if stated and 1 < _column_number(stated[1]) * int(stated[2]) <= allowed:
        return
    # The stated extent takes in cells that are only formatted, so find the filled ones.
    _hold_extent_to(allowed, *_filled_extent(archive, part), place)


def _refuse_a_stray_cell(file: File) -> None:
    """The reader fails in the same way on too many cells as on damage, so measure the sheets."""
    if not file.data.startswith(_ZIP):
        return
    with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        extents = [_filled_extent(archive, part) for part in _xlsx_sheets(archive)]
        if CONTENT in archive.namelist():
            with suppress(ParseError, LookupError, ValueError):  # it is damaged
                extents += ods_extents(archive)
    for rows, columns in extents:
        _hold_extent_to(limits.SHEET_CELLS, rows, columns, file.name)


def _filled_extent(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> tuple[int, int]:
    """The rows and columns that an xlsx sheet's filled cells span."""
    letters, rows = b"A", 1
    with archive.open(part) as xml:
        while block := xml.read(1 << 24):
            if cells := _FILLED.findall(block):
                columns, numbers = zip(*cells, strict=True)
                letters = max(letters, *set(columns), key=_column_number)
                rows = max(rows, *map(int, set(numbers)))
    return rows, _column_number(letters)


def _hold_extent_to(allowed: int, rows: int, columns: int, place: str) -> None:
    if rows * columns > allowed:
        letters = xl_col_to_name(columns - 1)
        cause = f"A sheet reaches column {letters} and row {rows:,}, but is mostly empty."
        raise InputError(Problem(place, cause, _STRAY))


def _column_number(letters: bytes) -> int:
    return int(sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters))))


def _place(file: File, sheet: str) -> str:
    return f"{file.name}, sheet {quoted(sheet)}"


def _grid(
    book: CalamineWorkbook, about: SheetMetadata, file: File, markup: Markup, lists_merges: bool
) -> Grid:
    place, hidden = _place(file, about.name), about.visible != SheetVisibleEnum.Visible
    sheet = book.get_sheet_by_name(about.name, load_merged_cells=lists_merges)
    spanned = (sheet.total_height + 1) * (sheet.total_width + 1)
    limits.hold_to(limits.SHEET_CELLS, spanned, "cells", place, _STRAY)
    values = np.array(sheet.to_python(skip_empty_area=False, preserve_errors=True), dtype=object)
    if not values.size:
        return Grid(place, about.name, pd.DataFrame(), file.name, hidden)
    if lists_merges:
        markup.merges = sheet.merged_cell_ranges
    findings = showing.show(values, markup, place)
    filled = np.flatnonzero((values != "").any(axis=1))
    cells = list(map(cell_text, values[filled].ravel("F").tolist()))
    text = pc.utf8_trim_whitespace(pa.array(cells, pa.large_string()))
    columns = (text.slice(n * len(filled), len(filled)) for n in range(values.shape[1]))
    table, findings = as_cells(columns, filled + 1), () if hidden else findings
    grid = Grid(place, about.name.strip(), table, file.name, hidden, findings=findings)
    return restored(grid) if may_hold(text, "=:") else grid
