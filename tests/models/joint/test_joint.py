from dataclasses import astuple, replace

import numpy as np
import pandas as pd
import pytest

import raterboard
from raterboard.core.exam import Exam
from raterboard.intake.assemble import assemble
from raterboard.intake.opening import open_input
from raterboard.intake.settling import settle
from raterboard.intake.steps import Intake
from raterboard.models.evidence import gather
from raterboard.simulate.marked_once import simulate
from raterboard.simulate.samples import SCHOOLS
from tests.helpers import OUTSIDE, by_rater, needs_outside_data

OUT_OF_NINE = {"items": {"essay": {"max": 9}}}
PLAN = replace(SCHOOLS, examinees=6000)


def error_of(truth, marks, exam=OUT_OF_NINE):
    report = raterboard.analyse(marks, exam, "joint")
    return float((by_rater(report, "joint", item="essay") - truth.leniency["essay"]).std())


@needs_outside_data
@pytest.mark.parametrize("name", ["austria_writing", "immer02", "immer01a", "insteval"])
def test_a_declared_random_allocation_gives_lme4s_fit(name):
    marks = pd.read_csv(OUTSIDE / f"data/{name}.csv", dtype=str)
    variances = pd.read_csv(OUTSIDE / "reference/lme4_variances.csv").query("data == @name")
    raters = pd.read_csv(OUTSIDE / "reference/lme4_raters.csv", dtype={"rater": str})
    for lme4 in variances.itertuples():
        exam = settle(
            Exam(allocation="random"),
            one := Intake([open_input(marks[marks["item"] == lme4.item])]).marks(Exam()),
        )
        sitting = assemble(one, exam.exam)
        item = sitting.items[0]
        fit = gather(sitting).joint[item.name]
        expected = [lme4.var_examinee, lme4.var_rater, lme4.var_error]
        assert list(astuple(fit.variances)) == pytest.approx(expected, abs=1e-3)
        modes = raters[(raters["data"] == name) & (raters["item"] == lme4.item)]
        if name != "insteval":  # of which only the variances are recorded
            modes = modes.set_index("rater")["leniency"][list(item.raters)].to_numpy()
            centred = fit.leniency - fit.leniency.mean()
            assert centred == pytest.approx(modes - modes.mean(), abs=1e-3)


@pytest.fixture(scope="module")
def truth():
    return simulate(PLAN, 3)


def test_known_variances_are_recovered_when_scripts_are_dealt_by_ability(truth):
    summary = raterboard.analyse(truth.ratings, OUT_OF_NINE, "joint").summary
    known = {
        "true": truth.true_scores["essay"].var(),
        "leniency": truth.leniency["essay"].var(),
        "inconsistency": 0.8,
    }
    assert summary["items"]["essay"]["variances"]["joint"] == pytest.approx(known, rel=0.12)


def test_an_objective_score_sharpens_leniency_even_with_gaps(truth):
    marks = truth.ratings.drop(columns="centre")
    gaps = marks.assign(
        objective=marks["objective"].mask(marks["examinee"].str.endswith(("1", "2")))
    )
    without = error_of(truth, marks.drop(columns="objective"))
    assert error_of(truth, marks) < 0.8 * without
    assert error_of(truth, gaps) < 0.85 * without


def test_another_item_sharpens_leniency_unless_the_same_rater_marked_it():
    essay = PLAN.items[0]
    other = replace(essay, name="other", workloads={f"S{j}": 1 for j in range(7)}, checked=0)
    truth = simulate(replace(PLAN, items=(essay, other), objective=None), 1)
    marks = truth.ratings.drop(columns="centre")
    own = marks[marks["item"] == "essay"]
    alone = error_of(truth, own, None)
    assert error_of(truth, marks, None) < alone
    assert error_of(truth, [own, own.assign(item="copy")], None) == pytest.approx(alone)


def test_centres_keep_intervals_honest_when_whole_centres_are_dealt_at_random():
    plan, covered = replace(PLAN, dealing="by centre", objective=None), []
    for seed in range(6):
        truth = simulate(plan, seed)
        report = raterboard.analyse(truth.ratings, OUT_OF_NINE | {"allocation": "random"}, "joint")
        true = truth.leniency["essay"] - truth.leniency["essay"].mean()
        covered += list(true.between(*(by_rater(report, "joint", end) for end in ("low", "high"))))
    assert 0.9 <= np.mean(covered) <= 0.99


def test_no_linked_groups_mean_moves():
    marks = simulate(replace(PLAN, panels=2), 1).ratings
    report = raterboard.analyse(marks, {"items": {"essay": {"min": -5, "max": 15}}}, "joint")
    scores = report.scores.set_index("examinee")
    first = marks.query("role == 'operational'").set_index("examinee")["rater"]
    shift = scores["joint"] - scores["operational"]
    assert shift.std() > 0.2
    assert shift.groupby(first > "R20").mean().tolist() == pytest.approx([0, 0], abs=1e-6)


def test_no_score_is_moved_towards_the_objective(truth):
    report = raterboard.analyse(
        truth.ratings, {"items": {"essay": {"min": -5, "max": 15}}}, "joint"
    )
    first = truth.ratings.query("role == 'operational'")
    expected = first["score"] - first["rater"].map(by_rater(report, "joint"))
    assert report.scores["joint"].tolist() == pytest.approx(expected.tolist())


def test_with_no_overlap_it_needs_a_declared_random_allocation():
    marks = simulate(replace(PLAN, dealing="at random"), 1).ratings.query("role == 'operational'")
    assert "second marks" in raterboard.analyse(marks, OUT_OF_NINE).summary["unavailable"]["joint"]
    summary = raterboard.analyse(marks, OUT_OF_NINE | {"allocation": "random"}).summary
    assert summary["recommended"] == "joint"
    assert summary["items"]["essay"]["variances"]["joint"]["inconsistency"] is None


def test_true_scores_are_calibrated(truth):
    table = raterboard.analyse(truth.ratings, OUT_OF_NINE, "joint").true_scores
    error = truth.true_scores["essay"].to_numpy() - table["mean"]
    z = (error - error.mean()) / table["sd"]
    assert z.std() == pytest.approx(1, abs=0.06)
    assert abs(error.mean()) < 0.15
