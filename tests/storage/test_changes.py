"""What an upload changed, against lists worked out by hand and by a plain count."""

from collections import Counter
from datetime import date

import numpy as np
import pandas as pd
import pytest

import raterboard
from raterboard.storage.changes import changes, snapshot
from raterboard.storage.review import approved
from tests.helpers import OUT_OF_TEN, OUTSIDE, frame, needs_outside_data, random_ratings

EXAM = OUT_OF_TEN | {"combine": "mean", "grades": {"labels": ["fail", "pass"], "cuts": [5]}}


def analysis(marks, exam=EXAM):
    return raterboard.analyse(marks, exam, "additive").analysis


def between(before, after, exam=EXAM):
    return changes(snapshot(analysis(before, exam)), analysis(after, exam))


def rows(table):
    return table.astype(object).where(table.notna(), "absent").to_numpy().tolist()


def test_each_kind_of_change():
    found = between(
        frame("a P 4; b P 6; c P 7; d P 8; e P absent; f Q 9"),
        frame("a P 6; b P 6; d P absent; e P 3; f Q 9; g Q 5; h Q absent"),
    )
    mark = ["essay", "P", "operational"]
    assert rows(found.added) == [
        ["g", "essay", "Q", "operational", 5],
        ["h", "essay", "", "", "absent"],
    ]
    assert rows(found.changed) == [
        ["a", *mark, 6, 4],
        ["d", *mark, "absent", 8],
        ["e", *mark, 3, "absent"],
    ]
    assert rows(found.removed) == [["c", *mark, 7]]
    assert sorted(rows(found.moved)) == [
        ["a", "fail", "pass", True],
        ["c", "pass", "", True],
        ["d", "pass", "", True],
    ]
    assert found.sentence == (
        "2 marks were added, 3 marks were changed and 1 mark was removed. 3 grades moved. "
        "2 examinees were graded for the first time."
    )


def test_duplicates_order_and_spelling_are_no_change():
    columns = "examinee item rater score"
    before = frame("a Essay Ng 4; b Essay Ng 6; c Essay Li 7", columns)
    after = frame("c essay LI 7; a essay ng 4; b essay ng 6; a essay ng 4", columns)
    assert between(before, after).sentence == "No mark that counts changed. No grade moved."


def test_objective_scores_and_deductions_are_marks():
    columns = "examinee rater score objective deduction"
    exam = EXAM | {"objective": {"weight": 1}, "columns": {"deduction": "deduction"}}
    before = frame("a P 4 2 0; b P 6 0 1; c P 3 3 1", columns)
    found = between(before, frame("a P 4 0 0; b P 6 0 0; c P 3 3 2", columns), exam)
    assert rows(found.changed) == [
        ["a", "objective", "", "", 0, 2],
        ["c", "deduction", "", "", 2, 1],
    ]
    assert rows(found.removed) == [["b", "deduction", "", "", 1]]
    assert found.moved["examinee"].tolist() == ["a", "c"]


def test_a_grade_that_only_the_adjustment_moved():
    exam = EXAM | {"policy": {"scheme": "additive"}}
    level = "; ".join(f"e{n} P {n % 6 + 2}; e{n} Q {n % 6 + 2}" for n in range(12))
    before = frame(f"{level}; alone P 5")
    kinder = frame("; ".join(f"k{n} P {n % 5 + 5}; k{n} Q {n % 5 + 1}" for n in range(30)))
    found = between(before, [before, kinder], exam)
    assert ["alone", "pass", "fail", False] in rows(found.moved)
    assert "with no change to the examinee's own marks" in found.sentence


def test_marks_for_released_grades_are_reported_once(saved):
    marks = frame("a P 4; b P 6")
    path = saved(approved(analysis(marks), "The chair", date(2026, 7, 1)))
    late = frame("a P 7; b P 6; c P 5")
    found = between(path, [path, late], None)
    assert rows(found.set_aside) == [["a", "essay", "P", "operational", 7]]
    assert (len(found.added), len(found.changed), len(found.moved)) == (1, 0, 0)
    assert "1 mark was set aside" in found.sentence
    assert between([path, late], [path, late, frame("d P 1")], None).set_aside.empty


@pytest.mark.parametrize("seed", range(4))
def test_the_changes_turn_the_old_marks_into_the_new_with_none_to_spare(seed):
    rng = np.random.default_rng(seed)
    # A pooled code may mark one essay several times.
    before, after = (random_ratings(rng).replace({"r1": "r0", "r2": "r0"}) for _ in range(2))
    after = pd.concat([before[:60], after[after["examinee"] > "e4"]]).sample(frac=1, random_state=0)
    after = after[~after.duplicated(["examinee", "rater"]) | (after["rater"] == "r0")]
    found = between(before, after, EXAM | {"pooled_raters": ["r0"]})

    def tally(table, score="score"):
        return Counter(zip(table["examinee"], table["rater"], table[score], strict=True))

    assert tally(found.added) + tally(found.changed) == tally(after) - tally(before)
    assert tally(found.removed) + tally(found.changed, "was") == tally(before) - tally(after)


@needs_outside_data
def test_a_second_days_export_has_six_corrected_marks():
    week = OUTSIDE / "inputs" / "week"
    found = between(week / "export_day1.csv", week / "export_day2.csv", week / "exam.toml")
    assert (len(found.changed), len(found.removed)) == (6, 0)
