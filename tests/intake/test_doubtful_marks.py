"""Letters, missing codes, values that stand far off, self-marks and absences."""

import numpy as np
import pandas as pd
import pytest

import raterboard
from raterboard.intake.exam_file import exam_settings, parse_exam, with_settings
from raterboard.intake.far_off import far_above, fractions
from tests.helpers import (
    as_marked,
    finding_codes,
    finding_texts,
    frame,
    long_form,
    problems_of,
    refusal,
)

TO_SIX = [3, 4, 2, 5, 4, 3, 6, 1, 4, 3, 5, 4, 3, 4]
NEAR_55 = [55, 62, 48, 71, 58, 44, 66, 52, 60, 57, 39, 64, 53, 59]


def analysed(marks, exam=None):
    return raterboard.analyse(marks, exam, "additive")


def beside(scores, *odd):
    """Examinee x has the odd marks, and the first of the others."""
    rows = [(f"e{n}", "PQ"[n % 2], score) for n, score in enumerate(scores)]
    rows += [("x", f"R{n}", score) for n, score in enumerate([scores[0], *odd])]
    return pd.DataFrame(rows, columns=["examinee", "rater", "score"]).astype(str)


def outcomes(marks, exam=None):
    """What x gets under each answer to the only question."""
    (question,) = problems_of(marks, exam)
    assert str(question)
    stated = parse_exam(exam or {})
    answered = (with_settings(stated, answer.settings) for answer in question.answers)
    return [as_marked(analysed(marks, each))["x"] for each in answered]


@pytest.mark.parametrize(("code", "if_real"), [(99, 51), (999, 501), (-1, 1), (88, 45.5)])
def test_a_code_on_a_short_scale_is_asked_about(code, if_real):
    assert outcomes(beside(TO_SIX, code)) == [3, if_real]


def test_a_code_off_a_stated_scale_is_offered_as_missing_and_the_weight_is_kept():
    exam = {"items": {"Paper": {"min": 1, "max": 6, "weight": 2}}}
    assert outcomes(beside(TO_SIX, 99), exam) == [6, 102]
    assert outcomes(beside(TO_SIX, 0), exam) == [6, 3]
    assert outcomes(beside(TO_SIX, 44), exam) == []


def test_a_percentage_among_points_is_asked_about():
    assert outcomes(beside(NEAR_55, 0.57)) == [56, 27.785, 55]
    assert outcomes(beside(NEAR_55, 0.57), {"items": {"essay": {"max": 100}}})[0] == 56
    assert outcomes(beside(NEAR_55, "57%")) == [56]


def test_a_rater_who_wrote_only_percentages_meant_100_by_1():
    marks = pd.concat([beside(NEAR_55, 1), frame("a Z 0.5; b Z 0.62; c Z 1")])
    composites = as_marked(analysed(marks, {"percentages": True}))
    assert [composites[who] for who in "abcx"] == [50, 62, 100, 28]


def test_a_mark_with_a_digit_too_many_is_asked_about():
    assert outcomes(beside(NEAR_55, 555)) == [55, 305]


@pytest.mark.parametrize("mark", [0, 1, 6, 12, 99, 100])
def test_a_real_mark_or_one_that_lost_a_digit_is_not_asked_about(mark):
    assert as_marked(analysed(beside(NEAR_55, mark)))["x"] == (55 + mark) / 2


def test_clean_marks_on_common_scales_never_stand_far_off():
    rng = np.random.default_rng(1)
    scales = (3, 1), (6, 1), (9, 1), (10, 0.5), (20, 0.5), (25, 1), (100, 1), (100, 5), (1, 0.05)
    for top, step in scales * 300:
        marks = rng.normal(rng.uniform(0.45, 0.7), rng.uniform(0.08, 0.22), rng.integers(3, 200))
        distinct = np.unique((marks.clip(0, 1) * top / step).round() * step, return_counts=True)
        assert not far_above(*distinct).any() and not fractions(*distinct).any(), distinct


def test_missing_codes_are_numbers_or_text_however_they_are_typed():
    marks = frame("a P 4; a Q 99.0; b P x; b Q 3; c P 99; c Q -1; d P 9,5; d Q 99,0")
    report = analysed(marks, {"missing_codes": [99.0, "X", "-1"]})
    assert as_marked(report) == {"a": 4, "b": 3, "c": None, "d": 9.5}
    assert "Left out 5 marks" in finding_texts(report, "missing-codes")
    assert exam_settings(report.analysis.stated)["missing_codes"] == ["99", "X", "-1"]


@pytest.mark.parametrize("typed", ["3o", "\uff13\uff0e\uff15", "\u0664", "½"])
def test_a_cell_with_a_digit_of_any_script_is_not_offered_as_a_missing_code(typed):
    assert outcomes(beside(TO_SIX, typed)) == []


def test_a_code_on_one_item_may_be_a_mark_on_another():
    marks = pd.concat([beside(TO_SIX, 99).assign(item="A"), beside(NEAR_55, 99).assign(item="B")])
    assert outcomes(marks) == [3 + 77, 3 + 55, 51 + 77]


def test_a_code_among_objective_scores_is_asked_about():
    marks = beside(TO_SIX).assign(objective=[*NEAR_55, 999])
    assert outcomes(marks) == [None, 1002]
    assert outcomes(marks, {"objective": {"max": 100}}) == [None]
    assert outcomes(marks.assign(objective=[*NEAR_55, -1])) == [None, 2]
    assert as_marked(analysed(marks.assign(objective=[*range(14), -1])))["x"] == 2


def test_the_questions_about_cells_come_together():
    marks = beside(TO_SIX, 99, "X", -1)
    marks.loc[len(marks)] = "e1", "e1", "6"
    exam = parse_exam({})
    questions = problems_of(marks)
    assert len(questions) == 4
    for question in questions:
        exam = with_settings(exam, question.answers[0].settings)
    composites = as_marked(analysed(marks, exam))
    assert (composites["x"], composites["e1"]) == (3, 4)


def lettered(*letters):
    return long_form([f"e{n}" for n in range(len(letters))], "P", letters)


def test_letters_forgive_case_and_spaces():
    exam = {"letters": {"A": 18, "B+": 15, "B-": 13, "AB": 16.5, "Very good": 17, "1": 20}}
    report = analysed(lettered("a", "B +", "b−", "AB", "very  Good", "1.0", "abs"), exam)
    assert list(as_marked(report).values()) == [18, 15, 13, 16.5, 17, 20, None]


@pytest.mark.parametrize(
    ("letters", "points"),
    [
        (("B", "a", "D", "E"), [4, 5, 2, 1]),
        (("B", "A", "D", "F"), [3, 4, 1, 0]),
        (("C+", "C-", "D+", "E+"), [9, 7, 6, 3]),
        (("Merit", "fail", "Distinction", "Pass"), [2, 0, 3, 1]),
        (("M", "P", "D", "P"), [1, 0, 2, 0]),
        (("Level 4", "Level 2", "level 7"), [4, 2, 7]),
        (("B2", "A2", "C1"), [1, 0, 2]),
        (("AB", "BC", "A", "B"), [2, 0, 3, 1]),
    ],
)
def test_letters_in_an_evident_order_are_offered_in_it(letters, points):
    (question,) = problems_of(lettered(*letters))
    report = analysed(lettered(*letters), question.answers[0].settings)
    assert list(as_marked(report).values()) == points


def test_no_scale_is_guessed_for_other_words_or_for_a_letter_that_was_left_out():
    (question,) = problems_of(lettered("red", "green", "amber"))
    assert (question.letters, question.answers) == (("red", "green", "amber"), ())
    (question,) = problems_of(lettered("A", "B", "B-"), {"letters": {"A": 9, "B": 6}})
    assert (question.letters, question.answers) == (("B-",), ())


def test_a_code_among_letters_has_a_question_of_its_own():
    letters, code = problems_of(lettered("A", "B", "C", "X"))
    assert letters.letters == ("C", "B", "A")
    assert code.answers[0].settings == {"missing_codes": ["X"]}


def test_letters_that_contradict_each_other_or_the_codes_are_refused():
    assert "two values" in refusal(lettered("A"), {"letters": {"A": 1, "a": 2}})
    assert "no mark" in refusal(lettered("A"), {"letters": {"A": 1}, "missing_codes": ["a"]})


def peers(ids):
    """Groups of three, in which each gives themselves 20 and the others 11."""
    groups = [ids[n : n + 3] for n in range(0, len(ids), 3)]
    rows = [(e, r, 20 if e == r else 11) for group in groups for e in group for r in group]
    return pd.DataFrame(rows, columns=["examinee", "rater", "score"])


@pytest.mark.parametrize(
    "ids",
    [["x", *"abcde"], ["x", "Bo", "Cy"], ["x", *map(str, range(1, 9))], ["x", "4101", "4102"]],
)
def test_self_marks_are_asked_about(ids):
    assert outcomes(peers(ids)) == [11, 14]


def test_a_self_mark_is_found_by_the_examinees_name_but_not_by_their_supervisors():
    rows = "x Ann Ng Ann 9; x Ann Ng Ng 5; y Bo Li Li 4; y Bo Li Ann 6"
    marks = frame(rows, "examinee Name Supervisor rater score")
    assert outcomes(marks, {"columns": {"Name": "detail", "Supervisor": "detail"}}) == [5, 7]


def test_self_marks_beside_a_tutors_are_found_though_ids_run_from_1():
    marks = frame("; ".join(f"{n} Tutor 5; {n} {n} 9" for n in range(1, 5)) + "; 5 Tutor 4")
    assert len(problems_of(marks)) == 1
    assert set(as_marked(analysed(marks, {"self_marks": "ignore"})).values()) == {4, 5}


@pytest.mark.parametrize(("first", "raters"), [(1, 3), (1, 10), (1, 30), (101, 5)])
def test_raters_and_examinees_who_are_only_numbered_alike_get_no_question(first, raters):
    essay = np.repeat(np.arange(60), 2)
    marks = long_form(first + essay, first + (essay + np.tile([0, 1], 60)) % raters, essay % 7)
    assert analysed(marks).analysis.sitting.rating_count == 120


def test_no_finding_says_no_score_of_an_essay_that_is_graded():
    rows = "a P 72 live; a Q 66 live; a _ absent agreed; b P 50 live; b Q _ live; c P abs live"
    rows += "; c Q 40 live; d P absent live"
    report = analysed(frame(rows, "examinee rater score role").replace("_", ""))
    assert as_marked(report) == {"a": 69, "b": 50, "c": 40, "d": None}
    texts = [f["text"] for f in report.summary["findings"] if "no score" in f["text"]]
    assert texts == ["1 mark given as absent (Data frame 1, row 8): no score, and not 0."]
    assert '"a"' in finding_texts(report, "absent-but-marked")
    assert {"marks-blank", "marks-absent"} <= finding_codes(report)
