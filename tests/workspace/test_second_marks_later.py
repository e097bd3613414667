"""Second marks with no role, where some of the marks are in a saved review or are approved."""

import pandas as pd
import pytest

import raterboard
from raterboard.intake.exam_file import parse_exam
from raterboard.storage.review import review_of
from raterboard.storage.review_file import review_bytes
from raterboard.storage.store.opening import open_store
from raterboard.workspace import signing
from tests.helpers import as_marked, finding_codes, problems_of
from tests.workspace.test_late_marks import DAY, GRADES, approved_under, in_centres, with_late
from tests.workspace.working import Worker

UNGRADED = {"items": {"essay": {"max": 20}}}
EXAM = UNGRADED | GRADES
MARKS = in_centres(303)  # every third essay is marked twice
FIRST = MARKS.drop_duplicates("examinee")
SECOND = MARKS.drop(FIRST.index)
TWICE = MARKS[(MARKS["examinee"] % 3 == 0) & (MARKS["examinee"] < 300)]
LATE = pd.DataFrame({"examinee": [900, 900, 901], "rater": [1, 2, 1], "score": [8, 12, 7]})


@pytest.fixture
def saved(tmp_path):
    def save(analysis):
        (path := tmp_path / "saved.raterboard").write_bytes(review_bytes(review_of(analysis)))
        return path

    return save


def analysed(marks, exam):
    return raterboard.analyse(marks, exam, "additive")


@pytest.mark.parametrize("seconds_come_later", [False, True])
def test_a_review_is_asked_about_and_answered_as_its_files_would_be(seconds_come_later, saved):
    if seconds_come_later:
        inputs = [saved(analysed(FIRST, EXAM).analysis), SECOND]
    else:
        inputs = [saved(analysed(MARKS, UNGRADED).analysis)]
    (question,) = problems_of(inputs, EXAM)
    by_answer = [as_marked(analysed(inputs, EXAM | each.settings)) for each in question.answers]
    scores = MARKS.groupby(MARKS["examinee"].astype(str))["score"]
    assert by_answer == [scores.mean().to_dict(), scores.first().to_dict()]


def test_checks_that_were_saved_as_such_stay_checks_with_a_warning(saved):
    review = saved(analysed(MARKS, EXAM | {"second_marks": "check"}).analysis)
    changed = analysed(review, EXAM | {"combine": "mean"})
    for report in changed, analysed(saved(changed.analysis), None):
        assert "rules-overturned" in finding_codes(report)


def test_first_marks_that_have_a_role_do_not_make_the_second_ones_count():
    inputs = [FIRST.assign(role="operational"), SECOND]
    (question,) = problems_of(inputs, EXAM)
    by_answer = [as_marked(analysed(inputs, EXAM | each.settings)) for each in question.answers]
    scores = MARKS.groupby(MARKS["examinee"].astype(str))["score"]
    assert by_answer == [scores.mean().to_dict(), scores.first().to_dict()]


@pytest.mark.parametrize("in_a_review", [False, True])
@pytest.mark.parametrize("rule", [{"second_marks": "check"}, {"repeats": "last"}])
def test_a_newer_export_keeps_the_older_ones_turn(rule, in_a_review, tmp_path):
    later = SECOND if "second_marks" in rule else FIRST[:9].assign(score=20)
    clerk = Worker().upload(first_csv=FIRST[:-2].to_csv(index=False)).amend(**UNGRADED)
    with_late(clerk.amend(repeats="last"), later[later["examinee"] < 300])
    if in_a_review:
        data = review_bytes(review_of(clerk.analysis))
        clerk = Worker(open_store(tmp_path)).upload(saved_raterboard=data)
    expected = as_marked(clerk.amend(**rule).report)
    for export in FIRST[:-1], FIRST:
        clerk.upload(first_csv=export.to_csv(index=False))
        if clerk.question:
            assert clerk.answer("replace").analysis
        now = as_marked(clerk.after_restart().report)
        assert len(now) == len(export) and now.items() >= expected.items()


def test_late_second_marks_count_unasked_where_the_approved_ones_did():
    clerk = with_late(approved_under(parse_exam(EXAM), TWICE)[0], LATE)
    assert (as_marked(clerk.report)["900"], as_marked(clerk.report)["901"]) == (10, 7)
    assert "rules-overturned" not in finding_codes(clerk.report)


def test_calling_them_checks_changes_no_approved_mark_until_the_approval_is_withdrawn():
    clerk, before = approved_under(parse_exam(EXAM), TWICE)
    with_late(clerk, LATE).amend(second_marks="check")
    assert as_marked(clerk.report) == as_marked(before) | {"900": 8, "901": 7}
    clerk.do(signing.release_late, clerk.analysis)
    assert "rules-overturned" in finding_codes(clerk.report)
    clerk.do(signing.withdraw, "They were all checks.")
    assert "rules-overturned" not in finding_codes(clerk.report)
    assert as_marked(clerk.report)["0"] == TWICE["score"].iloc[0]


def test_they_are_asked_about_where_the_approved_essays_were_marked_once(saved):
    clerk = Worker().upload(marks_csv=FIRST.to_csv(index=False)).amend(**EXAM)
    clerk.do(signing.approve, clerk.analysis, clerk.person, "The chair", DAY)
    inputs = [saved(clerk.analysis), LATE[:2]]
    (question,) = problems_of(inputs, None)
    answered = [analysed(inputs, each.settings) for each in question.answers]
    assert [as_marked(report)["900"] for report in answered] == [10, 8]
