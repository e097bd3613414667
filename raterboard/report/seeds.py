"""Raters against the standard that was set for the seeds, and the effect of position."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from raterboard.analysis import Fit
from raterboard.core.item import Doubt, Item


def against_standard(item: Item) -> pd.DataFrame:
    """Each rater's mean difference from the definitive marks, the most lenient first."""
    seeds = item.seeds.only(item.seeds.doubt != Doubt.SLIP)
    gap = pd.Series(seeds.score - seeds.definitive, seeds.rater).dropna()
    by_rater = gap.groupby(level=0)
    n, mean = by_rater.size(), by_rater.mean()
    # One variance for all the raters, as each has few seeds.
    df = len(gap) - len(n)
    variance = float(((gap - by_rater.transform("mean")) ** 2).sum()) / df if df else np.nan
    se = np.sqrt(variance / n)
    margin = stdtrit(df, 0.975) * se
    table = {
        "item": item.name,
        "rater": pd.Series(item.raters, dtype="str").reindex(n.index),
        "seeds": n,
        "against_standard": mean,
        "se": se,
        "low": mean - margin,
        "high": mean + margin,
        "seed_gap": np.sqrt((gap**2).groupby(level=0).mean()),
    }
    return pd.DataFrame(table).sort_values(
        "against_standard", ascending=item.sign < 0, kind="stable"
    )


def all_against_standard(fit: Fit) -> pd.DataFrame:
    """`seeds.csv`."""
    return pd.concat(map(against_standard, fit.sitting.items), ignore_index=True)


def standard_sentence(table: pd.DataFrame) -> str:
    mean = np.average(table["against_standard"], weights=table["seeds"])
    return (
        f"On the seeds, the raters as a whole mark {abs(mean):.2f} points "
        f"{'above' if mean >= 0 else 'below'} the standard. No scheme removes that common level: "
        "they compare raters with each other."
    )


def position_table(fit: Fit) -> pd.DataFrame:
    return pd.DataFrame(
        {"item": name, "position": effect.position, "compared_with": effect.reference}
        | {"position_effect": effect.points, "se": effect.se}
        for name, model in fit.yardstick.fits.items()
        for effect in model.positions
    )
