"""Newton's method on the Rasch model's marginal likelihood, with Louis's (1982) information."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from raterboard.core.arrays import Floats, Mask, ratio, sum_by
from raterboard.models.numerics.dense import Cholesky
from raterboard.models.rasch.model import REACH, Facets, Model

LEAST_REPEATS = 10  # ratings beyond each examinee's first, for σ to be estimated
_FEWEST_NODES, _MOST_NODES = 25, 801
_MOST_NUMBERS = 60_000_000  # in one array
_MOST_STEPS = 60
_LONGEST_STEP = 3  # logits
_DEGREES = 3  # of the polynomials in ability that carry the missing information
_RIDGE = 1e-4  # on b, so that a severity that runs away shows as a huge variance
_LARGEST_VARIANCE = 225.0  # logits²
_LARGEST_SIGMA = 25.0  # logits
_TOO_ALIKE = "the marks agree too closely for the Rasch model to have a scale"
_UNDETERMINED = "the ratings do not determine the Rasch model"


@dataclass(frozen=True, eq=False)
class Solution:
    """The model at its maximum, and which of its parameters were free to move."""

    model: Model
    free: Mask
    information: Floats  # of the free parameters

    def covariance(self) -> Floats:
        """Of all the parameters; 0 for those held fixed."""
        covariance = np.zeros((len(self.free),) * 2)
        try:
            inverse = Cholesky(self.information.copy()).inverse
        except np.linalg.LinAlgError:
            raise ArithmeticError(_UNDETERMINED) from None
        covariance[np.ix_(self.free, self.free)] = inverse
        if covariance.diagonal()[: self.model.facets.sigma_at + 1].max() > _LARGEST_VARIANCE:
            raise ArithmeticError(_UNDETERMINED)
        return covariance


def first_guess(facets: Facets) -> Floats:
    """Normal theory, with alike raters and half of the scores' variance due to ability."""
    counts = facets.kappa_counts.reshape(facets.x.shape)
    share = counts / counts.sum(axis=1, keepdims=True)
    squares = (facets.x - (share * facets.x).sum(axis=1, keepdims=True)) ** 2
    variance = (share * squares).sum(axis=1, keepdims=True)
    kappa = np.log(np.maximum(counts, 1)) - squares / (2 * variance)
    # The ends of each scale have κ = 0, which makes δ the mean of an item's thresholds.
    top = np.arange(len(kappa)), facets.used.sum(axis=1) - 1
    delta = (kappa[:, 0] - kappa[top]) / facets.x[top]
    kappa += delta[:, None] * facets.x - kappa[:, :1]
    sigma = np.sqrt(2 / np.average(variance[:, 0], weights=counts.sum(axis=1)))
    return np.concatenate(
        [np.zeros(facets.raters), delta[facets.item_scale], [sigma], (kappa * facets.used).ravel()]
    )


def solve(facets: Facets, start: Floats, tolerance: float) -> Solution:
    """Stops when a step would gain less than `tolerance`. Raises ArithmeticError with a clause."""
    inner = np.zeros_like(facets.used)  # the κ that are free: all but the ends of each scale
    inner[:, 1:-1] = facets.used[:, 2:]
    repeated = np.diff(facets.examinee) == 0
    repeats = int(repeated.sum())
    if repeats >= LEAST_REPEATS and not np.diff(facets.score)[repeated].any():
        raise ArithmeticError(_TOO_ALIKE)
    free = np.concatenate(
        [np.ones(facets.sigma_at, bool), [repeats >= LEAST_REPEATS], inner.ravel()]
    )
    b, group = slice(facets.raters), facets.group[: facets.raters]
    # Σb = 0 in each group costs the likelihood nothing, so a penalty imposes it exactly.
    penalty = (group[:, None] == group) + _RIDGE * np.eye(facets.raters)

    def objective(model: Model) -> float:
        return model.log_likelihood - float(model.parameters[b] @ penalty @ model.parameters[b]) / 2

    model = _within_memory(facets, start, _FEWEST_NODES)
    for _ in range(_MOST_STEPS):
        model = _on_fine_grid(model)
        gradient, complete = _complete_data(model)
        gradient[b] -= penalty @ model.parameters[b]
        complete[b, b] += penalty
        complete, missing = (m[np.ix_(free, free)] for m in (complete, _missing(model)))
        step = np.zeros(len(free))
        step[free] = _newton_step(gradient[free], complete, missing)
        if step @ gradient < 2 * tolerance:
            return Solution(model, free, complete - missing)
        step /= max(1.0, np.abs(step[: facets.sigma_at + 1]).max() / _LONGEST_STEP)
        for length in 0.5 ** np.arange(20):
            moved = model.parameters + length * step
            moved[facets.sigma_at] = abs(moved[facets.sigma_at])
            trial = Model(facets, moved, len(model.z))
            if objective(trial) >= objective(model) - 1e-13 * abs(model.log_likelihood):
                break
        else:
            break  # no length of step gains anything
        model = trial
    raise ArithmeticError(_UNDETERMINED)


def _on_fine_grid(model: Model) -> Model:
    """Nodes no further apart than the narrowest posterior's standard deviation, or about so."""
    facets = model.facets
    information = np.einsum("nq,nq->n", facets.incidence @ model.variance, model.posterior)
    nodes = 2 * int(REACH * np.sqrt(1 + model.sigma**2 * information.max())) + 1
    if nodes > _MOST_NODES or model.sigma > _LARGEST_SIGMA:
        raise ArithmeticError(_TOO_ALIKE)
    nodes = max(nodes, _FEWEST_NODES)
    if 0.6 * len(model.z) <= nodes <= 1.15 * len(model.z):
        return model
    return _within_memory(facets, model.parameters, nodes)


def _within_memory(facets: Facets, parameters: Floats, nodes: int) -> Model:
    for_cells = len(facets.cell_item) * max(nodes * facets.x.shape[1], facets.x.size)
    for_examinees = len(facets.total) * max(nodes, _DEGREES * facets.x.size)
    if max(for_cells, for_examinees) > _MOST_NUMBERS:
        raise ArithmeticError("the sitting is too large for the Rasch model")
    return Model(facets, parameters, nodes)


def _newton_step(gradient: Floats, complete: Floats, missing: Floats) -> Floats:
    """Where the likelihood is not concave, the step leans towards that of the EM algorithm."""
    for share in (1, 0.999, 0.99, 0.9, 0.5, 0):
        try:
            return Cholesky(complete - share * missing).solve(gradient)
        except np.linalg.LinAlgError:
            continue
    raise ArithmeticError(_UNDETERMINED)


def _complete_data(model: Model) -> tuple[Floats, Floats]:
    """The gradient, and the information that there would be if abilities were known."""
    facets, mass, z = model.facets, model.mass, model.z
    location, s = facets.location, facets.sigma_at
    expected = facets.by_scale(np.einsum("cq,cqk->ck", mass, model.p)).sum(axis=0)
    fitted, weight = mass * model.mean, mass * model.variance
    gradient = np.concatenate(
        [
            location.T @ (sum_by(facets.cell, facets.score) - fitted.sum(axis=1)),
            [facets.total @ (model.posterior @ z) - fitted.sum(axis=0) @ z],
            facets.kappa_counts - expected,
        ]
    )
    upper = np.zeros((len(gradient),) * 2)
    upper[:s, :s] = (location.T @ (location * weight.sum(axis=1)[:, None])).toarray()
    upper[:s, s] = location.T @ (weight @ z)
    upper[s, s] = weight.sum(axis=0) @ z**2
    upper[:s, s + 1 :] = location.T @ model.slope_in_kappa(mass)
    upper[s, s + 1 :] = model.slope_in_kappa(mass * z).sum(axis=0)
    upper[s + 1 :, s + 1 :] = np.diag(expected)
    width = facets.x.shape[1]
    for scale in range(len(facets.x)):
        cells = facets.cell_scale == scale
        root = (model.p[cells] * np.sqrt(mass[cells])[:, :, None]).reshape(-1, width)
        own = slice(s + 1 + scale * width, s + 1 + (scale + 1) * width)
        upper[own, own] -= root.T @ root
    return gradient, np.triu(upper) + np.triu(upper, 1).T


def _missing(model: Model) -> Floats:
    """The posterior covariance of the complete-data gradient, summed over examinees.

    That gradient is smooth in ability, so a few orthonormal polynomials carry its covariance.
    """
    facets, s = model.facets, model.facets.sigma_at
    scales, width = facets.x.shape
    missing = np.zeros((len(model.parameters),) * 2)
    through_cell = np.empty((len(facets.cell), _DEGREES))
    through_rest = np.empty((len(facets.total), _DEGREES, 1 + facets.x.size))
    for examinees, rows in facets.blocks(model.p[0].size):
        basis = _polynomials(model.posterior[examinees], model.z)
        cell, examinee = facets.cell[rows], facets.examinee[rows] - examinees.start
        along = -np.matmul(basis[examinee], model.p[cell])
        through_cell[rows] = np.einsum("rdk,rk->rd", along, model.x[cell])
        residual = facets.total[examinees, None] - facets.incidence[examinees] @ model.mean
        through_rest[examinees, :, 0] = np.einsum("ndq,nq->nd", basis, residual * model.z)
        ratings, into = np.arange(len(cell)), examinee * scales + facets.cell_scale[cell]
        summing = csr_array((np.ones(len(cell)), (into, ratings)), (len(basis) * scales, len(cell)))
        summed = (summing @ along.reshape(len(cell), -1)).reshape(-1, scales, _DEGREES, width)
        through_rest[examinees, :, 1:] = summed.swapaxes(1, 2).reshape(len(basis), _DEGREES, -1)
    for degree in range(_DEGREES):
        located = csr_array((through_cell[:, degree], (facets.examinee, facets.cell)))
        located, rest = located @ facets.location, np.ascontiguousarray(through_rest[:, degree])
        missing[:s, :s] += (located.T @ located).toarray()
        missing[:s, s:] += located.T @ rest
        missing[s:, s:] += rest.T @ rest
    missing[s:, :s] = missing[:s, s:].T
    return missing


def _polynomials(posterior: Floats, z: Floats) -> Floats:
    """Each posterior times its orthonormal polynomials: examinees by degrees by nodes."""
    basis = np.empty((len(posterior), _DEGREES, len(z)))
    before, now, weighted = np.zeros_like(posterior), np.ones_like(posterior), posterior
    norm = np.zeros((len(posterior), 1))
    for degree in range(_DEGREES):
        following = (z - ((weighted * now) @ z)[:, None]) * now - norm * before
        norm = np.sqrt(np.einsum("nq,nq,nq->n", posterior, following, following))[:, None]
        before, now = now, following * ratio(norm > 1e-6, norm, otherwise=0.0)
        basis[:, degree] = weighted = posterior * now
    return basis
