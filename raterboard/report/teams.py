"""Each team's two raters against each other, before and after adjusting."""

import numpy as np
import pandas as pd

from raterboard.analysis import Fit
from raterboard.core.arrays import Floats, Ints
from raterboard.core.blocks import Blocks, coded, kinds, repeated, slices
from raterboard.core.sitting import Item
from raterboard.core.wording import counted, quoted
from raterboard.models.linkage.teams import Teams
from raterboard.raters.thresholds import LEAST_ESSAYS

SIGNIFICANT = 0.05
_MOST_POINTS = 1_500  # on one plot; beyond, near neighbours are merged


def team_names(item: Item, teams: Teams, chosen: Ints) -> pd.DataFrame:
    """Each chosen team's raters and essays, indexed by the team's number."""
    raters = pd.Index(item.raters, dtype="str")
    table = {
        "rater_1": raters.take(teams.first[chosen]),
        "rater_2": raters.take(teams.second[chosen]),
        "essays": teams.essays[chosen],
    }
    return pd.DataFrame(table, index=chosen)


def all_teams(fit: Fit) -> Blocks:
    """`teams.csv`."""
    for name, overlap in fit.evidence.overlap.items():
        teams, raters = overlap.teams, kinds(overlap.item.raters)
        mean_1, mean_2 = _means(teams, overlap.item.score)
        for rows in slices(len(teams)):
            table = {
                "item": repeated(name, len(mean_1[rows])),
                "rater_1": coded(raters, teams.first[rows]),
                "rater_2": coded(raters, teams.second[rows]),
                "essays": teams.essays[rows],
                "mean_1": mean_1[rows],
                "mean_2": mean_2[rows],
                "difference": mean_1[rows] - mean_2[rows],
                "group": teams.group[teams.first[rows]] + 1,
                "cut_off": teams.cut_off[rows],
            }
            yield pd.DataFrame(table, copy=False)


def _means(teams: Teams, scores: Floats) -> list[Floats]:
    """Of each team's first rater, and of its second."""
    both = teams.pairs.first_row, teams.pairs.second_row
    return [teams.total(scores[rows]) / teams.size for rows in both]


def team_fit(fit: Fit, item: str, scheme: str) -> pd.DataFrame:
    """The teams large enough to judge, the widest gap after adjusting first."""
    overlap = fit.evidence.overlap[item]
    teams, pairs = overlap.teams, overlap.teams.pairs
    large = np.flatnonzero(teams.essays >= LEAST_ESSAYS)
    before, after = (
        x[pairs.first_row] - x[pairs.second_row]
        for x in (overlap.item.score, fit.outcomes[scheme].adjustments[item].adjusted)
    )

    def mean(values: Floats) -> Floats:
        return np.asarray((teams.total(values) / teams.size)[large])

    return (
        team_names(overlap.item, teams, large)
        .assign(
            difference=np.subtract(*_means(teams, overlap.item.score))[large],
            difference_after=mean(after),
            gap=np.sqrt(mean(before**2)),
            gap_after=np.sqrt(mean(after**2)),
        )
        .sort_values("gap_after", ascending=False, kind="stable")
    )


def worst_sentence(table: pd.DataFrame) -> str:
    if table.empty:
        return f"No team shares the {LEAST_ESSAYS} essays that it takes to judge one."
    worst = table.iloc[0]
    return (
        f"Raters {quoted(worst['rater_1'])} and {quoted(worst['rater_2'])} agree least: after "
        f"adjusting, their marks are typically {worst['gap_after']:.2f} points apart."
    )


def fit_sentence(fit: Fit, item: str) -> str:
    test = fit.evidence.overlap[item].fit_test()
    if isinstance(test, str):
        return f"Whether raters keep one standard from team to team cannot be tested: {test}."
    if test.p < SIGNIFICANT:
        return "Some raters seem to mark differently from one team to another."
    return "There is no sign that raters mark differently from one team to another."


def fit_figures(fit: Fit, item: str) -> str | None:
    test = fit.evidence.overlap[item].fit_test()
    if isinstance(test, str):
        return None
    p = "p < 0.001" if test.p < 0.001 else f"p = {test.p:.3f}"
    return (
        "The additive model's test of fit, on the essays rated exactly twice: "
        f"χ² = {test.chi_square:.1f} on {counted(test.df, 'degree')} of freedom. The error "
        f"variance is estimated on {test.phi_df:,}, so F = {test.chi_square / test.df:.2f} and {p}."
    )


def linked_raters(fit: Fit, item: str) -> list[str]:
    """The raters in some team, those with the most shared ratings first."""
    overlap = fit.evidence.overlap[item]
    names = pd.Index(overlap.item.raters).take(overlap.item.rater[overlap.teams.rows])
    return list(names.value_counts().index)


def paired_scores(
    fit: Fit, item: str, scheme: str, rater: str, partner: str | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A rater's scores (x) against a partner's, or all partners' (y): as given, and adjusted."""
    overlap = fit.evidence.overlap[item]
    ratings, pairs = overlap.item, overlap.teams.pairs
    own = np.concatenate([pairs.first_row, pairs.second_row])
    other = np.concatenate([pairs.second_row, pairs.first_row])
    chosen = ratings.rater[own] == ratings.raters.index(rater)
    if partner is not None:
        chosen &= ratings.rater[other] == ratings.raters.index(partner)

    def counts(scores: Floats) -> pd.DataFrame:
        points = pd.DataFrame({"x": scores[own[chosen]], "y": scores[other[chosen]]})
        if len(points.drop_duplicates()) > _MOST_POINTS:
            cell = (ratings.high - ratings.low) / 40
            points = (points / cell).round() * cell
        return points.value_counts().rename("count").reset_index()

    return counts(ratings.score), counts(fit.outcomes[scheme].adjustments[item].adjusted)
