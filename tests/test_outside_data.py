"""Awkward files and public rating data, which are not part of the project."""

import json
import tomllib

import numpy as np
import pandas as pd
import pytest

import raterboard
from raterboard.core.exam import Exam
from raterboard.intake.exam_file import exam_settings, parse_exam, with_settings
from raterboard.schemes import SCHEMES
from tests.helpers import OUTSIDE, by_examinee, by_rater, needs_outside_data, refusal

pytestmark = needs_outside_data
CASES, SAME = OUTSIDE / "inputs/cases", OUTSIDE / "inputs/same"


def case(name):
    return CASES / f"{name}.csv", CASES / f"{name}.toml"


@pytest.mark.parametrize("name", sorted(p.name for p in SAME.glob("*") if p.suffix != ".toml"))
def test_one_sitting_saved_in_several_ways(name):
    report = raterboard.analyse(SAME / name, SAME / "exam.toml")
    expected = {"Müller": -0.11, "Ng": 0.78, "O'Brien": -0.67}
    assert by_rater(report, "additive").to_dict() == pytest.approx(expected, abs=0.005)
    assert {"007", "NA", "1E5"} <= set(report.grades["examinee"])


@pytest.mark.parametrize(
    ("name", "leniency"),
    [
        ("strong_batch", [0, 0]),
        ("two_panels", [0.5, -0.5, 0, 0]),
        ("top_and_bottom", [-1.5, 1.5]),
        ("flat_rater", [0, 0]),
        ("two_or_three", [1, 0, -1]),
    ],
)
def test_additive_cases(name, leniency):
    report = raterboard.analyse(*case(name))
    assert by_rater(report, "additive").tolist() == pytest.approx(leniency)
    assert np.isfinite(report.scores.select_dtypes("number")).all(axis=None)


@pytest.mark.parametrize(
    ("published", "plain"), [("writing", "writing_crossed"), ("OSCE_data", "osce")]
)
def test_data_as_published_equal_their_plain_form(published, plain):
    paths = OUTSIDE / f"data/as_published/{published}.csv", OUTSIDE / f"data/{plain}.csv"
    one, other = (raterboard.analyse(path, schemes="additive") for path in paths)
    pd.testing.assert_frame_equal(one.raters, other.raters)


def test_a_published_column_for_each_rater():
    summary = raterboard.analyse(OUTSIDE / "data/as_published/braun data.csv").summary
    assert (summary["examinees"], summary["raters"], summary["ratings"]) == (32, 12, 384)


def test_other_cases():
    roles = raterboard.analyse(*case("roles")).scores
    assert by_examinee(roles, "operational").to_dict() == {"a": 6, "b": 7, "c": 6}
    on_the_cut = raterboard.analyse(*case("on_the_cut")).grades
    assert on_the_cut["operational_grade"].tolist() == ["pass", "fail", "pass"]
    assert "row 3" in refusal(*case("above_maximum"))
    assert "rows 2 and 4" in refusal(*case("conflicting_duplicate"))


@pytest.mark.parametrize(
    ("name", "size", "groups"),
    [
        ("austria_writing", (178, 16, 3075), 1),
        ("immer02", (4153, 44, 24420), 1),
        ("skating2018", (250, 48, 11250), 1),
        ("uto_linking", (1233, 38, 3250), 2),
    ],
)
def test_public_data_run_under_every_scheme(name, size, groups):
    path = OUTSIDE / f"data/{name}.csv"
    report = raterboard.analyse(path, schemes=list(SCHEMES))
    summary = report.summary
    assert (summary["examinees"], summary["raters"], summary["ratings"]) == size
    assert not summary["unavailable"]
    assert {item["linked_groups"] for item in summary["items"].values()} == {groups}
    means = pd.read_csv(path, dtype={"examinee": str}).groupby(["examinee", "item"])["score"].mean()
    found = report.scores.set_index(["examinee", "item"])["operational"]
    assert (found - means).abs().max() < 1e-9


def layouts(folder):
    return sorted((OUTSIDE / "inputs" / folder).glob("*.expected.json"))


def with_likely_answers(files, exam):
    for _ in range(4):
        try:
            return raterboard.analyse(files, exam_settings(exam), "additive")
        except raterboard.InputError as error:
            for question in error.problems:
                exam = with_settings(exam, question.answers[0].settings)
    raise AssertionError("The questions do not end.")


# One of these is refused by design, and the other has a scale that only its board can give.
NOT_BY_LIKELY_ANSWERS = "facets_spec", "letter_marks"


@pytest.mark.parametrize(
    "path",
    [
        path
        for path in [*layouts("misread"), *layouts("exports")]
        if not path.name.startswith(NOT_BY_LIKELY_ANSWERS)
    ],
    ids=lambda path: path.name.partition(".")[0],
)
def test_a_marking_systems_export_gives_its_composites(path):
    expected = json.loads(path.read_text())
    settings = path.with_name(path.name.replace("expected.json", "toml"))
    exam = parse_exam(tomllib.loads(settings.read_text())) if settings.exists() else Exam()
    report = with_likely_answers([path.parent / name for name in expected["files"]], exam)
    composites = sorted(report.grades["operational_composite"].dropna())
    assert composites == pytest.approx(sorted(expected["composite_as_marked"].values()), abs=1e-4)
    assert report.summary["raters"] == expected["raters"]
