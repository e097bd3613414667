"""The board's own grouping of raters. It changes no grade, so it never stops a run."""

import pandas as pd

from raterboard.intake.values import read_names


def read_panels(ratings: pd.DataFrame) -> dict[str, str]:
    """Each rater's panel, where they have one. A rater who moved is in the panel of their latest
    mark, and of several on that day, in the one that has most of their marks."""
    named = ratings.loc[
        (ratings["panel"] != "") & (ratings["rater"] != ""), ["rater", "day", "panel"]
    ]
    if named.empty:
        return {}
    named = named.assign(panel=read_names(named["panel"])[0], day=named["day"].fillna(0) // 1)
    latest = named[named["day"] == named.groupby("rater", observed=True)["day"].transform("max")]
    counts = latest.groupby(["rater", "panel"], observed=True).size()
    return dict(counts.sort_values(kind="stable").index.tolist())
