"""How often two marks of one essay agree: for each item, team and rater."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd

from raterboard.core.arrays import Floats
from raterboard.core.blocks import Blocks, coded, joined, kinds
from raterboard.core.caches import cached_property
from raterboard.core.ticks import TICKS, mark_step, ticks
from raterboard.core.wording import counted, in_points
from raterboard.models.de_gruijter.overlap import Overlap
from raterboard.models.linkage.teams import Teams, find_teams, linking
from raterboard.raters.agreement import Marks, agreement, tally
from raterboard.raters.thresholds import LEAST_ESSAYS


@dataclass(frozen=True, eq=False)
class Agreement:
    """Of one item. Each table is worked out when it is first asked for."""

    overlap: Overlap
    stated_step: float | None
    tolerance: float | None

    @cached_property
    def step(self) -> float:
        """In points: as stated, or else that of the raters' own marks, re-marks included."""
        if self.stated_step:
            return self.stated_step
        item = self.overlap.item
        if (item.independent == item.sampled).all():
            return item.step
        return mark_step(ticks(np.append(item.score[item.independent], item.seeds.score))) / TICKS

    @cached_property
    def whole(self) -> pd.DataFrame:
        table = self._table(self._both_ways.sum(axis=1, keepdims=True))
        return table.assign(pairs=table["pairs"] // 2)

    def by_team(self) -> Blocks:
        """Never kept, as there may be millions of teams."""
        teams, item = self._teams, self.overlap.item
        raters = kinds(item.raters)
        for some, pairs in teams.blocks():
            sums = self._tally(Marks(pairs.team, *pairs.both(item.score)), some.stop - some.start)
            names = {"rater": teams.first[some], "partner": teams.second[some]}
            named = {key: coded(raters, who) for key, who in names.items()}
            yield pd.DataFrame(named | agreement(sums, self.tolerance is not None), copy=False)

    @cached_property
    def by_rater(self) -> pd.DataFrame:
        return self._by_rater(self._both_ways)

    @cached_property
    def with_standard(self) -> pd.DataFrame:
        seeds = self.overlap.item.seeds
        rows = ~np.isnan(seeds.definitive) & ~self.overlap.item.pooled[seeds.rater]
        marks = Marks(seeds.rater[rows], seeds.score[rows], seeds.definitive[rows])
        table = self._by_rater(self._tally(marks, len(self.overlap.item.raters)))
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

    @cached_property
    def _both_ways(self) -> Floats:
        """By rater, and weighted so that a mark counts once, however many others its essay has."""
        teams, item = self._teams, self.overlap.item
        others = np.zeros(len(item.score), np.int16)
        for rows in (teams.pairs.first_row, teams.pairs.second_row):
            np.add.at(others, rows, np.int16(1))

        def tallies() -> Iterator[Floats]:
            for _, pairs in teams.blocks():
                x, y = pairs.both(item.score)
                for own, marks in ((pairs.first_row, (x, y)), (pairs.second_row, (y, x))):
                    yield self._tally(Marks(item.rater[own], *marks, 1 / others[own]), teams.raters)

        return reduce(np.add, tallies())

    def _tally(self, marks: Marks, groups: int) -> Floats:
        item = self.overlap.item
        return tally(marks, groups, self.step, self.tolerance, (item.low + item.high) / 2)

    def _table(self, sums: Floats) -> pd.DataFrame:
        table = pd.DataFrame(agreement(sums, self.tolerance is not None), copy=False)
        return table[table["pairs"] > 0]

    def _by_rater(self, sums: Floats) -> pd.DataFrame:
        names, table = pd.Index(self.overlap.item.raters, dtype="str"), self._table(sums)
        return table.set_axis(names.take(table.index.to_numpy())).reset_index(names="rater")
