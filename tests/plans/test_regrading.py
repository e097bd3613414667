"""The grade after a re-mark that might come, against the grade after really adding it."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

import raterboard
from raterboard.plans.remarking.awarding import Awarding
from raterboard.plans.remarking.readings import readings_of
from raterboard.plans.remarking.regrading import Regrader
from raterboard.storage.review import approved
from raterboard.storage.review_file import review_bytes

EXAMINEES, CASES = 400, 2
JOINT = {"scheme": "joint"}
NEVER_LOWER = JOINT | {"never_lower": True}
RULES = {
    "as marked": {"grades": {"round_to": 1}},
    "summed": {"combine": "sum", "policy": JOINT | {"cap": 0.4}},
    "replaced": {"combine": "sum", "remarks": "replace", "policy": {"scheme": "nonlinear"}},
    "highest": {"combine": "highest", "low_is_good": True, "policy": NEVER_LOWER},
    "median": {"combine": "median", "policy": JOINT | {"only_clear": True}},
    "closest two": {"combine": "closest-two", "policy": JOINT},
    "never lower": {"policy": NEVER_LOWER, "grades": {"keep_shares": True}},
    "optional": {
        "choices": [{"items": ["A", "B", "C"], "best": 2}],
        "low_is_good": True,
        "policy": JOINT,
        "grades": {"cuts": [5, 8, 11, 14, 17], "round_to": 0.5},
    },
}


def sitting(seed):
    """A and B are criteria of one reading and C stands alone, with one to three marks each."""
    rng = np.random.default_rng(seed)
    ability, leniency = rng.normal(5.5, 2.2, EXAMINEES), np.linspace(-1.2, 1.2, 8)
    rows = [
        (f"e{e:03}", item, f"r{rater}", true + leniency[rater] + rng.normal(), "operational")
        for e, true in enumerate(ability)
        for items in ("AB", "C")
        for rater in rng.choice(8, rng.choice([1, 2, 2, 3]), replace=False)
        for item in items
    ]
    rows += [(f"e{e:03}", "A", "", ability[e], "agreed") for e in range(0, 40, 2)]
    rows += [(f"e{e:03}", "B", "", ability[e], "final") for e in range(0, 40, 3)]
    marks = pd.DataFrame(rows, columns=["examinee", "item", "rater", "score", "role"])
    code = marks["examinee"].str[1:].astype(int)
    marks = marks.assign(score=marks["score"].round().clip(0, 9), deduction=(code % 7 == 0) * 1.5)
    return marks[(code % 31 != 5) | (marks["item"] != "C")]


def exam_with(rules):
    times = 2 if rules.get("combine") == "sum" else 1
    grades = {"labels": list("123456"), "cuts": [times * cut for cut in (8, 12, 15.5, 19, 23)]}
    items = {name: {"max": 9, "weight": w} for name, w in zip("ABC", (1, 0.7, 1.5), strict=True)}
    stated = {"items": items, "low_is_good": False} | rules
    return stated | {"grades": grades | rules.get("grades", {})}


def check_against(analysis, grades_with):
    sitting, awarding = analysis.sitting, Awarding.of(analysis)
    readings, rng = (
        readings_of(analysis.fit.yardstick, analysis.grader, ()),
        np.random.default_rng(0),
    )
    assert [reading.names for reading in readings] == [["A", "B"], ["C"]]
    turns = np.array_split(rng.permutation(np.flatnonzero(awarding.can_move)), 2)
    expected, remarks = awarding.grade.copy(), []
    for case, (reading, who) in enumerate(zip(readings, turns, strict=True)):
        remarker = reading.remarkers.best_for(who)
        marks = rng.integers(0, 10, (len(reading.items), len(who), CASES)).astype(float)
        expected[who] = Regrader(awarding, who).grades(reading, remarker, marks)[:, case]
        script = {"examinee": sitting.examinees[who], "rater": reading.remarkers.names[remarker]}
        remarks += [
            pd.DataFrame(script | {"item": name, "score": own[:, case], "role": "remark"})[is_open]
            for name, own, is_open in zip(reading.names, marks, reading.is_open[who].T, strict=True)
        ]
    assert expected.tolist() == grades_with(pd.concat(remarks)).tolist()
    assert np.sum(expected != awarding.grade) > 30


@pytest.mark.parametrize("name", RULES)
def test_the_grade_foreseen_is_the_grade_awarded(name):
    marks, exam = sitting(list(RULES).index(name)), exam_with(RULES[name])
    scheme = exam.get("policy", JOINT)["scheme"]

    def analysed(*remarks):
        return raterboard.analyse([marks, *remarks], exam, scheme).analysis

    check_against(analysed(), lambda remarks: analysed(remarks).final.grade)


def test_after_approval_only_late_scripts_are_listed_and_under_the_frozen_shifts(tmp_path):
    marks, path = sitting(0), tmp_path / "sitting.raterboard"
    is_late = marks["examinee"] >= "e200"
    early = raterboard.analyse(marks[~is_late], exam_with({"policy": JOINT}), "joint")
    path.write_bytes(review_bytes(approved(early.analysis, "The chair", date(2026, 7, 1))))

    def analysed(*remarks):
        return raterboard.analyse([path, marks[is_late], *remarks], schemes="joint")

    report = analysed()
    assert report.remarks(EXAMINEES)["examinee"].min() >= "e200"
    assert report.summary["remedies"] is None
    check_against(report.analysis, lambda remarks: analysed(remarks).analysis.final.grade)
