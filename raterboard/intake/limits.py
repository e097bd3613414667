"""The largest input that Raterboard takes. docs/files.md states the same figures."""

from raterboard.core.findings import InputError, Problem

FILE_BYTES = 1_000_000_000  # as stored, and once unpacked
LINE_CHARACTERS = 1_000_000
ROWS = 20_000_000
COLUMNS = 16_384
CELLS = 200_000_000  # in a CSV or Parquet file
SHEET_CELLS = 40_000_000
SPARSE_CELLS = 2_000_000  # that a table may span however few of them are filled
EXTRA_CELLS = 1_000  # on one row of a text file, beyond those of the table
SHEETS = 2_000
ITEMS = 200
ESSAYS = 30_000_000  # examinees × items
RATERS_PER_ITEM = 10_000
PAIRS_PER_ITEM = 20_000_000
MAGNITUDE = 1_000_000  # of any score, weight or cut


def hold_to(limit: int, count: int, what: str, place: str, remedy: str) -> None:
    if count > limit:
        cause = f"There are {count:,} {what}, and the limit is {limit:,}."
        raise InputError(Problem(place, cause, remedy))


def hold_to_bytes(count: int, place: str, what: str = "bytes") -> None:
    hold_to(FILE_BYTES, count, what, place, "Split it into several CSV or Parquet files.")


def hold_to_shape(rows: int, columns: int, place: str) -> None:
    hold_to(COLUMNS, columns, "columns", place, "Give each rating a row of its own.")
    hold_to(ROWS, rows, "rows", place, "Split the sitting.")
    hold_to(CELLS, rows * columns, "cells", place, "Remove the columns that are not needed.")
