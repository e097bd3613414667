"""The CSV files and `summary.json`."""

import io
import json

import pandas as pd
import pyarrow as pa
from pandas.api.types import is_float_dtype, is_numeric_dtype
from pyarrow import csv

from raterboard.api import Report

_SIX_DECIMALS = pa.decimal128(38, 6)


def csv_files(report: Report) -> dict[str, bytes]:
    tables = {
        "raters.csv": report.raters,
        "scores.csv": report.scores,
        "grades.csv": report.grades,
        "teams.csv": report.teams,
        "true_scores.csv": report.true_scores,
        "seeds.csv": report.seeds,
        "final_grades.csv": report.final_grades,
        "flags.csv": report.flags,
        "agreement.csv": report.agreement,
    }
    return {name: csv_bytes(table) for name, table in tables.items()}


def summary_json(report: Report) -> bytes:
    return f"{json.dumps(report.summary, indent=2, ensure_ascii=False, allow_nan=False)}\n".encode()


def csv_bytes(table: pd.DataFrame) -> bytes:
    names = _inert(pd.Series(table.columns, dtype="str")).tolist()
    columns = pa.Table.from_arrays([_cells(column) for _, column in table.items()], names=names)
    # Quoting is all or nothing for text, so it is left off unless some cell needs it.
    texts = [pd.Series(names), *(c for _, c in table.items() if not is_numeric_dtype(c))]
    style = (
        "needed"
        if any(text.astype("str").str.contains('[",\r\n]').any() for text in texts)
        else "none"
    )
    out = io.BytesIO()
    csv.write_csv(columns, out, csv.WriteOptions(quoting_style=style, quoting_header=style))
    return out.getvalue()


def _cells(column: pd.Series) -> pa.Array:
    if is_float_dtype(column):
        return pa.array(column).cast(_SIX_DECIMALS)
    return pa.array(column if is_numeric_dtype(column) else _inert(column))


def _inert(text: pd.Series) -> pd.Series:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    text = text.astype("str")
    return text.mask(text.str.startswith(tuple("=+-@'")), "'" + text)
