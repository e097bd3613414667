"""The mixed model's cross-products: all that a fit needs of the ratings."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from raterboard.core.arrays import Floats, Ints
from raterboard.models.numerics.sparse import sparse_rows

EXAMINEE, LENIENCY, BATCH, CENTRE = range(4)  # positions in a vector of ratios
FIXED = 4  # in place of a ratio's position


@dataclass(frozen=True, eq=False)
class Products:
    """The equations Mθ = c, as sums over parts that each have the weight 1/(λ + offset).

    The parts are: the means of the essays with k ratings, for each k (offset 1/k); the ratings
    about those means (no λ); and the identity on each random term's columns (no offset).
    """

    matrices: csr_array  # each part's X′X, one above another
    right: Floats  # parts × columns: X′y
    squares: Floats  # y′y
    ratio: Ints  # each part's λ
    offset: Floats
    count: Floats  # of the effects that have the part's variance
    constant: float  # in the log determinant
    term: Ints  # for each column
    partner: Ints  # a rater's batch and a batch's rater; for any other column, itself
    diagonal: int  # this many of the first columns have no essay in common
    df: int

    @property
    def free(self) -> list[int]:
        """The ratios that the ratings bear on."""
        terms = [term for term in (LENIENCY, BATCH, CENTRE) if term in self.term]
        has_second_marks = np.any(self.offset[self.ratio == EXAMINEE] < 1)
        return [EXAMINEE, *terms] if has_second_marks else terms

    def summed(self, weights: Floats) -> csr_array:
        size, parts = len(self.term), np.flatnonzero(weights)
        if len(parts) == 1:
            edges = self.matrices.indptr[size * parts[0] :][: size + 1]
            cells = slice(edges[0], edges[-1])
            data = weights[parts[0]] * self.matrices.data[cells]
            return csr_array((data, self.matrices.indices[cells], edges - edges[0]), (size, size))
        rows = (np.arange(size)[:, None] + size * parts).ravel()
        lengths, width = np.full(size, len(parts)), self.matrices.shape[0]
        picker = sparse_rows(np.tile(weights[parts], size), rows, lengths, width)
        return csr_array(picker @ self.matrices)

    def without(self, term: int) -> "Products":
        """The model in which a random term's variance is 0."""
        kept = self.term != term
        position = np.cumsum(kept) - 1
        return replace(
            self,
            matrices=self.matrices[np.tile(kept, len(self.ratio))][:, kept],
            right=self.right[:, kept],
            count=self.count * (self.ratio != term),
            term=self.term[kept],
            partner=np.where(kept[self.partner], position[self.partner], position)[kept],
            diagonal=int(kept[: self.diagonal].sum()),
        )
