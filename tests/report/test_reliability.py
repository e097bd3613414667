"""Reliability, against simulated truth and against the other figures that the report gives."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import raterboard
from benchmarks.reliability import EASY, ESSAY, FLOOR, OPTIONS, RUBRIC, one_sitting, simulate
from raterboard.report import reliability

SMALL = replace(ESSAY, examinees=400, raters=6, checked=0.4)


def analysed(known, **settings):
    return raterboard.analyse(known.ratings, known.exam | settings, "joint")


@pytest.mark.parametrize(
    ("design", "scheme"), [(ESSAY, "joint"), (RUBRIC, "operational"), (OPTIONS, "joint")]
)
def test_the_figures_are_those_of_the_simulated_truth(design, scheme):
    (both,) = one_sitting(replace(design, examinees=4_000, raters=12, checked=0.4), 7, [scheme])
    stated, found = both["stated"], both["found"]
    assert stated["composite"] == pytest.approx(found["composite"], abs=0.02)
    for name in ("sem", "then sem"):
        assert stated[name] == pytest.approx(found[name], rel=0.1)
    for name in ("right_grade_percent", "then right_grade_percent", "boundary 0", "boundary 3"):
        assert stated[name] == pytest.approx(found[name], abs=2)


def test_points_beyond_full_marks_are_no_error():
    crowded = replace(ESSAY, mean=34.5, raters=12, checked=0.5)
    stated, found = one_sitting(crowded, 8, ["joint"])[0].loc["sem"]
    assert stated == pytest.approx(found, rel=0.1)


@pytest.mark.parametrize("design", [EASY, replace(EASY, mean=2.6), FLOOR])
def test_the_figures_hold_where_marks_crowd_an_end(design):
    (both,) = one_sitting(replace(design, examinees=3_000), 7, ["operational"])
    stated, found = both["stated"], both["found"]
    assert stated["sem"] == pytest.approx(found["sem"], rel=0.1)
    assert stated["right_grade_percent"] == pytest.approx(found["right_grade_percent"], abs=2)


def test_nobody_deserves_a_grade_beyond_the_scale():
    known = simulate(replace(EASY, examinees=200, mean=2.6), 7)
    grades = {"labels": ["Low", "High", "Beyond"], "cuts": [20, 25], "confirmed_cuts": [20, 25]}
    by_grade = reliability.by_grade(analysed(known, grades=grades).analysis).set_index("grade")
    assert by_grade.loc["High", "deserve_better_percent"] == 0


def test_every_table_agrees_with_the_wrong_grades():
    report = analysed(simulate(SMALL, 1), policy={"scheme": "joint", "never_lower": True})
    wrong, grades = report.summary["wrong_grades"]["policy"], reliability.by_grade(report.analysis)
    right = report.summary["reliability"]["right_grade_percent"]
    assert right == pytest.approx(100 - wrong / 4, abs=0.02)
    assert grades["right_grade_percent"] @ grades["examinees"] / 400 == pytest.approx(
        right, abs=0.01
    )
    holding = report.summary["final_grades"]["holding"]
    assert dict(zip(grades["grade"], grades["examinees"], strict=True)) == holding
    assert np.allclose(grades.filter(like="percent").sum(axis=1), 100)
    best, top = grades.iloc[0], reliability.by_boundary(report.analysis).iloc[0]
    assert (best["grade"], best["deserve_better_percent"], top["boundary"]) == ("A", 0, "A / B")
    undeserved = best["deserve_worse_percent"] * best["examinees"] / 100
    assert top["wrongly_reach"] == pytest.approx(undeserved)


def test_a_mirrored_scale_is_as_reliable():
    known = simulate(SMALL, 2)
    rules = known.exam["grades"]
    grades = {"labels": rules["labels"][::-1], "cuts": [40 - cut for cut in rules["cuts"][::-1]]}
    turned = replace(known, ratings=known.ratings.assign(score=40 - known.ratings["score"]))
    usual, mirror = analysed(known), analysed(turned, grades=grades, low_is_good=True)
    assert mirror.summary["reliability"] == pytest.approx(usual.summary["reliability"], abs=0.011)
    for table in (reliability.by_grade, reliability.by_boundary):
        pd.testing.assert_frame_equal(table(mirror.analysis), table(usual.analysis), atol=0.01)
    sentences = reliability.second_mark_sentences
    assert sentences(mirror.analysis) == sentences(usual.analysis)
    assert "would take 400 more marks" in sentences(usual.analysis)[0]


def test_without_second_marks_it_says_what_would_give_it():
    report = analysed(simulate(replace(SMALL, checked=0), 3))
    assert report.summary["reliability"] is None
    assert "Blind second marks" in reliability.headline(report.analysis)[0]
    assert reliability.by_grade(report.analysis).empty
    assert reliability.second_mark_sentences(report.analysis) == []


def test_without_cuts_the_composite_still_has_its_figures():
    known = simulate(replace(SMALL, twice=True), 3)
    del known.exam["grades"]
    report = analysed(known)
    assert report.summary["reliability"]["right_grade_percent"] is None
    final = report.final_grades.set_index("examinee")["composite"]
    real = np.sqrt(np.mean((final - known.true) ** 2))
    assert report.summary["reliability"]["sem"] == pytest.approx(real, rel=0.1)
    assert reliability.second_mark(report.analysis) is None
