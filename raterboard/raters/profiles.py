"""Every rater's habits and flags on every item, worked out once for a fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from raterboard.core.arrays import Floats, Ints, count_by
from raterboard.core.item import Item
from raterboard.core.sitting import Sitting
from raterboard.models.numerics.dense import threads_for
from raterboard.models.yardstick import Yardstick
from raterboard.raters import thresholds
from raterboard.raters.flags import NARROW, Judgement, judge_habits
from raterboard.raters.habits import Habits, measure_habits
from raterboard.raters.shared_marks import SEED, SharedMarks, comparable
from raterboard.raters.typical import LEAST_RATERS, Measure
from raterboard.watching.alerts import Alert
from raterboard.watching.watch import Watch


@dataclass(frozen=True, eq=False)
class Profiles:
    """Of one item's raters."""

    item: Item
    marks: SharedMarks
    mark_sd: float
    habits: Habits  # with leniency and drift above 0 if generous, even where low is good
    at_random: bool  # leniency then rests on every mark, not only on shared essays
    judgements: Mapping[str, Judgement]  # by flag
    alerts: Mapping[str, list[Alert]] = field(default_factory=dict)  # open, on any item, by rater
    groups: pd.DataFrame | None = None  # `Evenness.table`, if any groups were tested

    @property
    def essays(self) -> Ints:
        return self.marks.count[:-1]


def on_shared_essays(sitting: Sitting) -> list[Profiles]:
    """The slow half of the work, which needs no fit. It has no flags yet."""
    with threads_for(sitting.most_raters):
        return [_measured(item) for item in sitting.items]


def profile_raters(
    shared: Sequence[Profiles], yardstick: Yardstick, watch: Watch
) -> Mapping[str, Profiles]:
    """By item. Flags allow for the number of raters and items that were tested."""
    measured = [_completed(each, yardstick) for each in shared]
    tested = sum(_tested(each.habits) for each in measured)
    alerts = watch.open_alerts()
    return {
        each.item.name: replace(
            each, judgements=judge_habits(each.habits, each.mark_sd, tested), alerts=alerts
        )
        for each in measured
    }


def carried_over(
    profiles: Mapping[str, Profiles], who: Ints, watch: Watch
) -> Mapping[str, Profiles]:
    """For a sitting that has grown, in which `who` are the examinees of these profiles."""
    alerts = watch.open_alerts()
    return {
        name: replace(
            each,
            item=replace(each.item, examinee=who[each.item.examinee]),
            marks=replace(each.marks, examinee=np.append(who, SEED)[each.marks.examinee]),
            alerts=alerts,
        )
        for name, each in profiles.items()
    }


def _tested(habits: Habits) -> int:
    return int(np.isfinite(habits.leniency.value).sum())


def _measured(item: Item) -> Profiles:
    marks, usable = SharedMarks.of(item), comparable(item)
    mark_sd = _spread(np.append(item.score[usable], item.seeds.score))
    habits = measure_habits(marks, mark_sd)
    # Beside a narrow partner, anyone with able examinees would seem lenient.
    narrow = judge_habits(habits, mark_sd, _tested(habits))[NARROW].flagged
    if narrow.any():
        habits = habits.where(narrow, measure_habits(marks.without(narrow), mark_sd))
    return Profiles(item, marks, mark_sd, habits, False, {})


def _completed(shared: Profiles, yardstick: Yardstick) -> Profiles:
    item, habits = shared.item, shared.habits
    mostly_single = 2 * np.sum(shared.marks.examinee >= 0) < comparable(item).sum()
    dealt = _dealt_leniency(yardstick, item) if mostly_single else None
    if dealt is not None:
        habits = replace(habits, leniency=dealt)
    if item.sign < 0:
        habits = replace(habits, leniency=habits.leniency.negated(), drift=habits.drift.negated())
    return replace(shared, habits=habits, at_random=dealt is not None)


def _spread(scores: Floats) -> float:
    return float(scores.std()) if len(scores) and np.ptp(scores) else 0.0


def _dealt_leniency(yardstick: Yardstick, item: Item) -> Measure | None:
    """The joint model's, where scripts were dealt at random and so no batch is a strong one."""
    fit = yardstick.fits.get(item.name)
    if fit is None or fit.has_batches:
        return None
    judged = count_by(fit.ratings.rater, len(item.raters)) >= thresholds.LEAST_ESSAYS
    if judged.sum() < LEAST_RATERS:
        return None
    leniency = np.where(judged, fit.leniency * fit.raters_differ, np.nan)
    variance = fit.error_variance if fit.raters_differ else fit.cautious_se**2
    of_median = np.pi / 2 * np.median(variance[judged]) / judged.sum()
    gap, df = leniency - np.median(leniency[judged]), max(fit.evidence_df, 1)
    return Measure.of(gap, np.sqrt(variance + of_median), df)
