"""The teams, by their raters' names."""

import pandas as pd

from raterboard.analysis import Fit
from raterboard.core.arrays import Floats, Ints
from raterboard.core.blocks import Blocks, coded, kinds, repeated, slices
from raterboard.core.item import Item
from raterboard.models.linkage.teams import Teams

SIGNIFICANT = 0.05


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
    first = teams.total(lambda pairs: scores[pairs.first_row])
    second = teams.total(lambda pairs: scores[pairs.second_row])
    return [first / teams.size, second / teams.size]
