"""The report's charts, as boxes, lines and dots in shares of the plot's width and height."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from raterboard.core.arrays import Floats, Ints
from raterboard.core.wording import counted, number
from raterboard.export import measure
from raterboard.export.outline import Outline
from raterboard.report import colours

NAMED_UP_TO = 50  # raters
_IN_ONE_COLUMN = 20
LABEL_POINTS = 8
_LABEL = 56  # millimetres
_BARS = "#9DB0CA"
_MOST_BARS = 45
_MOST_ROWS_OF_NAMES, _ROW = 5, 0.07  # and a row's share of the histogram's height


def _round_step(least: float) -> float:
    power = 10 ** np.floor(np.log10(least))
    return float(next(power * size for size in (1, 2, 5, 10) if power * size >= least))


def _width_that_divides(cuts: Sequence[float], usual: float, step: float) -> float | None:
    """One near the usual that goes into every gap between cuts, and is a whole number of steps."""
    gap = np.gcd.reduce(np.rint(1000 * np.diff(cuts)).astype(np.int64)) / 1000 or usual
    widths = gap / np.arange(1, _MOST_BARS)
    if step:
        widths = widths[np.isclose(widths / step, np.rint(widths / step))]
    apart = np.abs(np.log2(widths / usual))
    return float(widths[apart.argmin()]) if np.any(apart <= 1) else None


def _bands(composites: Floats, cuts: Sequence[float]) -> tuple[Floats, float, Ints]:
    """Where each bar starts, their width, and the examinees in each.

    Bars start at the cuts if some width allows that, or else at a composite that is common.
    """
    values, counts = np.unique(composites.round(6), return_counts=True)
    common = values[counts >= counts.max() / 4]
    step = float(np.diff(common).min()) if 1 < len(common) <= len(composites) / 2 else 0
    rough = max(np.ptp(values) / min(_MOST_BARS, 3 * len(composites) ** 0.4), 1e-6)
    width = step * np.ceil(rough / step) if step else _round_step(rough) if len(values) > 1 else 1
    origin = common[0] if step else 0
    if cuts and (dividing := _width_that_divides(cuts, float(width), step)):
        origin, width = cuts[0], dividing
    band = np.floor((values - origin) / width + 1e-3).astype(np.int64)
    held = np.bincount(band - band[0], counts).astype(np.int64)
    return origin + width * (band[0] + np.arange(len(held))), float(width), held


def _cut_names(at: Mapping[str, float]) -> tuple[int, list[tuple[float, float, int, str]]]:
    """Each grade's name beside its line, and the rows taken: long names step down, one to a row."""
    starts, plot = np.array(list(at.values())), measure.WIDTH - 12
    rooms = plot * np.diff([*starts, 1.03]) - 2
    fit = [measure.text_width(name, LABEL_POINTS) for name in at] <= rooms
    rows = 1 if fit.all() or len(at) > _MOST_ROWS_OF_NAMES else len(at)
    if rows > 1:
        rooms = plot * (1.03 - starts) - 2
    notes = [
        (x + 0.005, 0.03 + _ROW * (n % rows), 0, measure.within(name, room, LABEL_POINTS))
        for n, (name, x, room) in enumerate(zip(at, starts.tolist(), rooms, strict=True))
    ]
    return rows, notes if np.all(rooms > 2) else []


def histogram(paper: Outline, composites: Floats, cuts: Mapping[str, float]) -> None:
    """Examinees by composite, with a line at each cut."""
    starts, width, counts = _bands(composites, list(cuts.values()))
    low, high = starts[0], starts[-1] + width
    reach = (high - low) / 3  # a cut that nobody quite meets is still worth seeing
    cuts = {label: cut for label, cut in cuts.items() if low - reach <= cut < high + reach}
    low = min([low, *(cut - width for cut in cuts.values() if cut < low)])
    span = max([high, *(cut + (high - low) / 8 for cut in cuts.values())]) - low
    at = {label: (cut - low) / span for label, cut in cuts.items()}
    rows, notes = _cut_names(at)
    top = 0.03 + _ROW * rows  # room for the grades' names
    tall = (1 - top) * counts / counts.max()
    boxes = [
        ((start + 0.05 * width - low) / span, 1 - h, 0.9 * width / span, h, _BARS)
        for start, h in zip(starts, tall, strict=True)
    ]
    step = _round_step(span / 10)
    ticks = step * np.arange(np.ceil(low / step - 1e-9), (low + span) / step - 1e-9)
    cut_lines = ", with a line where each grade starts" if at else ""
    paper.add(
        "chart",
        alt=f"A histogram of {counted(len(composites), 'composite')} as marked{cut_lines}.",
        boxes=boxes,
        lines=[(0, 1, 1, 1, 0.5, colours.MUTED)]
        + [(x, _ROW * (n % rows), x, 1, 0.7, colours.INK) for n, x in enumerate(at.values())],
        notes=notes,
        ticks=[((tick - low) / span, number(tick + 0.0)) for tick in ticks],
        labels=[(top, f"{counts.max():,}"), (0.98, "0")],
        margin=12,
        height=48,
        axis=f"Examinees by composite as marked (points){cut_lines}",
    )


def intervals(paper: Outline, table: pd.DataFrame, axis: str) -> None:
    """A dot and a line for each row: `rater`, `reading`, `leniency`, and any `low` and `high`.

    Named raters who would take most of a page run on in a second column, to the same scale.
    """
    ends = table[["low", "high"]].apply(lambda end: end.fillna(table["leniency"]))
    is_named = len(table) <= NAMED_UP_TO
    columns = 2 if is_named and len(table) > _IN_ONE_COLUMN else 1
    rows = -(-len(table) // columns)
    column, row = np.divmod(np.arange(len(table)), rows)
    y = (row + 0.5) / rows
    names = [measure.within(name, _LABEL / columns, LABEL_POINTS) for name in table["rater"]]
    widest = max(measure.text_width(name, LABEL_POINTS) for name in names)
    gutter = (widest + 7 if is_named else 4) / measure.WIDTH

    low, high = min(ends["low"].min(), 0), max(ends["high"].max(), 0)
    step = _round_step(max(high - low, 1e-3) * columns / 10)
    ticks = step * np.arange(np.floor(low / step), np.ceil(high / step) + 1)

    def x(value: ArrayLike, column: ArrayLike) -> Floats:
        share = (np.asarray(value) - ticks[0]) / (np.ptp(ticks) or 1)
        return np.asarray(np.divide(column, columns) + gutter + share * (1 / columns - gutter))

    fill = table["reading"].map(colours.BY_ASSESSMENT).fillna(colours.MUTED).tolist()
    thick = 0.9 if is_named else min(0.4, 90 / len(table))
    spans = zip(x(ends["low"], column), x(ends["high"], column), y, fill, strict=True)
    dots = zip(x(table["leniency"], column), y, fill, strict=True)
    notes = zip(x(ticks[0], column) - 0.01, y, names, strict=True)
    paper.add(
        "chart",
        alt=f"The leniency of {counted(len(table), 'rater')}, from {table['leniency'].max():+.1f} "
        f"down to {table['leniency'].min():+.1f} points.",
        lines=[(a, at, b, at, thick, own if is_named else colours.FAINT) for a, b, at, own in spans]
        + [(zero, 0, zero, 1, 0.7, colours.INK) for zero in x(0, np.arange(columns))],
        dots=[(across, at, 2 if is_named else 0.8, own) for across, at, own in dots],
        ticks=[(float(x(t, n)), number(t + 0.0)) for n in range(columns) for t in ticks],
        notes=[(across, at, 180, name) for across, at, name in notes] if is_named else [],
        height=min(6, max(3.5, 65 / rows)) * rows if is_named else 65,
        axis=axis if is_named else f"{axis}, from the most lenient rater down",
        legend=[*colours.BY_ASSESSMENT.items(), ("Neither, or too few to judge", colours.MUTED)],
    )
