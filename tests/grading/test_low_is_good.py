"""Turning a sitting's marks and cuts round, with `low_is_good`, must change nobody's result."""

import numpy as np
import pandas as pd
import pytest

import raterboard
from raterboard.export.pdf.feedback import feedback_sheet
from raterboard.report import examinees, final, options, plans, profiles, rasch, raters
from raterboard.report.working import working
from tests.helpers import by_rater, frame, pdf_text

TOP = 10
LABELS = ["w", "x", "y", "z"]
LENIENCY = np.array([1.6, -1.6, 0.4, -0.4, 0, 0, 0.2, -0.2])


def sitting(items="A", missing=0.0, mean=5.5, seed=1):
    """Two or three marks an essay, with blank answers, full marks, re-marks and deductions."""
    rng = np.random.default_rng(seed)
    rows = []
    for examinee, ability in enumerate(rng.normal(mean, 2, 260)):
        late = rng.choice(["", "0.7", "6"], p=[0.9, 0.07, 0.03])
        for item in items:
            if rng.random() < missing:
                continue
            true = ability + rng.normal(0, 0.7) if rng.random() > 0.08 else -9
            for n, rater in enumerate(rng.choice(8, rng.choice([2, 2, 3]), replace=False)):
                score = np.clip(round(true + LENIENCY[rater] + rng.normal(0, 0.7)), 0, TOP)
                role = "remark" if n == 2 and examinee % 5 == 0 else "operational"
                rows.append((f"e{examinee}", item, f"r{rater}", score, role, late))
    table = pd.DataFrame(rows, columns=["examinee", "item", "rater", "score", "role", "late"])
    return table.assign(date=[f"2026-06-{day}" for day in rng.integers(13, 20, len(table))])


def both_ways(marks, schemes, top=TOP, grades=(), **settings):
    # A composite on a cut takes the label after it either way, so none may lie on one.
    cuts = np.array([0.35, 0.55, 0.75]) * top - 0.001
    exam = {
        "items": {item: {"max": TOP} for item in marks["item"].unique()},
        "columns": {"late": "deduction"},
        "combine": "mean",
        "policy": {"scheme": "joint", "never_lower": True},
    } | settings
    usual = {"labels": LABELS, "cuts": cuts.round(3).tolist(), **dict(grades)}
    turned = usual | {"labels": LABELS[::-1], "cuts": (top - cuts[::-1]).round(3).tolist()}
    mirrored = marks.assign(score=TOP - marks["score"])
    return (
        raterboard.analyse(marks, exam | {"grades": usual}, schemes),
        raterboard.analyse(mirrored, exam | {"grades": turned, "low_is_good": True}, schemes),
    )


def assert_same_results(usual, turned, top=TOP):
    same = ["examinee", "grade", "basis", "as_marked"]
    pd.testing.assert_frame_equal(turned.final_grades[same], usual.final_grades[same])
    np.testing.assert_allclose(
        top - turned.final_grades["composite"], usual.final_grades["composite"], atol=1e-9
    )
    for scheme, moves in usual.analysis.comparisons.items():
        other = turned.analysis.comparisons[scheme]
        assert (other.up, other.down) == (moves.up, moves.down)
        assert turned.grades[f"{scheme}_grade"].equals(usual.grades[f"{scheme}_grade"])
    assert (usual.final_grades["grade"] != usual.final_grades["as_marked"]).any()


@pytest.fixture(scope="module")
def pair():
    return both_ways(sitting(), None, allocation="random")


def test_every_scheme_gives_the_same_grades_risks_and_advice(pair):
    usual, turned = pair
    assert usual.analysis.sitting.items[0].blank.any()
    assert usual.analysis.final.protected.any()
    assert_same_results(usual, turned)
    np.testing.assert_allclose(turned.grades["risk"], usual.grades["risk"], atol=1e-3)
    assert turned.summary["recommended"] == usual.summary["recommended"]


def test_the_same_raters_are_lenient(pair):
    usual, turned = pair
    assert by_rater(turned, "joint", "reading")[["r0", "r1"]].tolist() == ["Lenient", "Severe"]
    same = ["scheme", "rater", "reading", "leniency", "low", "high", "severity_logit"]
    pd.testing.assert_frame_equal(turned.raters[same], usual.raters[same], atol=1e-3)
    assert turned.flags[["rater", "flag"]].equals(usual.flags[["rater", "flag"]])
    habits = [profiles.everyone(report.analysis, "A") for report in pair]
    assert habits[0]["drift"].any()
    pd.testing.assert_frame_equal(*habits)
    one, other = (report.analysis.fit for report in pair)
    assert rasch.rater_table(other)["rater"].tolist() == rasch.rater_table(one)["rater"].tolist()
    lenient, severe = raters.leniency_sentence(other, "A", "joint").split(" and rater ")
    assert '"r0" is the most lenient' in lenient
    assert ("points below" in lenient, "points above" in severe) == (True, True)
    text = pdf_text(feedback_sheet(turned.analysis, "r0"))
    assert "tended to be more generous" in text
    assert "more generous (lower) than the typical" in text


def test_up_means_better_in_every_table(pair):
    one, other = (report.analysis for report in pair)
    for table in (
        final.by_grade,
        lambda analysis: options.side_by_side(analysis).drop(columns="option"),
        lambda analysis: examinees.movers(analysis, "joint")[["examinee", "direction"]],
        lambda analysis: plans.effect_of_remarks(analysis)[["grade_before", "grade_went"]],
    ):
        pd.testing.assert_frame_equal(
            table(other).reset_index(drop=True), table(one).reset_index(drop=True), atol=0.01
        )
    assert final.policy_sentence(other).startswith(final.policy_sentence(one))


@pytest.mark.parametrize(
    "settings",
    [
        {"combine": "highest"},
        {"combine": "median"},
        {"combine": "closest-two"},
        {"grades": {"round_to": 1}},
        {"policy": {"scheme": "joint", "never_lower": True, "cap": 0.25, "only_clear": True}},
    ],
)
def test_each_rule_turns_round(settings):
    assert_same_results(*both_ways(sitting(), "joint", **settings))


def test_shares_are_kept_alike():
    marks = sitting().assign(role="operational")
    assert_same_results(*both_ways(marks, "joint", grades={"keep_shares": True}))


def test_a_crowded_best_mark_is_left_alone():
    usual, turned = both_ways(sitting(mean=8.5), "joint")
    assert turned.analysis.sitting.items[0].crowded_at_top
    assert_same_results(usual, turned)
    np.testing.assert_allclose(turned.grades["risk"], usual.grades["risk"], atol=1e-3)


def test_optional_items_and_missing_parts_turn_round():
    settings = {"choices": [{"items": ["B", "C", "D"], "best": 2}], "missing_parts": "zero"}
    usual, turned = both_ways(sitting("ABCD", missing=0.2), "joint", 3 * TOP, **settings)
    assert_same_results(usual, turned, 3 * TOP)
    np.testing.assert_allclose(turned.grades["risk"], usual.grades["risk"], atol=1e-3)


def test_a_missing_part_gets_the_worst_mark_and_the_sum_says_so():
    marks = frame("a A P 2; a B P 3; b A P 2", "examinee item rater score")
    items = {"A": {"min": 1, "max": 5}, "B": {"min": 1, "max": 5, "weight": 2}}
    report = raterboard.analyse(
        marks, {"items": items, "low_is_good": True, "missing_parts": "zero"}
    )
    assert report.final_grades["composite"].tolist() == [8, 12]
    lines = working(report.analysis, None, "b").lines["as_marked"].tolist()
    assert lines == ["2 × 1 = 2", "no score, so 5 × 2 = 10", "2 + 10 = 12"]


def test_a_composite_on_a_cut_takes_the_label_after_it():
    exam = {"items": {"essay": {"min": 1, "max": 5}}, "low_is_good": True}
    exam["grades"] = {"labels": ["pass", "fail"], "cuts": [4.1]}
    report = raterboard.analyse(frame("a P 4; b P 4.1"), exam)
    assert report.final_grades["grade"].tolist() == ["pass", "fail"]
