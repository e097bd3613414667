"""Dense positive definite systems, factorised and inverted in the matrix's own memory."""

import ctypes
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np
from scipy import linalg
from scipy.linalg import cython_lapack
from threadpoolctl import threadpool_limits

from raterboard.core.arrays import Floats

_BLOCK = 256  # rows mirrored at a time
_THREADS_FROM = 2_000  # raters
_LIMITING = threading.Lock()


class Cholesky:
    """Takes the symmetric matrix over. Raises `LinAlgError` unless it is positive definite."""

    def __init__(self, matrix: Floats) -> None:
        self._matrix = np.ascontiguousarray(matrix, dtype=np.float64)
        _in_place("dpotrf", self._matrix)
        self.log_det = 2 * float(np.log(self._matrix.diagonal()).sum())
        if not np.isfinite(self.log_det):
            raise np.linalg.LinAlgError("the matrix is not finite")
        self._is_inverted = False

    def solve(self, right: Floats) -> Floats:
        if self._is_inverted:
            return self._matrix @ right
        return np.asarray(linalg.cho_solve((self._matrix.T, True), right, check_finite=False))

    @property
    def inverse(self) -> Floats:
        if not self._is_inverted:
            _invert(self._matrix)
            self._is_inverted = True
        return self._matrix

    def inverse_from(self, start: int) -> Floats:
        """The inverse's last rows and columns, which need only that corner of the factor."""
        if self._is_inverted or not start:
            return self.inverse[start:, start:]
        corner = self._matrix[start:, start:].copy()
        _invert(corner)
        return corner


@contextmanager
def threads_for(raters: int) -> Iterator[None]:
    """One thread unless the raters are very many. On smaller matrices more threads save little,
    and on a busy machine their waiting for each other can double the time.

    The limit is the whole process's, so only one caller at a time sets it and puts it back.
    """
    if raters >= _THREADS_FROM or not _LIMITING.acquire(blocking=False):
        yield
        return
    try:
        with threadpool_limits(1, "blas"):
            yield
    finally:
        _LIMITING.release()


def _invert(factor: Floats) -> None:
    _in_place("dpotri", factor)
    for start in range(0, len(factor), _BLOCK):
        stop = start + _BLOCK
        square = factor[start:stop, start:stop]
        square[...] = np.triu(square) + np.triu(square, 1).T
        factor[stop:, start:stop] = factor[start:stop, stop:].T


def _in_place(routine: str, matrix: Floats) -> None:
    """Works on the upper triangle, which to LAPACK is the lower one."""
    size, fault = ctypes.c_int(len(matrix)), ctypes.c_int()
    if len(matrix):
        n = ctypes.byref(size)
        _lapack(routine)(b"L", n, matrix.ctypes.data, n, ctypes.byref(fault))
    if fault.value:
        raise np.linalg.LinAlgError("the matrix is not positive definite")


@cache
def _lapack(routine: str) -> "ctypes._CFunctionType":
    """SciPy's Python wrappers hold the interpreter's lock, which would stall every other user
    for as long as a large matrix takes. Its Cython ones, called through ctypes, do not."""
    capsule, api, pointer = cython_lapack.__pyx_capi__[routine], ctypes.pythonapi, ctypes.c_void_p  # type: ignore[literal-required]
    name = ctypes.PYFUNCTYPE(pointer, ctypes.py_object)(("PyCapsule_GetName", api))(capsule)
    find = ctypes.PYFUNCTYPE(pointer, ctypes.py_object, pointer)(("PyCapsule_GetPointer", api))
    return ctypes.CFUNCTYPE(None, *[pointer] * 5)(find(capsule, name))
