"""Two ways to work with a sparse positive definite M: exactly, or quickly."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import cg

from raterboard.core.arrays import Floats, Ints
from raterboard.models.numerics.dense import Cholesky
from raterboard.models.numerics.sparse import scaled_rows

_ROWS = 512  # at a time, which bounds what a product or a look-up holds
_SPARSE_COST = 300  # dense operations that take as long as a sparse one
_OVERHEAD = 1e8  # dense operations that take as long as setting an elimination up
_MOST_ITERATIONS = 400


class Exact:
    """Eliminates M's first `diagonal` columns, whose block is diagonal, if that saves work.

    With M = [D C; C′ R] and F = D⁻¹C, what is left to factorise is S = R − C′F.
    """

    def __init__(self, M: csr_array, diagonal: int) -> None:
        size = M.shape[0]
        work = float(np.sum(np.diff(M.indptr[: diagonal + 1]) ** 2.0)) * _SPARSE_COST + _OVERHEAD
        self._gone = gone = diagonal if work < size**3 - (size - diagonal) ** 3 else 0
        self._D, self._F = M.diagonal()[:gone], csr_array((0, size))
        S = (M[gone:, gone:] if gone else M).toarray()
        if gone:
            C = M[:gone, gone:]
            self._F = scaled_rows(C, 1 / self._D)
            for rows, block in self._through(C):
                S[rows] -= block
        self._S = Cholesky(S)
        self.log_det = float(np.log(self._D).sum()) + self._S.log_det

    def solve(self, right: Floats) -> Floats:
        first, rest = np.split(right, [self._gone])
        rest = self._S.solve(rest - self._F.T @ first)
        return np.concatenate([(first.T / self._D).T - self._F @ rest, rest])

    def inverse(self, columns: slice) -> Floats:
        """A block of M⁻¹, past the diagonal columns."""
        kept = slice(columns.start - self._gone, columns.stop - self._gone)
        return self._S.inverse[kept, kept]

    def trace(self, A: csr_array) -> float:
        """tr(M⁻¹A), for a symmetric A with nothing off the diagonal where D has nothing."""
        gone, inverse, total = self._gone, self._S.inverse, 0.0
        if gone:
            own = A.diagonal()[:gone]
            total += float(np.sum(own / self._D))
            if A.indptr[gone]:
                K = csr_array(scaled_rows(self._F, own) - 2 * A[:gone, gone:])
                total += sum(np.vdot(inverse[rows], block) for rows, block in self._through(K))
            A = A[gone:, gone:]
        for start in range(0, len(inverse), _ROWS):
            edges = A.indptr[start : start + _ROWS + 1]
            row = np.repeat(np.arange(start, start + len(edges) - 1), np.diff(edges))
            cells = slice(edges[0], edges[-1])
            total += inverse.ravel()[row * len(inverse) + A.indices[cells]] @ A.data[cells]
        return float(total)

    def _through(self, other: csr_array) -> Iterator[tuple[slice, Floats]]:
        """F′ × other, some rows at a time."""
        across = self._F.T.tocsr()
        for start in range(0, across.shape[0], _ROWS):
            rows = slice(start, start + _ROWS)
            yield rows, (across[rows] @ other).toarray()


class Quick:
    """Solves by conjugate gradients. The determinant and the traces are only those of M's blocks
    of two, each column with its `partner`: close, where every rater has many colleagues."""

    def __init__(self, M: csr_array, partner: Ints) -> None:
        self._M, self._partner, self._own = M, partner, np.arange(len(partner))
        self._is_paired = partner != self._own
        own, shared = self._blocks(M)
        determinant = own * own[partner] - shared**2
        if not (determinant > 0).all():
            raise np.linalg.LinAlgError("the matrix is not positive definite")
        self.log_det = float(np.log(determinant).sum()) / 2
        self._inverse = own[partner] / determinant, -shared / determinant

    def solve(self, right: Floats) -> Floats:
        """Several columns at once are for a step's curvature, which need not be as close."""
        rtol = 1e-10 if right.ndim == 1 else 1e-5
        cells = np.tile(self._own, 2), np.concatenate([self._own, self._partner])
        blocks = csr_array((np.concatenate(self._inverse), cells))
        solutions = []
        for column in np.atleast_2d(right.T):
            solution, unfinished = cg(
                self._M, column, rtol=rtol, maxiter=_MOST_ITERATIONS, M=blocks
            )
            if unfinished:
                raise np.linalg.LinAlgError("conjugate gradients did not converge")
            solutions.append(solution)
        return np.column_stack(solutions).reshape(right.shape)

    def trace(self, A: csr_array) -> float:
        return float(np.vdot(self._inverse, self._blocks(A)))

    def _blocks(self, A: csr_array) -> tuple[Floats, Floats]:
        return A.diagonal(), A[self._own, self._partner] * self._is_paired
