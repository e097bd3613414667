import pytest

from raterboard import InputError
from raterboard.core.exam import Exam
from raterboard.dashboard.form_words import in_form_words, is_in_form
from raterboard.dashboard.typed import parse_typed, with_typed_grades
from raterboard.intake.exam_file import parse_exam, read_exam
from raterboard.intake.files import File, grids_of

GRADES = {"labels": "fail, pass", "cuts": "40", "round_to": "", "keep_shares": False}
FORM = {"items": {"Q1.max": {"max": "100"}}, "tolerance": "", "grades": GRADES}


@pytest.mark.parametrize(
    ("typed", "place", "words"),
    [
        ({"items": {"Q1.max": {"weight": "60%"}}}, 'Weight of item "Q1.max"', "such as 2.5."),
        ({"items": {"A": {"min": "5", "max": "1"}}}, 'Highest mark of item "A"', "lowest, 5."),
        ({"tolerance": "-1"}, "Two marks agree if within (points)", "0 or more"),
        ({"objective": {"max": "x"}}, "Highest mark of the objective score", "a number"),
        ({"grades": GRADES | {"cuts": "40%"}}, "Cuts", '"40%" cannot be read as a cut'),
        ({"grades": GRADES | {"cuts": ""}}, "Grades and cuts", "do not match"),
        ({"grades": GRADES | {"round_to": "1,000"}}, "Round composites to", "a number"),
        ({"choices": [{"items": ["A"], "best": 2}]}, "Optional items", "how many"),
    ],
)
def test_an_error_in_the_form_speaks_of_the_form(typed, place, words):
    with pytest.raises(InputError) as caught:
        parse_typed(FORM | typed, Exam())
    (problem,) = map(in_form_words, caught.value.problems)
    assert problem.place == f"Settings, {place}"
    assert words in str(problem)
    assert not any(word in str(problem) for word in ("quotes", "[", "(max)", "key", "TOML"))


@pytest.mark.parametrize(
    ("read", "file"),
    [(grids_of, File("Settings, June.csv", b"")), (read_exam, File("e.toml", b"tolerance = -1"))],
)
def test_a_problem_in_a_file_is_not_the_forms_whatever_the_file_is_called(read, file):
    with pytest.raises(InputError) as caught:
        read(file)
    (problem,) = caught.value.problems
    assert not is_in_form(problem)
    assert in_form_words(problem) == problem


def test_confirmed_cuts_survive_the_form_until_they_are_changed():
    exam = parse_exam({"grades": {"labels": ["a", "b"], "cuts": [40], "confirmed_cuts": [40]}})
    assert with_typed_grades(exam, GRADES).grades.confirmed_cuts == (40,)
    assert with_typed_grades(exam, GRADES | {"cuts": "50"}).grades.confirmed_cuts == ()
