import io
import json
import zipfile
from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest

import raterboard
from raterboard.core.item import Item
from raterboard.grading.approval.making import with_override, withdrawn
from raterboard.intake.exam_file import exam_settings
from raterboard.report.plans import remark_sentence
from raterboard.report.working import working
from raterboard.simulate.samples import SAMPLES, SEED
from raterboard.storage.review import approved, review_of, with_late_grades_released
from raterboard.storage.review_file import FORMAT
from tests.helpers import by_examinee, by_rater, exported, finding_codes, frame, refusal

DAY = date(2026, 7, 1)
TEAMS = SAMPLES["de-gruijter"].ratings(SEED)
EXAM = exam_settings(SAMPLES["de-gruijter"].exam)


def under(**policy):
    return raterboard.analyse(TEAMS, EXAM | {"policy": policy}, "additive")


def test_with_no_policy_the_operational_grades_stand_and_with_no_limits_the_schemes():
    for scheme in ("operational", "additive"):
        report = under(scheme=scheme)
        assert report.final_grades["grade"].equals(report.grades[f"{scheme}_grade"])


def test_each_limit():
    leniency = by_rater(under(scheme="additive"), "additive")
    low, high = (by_rater(under(scheme="additive"), "additive", end) for end in ("low", "high"))
    middle = TEAMS["score"].between(1, 9).to_numpy()
    order = TEAMS.sort_values(["examinee", "rater"]).index

    def shifts(**limits):
        adjusted = under(scheme="additive", **limits).analysis.final.adjusted["essay"]
        return (pd.Series(adjusted, order).sort_index() - TEAMS["score"])[middle].tolist()

    rater = TEAMS["rater"][middle]
    assert shifts(cap=0.3) == pytest.approx(rater.map(-leniency.clip(-0.3, 0.3)).tolist())
    assert not (low * high > 0).all()
    assert shifts(only_clear=True) == pytest.approx(
        rater.map(-leniency * (low * high > 0)).tolist()
    )

    report = under(scheme="additive", never_lower=True)
    rank = {"fail": 0, "pass": 1, "merit": 2}
    both = report.grades[["operational_grade", "additive_grade"]].map(rank.get)
    assert report.final_grades["grade"].map(rank).tolist() == both.max(axis=1).tolist()
    assert (report.final_grades["basis"] == "not lowered").sum() == (
        both.diff(axis=1) < 0
    ).sum().sum()


def test_a_policy_that_the_marks_cannot_support_is_refused():
    assert "cannot support it" in refusal(frame("a P 1; b Q 2"), {"policy": {"scheme": "additive"}})


@pytest.mark.parametrize("name", ["department", "national", "psychology"])
def test_a_review_reopens_with_the_same_results(saved, name):
    sample = SAMPLES[name]
    extra = frame("=1+1 P absent; Total P 3; ditto P 3").assign(item=next(iter(sample.exam.items)))
    first = raterboard.analyse(
        [sample.ratings(SEED), extra.assign(role="operational")], sample.exam, "joint"
    )
    again = raterboard.analyse(saved(review_of(first.analysis)), schemes="joint")
    one, other = (exported(report, ["csv"]) for report in (first, again))
    assert [name for name in one if one[name] != other[name]] in ([], ["summary.json"])
    days = [np.concatenate([item.day for item in r.analysis.sitting.items]) for r in (first, again)]
    np.testing.assert_array_equal(*days)


@pytest.mark.parametrize("scheme", ["operational", "joint", "nonlinear", "tadj", "ladj"])
def test_late_scripts_get_the_frozen_adjustments_and_no_released_grade_moves(saved, scheme):
    exam = EXAM | {"policy": {"scheme": scheme, "cap": 0.5}}
    exam["grades"] = EXAM["grades"] | {"keep_shares": True}
    before = raterboard.analyse(TEAMS, exam, "joint")
    path = saved(approved(before.analysis, "The chair", DAY))
    twins = TEAMS.assign(examinee="late " + TEAMS["examinee"])
    # These would change every estimate, if anything were fitted again.
    upset = TEAMS.assign(examinee="odd " + TEAMS["examinee"], score=TEAMS["rater"].astype(int))
    after = raterboard.analyse([path, twins, upset], schemes="joint").final_grades.set_index(
        "examinee"
    )
    released = before.final_grades.set_index("examinee")
    pd.testing.assert_frame_equal(after.loc[released.index], released)
    assert after.loc["late " + released.index].to_numpy().tolist() == released.to_numpy().tolist()


@pytest.mark.parametrize("kept_full", [True, False], ids=["approved now", "approved in 0.2.0"])
def test_a_late_script_at_full_marks_is_treated_as_its_approval_treated_them(
    saved, monkeypatch, kept_full
):
    # P marks 2 points above Q, so adjusting would take 1 off each of P's marks.
    shared = "; ".join(f"e{n} P {n % 8 + 7}; e{n} Q {n % 8 + 5}" for n in range(40))
    exam = {
        "items": {"essay": {"max": 20}},
        "combine": "mean",
        "grades": {"labels": ["fail", "pass", "top"], "cuts": [10, 20]},
        "policy": {"scheme": "additive"},
    }
    with monkeypatch.context() as version:
        if not kept_full:  # 0.2.0 adjusted full marks like any others
            version.setattr(Item, "full", property(lambda item: np.zeros(len(item.score), bool)))
        before = raterboard.analyse(frame(f"{shared}; full P 20"), exam, "additive")
        path = saved(approved(before.analysis, "The chair", DAY))
        released = before.final_grades.set_index("examinee")

    late = frame("late P 20; nearly P 19")
    after = raterboard.analyse([path, late], schemes="additive").final_grades.set_index("examinee")
    pd.testing.assert_frame_equal(after.loc[released.index], released)
    awarded = after.loc[["full", "late", "nearly"], ["composite", "grade"]].to_numpy().tolist()
    at_full_marks = [20, "top"] if kept_full else [19, "pass"]
    assert awarded == [at_full_marks, at_full_marks, [18, "pass"]]


def test_other_late_scripts_do_not_decide_whether_full_marks_stay_full(saved):
    # At approval the top of this short scale is crowded. Eight late marks of 4 would thin it.
    shared = "; ".join(f"e{n} P {n % 2 + 2}; e{n} Q {n % 2}" for n in range(40))
    top = "; ".join(f"top{n} P 5" for n in range(6))
    exam = {
        "items": {"essay": {"max": 5}},
        "combine": "mean",
        "grades": {"labels": ["fail", "pass", "top"], "cuts": [2, 5]},
        "policy": {"scheme": "additive"},
    }
    before = raterboard.analyse(frame(f"{shared}; x P 4; x Q 2; {top}"), exam, "additive")
    path = saved(approved(before.analysis, "The chair", DAY))
    late = frame("late P 5; " + "; ".join(f"other{n} Q 4" for n in range(8)))
    after = raterboard.analyse([path, late], schemes="additive").final_grades.set_index("examinee")
    assert after.loc[["top0", "late"], "grade"].tolist() == ["top", "top"]


def test_new_marks_and_settings_cannot_reach_a_released_grade(saved):
    before = under(scheme="additive")
    path = saved(approved(before.analysis, "The chair", DAY))
    changed = frame("E001 8 0; E001 3 0")
    after = raterboard.analyse([path, TEAMS, changed], EXAM)
    pd.testing.assert_frame_equal(after.final_grades, before.final_grades)
    assert "after-approval" in finding_codes(after)
    assert "frozen" in refusal(path, EXAM | {"grades": {"labels": ["f", "p"], "cuts": [1]}})


def test_marks_held_back_by_an_approval_are_saved_and_count_once_it_is_withdrawn(saved):
    remark = frame("E001 3 0 remark", "examinee rater score role")
    held = raterboard.analyse([saved(approved(under().analysis, "The chair", DAY)), remark])
    again = raterboard.analyse(saved(review_of(held.analysis)))
    assert "after-approval" in finding_codes(again)
    review = review_of(again.analysis)
    free = raterboard.analyse(saved(replace(review, decisions=withdrawn(review.decisions))))
    assert free.final_grades["composite"][0] == pytest.approx(
        again.final_grades["composite"][0] * 2 / 3
    )


def test_a_verdict_that_late_scripts_have_moved_says_so(saved):
    before = under(scheme="additive")
    path = saved(approved(before.analysis, "The chair", DAY))
    assert (
        raterboard.analyse(path, schemes="additive").summary["reason"] == before.summary["reason"]
    )
    late = raterboard.analyse([path, frame("L1 1 7; L1 5 7")], schemes="additive")
    assert "take in the late scripts" in late.summary["reason"]


def test_the_sum_of_a_protected_grade_ends_on_the_grade_awarded():
    report = under(scheme="additive", never_lower=True)
    protected = report.final_grades.query("basis == 'not lowered'").iloc[0]
    last = working(report.analysis, None, protected["examinee"]).lines.iloc[-1]
    assert last["line"] == "Grade awarded, as no grade is lowered"
    assert last["as_adjusted"] == protected["grade"]
    assert "kept a grade" in remark_sentence(report.analysis, report.remarks(200))


def test_an_agreed_marks_adjustment_can_be_checked_from_its_raters():
    marks = pd.concat([TEAMS.assign(role="operational"), TEAMS[:1].assign(role="agreed", rater="")])
    report = raterboard.analyse(marks, EXAM | {"policy": {"scheme": "additive"}}, "additive")
    ratings = working(report.analysis, None, TEAMS["examinee"].iloc[0]).ratings
    by_role = ratings.groupby("role")["adjustment"].mean()
    assert by_role["agreed"] == pytest.approx(by_role["operational"]) != 0


def test_unstated_optional_items_are_the_first_finding():
    marks = TEAMS.assign(item=np.where(TEAMS["examinee"] < "E400", "Q2", "Q3"))
    assert (
        raterboard.analyse(marks, None, "sadj").summary["findings"][0]["code"] == "few-composites"
    )


def test_late_grades_can_be_released_too(saved):
    path = saved(approved(under(scheme="additive").analysis, "The chair", DAY))
    late = raterboard.analyse([path, frame("L1 1 7; L1 5 7")])
    path = saved(with_late_grades_released(late.analysis))
    pd.testing.assert_frame_equal(
        raterboard.analyse([path, frame("L1 3 0")]).final_grades, late.final_grades
    )


def test_an_exam_file_with_no_policy_leaves_the_reviews_alone(saved):
    before = under(scheme="additive", cap=0.3)
    after = raterboard.analyse(saved(review_of(before.analysis)), EXAM)
    pd.testing.assert_frame_equal(after.final_grades, before.final_grades)


def test_an_override_needs_a_reason_and_is_in_the_record(saved):
    analysis = under().analysis
    with pytest.raises(raterboard.InputError, match="needs a reason"):
        with_override(analysis.final, analysis.decisions, "E001", "merit", " ", DAY)
    decisions = with_override(analysis.final, analysis.decisions, "E001", "fail", "Misconduct", DAY)
    report = raterboard.analyse(saved(replace(review_of(analysis), decisions=decisions)))
    assert by_examinee(report.final_grades, "grade")["E001"] == "fail"
    assert report.summary["overrides"][0]["reason"] == "Misconduct"
    assert report.summary["overrides"][0]["was"] == under().final_grades["grade"][0]


def test_findings_about_the_files_are_kept_once_however_often_a_review_is_saved(saved):
    report = raterboard.analyse(frame("a Ng 3; b ng 4; c Ng absent"), {"items": {"x": {"max": 9}}})
    codes = sorted(finding["code"] for finding in report.summary["findings"])
    assert {"rater-names-merged", "marks-absent"} <= set(codes)
    for _ in range(2):
        report = raterboard.analyse(saved(review_of(report.analysis)))
        assert sorted(finding["code"] for finding in report.summary["findings"]) == codes


def test_a_damaged_or_newer_review_is_refused(saved):
    path = saved(approved(under().analysis, "The chair", DAY))
    data, rng = path.read_bytes(), np.random.default_rng(0)
    expected = raterboard.analyse(path, schemes="additive").final_grades
    for at in rng.integers(len(data), size=25):
        path.write_bytes(data[:at] + bytes([data[at] ^ 0xFF]) + data[at + 1 :])
        try:
            assert raterboard.analyse(path, schemes="additive").final_grades.equals(expected)
        except raterboard.InputError as error:
            assert "damaged" in str(error) or "limit" in str(error)
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        archive.writestr("review.json", json.dumps({"format": FORMAT + 1}))
    path.write_bytes(out.getvalue())
    assert "newer Raterboard" in refusal(path)
