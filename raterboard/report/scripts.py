"""Each rater's leniency over a whole script, where the items' own would be near copies."""

import numpy as np
import pandas as pd

from raterboard.analysis import Analysis
from raterboard.core.arrays import count_by, starts_run
from raterboard.core.sitting import Sitting
from raterboard.intake.values import squeezed
from raterboard.report import raters
from raterboard.report.final import recorded_raters

_ENDS = ["leniency", "low", "high"]


def script_leniency(analysis: Analysis) -> pd.DataFrame:
    """By rater: `scripts`, `reading`, and `leniency` with its interval, in the composite's points.

    An item's leniency counts by its weight, and by the share of the rater's scripts on which they
    marked it. The intervals' ends are summed likewise, which can only make an interval too wide.
    """
    table = recorded_raters(analysis).dropna(subset="leniency")
    marked = _items_marked(analysis.sitting)
    table = table.assign(key=table["rater"].map(squeezed).astype("str"))
    table = table.merge(marked, on=["item", "key"])
    weight = {name: float(rules.weight) for name, rules in analysis.exam.items.items()}
    share = table["item"].map(weight).astype(float) * table["essays"] / table["scripts"]
    by_rater = table.groupby("rater")
    whole = table[_ENDS].mul(share, axis="index").groupby(table["rater"]).sum(skipna=False)
    reading = np.select(
        [
            by_rater["n"].sum() < raters.ENOUGH_TO_JUDGE * np.maximum(_items_a_script(table), 1),
            whole["low"].isna(),
            whole["low"] > 1e-9,
            whole["high"] < -1e-9,
        ],
        [raters.TOO_FEW, raters.NO_INTERVAL, raters.LENIENT, raters.SEVERE],
        raters.UNCLEAR,
    )
    whole = whole.assign(scripts=by_rater["scripts"].first(), reading=reading)
    return whole.reset_index()[["rater", "reading", *_ENDS, "scripts"]]


def _items_a_script(table: pd.DataFrame) -> pd.Series:
    return (table["essays"] / table["scripts"]).groupby(table["rater"]).sum()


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
