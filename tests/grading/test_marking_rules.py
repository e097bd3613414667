import pandas as pd
import pytest

import raterboard
from raterboard.report import examinees
from raterboard.report.working import working
from raterboard.schemes import SCHEMES
from tests.helpers import by_examinee, by_rater, finding_codes, frame, long_form, refusal

ROLES = "examinee rater score role"
WIDE = {"items": {"essay": {"max": 100}}}


def known(**leniency):
    """Essays that every rater marks, from which `additive` finds exactly these leniencies."""
    essays = [f"k{n}" for n in range(12)]
    marks = [
        long_form(essays, rater, 40 + by + pd.Series(range(12))) for rater, by in leniency.items()
    ]
    return pd.concat(marks).assign(role="operational")


def with_roles(rows):
    return frame(rows, ROLES).replace("_", "")


def test_a_remark_counts_and_is_adjusted_but_is_no_evidence_for_the_papers_schemes():
    extra = with_roles("a P 50 operational; a Q 90 remark")
    report = raterboard.analyse([known(P=2, Q=-1, R=-1), extra], WIDE)
    assert by_rater(report, "additive").tolist() == pytest.approx([2, -1, -1])
    scores = report.scores.set_index("examinee").loc["a"]
    assert (scores["operational"], scores["additive"]) == (70, pytest.approx(69.5))
    assert report.summary["items"]["essay"]["study_essays"] == 12


@pytest.mark.parametrize(("combine", "times"), [("mean", 1), ("sum", 3)])
def test_a_remark_can_replace_all_earlier_marks_but_a_final_one(combine, times):
    extra = with_roles(
        "a P 50 operational; a R 40 operational; a Q 90 remark; "
        "b P 50 operational; b Q 60 remark; b R 70 remark; "
        "c P 63 operational; c _ 70 agreed; c Q 30 remark; "
        "d P 63 operational; d Q 30 remark; d R 20 final"
    )
    exam = WIDE | {"remarks": "replace", "combine": combine}
    report = raterboard.analyse([known(P=2, Q=-1, R=-1), extra], exam, "additive")
    scores = (
        report.scores.set_index("examinee").loc[list("abcd"), ["operational", "additive"]] / times
    )
    assert scores["operational"].tolist() == [90, 65, 30, 20]
    q, r = by_rater(report, "additive")[["Q", "R"]]
    assert scores["additive"].tolist() == pytest.approx([90 - q, 65 - (q + r) / 2, 30 - q, 20])


def test_an_agreed_mark_replaces_the_others_and_loses_their_mean_leniency():
    extra = with_roles(
        "a P 63 operational; a Q 60 operational; a _ 70 agreed; b _ 55 agreed; "
        "c P 63 operational; c Q 60 operational; c _ 70 agreed; c R 20 final"
    )
    report = raterboard.analyse([known(P=2, Q=-1, R=-1), extra], WIDE)
    scores = report.scores.set_index("examinee")
    assert scores.loc[["a", "b", "c"], "operational"].tolist() == [70, 55, 20]
    assert scores.loc[["a", "b", "c"], "additive"].tolist() == pytest.approx([69.5, 55, 20])
    assert scores.loc["a", "sadj"] == pytest.approx(
        70 - by_rater(report, "sadj")[["P", "Q"]].mean()
    )
    assert (report.summary["raters"], set(report.raters["rater"])) == (3, {"P", "Q", "R"})


def test_seeds_are_not_graded_form_no_team_and_show_leniency_against_the_standard():
    extra = with_roles(
        "s1 _ 50 definitive; s2 _ 30 definitive; s1 P 54 seed; "
        "s2 P 32 seed; s1 S 49 seed; s3 P 9 seed"
    )
    plain, seeded = (
        raterboard.analyse(m, WIDE) for m in (known(P=1, Q=-1), [known(P=1, Q=-1), extra])
    )
    assert seeded.grades["examinee"].tolist() == plain.grades["examinee"].tolist()
    assert len(seeded.teams) == 1
    for scheme in set(SCHEMES) - {"joint", "rasch"}:
        assert seeded.scores[scheme].tolist() == pytest.approx(plain.scores[scheme].tolist())
    assert seeded.seeds.set_index("rater")["against_standard"].to_dict() == {"P": 3, "S": -1}
    assert "seeds-without-standard" in finding_codes(seeded)


@pytest.mark.parametrize(
    ("rule", "scores"),
    [
        ("mean", [4, 5, 6, 6, 5]),
        ("highest", [4, 6, 10, 8, 9]),
        ("median", [4, 5, 5, 6, 5]),
        ("closest-two", [4, 5, 4, 7, 5]),
    ],
)
def test_each_way_of_combining(rule, scores):
    marks = frame(
        "a P 4; b P 4; b Q 6; c P 3; c Q 5; c R 10; d P 4; d Q 6; d R 8; e P 1; e Q 4; e R 6; e S 9"
    )
    assert raterboard.analyse(marks, {"combine": rule}).scores["operational"].tolist() == scores


def test_ratings_are_adjusted_before_the_highest_is_taken():
    extra = frame("a P 61; a Q 60")
    marks = [known(P=2, Q=-1, R=-1), extra.assign(role=["operational", "remark"])]
    report = raterboard.analyse(marks, WIDE | {"combine": "highest"}, "additive")
    assert by_examinee(report.scores, "additive")["a"] == pytest.approx(61)


def test_a_tiny_adjustment_does_not_switch_the_closest_pair():
    extra = with_roles("a P 40 remark; a Q 50 remark; a R 60 remark")
    exam = {"items": {"essay": {"max": 100, "step": 1}}, "combine": "closest-two"}
    report = raterboard.analyse([known(P=-0.1, Q=0.05, R=0.05), extra], exam, "additive")
    assert by_examinee(report.grades, "additive_composite")["a"] == 55


OPTIONS = {
    "items": {item: {"max": 100} for item in "ABCD"},
    "choices": [{"items": ["B", "C", "D"], "best": 2}],
}


def test_the_best_optional_items_count_and_too_few_leave_no_composite():
    marks = frame(
        "a A P 1; a B P 10; a C P 30; a D P 20; b A P 1; b B P 10; b D P 20; c A P 1; c B P 10",
        "examinee item rater score",
    )
    report = raterboard.analyse(marks, OPTIONS)
    assert by_examinee(report.grades, "operational_composite").dropna().to_dict() == {
        "a": 51,
        "b": 31,
    }
    assert examinees.ungraded(report.analysis)["examinee"].tolist() == ["c"]
    lines = working(report.analysis, "operational", "a").lines
    assert lines["as_marked"].tolist()[1] == "10, not among the best"


def test_the_best_are_chosen_again_after_adjusting():
    shared = [known(P=3, Q=-3).assign(item=item) for item in "BC"]
    own = frame("a B P 52; a C Q 50", "examinee item rater score")
    exam = {"choices": [{"items": ["B", "C"], "best": 1}], "combine": "mean"}
    exam["items"] = {item: {"max": 100} for item in "BC"}
    row = raterboard.analyse([*shared, own], exam, "additive").grades.set_index("examinee").loc["a"]
    assert (row["operational_composite"], row["additive_composite"]) == (52, 53)


def test_a_component_that_is_not_adjusted_needs_no_rater():
    marks = frame("a essay P 6; a coursework _ 30", "examinee item rater score").replace("_", "")
    assert "has no rater" in refusal(marks)
    exam = {"items": {"essay": {}, "coursework": {"adjust": False}}}
    assert raterboard.analyse(marks, exam).grades["operational_composite"].tolist() == [36]


def test_awarded_grades_that_differ_are_said_first():
    marks = frame("a P 60 Pass; b P 59.5 pass; c P 20 fail", "examinee rater score grade")
    exam = WIDE | {"grades": {"labels": ["fail", "pass"], "cuts": [60]}}
    first = raterboard.analyse(marks, exam).summary["findings"][0]
    assert first["code"] == "awarded-differ"
    assert 'examinee "b"' in first["text"]
    exam["grades"]["round_to"] = 1
    assert "awarded-agree" in finding_codes(raterboard.analyse(marks, exam))
