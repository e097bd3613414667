"""The history, the second signature, the approval, and who may do what."""

from datetime import date

import pytest

import raterboard
from raterboard import InputError
from raterboard.core.decisions import Title
from raterboard.core.work import silently
from raterboard.export.paper import report_pdf
from raterboard.report import across
from raterboard.storage.review import review_of
from raterboard.storage.review_file import review_bytes
from raterboard.storage.store.people import Access
from raterboard.storage.store.work import State
from raterboard.workspace import edits, signing
from raterboard.workspace.workspace import NeedsRoom
from tests.dashboard.driver import GRADED, MARKS
from tests.helpers import pdf_text
from tests.workspace.working import CHAIR, CLERK, OUTSIDER, Worker

DAY = date(2026, 7, 1)
LATE = "examinee,rater,score\n030,P,9\n"


def shared(access=Access.READ):
    clerk = Worker(person=CLERK).upload(marks_csv=MARKS, exam_toml=GRADED)
    clerk.workspace.share("chair@example.org", access, CLERK)
    return clerk, clerk.joined_by(CHAIR)


def reviewed(by):
    return by.do(signing.review, by.analysis, by.person, "Anyone", "I checked the fails.")


def approved(by):
    return by.do(signing.approve, by.analysis, by.person, "Anyone", DAY)


def test_the_record_says_who_changed_what_and_who_signed():
    clerk, chair = shared(Access.EDIT)
    clerk.amend(grades={"cuts": [6]}, policy={"scheme": "additive"})
    clerk.do(signing.override, clerk.analysis, "003", "pass", "Illness")
    approved(reviewed(chair))
    decisions = clerk.after_restart().analysis.decisions
    assert [(event.kind, event.who) for event in decisions.history[-6:]] == [
        *((kind, "The clerk") for kind in ("sharing", "settings", "policy", "overrides")),
        *((kind, "The chair") for kind in ("review", "approval")),
    ]
    assert decisions.second_signature.fingerprint == decisions.approval.fingerprint
    text = pdf_text(report_pdf(clerk.analysis))
    for words in (
        "Prepared by The clerk.",
        "Reviewed by The chair",
        "Approved by The chair",
        decisions.approval.fingerprint,
        "Cuts: 6 (was 5)",
    ):
        assert words in text


def test_nobody_reviews_what_they_prepared_or_had_a_hand_in():
    clerk, chair = shared(Access.EDIT)
    chair.amend(grades={"cuts": [6]})
    for user in clerk, chair:
        with pytest.raises(InputError, match="someone else's"):
            reviewed(user)


@pytest.mark.parametrize(
    "change",
    [
        lambda user: user.upload(late_csv=LATE),
        lambda user: user.upload(exam_toml=f'name = "Other"\n{GRADED}'),
        lambda user: user.amend(tolerance=2),
        lambda user: user.amend(policy={"scheme": "additive"}),
        lambda user: user.do(signing.override, user.analysis, "003", "pass", "Illness"),
        lambda user: user.do(edits.undo),
    ],
)
def test_any_later_change_voids_a_review(change):
    clerk, chair = shared()
    assert reviewed(chair).work.state is State.UNDER_REVIEW
    change(clerk)
    assert (clerk.work.decisions.second_signature, clerk.work.state) == (None, State.MARKING)
    assert "That change voided the review by The chair." in clerk.history


def test_a_saved_review_carries_the_sitting_and_loses_its_signature_to_any_change(tmp_path):
    clerk, chair = shared()
    reviewed(chair)
    clerk.do(edits.rename, Title("Paper 1", "History", "2026"))
    saved = review_bytes(review_of(clerk.analysis))
    copy = Worker().upload(saved_raterboard=saved)
    assert (copy.work.title, copy.work.state) == (clerk.work.title, State.UNDER_REVIEW)
    assert copy.view.kept.history[:-1] == clerk.view.kept.history
    with_more = Worker().upload(saved_raterboard=saved, late_csv=LATE)
    assert with_more.analysis.decisions.second_signature is None

    (path := tmp_path / "saved.raterboard").write_bytes(saved)
    assert raterboard.analyse(path).analysis.decisions.second_signature
    (exam := tmp_path / "exam.toml").write_text(f"tolerance = 1\n{GRADED}")
    assert raterboard.analyse(path, exam).analysis.decisions.second_signature is None


def test_an_approval_outlasts_late_scripts_and_a_restart_until_it_is_withdrawn():
    clerk, _ = shared()
    first = approved(clerk).analysis.decisions.approval.fingerprint
    clerk = clerk.upload(joining=True, late_csv=LATE + "003,Q,9\n").after_restart()
    assert clerk.analysis.decisions.approval.fingerprint == first
    assert not edits.can_remove(clerk.work, clerk.work.files[0])
    clerk.do(signing.release_late, clerk.analysis)
    approval = clerk.after_restart().analysis.decisions.approval
    assert (len(approval.released), approval.is_intact) == (15, True)
    assert approval.fingerprint != first
    clerk.do(signing.withdraw, "A mark was wrong")
    assert clerk.after_restart().work.state is State.MARKING
    assert clerk.view.results.approval is None


def test_a_reader_changes_nothing_and_an_outsider_finds_nothing():
    clerk, chair = shared()
    outsider, store = clerk.joined_by(OUTSIDER), clerk.store
    for user in chair, outsider:
        for change in (
            lambda user: user.amend(name="Mine"),
            lambda user: user.upload(late_csv=LATE),
            lambda user: user.workspace.share("outsider@example.org", Access.EDIT, user.person),
            approved,
        ):
            with pytest.raises(InputError, match="not yours to change"):
                change(user)
    with pytest.raises(InputError, match="not yours to change"):
        reviewed(outsider)
    assert [len(store.entries(each)) for each in (CLERK, CHAIR, OUTSIDER, Worker().person)] == [
        1,
        1,
        0,
        0,
    ]
    clerk.workspace.share("chair@example.org", Access.NONE, CLERK)
    assert store.entries(CHAIR) == []


def test_of_two_changes_to_one_version_the_second_is_refused_and_not_lost_in_silence(tmp_path):
    clerk, chair = shared(Access.EDIT)
    seen, theirs = chair.view.revision, edits.amend(chair.work, {"name": "Theirs"})
    clerk.amend(grades={"cuts": [6]})
    for edit, revision in (theirs, None), (edits.amend(chair.work, {"name": "Theirs"}), seen):
        with pytest.raises(InputError, match="Someone had just changed"):
            chair.workspace.apply(edit, CHAIR, revision)

    elsewhere = chair.after_restart()  # as in another process, on the same store
    clerk.amend(grades={"cuts": [7]})
    with pytest.raises(InputError, match="Someone had just changed"):
        elsewhere.amend(name="Theirs")
    elsewhere.workspace.follow_store()
    exam = elsewhere.amend(name="Theirs").work.exam
    assert (exam.name, exam.grades.cuts) == ("Theirs", (7,))


def test_a_raters_leniency_stands_beside_that_of_other_sittings():
    first = Worker().upload(marks_csv=MARKS, exam_toml=GRADED + '\n[policy]\nscheme = "additive"')
    second = Worker(first.store).upload(marks_csv=MARKS.replace(",P,", ",p,").replace(",Q,", ",R,"))
    second.amend(items={"essay": {"max": 20}}, policy={"scheme": "additive"})
    assert second.analysis
    table = across.together({"A": first.store.raters(first.id), "B": first.store.raters(second.id)})
    wide = across.side_by_side(table)
    # One point, on a scale of 10 and then of 20.
    assert wide.fillna(0).to_dict("index") == {
        "p": {"A": 10, "B": 5},
        "Q": {"A": -10, "B": 0},
        "R": {"A": 0, "B": -5},
    }
    assert across.one_rater(table, "P")["leniency"].tolist() == pytest.approx([1, 1])


def test_an_untitled_sitting_keeps_its_name_when_it_is_approved():
    clerk, _ = shared()
    assert approved(clerk).after_restart().work.title.name == "marks"


def test_without_sign_in_a_review_under_the_preparers_own_name_is_refused():
    owner = Worker().upload(marks_csv=MARKS, exam_toml=GRADED)
    with pytest.raises(InputError, match="prepared this sitting"):
        signing.review(owner.work, owner.analysis, owner.person, owner.person.name.upper(), "Fine.")


def test_a_title_names_the_exam_but_never_disturbs_a_review():
    clerk, chair = shared()
    clerk.do(edits.give_title, " History  2026")
    assert clerk.analysis.exam.name == "History 2026"
    reviewed(chair)
    clerk.do(edits.give_title, "History, summer 2026")
    assert clerk.analysis.decisions.second_signature
    assert "History, summer 2026" in pdf_text(report_pdf(clerk.analysis))


def test_approving_takes_no_new_fit():
    clerk = Worker().upload(marks_csv=MARKS, exam_toml=GRADED)
    before = clerk.analysis
    with pytest.raises(NeedsRoom):  # as on a server, which first asks how much memory it needs
        approved(clerk).workspace.refresh(silently, room=0)
    after = clerk.analysis
    assert after.decisions.approval and after.fit.outcomes is before.fit.outcomes
    afresh = clerk.after_restart()
    assert afresh.analysis.fit.outcomes is not after.fit.outcomes
    assert afresh.report.summary == clerk.report.summary
    assert afresh.report.final_grades.equals(clerk.report.final_grades)
