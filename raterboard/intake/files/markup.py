"""What a sheet says of its cells besides their values. Rows and columns count from 0."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from raterboard.core.arrays import Ints

Cell = tuple[int, int]


@dataclass(eq=False)
class Markup:
    """Filled in by the module for each kind of workbook. Most sheets leave it empty."""

    # Only the number formats that `number_formats.matters`, each with cells that have it.
    formats: list[tuple[str, Ints]] = field(default_factory=list)
    texts: dict[Cell, str] = field(default_factory=dict)  # to be read in place of the values
    uncalculated: list[Cell] = field(default_factory=list)
    hidden_rows: list[range] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)
    merges: list[tuple[Cell, Cell]] = field(default_factory=list)  # first and last cells


def as_array(cells: Sequence[Cell]) -> Ints:
    return np.array(cells, dtype=np.int64).reshape(-1, 2)
