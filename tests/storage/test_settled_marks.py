"""A review holds marks to which the rules were applied, and they are never applied again."""

from datetime import date

import pytest

import raterboard
from raterboard.export.pdf.appeal import appeal_sheet
from raterboard.grading.approval.making import withdrawn
from raterboard.report.applied import rule_table
from raterboard.report.working import working
from raterboard.storage.review import approved, review_of
from tests.helpers import as_marked, finding_codes, frame, problems_of

DAY = date(2026, 7, 1)
GRADED = {"grades": {"labels": ["fail", "pass"], "cuts": [5]}, "combine": "mean"}
COLUMNS = "examinee attempt rater score"
RULES = GRADED | {
    "items": {"essay": {"max": 9}},
    "columns": {"attempt": "attempt"},
    "attempts": "last",
    "self_marks": "ignore",
    "missing_codes": [0],
    "letters": {"1": 0, "2": 3, "3": 6, "B+": 7},
}
MARKS = frame(
    "Ann 1 P 1; Ann Resit P 2; Ann Resit Q b+; Bo 1 P 1; Bo 1 Bo 3; Cy 1 P 0; Cy 1 Q 3", COLUMNS
)
EXPECTED = {"Ann": 5, "Bo": 0, "Cy": 6}


def analysed(marks, exam=None):
    return raterboard.analyse(marks, exam, "additive")


def test_the_marks_findings_and_appeal_sheet_are_the_same_however_often_it_is_saved(saved):
    report = analysed(MARKS, RULES)
    codes = finding_codes(report)
    assert {"attempts", "self-marks", "missing-codes"} <= codes
    for _ in range(3):
        assert (as_marked(report), finding_codes(report)) == (EXPECTED, codes)
        sums = working(report.analysis, None, "Ann")
        given = sums.ratings[["attempt", "letter", "score"]].to_numpy().tolist()
        assert given == [["Resit", "2", 3], ["Resit", "B+", 7]]
        assert sums.notes == ['Of 2 attempts, the last counts, which is attempt "Resit".']
        report = analysed(saved(review_of(report.analysis)))
    assert appeal_sheet(report.analysis, "Ann").startswith(b"%PDF")
    stated = set(rule_table(report.analysis)["value"])
    assert {"The last counts", "They are left out", "0", "1 = 0, 2 = 3, 3 = 6, B+ = 7"} <= stated


def test_late_scripts_come_under_the_rules_and_released_grades_stay(saved):
    path = saved(approved(analysed(MARKS, RULES).analysis, "The chair", DAY))
    late = frame("Di 1 P 1; Di 2 P 3; Di 2 Q 0; Di 2 Di 2; Bo 2 P 3; Bo 2 Bo 2", COLUMNS)
    report = analysed([path, late])
    assert as_marked(report) == EXPECTED | {"Di": 6}

    # Once the approval is withdrawn, the resit that was held back is an attempt like any other.
    review = review_of(report.analysis)
    review = type(review)(**vars(review) | {"decisions": withdrawn(review.decisions)})
    assert as_marked(analysed(saved(review))) == EXPECTED | {"Di": 6, "Bo": 6}


def test_late_scripts_may_need_a_rule_that_the_approved_marks_did_not(saved):
    first = analysed(frame("Ann P 6"), GRADED | {"items": {"essay": {"max": 9}}})
    files = [saved(approved(first.analysis, "The chair", DAY))]
    files.append(frame("Di 1 P 1; Di 2 P 7; Di 2 Q 99", COLUMNS))
    exam = {"columns": {"attempt": "attempt"}}
    for question in problems_of(files, exam):
        exam |= question.answers[0].settings
    assert as_marked(analysed(files, exam)) == {"Ann": 6, "Di": 7}


@pytest.mark.parametrize(("rule", "before", "after"), [("first", 30, 30), ("best", 40, 61)])
def test_a_review_of_mixed_attempts_keeps_its_details_until_a_resit_replaces_them(
    saved, rule, before, after
):
    columns = "examinee attempt item rater score objective deduction"
    exam = {"columns": {"attempt": "attempt", "deduction": "deduction"}, "attempts": rule}
    report = analysed(frame("a 1 A P 10 20 5; a 2 B P 5 30 5", columns), exam)
    path = saved(review_of(report.analysis))
    assert as_marked(report) == as_marked(analysed(path)) == {"a": before}
    resit = frame("a 3 A P 20 31 0; a 3 B P 10 31 0", columns)
    assert as_marked(analysed([path, resit])) == {"a": after}


def test_a_far_off_mark_in_a_review_is_not_asked_about_again(saved):
    marks = frame("a P 3; b P 4; c P 2; d P 5; e P 99")
    path = saved(review_of(analysed(marks, {"real_marks": {"essay": [99]}}).analysis))
    assert as_marked(analysed(path, {}))["e"] == 99


def test_a_rule_that_is_changed_too_late_says_so(saved):
    report = analysed(
        saved(review_of(analysed(MARKS, RULES).analysis)), RULES | {"attempts": "first"}
    )
    assert as_marked(report) == EXPECTED
    assert "rules-overturned" in finding_codes(report)
