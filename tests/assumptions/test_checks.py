"""Each check of an assumption, on simulated sittings in which it holds and in which it fails."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import raterboard
from benchmarks.situations import Situation, simulate
from benchmarks.wrong_grades import CLEAN, ONE_RATER, SLIPS
from raterboard.schemes import SCHEMES
from raterboard.simulate.faults import EXAM, double_marking
from tests.helpers import by_examinee, by_rater, exported, finding_codes, frame, long_form

FAIR = Situation("Fair raters")
DIFFER = replace(FAIR, leniency_sd=2)
PANELS = replace(ONE_RATER, examinees=1000, raters=20, far_out=0, panel_gap=3)


def analysed(situation, seed=0, schemes="joint", change=lambda marks: marks):
    known = simulate(situation, seed)
    return raterboard.analyse(change(known.ratings), known.exam, schemes)


def failed(report):
    return {code for code, outcome in report.summary["assumptions"].items() if outcome == "failed"}


@pytest.mark.parametrize(
    "situation",
    [
        FAIR,
        DIFFER,
        replace(DIFFER, role=""),
        replace(DIFFER, second="everyone", examinees=600),
        replace(DIFFER, second="none", seeds=15),
        replace(DIFFER, drift_sd=0.01),
        replace(
            DIFFER, top=9, mean=4.5, ability_sd=1.5, error_sd=0.5, leniency_sd=0.3, cuts=(3.5, 5.5)
        ),
    ],
)
def test_a_sound_sitting_fails_no_check(situation):
    assert [failed(analysed(situation, seed)) for seed in range(3)] == [set()] * 3


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({"second": "fails"}, "second-marks-chosen"),
        ({"second": "fails", "role": "", "seniors": True}, "second-marks-chosen"),
        ({"second": "fails", "role": ""}, "second-marks-chosen"),
        ({"second": "borderlines"}, "second-marks-chosen"),
        ({"second": "appeals"}, "second-marks-chosen"),
        ({"second": "everyone", "copied": 0.9}, "second-marks-copied"),
        ({"second": "everyone", "copied": 0.6, "role": ""}, "second-marks-copied"),
        ({"second": "none", "seeds": 20, "copied": 0.8}, "seeds-learnt"),
        ({"second": "none", "seeds": 20, "on_guard_sd": 2}, "checks-untypical"),
        ({"second": "first days", "drift_sd": 2.5}, "checks-untypical"),
    ],
)
def test_second_marks_that_cannot_be_trusted_give_no_advice_either_way(changes, code):
    report = analysed(replace(FAIR, **changes), schemes=["joint", "additive"])
    assert failed(report) == {code}
    assert code in finding_codes(report)
    assert (report.summary["verdict"], report.summary["recommended"]) == (
        "cannot tell",
        "operational",
    )


def test_seniors_who_hear_appeals_with_no_role_do_not_have_their_corrections_taken_back():
    report = analysed(replace(DIFFER, second="appeals", role="", seniors=True))
    assert "second-raters-apart" in failed(report)
    assert by_rater(report, "joint")[["R20", "R21"]].isna().all()


def test_early_checks_are_used_if_the_other_marks_bear_them_out():
    report = analysed(replace(DIFFER, second="first days", drift_sd=0.1))
    assert (failed(report), report.summary["recommended"]) == (set(), "joint")


def test_checks_that_start_from_the_first_mark_are_found_without_exact_agreement():
    def anchored(marks):
        first = marks.groupby("examinee")["score"].transform("first")
        return marks.assign(score=0.75 * first + 0.25 * marks["score"])

    report = analysed(replace(DIFFER, second="everyone"), change=anchored)
    assert "second-marks-copied" in failed(report)
    assert report.summary["wrong_grades"] is None


def test_marks_that_cluster_on_round_numbers_are_not_taken_for_copies():
    def heaped(marks):
        is_round = np.random.default_rng(0).random(len(marks)) < 0.8
        return marks.assign(score=marks["score"].mask(is_round, (marks["score"] / 5).round() * 5))

    assert failed(analysed(replace(CLEAN, second="everyone"), change=heaped)) == set()


def test_a_few_copies_do_not_hide_leniency():
    situation = replace(DIFFER, second="everyone", copied=0.3)
    report, truth = analysed(situation), simulate(situation, 0).leniency[:20]
    assert failed(report) == {"second-marks-copied"}
    assert np.polyfit(truth, by_rater(report, "joint"), 1)[0] == pytest.approx(1, abs=0.12)


def test_slips_are_listed_and_leave_every_scheme_as_if_their_essays_were_not_there():
    known = simulate(replace(SLIPS, examinees=500, second="everyone", role=""), 1)
    report = raterboard.analyse(known.ratings, known.exam)
    assert (
        set(zip(report.suspects["examinee"], report.suspects["rater"], strict=True)) == known.slips
    )
    assert report.summary["findings"][0]["code"] == "probable-slips"
    written = pd.read_csv(io.BytesIO(exported(report)["suspects.csv"]))
    assert list(written) == ["examinee", "item", "rater", "score", "text"]
    assert written.equals(report.suspects)

    kept = ~known.ratings["examinee"].isin(report.suspects["examinee"])
    without = raterboard.analyse(known.ratings[kept], known.exam)
    assert without.suspects.empty
    assert set(report.raters["scheme"]) == set(SCHEMES)
    assert report.raters["leniency"].to_numpy() == pytest.approx(
        without.raters["leniency"].to_numpy(), abs=1e-6, nan_ok=True
    )
    # The mark itself is the board's to correct.
    typed = known.ratings.groupby("examinee")["score"].mean()
    assert by_examinee(report.scores, "operational").to_dict() == typed.to_dict()


@pytest.mark.parametrize("role", ["remark", "agreed", "final", "seed"])
def test_a_slip_is_found_in_a_mark_of_any_role(role):
    known = simulate(replace(CLEAN, seeds=5), 0)
    first = known.ratings.query("score == 65").iloc[0]
    examinee = "3" if role == "seed" else first["examinee"]
    slip = frame(f"{examinee} X 6 {role}", "examinee rater score role")
    suspects = raterboard.analyse([known.ratings, slip], known.exam, "joint").suspects
    assert suspects[["examinee", "rater", "score"]].to_numpy().tolist() == [[examinee, "X", 6]]


def test_a_mark_that_lost_a_digit_is_found_with_no_second_mark():
    known = simulate(replace(SLIPS, second="none", leniency_sd=0), 0)
    suspects = raterboard.analyse(known.ratings, known.exam, "joint").suspects
    assert set(zip(suspects["examinee"], suspects["rater"], strict=True)) == known.slips


def test_a_tail_of_weak_scripts_is_no_slip():
    def with_a_tail(marks):
        marks.loc[:39, "score"] = np.arange(40)
        return marks

    assert analysed(replace(CLEAN, second="none"), change=with_a_tail).suspects.empty


def test_a_very_severe_raters_marks_are_not_slips():
    report = analysed(replace(ONE_RATER, far_out=-6, examinees=600, raters=20))
    assert report.suspects.empty
    assert by_rater(report, "joint")["R00"] == pytest.approx(-6, abs=0.6)
    assert by_rater(report, "joint").drop("R00").abs().max() < 0.25


def test_full_marks_stay_full_under_every_scheme():
    report = analysed(replace(DIFFER, mean=35.5), schemes=None)
    full = report.scores[report.scores["operational"] == 40].drop(columns=["examinee", "item"])
    assert len(full) > 400
    assert (full == 40).all(axis=None)
    assert "full-marks" in failed(report)


def test_the_top_of_a_short_scale_is_an_ordinary_mark():
    short = replace(
        ONE_RATER, top=4, mean=2, ability_sd=0.8, error_sd=0.4, far_out=0.8, cuts=(1.5,)
    )
    scores = analysed(replace(short, second="random", role="check", raters=10)).scores
    assert scores.loc[scores["operational"] == 4, "joint"].min() < 3.5


@pytest.mark.parametrize("seed", range(4))
def test_one_far_out_rater_is_measured_in_full_named_and_adjusted(seed):
    report = analysed(ONE_RATER, seed)
    assert by_rater(report, "joint")["R00"] == pytest.approx(2, abs=0.5)
    assert (report.summary["recommended"], failed(report)) == ("joint", {"rater-far-out"})
    assert 'rater "R00" marks' in report.summary["reason"]
    assert set(by_rater(report, "joint", "reading").drop("R00")) == {"Not clearly different"}


def test_a_far_out_rater_is_reason_enough_however_large_the_sitting():
    def with_a_small_batch(marks):
        theirs = marks.loc[marks["rater"] == "R00", "examinee"].iloc[40:]
        return marks[~marks["examinee"].isin(theirs)]

    summary = analysed(replace(ONE_RATER, examinees=20_000), change=with_a_small_batch).summary
    assert summary["grade_moves"]["joint"]["moved"] < 20
    assert summary["recommended"] == "joint"


@pytest.mark.parametrize(
    ("copied", "code"), [(False, "batch-stands-apart"), (True, "second-marks-copied")]
)
def test_a_lenient_rater_who_escaped_the_checks_rules_out_an_all_clear(copied, code):
    def escaping(marks):
        theirs = marks["rater"].eq("R00").groupby(marks["examinee"]).transform("any")
        checks = marks.index[theirs & (marks["role"] == "check")]
        first = marks.groupby("examinee")["score"].transform("first")
        marks.loc[checks, "score"] = first[checks] if copied else marks.loc[checks, "score"]
        return marks if copied else marks.drop(checks[1:])

    report = analysed(replace(FAIR, second="everyone", far_out=5), change=escaping)
    assert (report.summary["verdict"], code in failed(report)) == ("cannot tell", True)


def test_a_mistyped_definitive_mark_is_listed_and_makes_nobody_lenient():
    marks = simulate(replace(CLEAN, seeds=8, leniency_sd=0), 0).ratings
    standard = marks.query("role == 'seed'").groupby("examinee", as_index=False)["score"].mean()
    standard = standard.round().assign(role="definitive", rater="")
    standard.loc[2, "score"] = 6
    report = raterboard.analyse([marks, standard], {"items": {"essay": {"max": 100}}}, "joint")
    assert report.suspects[["examinee", "rater", "score"]].to_numpy().tolist() == [["2", "", 6]]
    assert abs(report.seeds["against_standard"].mean()) < 0.5


def test_unlinked_panels_at_different_levels_cannot_be_told_apart():
    summary = analysed(PANELS).summary
    assert (summary["verdict"], summary["findings"][0]["code"]) == ("cannot tell", "levels-differ")
    assert " points above " in summary["reason"]
    assert " grades" in summary["reason"]


def test_dealt_at_random_the_gap_between_panels_is_leniency():
    report = analysed(replace(PANELS, declared=True))
    leniency, means = by_rater(report, "joint"), by_rater(report, "joint", "mean_score")
    assert report.summary["recommended"] == "joint"
    assert leniency[10:].mean() - leniency[:10].mean() == pytest.approx(
        means[10:].mean() - means[:10].mean(), abs=0.05
    )
    assert means[10:].mean() - means[:10].mean() == pytest.approx(3, abs=0.4)


def test_unlinked_panels_at_one_level_are_not_said_to_be_alike():
    summary = analysed(replace(PANELS, panel_gap=1e-9)).summary
    assert summary["verdict"] == "negligible"
    assert "across the groups" in summary["reason"]


@pytest.mark.parametrize(
    ("fault", "code"),
    [("narrow", "spread-differs"), ("drift", "raters-drift"), ("erratic", "rater-erratic")],
)
def test_a_rater_who_is_fair_only_on_average_is_not_called_like_the_rest(fault, code):
    marks, faults = double_marking(0, [fault], raters=12, essays_each=400)
    report = raterboard.analyse(marks, EXAM, "joint")
    (finding,) = (each["text"] for each in report.summary["findings"] if each["code"] == code)
    assert f'"{faults.index[faults == fault][0]}"' in finding
    assert "do not differ" not in report.summary["reason"]


@pytest.mark.parametrize(
    "situation",
    [
        SLIPS,
        ONE_RATER,
        PANELS,
        replace(DIFFER, copied=0.25),
        replace(FAIR, second="fails", role=""),
    ],
)
def test_row_order_and_raters_names_change_nothing(situation):
    def disguised(marks):
        backwards = {f"R{j:02}": f"Q{99 - j}" for j in range(100)}
        return marks.assign(rater=marks["rater"].map(backwards)).sample(frac=1, random_state=0)

    plain, other = analysed(situation), analysed(situation, change=disguised)
    for key in ("verdict", "assumptions", "wrong_grades"):
        assert other.summary[key] == pytest.approx(plain.summary[key], abs=0.5)
    pd.testing.assert_frame_equal(plain.scores, other.scores, atol=1e-4)


@pytest.mark.parametrize(
    ("pairs", "agreeing", "is_copied"),
    [(12, 12, True), (23, 22, True), (12, 9, False), (6, 6, False)],
)
def test_a_few_second_marks_that_all_agree_are_no_sign_of_marking_without_error(
    pairs, agreeing, is_copied
):
    essay = np.arange(400)
    first = long_form(essay, essay % 8, np.random.default_rng(0).integers(3, 18, 400))
    checks = first[:pairs].assign(rater=(essay[:pairs] + 1) % 8, role="check")
    checks["score"] += essay[:pairs] >= agreeing
    exam = {"items": {"essay": {"max": 20}}, "grades": {"labels": ["F", "P"], "cuts": [10]}}
    report = raterboard.analyse([first, checks], exam, "joint")
    assert ("second-marks-copied" in failed(report)) == is_copied
    assert not (is_copied and report.summary["wrong_grades"])
