"""Tables and sentences about raters."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from raterboard.analysis import Fit
from raterboard.core.arrays import Floats, count_by, mean_by
from raterboard.core.item import Item
from raterboard.core.wording import counted, quoted
from raterboard.schemes import SCHEMES
from raterboard.schemes.protocol import Adjustment

OWN = "This rater"
ENOUGH_TO_JUDGE = 10  # ratings
LENIENT, SEVERE, UNCLEAR = "Lenient", "Severe", "Not clearly different"
TOO_FEW, NO_INTERVAL, NO_ESTIMATE = "Too few to judge", "No interval", "No estimate"
POOLED = "Pooled code, not adjusted"
_COLUMNS = ["item", "scheme", "rater", "n", "leniency", "se", "shrinkage", "severity_logit"]
_MOST_BARS = 41


def estimates(fit: Fit, schemes: Collection[str] = SCHEMES) -> pd.DataFrame:
    """`raters.csv`: a row for each item, scheme and rater."""
    tables = [
        _estimates(item, adjustment).assign(item=item.name, scheme=scheme)
        for item in fit.sitting.items
        for scheme, outcome in fit.outcomes.items()
        if scheme in schemes and (adjustment := outcome.adjustments.get(item.name))
    ]
    table = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()
    return table.reindex(columns=list(dict.fromkeys([*_COLUMNS, *table.columns])))


def generosity(item: Item, adjustment: Adjustment) -> Floats:
    """Each rater's leniency as it is published: above 0 is generous, whichever way marks run.

    The models' own is the points by which a rater's marks are higher.
    """
    return item.sign * adjustment.leniency + 0.0  # which leaves no minus sign on a zero


def _estimates(item: Item, adjustment: Adjustment) -> pd.DataFrame:
    leniency, margin = generosity(item, adjustment), adjustment.margin
    low, high = leniency - margin, leniency + margin
    assessment = np.select(
        [
            item.pooled,
            np.isnan(leniency),
            adjustment.n < ENOUGH_TO_JUDGE,
            np.isnan(margin),
            low > 1e-9,
            high < -1e-9,
        ],
        [POOLED, NO_ESTIMATE, TOO_FEW, NO_INTERVAL, LENIENT, SEVERE],
        UNCLEAR,
    )
    table = pd.DataFrame(
        {
            "rater": item.raters,
            "reading": assessment,
            "leniency": leniency,
            "low": low,
            "high": high,
            "se": adjustment.se,
            "n": adjustment.n,
            "workload": item.workload,
            "mean_score": mean_by(item.rater, item.score, len(item.raters)),
            **adjustment.columns,
        }
    )
    if "severity_logit" in table:
        table["severity_logit"] *= item.sign
    return table[table["rater"] != ""]


def schemes_with_leniency(fit: Fit, item: str) -> list[str]:
    return [
        name
        for name, outcome in fit.outcomes.items()
        if item in outcome.adjustments and not np.isnan(outcome.adjustments[item].leniency).all()
    ]


def leniencies(fit: Fit, item: str, scheme: str) -> pd.DataFrame:
    """One item's raters under one scheme, the most lenient first."""
    table = _estimates(fit.sitting.item(item), fit.outcomes[scheme].adjustments[item])
    table = table.sort_values("leniency", ascending=False, kind="stable")
    return table.dropna(axis="columns", how="all")


def leniency_sentence(fit: Fit, item: str, scheme: str) -> str:
    table = leniencies(fit, item, scheme)
    judged = table[table["reading"].isin([LENIENT, SEVERE, UNCLEAR, NO_INTERVAL])]
    if len(judged) < 2:
        return f"Too few raters have the {ENOUGH_TO_JUDGE} ratings that it takes to judge them."
    top, bottom = judged.iloc[0], judged.iloc[-1]
    if top["leniency"] - bottom["leniency"] < 0.005:
        return "This scheme finds no difference in leniency between the raters."
    kind, harsh = (_points(fit.sitting.item(item).sign * end["leniency"]) for end in (top, bottom))
    text = (
        f"Rater {quoted(top['rater'])} is the most lenient, {kind} the average rater, and rater "
        f"{quoted(bottom['rater'])} the most severe, {harsh}."
    )
    if table["leniency"].max() > top["leniency"] or table["leniency"].min() < bottom["leniency"]:
        text += " That leaves out raters with too few ratings to judge."
    if fit.outcomes[scheme].adjustments[item].within_groups:
        text += " Each is compared only with the raters of their own linked group."
    if "se" not in table:
        return text
    clear = int(judged["reading"].isin([LENIENT, SEVERE]).sum())
    verb = "differs" if clear == 1 else "differ"
    return (
        f"{text} Of the {counted(len(judged), 'rater')} with enough ratings to judge, "
        f"{clear or 'none'} {verb} clearly from the average."
    )


def item_sentence(fit: Fit, item: str, scheme: str | None) -> str:
    """As `leniency_sentence`, saying which item it is about. There may be no scheme to ask."""
    text = "No scheme can estimate leniency here. Essays marked twice would allow it."
    text = leniency_sentence(fit, item, scheme) if scheme else text
    if len(fit.sitting.items) == 1:
        return text
    return f"On item {quoted(item)} alone, {text[0].lower()}{text[1:]}"


def _points(gap: float) -> str:
    return f"{abs(gap):.2f} points {'above' if gap >= 0 else 'below'}"


def one_rater(fit: Fit, item: str, rater: str) -> pd.DataFrame:
    """One rater's leniency under every scheme that estimates it."""
    tables = [
        leniencies(fit, item, scheme).assign(scheme=scheme)
        for scheme in schemes_with_leniency(fit, item)
    ]
    table = pd.concat(tables).reindex(
        columns=["rater", "scheme", "reading", "leniency", "low", "high", "n"]
    )
    return table[table["rater"] == rater].drop(columns="rater")


def score_shares(item: Item, rater: str | None = None) -> pd.DataFrame:
    """The percent of scores at each mark: everyone's, or one rater's beside all the others'."""
    mark, marks = pd.factorize(item.score, sort=True)
    if len(marks) > _MOST_BARS:
        width = (item.high - item.low) / 20
        middles = item.low + (np.minimum((marks - item.low) // width, 19) + 0.5) * width
        marks, band = np.unique(middles, return_inverse=True)
        mark = band[mark]
    groups = {"All raters": mark}
    if rater is not None:
        own = item.rater == item.raters.index(rater)
        groups = {"All others": mark[~own], OWN: mark[own]}
    shares = {
        whose: 100 * count_by(given, len(marks)) / len(given)
        for whose, given in groups.items()
        if len(given)
    }
    return pd.DataFrame(shares, marks)


def two_schemes(fit: Fit, item: str, across: str, up: str) -> pd.DataFrame:
    """The points that two schemes take off each rater's marks, as x and y."""
    x, y = (fit.outcomes[scheme].adjustments[item] for scheme in (across, up))
    raters = fit.sitting.item(item).raters
    return pd.DataFrame({"rater": raters, "n": x.n, "x": x.leniency, "y": y.leniency}).dropna()


def covariance(fit: Fit, item: str) -> pd.DataFrame:
    """Of the additive leniencies of the linked raters; empty if there are none."""
    overlap = fit.evidence.overlap[item]
    if not len(overlap.teams):
        return pd.DataFrame()
    linked = np.flatnonzero(overlap.teams.linked)
    names = pd.Index(overlap.item.raters).take(linked)
    return pd.DataFrame(overlap.additive().covariance()[np.ix_(linked, linked)], names, names)
