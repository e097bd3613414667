"""Columns that flag the rows of one role, and definitive marks on the seeds' rows."""

import tomllib

import pytest

import raterboard
from raterboard.core.exam import Exam
from raterboard.core.item import Role
from raterboard.intake.exam_file import exam_toml, parse_exam
from raterboard.intake.files import File
from raterboard.intake.opening import open_input
from raterboard.intake.steps import Intake, with_layout
from raterboard.report.sources import layout_sentences
from raterboard.storage.review import review_of
from raterboard.storage.review_file import review_bytes
from tests.helpers import finding_codes, problems_of
from tests.intake.test_layouts import answered, marks_of, question, text

RATERS = "PQRSTUVW"
STANDARDS = {"S0": 9, "S1": 14}


def export(flag="Seed", yes="yes", no="", standard="Definitive mark", more=()):
    """Forty examinees with one mark each, and then two seeds that every rater marked."""
    live = [f"N{n},{RATERS[n % 8]},{4 + n * 7 % 15},2026-06-01,{no}," for n in range(40)]
    seeds = [
        f"{seed},{rater},{mark + n % 3 - 1},2026-06-0{n + 1},{yes},{mark}"
        for seed, mark in STANDARDS.items()
        for n, rater in enumerate(RATERS)
    ]
    header = f"Candidate,Marker,Mark,Date marked,{flag},{standard}"
    return [text(" | ".join([header, *live, *seeds, *more]))]


def on_disk(files, folder):
    path = folder / files[0].name
    path.write_bytes(files[0].data)
    return path


def with_role(marks, role):
    rows = marks.ratings[marks.ratings["role"] == role]
    return list(zip(rows["examinee"], rows["score"], strict=True))


def assert_seeds_are_read(marks):
    assert not marks.problems
    assert (len(with_role(marks, Role.SEED)), marks.details["graded"].sum()) == (16, 40)
    assert with_role(marks, Role.DEFINITIVE) == list(STANDARDS.items())
    assert marks.ratings["day"][marks.ratings["role"] == Role.DEFINITIVE].isna().all()
    assert marks.gaps.empty


@pytest.mark.parametrize(
    "columns",
    [
        ("Seed", "yes", "", "Definitive mark"),
        ("Is seed", "TRUE", "FALSE", "True score"),
        ("Seeded", "1", "0", "Standard mark"),
        ("Validity script", "Y", "N", "Definitive"),
        ("Seed?", "x", "", "Definitive score"),
        ("Role", "seed", "live", "Definitive mark"),
    ],
)
def test_flagged_seeds_are_not_graded_and_have_one_definitive_mark(columns):
    files = export(*columns)
    assert_seeds_are_read(marks_of(files))
    saved = with_layout(Exam(), Intake([open_input(files[0])]).layouts(Exam()))
    assert_seeds_are_read(marks_of(files, parse_exam(tomllib.loads(exam_toml(saved)))))


def test_the_exam_file_can_state_both_columns_under_any_heading():
    columns = {
        "Monitor": {"holds": "role", "role": "seed"},
        "Target": {"holds": "score", "role": "definitive"},
    }
    files, exam = export("Monitor", standard="Target"), parse_exam({"columns": columns})
    assert_seeds_are_read(marks_of(files, exam))
    (said,) = layout_sentences(Intake([open_input(files[0])]).layouts(exam))
    assert 'Yes on the rows of seed scores: "Monitor". Definitive score: "Target".' in said


def test_a_saved_review_keeps_the_seeds(tmp_path):
    report = raterboard.analyse(on_disk(export(), tmp_path))
    review = File("marks.raterboard", review_bytes(review_of(report.analysis)))
    again = raterboard.analyse(on_disk([review], tmp_path))
    assert again.summary["examinees"] == 40
    assert len(again.seeds) == 8
    assert again.seeds.equals(report.seeds)
    assert "seeds-graded" not in finding_codes(again)


def test_a_doubtful_heading_or_cell_is_asked_about():
    assert_seeds_are_read(answered(export("Anchor"), "Seeds"))
    (fault,) = answered(export(more=["N41,P,7,2026-06-01,maybe,"]), "Seeds").problems
    assert 'column Seed ("maybe")' in fault.place


def test_a_seed_with_two_definitive_marks_is_asked_about(tmp_path):
    (problem,) = problems_of(on_disk(export(more=["S0,Z,9,2026-06-01,yes,12"]), tmp_path))
    assert "differing scores" in problem.cause


def test_each_item_has_its_own_definitive_mark():
    header = "Candidate,Marker,Q1,Q2,Seed,Q1 definitive mark,Q2 definitive mark"
    marks = marks_of(
        [text(f"{header} | a,P,3,4,,, | b,Q,5,2,,-,- | s,P,4,5,y,4,6 | s,Q,3,6,y,4,6")]
    )
    rows = marks.ratings[marks.ratings["role"] == Role.DEFINITIVE]
    assert rows[["item", "score"]].to_numpy().tolist() == [["Q1", 4], ["Q2", 6]]
    assert marks.gaps.empty


def test_checks_and_remarks_are_flagged_and_a_second_mark_is_asked_about():
    def files(flag, first="no"):
        return [text(f"Candidate,Marker,Mark,{flag} | a,P,5,{first} | a,Q,7,yes | b,Q,4,no")]

    assert with_role(marks_of(files("Check")), Role.CHECK) == [("a", 7)]
    assert with_role(marks_of(files("Re-mark")), Role.REMARK) == [("a", 7)]
    assert with_role(answered(files("Second mark"), "Checks"), Role.CHECK) == [("a", 7)]
    assert question(files("Re-mark", "yes")).likely.settings == {"columns": {"Re-mark": "ignore"}}


def test_a_seed_flag_does_not_say_what_other_second_marks_are():
    marks = marks_of(export(more=["N0,Q,6,2026-06-02,,"]))
    assert not marks.ratings["role_given"][marks.ratings["examinee"] == "N0"].any()


def test_seeds_that_are_graded_raise_a_grave_finding(tmp_path):
    report = raterboard.analyse(on_disk(export(), tmp_path), {"columns": {"Seed": "detail"}})
    (found,) = (f for f in report.analysis.sitting.findings if f.code == "seeds-graded")
    assert found.is_grave
    assert '"S0" and "S1"' in found.text


def test_shared_scripts_that_nothing_sets_apart_may_be_real_examinees(tmp_path):
    unused = {"columns": {"Seed": "ignore", "Definitive mark": "ignore"}}
    report = raterboard.analyse(on_disk(export(), tmp_path), unused, "additive")
    assert report.summary["examinees"] == 42
    assert "seeds-graded" not in finding_codes(report)
    assert "marked-by-all" in finding_codes(report)


def test_a_flag_in_a_list_of_examinees_stays_a_detail():
    files = [text("Candidate,Marker,Mark | a,P,5 | s,Q,7"), text("Candidate,Seed | s,yes", "l.csv")]
    assert list(marks_of(files).facts) == ["Seed"]


def test_other_numbers_on_the_seeds_rows_are_likeliest_to_be_definitive_marks():
    files = export(standard="Target")
    assert_seeds_are_read(answered(files, question(files).likely.label))
