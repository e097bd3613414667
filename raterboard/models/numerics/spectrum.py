"""The eigenvectors of a sparse positive semi-definite matrix that have small eigenvalues."""

from contextlib import suppress

import numpy as np
from scipy import linalg
from scipy.sparse import csc_array, csr_array, eye_array
from scipy.sparse.linalg import eigsh, splu

from raterboard.core.arrays import Floats
from raterboard.models.numerics.parts import Parts

_LITTLE_FILL = 0.02  # of a dense factorisation's work
_DENSE_UP_TO = 1_000  # columns
_IN_A_SLICE = 60  # eigenvalues
_NARROWEST = 1e-6  # of a slice's upper end


def vectors_below(matrix: csr_array, limit: float) -> Floats:
    """As columns, from the smallest eigenvalue up."""
    size = matrix.shape[0]
    if size > _DENSE_UP_TO and Parts.of(matrix, size).ordering.work < _LITTLE_FILL * size**3:
        with suppress(RuntimeError):  # SciPy's errors for a zero pivot and for no convergence too
            # An irrational start keeps the slices' edges off the round eigenvalues of a design.
            return np.hstack(_slices(matrix, -limit / np.pi, limit, 0, _count_below(matrix, limit)))
    dense = matrix.toarray().T
    return np.asarray(linalg.eigh(dense, overwrite_a=True, subset_by_value=(-np.inf, limit))[1])


def _slices(matrix: csr_array, low: float, high: float, first: int, stop: int) -> list[Floats]:
    """Eigenvalues `first` up to `stop` lie from `low` to `high`. Lanczos's method finds a few near
    a given value quickly, but it can miss one that is repeated, so they are counted."""
    count, middle = stop - first, (low + high) / 2
    if count <= 0:
        return []
    if count > _IN_A_SLICE:
        if high - low < _NARROWEST * abs(high):
            raise RuntimeError("too many eigenvalues are equal")
        half = _count_below(matrix, middle)
        return _slices(matrix, low, middle, first, half) + _slices(matrix, middle, high, half, stop)
    values, vectors = eigsh(matrix, count + 1, sigma=middle, maxiter=50, rng=0)
    inside = np.flatnonzero((values >= low) & (values < high))
    if len(inside) != count:
        raise RuntimeError("an eigenvalue was missed")
    return [vectors[:, inside[np.argsort(values[inside])]]]


def _count_below(matrix: csr_array, limit: float) -> int:
    """By Sylvester's law of inertia, they are as many as the shifted matrix's negative pivots."""
    shifted = csc_array(matrix - limit * eye_array(matrix.shape[0]))
    factors = splu(shifted, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    if not np.array_equal(factors.perm_r, factors.perm_c):
        raise RuntimeError("a pivot was zero")
    return int(np.sum(factors.U.diagonal() < 0))
