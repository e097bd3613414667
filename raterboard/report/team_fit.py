"""Whether adjusting brings each team's raters into line: the ranking, and the points to plot."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from raterboard.analysis import Fit
from raterboard.core.arrays import Floats, Ints
from raterboard.core.caches import cached_property
from raterboard.models.de_gruijter.misfit import (
    Plots,
    loop_residuals,
    misfit,
    rater_plots,
    team_plots,
)
from raterboard.raters.thresholds import LEAST_ESSAYS
from raterboard.report.parts import Part, main_parts
from raterboard.report.teams import SIGNIFICANT, team_names

OFF, SLIGHT, CHANCE, TOO_FEW = "Out of line", "Slightly off", "Within chance", "Too few to judge"
MATTERS = 0.2  # a misfit, in standard deviations of the shared essays' marks
_FIGURES = ["essays", "team_fit", "misfit", "difference", "difference_after", "tilt", "gap_after"]


@dataclass(frozen=True, eq=False)
class TeamFit:
    """One part of the exam under one scheme.

    Its tables have the strongest evidence of misfit first, and are indexed by the number of the
    team, or of the rater.
    """

    fit: Fit
    part: Part
    scheme: str

    @property
    def teams(self) -> pd.DataFrame:
        """The teams large enough to judge."""
        key = self.scheme, "teams"
        if key not in self.part.kept:
            large = np.flatnonzero(self.part.overlap.teams.essays >= LEAST_ESSAYS)
            self.part.kept[key] = self._of_teams(large)
        return self.part.kept[key]

    @property
    def raters(self) -> pd.DataFrame:
        """Each rater against all their partners."""
        key, item = (self.scheme, "raters"), self.part.overlap.item
        if key not in self.part.kept:
            linked = np.flatnonzero(self.part.overlap.teams.linked)
            names = pd.DataFrame({"rater": pd.Index(item.raters, dtype="str")}).iloc[linked]
            self.part.kept[key] = self._ranked(names, self._plots(linked, by_rater=True), None)
        return self.part.kept[key]

    @property
    def teams_are_tiny(self) -> bool:
        """Most pairs of marks are in teams too small to judge, so raters say more than teams."""
        essays = self.part.overlap.teams.essays
        return bool(2 * essays[essays >= LEAST_ESSAYS].sum() < essays.sum())

    def one(self, which: str | tuple[str, str]) -> pd.DataFrame:
        """The row of a rater, or of a team of any size in either order; none if there is none."""
        if isinstance(which, str):
            return self.raters[self.raters["rater"] == which]
        item, teams = self.part.overlap.item, self.part.overlap.teams
        i, j = sorted(pd.Index(item.raters).get_indexer(pd.Index(list(which))))
        found = np.flatnonzero((teams.first == i) & (teams.second == j))
        listed = self.teams[self.teams.index.isin(found)]
        return listed if len(listed) == len(found) else self._of_teams(found)

    def points(self, rows: pd.DataFrame, cells: int, adjusted: bool = True) -> list[pd.DataFrame]:
        """For each of a table's rows, its marks `x` and `y`, and the `count` of each such pair.

        Where there are too many to draw, they are merged on a grid with this many `cells` a side.
        """
        item = self.part.overlap.item
        plots = self._plots(rows.index.to_numpy(), by_rater="rater" in rows)
        scores, cell = self._adjusted if adjusted else item.score, (item.high - item.low) / cells
        every = pd.DataFrame({"x": scores[plots.across], "y": scores[plots.up]})
        found = []
        for _, own in every.groupby(plots.plot):
            pairs, count = np.unique(own.to_numpy() @ [1, 1j], return_counts=True)
            if len(pairs) > cells**2 / 2:
                pairs, merged = np.unique((pairs / cell).round() * cell, return_inverse=True)
                count = np.bincount(merged, count).astype(np.int64)
            found.append(pd.DataFrame({"x": pairs.real, "y": pairs.imag, "count": count}))
        return found

    @cached_property
    def extent(self) -> tuple[float, float]:
        """The lowest and highest of the shared marks, before or after adjusting."""
        item, rows = self.part.overlap.item, self.part.overlap.teams.rows
        scores = np.concatenate([item.score[rows], self._adjusted[rows]])
        return (scores.min(), scores.max()) if np.ptp(scores) else (item.low, item.high)

    @cached_property
    def _adjusted(self) -> Floats:
        return self.part.adjusted(self.fit, self.scheme)

    def _plots(self, chosen: Ints, by_rater: bool) -> Plots:
        item, teams = self.part.overlap.item, self.part.overlap.teams
        return rater_plots(teams, item.rater, chosen) if by_rater else team_plots(teams, chosen)

    def _of_teams(self, chosen: Ints) -> pd.DataFrame:
        item, teams, loops = self.part.overlap.item, self.part.overlap.teams, None
        if len(chosen):
            residual, share = loop_residuals(teams, self._adjusted)
            loops = residual[chosen], share[chosen]
        return self._ranked(team_names(item, teams, chosen), team_plots(teams, chosen), loops)

    def _ranked(
        self, names: pd.DataFrame, plots: Plots, loops: tuple[Floats, Floats] | None
    ) -> pd.DataFrame:
        score, shared = self.part.overlap.item.score, self.part.overlap.teams.rows
        before, after = (x[plots.across] - x[plots.up] for x in (score, self._adjusted))
        sd = score[shared].std() if len(shared) else 0.0
        line = misfit(plots, self._adjusted, loops, is_coarse=sd < self.part.overlap.item.step)
        judged = plots.essays >= LEAST_ESSAYS
        # Among many plots, some would look off by chance alone.
        is_clear = line.p * judged.sum() < SIGNIFICANT
        matters = line.size > MATTERS * sd
        reading = np.select([~judged, is_clear & matters, is_clear], [TOO_FEW, OFF, SLIGHT], CHANCE)
        table = names.assign(
            essays=plots.essays,
            team_fit=reading,
            misfit=line.size,
            difference=plots.mean(before),
            difference_after=line.level,
            tilt=line.tilt,
            gap=np.sqrt(plots.mean(before**2)),
            gap_after=np.sqrt(plots.mean(after**2)),
            p=np.where(judged, line.p, np.nan),
            is_tilted=line.is_tilted,
            slope=line.slope,
            centre=line.centre,
        )
        return worst_first(table)


def worst_first(table: pd.DataFrame) -> pd.DataFrame:
    """The one ranking: by evidence, with any misfit that is both clear and large ahead."""
    # In single precision, so that rounding error breaks no tie.
    p, size = table["p"].fillna(2).astype(np.float32), table["misfit"].where(table["p"].notna())
    keys = -table["essays"], -size.fillna(0).round(9), p, table["team_fit"] != OFF
    return table.iloc[np.lexsort(keys)]


def ranked_teams(fit: Fit, scheme: str) -> pd.DataFrame:
    """The teams of every main part that the scheme adjusts, with the part's name as `item`."""
    tables = [
        TeamFit(fit, part, scheme).teams.assign(item=part.name)
        for part in main_parts(fit)
        if any(item.name in fit.outcomes[scheme].adjustments for item in part.items)
    ]
    return worst_first(pd.concat(tables))


def for_reading(table: pd.DataFrame) -> pd.DataFrame:
    """The names, and the figures that are in points."""
    return table[[name for name in ("rater", "rater_1", "rater_2", *_FIGURES) if name in table]]


def line_ends(row: "pd.Series[float]", points: pd.DataFrame) -> tuple[Floats, Floats]:
    """The x and y of the two ends of a row's line, over the range of its points."""
    middles = (points["x"] + points["y"]) / 2
    m = np.array([middles.min(), middles.max()])
    d = row["difference_after"] + row["slope"] * (m - row["centre"])
    return m + d / 2, m - d / 2
