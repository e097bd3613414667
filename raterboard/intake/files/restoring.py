"""Undoing what was done to text for a spreadsheet's sake, or by one, where that is certain."""

from dataclasses import replace

import pandas as pd
import pyarrow as pa

from raterboard.core.findings import Finding
from raterboard.core.wording import numbered, quoted
from raterboard.intake.files.grid import Grid, may_hold

_TEXT_FORMULA = r'^="([^"]*)"$'  # how exports keep Excel from dropping leading zeros
_TIME = r"\d{1,2}:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?"
_CLASS = r"^0?([1-3]):0([1-3])(?::00)?(?: ?[Aa][Mm])?$"
_LOOKED_AT = 200  # cells in which a column of true times shows itself


def restored(grid: Grid) -> Grid:
    changed: dict[int, pd.Series] = {}
    findings = list(grid.findings)
    for position, (_, column) in enumerate(grid.cells.items()):
        cells = pa.array(column)
        if may_hold(cells, "="):
            column = column.str.replace(_TEXT_FORMULA, r"\1", regex=True).str.strip()
            changed[position] = column
        if may_hold(cells, ":") and len(times := _classes_as_times(column)):
            changed[position] = column.str.replace(_CLASS, r"\1:\2", regex=True)
            text = (
                f"In {grid.place}, {numbered('row', times.index)}, a spreadsheet has turned a "
                f"class into a time. {quoted(times.iloc[0])} is read as "
                f"{quoted(changed[position][times.index[0]])}."
            )
            findings.append(Finding("classes-as-times", text))
    if not changed:
        return grid
    cells = pd.DataFrame(dict(grid.cells.items()) | changed)
    return replace(grid, cells=cells, findings=tuple(findings))


def _classes_as_times(column: pd.Series) -> pd.Series:
    """The cells such as 02:01:00, unless the column has other times too."""
    for cells in (column.head(_LOOKED_AT), column):
        times = cells[cells.str.fullmatch(_TIME)]
        if not times.str.match(_CLASS).all():
            return times.head(0)
    return times
