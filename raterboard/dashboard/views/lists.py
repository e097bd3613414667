"""Downloading a list: as a workbook first, since Excel turns a CSV file's `2:1` into a time."""

from collections.abc import Callable

import pandas as pd

from raterboard.dashboard import widgets
from raterboard.export.contents import Contents, as_bytes
from raterboard.export.sheets import table_workbook
from raterboard.export.text_files import csv_bytes

_CSV = "For a program. Excel would turn a CSV file's 2:1 into a time, and its 007 into 7."


def download_table(label: str, stem: str, sheet: str, table: Callable[[], pd.DataFrame]) -> None:
    """`stem` is the file's name without its ending."""
    download_both(
        label,
        stem,
        lambda out: out.write(table_workbook(sheet, table())),
        lambda out: out.write(csv_bytes(table())),
    )


def download_both(label: str, stem: str, workbook: Contents, csv: Contents) -> None:
    widgets.download(label, lambda: as_bytes(workbook), f"{stem}.xlsx")
    widgets.download(f"{label}, as CSV", lambda: as_bytes(csv), f"{stem}.csv", help=_CSV)
