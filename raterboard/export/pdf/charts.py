"""Charts for a PDF, as boxes and dots in shares of the plot's width and height."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from raterboard.core.wording import number, shortened
from raterboard.export.pdf.document import Document
from raterboard.report import colours

_NAMED_UP_TO = 45
_LONGEST_LABEL = 34


def _axis(low: float, high: float) -> tuple[float, float, list[tuple[float, str]]]:
    """The start and length of an axis that has round ticks, and those ticks."""
    rough = max(high - low, 1e-3) / 6
    power = 10 ** np.floor(np.log10(rough))
    step = next(power * size for size in (1, 2, 5, 10) if power * size >= rough)
    first = int(np.floor(low / step))
    last = max(int(np.ceil(high / step)), first + 1)
    ticks = [((n - first) / (last - first), number(n * step)) for n in range(first, last + 1)]
    return first * step, (last - first) * step, ticks


def _labels(names: Sequence[str], y: Sequence[float]) -> tuple[list[tuple[float, str]], float]:
    short = [shortened(name, _LONGEST_LABEL) for name in names]
    return list(zip(y, short, strict=True)), 5 + 1.6 * max(map(len, short), default=0)


def bars(document: Document, table: pd.DataFrame, fills: Mapping[str, str], axis: str) -> None:
    """A bar for each row, labelled by the index, with the columns named in `fills` stacked."""
    values = table[list(fills)].to_numpy(float)
    _, length, ticks = _axis(0, float(values.sum(axis=1).max()))
    starts, rows = (values.cumsum(axis=1) - values) / length, len(table)
    boxes = [
        (starts[row, n], (row + 0.15) / rows, values[row, n] / length, 0.7 / rows, fill)
        for row in range(rows)
        for n, fill in enumerate(fills.values())
    ]
    labels, margin = _labels(list(map(str, table.index)), ((np.arange(rows) + 0.5) / rows).tolist())
    legend = list(fills.items()) if len(fills) > 1 else []
    layout = {"height": min(6 * rows, 90), "margin": margin, "axis": axis, "legend": legend}
    document.add("chart", boxes=boxes, dots=[], ticks=ticks, labels=labels, **layout)


def paired_bars(
    document: Document, table: pd.DataFrame, fills: Mapping[str, str], axis: str
) -> None:
    """Percentages, each row's side by side. Rows are labelled by the index, the last on top."""
    values, rows = table[list(fills)].to_numpy(float)[::-1], len(table)
    reach, thick = 10 * max(math.ceil(values.max() / 10), 1), 0.8 / len(fills)
    boxes = [
        (0.0, (row + 0.1 + n * thick) / rows, values[row, n] / reach, thick / rows, fill)
        for row in range(rows)
        for n, fill in enumerate(fills.values())
    ]
    labels = [((row + 0.5) / rows, label) for row, label in enumerate(table.index[::-1])]
    document.add(
        "chart",
        boxes=boxes,
        dots=[],
        ticks=[(percent / reach, str(percent)) for percent in range(0, reach + 1, 10)],
        labels=labels,
        height=4.2 * rows,
        margin=5 + 1.6 * max(len(label) for _, label in labels),
        axis=axis,
        legend=list(fills.items()),
    )


def intervals(document: Document, table: pd.DataFrame, axis: str) -> None:
    """A dot and a line for each row: `rater`, `reading`, `leniency`, and any `low` and `high`."""
    table = table.reindex(columns=["rater", "reading", "leniency", "low", "high"])
    table = table.dropna(subset="leniency")
    ends = table[["low", "high"]].apply(lambda end: end.fillna(table["leniency"]))
    start, length, ticks = _axis(min(ends["low"].min(), 0), max(ends["high"].max(), 0))
    named = len(table) <= _NAMED_UP_TO
    height = 4.2 * len(table) + 2 if named else 80
    x, low, high = (
        (column - start) / length for column in (table["leniency"], ends["low"], ends["high"])
    )
    y = ((np.arange(len(table)) + 0.5) / len(table)).tolist()
    fill = table["reading"].map(colours.BY_ASSESSMENT).fillna(colours.MUTED).tolist()
    thick = (0.3 if named else min(0.15, 30 / len(table))) / height
    boxes = [(-start / length, 0.0, 0.0015, 1.0, colours.INK)] + [
        (a, at - thick / 2, b - a, thick, own if named else colours.FAINT)
        for a, b, at, own in zip(low, high, y, fill, strict=True)
    ]
    dots = [(*point, 2 if named else 0.7, own) for *point, own in zip(x, y, fill, strict=True)]
    labels, margin = _labels(table["rater"].tolist(), y) if named else ([], 5.0)
    legend = [*colours.BY_ASSESSMENT.items(), ("Neither, or too few to judge", colours.MUTED)]
    layout = {"height": height, "margin": margin, "axis": axis, "legend": legend}
    document.add("chart", boxes=boxes, dots=dots, ticks=ticks, labels=labels, **layout)
