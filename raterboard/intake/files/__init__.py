"""Files to grids of text. Nothing here knows what a column means."""

from pathlib import PurePath

from raterboard.core.findings import InputError, Problem
from raterboard.intake import limits
from raterboard.intake.files.frames import parquet_grid
from raterboard.intake.files.grid import File, Grid
from raterboard.intake.files.text import text_grid
from raterboard.intake.files.workbooks import workbook_grids

__all__ = ["TYPES", "File", "Grid", "grids_of"]

_WORKBOOKS = ("xlsx", "xlsm", "xls", "ods")
TYPES = ("csv", "tsv", "txt", *_WORKBOOKS, "parquet")


def grids_of(file: File) -> list[Grid]:
    """A grid for each sheet of a workbook, or one for any other file. The suffix says which."""
    limits.hold_to_bytes(len(file.data), file.name)
    if file.data.startswith(b"%PDF"):
        remedy = "Give the spreadsheet that it was made from."
        raise InputError(
            Problem(file.name, "This is a PDF, from which marks cannot be read.", remedy)
        )
    suffix = PurePath(file.name).suffix.lower().removeprefix(".")
    if suffix in _WORKBOOKS:
        return workbook_grids(file)
    return [parquet_grid(file) if suffix == "parquet" else text_grid(file)]
