"""Halo, correlations and the use of the scale, on simulated rubrics whose faults are known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import raterboard
from raterboard.export.pdf.feedback import feedback_sheet
from raterboard.report import rubrics
from raterboard.report.overview import overview
from raterboard.report.scripts import script_leniency
from raterboard.simulate.rubric import TOP, RubricPlan, simulate_rubric
from tests.helpers import pdf_text

PLAN = RubricPlan(raters=8, scripts=240)


def analysed(marks, exam=PLAN.exam, scheme="additive"):
    return raterboard.analyse(marks, exam, scheme).analysis


@pytest.fixture(scope="module")
def marks():
    return simulate_rubric(replace(PLAN, halo=0.75), 501)[0]


def test_a_halo_is_named_on_the_page_and_the_sheet(marks):
    analysis = analysed(marks)
    assert rubrics.with_halo(analysis.fit) == {"R00"}
    assert '"R00" shows a halo' in rubrics.halo_sentence(rubrics.rubrics(analysis.fit)[0])
    own = overview(analysis).table.set_index("rater").loc["R00"]
    assert "Halo" in own["text"] and own["standing"] != "No concern"
    assert "to consider" in pdf_text(feedback_sheet(analysis, "R00"))


@pytest.mark.parametrize(
    "habit", [{}, {"stretch": 0.6}, {"error_times": 0.3}, {"error_times": 2.5}], ids=str
)
def test_other_habits_are_no_halo(habit):
    assert not rubrics.with_halo(analysed(simulate_rubric(replace(PLAN, **habit), 502)[0]).fit)


def test_order_names_and_direction_change_nothing(marks):
    turned = marks.sample(frac=1, random_state=0).assign(
        rater=lambda rows: rows["rater"].str[::-1], score=lambda rows: TOP - rows["score"]
    )
    usual, other = (
        rubrics.halo_table(rubrics.rubrics(analysed(*each).fit)[0])
        for each in ((marks,), (turned, PLAN.exam | {"low_is_good": True}))
    )
    assert other["rater"].str[::-1].tolist() == usual["rater"].tolist()
    assert other["contrast"].tolist() == pytest.approx(usual["contrast"].tolist(), abs=0.01)


def test_correlations_and_points_match_a_plain_count(marks):
    marks = marks.assign(score=marks["score"].replace(4, 3))
    (rubric,) = rubrics.rubrics(analysed(marks).fit)
    wide = marks.pivot(index=["examinee", "rater"], columns="item", values="score")
    np.testing.assert_allclose(rubrics.correlations(rubric), np.corrcoef(wide.T))
    shares = 100 * pd.crosstab(marks["item"], marks["score"], normalize="index")
    np.testing.assert_allclose(
        rubrics.points_used(rubric), shares.reindex(columns=range(TOP + 1), fill_value=0)
    )
    assert "Most often that is 4" in rubrics.points_sentence(rubric)


def test_scripts_marked_once_cannot_show_a_halo(marks):
    (rubric,) = rubrics.rubrics(analysed(marks.drop_duplicates(["examinee", "item"])).fit)
    assert "cannot show a halo" in rubrics.halo_sentence(rubric)


def test_a_rubrics_interval_is_narrower_than_its_criterias_sum_and_holds_the_truth():
    plan = replace(PLAN, raters=20, scripts=400, criteria=6)
    marks, truth = simulate_rubric(plan, 503)
    report = raterboard.analyse(marks, plan.exam, "joint")
    whole = script_leniency(report.analysis).set_index("rater")
    summed = report.raters.groupby("rater")[["leniency", "low", "high"]].sum()
    assert whole["leniency"].tolist() == pytest.approx(summed["leniency"].tolist())
    assert (whole["high"] - whole["low"] < summed["high"] - summed["low"]).all()
    assert truth.between(whole["low"], whole["high"]).sum() >= 17
