"""The rows of long worksheets, as XML made a block at a time.

XlsxWriter takes a Python call and a Python object for each cell. So it makes the workbook with
only the headers of these sheets, and their rows are added as that is copied to the output.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter.format import Format
from xlsxwriter.utility import xl_col_to_name, xl_range
from xlsxwriter.worksheet import Worksheet

from raterboard.core.blocks import Blocks

_ROWS_AT_ONCE = 8_192
_LONGEST_TEXT = 32_767
_MARKUP = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
_NOT_XML = {chr(code): f"_x{code:04X}_" for code in (*range(9), *range(11, 32), 0xFFFE, 0xFFFF)}
_AWKWARD = r"[&<>\x00-\x20\x{FFFE}\x{FFFF}]|_x"


@dataclass(frozen=True)
class Body:
    """A table's rows, which go under the header of each sheet in turn."""

    blocks: Callable[[], Blocks]
    styles: Sequence[Format]  # of the columns
    sheets: Sequence[Worksheet]
    lengths: Sequence[int]  # the rows for each sheet


def copy_with_rows(workbook: IO[bytes], bodies: Sequence[Body], out: IO[bytes]) -> None:
    """Copies an .xlsx file to `out`, with each body's rows under the headers of its sheets."""
    filled = {_path(sheet) for body in bodies for sheet in body.sheets}
    with ZipFile(workbook) as bare, ZipFile(out, "w", ZIP_DEFLATED, compresslevel=1) as whole:
        for name in bare.namelist():
            if name not in filled:
                with whole.open(name, "w") as part:
                    part.write(bare.read(name))
        for body in bodies:
            for number, pieces in groupby(_pieces(body), itemgetter(0)):
                path = _path(body.sheets[number])
                head, end, tail = bare.read(path).partition(b"</sheetData>")
                extent = xl_range(0, 0, body.lengths[number], len(body.styles) - 1)
                with whole.open(path, "w") as part:
                    part.write(re.sub(b'(?<=<dimension ref=")[^"]+', extent.encode(), head))
                    for _, above, rows in pieces:
                        part.write(_xml(rows, above + 2, body.styles))
                    part.write(end + tail)


def _path(sheet: Worksheet) -> str:
    return f"xl/worksheets/sheet{sheet.index + 1}.xml"


def _pieces(body: Body) -> Iterator[tuple[int, int, pd.DataFrame]]:
    """Each with the number of its sheet, and how many rows are above it there."""
    done, most = 0, body.lengths[0]
    for block in body.blocks():
        while len(block):
            sheet, above = divmod(done, most)
            size = min(len(block), most - above, _ROWS_AT_ONCE)
            yield sheet, above, block.iloc[:size]
            block, done = block.iloc[size:], done + size


def _xml(rows: pd.DataFrame, first: int, styles: Sequence[Format]) -> pa.Buffer:
    numbers = pa.array(np.arange(first, first + len(rows))).cast(pa.string())
    cells = [
        _join(f'<c r="{xl_col_to_name(position)}', numbers, _after_address(column, style))
        for position, ((_, column), style) in enumerate(zip(rows.items(), styles, strict=True))
    ]
    lines = _join('<row r="', numbers, '">', *cells, "</row>", null_handling="replace")
    return pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "")[0].as_buffer()


def _after_address(column: pd.Series, style: Format) -> pa.Array:
    """Null for an empty cell. Each distinct value is written out once."""
    codes, distinct = column.factorize()
    if pd.api.types.is_numeric_dtype(column):
        values = pa.array(distinct).cast(pa.string())
        cells = _join(f'" s="{style.xf_index}"><v>', values, "</v></c>")
    else:
        # An inline string is only ever text: never a formula, a link or a number.
        text = _elements(pa.array(distinct.astype("str")).cast(pa.string()))
        cells = _join(f'" s="{style.xf_index}" t="inlineStr"><is>', text, "</is></c>")
    return cells.take(pa.array(codes, mask=codes < 0))


def _elements(text: pa.Array) -> pa.Array:
    text = pc.if_else(pc.equal(text, ""), None, pc.utf8_slice_codeunits(text, 0, _LONGEST_TEXT))
    if not pc.any(pc.match_substring_regex(text, _AWKWARD)).as_py():
        return _join("<t>", text, "</t>")
    # A spreadsheet would read _x0041_ as A, unless its first underscore is itself so written.
    text = pc.replace_substring_regex(text, "_(x[0-9A-Fa-f]{4})", r"_x005F_\1")
    for character, escape in (_MARKUP | _NOT_XML).items():
        text = pc.replace_substring(text, character, escape)
    return _join('<t xml:space="preserve">', text, "</t>")


def _join(*parts: pa.Array | str, null_handling: str = "emit_null") -> pa.Array:
    return pc.binary_join_element_wise(*parts, "", null_handling=null_handling)
