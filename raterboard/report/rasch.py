"""Tables and sentences about the Rasch model, over all items. The `rasch` scheme must have run."""

import numpy as np
import pandas as pd
from scipy.special import chdtri

from raterboard.analysis import Fit
from raterboard.core.wording import counted, named
from raterboard.models.rasch.statistics import separation
from raterboard.report.raters import ENOUGH_TO_JUDGE, TOO_FEW

ACCEPTABLE = 0.5, 1.5  # for infit and outfit
IN_RANGE, ERRATIC, PREDICTABLE = "In range", "Erratic", "Too predictable"
UNCLEAR = "Outside, not clearly"
_FALSE_ALARM = 0.05  # for the whole panel
_BARS = 30


def rater_table(fit: Fit) -> pd.DataFrame:
    """The most severe first. The fair average is the mean over the items that the rater marked."""
    model = fit.evidence.rasch
    table = model.raters.assign(fair_average=model.cells.groupby("rater")["fair_average"].mean())
    table["fit"] = _assessments(table)
    table["severity_logit"] *= _sign(fit)
    columns = ["severity_logit", "severity_se", "fair_average", "fit", "infit", "outfit", "n"]
    if table["item_group"].nunique() > 1:
        columns.append("item_group")
    table = table[columns].sort_values("severity_logit", ascending=False, kind="stable")
    return table.reset_index(names="rater")


def _sign(fit: Fit) -> int:
    """The model takes a high mark for a good one, so its logits turn round where low is good."""
    return fit.sitting.items[0].sign


def _assessments(raters: pd.DataFrame) -> list[str]:
    """In a large panel, dozens of sound raters fall outside the range by chance. So a rater is
    named only if infit, the steadier of the two, is also beyond what χ²/n allows."""
    n, squares, tail = raters["n"], raters[["infit", "outfit"]], _FALSE_ALARM / (2 * len(raters))
    high, low = squares.max(axis=1) > ACCEPTABLE[1], squares.min(axis=1) < ACCEPTABLE[0]
    cases = {
        TOO_FEW: n < ENOUGH_TO_JUDGE,
        ERRATIC: high & (n * raters["infit"] > chdtri(n, tail)),
        PREDICTABLE: low & (n * raters["infit"] < chdtri(n, 1 - tail)),
        UNCLEAR: high | low,
    }
    return list(np.select(list(cases.values()), list(cases), IN_RANGE))


def difficulties(fit: Fit) -> "pd.Series[float]":
    return (_sign(fit) * fit.evidence.rasch.difficulty).sort_values(kind="stable")


def ability_counts(fit: Fit) -> "pd.Series[int]":
    """Examinees in bands of estimated ability, by each band's middle."""
    counts, edges = np.histogram(_sign(fit) * fit.evidence.rasch.ability.round(6), _BARS)
    return pd.Series(counts, (edges[:-1] + edges[1:]) / 2)


def rater_separation(fit: Fit) -> tuple[float, float] | None:
    """G and reliability. A few raters with one script each would swamp both, and are left out."""
    model = fit.evidence.rasch
    judged = (model.raters["n"] >= ENOUGH_TO_JUDGE).to_numpy()
    return separation(
        model.raters["severity_logit"].to_numpy()[judged],
        model.severity_covariance[np.ix_(judged, judged)],
        model.raters["item_group"].to_numpy()[judged],
    )


def separation_sentence(fit: Fit) -> str:
    if (found := rater_separation(fit)) is None:
        return f"Too few raters have the {ENOUGH_TO_JUDGE} ratings that it takes to judge them."
    return (
        f"Rater separation is {found[0]:.2f} and its reliability {found[1]:.2f}. High values mean "
        "that the raters differ in severity, not that they agree."
    )


def fit_sentence(fit: Fit) -> str:
    table = rater_table(fit).sort_values("infit", ascending=False, kind="stable")
    if not (judged := int((table["fit"] != TOO_FEW).sum())):
        return ""
    outside = int((~table["fit"].isin([TOO_FEW, IN_RANGE])).sum())
    text = (
        f"Of the {counted(judged, 'rater')} with enough ratings to judge, {outside or 'none'} "
        f"{'has' if outside == 1 else 'have'} infit or outfit outside {ACCEPTABLE[0]} to "
        f"{ACCEPTABLE[1]}."
    )
    clear = [
        f" Clearly {word.lower()}: {named('rater', names)}."
        for word in (ERRATIC, PREDICTABLE)
        if len(names := table.loc[table["fit"] == word, "rater"])
    ]
    return text + ("".join(clear) or (" None is clearly outside." if outside else ""))


def form_sentence(fit: Fit) -> str:
    ratings = fit.evidence.rasch.ratings
    return (
        f"The {ratings.coding.form} form, fitted by marginal likelihood to "
        f"{counted(len(ratings.row), 'rating')} on {counted(len(ratings.items), 'item')}."
    )


def cautions(fit: Fit) -> list[str]:
    model, notes = fit.evidence.rasch, []
    if model.spread_assumed:
        notes.append(
            "Too few examinees have two ratings to measure the spread of ability, so it is "
            "assumed. The size of a logit is then arbitrary, and infit and outfit show only how "
            "widely a rater's marks spread. Leniency in points is hardly affected."
        )
    if (groups := model.raters["item_group"].nunique()) > 1:
        notes.append(
            f"The items fall into {groups} groups that share no rater, so a hard item cannot be "
            "told from severe raters. Compare raters, and items, only within a group."
        )
    if model.ratings.extreme:
        notes.append(
            "A rater who gave only the highest mark, or only the lowest, has no finite severity. "
            f"The marks of {named('rater', model.ratings.extreme)} are left as they are."
        )
    return notes
