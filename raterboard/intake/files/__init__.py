"""Files to grids of text. Nothing here knows what a column means."""

from raterboard.core.findings import InputError, Problem
from raterboard.intake import limits
from raterboard.intake.files.frames import is_parquet, parquet_grid
from raterboard.intake.files.grid import File, Grid
from raterboard.intake.files.text import text_grid
from raterboard.intake.files.workbooks import is_workbook, workbook_grids

__all__ = ["TYPES", "File", "Grid", "grids_of", "is_parquet", "is_workbook"]

TYPES = ("csv", "tsv", "txt", "xlsx", "xlsm", "xls", "ods", "parquet")


def grids_of(file: File) -> list[Grid]:
    """A grid for each sheet of a workbook, or one for any other file.

    The content says which, since systems export text as .xls and people rename files.
    """
    limits.hold_to_bytes(len(file.data), file.name)
    if file.data.startswith(b"%PDF"):
        remedy = "Give the spreadsheet that it was made from."
        raise InputError(
            Problem(file.name, "This is a PDF, from which marks cannot be read.", remedy)
        )
    if is_workbook(file):
        return workbook_grids(file)
    return [parquet_grid(file) if is_parquet(file) else text_grid(file)]
