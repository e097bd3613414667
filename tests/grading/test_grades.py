import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import raterboard
from raterboard.core.ticks import TICKS, mark_step, ticks
from raterboard.report import examinees, grades
from raterboard.simulate.samples import SAMPLES
from tests.helpers import by_examinee, finding_codes, frame, long_form, random_ratings

COLUMNS = "examinee item rater score"


def pass_at(cut, **more):
    return {"grades": {"labels": ["fail", "pass"], "cuts": [cut], **more}}


def test_a_composite_on_the_cut_earns_the_grade():
    assert 0.3 * 46 + 0.7 * 66 < 60
    exam = {"items": {"c": {"max": 100, "weight": 0.3}, "x": {"max": 100, "weight": 0.7}}}
    marks = frame("a c P 46; a x Q 66; b c P 45; b x Q 66", COLUMNS)
    table = raterboard.analyse(marks, exam | pass_at(60)).grades
    assert table["operational_grade"].tolist() == ["pass", "fail"]
    assert table["operational_composite"].tolist() == [60, 59.7]


def test_halves_round_up():
    marks = frame("a P 68; a Q 69; b P 67; b Q 68")
    exam = {"items": {"essay": {"max": 100}}} | pass_at(69, round_to=1)
    assert raterboard.analyse(marks, exam).grades["operational_composite"].tolist() == [69, 68]


@pytest.mark.parametrize("weights", [("0.3", "0.7"), ("2.7778", "0.33333333333333333")])
@pytest.mark.parametrize("combine", ["mean", "sum"])
def test_composites_and_grades_equal_those_worked_in_fractions(weights, combine):
    rng = np.random.default_rng(1)
    marks = pd.concat(random_ratings(rng, 120, most=7).assign(item=item) for item in "AB")
    exam = {"combine": combine, "items": {}}
    exact, steps, usual = {}, {}, {}
    for (item, rows), weight in zip(marks.groupby("item"), map(Fraction, weights), strict=True):
        exam["items"][item] = {"max": 10, "weight": Decimal(weights[item == "B"])}
        usual[item] = int(rows.groupby("examinee").size().mode()[0]) if combine == "sum" else 1
        for examinee, scores in rows.groupby("examinee")["score"]:
            step = weight * usual[item] / len(scores)
            exact[examinee] = exact.get(examinee, 0) + step * int(scores.sum())
            steps.setdefault(examinee, []).append(step)
    cut = round(float(np.median([float(value) for value in exact.values()])))
    report = raterboard.analyse(marks, exam | pass_at(cut), "additive")

    scores = report.scores.set_index(["examinee", "item"])
    for row in report.grades.itertuples():
        a, b = steps[row.examinee]
        step = Fraction(
            math.gcd(a.numerator * b.denominator, b.numerator * a.denominator),
            a.denominator * b.denominator,
        )
        own = scores.loc[row.examinee]
        change = (own["additive"] - own["operational"]) @ np.array(weights, dtype=float)
        adjusted = exact[row.examinee] + step * math.floor(Fraction(change) / step + Fraction(1, 2))
        assert row.operational_composite == float(exact[row.examinee])
        assert row.operational_grade == ("pass" if exact[row.examinee] >= cut else "fail")
        assert row.additive_composite == pytest.approx(float(adjusted), abs=1e-9)


def slightly_lenient(by):
    """P marks `by` above the average on 100 checked essays, and gives 60 to one more."""
    second = np.where(np.arange(100) < 200 * by, 49, 50)
    return [
        long_form(np.arange(100), "P", 50 + np.arange(100) % 2).assign(role="operational"),
        long_form(np.arange(100), "Q", second + np.arange(100) % 2).assign(role="check"),
        frame("edge P 60 operational; half Q 60.5 operational", "examinee rater score role"),
    ]


@pytest.mark.parametrize(("by", "composite"), [(0.01, 60), (0.45, 60), (0.5, 60)])
def test_an_adjustment_too_small_to_see_moves_no_grade(by, composite):
    exam = {"items": {"essay": {"max": 100}}} | pass_at(60)
    report = raterboard.analyse(slightly_lenient(by), exam, "additive")
    assert by_examinee(report.scores, "additive")["edge"] == pytest.approx(60 - by)
    assert by_examinee(report.grades, "additive_composite")["edge"] == composite
    assert by_examinee(report.grades, "additive_grade")["edge"] == "pass"


def test_a_stated_step_is_used_for_rounding():
    exam = {"items": {"essay": {"max": 100, "step": 0.5}}} | pass_at(60)
    report = raterboard.analyse(slightly_lenient(0.45), exam, "additive")
    assert by_examinee(report.grades, "additive_composite")["edge"] == 59.5


def test_rounding_never_takes_a_composite_off_the_scale():
    marks = frame(
        "a P 4 operational; a Q 7 check; b P 9.5 operational", "examinee rater score role"
    )
    report = raterboard.analyse(marks, {"items": {"essay": {"max": 10, "step": 1}}}, "additive")
    assert report.grades["additive_composite"].max() <= 10


@pytest.mark.parametrize(
    ("marks", "step"),
    [([1, 2, 3] * 40 + [2.5], 1), ([1, 2, 3] * 20 + [2.5], 0.5), ([55, 60, 70], 5), ([0, 0], 1)],
)
def test_the_mark_step_covers_99_percent(marks, step):
    assert mark_step(ticks(np.array(marks, dtype=float))) == step * TICKS


def test_a_missing_part_is_not_zero_unless_the_board_says_so():
    marks = frame("a A P 6; a B Q 7; b A P 9; b B Q absent; c A P -; c B Q abs", COLUMNS)
    exam = {"items": {"A": {"max": 10}, "B": {"max": 10}}} | pass_at(9)
    report = raterboard.analyse(marks, exam)
    assert report.grades["operational_grade"].isna().tolist() == [False, True, True]
    assert examinees.ungraded(report.analysis).to_numpy().tolist() == [
        ["b", "B (absent)"],
        ["c", "A (no mark), B (absent)"],
    ]
    assert {"marks-absent", "marks-blank", "no-composite"} <= finding_codes(report)
    zeroed = raterboard.analyse(marks, exam | {"missing_parts": "zero"}).grades
    assert zeroed["operational_composite"].tolist() == pytest.approx([13, 9, np.nan], nan_ok=True)


def test_a_sum_stays_on_scale_when_a_final_mark_replaces_two():
    marks = frame(
        "a P 3 operational; a Q 4 operational; b P 2 operational; b Q 9 operational; b R 6 final",
        "examinee rater score role",
    )
    assert raterboard.analyse(marks, {"combine": "sum"}).scores["operational"].tolist() == [7, 12]


@pytest.mark.parametrize(
    ("preset", "top"),
    [
        ("psychology", 97.75 + 2.7778 * 18),
        ("computer-science", 0.9722 * 40 + 0.875 * 36),
        ("computer-science-a", 1.3889 * 40 + 1.25 * 36),
        ("english", 1.2736 * 53 + 3.0556 * 27),
    ],
)
def test_presets_give_longfords_table_4_composites(preset, top):
    exam = raterboard.PRESETS[preset]
    marks = pd.DataFrame({"item": list(exam.items)}).assign(
        examinee="a", rater="P", score=9, objective=float(exam.objective.max)
    )
    best = raterboard.analyse(marks, exam).grades.iloc[0]
    assert (best["operational_composite"], best["operational_grade"]) == (pytest.approx(top), "5")


@pytest.fixture(scope="module")
def psychology():
    return SAMPLES["psychology"].ratings(1)


def test_percent_changed_cross_table_and_movers_agree_with_the_grades(psychology):
    report = raterboard.analyse(psychology, SAMPLES["psychology"].exam, "sadj")
    before, after = report.grades["operational_grade"], report.grades["sadj_grade"]
    assert report.summary["changed_percent"]["sadj"] == pytest.approx(
        100 * (before != after).mean()
    )
    table = grades.cross_table(report.analysis, "sadj")
    assert table.to_numpy().tolist() == pd.crosstab(before, after).to_numpy().tolist()
    moved = examinees.movers(report.analysis, "sadj")["examinee"]
    assert set(moved) == set(report.grades["examinee"][before != after])
    assert grades.composite_counts(report.analysis, "sadj").sum().tolist() == [6259, 6259]


def test_cuts_can_be_reset_to_keep_grade_shares(psychology):
    exam = {
        "objective": {"weight": 1},
        "items": {item: {"max": 9, "weight": 2.7778} for item in "AB"},
        "grades": {"labels": list("123"), "cuts": [50.5, 111.5], "keep_shares": True},
    }
    report = raterboard.analyse(psychology, exam, "ladj")
    before, after = (report.grades[f"{s}_grade"].value_counts() for s in ("operational", "ladj"))
    assert (before - after).abs().max() <= 1
    low, high = report.summary["cuts"]["ladj"]
    assert 50.5 < low < high < 111.5
    assert (report.grades["ladj_composite"] >= high).sum() == after["3"]
