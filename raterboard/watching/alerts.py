"""Raising and closing one item's alerts, a day at a time."""

from dataclasses import dataclass, replace

import numpy as np

from raterboard.core.arrays import Floats, Ints, Mask
from raterboard.core.item import Item
from raterboard.watching.cohort import Cohort
from raterboard.watching.direct import Sums
from raterboard.watching.ordinary import Batches
from raterboard.watching.scan import Windows

LENIENT, SEVERE, ERRATIC = "lenient", "severe", "erratic"
# Log-likelihood ratios. The bar rises with the looks taken, so long windows add few false alerts.
SHIFT_BAR, ERRATIC_BAR, RISE = 2.1, 1.4, 2.0
FIRST_LOOKS = 4  # days, over which the bar is level
BACK_BAR = CHANGE_BAR = 4.0
_NEVER = np.iinfo(np.int64).max


@dataclass(frozen=True)
class Seen:
    """Some marks, and how many points they lay above what they were set against, on average."""

    marks: int
    above: float


@dataclass(frozen=True)
class Alert:
    """Days count from 1970. Only `strength` and the last two draw on marks later than `date`."""

    rater: str
    item: str
    kind: str
    date: int
    since: int
    was_otherwise: bool  # the marks before `since` are shown to have been different
    strength: float  # the evidence, as a log-likelihood ratio, when it was last weighed
    level: float  # in points; above 0, the marks are too high
    error_ratio: float
    seeds: Seen
    checks: Seen
    ordinary: Seen  # no marks unless they were part of the evidence
    closed_on: int | None = None  # the day on which the rater was shown to be back in line
    back_since: int | None = None

    @property
    def is_open(self) -> bool:
        return self.closed_on is None

    @property
    def is_change(self) -> bool:
        """The rater did not mark in one way throughout. A late `since` alone does not show that.

        Nor does a closed alert for erratic marks: a steady shift can pass for those at first.
        """
        return self.was_otherwise or (not self.is_open and self.kind != ERRATIC)


class Alerts:
    """A rater has at most one open alert for a shift, and one for erratic marks."""

    def __init__(self, item: Item, dates: Ints, sums: Sums, batches: Batches) -> None:
        self.raised: list[Alert] = []
        self._item, self._dates, self._sums, self._batches = item, dates, sums, batches
        raters = len(item.raters)
        # Rows: a shift, and erratic marks.
        self._open = np.full((2, raters), -1)  # positions in `raised`
        self._raised_on = np.full((2, raters), _NEVER)
        self._direction = np.zeros(raters)
        self.fresh = np.zeros(raters, dtype=np.int64)  # the first day since any closed alert

    @property
    def alerted(self) -> Mask:
        return np.asarray((self._open >= 0).any(axis=0))

    def close(self, days: slice, who: Ints, windows: Windows, cohort: Cohort) -> Mask:
        """Closes the alerts of those whose later marks are back in line, and says who they are."""
        start = np.arange(days.start, days.stop)[:, None]
        closed = np.zeros(len(who), dtype=bool)
        backs = windows.back_from(self._direction[who], cohort.sd), -windows.scattered
        for row, back in enumerate(backs):
            back = back * ((start > self._raised_on[row, who]) & windows.has_start)
            for column in np.flatnonzero(back.max(axis=0) >= BACK_BAR).tolist():
                rater, since = who[column], days.start + int(back[:, column].argmax())
                self.raised[self._open[row, rater]] = replace(
                    self.raised[self._open[row, rater]],
                    closed_on=int(self._dates[days.stop - 1]),
                    back_since=int(self._dates[since]),
                )
                self._open[row, rater], self._raised_on[row, rater] = -1, _NEVER
                self.fresh[rater], closed[column] = max(self.fresh[rater], since), True
        return closed

    def raise_new(
        self, days: slice, who: Ints, windows: Windows, looks: Floats, items: Floats
    ) -> None:
        """`looks` counts the days on which each rater has been tested, and `items` their items."""
        allowance = RISE * np.log(np.maximum(looks, FIRST_LOOKS)) + np.log(items)
        # An erratic rater's average strays further by chance.
        is_erratic = self._open[1, who] >= 0
        shift = np.abs(windows.shift) / np.where(is_erratic, windows.error_ratio.clip(1) ** 2, 1)
        # And a shifted rater's gaps are wide without being erratic.
        is_shifted = self._open[0, who] >= 0
        erratic = np.where(
            is_shifted, np.minimum(windows.erratic, windows.scattered), windows.erratic
        )
        for row, (evidence, bar) in enumerate([(shift, SHIFT_BAR), (erratic, ERRATIC_BAR)]):
            otherwise = windows.erratic_since if row else windows.shifted_since
            self._reweigh(self._open[row, who], evidence.max(axis=0))
            is_new = (evidence.max(axis=0) >= bar + allowance) & (self._open[row, who] < 0)
            for column in np.flatnonzero(is_new & ~self._item.pooled[who]).tolist():
                rater, start = who[column], int(evidence[:, column].argmax())
                level, kind = float(windows.level[start, column]), ERRATIC
                if row == 0:
                    kind = LENIENT if level * self._item.sign > 0 else SEVERE
                    self._direction[rater] = np.sign(level)
                span = slice(days.start + start, days.stop)
                with_ordinary = row == 0 and bool(windows.has_ordinary[start, column])
                alert = Alert(
                    self._item.raters[rater],
                    self._item.name,
                    kind,
                    int(self._dates[span.stop - 1]),
                    int(self._dates[span.start]),
                    bool(otherwise[start, column] >= CHANGE_BAR),
                    round(float(evidence[start, column]), 6),
                    level,
                    float(windows.error_ratio[start, column]),
                    *self._seen(span, rater, with_ordinary),
                )
                self._open[row, rater], self._raised_on[row, rater] = (
                    len(self.raised),
                    span.stop - 1,
                )
                self.raised.append(alert)

    def _reweigh(self, positions: Ints, evidence: Floats) -> None:
        """An alert that came by chance fades, and so sinks down the list, before it closes."""
        is_open = positions >= 0
        for n, strength in zip(positions[is_open], evidence[is_open].round(6), strict=True):
            self.raised[n] = replace(self.raised[n], strength=float(strength))

    def _seen(self, span: slice, rater: int, with_ordinary: bool) -> tuple[Seen, Seen, Seen]:
        def seen(marks: Floats, total: Floats) -> Seen:
            count = round(float(marks.sum()))
            return Seen(count, round(float(total.sum()) / max(count, 1), 6))

        sums, batches = self._sums, self._batches
        used = batches.marks[span, rater] * (batches.weight[span, rater] > 0) * with_ordinary
        return (
            seen(sums.seeds[span, rater], sums.seed_gap[span, rater]),
            seen(sums.checks[span, rater], sums.check_gap[span, rater]),
            seen(used, used * batches.level[span, rater]),
        )
