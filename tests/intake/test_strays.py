"""A later mark needs a script that somebody marked first."""

from datetime import date

import pytest

import raterboard
from raterboard.analyser import Analyser
from raterboard.intake.corrections import corrected, faulty_cells
from raterboard.intake.exam_file import parse_exam
from raterboard.intake.opening import open_input
from tests.helpers import OUT_OF_TEN, as_marked, frame, problems_of

FIRST = frame("C1041 P 4; C1052 P 6; C2290 Q 7; 00731 Q 5; C3300 Q absent")
ROLES = "examinee rater score role"


def marked(*marks):
    return as_marked(raterboard.analyse(marks, OUT_OF_TEN, "additive"))


@pytest.mark.parametrize("role", ["remark", "check", "final"])
@pytest.mark.parametrize(
    ("typed", "meant"),
    [("C1014", "C1041"), ("c2290", "C2290"), ("731", "00731"), ("C105", "C1052")],
)
def test_a_mistyped_id_is_named_with_the_nearest(role, typed, meant):
    sheet = frame(f"C1052 R 5 {role}; {typed} R 8 {role}", ROLES)
    (problem,) = problems_of([FIRST, sheet], OUT_OF_TEN)
    assert problem.place == f'Data frame 2, row 2, column examinee ("{typed}")'
    assert problem.remedy.startswith(f'Did you mean "{meant}"?')


def test_a_remark_on_an_item_that_nobody_has():
    sheet = frame("C1041 R 5 remark esay", f"{ROLES} item")
    (problem,) = problems_of([FIRST, sheet], OUT_OF_TEN)
    assert problem.place == 'Data frame 2, row 1, column item ("esay")'
    assert problem.remedy.startswith('Did you mean "essay"?')


def test_the_cell_can_be_corrected_or_its_row_set_aside():
    first, sheet = open_input(FIRST), open_input(frame("C1014 R 8 final", ROLES), 2)
    exam, day = parse_exam(OUT_OF_TEN), date(2026, 7, 1)
    intake = Analyser([first, sheet]).intake
    (cell,) = faulty_cells(intake.marks(exam).problems, intake.layouts(exam), exam)
    for change, score in (cell.corrected("C1041", day), 8), (cell.set_aside("row", day), 4):
        analysis = Analyser([first, corrected(sheet, [change])]).run(exam, schemes=["additive"])
        composites = as_marked(raterboard.Report(analysis))
        assert (composites["C1041"], "C1014" in composites) == (score, False)


def test_files_that_rightly_hold_only_such_marks():
    final = frame("X R 8 final", ROLES)
    assert marked(final) == {"X": 8}
    assert marked(FIRST, final, frame("X North", "examinee centre"))["X"] == 8
    assert marked(frame("a P 4 operational; X R 8 final", ROLES))["X"] == 8
    assert marked(FIRST, frame("X R 8 final; Y R 7 final; Z R 6 final", ROLES))["X"] == 8
    assert marked(frame("a P 4 operational; X R 8 check", ROLES))["X"] is None
    assert marked(FIRST, frame("C3300 R 8 remark", ROLES))["C3300"] == 8
