"""How the raters of one item, or of a whole script, are linked."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from raterboard.analysis import Fit
from raterboard.core.arrays import Floats, Mask, count_by, sum_by
from raterboard.core.caches import cached_property
from raterboard.core.item import Item
from raterboard.core.wording import counted, listed
from raterboard.models.linkage.teams import Teams, linked_groups
from raterboard.raters.thresholds import LEAST_ESSAYS
from raterboard.report.parts import Part
from raterboard.report.teams import team_names

_MOST_NAMED = 8


@dataclass(frozen=True, eq=False)
class Linkage:
    item: Item
    teams: Teams
    noun: str = "essay"

    @property
    def names(self) -> list[str]:
        return self._names(self.item.judged)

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
    def needs_links(self) -> bool:
        """Some raters can be compared with the rest through neither essays nor seeds."""
        return self._separate_sets > 1

    @property
    def remedy(self) -> str:
        return (
            f"To link every rater, have some {self.noun}s marked blind by a second rater"
            f"{' from another group' if len(self.teams) else ''}, and add those marks with the "
            "role check."
        )

    @property
    def sentence(self) -> str:
        return f"{self.headline} {self.weak_links}" if len(self.teams) else self.headline

    @property
    def headline(self) -> str:
        seeds = self.item.seeds
        if not len(seeds.score):
            return self._through_teams
        through_seeds = (
            f"{counted(len(np.unique(seeds.rater)), 'rater')} marked some of the same "
            f"{counted(int(seeds.script.max()) + 1, 'seed')} (scripts given to many raters as a "
            'test), so the scheme "All the evidence" can compare them.'
        )
        return f"{through_seeds} {self._through_teams}" if len(self.teams) else through_seeds

    @property
    def weak_links(self) -> str:
        if not self.critical_count:
            return "No comparison depends on a single team of two raters."
        return (
            f"The links rely on {counted(self.critical_count, 'critical team')}: two raters who "
            "are the only link between some raters and the rest."
        )

    @property
    def _through_teams(self) -> str:
        noun = self.noun
        if not len(self.teams):
            return f"No two raters marked the same {noun}, so no rater is linked to another."
        linked, groups = int(self.teams.linked.sum()), self.group_count
        if groups > 1:
            text = (
                f"The raters fall into {groups:,} separate linked groups. Shared {noun}s can "
                "compare raters within a group, but not across groups."
            )
        elif self.alone:
            text = f"{linked:,} raters are linked through shared {noun}s."
        elif linked == 2:
            text = f"The two raters share {noun}s, so they can be compared."
        else:
            text = f"All {linked:,} raters are linked through shared {noun}s"
            if len(self.teams) == linked * (linked - 1) // 2:
                text = f"Each of the {linked:,} raters shares {noun}s with every other"
            text += ", so any two can be compared."
        if self.alone:
            text += f" That leaves {counted(len(self.alone), 'rater')} in no team."
        return text

    @cached_property
    def _separate_sets(self) -> int:
        """The linked groups and lone raters, once those with a seed in common are joined.

        One with only a few marks is not worth a plan of second marks, and is not counted.
        """
        group, seeds = self.teams.group, self.item.seeds
        order = np.argsort(seeds.script, kind="stable")
        joined = linked_groups(seeds.script[order], group[seeds.rater[order]], len(group))
        marks = sum_by(joined[group], self.item.workload * self.item.judged)
        return int((marks >= LEAST_ESSAYS).sum())

    def _names(self, chosen: Mask) -> list[str]:
        return [self.item.raters[rater] for rater in np.flatnonzero(chosen)]


def finds_no_leniency(leniency: Floats) -> bool:
    """Every estimate would be shown as 0.00 points."""
    return not (np.abs(leniency) >= 0.005).any()


def linkage_of_part(part: Part) -> Linkage:
    return Linkage(part.overlap.item, part.overlap.teams, part.noun)


def linkage_of(fit: Fit, item: str) -> Linkage:
    overlap = fit.evidence.overlap[item]
    return Linkage(overlap.item, overlap.teams)
