from datetime import date
from decimal import Decimal

import pytest

from raterboard.core.exam import Exam, Policy
from raterboard.report.setting_names import setting_changes
from raterboard.workspace import signing
from tests.workspace.working import Worker

MARKS = "examinee,rater,score\n" + "".join(
    f"e{n},P,{n % 7 + 2}\ne{n},Q,{n % 7 + n % 3}\n" for n in range(14)
)
EXAM = '[items.essay]\nmax = 10\n[grades]\nlabels = ["fail", "pass"]\ncuts = [5]\n'
WHY = "P was clearly lenient."


@pytest.fixture
def clerk():
    worker = Worker().upload(marks_csv=MARKS, exam_toml=EXAM)
    return worker.amend(policy={"scheme": "additive", "reason": WHY})


def test_a_reason_and_a_board_cause_no_new_fit(clerk):
    before = clerk.analysis
    after = clerk.amend(board="The senate", policy={"reason": "Another."}).analysis
    assert after.fit is before.fit
    assert (after.exam.board, after.exam.policy.reason) == ("The senate", "Another.")


@pytest.mark.parametrize(
    "change",
    [
        {"policy": {"scheme": "operational"}},
        {"policy": {"cap": 1}},
        {"policy": {"never_lower": True}},
        {"grades": {"keep_shares": True}},
    ],
)
def test_a_change_of_policy_clears_the_reason_and_the_history_says_so(clerk, change):
    assert clerk.amend(**change).analysis.exam.policy.reason == ""
    assert f'reason: cleared (was "{WHY}")' in clerk.history[-1]


def test_an_exam_file_keeps_the_reason_only_with_its_policy(clerk):
    assert clerk.upload(a_toml='name = "A"\n' + EXAM).work.exam.policy.reason == WHY
    policy = clerk.upload(b_toml=EXAM + "keep_shares = true").work.exam.policy
    assert policy == Policy("additive")


def test_the_reason_is_approved_with_the_grades_and_stays_out_of_next_times_settings(clerk):
    clerk.do(signing.approve, clerk.analysis, clerk.person, "The chair", date(2026, 7, 1))
    assert clerk.after_restart().analysis.exam.policy.reason == WHY
    assert clerk.view.results.for_next_time(clerk.work.exam).policy == Policy("additive")


def test_a_setting_that_goes_back_to_its_default_is_given_in_plain_words():
    before = Exam(policy=Policy("joint", cap=Decimal(2), never_lower=True))
    text = setting_changes(before, Exam())
    assert "grade: no (was yes)" in text and "cleared (was 2)" in text and "no adjustment" in text
