"""Weighted least squares on the graph of teams. A′NA is that graph's Laplacian."""

import numpy as np
from scipy import linalg
from scipy.sparse import coo_array, csr_array, diags_array
from scipy.sparse.linalg import cg

from raterboard.arrays import Floats, count_by, mean_by, ratio, sum_by
from raterboard.design.teams import Teams

_DIRECT_UP_TO = 500  # raters; beyond, conjugate gradients beat a factorisation that fills in


def laplacian(teams: Teams, weight: Floats) -> csr_array:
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
    matrix = laplacian(teams, weight)
    if teams.raters <= _DIRECT_UP_TO:
        effect = linalg.cho_solve(linalg.cho_factor(matrix + _group_means(teams)), right)
    else:
        jacobi = diags_array(ratio(1.0, matrix.diagonal(), otherwise=0.0))
        floor = 1e-13 * float(np.linalg.norm(pull))
        effect, unfinished = cg(matrix, right, rtol=1e-11, atol=floor, M=jacobi)
        if unfinished:
            raise ArithmeticError("the least-squares equations did not converge")
    return np.asarray(effect - mean_by(teams.group, effect)[teams.group])


def pseudo_inverse(teams: Teams) -> Floats:
    """(A′NA)⁺."""
    means = _group_means(teams)
    inverse = linalg.inv(laplacian(teams, teams.size) + means, assume_a="pos", overwrite_a=True)
    return np.asarray(inverse - means)


def _group_means(teams: Teams) -> Floats:
    """The projection on the Laplacian's null space; adding it makes the Laplacian invertible."""
    group = teams.group
    return np.asarray((group[:, None] == group) / count_by(group)[group])
