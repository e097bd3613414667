"""How far two raters' adjusted marks lie off the diagonal, and whether chance explains it.

De Gruijter judges fit by eye, from each team's plot. Here a line through the plot is tested for
its level and its tilt. Scatter around the line is inconsistency, which no scheme can remove.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr

from raterboard.core.arrays import Floats, Ints, Mask, count_by, ratio, starts_run, sum_by
from raterboard.models.de_gruijter.additive import mean_differences, unexplained
from raterboard.models.linkage import laplacian
from raterboard.models.linkage.teams import Teams

_BORROWED = 20  # degrees of freedom that each plot's variance takes from all the plots'
_LOOPS_UP_TO = 300  # raters
_NOTHING = 1e-9


@dataclass(frozen=True, eq=False)
class Plots:
    """Points of many plots. Each point is two ratings of one essay, as rows of the item."""

    plot: Ints
    across: Ints
    up: Ints
    weight: Floats
    essays: Ints  # of each plot

    def mean(self, values: Floats) -> Floats:
        """Of each plot, from a value for every point."""
        size = len(self.essays)
        return ratio(
            sum_by(self.plot, self.weight * values, size), sum_by(self.plot, self.weight, size)
        )


@dataclass(frozen=True, eq=False)
class Misfit:
    """For each plot, the line d = level + slope (m − centre), in points.

    d is the mark across less the mark up, and m is their mean.
    """

    level: Floats
    slope: Floats
    centre: Floats
    tilt: Floats  # the slope times the standard deviation of m
    t_level: Floats
    t_tilt: Floats
    df: Ints

    @property
    def is_tilted(self) -> Mask:
        """There is more evidence of a tilt than of a level off the diagonal."""
        return self.t_tilt > self.t_level

    @property
    def size(self) -> Floats:
        """Of the tilt or the level, whichever there is more evidence for."""
        return np.abs(np.where(self.is_tilted, self.tilt, self.level))

    @property
    def p(self) -> Floats:
        """Of the larger t, allowing for there being two (Šidák)."""
        one = 2 * stdtr(self.df, -np.maximum(self.t_level, self.t_tilt))
        return np.asarray(one * (2 - one))


def misfit(
    plots: Plots, x: Floats, loops: tuple[Floats, Floats] | None = None, is_coarse: bool = False
) -> Misfit:
    """`x` has each rating's adjusted score, and `loops` is from `loop_residuals`."""
    n = plots.essays
    d, m = x[plots.across] - x[plots.up], (x[plots.across] + x[plots.up]) / 2
    level, centre = plots.mean(d), plots.mean(m)
    d, m = d - level[plots.plot], m - centre[plots.plot]
    spread = np.sqrt(plots.mean(m**2))
    spread[spread < _NOTHING] = 0
    tilt = ratio(plots.mean(d * m), spread, otherwise=0.0)

    # A small team's own variance is too rough to divide by, and the pooled one is unfair to a
    # team of erratic raters. So each is drawn towards the pooled.
    squares, df = n * np.maximum(plots.mean(d**2) - tilt**2, 0), np.maximum(n - 2, 0)
    pooled = squares.sum() / max(df.sum(), 1)
    borrowed = np.minimum(df.sum() - df, _BORROWED)
    variance = ratio(squares + borrowed * pooled, df + borrowed)
    se = np.sqrt(np.maximum(variance, _NOTHING) / n)
    se_tilt = se
    if is_coarse:
        # With few marks to choose from, one odd essay can make a perfect line. These are the
        # standard errors that swapping each essay's two marks at random would give.
        se = np.maximum(se, np.sqrt((plots.mean(d**2) + level**2) / n))
        swapped = ratio(np.sqrt(plots.mean((d * m) ** 2) / n), spread, otherwise=0.0)
        se_tilt = np.maximum(se_tilt, swapped)

    t_level = np.abs(level) / se
    if loops is not None:
        # What no leniencies could remove varies less by chance, as the fit has absorbed the rest.
        residual, share = loops
        stubborn = np.minimum(np.abs(residual), np.abs(level))
        t_level = np.maximum(t_level, ratio(stubborn, se * np.sqrt(share), otherwise=0.0))
    slope = ratio(tilt, spread, otherwise=0.0)
    t_tilt = np.abs(tilt) / se_tilt
    return Misfit(level, slope, centre, tilt, t_level, t_tilt, df + borrowed)


def loop_residuals(teams: Teams, x: Floats) -> tuple[Floats, Floats]:
    """Each team's f = d − Aθ (de Gruijter, Equation 3), and 1 − h, the share of d's variance in it.

    Without h, a large team that misfits would pass the blame to a small one in the same loop. Where
    teams have essays in common or raters are many, f is left at 0, which errs towards chance.
    """
    if teams.raters > _LOOPS_UP_TO or len(teams.pairs.team) > teams.pairs.essay_count:
        return np.zeros(len(teams)), np.ones(len(teams))
    residual = unexplained(teams, mean_differences(teams, x))
    inverse, i, j = laplacian.pseudo_inverse(teams), teams.first, teams.second
    share = 1 - teams.size * (inverse[i, i] + inverse[j, j] - 2 * inverse[i, j])
    return residual, np.where(share > 1e-6, share, 0.0)


def team_plots(teams: Teams, chosen: Ints) -> Plots:
    """A plot for each chosen team, with its first rater across."""
    number = np.full(len(teams), -1)
    number[chosen] = np.arange(len(chosen))
    pairs = teams.pairs
    kept = np.flatnonzero(number[pairs.team] >= 0)
    rows = pairs.first_row[kept], pairs.second_row[kept]
    return Plots(number[pairs.team[kept]], *rows, np.ones(len(kept)), teams.essays[chosen])


def rater_plots(teams: Teams, rater: Ints, chosen: Ints) -> Plots:
    """A plot for each chosen rater, across, against all their partners. An essay counts once."""
    number = np.full(teams.raters, -1)
    number[chosen] = np.arange(len(chosen))
    own = np.concatenate([teams.pairs.first_row, teams.pairs.second_row])
    other = np.concatenate([teams.pairs.second_row, teams.pairs.first_row])
    kept = number[rater[own]] >= 0
    own, other = own[kept], other[kept]

    # A rater may have read an essay twice. The points of both readings then share its weight.
    rows, is_first_reading = teams.rows, np.zeros(len(rater), dtype=bool)
    is_first_reading[rows] = starts_run(teams.pairs.essay_of[rows], rater[rows])
    own_essay = np.cumsum(is_first_reading)[own]
    essays = count_by(rater[is_first_reading], teams.raters)[chosen]
    return Plots(number[rater[own]], own, other, 1 / count_by(own_essay)[own_essay], essays)
