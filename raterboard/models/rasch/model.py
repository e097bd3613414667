"""The many-facet Rasch model, with ability integrated out on a grid. See docs/rasch.md.

    P(x | z) ∝ exp(x(σz − δ − b) + κₓ)        z standard normal

A cell is an item and a rater. Its ratings share their curves, which are worked out once.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from raterboard.core.arrays import Floats, Ints, Mask, count_by, sum_by
from raterboard.core.caches import cached_property

REACH = 6.0  # of the grid, in standard deviations of ability
_BLOCK = 1_000_000  # numbers gathered at once


@dataclass(frozen=True, eq=False)
class Facets:
    """Ratings sorted by examinee. Every code runs from 0 with no gaps.

    The parameters lie in one vector: b by rater, δ by item, σ, then κ by scale and category.
    """

    examinee: Ints
    cell: Ints
    category: Ints
    cell_rater: Ints
    cell_item: Ints
    item_scale: Ints  # items on one scale share their thresholds
    x: Floats  # scales by categories, in mark steps; padded with zeros
    used: Mask  # the categories that are not padding

    @cached_property
    def raters(self) -> int:
        return int(self.cell_rater.max()) + 1

    @cached_property
    def sigma_at(self) -> int:
        """The place of σ among the parameters."""
        return self.raters + len(self.item_scale)

    @cached_property
    def cell_scale(self) -> Ints:
        return self.item_scale[self.cell_item]

    @cached_property
    def score(self) -> Floats:
        return self.x[self.cell_scale[self.cell], self.category]

    @cached_property
    def total(self) -> Floats:
        return sum_by(self.examinee, self.score)

    @cached_property
    def kappa_counts(self) -> Ints:
        return count_by(self.cell_scale[self.cell] * self.x.shape[1] + self.category, self.x.size)

    @cached_property
    def incidence(self) -> csr_array:
        """Examinees by cells."""
        return csr_array((np.ones(len(self.cell)), (self.examinee, self.cell)))

    @cached_property
    def location(self) -> csr_array:
        """Takes b and δ to each cell's −δ − b."""
        cells = np.tile(np.arange(len(self.cell_item)), 2)
        columns = np.concatenate([self.cell_rater, self.raters + self.cell_item])
        return csr_array((-np.ones(len(cells)), (cells, columns)))

    @cached_property
    def group(self) -> Ints:
        """For each rater and then each item. Across groups, severity and difficulty are one."""
        _, group = connected_components(self.location.T @ self.location, directed=False)
        return group.astype(np.int64)

    def by_scale(self, values: Floats) -> Floats:
        """Cells by categories, spread out to cells by κ."""
        spread = np.zeros((len(values), *self.x.shape))
        spread[np.arange(len(values)), self.cell_scale] = values
        return spread.reshape(len(values), -1)

    def blocks(self, width: int) -> Iterator[tuple[slice, slice]]:
        """Runs of examinees with their ratings, few enough to hold `width` numbers a rating."""
        first = np.unique(self.examinee[:: max(_BLOCK // width, 1)])
        examinees = np.append(first, len(self.total))
        rows = np.searchsorted(self.examinee, examinees)
        return zip(map(slice, examinees, examinees[1:]), map(slice, rows, rows[1:]), strict=True)


class Model:
    """Every cell's curves and every examinee's posterior, at one value of the parameters."""

    def __init__(self, facets: Facets, parameters: Floats, nodes: int) -> None:
        self.facets, self.parameters = facets, parameters
        self.z = np.linspace(-REACH, REACH, nodes)
        self.sigma = float(parameters[facets.sigma_at])
        self.kappa = parameters[facets.sigma_at + 1 :].reshape(facets.x.shape)
        self.x = facets.x[facets.cell_scale]
        shift = facets.location @ parameters[: facets.sigma_at]
        self.eta = self.sigma * self.z + shift[:, None]

        p = self.eta[:, :, None] * self.x[:, None, :]
        p += np.where(facets.used, self.kappa, -np.inf)[facets.cell_scale, None, :]
        self.log_normaliser = normalise(p)
        self.p = p  # cells by nodes by categories
        self.mean = np.einsum("cqk,ck->cq", p, self.x)
        self.variance = np.einsum("cqk,ck->cq", p, self.x**2) - self.mean**2

        self.posterior = self.log_posterior(slice(None))  # examinees by nodes
        self.log_likelihood = float(
            normalise(self.posterior).sum()
            + facets.score @ shift[facets.cell]
            + facets.kappa_counts @ self.kappa.ravel()
        )

    def log_posterior(self, examinees: slice) -> Floats:
        """Up to a constant for each examinee."""
        prior = -(self.z**2) / 2
        logs: Floats = self.facets.incidence[examinees] @ -self.log_normaliser
        logs += np.outer(self.facets.total[examinees], self.sigma * self.z)
        logs += prior - np.log(np.exp(prior).sum())
        return logs

    @cached_property
    def mass(self) -> Floats:
        """The expected number of ratings, cells by nodes."""
        return np.asarray(self.facets.incidence.T @ self.posterior)

    def slope_in_kappa(self, weights: Floats) -> Floats:
        """Σ weights · ∂E/∂κ over the nodes, cells by κ."""
        both = np.stack([weights, weights * self.mean], axis=1)
        share, moment = np.matmul(both, self.p).swapaxes(0, 1)
        return self.facets.by_scale(share * self.x - moment)


def normalise(logs: Floats) -> Floats:
    """Turns logs into probabilities along the last axis, in place. Returns the log of each sum."""
    top = logs.max(axis=-1, keepdims=True)
    logs -= top
    # Smaller probabilities change nothing, and underflow is slow.
    np.exp(np.maximum(logs, -200, out=logs), out=logs)
    sums = logs.sum(axis=-1, keepdims=True)
    logs /= sums
    return np.asarray((top + np.log(sums))[..., 0])
