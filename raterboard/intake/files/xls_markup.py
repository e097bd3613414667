"""The markup of an xls workbook. A sheet is parsed only if a quick search finds any."""

import io
import re
import struct

import numpy as np
import xlrd

from raterboard.intake.files import number_formats
from raterboard.intake.files.markup import Markup

# Records begin with their type and length, in two bytes each.
_BIT_5 = rb"[\x20-\x3f\x60-\x7f\xa0-\xbf\xe0-\xff]"
_HIDDEN_ROW = re.compile(rb"\x08\x02\x10\x00.{12}" + _BIT_5, re.DOTALL)
_COLUMN = re.compile(rb"\x7d\x00[\x0b\x0c]\x00.{8}(.)", re.DOTALL)
_CALCULATED = b"\xc1\x01\x08\x00\xc1\x01"  # names the version of Excel that last calculated
_FORMULA, _END_OF_SHEET = 0x06, 0x0A
_NO_RESULT = bytes(8), b"\x03\x00\x00\x00\x00\x00\xff\xff"  # 0, and empty text
_MAYBE_NO_RESULT = re.compile(
    rb"\x06\x00[\x17-\xff][\x00-\x07].{3}\x00.{2}(?:%s)[\x00-\x0f]\x00.{4}(?!\x00\x00)"
    % b"|".join(_NO_RESULT),
    re.DOTALL,
)


def xls_markup(data: bytes) -> dict[str, Markup]:
    """By the sheet's name."""
    with xlrd.open_workbook(
        file_contents=data,
        formatting_info=True,
        on_demand=True,
        ignore_workbook_corruption=True,  # some exporters' files, which Excel opens
        logfile=io.StringIO(),
    ) as book:
        stream = book.mem
        codes = [book.format_map[style.format_key].format_str or "" for style in book.xf_list]
        formats = {n: code for n, code in enumerate(codes) if number_formats.matters(code)}
        has_hidden = _HIDDEN_ROW.search(stream) or any(
            flags[0] & 1 for flags in _COLUMN.findall(stream)
        )
        in_doubt = _CALCULATED not in stream and _MAYBE_NO_RESULT.search(stream)
        found = {}
        for name, start in zip(book.sheet_names(), book._sh_abs_posn, strict=True):
            found[name] = Markup()
            if formats or has_hidden:
                _add(book.sheet_by_name(name), formats, found[name])
                book.unload_sheet(name)
            if in_doubt:
                found[name].uncalculated = _uncalculated(stream, start)
        return found


def _add(sheet: xlrd.sheet.Sheet, formats: dict[int, str], markup: Markup) -> None:
    markup.hidden_rows = [range(n, n + 1) for n, row in sheet.rowinfo_map.items() if row.hidden]
    markup.hidden_columns = [range(n, n + 1) for n, c in sheet.colinfo_map.items() if c.hidden]
    styles = np.array(sheet._cell_xf_indexes).reshape(sheet.nrows, sheet.ncols)
    markup.formats = [(code, np.argwhere(styles == style)) for style, code in formats.items()]


def _uncalculated(stream: bytes, at: int) -> list[tuple[int, int]]:
    """The sheet's formulas, if none of them has a result. xlrd does not tell them from values."""
    cells, kind = [], None
    while kind != _END_OF_SHEET:
        kind, length = struct.unpack_from("<HH", stream, at)
        if kind == _FORMULA:
            row, column, _, result = struct.unpack_from("<HHH8s", stream, at + 4)
            if result not in _NO_RESULT:
                return []
            cells.append((row, column))
        at += 4 + length
    return cells
