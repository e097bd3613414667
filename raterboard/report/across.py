"""Each rater's results in several sittings, side by side."""

from collections.abc import Mapping

import pandas as pd

from raterboard.analysis import Analysis
from raterboard.core.wording import counted
from raterboard.intake.values import squeezed
from raterboard.report.final import recorded_raters
from raterboard.report.flags import flag_table

RATER_COLUMNS = {
    "rater": "str",
    "item": "str",
    "scale": "float64",  # the points from the item's lowest mark to its highest
    "workload": "int64",
    "scheme": "str",
    "leniency": "float64",
    "low": "float64",
    "high": "float64",
    "flags": "str",
}
_KEY = ["item", "rater"]


def rater_rows(analysis: Analysis | None) -> pd.DataFrame:
    """A row for each rater and item, with the leniency that the sitting's record gives."""
    if analysis is None:
        return pd.DataFrame(columns=list(RATER_COLUMNS))
    tables = [
        pd.DataFrame({"rater": item.raters, "workload": item.workload})[~item.pooled].assign(
            item=item.name, scale=item.high - item.low
        )
        for item in analysis.sitting.items
    ]
    flags = flag_table(analysis).groupby(_KEY)["flag"].agg(", ".join).rename("flags")
    estimates = recorded_raters(analysis).astype(dict.fromkeys(_KEY, "str"))
    table = pd.concat(tables).astype(dict.fromkeys(_KEY, "str")).merge(estimates, "left", _KEY)
    table = table.merge(flags.reset_index().astype("str"), "left", _KEY)
    return table.fillna({"flags": ""})[list(RATER_COLUMNS)].astype(RATER_COLUMNS)


def together(sittings: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Those rows of each sitting, by its label. A name is one rater whatever its case."""
    table = pd.concat([rows.assign(sitting=label) for label, rows in sittings.items()])
    names = table["rater"].unique()
    spelling = {squeezed(name): name for name in names}
    table["rater"] = table["rater"].map({name: spelling[squeezed(name)] for name in names})
    percent = 100 * table["leniency"] / table["scale"]
    return table.assign(leniency_percent=percent).reset_index(drop=True)


def side_by_side(table: pd.DataFrame) -> pd.DataFrame:
    """A row for each rater and a column for each sitting, those in the most sittings first.

    A cell is the leniency as a percentage of the scale, averaged over the rater's ratings.
    """
    weight = table["workload"].where(table["leniency"].notna(), 0)
    sums = table.assign(weight=weight, total=weight * table["leniency_percent"])
    sums = sums.groupby(["rater", "sitting"])[["total", "weight"]].sum()
    wide = (sums["total"] / sums["weight"]).unstack().reindex(columns=table["sitting"].unique())
    order = pd.DataFrame({"count": _sittings_of(table), "size": wide.mean(axis="columns").abs()})
    return wide.loc[order.sort_values(["count", "size"], ascending=False).index].round(1) + 0


def across_sentence(table: pd.DataFrame) -> str:
    counts = _sittings_of(table)
    return (
        f"Of {counted(len(counts), 'rater')}, {int((counts > 1).sum()):,} marked in more than one "
        "of these sittings."
    )


def one_rater(table: pd.DataFrame, rater: str) -> pd.DataFrame:
    own = table[table["rater"].map(squeezed) == squeezed(rater)]
    return own[["sitting", "item", "workload", "leniency", "low", "high", "scheme", "flags"]]


def _sittings_of(table: pd.DataFrame) -> pd.Series:
    return table.groupby("rater")["sitting"].nunique()
