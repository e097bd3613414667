"""Ids that start again in each centre."""

import numpy as np
import pandas as pd

import raterboard
from raterboard.intake.layout.words import LEVELS
from tests.helpers import as_marked, frame, problems_of

DETAILS = ("Surname", "Language", "Region")


def test_details_and_items_are_recognised_as_they_are_with_unique_ids():
    rng = np.random.default_rng(0)
    people = [
        (n, centre, rng.choice(["Welsh", "English"])) for centre in "NS" for n in range(1, 21)
    ]
    rows = [
        (n, item, rater, rng.integers(10), centre, f"Name {centre}{n}", language, centre * 2)
        for n, centre, language in people
        for item in ("Essay", "Report")
        for rater in ("Ann", "Bo")
    ]
    marks = pd.DataFrame(rows, columns=["examinee", "item", "rater", "score", "centre", *DETAILS])
    items = {"Essay": {"max": 9}, "Report": {"max": 9}}
    exam = {"ids_within_centres": True, "combine": "mean", "items": items}
    asked = problems_of(marks, exam | {"ids_within_centres": False})
    assert {"ids_within_centres": True} in [a.settings for each in asked for a in each.answers]
    assert not any("tell apart" in each.remedy for each in asked)
    grades = raterboard.analyse(marks, exam, "additive").final_grades
    assert len(grades) == 40 and set(DETAILS) <= set(grades)
    assert dict(zip(grades["Surname"], grades["Language"], strict=True)) == {
        f"Name {centre}{n}": language for n, centre, language in people
    }


def test_points_under_an_id_that_lacks_its_centre_make_no_further_examinee():
    exam, columns = {"ids_within_centres": True}, "examinee centre rater score"
    marks = frame("1 N P 4; 1 S P 8; 2 S P 9", columns)
    for more in frame("1 _ Q 6", columns).replace("_", ""), frame("2 3", "examinee deduction"):
        (fault,) = problems_of([marks, more], exam)
        assert fault.place.startswith("Data frame 2, row 1, column examinee")

    rest = frame("1 Q 6 live; 9 Q 7 live; 2 Q 5 seed", "examinee rater score role")
    rest.loc[0, "examinee"] = "N / 1"
    report = raterboard.analyse([marks, rest], exam, "additive")
    assert as_marked(report) == {"N / 1": 5, "S / 1": 8, "S / 2": 9, "9": 7}


def test_a_centre_in_another_case_is_the_same_centre():
    marks = frame(
        "1 North P 5; 1 north Q 7; 1 South P 3; 2 North Q 4", "examinee centre rater score"
    )
    report = raterboard.analyse(marks, {"ids_within_centres": True, "combine": "mean"}, "additive")
    assert as_marked(report) == {f"North{LEVELS}1": 6, f"North{LEVELS}2": 4, f"South{LEVELS}1": 3}


def test_a_self_mark_is_found_by_the_id_as_it_was_typed():
    rows = "ann N ann 9; ann N bob 5; bob N ann 6; ann S cy 4"
    marks, exam = frame(rows, "examinee centre rater score"), {"ids_within_centres": True}
    assert "The rater is the examinee, in 1 rating" in problems_of(marks, exam)[0].cause


def test_a_rater_numbered_like_an_examinee_in_every_centre_gave_no_self_marks():
    rows = "; ".join(f"{n} {centre} {n % 4 + n // 9} 5" for centre in "NSEW" for n in range(1, 30))
    marks = frame(rows, "examinee centre rater score")
    report = raterboard.analyse(marks, {"ids_within_centres": True}, "additive")
    assert report.summary["ratings"] == len(marks)


def test_rows_of_totals_are_not_counted_as_an_item():
    scores = np.random.default_rng(0).integers(1, 10, (40, 3))
    rows = [
        (n % 20, "NS"[n // 20], item, "PQ"[n % 2], score)
        for n, own in enumerate(scores)
        for item, score in zip(["Q1", "Q2", "Q3", "Total"], [*own, own.sum()], strict=True)
    ]
    marks = pd.DataFrame(rows, columns=["examinee", "centre", "item", "rater", "score"])
    report = raterboard.analyse(marks, {"ids_within_centres": True}, "additive")
    assert list(as_marked(report).values()) == scores.sum(axis=1).tolist()


def test_a_full_stop_in_a_centre_or_the_centre_in_an_id_makes_no_further_examinee():
    rows = "1 St.Anne P 5; 1 StAnne Q 7; 1 StAnne R 6; 1 1.1 P 3; 1 11 P 4; 1 11 Q 6"
    marks = frame(rows, "examinee centre rater score").astype(str)
    marks.loc[5, "examinee"] = "11 / 1"
    report = raterboard.analyse(marks, {"ids_within_centres": True, "combine": "mean"}, "additive")
    assert as_marked(report) == {"StAnne / 1": 6, "1.1 / 1": 3, "11 / 1": 5}
