"""A stray quotation mark in a text file, which swallows the rows after it into one cell."""

import pandas as pd
import pyarrow as pa

from raterboard.core.findings import InputError, Problem
from raterboard.core.wording import numbered
from raterboard.intake.files.grid import may_hold

_MOST_GAPS = 1_000  # that a pattern can count


def check_quotes(cells: pd.DataFrame, separator: str, place: str) -> None:
    """Refuses a cell that holds rows. One that only runs over lines, as a comment may, is fine."""
    gaps = max(len(cells.columns) - 1, 1)
    whole_row = rf"[\r\n](?:[^\r\n]*?[{separator}]){{{min(gaps, 20)}}}"
    for position, (_, column) in enumerate(cells.items()):
        if not may_hold(pa.array(column), "\r\n"):
            continue
        is_faulty = column.str.contains(whole_row)
        if position < gaps <= _MOST_GAPS:
            is_faulty |= column.str.contains(_two_part_rows(separator, position, gaps - position))
        if is_faulty.any():
            cause = "A cell runs on over a line break, and takes in what look like further rows."
            where = f"{place}, {numbered('row', column.index[is_faulty])}"
            raise InputError(Problem(where, cause, "Look there for a stray quotation mark."))


def check_closed(line: str, last_cell: str, separator: str, place: str) -> None:
    """On a file's last row, a mark that is never closed swallows only the cells after it."""
    if line.count('"') % 2 and separator in last_cell:
        cause = "A quotation mark is never closed, and takes in the rest of the row."
        raise InputError(Problem(place, cause, "Remove it, or close it."))


def _two_part_rows(separator: str, before: int, after: int) -> str:
    """A pattern for the end of one row and the start of the next, which has a quotation mark too.

    `before` and `after` count the columns on each side. Unlike prose, a row has no space after its
    separators.
    """
    cell = rf"[^{separator}\r\n]*"
    next_cell = rf"(?:[{separator}](?:[^{separator} \r\n]{cell})?)"
    return rf"^{cell}{next_cell}{{{after}}}[\r\n]+{cell}{next_cell}{{{before}}}$"
