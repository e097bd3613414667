"""No rows of one table, less rows of another, leave a handful of examinees."""

from itertools import combinations, product

import numpy as np
import pytest

from raterboard.raters.evenness.disclosure import shown_together
from raterboard.raters.evenness.grouping import Grouping


def shown_of(cells: dict[tuple[int, ...], int]):
    columns = np.repeat(list(cells), list(cells.values()), axis=0).T
    groupings = [Grouping("", tuple(map(str, range(c.max() + 1))), c) for c in columns]
    return columns, shown_together(groupings, np.ones(columns.shape[1], dtype=bool))


def every_sum_of_rows(group, shown):
    row = np.where(np.append(shown, False)[group], group, -1)
    rows = np.array([row == each for each in np.unique(row)], dtype=int)
    return np.array(list(product([0, 1], repeat=len(rows)))) @ rows


def test_a_small_centre_is_not_its_region_less_a_large_one():
    _, (centres, regions) = shown_of({(0, 0): 140, (1, 0): 3, (2, 1): 120, (3, 1): 11, (4, 1): 4})
    assert centres.tolist() == [False, False, True, False, False]
    assert regions.all()


def test_columns_that_cross_evenly_hide_nothing():
    _, shown = shown_of(dict.fromkeys(product(range(3), range(3)), 6))
    assert np.all(shown)


def test_a_light_link_between_two_loose_clusters_is_found():
    cells = {(a + n, b + n): 6 for a, b in product(range(2), repeat=2) for n in (0, 2)}
    assert np.all(shown_of(cells)[1])
    assert not np.all(shown_of(cells | {(0, 2): 2})[1])


@pytest.mark.parametrize("seed", range(40))
def test_every_subtraction_leaves_nobody_or_ten(seed):
    rng = np.random.default_rng(seed)
    cells = {tuple(rng.integers(-1, 5, 3)): rng.choice([1, 3, 6, 8, 15, 40]) for _ in range(9)}
    sums = [every_sum_of_rows(*each) for each in zip(*shown_of(cells), strict=True)]
    for first, second in combinations(sums, 2):
        left = (first[:, None] != second[None]).sum(axis=2)
        assert not np.any((left > 0) & (left < 10))
