"""The cases in which sheets and counts were once wrong, with their values worked out by hand."""

from dataclasses import replace
from fractions import Fraction

import pandas as pd
import pytest

import raterboard
from raterboard.export.pdf.appeal import appeal_sheet
from raterboard.grading.approval.making import with_override
from raterboard.report import final
from raterboard.report.exact import exactly
from raterboard.report.standing import standing_of
from raterboard.storage.review import approved, review_of, with_late_grades_released
from raterboard.storage.review_file import review_bytes
from tests.helpers import OUTSIDE, ROOT, by_examinee, frame, needs_outside_data, pdf_text
from tests.record import by_hand
from tests.record.sittings import DAY

# P marks 2 points above Q, so adjusting takes 1 off each of P's marks and adds 1 to Q's.
PAIRED = "; ".join(f"e{n} P {n % 8 + 7}; e{n} Q {n % 8 + 5}" for n in range(40))
EXAM = {
    "items": {"essay": {"max": 20}},
    "combine": "mean",
    "grades": {"labels": ["fail", "pass", "top"], "cuts": [10, 15]},
}
ADJUSTING = {"policy": {"scheme": "additive"}}


@pytest.fixture
def reopened(tmp_path):
    def reopen(review, *late):
        (path := tmp_path / "sitting.raterboard").write_bytes(review_bytes(review))
        return raterboard.analyse([path, *late], schemes="additive")

    return reopen


def analysed(marks, exam):
    return raterboard.analyse(marks, exam, "additive")


def overridden(report, examinee, grade):
    analysis = report.analysis
    decisions = with_override(analysis.final, analysis.decisions, examinee, grade, "Illness", DAY)
    return replace(review_of(analysis), decisions=decisions)


def test_numbers_are_written_exactly():
    values = [Fraction(1, 3), Fraction(-43, 3), Fraction(57, 4), Fraction(100), Fraction(1, 10**7)]
    assert list(map(exactly, values)) == ["1/3", "−14\xa01/3", "14.25", "100", "0.0000001"]


@pytest.mark.parametrize(
    ("rule", "line", "counts"),
    [
        ("mean", "(6 + 13 + 15) ÷ 3 = 11\xa01/3", "yes yes yes"),
        ("sum", "(6 + 13 + 15) ÷ 3 × 2 = 22\xa02/3", "yes yes yes"),
        ("closest-two", "(13 + 15) ÷ 2 = 14; 6 did not count", "no yes yes"),
        ("median", "13; 6 and 15 did not count", "no yes no"),
        ("highest", "15; 6 and 13 did not count", "no no yes"),
    ],
)
def test_a_sheet_shows_how_the_marks_become_the_score(rule, line, counts):
    marks = frame("a P 9; a Q 8; b P 7; b Q 7; x P 6; x Q 13; x R 15")
    sheet = by_hand.printed(analysed(marks, EXAM | {"combine": rule}).analysis, "x")
    assert sheet.lines[0][1] == line
    assert [mark["Counts"] for mark in sheet.marks] == counts.split()


@needs_outside_data
def test_late_scripts_with_finer_objective_scores_leave_a_released_sum_alone(reopened):
    inputs = OUTSIDE / "inputs/record"
    before = raterboard.analyse(inputs / "steps.csv", inputs / "steps.toml", "joint").analysis
    after = reopened(approved(before, "The chair", DAY), inputs / "steps_late.csv").analysis
    lines = by_hand.printed(after, "0009").lines
    assert lines == by_hand.printed(before, "0009").lines
    assert lines[-1][-1].startswith("B ")


def test_the_number_summed_is_the_approvals_even_if_the_ungraded_decided_it(reopened):
    # Three essays of A have two marks, but only one of those examinees has a grade.
    pairs = "; ".join(f"{who} A {rater} 4" for who in ("two", "gap1", "gap2") for rater in "PQ")
    rest = "two B P 3; x A P 5; x B P 3; y A P 6; y B P 3"
    marks = frame(f"{pairs}; {rest}", "examinee item rater score")
    exam = EXAM | {"combine": "sum", "items": {"A": {"max": 10}, "B": {"max": 10}}}
    late = frame(
        "; ".join(f"z{n} A P 5; z{n} B P 3" for n in range(9)), "examinee item rater score"
    )
    after = reopened(approved(analysed(marks, exam).analysis, "The chair", DAY), late)
    rows = after.final_grades.set_index("examinee").loc[["x", "z0"]]
    assert rows.to_numpy().tolist() == [["pass", 13, "as marked", "pass"]] * 2


def test_a_sum_that_cannot_give_the_record_ends_on_the_record(reopened):
    review = approved(analysed(frame("a P 9; b P 12"), EXAM).analysis, "The chair", DAY)
    approval = review.decisions.approval
    other = replace(approval, released=approval.released.assign(composite=12.0, grade="pass"))
    report = reopened(replace(review, decisions=replace(review.decisions, approval=other)))
    assert by_hand.printed(report.analysis, "a").lines[-2:] == [
        ("Composite as approved, which stands", "12"),
        ("Grade awarded, as approved", "pass"),
    ]


@pytest.mark.parametrize("version", [1, 2])
def test_the_sheets_of_old_approved_reviews_add_up_to_their_grades(version):
    fixtures = ROOT / "tests/storage/fixtures"
    report = analysed([fixtures / f"format-{version}.raterboard", fixtures / "late.csv"], None)
    exam = {
        "items": {"essay": {"max": 10, "weight": 1}},
        "combine": "mean",
        "low_is_good": False,
        "grades": {"labels": ["fail", "pass", "merit"], "cuts": [5.5, 8]},
        "policy": {"never_lower": True},
    }
    kept = pd.read_csv(fixtures / f"format-{version}.csv", dtype={"examinee": str})
    for row in kept.groupby("basis").nth([0, 1, -1]).itertuples():
        sheet = by_hand.printed(report.analysis, row.examinee)
        deduction = Fraction(getattr(row, "deduction", 0))
        composite, _, grade = by_hand.result_by_hand(sheet, exam, {}, deduction)
        assert (float(composite), grade) == (pytest.approx(row.composite), row.grade)


def test_a_grade_that_is_protected_and_overridden_is_named_at_each_step(reopened):
    exam = EXAM | {"policy": {"scheme": "additive", "never_lower": True}}
    marks = frame(f"{PAIRED}; x P 10").assign(Name=lambda rows: "Pupil " + rows["examinee"])
    report = analysed(marks, exam)
    assert standing_of(report.analysis, " x ").sentence == (
        "x (Name: Pupil x) has grade pass, kept because no grade is lowered, "
        "with a composite of 9 points."
    )
    analysis = reopened(overridden(report, "x", "top")).analysis
    text = pdf_text(appeal_sheet(analysis, "x"))
    assert "so the rules give pass. On 1 July 2026 the board set the grade to top" in text
    assert "as no grade is lowered pass Grade awarded, by an override top" in text
    assert standing_of(analysis, "x").grade == "top"
    assert standing_of(analysis, "nobody") is None


def test_an_override_for_an_examinee_with_no_grade_is_counted(reopened):
    before = analysed(frame("a P 9; b P 12; c P absent"), EXAM)
    assert standing_of(before.analysis, "c").grade is None
    report = reopened(overridden(before, "c", "pass"))
    assert final.policy_sentence(report.analysis).startswith(
        "With no adjustment, 1 of 3 grades differs from those as marked: 0 up, 0 down and 1 given"
    )
    assert final.by_grade(report.analysis).iloc[-1].tolist() == ["(no grade)", 1, 0, 0, 1, 0]
    assert report.summary["final_grades"]["holding"] == {"fail": 1, "pass": 2, "top": 0}


def test_a_grade_that_only_the_re_set_cuts_change_says_so():
    # P's five single marks of 10 become 9, so the cut falls to 9, where e3's mean already was.
    marks = frame(f"{PAIRED}; " + "; ".join(f"p{n} P 10" for n in range(5)))
    exam = EXAM | ADJUSTING | {"grades": EXAM["grades"] | {"keep_shares": True}}
    grades = analysed(marks, exam).final_grades.set_index("examinee")
    assert grades.loc["e3"].tolist() == ["pass", 9, "cuts re-set", "fail"]


def test_an_item_that_adjusting_brings_in_is_not_held_to_the_scale_of_the_one_it_replaces():
    # As marked the two tie, and A counts. Adjusted, B's 10 becomes 11, which is off A's scale.
    own = frame("x A P 10; x B Q 10", "examinee item rater score")
    exam = EXAM | ADJUSTING | {"choices": [{"items": ["A", "B"], "best": 1}]}
    exam["items"] = {"A": {"max": 10, "step": 1, "adjust": False}, "B": {"max": 20}}
    report = analysed([frame(PAIRED).assign(item="B"), own], exam)
    assert by_examinee(report.final_grades, "composite")["x"] == 11


def test_the_numbers_summed_are_found_when_released_late_scripts_have_them_the_other_way(reopened):
    def marks(prefix, count, twice):
        rows = (
            f"{prefix}{n} {item} {rater} {(n * (3 if item == 'A' else 5)) % 4 + 3}"
            for n in range(count)
            for item in "AB"
            for rater in ("PQ" if item == twice else "P")
        )
        return frame("; ".join(rows), "examinee item rater score")

    exam = EXAM | {"combine": "sum", "items": {"A": {"max": 10}, "B": {"max": 10}}}
    review = approved(analysed(marks("e", 5, "A"), exam).analysis, "The chair", DAY)
    late = reopened(review, marks("late", 9, "B"))
    released = reopened(with_late_grades_released(late.analysis))
    pd.testing.assert_frame_equal(released.final_grades, late.final_grades)


def test_a_fine_step_gets_the_decimals_that_its_rounding_needs():
    exam = EXAM | {"low_is_good": False, "policy": {"scheme": "additive", "never_lower": False}}
    exam["items"] = {"essay": {"max": 20, "weight": 4.3333}}
    exam["objective"] = {"max": 5, "weight": 1}
    analysis = analysed(
        frame(f"{PAIRED}; x P 9; x Q 8; y P 7; z P 12; z Q 5").assign(objective=1), exam
    ).analysis
    sheets = [by_hand.printed(analysis, examinee) for examinee in ("x", "y", "z", "e1")]
    assert all(by_hand.result_by_hand(sheet, exam, {}, 0)[2] for sheet in sheets)
    assert max(sheet.places for sheet in sheets) > 4
