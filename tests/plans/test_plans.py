import io
from dataclasses import replace

import numpy as np
import openpyxl
import pytest

import raterboard
from raterboard.export.worksheets import worksheets
from raterboard.plans import links
from raterboard.plans.allocation import allocate
from raterboard.plans.remarking import marks_wanted
from raterboard.report import plans
from raterboard.simulate.marked_once import simulate
from raterboard.simulate.samples import SAMPLES, SCHOOLS
from tests.helpers import by_rater

EXAM = SAMPLES["schools"].exam
MARKS = simulate(replace(SCHOOLS, examinees=2400), 1).ratings


def filled_in(files, folder, score):
    for name, data in files.items():
        book = openpyxl.load_workbook(io.BytesIO(data))
        for *_, cell in book.active.iter_rows(min_row=4):
            cell.value = score
        book.save(folder / name)
    return [folder / name for name in files]


def test_nobody_re_marks_a_script_that_they_saw_and_final_marks_are_not_listed():
    first = raterboard.analyse(MARKS, EXAM, "joint").remarks(400)
    assert first["gain"].is_monotonic_decreasing
    assert first.merge(MARKS, on=["examinee", "rater"]).empty
    assert (first["rater"] != "").all()
    ruled = first.head(50)[["examinee", "rater"]].assign(score=4, role="final")
    second = raterboard.analyse([MARKS, ruled], EXAM, "joint").remarks(2400)
    assert not second["examinee"].isin(ruled["examinee"]).any()


def test_the_risk_is_that_of_the_policys_grade():
    adjusted = replace(EXAM, policy=replace(EXAM.policy, scheme="joint"))
    before, after = (
        raterboard.analyse(MARKS, exam, "joint").grades["risk"] for exam in (EXAM, adjusted)
    )
    assert after.mean() < before.mean()


def test_worksheets_come_back_as_re_marks_with_their_ids_as_typed(tmp_path):
    marks = MARKS.assign(examinee="=0" + MARKS["examinee"], rater="../<" + MARKS["rater"])
    before = raterboard.analyse(marks, EXAM, "joint")
    listing = before.remarks(60)
    files = worksheets(marks_wanted(before.analysis, 60), before.analysis.sitting)
    after = raterboard.analyse([marks, *filled_in(files, tmp_path, 9)], EXAM, "joint")
    changes = plans.effect_of_remarks(after.analysis).set_index("examinee").sort_index()
    assert changes.index.tolist() == sorted(listing["examinee"])
    assert (changes["score_now"] == (changes["score_before"] + 9) / 2).all()
    for report, column in ((before, "grade_before"), (after, "grade_now")):
        grades = report.final_grades.set_index("examinee")["grade"]
        assert changes[column].tolist() == grades[changes.index].tolist()


def test_repair_joins_groups_with_the_fewest_marks_and_buys_the_precision_it_says():
    marks = simulate(replace(SCHOOLS, examinees=2400, panels=4), 1).ratings
    analysis = raterboard.analyse(marks, EXAM, "additive").analysis
    repair = links.repair(analysis.fit.yardstick, analysis.sitting.items[0])
    assert repair.groups == 4
    assert repair.marks.merge(marks, on=["examinee", "rater"]).empty

    def with_first(count):
        return raterboard.analyse(
            [marks, repair.marks.head(count).assign(score=4)], EXAM, "additive"
        )

    assert with_first(3).summary["items"]["essay"]["linked_groups"] == 1
    mended = with_first(repair.scripts)
    phi = mended.analysis.fit.evidence.overlap["essay"].additive().phi
    worst = by_rater(mended, "additive", "se").max() / (phi / 2) ** 0.5
    assert worst == pytest.approx(repair.after[1], rel=0.05)
    assert repair.after[1] <= links.TARGET


@pytest.mark.parametrize(("percent", "twice"), [(0, 6), (10, 50), (100, 503)])
def test_an_allocation_is_even_and_links_everyone(percent, twice):
    plan = allocate(503, list("ABCDEFG"), percent, "essay").marks
    assert plan["role"].value_counts().to_dict() == {"operational": 503, "check": twice}
    assert not plan.duplicated(["examinee", "rater"]).any()
    assert np.ptp(plan["rater"].value_counts()) <= 2
    report = raterboard.analyse(plan.assign(score=np.arange(len(plan)) % 5 + 1), schemes="additive")
    assert report.summary["items"]["essay"]["linked_groups"] == 1
