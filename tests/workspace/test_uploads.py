"""What an upload does to a sitting, and what it must not do."""

from datetime import date

import pytest

from raterboard import InputError
from raterboard.core.decisions import Title
from raterboard.core.exam import Stop
from raterboard.core.work import silently
from raterboard.intake.files import File
from raterboard.storage.review import review_of
from raterboard.storage.review_file import review_bytes
from raterboard.storage.store.people import Access
from raterboard.workspace import edits, signing, stopping
from raterboard.workspace.uploads import Upload
from raterboard.workspace.workspace import NeedsRoom
from tests.dashboard.driver import DOUBTFUL, GRADED, MARKS
from tests.helpers import ROOT, as_marked
from tests.workspace.working import CHAIR, CLERK, OWNER, Worker

HEADER = "examinee,rater,score\n"
NEWER = MARKS.replace("003,P,3,", "003,P,6,") + "020,P,4,operational\n"
OTHER_EXAM = HEADER + "003,Ng,56\nx2,Ng,31\nx3,Roy,44\nx4,Roy,12\n"


def graded():
    return Worker().upload(day1_csv=MARKS, exam_toml=GRADED)


def test_cuts_and_weights_never_fit_again_but_a_scale_does():
    user = graded()
    first = user.analysis.fit
    assert user.amend(grades={"cuts": [6]}).analysis.fit is first
    assert user.amend(items={"essay": {"weight": 1.2}}, name="Another").analysis.fit is first
    assert user.amend(items={"essay": {"max": 12}}).analysis.fit is not first


def test_batches_that_join_a_sitting_never_replace_each_other():
    user = Worker()
    for examinee in "ab":
        user.upload(joining=True, late_csv=f"{HEADER}{examinee},P,7")
    assert user.analysis.sitting.rating_count == 2


def test_a_saved_review_asks_for_room_by_its_rows_rather_than_its_bytes():
    user, saved = Worker(), File.at(ROOT / "tests/storage/fixtures/format-1.raterboard")
    user.workspace.add(Upload((saved, File("damaged.raterboard", b"PK")), OWNER))
    with pytest.raises(NeedsRoom):
        user.workspace.refresh(silently, room=12 * len(saved.data))
    assert user.analysis.decisions.approval
    assert "damaged" in user.view.refusals[0].cause


def test_a_sitting_asks_for_no_more_room_once_it_is_approved():
    def room_for(user):
        room = 0
        while True:
            try:
                user.workspace.refresh(silently, room)
                return room
            except NeedsRoom as more:
                room = more.size

    marks = (f"{n},{(n + k) % 3},{n % 7 + k}\n" for n in range(3_000) for k in (0, 1))
    user = Worker().upload(marks_csv="examinee,rater,score\n" + "".join(marks))
    user.amend(combine="mean", items={"essay": {"max": 8}})
    user.amend(grades={"labels": ["fail", "pass"], "cuts": [4]})
    before = room_for(user.after_restart())
    user.do(signing.approve, user.analysis, user.person, "The chair", date(2026, 7, 1))
    assert room_for(user.after_restart()) <= before


@pytest.mark.parametrize(("data", "why"), [(b"%PDF-1.7", "PDF"), (MARKS, "in the sitting already")])
def test_a_refused_file_changes_nothing(data, why):
    user = graded()
    before, history = user.analysis.fit, user.history
    user.upload(day1_csv=data)
    assert (user.analysis.fit, user.history) == (before, history)
    assert why in user.view.refusals[0].cause


def test_a_corrected_file_replaces_the_faulty_one_and_others_stay():
    user = Worker().upload(a_csv=HEADER + "a,P,7\n", b_csv=HEADER + "b,P,x\n")
    assert len(user.view.results.problems) == 1
    assert as_marked(user.upload(b_csv=HEADER + "b,P,5\n").report) == {"a": 7, "b": 5}


def test_a_file_that_only_shares_a_name_replaces_nothing_unasked():
    user = graded().upload(day1_csv=HEADER + "030,P,4\n031,Q,5\n")
    assert (user.question.about.older_names, user.names) == (["day1.csv"], ["day1.csv"])
    assert user.answer("add").analysis.sitting.rating_count == 30


@pytest.mark.parametrize("reopened", [False, True])
def test_a_newer_export_of_any_name_replaces_the_older_and_can_be_undone(reopened):
    user = graded().upload(late_csv=HEADER + "030,P,9\n")
    if reopened:
        user = Worker().upload(saved_raterboard=review_bytes(review_of(user.analysis)))
    before = as_marked(user.report)
    user.upload(day2_csv=NEWER)
    assert user.question.about.older_names == ["day1.csv"]
    assert as_marked(user.report) == before

    after = before | {"003": 6, "020": 4}
    assert as_marked(user.answer("replace").report) == after
    changes = user.view.changes
    assert (len(changes.added), len(changes.changed), len(changes.removed)) == (1, 1, 0)
    assert changes.moved[["examinee", "was", "grade"]].to_numpy().tolist() == [
        ["003", "fail", "pass"]
    ]
    assert user.history[-1].endswith(changes.sentence)
    user = user.after_restart()
    assert as_marked(user.report) == after
    assert as_marked(user.do(edits.undo).report) == before


def test_a_newer_export_of_the_same_name_needs_no_question():
    assert as_marked(graded().upload(day1_csv=NEWER).report)["003"] == 6


@pytest.mark.parametrize("remove_first", [False, True])
def test_another_exams_marks_never_meet_these_cuts_and_overrides_unasked(remove_first):
    user = graded()
    user.do(signing.override, user.analysis, "003", "fail", "Plagiarism")
    if remove_first:
        user.do(edits.remove, user.work.files[0])
    files = user.work.files
    user.upload(day1_csv=OTHER_EXAM)
    assert user.question.about.doubts
    assert user.work.files == files == user.answer(None).work.files
    assert user.question is None


def test_a_file_that_was_removed_to_be_mended_comes_back_with_no_question():
    user = graded()
    user.do(edits.remove, user.work.files[0]).upload(mended_csv=NEWER)
    assert as_marked(user.report)["003"] == 6


def test_undoing_brings_back_files_and_the_settings_that_an_upload_changed():
    user = graded().upload(late_csv=HEADER + "030,P,9\n")
    first = user.work
    user.upload(exam_toml=GRADED.replace("[5]", "[7]"))
    for file in first.files:
        user.do(edits.remove, file)
    assert user.view.results.analysis is None
    for _ in range(3):
        user.do(edits.undo)
    assert (user.work.files, user.work.exam) == (first.files, first.exam)


def test_the_store_lets_go_of_a_file_once_it_cannot_be_brought_back():
    user = graded()
    first = user.work.files[0]
    for mark in range(11):
        user.upload(day1_csv=MARKS + f"020,P,{mark},operational\n")
    assert first.id not in user.work.file_ids
    assert user.store.shelf.get(first.id) == b""


@pytest.mark.parametrize(("year", "following"), [("2026", "2027"), ("2029/30", "2030/31")])
def test_next_years_sitting_has_the_settings_and_no_decision(year, following):
    last = graded().amend(policy={"scheme": "additive"})
    last.do(edits.rename, Title(f"History {year}", "History", year))
    last.do(signing.override, last.analysis, "003", "pass", "Illness")
    last.do(signing.approve, last.analysis, OWNER, "The chair", date(2026, 7, 1))
    new = Worker(last.store).do(edits.next_year, last.work, last.work.exam).upload(new_csv=NEWER)
    assert new.work.title == Title(f"History {following}", "History", following)
    assert new.analysis.exam.grades == last.analysis.exam.grades
    assert set(new.report.final_grades["basis"]) == {"as marked"}
    assert new.analysis.decisions.approval is None


def test_undoing_the_first_upload_does_not_hand_its_settings_to_another_exam():
    user = Worker().upload(day1_csv=MARKS).amend(grades={"labels": ["F", "P"], "cuts": [5]})
    assert user.do(edits.undo).upload(other_csv=OTHER_EXAM).question.about.doubts


def test_an_exam_file_alone_is_asked_about_if_it_is_anothers_and_says_what_it_moved():
    user = graded().amend(name="History")
    user.upload(exam_toml=f'name = "Chemistry"\n{GRADED.replace("[5]", "[7]")}')
    assert "Chemistry" in user.question.about.doubts[0]
    assert len(user.answer("add").view.changes.moved) == 4
    assert user.amend(tolerance=1).view.changes is None


@pytest.mark.parametrize("other", ["examinee,centre\n003,North\n", HEADER + "030,P,9\n"])
def test_a_small_file_that_stays_does_not_vouch_for_another_exams_marks(other):
    user = graded().upload(other_csv=other)
    user.do(edits.remove, user.work.files[0])
    assert user.upload(art_csv=MARKS.replace("P", "Ng").replace("Q", "Roy")).question.about.doubts


def test_marks_that_come_with_a_saved_review_are_compared_with_it():
    saved = review_bytes(review_of(graded().analysis))
    user = Worker().upload(other_csv=OTHER_EXAM, saved_raterboard=saved)
    assert (user.names, bool(user.question.about.doubts)) == (["saved.raterboard"], True)


def test_only_its_sender_sees_and_answers_a_question_which_holds_nobody_else_up():
    clerk = Worker(person=CLERK).upload(day1_csv=MARKS, exam_toml=GRADED)
    clerk.workspace.share("chair@example.org", Access.EDIT, CLERK)
    chair = clerk.upload(other_csv=OTHER_EXAM).joined_by(CHAIR)
    assert chair.question is None
    with pytest.raises(InputError):
        chair.workspace.answer(clerk.question, "add", CHAIR)
    assert chair.upload(late_csv=HEADER + "030,P,9\n").names == ["day1.csv", "late.csv"]
    assert clerk.question.upload.files[0].name == "other.csv"


def test_a_year_in_the_exams_name_files_the_sitting():
    assert graded().amend(name="History 2025/26").work.title == Title(
        "History 2025/26", "History", "2025/26"
    )


def test_neither_an_exam_file_nor_its_undoing_takes_back_a_policy_or_a_stop():
    user = graded().do(stopping.stop, Stop("Q", reason="Seeds low"))
    user.upload(exam_toml=GRADED.replace("[5]", "[7]")).amend(policy={"never_lower": True})
    exam = user.do(edits.undo).work.exam
    assert (exam.grades.cuts, exam.policy.never_lower, len(exam.stopped)) == ((5,), True, 1)


def test_an_open_question_lets_no_other_marks_of_the_same_name_replace_a_file():
    user = Worker().upload(marks_csv=DOUBTFUL)
    assert user.view.results.proposal
    assert user.upload(marks_csv="Student,Marker,Mark\nDee,Ng,50\nEve,Roy,52\n").question


def test_unexplained_second_marks_are_asked_about_before_there_are_cuts():
    user = Worker().upload(marks_csv="examinee,rater,score\na,P,6\na,Q,8\nb,P,5\n")
    [question] = user.workspace.results.foreseen
    assert user.analysis.final.composite.tolist() == [7, 5]
    user.amend(**question.answers[1].settings)
    assert user.analysis.final.composite.tolist() == [6, 5]
    assert not user.workspace.results.foreseen
