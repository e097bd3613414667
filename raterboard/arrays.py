"""Array types, and the sums over groups that every layer needs."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
Rows = slice | Ints | Mask  # some of an array


def count_by(group: Ints, size: int = 0) -> Ints:
    return np.bincount(group, minlength=size).astype(np.int64, copy=False)


def sum_by(group: Ints, values: ArrayLike, size: int = 0) -> Floats:
    sums = np.bincount(group, np.asarray(values, dtype=np.float64), minlength=size)
    return sums.astype(np.float64, copy=False)


def mean_by(group: Ints, values: ArrayLike, size: int = 0) -> Floats:
    """Each group's mean; NaN for an empty group."""
    return ratio(sum_by(group, values, size), count_by(group, size))


def ratio(top: ArrayLike, bottom: ArrayLike, otherwise: float = np.nan) -> Floats:
    """top / bottom where bottom is positive, and `otherwise` elsewhere."""
    top, bottom = np.broadcast_arrays(top, bottom)
    quotient: Floats = np.full(top.shape, otherwise)
    np.divide(top, bottom, out=quotient, where=bottom > 0)
    return quotient


def renumber(keys: Ints) -> Ints:
    """Codes from 0 with no gaps, in the order of the keys."""
    return np.unique(keys, return_inverse=True)[1].astype(np.int64, copy=False)
