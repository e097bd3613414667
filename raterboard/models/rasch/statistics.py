"""What a fitted Rasch model says of raters, in mark steps and logits. See docs/rasch.md."""

import numpy as np

from raterboard.core.arrays import Floats, Ints, Mask, mean_by, starts_run, sum_by
from raterboard.models.rasch.model import Model, normalise

_LEAST_VARIANCE = 1e-12  # of a rating, against rounding


def effects(model: Model, carried: Mask) -> tuple[Floats, Floats]:
    """The rater's expected effect on each rating, and each cell's share in its item's average.

    The average rater is weighted by the `carried` ratings, so an item's mean score stays put and
    a rater with one script cannot move everybody's.
    """
    facets = model.facets
    workload = sum_by(facets.cell, carried + 1e-9)  # an item may have only checks
    share = workload / sum_by(facets.cell_item, workload)[facets.cell_item]
    curves = model.mean - _by_item(model, share[:, None] * model.mean)
    effect = np.empty(len(facets.cell))
    for _, rows in facets.blocks(len(model.z)):
        posterior = model.posterior[facets.examinee[rows]]
        effect[rows] = np.einsum("rq,rq->r", posterior, curves[facets.cell[rows]])
    return effect, share


def leniency(model: Model, share: Floats) -> Floats:
    """Each cell's effect, averaged over everyone who answered its item."""
    expected: Floats = (_population(model) * model.mean).sum(axis=1)
    return expected - _by_item(model, share * expected)


def leniency_se(model: Model, share: Floats, covariance: Floats) -> Floats:
    """By the delta method. The logit scale can be far less certain than the points are."""
    facets, population = model.facets, _population(model)
    slope, in_kappa = population * model.variance, model.slope_in_kappa(population)
    variance = np.empty(len(share))
    for item in range(len(facets.item_scale)):
        cells = np.flatnonzero(facets.cell_item == item)
        in_location = facets.location[cells].toarray() * slope[cells].sum(axis=1)[:, None]
        jacobian = np.column_stack([in_location, slope[cells] @ model.z, in_kappa[cells]])
        jacobian -= share[cells] @ jacobian
        variance[cells] = ((jacobian @ covariance) * jacobian).sum(axis=1)
    return np.sqrt(np.maximum(variance, 0))


def centred_variance(covariance: Floats, group: Ints) -> Floats:
    """Of each estimate less its group's mean."""
    same_group = group[:, None] == group
    with_mean: Floats = (covariance * same_group).sum(axis=1) / same_group.sum(axis=1)
    return np.maximum(covariance.diagonal() - 2 * with_mean + mean_by(group, with_mean)[group], 0)


def mean_squares(model: Model) -> tuple[Floats, Floats]:
    """Infit and outfit, with E and W given only the examinee's *other* ratings.

    An ability fitted to the rating itself would shrink its residual, by half with two ratings.
    """
    facets = model.facets
    e, w = np.empty((2, len(facets.cell)))
    for examinees, rows in facets.blocks(len(model.z)):
        cell = facets.cell[rows]
        others = model.log_posterior(examinees)[facets.examinee[rows] - examinees.start]
        others -= facets.score[rows, None] * model.eta[cell] - model.log_normaliser[cell]
        normalise(others)
        e[rows] = (others * model.mean[cell]).sum(axis=1)
        w[rows] = (others * (model.variance[cell] + (model.mean[cell] - e[rows, None]) ** 2)).sum(1)
    rater, squares = facets.cell_rater[facets.cell], (facets.score - e) ** 2
    w = np.maximum(w, _LEAST_VARIANCE)
    return sum_by(rater, squares) / sum_by(rater, w), mean_by(rater, squares / w)


def fair_average(model: Model) -> Floats:
    """Each cell's expected rating of the average examinee, who is at the middle node."""
    return np.asarray(model.mean[:, len(model.z) // 2])


def separation(severity: Floats, covariance: Floats, group: Ints) -> tuple[float, float] | None:
    """G and the reliability G²/(1 + G²). None if no group has two raters."""
    if len(np.unique(group)) == len(group):
        return None
    observed = np.mean((severity - mean_by(group, severity)[group]) ** 2)
    g2 = max(float(observed / centred_variance(covariance, group).mean()) - 1, 0.0)
    return g2**0.5, g2 / (1 + g2)


def _population(model: Model) -> Floats:
    """For each cell, how the abilities behind all its item's ratings are spread over the nodes."""
    mass = _by_item(model, model.mass)
    return np.asarray(mass / mass.sum(axis=1, keepdims=True))


def _by_item(model: Model, values: Floats) -> Floats:
    """For each cell, the sum over its item's cells."""
    item = model.facets.cell_item
    sums: Floats = np.add.reduceat(values, np.flatnonzero(starts_run(item)))
    return sums[item]
