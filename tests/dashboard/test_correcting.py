from datetime import date

import pytest

from raterboard.api import Report
from raterboard.core.exam import Exam
from raterboard.core.findings import InputError
from raterboard.core.work import silently
from raterboard.dashboard.typed_marking import letters_text, parse_marking
from raterboard.dashboard.workspace import Workspace
from raterboard.intake.corrections import faulty_cells
from raterboard.intake.files import File
from raterboard.intake.record import Correction
from raterboard.report.examinees import ungraded
from raterboard.report.working import working
from raterboard.storage.review import approved, review_of
from raterboard.storage.review_file import review_bytes
from tests.dashboard.driver import GRADED
from tests.helpers import as_marked, finding_texts

DAY = date(2026, 7, 1)
FAULTY = "examinee,rater,score\na,P,8\na,Q,4o\nb,P,6\nb,Q,4\n"


def opened(marks=FAULTY, exam=GRADED):
    workspace = Workspace()
    workspace.add([File("marks.csv", marks.encode()), File("exam.toml", exam.encode())])
    return workspace


def cells_of(workspace):
    workspace.refresh(silently)
    return faulty_cells(workspace.problems, workspace.layouts, workspace.exam)


def report_of(workspace):
    workspace.refresh(silently)
    assert not workspace.problems
    return Report(workspace.analysis)


def reopened(review):
    workspace = Workspace()
    workspace.add([File("saved.raterboard", review_bytes(review))])
    return workspace


def test_a_correction_is_recorded_saved_and_can_be_undone():
    workspace = opened()
    (cell,) = cells_of(workspace)
    with pytest.raises(InputError):
        cell.corrected(" ", DAY)
    workspace.correct(cell.corrected("40", DAY))
    (cell,) = cells_of(workspace)  # which is off the scale
    workspace.correct(cell.corrected("4", DAY))
    first = report_of(workspace)
    for report in first, report_of(reopened(review_of(first.analysis))):
        assert as_marked(report) == {"a": 6, "b": 5}
        assert finding_texts(report, "corrected") == (
            'On 2026-07-01, marks.csv, row 3, column score was corrected from "4o" to "4".'
        )
        assert "corrected" in working(report.analysis, None, "a").notes[0]
    workspace.undo(*workspace.corrections)
    assert [cell.value for cell in cells_of(workspace)] == ["4o"]


def test_a_correction_reaches_neither_the_exam_file_nor_another_copy_of_the_file():
    workspace = opened()
    (cell,) = cells_of(workspace)
    settings = workspace.exam_file()
    workspace.correct(cell.corrected("4", DAY))
    workspace.add([File("more.csv", b"examinee,rater,score\nc,P,1\nc,Q,3")])
    assert as_marked(report_of(workspace)) == {"a": 6, "b": 5, "c": 2}
    assert workspace.exam_file() == settings
    workspace.add([File("marks.csv", FAULTY.encode())])
    assert ([cell.value for cell in cells_of(workspace)], workspace.corrections) == (["4o"], ())


@pytest.mark.parametrize("rule", ["", 'missing_parts = "zero"\n'])
def test_nobody_is_graded_without_a_row_unless_that_was_chosen(rule):
    workspace = opened(exam=f'combine = "mean"\n{rule}{GRADED}')
    (cell,) = cells_of(workspace)
    workspace.correct(cell.set_aside("withhold", DAY))
    first = report_of(workspace)
    saved = reopened(approved(first.analysis, "The chair", DAY))
    for report in first, report_of(saved):
        assert as_marked(report) == {"a": None, "b": 5}
        assert report.final_grades["grade"].isna().tolist() == [True, False]
        assert '"a"' in finding_texts(report, "withheld")
        assert ungraded(report.analysis)["no_score_for"].tolist() == ["a row that is set aside"]

    saved.add([File("late.csv", b"examinee,rater,score\na,Q,4")], joining=True)
    assert as_marked(report_of(saved))["a"] is None
    saved.correct(Correction("release", saved.files[0][1].tables[0].grid, DAY))
    assert as_marked(report_of(saved))["a"] == 6

    workspace.undo(*workspace.corrections)
    workspace.correct(cell.set_aside("row", DAY))
    report = report_of(workspace)
    assert as_marked(report) == {"a": 8, "b": 5}
    assert "grade from the remaining marks" in finding_texts(report, "corrected")


def test_setting_a_row_aside_does_not_turn_a_single_mark_into_a_question():
    workspace = opened()
    workspace.correct(cells_of(workspace)[0].set_aside("withhold", DAY))
    assert as_marked(report_of(workspace)) == {"a": None, "b": 5}


def test_every_kind_of_cell_can_be_corrected():
    marks = (
        "examinee,rater,score,role,objective\na,P,8,live,x1\n,Q,4,live,\nb,,6,live,2\n"
        "b,Q,4,lvie,2\n#N/A,P,3,live,\nc,Q,5,live,3\n"
    )
    right = {"x1": "1", "lvie": "live", "#N/A": "c"}
    workspace = opened(marks, "")
    for cell in cells_of(workspace):
        assert cell.names_examinee == (cell.heading != "examinee")
        typed = right.get(cell.value) or {"examinee": "a", "rater": "P"}[cell.heading]
        workspace.correct(cell.corrected(typed, DAY))
    assert as_marked(report_of(workspace)) == {"a": 7, "b": 7, "c": 7}


def test_the_form_of_letters_reads_back_what_it_shows():
    typed = {"real_marks": "Q 1 = 99, 0.5", "missing_codes": "99, X", "attempt_order": ""}
    exam = parse_marking(typed | {"letters": "A = 18\n\nB+=14,5\nC = "}, Exam())
    assert letters_text(exam.letters, ["D"]) == "A = 18\nB+ = 14.5\nD = "
    assert (exam.missing_codes, exam.real_marks) == (("99", "X"), {"Q 1": (99, 0.5)})
    with pytest.raises(InputError, match="A 18"):
        parse_marking(typed | {"letters": "A 18"}, Exam())


def test_in_a_browser_letters_get_points_and_a_faulty_cell_is_corrected(visit):
    dashboard = visit()
    marks = "examinee,rater,score\na,P,A\na,Q,B\nb,P,C\nb,Q,**7x**\nc,P,B\nc,Q,B\n"
    exam = '[columns]\nscore = "score"'
    dashboard.upload(marks_csv=marks, exam_toml=exam)
    dashboard.sees("letters or levels that have no points")
    dashboard.box("Letters").fill("A = 9\nB = 6\nC = 3")
    dashboard.click("Apply these rules")
    dashboard.page.get_by_text("letters or levels that have no points").wait_for(state="hidden")
    dashboard.sees("This is not a usable number")
    dashboard.click("Set the row aside, and give its examinee no grade")
    dashboard.sees('There is no composite or grade for examinee "b"')
    dashboard.click("Undo")
    dashboard.sees("There are no results yet")
    dashboard.box("It should be").fill("b")
    dashboard.click("Correct the cell")
    dashboard.sees('was corrected from "**7x**" to "b"')
    dashboard.sees("Why this verdict?")
    assert b"7x" not in dashboard.download("Download the settings")
