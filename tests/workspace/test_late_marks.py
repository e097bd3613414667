"""A few late marks take no new fit, and move no estimate."""

from dataclasses import replace
from datetime import date
from string import ascii_letters

import numpy as np
import pandas as pd
import pytest

import raterboard
from raterboard import analyser
from raterboard.analysis import fit
from raterboard.intake.exam_file import exam_toml, parse_exam
from raterboard.models.joint.fitting import JointModel
from raterboard.report.parts import every_part
from raterboard.report.profiles import profiles_of
from raterboard.report.team_fit import TeamFit
from raterboard.simulate.rubric import RubricPlan, simulate_rubric
from raterboard.simulate.samples import SAMPLES
from raterboard.storage.review import review_of
from raterboard.storage.review_file import review_bytes
from raterboard.workspace import signing
from tests.helpers import finding_codes
from tests.workspace.working import Worker

DAY = date(2026, 7, 1)
GRADES = {"grades": {"labels": ["fail", "pass"], "cuts": [9]}}
OF_RATERS = ("raters", "teams", "agreement", "flags", "seeds")


def in_two_batches(name, late=3):
    """Some examinees come late whose ids sort first, and some lack a part until then."""
    marks = SAMPLES[name].ratings(2)
    is_script = ~marks.get("role", pd.Series("", marks.index)).isin(["seed", "definitive"])
    ids = marks["examinee"][is_script].drop_duplicates().sort_values()
    is_late = marks["examinee"].isin(ids[:late])
    if "item" in marks and marks["item"].nunique() > 1:
        is_late |= marks["examinee"].isin(ids[10:12]) & (marks["item"] == marks["item"].iloc[0])
    return marks[~is_late], marks[is_late]


def approved(name, marks):
    return approved_under(SAMPLES[name].exam, marks)


def approved_under(exam, marks):
    clerk = Worker().upload(marks_csv=marks.to_csv(index=False), exam_toml=exam_toml(exam))
    clerk.amend(policy={"scheme": "joint"})
    before = clerk.report
    return clerk.do(signing.approve, clerk.analysis, clerk.person, "The chair", DAY), before


def with_late(clerk, late, name="late_csv"):
    clerk.upload(joining=True, **{name: late.to_csv(index=False)})
    return clerk.answer("add") if clerk.question else clerk


def assert_same(one, other, tables):
    for name in tables:
        pd.testing.assert_frame_equal(getattr(one, name), getattr(other, name), obj=name)


@pytest.fixture
def forbid_fits(monkeypatch):
    return lambda: monkeypatch.setattr(JointModel, "fit", lambda _: pytest.fail("A new fit."))


@pytest.mark.parametrize("name", ["de-gruijter", "psychology", "schools", "department", "week"])
def test_they_take_no_fit_and_move_nobody_else(name, forbid_fits):
    early, late = in_two_batches(name)
    clerk, before = approved(name, early)
    forbid_fits()
    assert finding_codes(clerk.report) == finding_codes(before)
    after = with_late(clerk, late).report
    assert "late-marks" in finding_codes(after) and after.analysis.final.counts.late >= 3

    counted_afresh = ["workload", "mean_score"]
    pd.testing.assert_frame_equal(*(r.raters.drop(columns=counted_afresh) for r in (before, after)))
    assert_same(before, after, OF_RATERS[1:])
    for table in "scores", "true_scores":
        old, new = (getattr(report, table) for report in (before, after))
        old, new = (t[~t["examinee"].isin(late["examinee"])] for t in (old, new))
        pd.testing.assert_frame_equal(old.reset_index(drop=True), new.reset_index(drop=True))
    assert after.true_scores["examinee"].isin(late["examinee"]).any()

    rater = before.flags["rater"].iloc[0] if len(before.flags) else early["rater"].iloc[0]
    old, new = (profiles_of(report.analysis, str(rater)) for report in (before, after))
    assert all(old[item].disagreements().equals(new[item].disagreements()) for item in old)

    clerk.do(signing.release_late, clerk.analysis)
    assert_same(after, clerk.report, ("raters", "scores", "grades", "true_scores"))


def test_a_late_script_gets_its_raters_adjustment_under_every_scheme():
    early, late = in_two_batches("schools", late=20)
    report = with_late(approved("schools", early)[0], late).report
    marked = late[late["role"] == "operational"].query("2 < score < 7").set_index("examinee")
    scores = report.scores.set_index("examinee").loc[marked.index]
    for scheme in "joint", "additive", "sadj", "uadj":
        leniency = report.raters.query("scheme == @scheme").set_index("rater")["leniency"]
        expected = marked["score"] - leniency[marked["rater"]].to_numpy()
        np.testing.assert_allclose(scores[scheme], expected)
    grades = report.grades.set_index("examinee").loc[marked.index]
    awarded = report.final_grades.set_index("examinee").loc[marked.index]
    assert grades["joint_grade"].tolist() == awarded["grade"].tolist()


def test_no_figure_depends_on_how_or_when_they_came(tmp_path):
    early, late = in_two_batches("psychology", late=6)
    at_once = with_late(approved("psychology", early)[0], late)
    in_turn, is_first = approved("psychology", early)[0], late["examinee"] == late["examinee"].min()
    with_late(in_turn, late[~is_first]).do(signing.release_late, in_turn.analysis)
    with_late(in_turn, late[is_first], "later_csv")
    newer_export = approved("psychology", early)[0]
    newer_export.upload(all_csv=pd.concat([late, early]).to_csv(index=False))
    if newer_export.question:
        newer_export.answer("replace")
    (path := tmp_path / "saved.raterboard").write_bytes(review_bytes(review_of(in_turn.analysis)))

    others = in_turn, in_turn.after_restart(), newer_export
    for other in (*(each.report for each in others), raterboard.analyse(path)):
        assert_same(at_once.report, other, (*OF_RATERS, "scores", "grades", "true_scores"))
        assert other.summary["wrong_grades"] == at_once.report.summary["wrong_grades"]


def test_their_ids_change_no_result():
    """Were approved and late marks numbered alike anywhere, ids that sort first would show it."""
    marks = simulate_rubric(RubricPlan(), 1)[0].assign(centre=lambda t: t["examinee"] % 7)
    is_late, reports = marks["examinee"] < 4, []
    exam = parse_exam(RubricPlan().exam | GRADES | {"groups": ["centre"]}, "Exam")
    for start in "A", "Z":
        named = marks.assign(examinee=np.where(is_late, start, "M") + marks["examinee"].astype(str))
        clerk = approved_under(exam, named[~is_late])[0]
        reports.append(with_late(clerk, named[is_late]).report)
    assert_same(*reports, (*OF_RATERS, "groups"))
    assert reports[0].analysis.fit.late and len(reports[0].groups)
    first, last = ({**report.summary, "inputs": None} for report in reports)
    assert first["reason"] == last["reason"] and first["wrong_grades"] == last["wrong_grades"]
    fits = [report.analysis.fit for report in reports]
    for parts in zip(*map(every_part, fits), strict=True):
        tables = (TeamFit(fit, part, "joint").raters for fit, part in zip(fits, parts, strict=True))
        pd.testing.assert_frame_equal(*tables)


CHANGES = {
    "many": lambda late: pd.concat(
        [late.assign(examinee=late["examinee"] + s) for s in ascii_letters]
    ),
    "a new rater": lambda late: late.assign(
        rater=late["rater"].mask(late.index == late.index[0], "Chief")
    ),
    "a seed": lambda late: late.assign(
        role=np.where(late["examinee"] == "E001", "seed", "operational")
    ),
    "only a seed": lambda late: late[:2].assign(role="seed"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_the_raters_are_estimated_afresh_if_the_approved_marks_cannot_speak_for_them(change):
    early, late = in_two_batches("de-gruijter")
    late = CHANGES[change](late.sort_values("examinee"))
    after = with_late(approved("de-gruijter", early)[0], late).report
    whole = raterboard.analyse([early, late], SAMPLES["de-gruijter"].exam)
    assert_same(after, whole, ("raters", "scores"))
    assert finding_codes(after) & {"late-marks", "estimated-afresh"} == {"estimated-afresh"}


def test_a_mark_that_was_fitted_and_is_then_replaced_is_no_mere_late_mark():
    early, late = in_two_batches("psychology")
    exam = replace(SAMPLES["psychology"].exam, repeats="last")
    ungraded = early[early["examinee"] == late["examinee"].max()].head(1)
    changed = ungraded.assign(score=(ungraded["score"] + 3) % 9)
    after = with_late(approved_under(exam, early)[0], changed).report
    assert_same(after, raterboard.analyse([early, changed], exam), ("raters",))
    assert "estimated-afresh" in finding_codes(after)


def test_late_marks_that_fail_a_check_withhold_what_that_check_withholds():
    marks = SAMPLES["schools"].ratings(2).query("role == 'operational'")
    exam, late = SAMPLES["schools"].exam, marks[:100].assign(examinee="L" + marks["examinee"][:100])
    copies = late.assign(role="check", rater=np.where(late["rater"] == "R01", "R02", "R01"))
    clerk = approved_under(replace(exam, allocation="random"), marks)[0]
    after = with_late(clerk, pd.concat([late, copies])).report
    assert {"second-marks-copied", "estimated-afresh"} <= finding_codes(after)


def test_late_marks_that_fail_a_check_take_one_fit_and_their_release_none(monkeypatch):
    marks = SAMPLES["schools"].ratings(2).query("role == 'operational'")
    exam, late = SAMPLES["schools"].exam, marks[:100].assign(examinee="L" + marks["examinee"][:100])
    copies = late.assign(role="check", rater=np.where(late["rater"] == "R01", "R02", "R01"))
    clerk = approved_under(replace(exam, allocation="random"), marks)[0]
    fitted = []
    monkeypatch.setattr(
        analyser, "fit", lambda sitting, *rest: fitted.append(sitting) or fit(sitting, *rest)
    )
    with_late(clerk, pd.concat([late, copies])).do(signing.release_late, clerk.analysis)
    assert clerk.after_restart().analysis and len(fitted) == 2  # the second is the restart's


def test_first_marks_that_only_allow_one_more_check_take_no_fit(forbid_fits):
    marks = SAMPLES["department"].ratings(2)
    marks = pd.concat([marks.assign(examinee=marks["examinee"] + s) for s in "abcdefgh"])
    late = marks.drop_duplicates("examinee")[:60].assign(examinee=lambda t: "L" + t["examinee"])
    clerk, before = approved("department", marks)
    forbid_fits()
    after = with_late(clerk, late).report
    assert len(after.analysis.case.checks) > len(before.analysis.case.checks)
    assert "late-marks" in finding_codes(after)


def test_withdrawing_the_approval_brings_them_into_the_fit():
    early, late = in_two_batches("de-gruijter")
    clerk = with_late(approved("de-gruijter", early)[0], late).do(signing.withdraw, "An error.")
    whole = raterboard.analyse(pd.concat([early, late]), SAMPLES["de-gruijter"].exam)
    assert_same(clerk.report, whole, ("raters", "scores", "true_scores"))


def test_a_mistyped_late_mark_is_still_noticed():
    early, late = in_two_batches("department")
    first = late.index[0]
    late = late.assign(score=late["score"].mask(late.index == first, late["score"] // 10))
    report = with_late(approved("department", early)[0], late).report
    assert report.analysis.fit.late
    assert late["examinee"][first] in set(report.suspects["examinee"])


def test_an_export_in_another_case_renames_no_approved_item_or_rater(forbid_fits):
    early, late = in_two_batches("psychology")
    early, late = (marks.assign(rater="R" + marks["rater"]) for marks in (early, late))
    exam = replace(SAMPLES["psychology"].exam, pooled_raters=("R999",))
    expected = with_late(approved_under(exam, early)[0], late).report
    clerk, whole = approved_under(exam, early)[0], pd.concat([early, late])
    forbid_fits()
    with_late(clerk, whole.assign(item=whole["item"].str.lower(), rater=whole["rater"].str.lower()))
    assert_same(clerk.report, expected, ("raters", "final_grades"))


def test_late_ids_that_follow_on_from_the_approved_ones_are_graded():
    marks = SAMPLES["de-gruijter"].ratings(2)
    is_late = marks["examinee"].isin(marks["examinee"].drop_duplicates().sort_values()[-2:])
    clerk = with_late(approved("de-gruijter", marks[~is_late])[0], marks[is_late])
    assert clerk.report.summary["final_grades"]["late"] == 2


def in_centres(examinees):
    rng = np.random.default_rng(5)
    who = np.repeat(np.arange(examinees), 1 + (np.arange(examinees) % 3 == 0))
    rater = (who // 3 + np.append(False, who[1:] == who[:-1]) * (1 + who % 4)) % 7
    score = rng.normal(10, 3, examinees)[who] + rater / 3 + rng.normal(0, 1.5, len(who))
    table = {"examinee": who, "rater": rater, "score": score.round().clip(1, 19)}
    return pd.DataFrame(table).assign(centre=np.array(["North", "South"])[who % 2])


OUT_OF_20 = {"items": {"essay": {"max": 20}}, "combine": "mean", **GRADES}


@pytest.mark.parametrize("within_centres", [False, True])
def test_an_export_in_another_case_renames_no_approved_centre(within_centres, forbid_fits):
    marks, exam = in_centres(303), parse_exam(OUT_OF_20 | {"ids_within_centres": within_centres})
    clerk = approved_under(exam, marks[marks["examinee"] < 300])[0]
    forbid_fits()
    with_late(clerk, marks.assign(centre=marks["centre"].str.lower()))
    assert clerk.report.summary["examinees"] == 303
    assert clerk.report.summary["final_grades"]["late"] == 3


@pytest.mark.parametrize("scheme", ["tadj", "ladj", "nonlinear", "joint"])
def test_a_late_copy_of_a_script_is_adjusted_as_it_was_whether_marked_once_or_twice(scheme):
    marks, exam = in_centres(300), parse_exam(OUT_OF_20 | {"policy": {"scheme": scheme}})
    clerk = Worker().upload(marks_csv=marks.to_csv(index=False), exam_toml=exam_toml(exam))
    clerk.do(signing.approve, clerk.analysis, clerk.person, "The chair", DAY)
    copied = marks[marks["examinee"] < 4]
    analysis = with_late(clerk, copied.assign(examinee=copied["examinee"] + 300)).analysis
    examinee = analysis.sitting.items[0].examinee
    of_scheme = analysis.fit.outcomes[scheme].adjustments["essay"].adjusted
    assert analysis.fit.late
    for adjusted in (analysis.final.adjusted["essay"], of_scheme):
        assert adjusted[examinee >= 300] == pytest.approx(adjusted[examinee < 4], abs=1e-9)
        assert not np.allclose(adjusted[examinee < 4], copied["score"])
