"""Table values are from de Gruijter, "Two Simple Models for Rater Effects" (1984)."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize

import raterboard
from raterboard.models.linkage import laplacian
from raterboard.simulate.samples import SAMPLES
from tests.helpers import OUT_OF_TEN, by_examinee, by_rater, frame, long_form, random_ratings

TABLE_1 = [
    (33, "8", 6.65, "5", 5.79), (134, "1", 6.44, "2", 6.99), (120, "2", 7.03, "3", 7.35),
    (16, "3", 7.59, "8", 7.47), (119, "3", 6.87, "6", 6.87), (123, "4", 6.48, "5", 6.20),
    (138, "5", 5.60, "7", 6.49), (76, "6", 6.57, "8", 6.59), (39, "7", 6.96, "8", 6.40),
    (50, "7", 6.19, "3", 6.55), (26, "7", 6.87, "4", 6.38),
]  # fmt: skip
THETA = [-0.46, 0.09, 0.41, -0.28, -0.58, 0.31, 0.32, 0.18]
B_EQUATION_9 = [0.25, -0.02, -0.20, 0.11, 0.26, -0.15, -0.15, -0.09]
B_EQUATION_11 = [0.21, -0.01, -0.17, 0.13, 0.25, -0.16, -0.17, -0.09]
THETA_STAR = [-0.49, 0.01, 0.36, -0.29, -0.59, 0.34, 0.36, 0.19]
TABLE_3 = [
    [16], [8, 10], [1, 2, 5], [-7, -6, -4, 12], [-7, -6, -3, 6, 8], [-2, -1, 2, -3, -3, 7],
    [-5, -4, -2, 3, 4, -2, 6], [-4, -3, -1, -1, 0, 2, 0, 7],
]  # fmt: skip


@pytest.fixture(scope="module")
def sample():
    return raterboard.analyse(SAMPLES["de-gruijter"].ratings(1), OUT_OF_TEN)


@pytest.fixture(scope="module")
def table_1():
    """Ratings with exactly Table 1's means, and a variance of 1.174 for a difference."""
    rng, tables = np.random.default_rng(0), []
    for team, (n, first, mean_1, second, mean_2) in enumerate(TABLE_1):
        half = rng.uniform(-1, 1, n)
        half = (half - half.mean()) / half.std(ddof=1) * 1.174**0.5 / 2
        essay = [f"{team}-{i}" for i in range(n)]
        tables += [long_form(essay, first, mean_1 + half), long_form(essay, second, mean_2 - half)]
    return raterboard.analyse(pd.concat(tables), OUT_OF_TEN, "additive")


def test_table_2_additive(table_1, sample):
    assert by_rater(table_1, "additive").tolist() == pytest.approx(THETA, abs=0.007)
    assert by_rater(sample, "additive").tolist() == pytest.approx(THETA, abs=0.007)


def test_table_2_nonlinear(sample):
    b = by_rater(sample, "choppin", "severity_logit")
    assert b.tolist() == pytest.approx(B_EQUATION_9, abs=0.012)
    b = by_rater(sample, "nonlinear", "severity_logit")
    assert b.tolist() == pytest.approx(B_EQUATION_11, abs=0.15)
    assert by_rater(sample, "nonlinear").tolist() == pytest.approx(THETA_STAR, abs=0.15)


def test_table_3(table_1):
    covariance = 1000 * table_1.covariance("essay").to_numpy()
    for row, printed in enumerate(TABLE_3):
        assert covariance[row, : row + 1].tolist() == pytest.approx(printed, abs=1)


def test_fit_of_the_papers_design(table_1):
    test = table_1.summary["items"]["essay"]["fit_test"]
    assert (test["chi_square"], test["df"]) == (pytest.approx(12.2, abs=0.05), 4)
    assert test["p"] == pytest.approx(0.016, abs=0.002)


def test_a_design_with_no_cycle_is_not_called_a_perfect_fit():
    report = raterboard.analyse(frame("a P 7; a Q 6; b P 5; b Q 5; c Q 4; c R 6; d Q 3; d R 3"))
    assert report.summary["items"]["essay"]["fit_test"] is None


def test_no_degrees_of_freedom_means_no_standard_error():
    report = raterboard.analyse(frame("a P 7; a Q 6"), OUT_OF_TEN)
    assert by_rater(report, "additive").tolist() == pytest.approx([0.5, -0.5])
    assert report.raters["se"].isna().all()


@pytest.mark.parametrize("seed", range(4))
def test_additive_is_least_squares_with_examinee_and_rater_effects(seed):
    ratings = random_ratings(np.random.default_rng(seed), most=4)
    report = raterboard.analyse(ratings, OUT_OF_TEN, "additive")
    essays = ratings.groupby("examinee")["score"]
    used = ratings[(essays.transform("size") > 1) & (essays.transform("max") > 0)]
    raters = pd.get_dummies(used["rater"], dtype=float)
    design = np.hstack([raters, pd.get_dummies(used["examinee"], dtype=float)])
    estimate, _, rank, _ = np.linalg.lstsq(design, used["score"])
    variance = np.sum((used["score"] - design @ estimate) ** 2) / (len(used) - rank)
    centre = np.eye(7) - 1 / 7
    covariance = variance * centre @ np.linalg.pinv(design.T @ design, 1e-10)[:7, :7] @ centre
    assert by_rater(report, "additive").to_numpy() == pytest.approx(centre @ estimate[:7])
    assert report.covariance("essay").to_numpy() == pytest.approx(covariance)


def test_leniency_sums_to_zero_in_each_group_and_an_unlinked_rater_has_none():
    marks = frame("a P 9; a Q 8; b P 8; b Q 7; d R 5; d S 5; e R 4; e S 4; f T 2")
    report = raterboard.analyse(marks, OUT_OF_TEN)
    expected = [0.5, -0.5, 0, 0, np.nan]
    assert by_rater(report, "additive").tolist() == pytest.approx(expected, nan_ok=True)
    assert by_examinee(report.scores, "nonlinear")["f"] == 2
    assert report.summary["items"]["essay"]["linked_groups"] == 3


def test_the_iterative_solver_agrees_with_the_direct_one(monkeypatch):
    ratings = random_ratings(np.random.default_rng(3), essays=150, raters=60, most=2)
    direct = raterboard.analyse(ratings, OUT_OF_TEN, ["additive", "nonlinear"]).raters
    monkeypatch.setattr(laplacian, "_DIRECT_UP_TO", 0)
    iterative = raterboard.analyse(ratings, OUT_OF_TEN, ["additive", "nonlinear"]).raters
    pd.testing.assert_series_equal(direct["leniency"], iterative["leniency"], atol=1e-5)


def transformed(x, b):
    return np.exp(b) * x / (1 - x / 10 * (1 - np.exp(b)))


def curved(rng, teams, sizes, b):
    """Half marks from the nonlinear model itself."""
    first, second = np.repeat(np.array(teams), sizes, axis=0).T
    true = np.tile(10 * rng.beta(6, 3.5, len(first)), 2)
    rater = np.concatenate([first, second])
    score = transformed(true, -b[rater]) + rng.normal(0, 0.75, len(rater))
    return long_form(
        np.tile(np.arange(len(first)), 2), rater, np.clip(np.rint(2 * score) / 2, 0, 10)
    )


def test_nonlinear_minimises_the_midpoint_criterion():
    marks = curved(
        np.random.default_rng(1), [(0, 1), (1, 2), (0, 2)], 30, np.array([0.4, -0.1, -0.3])
    )
    first, second = marks.iloc[:90], marks.iloc[90:]

    def criterion(free):
        b = np.append(free, -free.sum())
        half = (b[first["rater"]] - b[second["rater"]]) / 2
        x1, x2 = first["score"].to_numpy(), second["score"].to_numpy()
        return np.sum((transformed(x1, half) - transformed(x2, -half)) ** 2)

    b = by_rater(raterboard.analyse(marks, OUT_OF_TEN), "nonlinear", "severity_logit")
    assert b.tolist()[:2] == pytest.approx(minimize(criterion, [0, 0]).x, abs=1e-5)


@pytest.mark.parametrize("scheme", ["choppin", "nonlinear"])
def test_severities_do_not_run_away_on_a_ring_or_with_a_tiny_team(scheme):
    rng = np.random.default_rng(2)
    b = rng.normal(0, 0.2, 41)
    teams = [*((j, (j + 1) % 40) for j in range(40)), (0, 40)]
    report = raterboard.analyse(curved(rng, teams, [60] * 40 + [3], b), OUT_OF_TEN, scheme)
    error = by_rater(report, scheme, "severity_logit").to_numpy() - (b - b.mean())
    assert np.sqrt(np.mean(error**2)) < 0.2


@pytest.mark.parametrize("rows", ["a P 0; a Q 4", "a P 10; a Q 0", "a P 10; a Q 10; b Q 3; b R 10"])
def test_a_zero_sum_gives_finite_severities(rows):
    report = raterboard.analyse(frame(rows), OUT_OF_TEN, ["choppin", "nonlinear"])
    assert set(report.raters["scheme"]) == {"choppin", "nonlinear"}
    assert report.raters["severity_logit"].abs().max() < 4


def test_a_scale_from_one_is_shifted_to_zero():
    marks = random_ratings(np.random.default_rng(4)).query("score > 0")
    moved = marks.assign(score=marks["score"] + 1)
    one = raterboard.analyse(marks, OUT_OF_TEN, "nonlinear")
    other = raterboard.analyse(moved, {"items": {"essay": {"min": 1, "max": 11}}}, "nonlinear")
    assert other.scores["nonlinear"].tolist() == pytest.approx(
        (one.scores["nonlinear"] + 1).tolist()
    )


def test_standard_errors_match_the_spread_over_simulated_sittings():
    rng = np.random.default_rng(5)
    b = np.array([0.3, -0.2, 0.1, -0.3, 0.1])
    teams, sizes = [(0, 1), (1, 2), (2, 3), (3, 0), (3, 4)], [40, 25, 40, 25, 1]
    schemes = ["additive", "choppin", "nonlinear"]
    runs = pd.concat(
        raterboard.analyse(curved(rng, teams, sizes, b), OUT_OF_TEN, schemes).raters
        for _ in range(80)
    ).groupby(["scheme", "rater"])
    ratio = runs["se"].mean() / runs["leniency"].std()
    assert ratio.between(0.75, 1.3).all(), ratio


def test_nonlinear_stays_finite_where_one_of_every_two_marks_is_at_an_end():
    """Equation 11 then goes on falling as the gap in severity grows without limit."""
    rows = [f"e{n} P 0; e{n} Q 1; f{n} P 1; f{n} Q 2" for n in range(6)] + ["g P 2; g Q 0"]
    exam = {"items": {"essay": {"max": 2}}}
    report = raterboard.analyse(frame("; ".join(rows)), exam, ["nonlinear", "choppin"])
    curved, quick = (by_rater(report, name, "severity_logit") for name in ("nonlinear", "choppin"))
    assert 0 < quick["P"] < curved["P"] < quick["P"] + 1.5
