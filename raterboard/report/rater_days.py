"""Raters day by day against the seeds and checks, with the marks as they were given."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from raterboard.analysis import Analysis
from raterboard.core.arrays import Floats, Ints, ratio, sum_by
from raterboard.core.days import in_words
from raterboard.core.wording import in_points
from raterboard.watching.alerts import Alert
from raterboard.watching.gaps import NOBODY


@dataclass(frozen=True, eq=False)
class Grid:
    """Raters by days, for one item. Those with an open alert come first, then the furthest out."""

    raters: list[str]
    alerted: list[bool]
    panels: list[str]  # "" for none
    days: list[str]
    marks: Floats  # that were set against another; one with two partners counts a half for each
    generosity: Floats  # the mean gap in points, above 0 if generous; NaN with no marks
    outside: Floats | None  # of the marks, those beyond the tolerance; None if there is none
    usual_gap: float  # the root mean square of all the item's gaps

    def only(self, rows: Ints | slice) -> "Grid":
        kept = np.arange(len(self.raters))[rows].tolist()
        return replace(
            self,
            raters=[self.raters[n] for n in kept],
            alerted=[self.alerted[n] for n in kept],
            panels=[self.panels[n] for n in kept],
            marks=self.marks[rows],
            generosity=self.generosity[rows],
            outside=None if self.outside is None else self.outside[rows],
        )

    def of_panel(self, panel: str) -> "Grid":
        return self.only(np.flatnonzero(pd.Index(self.panels) == panel))

    def table(self) -> pd.DataFrame:
        """A row for each rater and day that has a seed or a check."""
        rater, day = np.nonzero(self.marks)
        table = {
            "rater": pd.Index(self.raters)[rater],
            "panel": pd.Index(self.panels)[rater] if any(self.panels) else None,
            "date": pd.Index(self.days)[day],
            "seeds_and_checks": self.marks[rater, day],
            "mean_gap": self.generosity[rater, day],
            "outside_tolerance": None if self.outside is None else self.outside[rater, day],
        }
        return pd.DataFrame({name: cells for name, cells in table.items() if cells is not None})


def day_labels(analysis: Analysis) -> list[str]:
    return [in_words(day, with_year=False) for day in analysis.fit.watch.dates.tolist()]


def grid(analysis: Analysis, name: str) -> Grid:
    """Of the raters who have a dated seed or check on this item."""
    watch, tolerance = analysis.fit.watch, analysis.exam.tolerance
    item, gaps = watch.items[name].item, watch.items[name].gaps()
    shape = len(item.raters), len(watch.dates)

    def summed(values: Floats) -> Floats:
        cell = gaps.rater * shape[1] + gaps.day
        return sum_by(cell, gaps.share * values, shape[0] * shape[1]).reshape(shape).round(6)

    marks, squares = summed(np.ones(len(gaps))), summed(gaps.gap**2)
    beyond = np.abs(gaps.gap) > float(tolerance or 0) + 1e-9
    alerted = [r for r, own in watch.open_alerts().items() if any(a.item == name for a in own)]
    place = pd.Index(alerted, dtype="str").get_indexer(pd.Index(item.raters))
    every = Grid(
        raters=list(item.raters),
        alerted=(place >= 0).tolist(),
        panels=[analysis.marks.panels.get(rater, "") for rater in item.raters],
        days=day_labels(analysis),
        marks=marks,
        generosity=item.sign * ratio(summed(gaps.gap), marks),
        outside=None if tolerance is None else summed(beyond.astype(float)),
        usual_gap=float(np.sqrt(ratio(squares.sum(), marks.sum(), otherwise=0.0))),
    )
    mean_square = ratio(squares.sum(axis=1), marks.sum(axis=1), otherwise=0.0)
    order = np.lexsort((-mean_square, place, place < 0))
    is_shown = marks.any(axis=1) & (pd.Index(item.raters) != "")
    return every.only(order[is_shown[order]])


def grid_sentence(analysis: Analysis, shown: Grid) -> str:
    if shown.outside is None or analysis.exam.tolerance is None:
        return (
            "Each cell gives the mean gap, in points, between a rater's marks and the definitive "
            "or second marks. Set a tolerance in the settings to count the marks outside it."
        )
    percent = 100 * shown.outside.sum() / shown.marks.sum()
    return (
        f"Of the seeds and checks, {percent:.1f}% are outside the tolerance of "
        f"{in_points(analysis.exam.tolerance)}. Each cell gives how many of that day's were, and "
        "its colour is the mean gap."
    )


@dataclass(frozen=True, eq=False)
class History:
    """One rater's evidence on one item. A `day` is a position among the `days`."""

    days: list[str]
    gaps: pd.DataFrame  # day, gap (the mark less the other, in points) and is_seed
    daily: pd.Series  # the mean gap, by day
    ordinary: pd.Series  # points above the other raters, by day; empty unless it is evidence
    spans: list[tuple[int, int, int]]  # each alert's first day, its date, and its last day out
    tolerance: float | None


def history(analysis: Analysis, alerts: list[Alert]) -> History:
    """For alerts that are on one rater and item."""
    watch, tolerance = analysis.fit.watch, analysis.exam.tolerance
    watched = watch.items[alerts[0].item]
    rater = watched.item.raters.index(alerts[0].rater)
    gaps = watched.gaps().only(watched.gaps().rater == rater)
    own = pd.DataFrame({"day": gaps.day, "gap": gaps.gap, "is_seed": gaps.seed != NOBODY})
    used = (watched.batches.weight[:, rater] > 0) & any(a.ordinary.marks for a in alerts)
    spans = []
    for alert in alerts:
        back = alert.back_since or watch.dates[-1] + 1
        since, date, end = np.searchsorted(watch.dates, [alert.since, alert.date, back]).tolist()
        spans.append((since, date, end - 1))
    return History(
        days=day_labels(analysis),
        gaps=own,
        daily=own.groupby("day")["gap"].mean(),
        ordinary=pd.Series(watched.batches.level[:, rater])[used],
        spans=spans,
        tolerance=None if tolerance is None else float(tolerance),
    )
