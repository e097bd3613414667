"""How one item's raters are linked."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from raterboard.analysis import Fit
from raterboard.arrays import count_by
from raterboard.design.teams import Teams
from raterboard.report.teams import team_names
from raterboard.sitting import Item
from raterboard.wording import counted, listed


@dataclass(frozen=True, eq=False)
class Linkage:
    item: Item
    teams: Teams

    @cached_property
    def alone(self) -> list[str]:
        """Raters who share no essay with a colleague."""
        return self._names(self.item.judged & ~self.teams.linked)

    @property
    def group_count(self) -> int:
        return int((count_by(self.teams.group) > 1).sum())

    @property
    def critical_count(self) -> int:
        return int(np.count_nonzero(self.teams.cut_off))

    @cached_property
    def groups(self) -> pd.DataFrame:
        """The linked groups of two raters or more."""
        teams = self.teams
        raters = count_by(teams.group)
        groups = np.flatnonzero(raters > 1)
        shared = pd.Series(self.item.examinee[teams.rows])
        essays = shared.groupby(teams.group[self.item.rater[teams.rows]]).nunique()
        members = pd.Series(self.item.raters).groupby(teams.group).agg(lambda r: listed(r, 12))
        return pd.DataFrame(
            {
                "group": groups + 1,
                "raters": raters[groups],
                "teams": count_by(teams.group[teams.first], len(raters))[groups],
                "essays": essays.to_numpy(),
                "members": members.to_numpy()[groups],
            }
        )

    @cached_property
    def critical(self) -> pd.DataFrame:
        """The teams whose loss would split their group, the most damaging first."""
        teams, chosen = self.teams, np.flatnonzero(self.teams.cut_off)
        table = team_names(self.item, teams, chosen).assign(
            group=teams.group[teams.first[chosen]] + 1, cut_off=teams.cut_off[chosen]
        )
        return table.sort_values(["cut_off", "essays"], ascending=[False, True], kind="stable")

    @property
    def sentence(self) -> str:
        seeds = self.item.seeds
        if not len(seeds.score):
            return self._through_teams
        through_seeds = (
            f"{counted(len(np.unique(seeds.rater)), 'rater')} marked some of the same "
            f"{counted(int(seeds.script.max()) + 1, 'seed')}, which links them under joint."
        )
        return f"{through_seeds} {self._through_teams}" if len(self.teams) else through_seeds

    @property
    def _through_teams(self) -> str:
        if not len(self.teams):
            return "No two raters marked the same essay, so no rater is linked to another."
        linked, groups = int(self.teams.linked.sum()), self.group_count
        if groups > 1:
            text = (
                f"The raters fall into {groups:,} separate linked groups. Shared essays can "
                "compare raters within a group, but not across groups."
            )
        elif self.alone:
            text = f"{linked:,} raters are linked through shared essays."
        else:
            text = f"All {linked:,} raters are linked through shared essays."
        if self.alone:
            text += f" That leaves {counted(len(self.alone), 'rater')} with no link."
        if self.critical_count:
            return f"{text} The linkage hangs on {counted(self.critical_count, 'critical team')}."
        return f"{text} No single team's loss would split a group."

    def _names(self, chosen: np.typing.NDArray[np.bool_]) -> list[str]:
        return [self.item.raters[rater] for rater in np.flatnonzero(chosen)]


def linkage_of(fit: Fit, item: str) -> Linkage:
    overlap = fit.evidence.overlap[item]
    return Linkage(overlap.item, overlap.teams)
