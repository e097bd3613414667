import pytest

from raterboard.core.exam import Exam
from raterboard.core.findings import InputError
from raterboard.dashboard.typed_marking import letters_text, parse_marking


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
    dashboard.click("Undo this correction")
    dashboard.sees("There are no results yet")
    dashboard.box("It should be").fill("b")
    dashboard.click("Correct the cell")
    dashboard.sees('was corrected from "**7x**" to "b"')
    dashboard.sees("Why this verdict?")
    dashboard.go("Settings")
    assert b"7x" not in dashboard.download("Download the settings")
