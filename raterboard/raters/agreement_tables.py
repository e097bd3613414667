"""How often two marks of one essay agree: for each item, team and rater."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from raterboard.core.arrays import count_by
from raterboard.core.blocks import Blocks, coded, joined, kinds, slices
from raterboard.core.caches import cached_property
from raterboard.core.ticks import TICKS, mark_step, ticks
from raterboard.core.wording import counted, in_points
from raterboard.models.de_gruijter.overlap import Overlap
from raterboard.models.linkage.teams import Teams, find_teams, linking
from raterboard.raters.agreement import Marks, agreement
from raterboard.raters.thresholds import LEAST_ESSAYS


@dataclass(frozen=True, eq=False)
class Agreement:
    """Of one item. Each table is worked out when it is first asked for."""

    overlap: Overlap
    stated_step: float | None
    tolerance: float | None

    @cached_property
    def step(self) -> float:
        item = self.overlap.item
        marks = np.append(item.score[item.independent], item.seeds.score)
        return self.stated_step or mark_step(ticks(marks)) / TICKS

    @cached_property
    def whole(self) -> pd.DataFrame:
        def together() -> Iterator[Marks]:
            return (marks._replace(group=0 * marks.group) for marks in self._both_ways())

        table = self._table(together, 1)
        return table.assign(pairs=table["pairs"] // 2)

    def by_team(self) -> Blocks:
        """Never kept, as there may be millions of teams."""
        teams, pairs, item = self._teams, self._teams.pairs, self.overlap.item
        order = np.argsort(pairs.team, kind="stable")
        starts = np.append(0, np.cumsum(count_by(pairs.team, len(teams))))
        raters = kinds(item.raters)
        for rows in slices(len(teams)):
            own = order[starts[rows.start] : starts[min(rows.stop, len(teams))]]
            x, y = item.score[pairs.first_row[own]], item.score[pairs.second_row[own]]
            marks = Marks(pairs.team[own] - rows.start, x, y)
            table = self._table(partial(list, [marks]), len(teams.first[rows]))
            names = {"rater": teams.first[rows], "partner": teams.second[rows]}
            named = pd.DataFrame({key: coded(raters, who) for key, who in names.items()})
            yield pd.concat([named, table], axis="columns")

    @cached_property
    def by_rater(self) -> pd.DataFrame:
        return self._by_rater(self._both_ways)

    @cached_property
    def with_standard(self) -> pd.DataFrame:
        seeds = self.overlap.item.seeds
        rows = ~np.isnan(seeds.definitive) & ~self.overlap.item.pooled[seeds.rater]
        marks = Marks(seeds.rater[rows], seeds.score[rows], seeds.definitive[rows])
        table = self._by_rater(lambda: [marks])
        # A definitive mark is not another mark of the same kind.
        return table.assign(reliability_one=np.nan, reliability_two=np.nan)

    @cached_property
    def large_teams(self) -> pd.DataFrame:
        """The least agreement first."""
        large = joined(table[table["pairs"] >= LEAST_ESSAYS] for table in self.by_team())
        return large.sort_values("kappa", kind="stable")

    @property
    def sentence(self) -> str:
        if self.whole.empty:
            return "No essay has two raters' marks to compare."
        row = self.whole.iloc[0]
        text = (
            f"Over {counted(int(row['pairs']), 'pair')} of marks, two raters give an essay the "
            f"same mark {row['exact']:.0f}% of the time, and are within {in_points(self.step)} "
            f"{row['adjacent']:.0f}% of the time."
        )
        if self.tolerance is None:
            return text
        return (
            f"{text} They are within the board's tolerance of {in_points(self.tolerance)} "
            f"{row['within_tolerance']:.0f}% of the time."
        )

    @cached_property
    def _teams(self) -> Teams:
        """On a short scale two zeros are an agreement like any other, though they link nobody."""
        item = self.overlap.item
        usable = item.sampled & ~item.pooled[item.rater] & ~item.blank
        return self.overlap.teams if (usable == linking(item)).all() else find_teams(item, usable)

    def _both_ways(self) -> Iterator[Marks]:
        """By rater, and weighted so that a mark counts once, however many others its essay has."""
        pairs, item = self._teams.pairs, self.overlap.item
        others = count_by(pairs.first_row, len(item.score))
        others += count_by(pairs.second_row, len(item.score))
        for rows in slices(len(pairs.team)):
            first, second = pairs.first_row[rows], pairs.second_row[rows]
            own, other = np.append(first, second), np.append(second, first)
            yield Marks(item.rater[own], item.score[own], item.score[other], 1 / others[own])

    def _table(self, blocks: Callable[[], Iterable[Marks]], groups: int) -> pd.DataFrame:
        table = pd.DataFrame(agreement(blocks, groups, self.step, self.tolerance), copy=False)
        return table[table["pairs"] > 0]

    def _by_rater(self, blocks: Callable[[], Iterable[Marks]]) -> pd.DataFrame:
        names = pd.Index(self.overlap.item.raters, dtype="str")
        table = self._table(blocks, len(names))
        return table.set_axis(names.take(table.index.to_numpy())).reset_index(names="rater")
