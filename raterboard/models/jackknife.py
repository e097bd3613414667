"""The delete-a-group jackknife over essays, worked on each team's sums."""

import numpy as np

from raterboard.arrays import Floats, sum_by
from raterboard.design.teams import Teams
from raterboard.models.laplacian import laplacian

MOST_RATERS = 300
GROUPS = 100
THIN_BELOW = 5  # essays in a team
# A team that loses all its essays keeps this share of its weight, so that its group stays linked.
TRACE = 1e-6
_SEED = 1984


def leave_out(teams: Teams, values: Floats) -> Floats:
    """Each team's weighted sum of the pairs' values, a row for each group of essays left out."""
    pairs = teams.pairs
    essays = int(pairs.essay.max()) + 1
    groups = min(essays, GROUPS)
    group = np.random.default_rng(_SEED).permutation(essays)[pairs.essay] % groups
    cell = group * len(teams) + pairs.team
    part = sum_by(cell, pairs.weight * values, groups * len(teams)).reshape(groups, -1)
    # A team whose only non-zero part is left out gets exactly 0, which its callers test for.
    return np.asarray(part.sum(axis=0) - part)


def variance(replicates: Floats) -> Floats:
    return np.asarray((len(replicates) - 1) * replicates.var(axis=0))


def thin_link_variance(teams: Teams, covariance: Floats, phi: float) -> Floats:
    """The part of each additive leniency's variance that comes from teams of a few essays.

    Resampling cannot see it: a link that rests on one essay fits that essay in every replicate.
    """
    if phi == 0:
        return np.zeros(teams.raters)
    thin = laplacian(teams, np.where(teams.essays < THIN_BELOW, teams.size, 0.0))
    return np.asarray((covariance * (thin @ covariance)).sum(axis=0) / phi)
