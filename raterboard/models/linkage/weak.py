"""Weak links: the patterns of leniency on which shared essays say little."""

from collections.abc import Callable

import numpy as np
from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

from raterboard.core.arrays import Floats, Ints, count_by, mean_by
from raterboard.models.linkage.links import Links
from raterboard.models.numerics.spectrum import vectors_below

WEAK_LINK = 0.1  # of the median linked rater's own entry in the Laplacian
_DENSE_UP_TO = 400  # raters in a linked group
_MOST_ITERATED = 0.01  # weak directions for each rater; more are found sooner all at once
_AT_A_TIME = 20  # directions
_MOST_RESTARTS = 200


def weak_directions(links: Links, group: Ints) -> Floats:
    """The Laplacian's eigenvectors with small eigenvalues, other than the linked groups' levels."""
    floor = WEAK_LINK * float(np.median(links.diagonal()[count_by(group)[group] > 1]))
    found = _iterated(links, group, floor) if count_by(group).max() > _DENSE_UP_TO else None
    return _group_by_group(links, group, floor) if found is None else found


def _iterated(links: Links, group: Ints, floor: float) -> Floats | None:
    """By Lanczos's method, until it finds no more. None if they are too many for it."""
    size, rng = len(group), np.random.default_rng(0)
    found = np.zeros((size, 0))

    def lifted(x: Floats) -> Floats:
        """The Laplacian times x, with the levels and those found already out of the way."""
        known = mean_by(group, x)[group] + found @ (found.T @ x)
        return np.asarray(links.times(x) + 10 * floor * known)

    try:
        while _smallest(lifted, size, 1, 0.01, rng)[0][0] < 1.02 * floor:
            if found.shape[1] > _MOST_ITERATED * size:
                return None
            values, vectors = _smallest(lifted, size, _AT_A_TIME, 1e-10, rng)
            if values[0] >= floor:
                break
            found = np.hstack([found, vectors[:, values < floor]])
    except ArpackError:
        return None
    return found


def _group_by_group(links: Links, group: Ints, floor: float) -> Floats:
    order, edges = np.argsort(group, kind="stable"), np.append(0, np.cumsum(count_by(group)))
    laplacian, found = links.laplacian()[order][:, order], [np.zeros((len(group), 0))]
    for members in map(slice, edges, edges[1:]):
        if members.stop - members.start > 1:
            vectors = vectors_below(laplacian[members, members], floor)
            found.append(np.zeros((len(group), vectors.shape[1] - 1)))
            found[-1][order[members]] = vectors[:, 1:]
    return np.hstack(found)


def _smallest(
    times: Callable[[Floats], Floats], size: int, count: int, tol: float, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    matrix = LinearOperator((size, size), times, dtype=float)
    values, vectors = eigsh(matrix, count, which="SA", tol=tol, maxiter=_MOST_RESTARTS, rng=rng)
    return values, vectors
