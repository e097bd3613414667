"""Ids that start again in each centre."""

import numpy as np
import pandas as pd

import raterboard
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
