"""De Gruijter's additive model: a team's mean difference is its raters' difference of leniency."""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc

from raterboard.core.arrays import Floats, Ints, mean_by
from raterboard.models.linkage import laplacian
from raterboard.models.linkage.teams import Teams

_NOTHING = 1e-18  # a variance that is rounding error


@dataclass(frozen=True, eq=False)
class AdditiveFit:
    """`theta` is each rater's leniency in points, and sums to zero in each linked group."""

    theta: Floats
    phi: float  # the variance of a difference; NaN with no degrees of freedom
    df: int
    teams: Teams

    def covariance(self) -> Floats:
        """Not kept, as it can take hundreds of megabytes."""
        covariance = laplacian.pseudo_inverse(self.teams)
        covariance *= self.phi
        return covariance


@dataclass(frozen=True)
class FitTest:
    """The test that raters keep one standard from team to team."""

    chi_square: float
    df: int
    phi_df: int
    p: float


def fit_additive(teams: Teams, rater: Ints, x: Floats) -> AdditiveFit:
    """θ = (A′NA)⁺A′Nd (de Gruijter, Equation 5). The arrays have an entry for each rating."""
    d = mean_differences(teams, x)
    theta = laplacian.solve(teams, teams.size, d)
    if teams.pairs.k_of.max() == 2:
        phi, df = _within_teams(teams, x, d)
    else:
        rows = teams.rows
        essay, residual = teams.pairs.essay_of[rows], (x - theta[rater])[rows]
        residual -= mean_by(essay, residual)[essay]
        df = len(rows) - teams.pairs.essay_count - teams.rank
        phi = 2 * float(residual @ residual) / df if df > 0 else np.nan
    return AdditiveFit(theta, phi, df, teams)


def lack_of_fit(teams: Teams, x: Floats) -> FitTest | str:
    """(d − Aθ)′N(d − Aθ)/φ for teams made of essays rated exactly twice, or why there is none."""
    if not len(teams):
        return "no essay was rated by exactly two raters"
    df = len(teams) - teams.rank
    if df == 0:
        return "the teams form no closed loop, so any leniencies would fit them exactly"
    d = mean_differences(teams, x)
    phi, phi_df = _within_teams(teams, x, d)
    if not phi > _NOTHING:
        return "no team has two essays on which its raters differ by different amounts"
    chi_square = float(teams.size @ unexplained(teams, d) ** 2) / phi
    # φ is itself estimated, so the reference is F; with large teams that is the chi-square test.
    return FitTest(chi_square, df, phi_df, float(fdtrc(df, phi_df, chi_square / df)))


def mean_differences(teams: Teams, x: Floats) -> Floats:
    """d: each team's mean of its first rater's score less its second's."""
    return teams.total(lambda pairs: pairs.gaps(x)) / teams.size


def unexplained(teams: Teams, d: Floats) -> Floats:
    """f = d − Aθ (Equation 3): what no leniencies can remove from each team's mean difference."""
    return d - laplacian.differences(teams, laplacian.solve(teams, teams.size, d))


def _within_teams(teams: Teams, x: Floats, d: Floats) -> tuple[float, int]:
    """φ and its degrees of freedom, where every essay has two ratings."""
    pairs = teams.pairs
    deviation = pairs.gaps(x) - d[pairs.team]
    df = len(deviation) - len(teams)
    return (float(deviation @ deviation) / df if df > 0 else np.nan), df
