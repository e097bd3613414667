from dataclasses import replace

import pytest

import raterboard
from raterboard.intake.exam_file import exam_toml, parse_exam, read_exam, with_settings
from raterboard.intake.files import File
from raterboard.storage.review import review_of
from raterboard.storage.review_file import review_bytes
from tests.helpers import OUTSIDE, by_rater, finding_codes, frame, needs_outside_data

MARKS = frame("a P 4; a Q 5; b P 2; b Q 1")
PARTS = frame("a A P 18; a B P 12; b A P 6; b B P 5", "examinee item rater score")


def exam(cuts, labels="w x y z", **item):
    grades = {"labels": labels.split()[: len(cuts) + 1], "cuts": cuts}
    return {"items": {"essay": {"max": 100} | item}, "grades": grades, "combine": "mean"}


def question(marks, settings):
    with pytest.raises(raterboard.InputError) as caught:
        raterboard.analyse(marks, settings)
    (problem,) = caught.value.problems
    assert all(str(answer) in str(problem) for answer in problem.answers)
    assert ("To accept every likely answer" in str(caught.value)) == bool(problem.likely)
    return problem


def answered(marks, settings, choice=0):
    amended = with_settings(
        parse_exam(settings), question(marks, settings).answers[choice].settings
    )
    # As next time, from the file.
    return raterboard.analyse(marks, read_exam(File("exam.toml", exam_toml(amended).encode())))


@pytest.mark.parametrize(
    ("settings", "words", "cuts", "composite"),
    [
        (exam([40, 700]), "reach the cut of 700. A cut may have a digit", [40, 70], 4.5),
        (exam([40, 70], weight=100), "The weights look like percentages", [40, 70], 4.5),
        (exam([2, 4], min=1, max=5, weight=100), "100% is a weight of 1", [2, 4], 4.5),
        (exam([40, 70], max=20), "The cuts look like percentages", [8, 14], 4.5),
        (exam([0.4, 0.7]), "The cuts look like shares", [40, 70], 4.5),
        (exam([6, 8], max=5), "for the sum of each essay's marks", [6, 8], 9),
    ],
)  # fmt: skip
def test_a_cut_off_the_scale_is_questioned_and_the_first_answer_mends_it(
    settings, words, cuts, composite
):
    assert words in question(MARKS, settings).cause
    report = answered(MARKS, settings)
    assert report.summary["cuts"]["operational"] == cuts
    assert report.final_grades["composite"][0] == composite


def test_weights_that_make_a_hundred_are_questioned_only_if_the_cuts_do_not_suit_them():
    items = {"A": {"max": 20, "weight": 60}, "B": {"max": 20, "weight": 40}}
    assert "a weight of 3" in question(PARTS, exam([40, 70]) | {"items": items}).cause
    assert answered(PARTS, exam([10]) | {"items": items}).final_grades["composite"][0] == 15.6
    raterboard.analyse(PARTS, exam([800, 1400]) | {"items": items})


def test_the_scale_allows_for_optional_items_sums_and_rounding():
    optional = {"items": {"A": {"max": 20}, "B": {"max": 20}}}
    optional["choices"] = [{"items": ["A", "B"], "best": 1}]
    assert "from 0 to 20" in question(PARTS, exam([21]) | optional).cause
    raterboard.analyse(PARTS, exam([20]) | optional)
    raterboard.analyse(MARKS, exam([10], max=5) | {"combine": "sum"})
    rounded = exam([10], max=9.5)
    raterboard.analyse(MARKS, rounded | {"grades": rounded["grades"] | {"round_to": 1}})
    assert "none can fall below the cut of 1." in question(MARKS, exam([1, 3], min=1, max=5)).cause


def test_confirmed_cuts_are_not_questioned_until_they_change():
    confirmed = answered(MARKS, exam([40, 700]), -1).analysis.stated
    assert confirmed.grades.cuts == (40, 700)
    assert "800" in question(MARKS, with_settings(confirmed, {"grades": {"cuts": [40, 800]}})).cause


@pytest.mark.parametrize(
    "labels",
    [
        "merit pass fail",
        "1 2 5(Fail)",
        "A B F",
        "First 2:1 2:2",
        "pass fail absent",
        "gut x ungenügend",
    ],
)
def test_grades_that_run_from_best_to_worst_are_questioned(labels):
    settings = exam([2, 4], labels, min=1, max=5)
    assert question(MARKS, settings).remedy == "Are low marks good?"
    reports = [answered(MARKS, settings, choice) for choice in range(3)]
    assert [report.summary["low_is_good"] for report in reports] == [True, False, False]
    best, _, worst = labels.split()
    assert [report.final_grades["grade"][0] for report in reports] == [worst, best, worst]


@pytest.mark.parametrize(
    "labels",
    ["fail pass merit", "absent fail pass", "U G F", "1 2 3", "A1 A2 B1", "A B C", "F B A"],
)
def test_grades_that_may_well_rise_are_not(labels):
    raterboard.analyse(MARKS, exam([2, 4], labels, max=5))


def test_letters_from_a_are_questioned_once_no_grade_may_be_lowered():
    settings = exam([2, 4], "A B C", max=5) | {"policy": {"never_lower": True}}
    assert "best to worst" in question(MARKS, settings).cause


def test_a_fail_for_the_best_marks_is_warned_of():
    report = raterboard.analyse(MARKS, exam([3], "fail pass", max=5) | {"low_is_good": True})
    assert report.summary["findings"][0]["code"] == "settings-doubtful"


def test_a_saved_review_is_warned_and_not_asked(tmp_path):
    review = review_of(raterboard.analyse(MARKS, exam([40])).analysis)
    path = tmp_path / "old.raterboard"
    for settings in (exam([700]), exam([40], "pass fail")):
        path.write_bytes(review_bytes(replace(review, exam=parse_exam(settings))))
        assert "settings-doubtful" in finding_codes(raterboard.analyse([path, frame("c P 3")]))
    assert "800" in question(path, exam([800])).cause


@needs_outside_data
def test_one_is_best():
    marks, settings = (OUTSIDE / f"inputs/misread/one_is_best.{end}" for end in ("csv", "toml"))
    stated = read_exam(File.at(settings))
    report = raterboard.analyse(
        marks, with_settings(stated, question(marks, stated).answers[0].settings)
    )
    assert by_rater(report, "joint", "reading")["Alder"] == "Lenient"
    rank = report.final_grades[["as_marked", "grade"]].map(stated.grades.labels.index)
    assert (rank["grade"] <= rank["as_marked"]).all()
    assert (report.final_grades["basis"] == "not lowered").sum() == 3
