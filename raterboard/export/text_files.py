"""The CSV files and `summary.json`."""

import io
import json
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import is_float_dtype, is_numeric_dtype
from pyarrow import csv

from raterboard.analysis import Analysis
from raterboard.core.blocks import Blocks
from raterboard.export.decimals import SIX_DECIMALS, six_decimals
from raterboard.report import summary
from raterboard.report.tables import TABLES


def summary_json(analysis: Analysis) -> bytes:
    text = json.dumps(summary.summary(analysis), indent=2, ensure_ascii=False, allow_nan=False)
    return f"{text}\n".encode()


def write_table(name: str, analysis: Analysis, out: IO[bytes]) -> None:
    _write_csv(TABLES[name](analysis), out)


def csv_bytes(table: pd.DataFrame) -> bytes:
    out = io.BytesIO()
    _write_csv([table], out)
    return out.getvalue()


def _write_csv(blocks: Blocks, out: IO[bytes]) -> None:
    for position, block in enumerate(blocks):
        # Arrow quotes all text or none, so a block has quotes only if some cell needs them.
        try:
            out.write(_lines(block, header=position == 0, quoted=False))
        except pa.ArrowInvalid:
            out.write(_lines(block, header=position == 0, quoted=True))


def _lines(block: pd.DataFrame, header: bool, quoted: bool) -> pa.Buffer:
    names = _inert(pa.array(list(block.columns), pa.string())).to_pylist()
    table = pa.table([_cells(column, quoted) for _, column in block.items()], names)
    style = "needed" if quoted else "none"
    options = csv.WriteOptions(
        include_header=header, batch_size=4096, quoting_style=style, quoting_header=style
    )
    lines = pa.BufferOutputStream()
    csv.write_csv(table, lines, options)
    return lines.getvalue()


def _cells(column: pd.Series, quoted: bool) -> pa.Array:
    if is_float_dtype(column):
        # Numbers that are already text would be quoted with the rest.
        return pa.array(column).cast(SIX_DECIMALS) if quoted else six_decimals(column.to_numpy())
    if is_numeric_dtype(column):
        return pa.array(column)
    if isinstance(column.dtype, pd.CategoricalDtype):
        coded = pa.array(column.array)
        return _inert(coded.dictionary).take(coded.indices)
    return _inert(pa.array(column.astype("str")))


def _inert(text: pa.Array) -> pa.Array:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    text = text.cast(pa.string())
    risky = pc.not_equal(pc.binary_length(pc.ascii_ltrim(text, "=+-@'")), pc.binary_length(text))
    if not pc.any(risky).as_py():
        return text
    return pc.if_else(risky, pc.binary_join_element_wise("'", text, ""), text)
