"""Codes made by short cuts, against the libraries' general ways."""

import numpy as np
import pandas as pd
import pytest

from raterboard.core.arrays import distinct
from raterboard.intake.values import spellings_of

DRAWS = np.random.default_rng(0).integers(-5, 40, 60)
KEYS = {
    "none": DRAWS[:0],
    "one": DRAWS[:1],
    "sorted": np.sort(DRAWS),
    "close together": DRAWS,
    "far apart": DRAWS * 10**12,
}


@pytest.mark.parametrize("name", KEYS)
def test_distinct_keys(name):
    expected = np.unique(KEYS[name], return_inverse=True)
    assert [part.tolist() for part in distinct(KEYS[name])] == [part.tolist() for part in expected]


@pytest.mark.parametrize(
    "cells",
    [[], ["a"], [None], ["", "a", "a", "b"], ["b", "b", "a", "b"], ["a", None, None, "a", "c"]],
)
def test_spellings(cells):
    column = pd.Series(cells, dtype="str")
    for held in (column, pd.concat([column[:1], column[1:]])):
        codes, texts = spellings_of(held)
        assert (codes.tolist(), texts.tolist()) == tuple(p.tolist() for p in pd.factorize(held))
