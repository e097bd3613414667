from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from typing import Annotated

import pytest

import raterboard
from raterboard.core.findings import SettingPlace
from raterboard.core.keys import Affects, Key, keys_of, only_affecting
from raterboard.core.presets import PRESETS
from raterboard.dashboard.typed import labels_text, with_typed_grades
from raterboard.intake.checking import checked
from raterboard.intake.exam_file import exam_settings, exam_toml, read_exam
from raterboard.intake.files import File
from raterboard.intake.settling import for_fitting
from tests.helpers import finding_codes, frame, refusal

EVERYTHING = """
name = "Précis"
allocation = "random"
combine = "sum"
second_marks = "check"
repeats = "last"
missing_parts = "zero"
pooled_raters = ["999"]
[objective]
weight = 0
max = 40
[items."Essay 1.a"]
min = 1
max = 9
step = 0.5
weight = 0.33333333333333333
inconsistency_variance = 1.089
adjust = false
[items.B]
[grades]
labels = ["U", "A, starred"]
cuts = [50.5]
round_to = 1
keep_shares = true
"""
GRADES = {"grades": {"labels": ["fail", "pass"], "cuts": [5]}}


def read(text):
    return read_exam(File("exam.toml", text.encode()))


@pytest.mark.parametrize("exam", [read(EVERYTHING), read(""), *PRESETS.values()])
def test_settings_survive_being_saved(exam):
    assert read(exam_toml(exam)) == exam


def test_numbers_are_exact():
    assert read(EVERYTHING).items["Essay 1.a"].weight == Decimal("0.33333333333333333")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[items.A]\nwieght = 2", ["exam.toml, items.A.wieght", 'Did you mean "weight"?']),
        ("[grade]\ncuts = [1]", ['"grade" is not a known key']),
        ('[grades]\nlabels = ["a","b","c"]\ncuts = [7, 5]', ["grades.cuts", "5 follows 7"]),
        ('[grades]\nlabels = ["a","b"]\ncuts = [5, 7]', ["2 labels and 2 cuts"]),
        ('[grades]\nlabels = ["a","a"]\ncuts = [5]', ["appears twice"]),
        ("[grades]", ["0 labels"]),
        ('[items.A]\nmax = "nine"', ["items.A.max", "a number"]),
        ("[items.A]\nmax = nan", ["items.A.max"]),
        ("[items.A]\nmax = 1e999", ["no larger than"]),
        ("[items.A]\nmin = 5\nmax = 5", ["not above the lowest"]),
        ("[items.A]\nweight = -1\nstep = 0", ["items.A.weight", "items.A.step"]),
        ("items = 3", ["a section"]),
        ('allocation = "by school"', ['"unknown" or "random"']),
        ("[[choices]]\nbest = 1.5", ["choices.best", "a whole number"]),
        ('pooled_raters = ["a", true]', ['"[a, True]" cannot be used', "text in quotes"]),
        ('[columns]\nMark = { item = "A" }', ["columns.Mark.holds"]),
        ('[columns]\nMark = { holds = "score", role = "x" }', ["columns.Mark.role", '"check"']),
        ('source = "x"\n[files]', ['"source" is not a known', '"files" is not a known']),
        ("name = ", ["not valid TOML"]),
    ],
)
def test_a_faulty_setting_is_named(text, words):
    with pytest.raises(raterboard.InputError) as caught:
        read(text)
    assert all(word in str(caught.value) for word in words), caught.value


def test_a_fit_is_shown_only_the_keys_that_affect_it():
    assert exam_settings(for_fitting(read(EVERYTHING))) == {
        "allocation": "random",
        "second_marks": "check",
        "repeats": "last",
        "pooled_raters": ["999"],
        "items": {
            "Essay 1.a": {
                "min": 1,
                "max": 9,
                "inconsistency_variance": Decimal("1.089"),
                "adjust": False,
            },
            "B": {},
        },
    }


@dataclass(frozen=True)
class Spell:
    from_: date | None = None
    note: Annotated[str, Key(Affects.RESULTS)] = ""


@dataclass(frozen=True)
class Rota:
    spells: tuple[Spell, ...] = ()


def test_a_key_needs_only_its_field_and_then_affects_every_step():
    settings, problems = {"spells": [{"from": date(2026, 6, 3), "note": "ill"}]}, []
    top = SettingPlace("rota.toml", "")
    rota = Rota(**checked(settings, keys_of(Rota), top, problems))
    assert (exam_settings(rota), problems) == (settings, [])
    for step in (Affects.LAYOUT, Affects.MARKS, Affects.FIT):
        assert only_affecting(step, rota) == Rota((replace(rota.spells[0], note=""),))
    checked({"spells": [{"from": "June"}]}, keys_of(Rota), top, problems)
    assert [problem.place for problem in problems] == ["rota.toml, spells.from"]


def test_without_grades_defaults_serve_and_say_so():
    report = raterboard.analyse(frame("a P 7 20; b P 5 30", "examinee rater score objective"))
    assert report.grades["operational_composite"].tolist() == [27, 35]
    assert {"scale-assumed", "objective-weight-assumed"} <= finding_codes(report)


def test_with_grades_nothing_is_guessed():
    marks = frame("a P 7 20", "examinee rater score objective")
    message = refusal(marks, GRADES)
    assert "no highest mark" in message
    assert "has no weight" in message
    assert "no objective column" in refusal(frame("a P 7"), {"objective": {"weight": 1}})


def test_item_names_must_match_unless_each_side_has_one():
    assert raterboard.analyse(frame("a P 7"), {"items": {"Q1": {"weight": 2}}}).grades[
        "operational_composite"
    ].tolist() == [14]
    marks = frame("a A P 7; a B P 5", "examinee item rater score")
    message = refusal(marks, {"items": {"A": {}, "C": {}}})
    assert 'No marks were given for item "C"' in message
    assert 'no settings for item "B"' in message


@pytest.mark.parametrize(
    ("labels", "cuts", "expected"),
    [
        ("a, b, c", "5.5, 8", ["5.5", "8"]),
        ("a,b,c", "5,8", ["5", "8"]),
        ("a, b, c", "5,5; 8", ["5.5", "8"]),
        ("a, b", "5,5", ["5.5"]),
    ],
)
def test_cuts_as_people_type_them(labels, cuts, expected):
    typed = {"labels": labels, "cuts": cuts, "round_to": "", "keep_shares": False}
    assert with_typed_grades(read(""), typed).grades.cuts == tuple(map(Decimal, expected))


def test_a_label_with_a_comma_survives_the_form():
    exam = read(EVERYTHING)
    typed = {"labels": labels_text(exam.grades.labels), "cuts": "50.5", "round_to": "1"}
    assert with_typed_grades(exam, typed | {"keep_shares": True}) == exam
