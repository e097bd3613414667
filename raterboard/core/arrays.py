"""Array types, and the sums over groups that every layer needs."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Codes = NDArray[np.signedinteger[Any]]  # of any width
Mask = NDArray[np.bool_]
Rows = slice | Ints | Mask  # some of an array


def count_by(group: Codes, size: int = 0) -> Ints:
    """How often each code occurs, with an entry for at least `size` codes."""
    return np.bincount(group, minlength=size).astype(np.int64, copy=False)


def sum_by(group: Codes, values: ArrayLike, size: int = 0) -> Floats:
    """The sum of the values that have each code, with an entry for at least `size` codes."""
    sums = np.bincount(group, np.asarray(values, dtype=np.float64), minlength=size)
    return sums.astype(np.float64, copy=False)


def mean_by(group: Codes, values: ArrayLike, size: int = 0) -> Floats:
    """Each group's mean; NaN for an empty group."""
    return ratio(sum_by(group, values, size), count_by(group, size))


def ratio(top: ArrayLike, bottom: ArrayLike, otherwise: float = np.nan) -> Floats:
    """top / bottom where bottom is positive, and `otherwise` elsewhere."""
    top, bottom = np.broadcast_arrays(top, bottom)
    quotient: Floats = np.full(top.shape, otherwise)
    np.divide(top, bottom, out=quotient, where=bottom > 0)
    return quotient


def quantiles(values: Floats, shares: Floats) -> Floats:
    """The value at or just below each share. Scores sort faster than NumPy's own selects them."""
    return np.sort(values)[np.floor((len(values) - 1) * shares).astype(np.int64)]


def renumber(keys: Ints) -> Ints:
    """Codes from 0 with no gaps, in the order of the keys."""
    return distinct(keys)[1]


def distinct(keys: Ints) -> tuple[Ints, Ints]:
    """The keys that occur, in order, and each key's position among them. Sorts only if it must."""
    if (keys[1:] >= keys[:-1]).all():
        is_new = starts_run(keys)
        return keys[is_new], np.cumsum(is_new) - 1
    low = int(keys.min())
    span = int(keys.max()) - low + 1
    if span <= 8 * len(keys):
        occurs, keys = np.zeros(span, dtype=bool), keys - low
        occurs[keys] = True
        found = np.flatnonzero(occurs)
        position = np.empty(span, dtype=np.int32)
        position[found] = np.arange(len(found))
        return found + low, position[keys].astype(np.int64)
    found, positions = np.unique(keys, return_inverse=True)
    return found, positions.astype(np.int64, copy=False)


def first_rows(group: Codes, size: int) -> Ints:
    """The first row that has each code; −1 for a code that none has."""
    first = np.full(size, -1, dtype=np.int64)
    first[group[::-1]] = np.arange(len(group))[::-1]
    return first


def starts_run(*columns: Codes) -> Mask:
    """Whether each row differs from the row before it."""
    is_new = np.zeros(len(columns[0]), dtype=bool)
    is_new[:1] = True
    for column in columns:
        is_new[1:] |= column[1:] != column[:-1]
    return is_new


def positions_among(ids: pd.Series | pd.Index, others: pd.Series | pd.Index) -> Ints:
    """Where each id first stands among the `others`, or −1."""
    texts, known = (pa.array(each.astype("str"), pa.large_string()) for each in (ids, others))
    return np.asarray(pc.index_in(texts, known).fill_null(-1), dtype=np.int64)
