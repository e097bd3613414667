"""Array types, and the sums over groups that every layer needs."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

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
    return distinct(keys)[1]


def distinct(keys: Ints) -> tuple[Ints, Ints]:
    """The keys that occur, in order, and each key's position among them. Sorts only if it must."""
    if (keys[1:] >= keys[:-1]).all():
        is_new = starts_run(keys)
        return keys[is_new], np.cumsum(is_new) - 1
    low = int(keys.min())
    if (span := int(keys.max()) - low + 1) <= 8 * len(keys):
        occurs, keys = np.zeros(span, dtype=bool), keys - low
        occurs[keys] = True
        found = np.flatnonzero(occurs)
        position = np.empty(span, dtype=np.int32)
        position[found] = np.arange(len(found))
        return found + low, position[keys].astype(np.int64)
    found, positions = np.unique(keys, return_inverse=True)
    return found, positions.astype(np.int64, copy=False)


def starts_run(*columns: Ints) -> Mask:
    """Whether each row differs from the row before it."""
    is_new = np.zeros(len(columns[0]), dtype=bool)
    is_new[:1] = True
    for column in columns:
        is_new[1:] |= column[1:] != column[:-1]
    return is_new


def sparse_rows(values: Floats, columns: Ints, lengths: Ints, width: int) -> csr_array:
    """A matrix from its entries in the order of their rows, and each row's count of them."""
    starts = np.zeros(len(lengths) + 1, dtype=np.int32)
    np.cumsum(lengths, out=starts[1:])
    return csr_array((values, columns.astype(np.int32), starts), shape=(len(lengths), width))


def scaled_rows(matrix: csr_array, factors: Floats | Ints) -> csr_array:
    data = matrix.data * np.repeat(factors, np.diff(matrix.indptr))
    return csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape)


def gram(matrix: csr_array) -> csr_array:
    """X′X."""
    return csr_array(matrix.T.tocsr() @ matrix)


def gram_along(matrix: csr_array, directions: Floats) -> Floats:
    """(XD)′XD, without XD if that would be large."""
    if directions.shape[1] <= 2:
        along = matrix @ directions
        return np.asarray(along.T @ along)
    return np.asarray(directions.T @ (gram(matrix) @ directions))
