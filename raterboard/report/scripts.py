"""Each rater's leniency over a whole script, where the items' own would be near copies."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from raterboard.analysis import Analysis
from raterboard.core.arrays import count_by, starts_run
from raterboard.core.caches import once
from raterboard.core.sitting import Sitting
from raterboard.intake.values import squeezed
from raterboard.report import raters
from raterboard.report.final import recorded_raters

_ENDS = ["leniency", "low", "high"]
_ALIKE = 0.25  # the most that criteria's worths may vary (their SD), as a share of the mean


@once
def item_leniency(analysis: Analysis) -> pd.DataFrame:
    """The record's estimates, for each item and rater that has one."""
    return recorded_raters(analysis).dropna(subset="leniency").reset_index(drop=True)


def script_leniency(analysis: Analysis) -> pd.DataFrame:
    """By rater: `scripts`, `reading`, and `leniency` with its interval, in the composite's points.

    An item's leniency counts by its weight, and by the share of the rater's scripts on which they
    marked it. The intervals' ends are summed likewise, which can only make an interval too wide.
    A rubric's criteria have the interval of their total, where the joint model has fitted that.
    """
    table = _with_rubric_intervals(analysis, item_leniency(analysis))
    marked = _items_marked(analysis.sitting)
    table = table.assign(key=table["rater"].map(squeezed).astype("str"))
    table = table.merge(marked, on=["item", "key"])
    weight = {name: float(rules.weight) for name, rules in analysis.exam.items.items()}
    share = table["item"].map(weight).astype(float) * table["essays"] / table["scripts"]
    by_rater = table.groupby("rater")
    whole = table[_ENDS].mul(share, axis="index").groupby(table["rater"]).sum(skipna=False)
    scripts_used = by_rater["n"].sum() / _items_a_script(table).clip(lower=1)
    reading = np.select(
        [
            scripts_used.round() < raters.ENOUGH_TO_JUDGE,
            whole["low"].isna(),
            whole["low"] > 1e-9,
            whole["high"] < -1e-9,
        ],
        [raters.TOO_FEW, raters.NO_INTERVAL, raters.LENIENT, raters.SEVERE],
        raters.UNCLEAR,
    )
    whole = whole.assign(scripts=by_rater["scripts"].first(), reading=reading)
    return whole.reset_index()[["rater", "reading", *_ENDS, "scripts"]]


def _with_rubric_intervals(analysis: Analysis, table: pd.DataFrame) -> pd.DataFrame:
    """Moves the criteria's ends, so that they add up to the interval of the rubric's total.

    Summed over 30 criteria, their own would hide a difference that the verdict has found. The
    model's total gives each criterion's scale the same weight, so the exam must nearly do so.
    """
    yardstick = analysis.fit.yardstick
    if yardstick.declaration_refuted or not (table["scheme"] == "joint").all():
        return table
    table = table.copy()
    for names, total in yardstick.bundles.items():
        items = [analysis.sitting.item(name) for name in names]
        scale = pd.Series([item.high - item.low for item in items], names)
        worth = scale * [float(analysis.exam.items[name].weight) for name in names]
        if not total.raters_differ or worth.std(ddof=0) > _ALIKE * worth.mean():
            continue
        rows = table[table["item"].isin(names)]
        rows = rows[rows.groupby("rater")["item"].transform("size") == len(names)]
        length = rows["item"].map(scale)
        summed = (rows["leniency"] / length).groupby(rows["rater"]).transform("sum")
        middle = pd.Series(items[0].sign * total.leniency, items[0].raters)
        margin = pd.Series(ndtri(0.975) * np.sqrt(total.error_variance), items[0].raters)
        # The interval is stretched, if it must be, to hold the sum of the criteria's estimates.
        below = (rows["rater"].map(middle - margin) - summed).clip(upper=0)
        above = (rows["rater"].map(middle + margin) - summed).clip(lower=0)
        for end, reach in (("low", below), ("high", above)):
            moved = (rows["leniency"] + reach * length / len(names)).dropna()
            table.loc[moved.index, end] = moved
    return table


def _items_a_script(table: pd.DataFrame) -> pd.Series:
    return (table["essays"] / table["scripts"]).groupby(table["rater"]).sum()


def scripts_marked(sitting: Sitting) -> "pd.Series[int]":
    """By each rater's `squeezed` name."""
    return _items_marked(sitting).groupby("key")["scripts"].first()


@once
def _items_marked(sitting: Sitting) -> pd.DataFrame:
    """For each item and rater (`key`): the `essays` marked, and their `scripts` over all items."""
    keys = pd.Index(sorted({squeezed(r) for item in sitting.items for r in item.raters}))
    tables, readings = [], []
    for item in sitting.items:
        first = starts_run(item.examinee, item.rater)
        rater = keys.get_indexer(pd.Index(map(squeezed, item.raters)))[item.rater[first]]
        readings.append(item.examinee[first] * len(keys) + rater)
        essays = count_by(rater, len(keys))
        tables.append(pd.DataFrame({"item": item.name, "key": keys, "essays": essays}))
    every = np.sort(np.concatenate(readings))
    scripts = count_by(every[starts_run(every)] % len(keys), len(keys))
    table = pd.concat(each.assign(scripts=scripts) for each in tables)
    return table[table["essays"] > 0]
