"""How one item's raters are linked."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from raterboard.analysis import Fit
from raterboard.core.arrays import Mask, count_by
from raterboard.core.caches import cached_property
from raterboard.core.sitting import Item
from raterboard.core.wording import counted, listed
from raterboard.models.linkage.teams import Teams
from raterboard.report.teams import team_names

_MOST_NAMED = 8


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
        # The raters of a shared essay are all of one group, so any of them can place it.
        group_of_essay = np.full(int(self.item.examinee.max(initial=0)) + 1, -1)
        group_of_essay[self.item.examinee[teams.rows]] = teams.group[self.item.rater[teams.rows]]
        essays = count_by(group_of_essay[group_of_essay >= 0], len(raters))
        members = [listed(self._names(teams.group == group), _MOST_NAMED) for group in groups]
        return pd.DataFrame(
            {
                "group": groups + 1,
                "raters": raters[groups],
                "teams": count_by(teams.group[teams.first], len(raters))[groups],
                "essays": essays[groups],
                "members": members,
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
            f"{counted(int(seeds.script.max()) + 1, 'seed')}, which links them under "
            'the scheme "All the evidence".'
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
            return f"{text} The links rely on {counted(self.critical_count, 'critical team')}."
        return f"{text} No single team's loss would split a group."

    def _names(self, chosen: Mask) -> list[str]:
        return [self.item.raters[rater] for rater in np.flatnonzero(chosen)]


def linkage_of(fit: Fit, item: str) -> Linkage:
    overlap = fit.evidence.overlap[item]
    return Linkage(overlap.item, overlap.teams)
