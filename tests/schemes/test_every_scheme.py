"""What must hold whichever scheme is run."""

import io

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

import raterboard
from raterboard.schemes import SCHEMES
from tests.helpers import OUT_OF_TEN, by_rater, exported, frame, random_ratings

GRADED = OUT_OF_TEN | {"combine": "mean", "grades": {"labels": ["C", "B", "A"], "cuts": [4, 7]}}


@pytest.mark.parametrize("seed", range(3))
def test_row_order_and_file_order_change_nothing(seed):
    marks = random_ratings(np.random.default_rng(seed))
    shuffled = marks.sample(frac=1, random_state=seed)
    one = raterboard.analyse(marks, GRADED)
    other = raterboard.analyse([shuffled.iloc[50:], shuffled.iloc[:50]], GRADED)
    assert exported(one, ["csv"]) == exported(other, ["csv"])


@pytest.mark.parametrize("seed", range(3))
def test_renaming_raters_changes_nothing(seed):
    rng = np.random.default_rng(seed)
    marks = random_ratings(rng, essays=140)
    names = {f"r{j}": f"x{new}" for j, new in enumerate(rng.permutation(7))}
    one = raterboard.analyse(marks, GRADED)
    other = raterboard.analyse(marks.assign(rater=marks["rater"].map(names)), GRADED)
    pd.testing.assert_frame_equal(one.grades, other.grades)
    pd.testing.assert_frame_equal(one.scores, other.scores, atol=1e-4)
    for scheme in SCHEMES:
        renamed = by_rater(one, scheme, "se").rename(names).sort_index()
        pd.testing.assert_series_equal(renamed, by_rater(other, scheme, "se"), atol=1e-4)


def grade_rows(table):
    return table[["examinee", "grade"]].astype("str").fillna("").to_numpy().tolist()


def without_spaces(text):
    """A PDF breaks its lines where it will."""
    return "".join(text.split())


@pytest.mark.parametrize("seed", range(60))
def test_any_tiny_sitting_gives_scores_on_the_scale_and_a_whole_report(seed, tmp_path):
    rng = np.random.default_rng(seed)
    size = int(rng.integers(1, 25))
    marks = pd.DataFrame(
        {
            "examinee": rng.integers(0, rng.integers(1, 9), size),
            "item": rng.choice(["A", "B"], size, p=[0.8, 0.2]),
            "rater": rng.integers(0, rng.integers(1, 6), size),
            "score": rng.choice(rng.choice([0, 0, 3, 4.5, 10, 10], 3), size),
            "role": rng.choice(["operational", "check", "final"], size, p=[0.7, 0.2, 0.1]),
        }
    )
    exam = GRADED | {"repeats": "both", "pooled_raters": ["3"], "self_marks": "count"}
    exam["items"] = {item: {"max": 10} for item in set(marks["item"])}
    report = raterboard.analyse(marks, exam)
    scores = report.scores.drop(columns=["examinee", "item"])
    scored = scores["operational"].notna()
    assert ((scores[scored] >= 0) & (scores[scored] <= 10)).all(axis=None)
    assert scores[~scored].isna().all(axis=None)
    assert set(scores.columns[1:]) | set(report.summary["unavailable"]) == set(SCHEMES)

    files = exported(report, ["csv", "xlsx", "pdf", "review"], remarks=3)
    grades = grade_rows(report.final_grades)
    assert [examinee for examinee, _ in grades] == sorted(set(marks["examinee"].astype(str)))
    assert grade_rows(pd.read_csv(io.BytesIO(files["final_grades.csv"]), dtype=str)) == grades
    workbook = io.BytesIO(files["report.xlsx"])
    sheet = pd.read_excel(workbook, "Final grades", dtype=str, engine="openpyxl")
    assert grade_rows(sheet.rename(columns=str.lower)) == grades
    review = tmp_path / "review.raterboard"
    review.write_bytes(files["review.raterboard"])
    assert grade_rows(raterboard.analyse(review).final_grades) == grades
    first_page = PdfReader(io.BytesIO(files["report.pdf"])).pages[0].extract_text()
    assert without_spaces(report.summary["reason"]) in without_spaces(first_page)


@pytest.fixture(scope="module")
def special():
    extra = frame(
        "blank r0 0 operational; blank r1 3 check; "
        "ruled r0 3 operational; ruled r1 9 operational; ruled r2 7 final; "
        "pool 999 6 operational; pool 999 6 operational; pool 999 9 operational; "
        "checked r0 6 operational; checked r1 8 check; unscored r0 5 check",
        "examinee rater score role",
    )
    marks = [random_ratings(np.random.default_rng(1), essays=200), extra]
    return raterboard.analyse(marks, OUT_OF_TEN | {"pooled_raters": ["999"]})


@pytest.mark.parametrize(("examinee", "score"), [("blank", 0), ("ruled", 7), ("pool", 7)])
def test_blank_answers_final_marks_and_pooled_raters_are_never_adjusted(special, examinee, score):
    row = special.scores.set_index("examinee").loc[examinee].drop("item")
    assert row.to_dict() == dict.fromkeys(["operational", *SCHEMES], score)


def test_a_check_does_not_count(special):
    scores = special.scores.set_index("examinee")["operational"]
    assert scores["checked"] == 6
    assert np.isnan(scores["unscored"])


def test_a_pooled_rater_is_in_no_team_and_has_no_leniency(special):
    assert "999" not in {*special.teams["rater_1"], *special.teams["rater_2"]}
    assert special.raters.query("rater == '999'")["leniency"].isna().all()


def test_a_final_mark_is_no_evidence_about_its_rater():
    marks = random_ratings(np.random.default_rng(2))
    final = frame("e1 r0 10 final; e2 r0 10 final", "examinee rater score role")
    one, other = (raterboard.analyse(m, OUT_OF_TEN).raters for m in (marks, [marks, final]))
    # Differences between raters: joint's zero follows whose marks count.
    pd.testing.assert_series_equal(*(t.groupby("scheme")["leniency"].diff() for t in (one, other)))


def test_an_item_that_is_not_to_be_adjusted_is_carried_as_it_is():
    marks = random_ratings(np.random.default_rng(2))
    exam = {"items": {"A": {"max": 10}, "B": {"max": 10, "adjust": False}}}
    scores = raterboard.analyse([marks.assign(item="A"), marks.assign(item="B")], exam).scores
    moved = (scores["additive"] != scores["operational"]).groupby(scores["item"]).any()
    assert moved.to_dict() == {"A": True, "B": False}
