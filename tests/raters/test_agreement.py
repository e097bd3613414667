"""Agreement figures, against scikit-learn's."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, cohen_kappa_score

import raterboard
from tests.helpers import frame, random_ratings


def figures(marks, exam):
    return raterboard.analyse(marks, exam, schemes="additive").agreement


def check(row, pairs, step, weight=None):
    x, y = ((pairs[f"score_{side}"] / step).round().astype(int) for side in "xy")
    kappa = cohen_kappa_score(x, y, labels=range(41), weights="quadratic", sample_weight=weight)
    assert row.kappa == pytest.approx(kappa)
    assert row.exact == pytest.approx(100 * accuracy_score(x, y, sample_weight=weight))
    assert row.adjacent == pytest.approx(100 * np.average(abs(x - y) <= 1, weights=weight))
    assert row.within_tolerance == pytest.approx(100 * np.average(abs(x - y) <= 3, weights=weight))
    both = np.cov([*x, *y], [*y, *x], aweights=None if weight is None else [*weight, *weight])
    r = max(both[0, 1] / both[0, 0], 0)
    assert (row.reliability_one, row.reliability_two) == pytest.approx((r, 2 * r / (1 + r)))


@pytest.mark.parametrize("step", [1, 0.5, 0.1])
def test_every_level_equals_scikit_learn(step):
    marks = random_ratings(np.random.default_rng(3), essays=300, raters=4)
    # Nobody gives 6 or 7 steps.
    marks["score"] = (step * (marks["score"] + 2 * (marks["score"] > 5))).round(1)
    table = figures(marks, {"tolerance": round(3 * step, 1), "items": {"essay": {"max": 12}}})
    pairs = marks.merge(marks, on="examinee").query("rater_x != rater_y")
    weight = 1 / pairs.groupby(["examinee", "rater_x"])["score_y"].transform("size")
    assert table["level"].value_counts().to_dict() == {"team": 6, "rater": 4, "item": 1}
    for row in table.itertuples():
        own = pairs if row.level == "item" else pairs[pairs["rater_x"] == row.rater]
        if row.level == "team":
            own = own[own["rater_y"] == row.partner]
        check(row, own, step, None if row.level == "team" else weight[own.index])
        assert row.pairs == len(own) / (2 if row.level == "item" else 1)


def test_two_zeros_agree_on_a_short_scale():
    table = figures(frame("a P 0; a Q 0; b P 1; b Q 0; c P 2; c Q 2; d P 0; d Q 0"), None)
    assert set(table["exact"]) == {75}
    assert table["within_tolerance"].isna().all()


def test_marks_that_never_vary_have_no_kappa():
    table = figures(frame("a P 0.1; a Q 0.1; b P 0.1; b Q 0.1; c P 0.1; c Q 0.1"), None)
    assert set(table["exact"]) == {100}
    assert table[["kappa", "reliability_one"]].isna().all(axis=None)


def test_seeds_are_compared_with_their_definitive_marks():
    rows = "a P 5 operational; s P 4 seed; t P 7 seed; u P 1 seed"
    standard = frame("s 4 definitive; t 8 definitive; u 3 definitive", "examinee score role")
    marks = pd.concat([frame(rows, "examinee rater score role"), standard.assign(rater="")])
    (row,) = figures(marks, None).itertuples()
    kappa = cohen_kappa_score([4, 7, 1], [4, 8, 3], labels=range(9), weights="quadratic")
    assert (row.level, row.rater, row.pairs) == ("seeds", "P", 3)
    assert (row.exact, row.adjacent, row.kappa) == pytest.approx((100 / 3, 200 / 3, kappa))
