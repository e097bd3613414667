"""A newer export never brings a saved review's examinees in a second time."""

import numpy as np
import pandas as pd
import pytest

import raterboard
from raterboard.intake.exam_file import parse_exam
from raterboard.storage.review import review_of
from raterboard.storage.review_file import review_bytes
from raterboard.workspace import signing
from tests.helpers import problems_of
from tests.workspace.test_late_marks import DAY, OUT_OF_20, approved_under, in_centres, with_late
from tests.workspace.working import Worker

MARKS = in_centres(303)
EARLY, LATE = MARKS[MARKS["examinee"] < 300], MARKS[MARKS["examinee"] >= 300]


def approved(within_centres=False, marks=EARLY):
    return approved_under(parse_exam(OUT_OF_20 | {"ids_within_centres": within_centres}), marks)[0]


def counts(clerk):
    return clerk.report.summary["examinees"], clerk.report.summary["final_grades"]["late"]


def causes(clerk):
    return [problem.cause for problem in clerk.view.results.problems]


@pytest.mark.parametrize("what", ["centre", "grade"])
def test_a_changed_centre_or_awarded_grade_is_set_aside(what):
    marks = MARKS.assign(grade="pass")
    clerk = approved(marks=marks[marks["examinee"] < 300])
    changed = {"centre": "South", "grade": "fail"}[what]
    with_late(clerk, marks.assign(**{what: marks[what].mask(marks["examinee"] == 6, changed)}))
    for _ in "before the release", "after it":
        assert clerk.report.summary["examinees"] == 303
        assert (
            clerk.analysis.marks.details.loc["6", what] == marks[what][marks["examinee"] == 6].max()
        )
        said = [f.text for f in clerk.analysis.findings if f.code == "after-approval"]
        assert any(what in text and 'examinee "6"' in text for text in said)
        if clerk.analysis.final.counts.late:
            clerk.do(signing.release_late, clerk.analysis)
    clerk.do(signing.withdraw, "To mend it.")
    assert clerk.report.summary["examinees"] == 303


def test_a_late_centre_that_uses_approved_ids_is_asked_about_and_then_graded():
    east = LATE.assign(examinee=LATE["examinee"] - 300, centre="East", rater=LATE["rater"] + 10)
    clerk = approved()
    before = clerk.report.final_grades
    with_late(clerk, pd.concat([EARLY, east]))
    (question,) = clerk.view.results.problems
    clerk.amend(**question.answers[0].settings)
    assert counts(clerk) == (303, 3)
    grades = clerk.report.final_grades.set_index("examinee")["grade"]
    assert grades[before["examinee"]].tolist() == before["grade"].tolist()
    assert {"East / 0", "East / 1", "East / 2"} < set(grades.index)

    clerk.do(signing.release_late, clerk.analysis)
    with_late(clerk, pd.concat([east, MARKS]), "newest_csv")
    assert counts(clerk) == (306, 3)


@pytest.mark.parametrize("was_within", [False, True])
@pytest.mark.parametrize("centres", [("North", "South"), ("Wales / North", "South")])
def test_saying_the_opposite_of_ids_later_renames_nobody(was_within, centres):
    marks = MARKS.replace({"centre": dict(zip(("North", "South"), centres, strict=True))})
    clerk = approved(was_within, marks[marks["examinee"] < 300])
    clerk.amend(ids_within_centres=not was_within)
    assert counts(with_late(clerk, marks.assign(centre=marks["centre"].str.upper()))) == (303, 3)


@pytest.mark.parametrize("was_within", [False, True])
def test_nor_does_it_in_a_review_that_is_not_approved(was_within, tmp_path):
    first = raterboard.analyse(EARLY, OUT_OF_20 | {"ids_within_centres": was_within}, "additive")
    (path := tmp_path / "saved.raterboard").write_bytes(review_bytes(review_of(first.analysis)))
    exam = OUT_OF_20 | {"ids_within_centres": not was_within}
    summary = raterboard.analyse([path, MARKS], exam, "additive").summary
    assert (summary["examinees"], summary["ratings"]) == (303, len(MARKS))


def test_late_marks_with_no_centre_make_no_second_examinee():
    clerk = with_late(approved(True), MARKS.tail(8).drop(columns="centre"))
    assert causes(clerk) == ["This id is used within a centre, but the row names no centre."]


def test_nor_does_a_centre_for_an_id_that_was_saved_with_none(tmp_path):
    first = raterboard.analyse(EARLY.drop(columns="centre"), OUT_OF_20, "additive")
    (path := tmp_path / "saved.raterboard").write_bytes(review_bytes(review_of(first.analysis)))
    (problem,) = problems_of([path, MARKS], OUT_OF_20 | {"ids_within_centres": True})
    assert "may be the same examinee" in problem.cause and len(problem.cells) == len(EARLY)
    assert raterboard.analyse([path, MARKS], OUT_OF_20, "additive").summary["examinees"] == 303


NUMBERED_AGAIN = MARKS.assign(examinee=MARKS["examinee"] // 2)  # in each of the two centres


@pytest.mark.parametrize("change", ["one moves", "one is renamed", "all are renamed"])
def test_an_examinee_who_is_listed_under_another_centre_is_graded_once(change):
    clerk = approved(True, NUMBERED_AGAIN[MARKS["examinee"] < 300])
    centre = {
        "one moves": MARKS["centre"].mask(MARKS["examinee"] == 6, "East"),
        "one is renamed": MARKS["centre"].replace("North", "North High"),
        "all are renamed": MARKS["centre"].map({"North": "1001", "South": "1002"}),
    }[change]
    with_late(clerk, NUMBERED_AGAIN.assign(centre=centre))
    assert counts(clerk) == (303, 3)
    assert any("Another centre was set aside" in f.text for f in clerk.analysis.findings)
    clerk.do(signing.withdraw, "To mend the centres.")
    (clash,) = clerk.view.results.problems
    assert "more than one centre" in clash.cause and not clash.answers


@pytest.mark.parametrize("with_the_rest", [False, True])
def test_a_late_centre_whose_marks_match_others_by_chance_is_graded(with_the_rest):
    scores = np.random.default_rng(1).integers(8, 12, 31 * 12)
    rows = np.arange(len(scores))
    marks = pd.DataFrame({"examinee": rows % 12, "centre": rows // 12, "rater": "P"})
    marks, is_late = marks.assign(score=scores), rows >= 30 * 12
    clerk = Worker().upload(marks_csv=marks[~is_late].to_csv(index=False))
    clerk.amend(**OUT_OF_20, ids_within_centres=True)
    clerk.do(signing.approve, clerk.analysis, clerk.person, "The chair", DAY)
    assert counts(with_late(clerk, marks if with_the_rest else marks[is_late])) == (372, 12)


def test_an_exam_file_for_late_scripts_leaves_their_ids_alone():
    clerk = approved(True).amend(columns={"Site": "centre"})
    with_late(clerk, LATE.rename(columns={"centre": "Site"})).upload(
        exam_toml='dates = "day first"'
    )
    assert "North / 300" in set(clerk.report.final_grades["examinee"])


def test_an_id_that_only_one_centre_uses_needs_no_centre_where_it_was_saved_with_none():
    east = pd.DataFrame({"examinee": [0], "rater": [1], "score": [5], "centre": "East"})
    clerk = with_late(approved().amend(ids_within_centres=True), east)
    remark = pd.DataFrame(
        {"examinee": ["North / 0", "2"], "rater": 3, "score": 9, "role": "remark"}
    )
    assert counts(with_late(clerk, remark, "remarks_csv")) == (301, 1)
    with_late(clerk, remark.assign(examinee=["0", "4"], rater=4), "more_csv")
    assert causes(clerk) == ["This id is used within a centre, but the row names no centre."]
