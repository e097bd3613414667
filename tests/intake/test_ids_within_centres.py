"""Ids that start again in each centre."""

import numpy as np
import pandas as pd

import raterboard
from tests.helpers import problems_of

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
