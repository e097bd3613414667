"""Walking through the days of marking, item by item, as a board that looked every evening would."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from raterboard.core.arrays import Floats, Ints, Mask
from raterboard.core.caches import once
from raterboard.core.item import Item
from raterboard.core.sitting import Sitting
from raterboard.watching.alerts import Alert, Alerts
from raterboard.watching.cohort import Cohort, cohort_on
from raterboard.watching.direct import Direct
from raterboard.watching.gaps import Gaps, day_codes, gaps_of
from raterboard.watching.ordinary import Batches, Ordinary
from raterboard.watching.scan import FEW, scan

LOOK_BACK = 30  # days of marking


@dataclass(frozen=True, eq=False)
class ItemWatch:
    """What the last day left known of one item. Its arrays have the sitting's dates for days."""

    item: Item
    dates: Ints
    cohort: Cohort | None  # None where the evidence is too thin to judge anyone
    batches: Batches
    marking: Mask  # the raters who have a dated mark, pooled codes aside
    judged: Mask  # those with evidence enough for a large shift to show
    second_above: float  # the points by which second marks run higher, which no alert can show

    @once
    def gaps(self) -> Gaps:
        """Every dated comparison, as the marks were given. They are kept only once asked for."""
        return gaps_of(self.item, self.dates)

    @property
    def is_too_thin(self) -> bool:
        """Raters marked it on known days, but none of them can be judged."""
        return bool(self.marking.any() and not self.judged.any())


@dataclass(frozen=True, eq=False)
class Watch:
    """A sitting's alerts, in order of date. With no dates, everything is empty."""

    dates: Ints  # on which marks were given, in days since 1970
    items: Mapping[str, ItemWatch]
    alerts: tuple[Alert, ...]

    @property
    def judges_anyone(self) -> bool:
        return any(each.judged.any() for each in self.items.values())

    def open_alerts(self) -> dict[str, list[Alert]]:
        """By rater, the clearest case first."""
        by_rater: dict[str, list[Alert]] = {}
        for alert in sorted(self.alerts, key=lambda alert: -alert.strength):
            if alert.is_open:
                by_rater.setdefault(alert.rater, []).append(alert)
        return by_rater


def watch(sitting: Sitting) -> Watch:
    """Tests every rater at the end of every day, on the marks given up to then."""
    days = [day[~np.isnan(day)] for item in sitting.items for day in (item.day, item.seeds.day)]
    dates = np.sort(pd.unique(np.floor(np.concatenate(days)).astype(np.int64)))
    if not len(dates):
        return Watch(dates, {}, ())
    starts = pd.DataFrame({item.name: _first_days(item, dates) for item in sitting.items})
    items, alerts = {}, []
    for item in sitting.items:
        own_starts = starts.loc[list(item.raters)]
        marking = own_starts[item.name].notna().to_numpy() & ~item.pooled
        items[item.name], raised = _watch_item(sitting, item, dates, own_starts.to_numpy(), marking)
        alerts += raised
    alerts.sort(key=lambda alert: (alert.date, alert.rater, alert.item, alert.kind))
    return Watch(dates, items, tuple(alerts))


def _first_days(item: Item, dates: Ints) -> pd.Series:
    """The day on which each rater began on the item; NaN for one with no dated mark."""
    first = np.full(len(item.raters), np.inf)
    for marks in (item, item.seeds):
        dated = ~np.isnan(marks.day)
        np.minimum.at(first, marks.rater[dated], marks.day[dated])
    began = np.isfinite(first)
    days = pd.Series(day_codes(first[began], dates), pd.Index(item.raters)[began], dtype=float)
    return days.reindex(item.raters)


def _watch_item(
    sitting: Sitting, item: Item, dates: Ints, starts: Floats, marking: Mask
) -> tuple[ItemWatch, list[Alert]]:
    """`starts` is raters by the sitting's items: the day on which they began on each."""
    raters = len(item.raters)
    direct = Direct(gaps_of(item, dates), len(dates), raters)
    ordinary = Ordinary(sitting, item, dates)
    alerts = Alerts(item, dates, direct.sums, ordinary.batches)
    looks, cohort = np.zeros(raters), None
    for today in range(len(dates)):
        compared, dealt = direct.take(today, alerts.alerted), ordinary.take(today)
        if not (compared.any() or dealt.any()):
            continue
        days, sound = slice(max(today + 1 - LOOK_BACK, 0), today + 1), ~alerts.alerted
        cohort = cohort_on(days, direct, ordinary, sound, sitting.dealt_at_random)
        if cohort is None:
            continue
        who = np.flatnonzero(compared | (dealt & cohort.basis.uses_ordinary))
        looks[who] += 1
        evidence = direct.sums, ordinary.batches, cohort
        if len(doubted := who[~sound[who]]):
            alerts.close(
                days, doubted, scan(days, doubted, alerts.fresh[doubted], *evidence), cohort
            )
        windows = scan(days, who, alerts.fresh[who], *evidence)
        items = np.sum(starts[who] <= today, axis=1)
        alerts.raise_new(days, who, windows, looks[who], items)

    judged = np.zeros(raters, dtype=bool)
    if cohort:
        worth = direct.sums.weight.sum(axis=0)
        if cohort.basis.uses_ordinary and cohort.is_even:
            worth += ordinary.batches.weight.sum(axis=0) * cohort.sd**2
        judged = marking & ((worth >= FEW) | alerts.alerted)
    above = direct.sides.second_above
    return ItemWatch(item, dates, cohort, ordinary.batches, marking, judged, above), alerts.raised
