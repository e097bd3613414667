"""Table values are from Longford, "A case for adjusting subjectively rated scores in the Advanced
Placement tests"."""

import numpy as np
import pandas as pd
import pytest

import raterboard
from raterboard.models.longford.shrinkage import Shrinkage, intake_spread
from raterboard.models.longford.variances import Moments, Variances, from_study
from raterboard.simulate.marked_once import ItemPlan, Plan, simulate
from tests.helpers import OUT_OF_TEN, by_rater, finding_codes, frame, long_form

# Table 3: workload, shrinkage, root mean squared error. Essay A's 399 is printed as 339.
ESSAY_A = """1 .01 .20; 368 .67 .12; 350 .66 .12; 25 .12 .19; 439 .71 .12; 442 .71 .12; 1 .01 .20;
399 .69 .12; 574 .77 .11; 551 .76 .11; 538 .76 .11; 580 .78 .11; 2 .01 .20; 657 .81 .11;
552 .76 .11; 582 .77 .11; 9 .05 .20; 6 .03 .20; 72 .29 .17; 59 .25 .18; 1 .01 .20; 37 .17 .18;
14 .07 .19"""
ESSAY_B = """451 .88 .14; 405 .87 .15; 564 .92 .14; 726 .97 .13; 4 .06 .33; 1 .02 .33; 535 .91 .14;
495 .90 .14; 295 .82 .16; 413 .87 .15; 321 .83 .15; 353 .84 .15; 3 .05 .33; 498 .90 .14;
484 .89 .14; 433 .88 .14; 1 .02 .33; 125 .66 .20; 115 .64 .20; 1 .02 .33; 3 .05 .33; 21 .26 .29;
1 .02 .33; 12 .17 .31"""
TABLE_3 = [(ESSAY_A, Variances(6.07, 0.041, 1.089)), (ESSAY_B, Variances(5.28, 0.113, 1.315))]


def single_marked(n, variances):
    rater = np.repeat(np.arange(len(n)), n)
    return rater, Shrinkage(variances, n, intake_spread(np.arange(len(rater)), rater, len(n)))


@pytest.mark.parametrize(("printed", "variances"), TABLE_3, ids=["A", "B"])
def test_table_3(printed, variances):
    table = frame(printed, "n s root_mse").astype(float)
    _, shrinkage = single_marked(table["n"].to_numpy(int), variances)
    assert shrinkage.s == pytest.approx(table["s"].to_numpy(), abs=0.008)
    assert shrinkage.leniency_mse**0.5 == pytest.approx(table["root_mse"].to_numpy(), abs=0.006)


def test_table_3_from_ratings():
    """Scores scaled to give exactly Table 2's variances reproduce Table 3 through the product."""
    table = frame(ESSAY_A, "n s root_mse").astype(float)
    n, v = table["n"].to_numpy(int), TABLE_3[0][1]
    rng, rater, N = np.random.default_rng(0), np.repeat(np.arange(len(n)), n), n.sum()
    within, means = rng.normal(size=N), rng.normal(size=len(n))
    within -= (np.bincount(rater, within) / n)[rater]
    within *= np.sqrt((v.true + v.inconsistency) * (N - len(n)) / (within @ within))
    between = means[rater] - means[rater].mean()
    wanted = (len(n) - 1) * (v.true + v.inconsistency) + (N - n @ n / N) * v.leniency
    between *= np.sqrt(wanted / (between @ between))
    exam = {"items": {"A": {"max": 100, "inconsistency_variance": v.inconsistency}}}
    report = raterboard.analyse(long_form(np.arange(N), rater, 50 + within + between), exam)
    found = report.summary["items"]["essay"]["variances"]["operational"]
    assert found == pytest.approx({"true": 6.07, "leniency": 0.041, "inconsistency": 1.089})
    assert by_rater(report, "sadj", "shrinkage").tolist() == pytest.approx(
        table["s"].tolist(), abs=0.008
    )
    assert by_rater(report, "sadj", "se").tolist() == pytest.approx(
        table["root_mse"].tolist(), abs=0.006
    )


def test_coefficients_and_errors_solve_the_normal_equations():
    """Against the covariance matrix of every true score and rating, written out in full."""
    v = Variances(2.0, 0.3, 0.9)
    rater, shrinkage = single_marked(np.array([2, 5, 13]), v)
    N, same = len(rater), (rater[:, None] == rater).astype(float)
    of_y = (v.true + v.inconsistency) * np.eye(N) + v.leniency * same
    mean = np.full(N, 1 / N)

    def error(weights, essay):
        return weights @ of_y @ weights - 2 * v.true * weights[essay] + v.true

    def best(start, directions, essay):
        directions = np.array(directions)
        pull = v.true * directions[:, essay] - directions @ of_y @ start
        c = np.linalg.solve(directions @ of_y @ directions.T, pull)
        return [*c, error(start + c @ directions, essay)]

    for j, essay in enumerate([0, 2, 7]):
        y, z = np.eye(N)[essay], same[essay] / same[essay].sum()
        u, t = shrinkage.u, float(shrinkage.t())
        assert [u[j], shrinkage.shifted_mse(u)[j]] == pytest.approx(best(y, [mean - z], essay))
        assert [t, shrinkage.tadj_mse[j]] == pytest.approx(best(y, [z - y], essay))
        ladj = [1 - t, shrinkage.g[j] - (1 - t), shrinkage.ladj_mse[j]]
        assert ladj == pytest.approx(best(mean, [y - mean, z - mean], essay))


def test_c2_is_the_variance_of_z_with_several_ratings_an_essay():
    essay, rater = np.array([0, 0, 1, 1, 1, 2, 3, 3]), np.array([0, 1, 0, 1, 2, 2, 0, 0])
    v, n = Variances(2.0, 0.3, 0.9), np.bincount(rater)
    of_y = (
        v.true * (essay[:, None] == essay)
        + v.leniency * (rater[:, None] == rater)
        + v.inconsistency * np.eye(8)
    )
    contrast = (np.arange(3)[:, None] == rater) / n[:, None] - 1 / 8
    found = Shrinkage(v, n, intake_spread(essay, rater, 3)).C2
    assert found == pytest.approx(np.diag(contrast @ of_y @ contrast.T))


def test_study_variances_equal_the_analysis_of_variance_when_all_mark_all():
    rng = np.random.default_rng(1)
    y = rng.normal(0, 1.4, (20, 1)) + rng.normal(0, 0.6, 16) + rng.normal(0, 0.9, (20, 16))
    residual = y - y.mean(0) - y.mean(1, keepdims=True) + y.mean()
    error = (residual**2).sum() / (19 * 15)
    found = from_study(Moments.of(*np.indices(y.shape).reshape(2, -1), y.ravel()))
    assert found.inconsistency == pytest.approx(error)
    assert found.leniency == pytest.approx(y.mean(0).var(ddof=1) - error / 20)
    assert found.true == pytest.approx(y.mean(1).var(ddof=1) - error / 16)


@pytest.fixture(scope="module")
def reading():
    raters = {f"R{j}": 1.0 + j % 5 for j in range(150)}
    items = (
        ItemPlan("A", raters, 15, 4, 0.3, 0.8, checked=6000, top=30),
        ItemPlan("B", raters, 15, 4, 0.3, 1.6, checked=6000, top=30),
        ItemPlan("C", raters, 15, 4, 0.3, 1.2, top=30),
    )
    truth = simulate(Plan(30_000, items), seed=2)
    exam = {"items": {name: {"max": 30} for name in "ABC"}}
    return truth, raterboard.analyse(truth.ratings, exam, ["sadj", "uadj", "tadj", "ladj"])


def test_known_variances_are_recovered(reading):
    truth, report = reading
    known = {"true": 4, "leniency": truth.leniency["A"].var(), "inconsistency": 0.8}
    for found in report.summary["items"]["A"]["variances"].values():
        assert found == pytest.approx(known, rel=0.05, abs=0.04)


def test_known_leniencies_are_recovered_to_the_stated_error(reading):
    truth, report = reading
    error = by_rater(report, "sadj", item="A") - truth.leniency["A"]
    stated = by_rater(report, "sadj", "se", item="A")
    assert (error**2).mean() == pytest.approx((stated**2).mean(), rel=0.3)


@pytest.mark.parametrize("scheme", ["sadj", "uadj", "tadj", "ladj"])
def test_scores_have_the_stated_mean_squared_error(reading, scheme):
    truth, report = reading
    scores = report.scores.query("item == 'B'")[scheme].to_numpy()
    stated = np.average(
        *(by_rater(report, scheme, "score_mse", "B"), None, by_rater(report, scheme, "n", "B"))
    )
    assert np.mean((scores - truth.true_scores["B"].to_numpy()) ** 2) == pytest.approx(
        stated, rel=0.05
    )


def test_an_item_with_no_study_borrows_the_mean_inconsistency(reading):
    _, report = reading
    a, b, c = (
        report.summary["items"][i]["variances"]["operational"]["inconsistency"] for i in "ABC"
    )
    assert c == pytest.approx((a + b) / 2)
    assert "variance-borrowed" in finding_codes(report)


def test_nothing_is_borrowed_from_another_scale(reading):
    exam = {"items": {"A": {"max": 30}, "B": {"max": 30}, "C": {"max": 40}}}
    report = raterboard.analyse(reading[0].ratings, exam, "uadj")
    assert set(report.raters["item"]) == {"A", "B"}
    assert "item-unadjusted" in finding_codes(report)


def test_with_no_second_marks_only_sadj_runs():
    report = raterboard.analyse(frame("a P 7; b P 5; c P 8; d Q 4; e Q 6; f Q 3"), OUT_OF_TEN)
    assert {"additive", "choppin", "nonlinear", "uadj", "tadj", "ladj"} <= set(
        report.summary["unavailable"]
    )
    # By hand: A = 7/3, S = 17.5, so σb² = 35/18, s = 5/7 and z − ȳ = 7/6.
    assert by_rater(report, "sadj").tolist() == pytest.approx([5 / 6, -5 / 6])
    variances = report.summary["items"]["essay"]["variances"]["operational"]
    assert variances == {"true": None, "leniency": pytest.approx(35 / 18), "inconsistency": None}


def test_with_two_operational_ratings_t_halves_the_inconsistency_and_no_error_is_claimed():
    rng = np.random.default_rng(3)
    essay, true = np.repeat(np.arange(200), 2), np.repeat(rng.normal(5, 1, 200), 2)
    rater = np.concatenate([rng.choice(6, 2, replace=False) for _ in range(200)])
    marks = long_form(essay, rater, np.clip(true + rng.normal(size=400), 0.1, 10))
    report = raterboard.analyse(marks, OUT_OF_TEN, "tadj")
    v = pd.Series(report.summary["items"]["essay"]["variances"]["operational"])
    t = v["inconsistency"] / 2 / (v["true"] + v["inconsistency"] / 2)
    pulled = (1 - t) * marks["score"] + t * marks.groupby("rater")["score"].transform("mean")
    assert report.scores["tadj"].tolist() == pytest.approx(pulled.groupby(essay).mean().tolist())
    assert report.raters["score_mse"].isna().all()
