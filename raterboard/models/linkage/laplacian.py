"""Weighted least squares on the graph of teams. A′NA is that graph's Laplacian."""

import numpy as np
from scipy.sparse import coo_array, csr_array, diags_array
from scipy.sparse.linalg import LinearOperator, cg

from raterboard.core.arrays import Floats, Ints, count_by, mean_by, ratio, sum_by
from raterboard.models.linkage.teams import Teams
from raterboard.models.numerics.dense import Cholesky
from raterboard.models.numerics.sparse import sparse_rows

_DIRECT_UP_TO = 500  # raters; beyond, conjugate gradients beat a factorisation that fills in


def laplacian(teams: Teams, weight: Floats) -> csr_array:
    """A′NA, raters × raters, with each team's `weight` as N."""
    first, second = teams.first, teams.second
    rows = np.concatenate([first, second, first, second])
    columns = np.concatenate([first, second, second, first])
    values = np.concatenate([weight, weight, -weight, -weight])
    return coo_array((values, (rows, columns)), shape=(teams.raters, teams.raters)).tocsr()


def differences(teams: Teams, effect: Floats) -> Floats:
    """Aθ."""
    return effect[teams.first] - effect[teams.second]


def solve(teams: Teams, weight: Floats, difference: Floats) -> Floats:
    """θ = (A′NA)⁺A′Nd, which sums to zero in each linked group (de Gruijter, Equation 5)."""
    weight = weight / weight.mean()
    pull = weight * difference
    right = sum_by(teams.first, pull, teams.raters) - sum_by(teams.second, pull, teams.raters)
    if teams.raters <= _DIRECT_UP_TO:
        effect = Cholesky(laplacian(teams, weight) + group_means(teams.group)).solve(right)
    else:
        effect = _iterate(teams, weight, right, floor=1e-13 * float(np.linalg.norm(pull)))
    return np.asarray(effect - mean_by(teams.group, effect)[teams.group])


def _iterate(teams: Teams, weight: Floats, right: Floats, floor: float) -> Floats:
    """Teams are in the order of their raters, which is that of an upper triangle."""
    size = teams.raters
    upper = sparse_rows(weight, teams.second, count_by(teams.first, size), size)
    lower = upper.T
    own = upper.sum(axis=1) + lower.sum(axis=1)
    matrix = LinearOperator((size, size), lambda x: own * x - upper @ x - lower @ x, dtype=float)
    jacobi = diags_array(ratio(1.0, own, otherwise=0.0))
    effect, unfinished = cg(matrix, right, rtol=1e-11, atol=floor, M=jacobi)
    if unfinished:
        raise ArithmeticError("the least-squares equations did not converge")
    return np.asarray(effect)


def pseudo_inverse(teams: Teams) -> Floats:
    """(A′NA)⁺."""
    matrix = group_means(teams.group)
    matrix[teams.first, teams.second] -= teams.size
    matrix[teams.second, teams.first] -= teams.size
    for rater in (teams.first, teams.second):
        matrix[np.diag_indices_from(matrix)] += sum_by(rater, teams.size, teams.raters)
    inverse = Cholesky(matrix).inverse
    inverse -= group_means(teams.group)
    return inverse


def group_means(group: Ints) -> Floats:
    """The projection on the Laplacian's null space; adding it makes the Laplacian invertible."""
    return np.where(group[:, None] == group, 1 / count_by(group)[group], 0.0)
