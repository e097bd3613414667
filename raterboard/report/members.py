"""The raters of a linked group, and one rater's links."""

import numpy as np
import pandas as pd

from raterboard.core.arrays import Floats, Ints, count_by
from raterboard.core.wording import counted, quoted
from raterboard.report.linkage import Linkage
from raterboard.report.teams import team_names


def group_titles(linkage: Linkage) -> dict[int, str]:
    """By the group's number, which is 0 for the raters in no team."""
    sizes = count_by(_group(linkage)[linkage.item.judged])
    titles = {int(n): f"Group {n}" for n in np.flatnonzero(sizes) if n}
    titles |= {0: "In no team"} if linkage.alone else {}
    return {n: f"{title} ({counted(sizes[n], 'rater')})" for n, title in titles.items()}


def members(linkage: Linkage, leniency: Floats | None, group: int | None = None) -> pd.DataFrame:
    """The raters, or those of one group, with the fewest shared essays and seeds first."""
    item, teams = linkage.item, linkage.teams
    table = pd.DataFrame(
        {
            "rater": item.raters,
            "group": np.where(teams.linked, _group(linkage), np.nan),
            "partners": teams.partners,
            "shared": _shared(linkage),
            "seeds": count_by(item.seeds.rater, teams.raters),
            "workload": item.workload,
            "leniency": np.nan if leniency is None else leniency,
        }
    )
    table = table[item.judged if group is None else item.judged & (_group(linkage) == group)]
    table = table.sort_values(["shared", "seeds"], kind="stable")
    unused = [] if len(item.seeds.score) else ["seeds"]
    unused += [] if len(teams) else ["group", "partners", "shared"]
    return table.drop(columns=unused + (["leniency"] if leniency is None else []))


def _shared(linkage: Linkage) -> Ints:
    """Each rater's essays that another rater marked too."""
    return count_by(linkage.item.rater[linkage.teams.rows], linkage.teams.raters)


def teams_of(linkage: Linkage, rater: str) -> pd.DataFrame:
    """The largest first, and indexed by the team's number."""
    code = linkage.item.raters.index(rater)
    own = np.flatnonzero((linkage.teams.first == code) | (linkage.teams.second == code))
    table = team_names(linkage.item, linkage.teams, own)
    return table.sort_values("essays", ascending=False, kind="stable")


def about_rater(linkage: Linkage, rater: str) -> str:
    code = linkage.item.raters.index(rater)
    if not linkage.teams.linked[code]:
        return f"Rater {quoted(rater)} shares no {linkage.noun} with another rater."
    return (
        f"Rater {quoted(rater)} is in linked group {_group(linkage)[code]}, and shares "
        f"{counted(_shared(linkage)[code], linkage.noun)} with "
        f"{counted(linkage.teams.partners[code], 'other rater')}."
    )


def _group(linkage: Linkage) -> Ints:
    return np.where(linkage.teams.linked, linkage.teams.group + 1, 0)
