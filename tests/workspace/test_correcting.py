from datetime import date

import pytest

from raterboard.core.findings import InputError
from raterboard.intake.corrections import faulty_cells
from raterboard.intake.record import Correction
from raterboard.report.examinees import ungraded
from raterboard.report.working import working
from raterboard.storage.review import approved, review_of
from raterboard.storage.review_file import review_bytes
from raterboard.workspace import edits
from tests.dashboard.driver import GRADED
from tests.helpers import as_marked, finding_texts
from tests.workspace.working import Worker

DAY = date(2026, 7, 1)
FAULTY = "examinee,rater,score\na,P,8\na,Q,4o\nb,P,6\nb,Q,4\n"


def opened(marks=FAULTY, exam=GRADED):
    return Worker().upload(marks_csv=marks, exam_toml=exam)


def cells_of(user):
    results = user.view.results
    return faulty_cells(results.problems, results.layouts, user.work.exam)


def correct(user, correction):
    user.do(edits.correct, user.view.results.file_with(correction.grid), correction)


def undo(user):
    ((held, file),) = user.view.results.files
    user.do(edits.undo_correction, held, *file.record.corrections)


def reopened(review):
    return Worker().upload(saved_raterboard=review_bytes(review))


def test_a_correction_is_recorded_saved_and_can_be_undone():
    user = opened()
    (cell,) = cells_of(user)
    with pytest.raises(InputError):
        cell.corrected(" ", DAY)
    correct(user, cell.corrected("40", DAY))
    (cell,) = cells_of(user)  # which is off the scale
    correct(user, cell.corrected("4", DAY))
    first = user.report
    for report in first, user.after_restart().report, reopened(review_of(first.analysis)).report:
        assert as_marked(report) == {"a": 6, "b": 5}
        assert finding_texts(report, "corrected") == (
            'On 1 July 2026, marks.csv, row 3, column score was corrected from "4o" to "4".'
        )
        assert "corrected" in working(report.analysis, None, "a").notes[0]
    undo(user)
    assert [cell.value for cell in cells_of(user)] == ["4o"]


def test_a_correction_reaches_neither_the_exam_file_nor_another_copy_of_the_file():
    user = opened()
    (cell,) = cells_of(user)
    settings = user.view.results.for_next_time(user.work.exam)
    correct(user, cell.corrected("4", DAY))
    user.upload(more_csv="examinee,rater,score\nc,P,1\nc,Q,3")
    assert as_marked(user.report) == {"a": 6, "b": 5, "c": 2}
    assert user.view.results.for_next_time(user.work.exam) == settings
    user.upload(marks_csv=FAULTY + "d,P,5\n")
    assert [cell.value for cell in cells_of(user)] == ["4o"]


@pytest.mark.parametrize("rule", ["", 'missing_parts = "zero"\n'])
def test_nobody_is_graded_without_a_row_unless_that_was_chosen(rule):
    user = opened(exam=f'combine = "mean"\n{rule}{GRADED}')
    (cell,) = cells_of(user)
    correct(user, cell.set_aside("withhold", DAY))
    first = user.report
    saved = reopened(approved(first.analysis, "The chair", DAY))
    for report in first, saved.report:
        assert as_marked(report) == {"a": None, "b": 5}
        assert report.final_grades["grade"].isna().tolist() == [True, False]
        assert '"a"' in finding_texts(report, "withheld")
        assert ungraded(report.analysis)["no_score_for"].tolist() == ["a row that is set aside"]

    saved.upload(joining=True, late_csv="examinee,rater,score\na,Q,4")
    assert as_marked(saved.report)["a"] is None
    correct(saved, Correction("release", saved.view.results.files[0][1].tables[0].grid, DAY))
    assert as_marked(saved.report)["a"] == 6

    undo(user)
    correct(user, cell.set_aside("row", DAY))
    report = user.report
    assert as_marked(report) == {"a": 8, "b": 5}
    assert "grade from the remaining marks" in finding_texts(report, "corrected")


def test_setting_a_row_aside_does_not_turn_a_single_mark_into_a_question():
    user = opened()
    correct(user, cells_of(user)[0].set_aside("withhold", DAY))
    assert as_marked(user.report) == {"a": None, "b": 5}


def test_every_kind_of_cell_can_be_corrected():
    marks = (
        "examinee,rater,score,role,objective\na,P,8,live,x1\n,Q,4,live,\nb,,6,live,2\n"
        "b,Q,4,lvie,2\n#N/A,P,3,live,\nc,Q,5,live,3\n"
    )
    right = {"x1": "1", "lvie": "live", "#N/A": "c"}
    user = opened(marks, "")
    for cell in cells_of(user):
        assert cell.names_examinee == (cell.heading != "examinee")
        typed = right.get(cell.value) or {"examinee": "a", "rater": "P"}[cell.heading]
        correct(user, cell.corrected(typed, DAY))
    assert as_marked(user.report) == {"a": 7, "b": 7, "c": 7}
