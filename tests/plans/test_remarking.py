"""The list of re-marks, against simulated sittings whose true grades are known."""

import io
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.stats import norm

import raterboard
from benchmarks import remarking as benchmark
from raterboard.core.exam import Policy
from raterboard.export.worksheets import worksheets
from raterboard.plans import remarking
from raterboard.plans.remarking.returning import Forecast
from raterboard.report import plans
from tests.helpers import exported, pdf_text

WORLDS = dict(benchmark.worlds(seed=7, examinees=6000))
MAIN, RUBRIC = WORLDS[benchmark.MAIN], WORLDS[benchmark.RUBRIC]


def analysed(world, marks=None, **settings):
    marks = world.marks if marks is None else marks
    return raterboard.analyse(marks, replace(world.exam, **settings), "joint")


@pytest.fixture(scope="module")
def report():
    return analysed(MAIN)


@pytest.mark.parametrize("world", [MAIN, RUBRIC], ids=["essays", "rubric"])
def test_the_list_keeps_its_promise_and_beats_the_nearest_to_a_cut(world):
    put_right, _ = benchmark.one_round(world, seed=7, budget=600)
    # Chance alone moves the sum of 600 re-marks by about 15 grades.
    assert put_right["The list"] == pytest.approx(put_right["Promised"], abs=35)
    assert put_right["The list"] > 2 * put_right["Nearest to a cut"]


@pytest.mark.parametrize("rule", ["average", "replace"])
def test_a_gain_equals_the_integral_over_the_true_score(rule):
    """With one rater, one essay and a stated inconsistency, it can be worked out directly."""
    score = np.rint(norm.ppf((np.arange(400) + 0.5) / 400, 10, 2))
    marks = pd.DataFrame({"examinee": np.arange(400), "rater": "P", "score": score})
    exam = {
        "remarks": rule,
        "items": {"essay": {"max": 20, "inconsistency_variance": 2}},
        "grades": {"labels": ["fail", "pass"], "cuts": [8]},
    }
    listing = raterboard.analyse(marks, exam, "joint").remarks(400)
    first = score[listing["examinee"].astype(int)]
    assert (listing["rater"] == "").all()

    true, mark = np.arange(0.005, 20, 0.01)[:, None], np.arange(21)
    comes_back = np.diff(norm.cdf(np.arange(-0.5, 21), true, (2 - 1 / 12) ** 0.5))

    def gain(x):
        weight = norm.pdf(true, 10, (score.var() - 2) ** 0.5) * norm.pdf(x, true, 2**0.5)
        passes = (mark if rule == "replace" else (x + mark) / 2) >= 8
        better = 1.0 * (passes == (true >= 7.5)) - ((x >= 8) == (true >= 7.5))
        return np.sum(weight * comes_back * better) / weight.sum()

    expected = {x: gain(x) for x in np.unique(score)}
    assert set(first) == {x for x, value in expected.items() if value > 0.001}
    assert listing["gain"].tolist() == pytest.approx([expected[x] for x in first], abs=0.005)


def test_a_short_list_is_the_start_of_the_whole_one_and_no_gain_exceeds_its_risk(report):
    short = analysed(MAIN, MAIN.marks.sample(frac=1, random_state=0)).remarks(50)
    whole = report.remarks(6000)
    pd.testing.assert_frame_equal(short.drop(columns="rater"), whole[:50].drop(columns="rater"))
    assert whole["examinee"].is_unique
    assert len(whole) < 4000
    assert whole["gain"].between(0.001, whole["risk"]).all()
    curve = remarking.yield_curve(report.analysis, 50).set_index("budget")["gain"]
    assert curve[50] == pytest.approx(short["gain"].sum())


@pytest.mark.parametrize("name", ["One essay", benchmark.RUBRIC])
def test_the_bound_by_which_examinees_are_passed_over_holds(name):
    report = analysed(WORLDS[name], remarks="replace")
    analysis, whole = report.analysis, report.remarks(6000)
    forecast = Forecast.of(analysis.true_composites, analysis.fit.yardstick, analysis.fit.errors)
    most = forecast.most_gain(remarking.risk(analysis))
    assert np.all(whole["gain"] <= most[analysis.sitting.positions_of(whole["examinee"])])


def test_the_list_is_the_same_where_low_is_good():
    grades = RUBRIC.exam.grades
    cuts = tuple(24 - cut + type(cut)("0.001") for cut in reversed(grades.cuts))
    mirrored = RUBRIC.marks.assign(score=6 - RUBRIC.marks["score"])
    turned = replace(grades, labels=grades.labels[::-1], cuts=cuts)
    one = analysed(RUBRIC).remarks(100)
    other = analysed(RUBRIC, mirrored, low_is_good=True, grades=turned).remarks(100)
    assert other["gain"].tolist() == pytest.approx(one["gain"].tolist(), abs=0.002)


def test_criteria_of_one_reading_are_re_marked_together():
    report = analysed(RUBRIC)
    listing, wanted = report.remarks(40), remarking.marks_wanted(report.analysis, 40)
    assert listing.columns.tolist() == ["examinee", "item", "risk", "rater", "grade", "gain"]
    assert (listing["item"] == "").all()
    rows = [
        row[:3]
        for data in worksheets(wanted, report.analysis.sitting).values()
        for row in openpyxl.load_workbook(io.BytesIO(data)).active.iter_rows(4, values_only=True)
    ]
    scripts = listing[["examinee", "rater"]].to_numpy()
    assert sorted(rows) == sorted((e, c, r) for e, r in scripts for c in benchmark.CRITERIA)
    assert [row[1] for row in rows[:4]] == benchmark.CRITERIA
    assert wanted.merge(RUBRIC.marks, on=["examinee", "rater"]).empty


def test_an_agreed_mark_is_listed_only_where_a_re_mark_would_replace_it():
    world = WORLDS["One essay"]
    agreed = world.marks.query("role == 'operational'").assign(role="agreed", rater="")
    marks = pd.concat([world.marks, agreed])
    stands = analysed(world, marks)
    assert stands.remarks(10).empty
    assert "agreed mark are left out" in plans.remark_sentence(stands.analysis, stands.remarks(10))
    assert len(analysed(world, marks, remarks="replace").remarks(10)) == 10


def test_the_remedies_are_what_each_policy_and_its_own_list_would_give(report):
    adopted = analysed(MAIN, policy=Policy("joint"))
    wrong = report.summary["wrong_grades"]
    adjusting = wrong["operational"] - wrong["joint"]
    expected = {
        "scheme": "joint",
        "adjusting": adjusting,
        "remarks": 120,
        "remarking": report.remarks(120)["gain"].sum(),
        "both": adjusting + adopted.remarks(120)["gain"].sum(),
    }
    assert report.summary["remedies"] == pytest.approx(expected, abs=0.2)
    assert adopted.summary["remedies"] == report.summary["remedies"]


def test_the_workbook_and_the_record_say_what_the_re_marks_changed(report):
    remarks = MAIN.marked(remarking.marks_wanted(report.analysis, 80), np.random.default_rng(0))
    after = analysed(MAIN, pd.concat([MAIN.marks, remarks]))
    was, now = (r.final_grades["grade"].astype(int) for r in (report, after))
    moves = sum(now > was), sum(now < was)
    assert remarking.expected_moves(report.analysis, 80) == pytest.approx(moves, abs=8)
    said = f"With 80 re-marks in, {sum(now > was)} grades went up and {sum(now < was)} down."
    files = exported(after, ["xlsx", "pdf"])
    book = openpyxl.load_workbook(io.BytesIO(files["report.xlsx"]), read_only=True)
    assert said in pdf_text(files["report.pdf"])
    assert any(said in str(row[:1]) for row in book["Summary"].values)
    assert len(list(book["Re-marks"].values)) == 81
    assert after.remarks(6000).merge(remarks, on=["examinee", "item"]).empty
    true = MAIN.true_grades().astype(int).to_numpy()
    listed = report.grades["examinee"].isin(remarks["examinee"])
    assert after.grades["risk"][listed].sum() == pytest.approx(sum((now != true)[listed]), abs=10)
    assert report.grades["risk"][listed].sum() > 60
