"""The mixed model's columns, and the summing of their cross-products.

score = fixed + batch + centre + examinee + leniency + inconsistency

Variances are held as ratios λ to σe². Examinees are absorbed, which leaves a column for each
centre, batch, rater and fixed effect, in that order.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack, vstack

from raterboard.core.arrays import Floats, Ints, Mask, count_by, sum_by
from raterboard.core.caches import cached_property
from raterboard.models.joint.products import BATCH, CENTRE, EXAMINEE, FIXED, LENIENCY, Products
from raterboard.models.numerics.sparse import gram, indicators, sparse_rows

APART = 4.0

_Part = tuple[list[csr_array], Floats]  # X′X in bands of rows, and X′y with y′y after it


@dataclass(frozen=True, eq=False)
class Design:
    """Ratings are in the order of their essays, which are numbered without gaps. The fixed
    columns and the panels together have full rank."""

    y: Floats
    essay: Ints
    rater: Ints
    apart: Mask  # for each rater: their leniency has the variance ratio APART, not the others'
    of_rating: Floats  # fixed columns, a row for each rating
    of_essay: Floats  # fixed columns, a row for each essay
    batch: csr_array  # essays × batches; no columns if there is no batch effect
    batch_rater: Ints
    panels: Floats  # batches × directions, orthonormal: batch effects along these are fixed
    centre: Ints | None  # for each essay

    @cached_property
    def k(self) -> Ints:
        return count_by(self.essay)

    @property
    def df(self) -> int:
        fixed = self.of_rating.shape[1] + self.of_essay.shape[1] + self.panels.shape[1]
        return int(len(self.y) - fixed)

    @cached_property
    def batches(self) -> slice:
        start = 0 if self.centre is None else int(self.centre.max()) + 1
        is_random = self.panels.shape[0] > self.panels.shape[1]
        return slice(start, start + self.batch.shape[1] * is_random)

    @property
    def raters(self) -> slice:
        return slice(self.batches.stop, self.batches.stop + len(self.apart))

    @property
    def rating_columns(self) -> slice:
        start = self.raters.stop + self.panels.shape[1]
        return slice(start, start + self.of_rating.shape[1])

    def predicted(self, effects: Floats) -> Floats:
        """What its batch and its fixed columns give each essay."""
        batch = self.panels @ effects[self.raters.stop : self.rating_columns.start]
        if self.batches.stop > self.batches.start:
            batch += effects[self.batches]
        return np.asarray(self.batch @ batch + self.of_essay @ effects[self.rating_columns.stop :])

    def unexplained(self, effects: Floats) -> Floats:
        """Each essay's examinee effect, with the mean of its errors."""
        left = self.y - effects[self.raters][self.rater]
        left -= self.of_rating @ effects[self.rating_columns]
        centre = 0.0 if self.centre is None else effects[self.centre]
        return np.asarray(sum_by(self.essay, left) / self.k - self.predicted(effects) - centre)

    def products(self) -> Products:
        essays = count_by(self.k)
        distinct = np.flatnonzero(essays)
        within = self._within()
        parts = [*self._between(distinct), within]
        term = np.full(self.rating_columns.stop + self.of_essay.shape[1], FIXED)
        term[: self.batches.start], term[self.batches] = CENTRE, BATCH
        term[self.raters] = np.where(self.apart, FIXED, LENIENCY)
        random = [LENIENCY, BATCH, CENTRE]
        identities = [diags_array((term == each) * 1.0, format="csr") for each in random]

        partner = np.arange(len(term))
        batches = partner[self.batches].copy()
        raters = self.raters.start + self.batch_rater[: len(batches)]
        partner[batches], partner[raters] = raters, batches
        marked_once = np.diff(self.batch.indptr).max() <= 1
        return Products(
            matrices=vstack([*(band for bands, _ in parts for band in bands), *identities], "csr"),
            right=np.array([*(y[:-1] for _, y in parts), *np.zeros((3, len(term)))]),
            squares=np.array([*(y[-1] for _, y in parts), 0, 0, 0]),
            ratio=np.array([EXAMINEE] * len(distinct) + [FIXED, *random]),
            offset=np.array([*1 / distinct, 1, 0, 0, 0]),
            count=np.array([*essays[distinct], 0, *count_by(term, FIXED)[random]], dtype=float),
            constant=float(essays[distinct] @ np.log(distinct) + self.apart.sum() * np.log(APART)),
            term=term,
            partner=partner,
            diagonal=self.batches.start or self.batches.stop * bool(marked_once),
            df=self.df,
        )

    def _means(self) -> csr_array:
        """Each essay's mean of the centres', the batches' and the raters' columns."""
        k, centres = self.k, self.batches.start
        raters = sparse_rows(np.repeat(1 / k, k), self.rater, k, len(self.apart))
        blocks = [self.batch, raters] if self.batch.shape[1] else [raters]
        if self.centre is not None:
            blocks.insert(0, indicators(self.centre, centres))
        return hstack(blocks, "csr") if len(blocks) > 1 else raters

    def _between(self, distinct: Ints) -> list[_Part]:
        k, centres, means = self.k, self.batches.start, self._means()
        *of_rating, y = (sum_by(self.essay, x) / k for x in (*self.of_rating.T, self.y))
        fixed = np.column_stack([*of_rating, self.of_essay, y])

        # The panels' columns are sums of the batches', so their products follow from those.
        along = csr_array(np.pad(self.panels, [(centres, len(self.apart)), (0, 0)]))
        kept = np.r_[: self.batches.stop, centres + self.batch.shape[1] : means.shape[1]]
        parts = []
        for each in distinct:
            rows = np.flatnonzero(k == each)
            Z, X = (means, fixed) if len(distinct) == 1 else (means[rows], fixed[rows])
            ZZ, ZX = gram(Z), Z.T @ X
            ZP, PX = (ZZ @ along).toarray(), along.T @ ZX
            del Z  # it can be as large as the products
            if len(kept) < len(ZX):  # the panels span every batch
                ZZ = ZZ[kept][:, kept]
            corner = np.block([[along.T @ ZP, PX], [PX.T, X.T @ X]])
            parts.append(_bordered(ZZ, np.hstack([ZP, ZX])[kept], corner))
        return parts

    def _within(self) -> _Part:
        """With the fixed ridge of the raters who are apart."""
        k, size, start = self.k[self.k > 1], self.raters.stop, self.raters.start
        rows = np.flatnonzero((self.k > 1)[self.essay])
        essay, column = np.repeat(np.arange(len(k)), k), start + self.rater[rows]
        scaled = sparse_rows(np.repeat(k**-0.5, k), column, k, size)
        own = count_by(column, size) + np.append(np.zeros(start), self.apart / APART)
        ZZ = csr_array(diags_array(own) - gram(scaled))

        X = np.array([x[rows] for x in (*self.of_rating.T, self.y)])
        X -= np.array([np.repeat(sum_by(essay, x) / k, k) for x in X])
        width = self.rating_columns.stop - size + self.of_essay.shape[1] + 1
        varying = np.r_[self.rating_columns.start - size : self.rating_columns.stop - size, -1]
        edge, corner = np.zeros((size, width)), np.zeros((width, width))
        edge[:, varying] = np.column_stack([sum_by(column, x, size) for x in X])
        corner[np.ix_(varying, varying)] = X @ X.T
        return _bordered(ZZ, edge, corner)


def _bordered(ZZ: csr_array, edge: Floats, corner: Floats) -> _Part:
    side = csr_array(edge[:, :-1])
    lower = hstack([side.T.tocsr(), csr_array(corner[:-1, :-1])], "csr")
    return [hstack([ZZ, side], "csr"), lower], np.concatenate([edge[:, -1], corner[:, -1]])
