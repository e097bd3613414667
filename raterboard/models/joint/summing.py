"""Summing a design's ratings into its cross-products."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack, vstack

from raterboard.core.arrays import Floats, Ints, Mask, count_by, sum_by
from raterboard.models.joint.design import APART, Design
from raterboard.models.joint.products import BATCH, CENTRE, EXAMINEE, FIXED, LENIENCY, Products
from raterboard.models.numerics.parts import Parts
from raterboard.models.numerics.sparse import gram, gram_along, indicators, sparse_rows

_LARGE_GROUP = 0.04  # of the raters


@dataclass(frozen=True, eq=False)
class _Part:
    """Z is the sparse columns, and X the dense ones with y after them."""

    ZZ: csr_array
    border: Floats | None  # Z′X above X′X; None if it is all zeros
    ratio: int
    count: int = 0
    offset: float = 0.0
    power: int = -1


def products_of(d: Design) -> Products:
    """After this, no step of a fit depends on the number of ratings."""
    size, inner = d.essay_columns.stop, d.levels.stop
    term = np.full(size, FIXED)
    term[: d.batches.start], term[d.batches] = CENTRE, BATCH
    term[d.raters] = np.where(d.apart, FIXED, LENIENCY)
    parts = [*_between(d), _within(d), *_ties(d)]
    for each in (LENIENCY, BATCH, CENTRE):
        if each in term:
            own = term[:inner] == each
            Z = indicators(np.flatnonzero(own), inner)
            if each == BATCH and d.batches_hold_leniency:
                Z = csr_array(Z - indicators(d.raters.start + d.batch_rater, inner))
            parts.append(_Part(gram(Z), None, each, int(own.sum())))
    border = np.zeros((len(parts), size, size - inner))
    right, squares = np.zeros((len(parts), size)), np.zeros(len(parts))
    for n, part in enumerate(parts):
        if (dense := part.border) is not None:
            border[n], right[n], squares[n] = dense[:-1, :-1], dense[:-1, -1], dense[-1, -1]

    partner = np.arange(size)
    batches = partner[d.batches].copy()
    raters = d.raters.start + d.batch_rater[: len(batches)]
    partner[batches], partner[raters] = raters, batches
    negative = _among(d.multipliers, inner)
    last = negative | _among(d.true_scores, inner)
    large = np.flatnonzero(count_by(d.group) >= _LARGE_GROUP * len(d.group))
    sums = np.zeros((size, len(large)))
    sums[d.raters] = d.group[:, None] == large
    sparse = vstack([part.ZZ for part in parts], "csr")
    return Products(
        parts=Parts(sparse, border, negative, last, partner, sums),
        right=right,
        squares=squares,
        ratio=np.array([part.ratio for part in parts]),
        offset=np.array([part.offset for part in parts]),
        power=np.array([part.power for part in parts]),
        count=np.array([part.count for part in parts], dtype=float),
        constant=float(np.log(np.delete(d.k, d.kept)).sum() + d.apart.sum() * np.log(APART)),
        term=term,
        batches_hold_leniency=d.batches_hold_leniency,
        has_second_marks=len(d.k) < len(d.y),
        df=d.df,
    )


def _between(d: Design) -> Iterator[_Part]:
    """The means of the absorbed essays, for each number of ratings."""
    k = d.k
    means = _of_essays(d, sparse_rows(np.repeat(1 / k, k), d.rater, k, len(d.apart)))
    *of_rating, y = (sum_by(d.essay, x) / k for x in (*d.of_rating.T, d.y))
    fixed = np.column_stack([*of_rating, d.of_essay, y])
    groups = [np.flatnonzero(k == each) for each in np.flatnonzero(count_by(np.delete(k, d.kept)))]
    parts = [
        (rows, means, fixed) if len(rows) == len(k) else (rows, means[rows], fixed.take(rows, 0))
        for rows in groups
    ]
    del means, fixed, of_rating, y  # they can be as large as the products
    for rows, Z, X in parts:
        yield _Part(gram(Z), _border(d, rows, Z, X), EXAMINEE, len(rows), 1 / k[rows[0]])


def _within(d: Design) -> _Part:
    """The ratings about their essay's mean or true score, and the ridge of raters set apart."""
    size, is_absorbed = d.levels.stop, ~_among(d.kept, len(d.k))
    rows = np.flatnonzero((d.k > 1)[d.essay])
    essay, column = d.essay[rows], d.raters.start + d.rater[rows]
    own = count_by(column, size).astype(float)
    own[d.raters] += d.apart / APART
    own[d.true_scores] = d.k[d.kept]
    k, absorbed = d.k[is_absorbed & (d.k > 1)], is_absorbed[essay]
    ZZ = _diagonal(own) - gram(sparse_rows(np.repeat(k**-0.5, k), column[absorbed], k, size))
    if len(d.kept):
        true = d.true_scores.start + np.repeat(np.arange(len(d.kept)), d.k[d.kept])
        beside = csr_array((np.ones(len(true)), (true, column[~absorbed])), (size, size))
        ZZ += beside + beside.T

    X = np.array([x[rows] for x in (*d.of_rating.T, d.y)])
    for x in X:
        x -= (sum_by(essay, x, len(d.k)) * is_absorbed / d.k)[essay]
    varying = np.r_[d.rating_columns, d.essay_columns.stop]
    border = np.zeros((varying[-1] + 1, varying[-1] + 1 - size))
    for x, place in zip(X, varying - size, strict=True):
        border[:size, place] = sum_by(column, x, size)
        border[d.true_scores, place] = sum_by(essay[~absorbed], x[~absorbed], len(d.k))[d.kept]
    border[np.ix_(varying, varying - size)] = X @ X.T
    return _Part(csr_array(ZZ), border, FIXED, offset=1.0)


def _ties(d: Design) -> Iterator[_Part]:
    """What predicts each kept essay's true score, less that score, has the variance λ."""
    count, size = len(d.kept), d.levels.stop
    if not count:
        return
    Z = _of_essays(d, csr_array((len(d.k), len(d.apart))))[d.kept]
    Z = csr_array(Z - indicators(d.true_scores.start + np.arange(count), size))
    X = np.pad(d.of_essay[d.kept], [(0, 0), (d.of_rating.shape[1], 1)])
    if d.multipliers.stop == d.multipliers.start:
        yield _Part(gram(Z), _border(d, d.kept, Z, X), EXAMINEE, count)
        return
    beside = indicators(d.multipliers.start + np.arange(count), size).T @ Z
    border = np.zeros((d.essay_columns.stop + 1, d.essay_columns.stop + 1 - size))
    border[d.multipliers] = np.hstack([d.batch[d.kept] @ d.panels.weak, X])
    yield _Part(csr_array(beside + beside.T), border, FIXED, offset=1.0)
    yield _Part(-_diagonal(_among(d.multipliers, size)), None, EXAMINEE, power=1)


def _of_essays(d: Design, raters: csr_array) -> csr_array:
    """Each essay's sparse columns, given those for its raters."""
    essays = len(d.k)
    blocks: list[csr_array] = []
    if d.centre is not None:
        blocks.append(indicators(d.centre, d.batches.start))
    if d.batches.stop > d.batches.start:
        blocks.append(d.batch)
    if d.batches_hold_leniency:
        batch = d.batch.data, d.batch_rater.astype(np.int32)[d.batch.indices], d.batch.indptr
        raters = csr_array(raters - csr_array(batch, raters.shape))
    blocks.append(raters)
    if len(d.kept):
        blocks.append(csr_array((essays, d.levels.start - d.raters.stop)))
    if d.panels.levels.shape[1]:
        blocks.append(csr_array(d.batch @ d.panels.levels))
    return hstack(blocks, "csr") if len(blocks) > 1 else raters


def _border(d: Design, essays: Ints, Z: csr_array, X: Floats) -> Floats:
    """The weak panels' columns are sums of the batches', and too large to write out."""
    weak = d.panels.weak
    if not weak.size:
        return np.vstack([Z.T @ X, X.T @ X])
    B = d.batch[essays]
    WX = weak.T @ (B.T @ X)
    return np.block([[Z.T @ B @ weak, Z.T @ X], [gram_along(B, weak), WX], [WX.T, X.T @ X]])


def _diagonal(values: Floats | Mask) -> csr_array:
    return csr_array(diags_array(values.astype(float), format="csr"))


def _among(some: slice | Ints, size: int) -> Mask:
    mask = np.zeros(size, dtype=bool)
    mask[some] = True
    return mask
