import pytest

import raterboard
from tests.helpers import as_marked, finding_codes, finding_texts, frame, problems_of

COLUMNS = {"columns": {"attempt": "attempt"}}
ONE = "examinee attempt rater score"
ITEMS = "examinee attempt item rater score"


def analysed(marks, **exam):
    return raterboard.analyse(marks, COLUMNS | exam, "additive")


def resits(first="1", second="2", third="3"):
    """In no order: a has 30, 60 and then 50; b has 70."""
    rows = [(second, 58, 62), (third, 50, 50), (first, 28, 32)]
    table = frame(
        "; ".join(f"a _ P {p}; a _ Q {q}" for _, p, q in rows) + "; b _ P 70; b _ Q 70", ONE
    )
    return table.assign(attempt=[label for label, *_ in rows for _ in "PQ"] + [first] * 2)


@pytest.mark.parametrize(
    "labels",
    [
        ("1", "2", "10"),
        ("0", "1", "2"),
        ("First sit", "Resit", "Second resit"),
        ("Main", "RE-SIT 1", "resit 2"),
        ("", "Resit", "Resit 2"),
        ("1st", "Attempt 2", "third"),
        ("2024", "2025", "2026"),
        ("2023/24", "2024-25", "2025/2026"),
        ("2025-12-01", "2026-01-15", "2026-06-01"),
        ("30/12/2025", "02/01/2026", "01/06/2026"),
        ("June 2025", "August 2025", "Jan 2026"),
    ],
)
def test_the_rule_chooses_among_attempts_however_they_are_named(labels):
    for rule, mark in {"first": 30, "last": 50, "best": 60}.items():
        report = analysed(resits(*labels), attempts=rule)
        assert as_marked(report) == {"a": mark, "b": 70}
        assert report.analysis.sitting.rating_count == 4
        assert "Set aside 4 ratings" in finding_texts(report, "attempts")


def test_it_is_asked_only_if_someone_has_several():
    grades = {"items": {"essay": {"max": 100}}, "grades": {"labels": ["F", "P"], "cuts": [40]}}
    (question,) = problems_of(resits(), COLUMNS | grades)
    assert [a.settings["attempts"] for a in question.answers] == ["last", "best", "first"]
    report = analysed(frame("a 1 P 5; a 1 Q 6; b 2 P 7; c June P 3; b 1 P absent", ONE))
    assert as_marked(report) == {"a": 5.5, "b": 7, "c": 3}
    assert "attempts" not in finding_codes(report)


def test_an_order_that_is_not_evident_is_asked_with_the_rule():
    marks = frame("a Autumn P 60; a Winter P 30; b Winter P 50", ONE)
    order, rule = problems_of(marks, COLUMNS)
    report = analysed(marks, **order.answers[1].settings, **rule.answers[0].settings)
    assert as_marked(report) == {"a": 60, "b": 50}


def test_an_empty_attempt_beside_numbered_ones_is_not_guessed():
    marks = frame("a 1 P 30; a 2 P 60; a - Q 62", ONE).replace("-", "")
    (fault,) = problems_of(marks, COLUMNS | {"attempts": "last"})
    assert fault.cells["row"].tolist() == [3]
    flagged = frame("a - P 30; a 1 P 60", ONE).replace("-", "")
    (question,) = problems_of(flagged, COLUMNS | {"attempts": "last"})
    report = analysed(flagged, attempts="last", **question.answers[0].settings)
    assert as_marked(report) == {"a": 60}


def test_a_file_of_resits_follows_one_with_no_attempts_and_a_re_mark_joins_the_one_that_counts():
    files = [
        frame("a P 30; b P 70"),
        frame("a 2 Q 60", ONE),
        frame("a R 64 remark", "examinee rater score role"),
    ]
    assert as_marked(analysed(files, attempts="last")) == {"a": 62, "b": 70}


def test_a_resit_of_some_items_keeps_the_others():
    marks = frame("a 1 A P 60; a 1 B P 30; a 2 B Q 55; b 1 A P 50; b 1 B P 40; b 2 B Q 20", ITEMS)
    assert as_marked(analysed(marks, attempts="last")) == {"a": 115, "b": 70}
    assert as_marked(analysed(marks, attempts="best")) == {"a": 115, "b": 90}
    assert as_marked(analysed(marks, attempts="first")) == {"a": 90, "b": 90}


def test_the_best_is_a_whole_attempt_and_goes_by_the_weights():
    marks = frame("a 1 A P 60; a 1 B P 30; a 2 A Q 40; a 2 B Q 55", ITEMS)
    assert as_marked(analysed(marks, attempts="best")) == {"a": 95}
    weights = {"A": {"weight": 2, "max": 100}, "B": {"max": 100}}
    assert as_marked(analysed(marks, attempts="best", items=weights)) == {"a": 150}


def test_where_low_is_good_the_best_is_the_lowest():
    assert as_marked(analysed(resits(), attempts="best", low_is_good=True)) == {"a": 30, "b": 70}


def test_a_resit_on_another_optional_item_replaces_the_first_choice():
    marks = frame("a 1 A P 35; a 2 B Q 30", ITEMS)
    choices = [{"items": ["A", "B"], "best": 1}]
    assert as_marked(analysed(marks, attempts="last", choices=choices)) == {"a": 30}


def test_an_objective_score_goes_with_its_attempt():
    rows = "a 1 P 5 30; a 2 P 7 20; b 1 P 4 10; b 2 P 6 _; c 1 P 5 10; c 2 P _ 25"
    marks = frame(rows, f"{ONE} objective").replace("_", "")
    assert as_marked(analysed(marks, attempts="last")) == {"a": 27, "b": 16, "c": 30}
    assert as_marked(analysed(marks, attempts="best")) == {"a": 35, "b": 16, "c": 30}
    assert as_marked(analysed(marks, attempts="first")) == {"a": 35, "b": 14, "c": 15}


def test_a_deduction_goes_with_its_attempt():
    rows = "a 1 P 60 10; a 2 P 55 0; b 1 P 60 10; b 2 P 45 _; c 1 P 50 0; c 2 P 54 5"
    marks = frame(rows, f"{ONE} deduction").replace("_", "")
    exam = {"columns": {"attempt": "attempt", "deduction": "deduction"}}
    assert as_marked(analysed(marks, attempts="last", **exam)) == {"a": 55, "b": 45, "c": 49}
    assert as_marked(analysed(marks, attempts="best", **exam)) == {"a": 55, "b": 50, "c": 50}
    partial = frame("a 1 A P 60 10; a 1 B P 20 10; a 2 B P 50 0", f"{ITEMS} deduction")
    assert as_marked(analysed(partial, attempts="last", **exam)) == {"a": 100}


def test_an_absence_from_a_resit_leaves_the_earlier_mark_and_says_so():
    report = analysed(frame("a 1 P 35; a 2 P absent; b 1 P 50", ONE), attempts="last")
    assert as_marked(report) == {"a": 35, "b": 50}
    assert "graded from its other marks" in finding_texts(report, "marks-absent")


def test_a_mark_off_the_scale_is_refused_though_its_attempt_would_not_count():
    exam = COLUMNS | {"attempts": "last", "items": {"essay": {"max": 100}}}
    (fault,) = problems_of(frame("a 1 P 350; a 2 P 50", ONE), exam)
    assert fault.cells["value"].tolist() == ["350"]


def test_a_check_of_another_attempt_is_no_second_mark_of_this_one():
    report = analysed(frame("a 1 P 30 live; a 1 Q 32 check; a 2 Q 60 check", f"{ONE} role"))
    assert report.analysis.sitting.items[0].score.tolist() == [30, 32]
    assert "Set aside 1 rating" in finding_texts(report, "attempts")


def test_a_resit_and_a_retake_of_one_essay_are_not_averaged():
    marks = frame("a Resit Q 35; a Retake R 60; a Main P 30", ONE)
    (question,) = problems_of(marks, COLUMNS | {"attempts": "last"})
    assert as_marked(analysed(marks, attempts="last", **question.likely.settings)) == {"a": 60}
    rows = "a Main A P 30; a Main B P 20; a Resit A P 40; a Re-sit A Q 50; a Resubmission B P 60"
    assert as_marked(analysed(frame(rows, ITEMS), attempts="last")) == {"a": 105}


@pytest.mark.parametrize(
    ("order", "rows"),
    [
        (["", "1"], "a _ P 30; a 1 Q 60; b 1 Q 30; b 2 R 50"),
        (["2", "1"], "a 2 P 30; a 1 Q 60; b 3 P 50; b 2 Q 30"),
    ],
)
def test_a_stated_order_is_not_overruled_when_a_new_attempt_appears(order, rows):
    marks = frame(rows, ONE).replace("_", "")
    (question,) = problems_of(marks, COLUMNS | {"attempts": "last", "attempt_order": order})
    report = analysed(marks, attempts="last", **question.likely.settings)
    assert as_marked(report) == {"a": 60, "b": 50}


def test_a_new_attempt_that_evidently_follows_the_stated_ones_gets_no_question():
    report = analysed(resits("", "Resit", "Resit 2"), attempts="last", attempt_order=["", "Resit"])
    assert as_marked(report) == {"a": 50, "b": 70}
