import io
from datetime import date

import numpy as np
import openpyxl
import pandas as pd
import pytest

import raterboard
from raterboard.export.pdf.appeal import appeal_sheet
from raterboard.intake.exam_file import exam_settings
from raterboard.report.working import working
from raterboard.simulate.samples import SAMPLES, SEED
from raterboard.storage.review import approved
from raterboard.storage.review_file import review_bytes
from tests.helpers import by_examinee, exported, finding_codes, frame, pdf_text, refusal

EXAM = {
    "items": {"essay": {"max": 100}},
    "grades": {"labels": ["fail", "pass"], "cuts": [40]},
    "combine": "mean",
    "columns": {"late": "deduction", "words": "deduction"},
}
TEAMS = SAMPLES["de-gruijter"].ratings(SEED)
TEAM_EXAM = exam_settings(SAMPLES["de-gruijter"].exam) | {"columns": {"late": "deduction"}}


def marks(rows, columns="examinee rater score late"):
    return frame(rows, columns).replace("_", "")


def composites(table, exam=EXAM):
    return raterboard.analyse(table, exam).final_grades["composite"].tolist()


def late_teams(points):
    return TEAMS.assign(late=np.where(TEAMS["examinee"].str.endswith("0"), points, ""))


@pytest.mark.parametrize(("first", "second"), [("10", "10"), ("10", "_"), ("-10", "-10.0")])
def test_a_deduction_comes_off_once_however_it_is_given(first, second):
    table = marks(f"a P 54 {first}; a Q 38 {second}; b P 50 0; b Q 40 0; c P 41 _; c Q 41 _")
    final = raterboard.analyse(table, EXAM).final_grades
    assert final["composite"].tolist() == [36, 45, 41]
    assert final["grade"].tolist() == final["as_marked"].tolist() == ["fail", "pass", "pass"]
    assert final["deduction"].tolist() == [10, 0, 0]


def test_a_deduction_is_not_weighted_and_may_come_in_a_file_of_its_own():
    table = frame("a A P 8; a B P 6; b A P 5; b B P 5", "examinee item rater score")
    items = {"A": {"max": 10, "weight": 6}, "B": {"max": 10, "weight": 4}}
    assert composites([table, frame("a 5", "examinee late")], EXAM | {"items": items}) == [67, 50]


def test_several_columns_of_deductions_add_up():
    table = marks("a P 60 10 5; b P 60 _ 5; c P 60 _ _", "examinee rater score late words")
    assert composites(table) == [45, 55, 60]
    assert "not a number of points" in refusal(table.assign(words=["", "5 / 100", ""]), EXAM)


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("a P 54 10; a Q 38 5", 'row 1, column late ("10"); row 2, column late ("5"): An exam'),
        ("a P 54 10; a Q 38 0", "more than one deduction"),
        ("a P 54 10; b Q 38 -5", 'row 2, column late ("-5"): This deduction is negative'),
        ("a P 54 10%; b Q 38 5%", "not a number of points"),
        ("a P 54 yes; b Q 38 _", 'row 1, column late ("yes"): This deduction is not a number'),
    ],
)
def test_a_doubtful_deduction_is_refused(rows, words):
    assert words in refusal(marks(rows), EXAM)


def test_the_arithmetic_is_exact_and_comes_before_the_boards_rounding():
    assert 40.3 - 0.1 - 0.2 < 40
    table = marks("a P 40.3 0.1 0.2; b P 40 0.000000001 _", "examinee rater score late words")
    assert raterboard.analyse(table, EXAM).final_grades["grade"].tolist() == ["pass", "fail"]
    rounding = EXAM | {"grades": EXAM["grades"] | {"round_to": 1}}
    assert composites(marks("a P 40 0.6; b P 40 0.5"), rounding) == [39, 40]


def test_a_deduction_too_fine_for_machine_integers_is_still_exact():
    exam = EXAM | {"items": {"essay": {"max": 100, "weight": 0.999999937}}}
    exam["grades"] = {"labels": ["fail", "pass"], "cuts": [49.999996849]}
    final = raterboard.analyse(marks("a P 50 0.000000001; b P 50 0.000000002"), exam).final_grades
    assert final["grade"].tolist() == ["pass", "fail"]


def test_a_deduction_stops_at_the_end_of_the_scale_and_always_makes_a_result_worse():
    table = marks("a P 2 3; b P 3 0.3; c P 4 3")
    exam = EXAM | {"items": {"essay": {"min": 1, "max": 5}}}
    exam["grades"] = {"labels": ["x", "y"], "cuts": [3]}
    assert composites(table, exam) == [1, 2.7, 1]
    assert composites(table, exam | {"low_is_good": True}) == [5, 3.3, 5]
    lines = working(raterboard.analyse(table, exam).analysis, None, "a").lines
    assert lines.set_index("line")["as_marked"]["Deduction"] == "2 − 3, but the scale ends at 1"


def test_a_deduction_changes_no_estimate_and_no_step():
    plain, late = (raterboard.analyse(t, TEAM_EXAM, "additive") for t in (TEAMS, late_teams("0.3")))
    pd.testing.assert_frame_equal(plain.raters, late.raters)
    for column in ("operational_composite", "additive_composite"):
        expected = (plain.grades[column] - late.grades["deduction"]).clip(lower=0)
        np.testing.assert_allclose(late.grades[column], expected)


def test_never_lowering_a_grade_undoes_no_deduction_and_shares_are_those_after_it():
    exam = TEAM_EXAM | {"policy": {"scheme": "additive", "never_lower": True}}
    final = raterboard.analyse(late_teams("9"), exam, "additive").final_grades
    assert set(final["grade"][final["deduction"] > 0]) == {"fail"}
    exam["grades"] = exam["grades"] | {"keep_shares": True}
    grades = raterboard.analyse(late_teams("9"), exam, "additive").grades
    shares = grades[["operational_grade", "additive_grade"]].apply(pd.Series.value_counts)
    assert shares.diff(axis=1).abs().max().max() < 30


def test_the_risk_is_that_of_the_grade_after_the_deduction():
    plain, late = (
        raterboard.analyse(t, TEAM_EXAM, "joint").grades for t in (TEAMS, late_teams("9"))
    )
    is_late = late["deduction"] > 0
    assert late["risk"][is_late].max() < 0.001 < 0.3 < plain["risk"][is_late].max()
    np.testing.assert_allclose(late["risk"][~is_late], plain["risk"][~is_late])


def test_after_approval_a_deduction_reaches_late_scripts_alone(tmp_path):
    before = raterboard.analyse(marks("a P 45 10; b P 45 0; c P 45 _"), EXAM)
    path = tmp_path / "sitting.raterboard"
    path.write_bytes(review_bytes(approved(before.analysis, "The chair", date(2026, 7, 1))))
    after = raterboard.analyse([path, marks("a P 45 10; b P 45 7; c P 45 7; d P 45 7")])
    pd.testing.assert_frame_equal(after.final_grades[:3], before.final_grades)
    assert by_examinee(after.final_grades, "composite")["d"] == 38
    assert "deduction-after-approval" in finding_codes(after)
    raterboard.analyse(path, EXAM | {"low_is_good": False})
    assert "frozen" in refusal(path, EXAM | {"low_is_good": True})
    changed = raterboard.analyse([path, marks("a P 45 5")])
    assert "deduction-after-approval" in finding_codes(changed)
    assert changed.final_grades.equals(raterboard.analyse(path).final_grades)


def test_every_export_shows_the_deduction():
    report = raterboard.analyse(marks("a P 54 10; a Q 38 10; b P 50 _"), EXAM)
    files = exported(report, ["csv", "xlsx", "pdf"])
    for name in ("final_grades.csv", "grades.csv"):
        assert pd.read_csv(io.BytesIO(files[name]))["deduction"].tolist() == [10, 0]
    book = openpyxl.load_workbook(io.BytesIO(files["report.xlsx"]))
    assert list(book["Deductions"].values)[1:] == [("a", 46, 10, 36, "fail", "as marked")]
    assert "1 examinee has a deduction of 10 points" in pdf_text(files["report.pdf"])
    assert "Deduction 46 − 10 = 36 Grade fail" in pdf_text(appeal_sheet(report.analysis, "a"))
    assert report.summary["deductions"] == 1
