import numpy as np
import pytest
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import laplacian

from raterboard.models.numerics import spectrum

SIZE = 400
_EACH = np.arange(SIZE)
GRAPHS = {
    "a ring, whose eigenvalues come in pairs": (_EACH, (_EACH + 1) % SIZE),
    "a chain": (_EACH[1:], _EACH[:-1]),
    "a grid": (np.r_[_EACH[1:], _EACH[20:]], np.r_[_EACH[:-1], _EACH[:-20]]),
}
# Chains of three from one rater, which repeat one small eigenvalue 132 times.
STAR = _EACH[1:], np.where(_EACH[1:] % 3 == 1, 0, _EACH[:-1])


@pytest.fixture(autouse=True)
def in_small_slices(monkeypatch):
    for setting, value in (("_DENSE_UP_TO", 0), ("_LITTLE_FILL", 2), ("_IN_A_SLICE", 10)):
        monkeypatch.setattr(spectrum, setting, value)


def assert_as_numpy_has_them(links, limit=0.47):
    graph = coo_array((np.ones(len(links[0])), links), (SIZE, SIZE))
    matrix = csr_array(laplacian(graph + graph.T))
    values, vectors = np.linalg.eigh(matrix.toarray())
    found, expected = spectrum.vectors_below(matrix, limit), vectors[:, values < limit]
    assert np.sum(found * (matrix @ found), axis=0) == pytest.approx(values[values < limit])
    assert np.abs(found @ found.T - expected @ expected.T).max() < 1e-9


@pytest.mark.parametrize("name", GRAPHS)
def test_slices_find_every_small_eigenvector(name, monkeypatch):
    monkeypatch.setattr(spectrum, "linalg", None)
    assert_as_numpy_has_them(GRAPHS[name])


@pytest.mark.parametrize("in_a_slice", [10, 200])
def test_an_eigenvalue_that_is_often_repeated_is_found_each_time(in_a_slice, monkeypatch):
    monkeypatch.setattr(spectrum, "_IN_A_SLICE", in_a_slice)
    assert_as_numpy_has_them(STAR)
