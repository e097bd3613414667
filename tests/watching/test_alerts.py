"""Alerts on simulated windows of marking, in which it is known who went wrong and when."""

import io
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest

import raterboard
from raterboard.report import alerts, profiles
from raterboard.report.overview import overview
from raterboard.report.rater_items import standing_sentence
from raterboard.simulate.window import Lapse, Window, simulate_window
from tests.helpers import (
    OUTSIDE,
    exported,
    finding_codes,
    finding_texts,
    frame,
    needs_outside_data,
    pdf_text,
)
from tests.watching.watched import alerts_of, day, exam, kinds, watched

SMALL = Window(raters=12, days=6, scripts=20, leniency_sd=0.1)
LAPSES = {0: Lapse(3, shift=-2), 1: Lapse(2, shift=2, until=3), 2: Lapse(4, error=3)}


@pytest.fixture(scope="module")
def report():
    marks = simulate_window(replace(SMALL, checks=3, lapses=LAPSES), 1)
    grades = {"labels": ["fail", "pass"], "cuts": [5]}
    return raterboard.analyse(marks, exam(grades=grades, policy={"scheme": "joint"}), "joint")


def test_each_lapse_is_named_and_dated(report):
    table = report.alerts
    assert list(table) == ["rater", "item", "alert", "date", "since", "text"]
    first = table.drop_duplicates("rater")
    assert first[["rater", "alert", "since"]].to_numpy().tolist() == [
        ["R0002", "lenient", "2026-06-02"],
        ["R0001", "severe", "2026-06-03"],
        ["R0003", "erratic", "2026-06-04"],
    ]
    delay = pd.to_datetime(first["date"]) - pd.to_datetime(first["since"])
    assert delay.dt.days.between(0, 1).all()
    assert {each["rater"] for each in report.summary["open_alerts"]} == {"R0001", "R0003"}
    standing = alerts.with_standing(report.analysis.fit).set_index("rater")["standing"]
    assert standing["R0002"] == "Back in line since 4 June 2026"


def test_the_text_gives_figures_that_can_be_checked_by_hand():
    marks = simulate_window(replace(SMALL, lapses={0: Lapse(3, shift=-2)}), 2)
    standard = marks[marks["role"] == "definitive"].set_index("examinee")["score"]
    own = marks[(marks["rater"] == "R0001") & (marks["role"] == "seed") & (marks["date"] == day(3))]
    gap = (own["examinee"].map(standard) - own["score"]).mean()
    text = raterboard.analyse(marks, exam(), "additive").alerts["text"][0]
    assert f"On that day, 6 seeds averaged {gap:.1f} points below the definitive marks." in text


def test_open_alerts_reach_every_report(report):
    sentence = finding_texts(report, "open-alerts")
    assert '"R0001" (severe since 3 June 2026)' in sentence and "R0002" not in sentence
    assert sentence in " ".join(repr(report).split())
    files = exported(report, ("csv", "pdf", "xlsx"))
    assert pd.read_csv(io.BytesIO(files["alerts.csv"]), dtype="str").equals(report.alerts)
    assert "Severe since 3 June 2026" in pdf_text(files["report.pdf"])
    sheet = openpyxl.load_workbook(io.BytesIO(files["report.xlsx"]))["Alerts"]
    assert sheet.max_row == len(report.alerts) + 1


def test_a_flat_adjustment_comes_with_a_caution(report):
    caution = finding_texts(report, "changed-part-way")
    assert all(rater in caution for rater in ("R0001", "R0002"))
    assert alerts.flat_adjustment_sentences(report.analysis) == [caution]


def test_a_steady_shift_that_first_passed_for_erratic_marks_is_no_change():
    rng, essay = np.random.default_rng(4), np.repeat(np.arange(600), 2)
    rater = rng.random((600, 10)).argsort()[:, :2].ravel()
    score = rng.normal(10, 2.5, 600)[essay] - 2.2 * (rater == 0) + rng.normal(0, 1.2, 1200)
    marks = pd.DataFrame({"examinee": essay, "rater": rater, "score": score.round().clip(0, 20)})
    marks["date"] = [day(1 + n % 8) for n in essay]
    report = raterboard.analyse(marks, {"items": {"essay": {"max": 20}}}, "joint")
    raised = {(a.rater, a.kind, a.is_open) for a in report.analysis.fit.watch.alerts}
    assert raised == {("0", "erratic", False), ("0", "severe", True)}
    assert "changed-part-way" not in finding_codes(report)


def test_no_profile_clears_a_rater_who_has_an_open_alert():
    plan = replace(SMALL, days=10, seeds=12, lapses={0: Lapse(10, shift=-1.5)})
    analysis = raterboard.analyse(simulate_window(plan, 3), exam(), "additive").analysis
    own = profiles.profiles_of(analysis, "R0001")["essay"]
    assert not own.flags and own.assessment == "Open alert"
    assert "Alert: severe since 10 June 2026" in standing_sentence(analysis, "R0001")
    assert "No concern" not in [comment.assessment for comment in own.comments]
    assert overview(analysis).table.loc[0, ["rater", "standing"]].tolist() == [
        "R0001",
        "Open alert",
    ]


def test_a_rater_who_is_off_from_the_start_has_not_changed():
    (alert,) = alerts_of(simulate_window(replace(SMALL, lapses={0: Lapse(1, shift=2)}), 4))
    assert (alert.rater, alert.kind, alert.is_change) == ("R0001", "lenient", False)


def test_a_steady_rater_whose_alert_is_dated_late_has_seldom_changed():
    plan = replace(SMALL, lapses={0: Lapse(1, shift=1)})
    alerts = [each for seed in range(12) for each in alerts_of(simulate_window(plan, seed))]
    own = [each for each in alerts if each.rater == "R0001" and each.is_open]
    late = [each for each in own if each.since > min(other.since for other in own)]
    assert len(late) >= 2 and not any(each.is_change for each in late)


def test_a_second_lapse_is_a_second_alert():
    marks = simulate_window(replace(SMALL, days=8, lapses={0: Lapse(2, shift=2, until=2)}), 5)
    again = (marks["rater"] == "R0001") & (marks["date"] >= day(7))
    marks.loc[again, "score"] = (marks.loc[again, "score"] - 2).clip(0)
    assert [(a.kind, a.is_open) for a in alerts_of(marks)] == [("lenient", False), ("severe", True)]


@pytest.mark.parametrize("allocation", ["unknown", "random"])
@pytest.mark.parametrize("columns", [[], ["centre"], ["objective"], ["centre", "objective"]])
def test_a_weak_school_is_not_its_raters_fault(allocation, columns):
    marks = simulate_window(replace(SMALL, scripts=50, objective=True), 6)
    school = (marks["rater"] == "R0001") & (marks["role"] == "operational")
    school &= marks["date"] >= day(3)
    marks.loc[school, "score"] = (marks.loc[school, "score"] - 2).clip(0)
    marks.loc[school, "objective"] -= 8
    marks.loc[school, "centre"] = "Weak"
    assert "R0001" not in kinds(marks.drop(columns=columns), allocation=allocation)


def test_ordinary_marks_speak_only_where_the_deal_allows():
    plan = replace(SMALL, scripts=54, seeds=0, lapses={0: Lapse(3, shift=-1.5)})
    marks = simulate_window(plan, 7)
    assert kinds(marks, allocation="random") == {"R0001": {"severe"}}
    assert kinds(simulate_window(replace(plan, objective=True), 7)) == {"R0001": {"severe"}}
    assert not kinds(marks)
    by_school = simulate_window(replace(plan, by_school=True), 7)
    assert not kinds(by_school, allocation="random")
    assert not kinds(by_school.drop(columns="centre"), allocation="random")


@pytest.mark.parametrize("lapse", [Lapse(2, shift=3), Lapse(2, error=3)])
@pytest.mark.parametrize(
    "design",
    [
        {"checkers": "partner", "checks": 20, "seeds": 4},
        {"checkers": "neighbours", "checks": 12, "seeds": 0},
        {"checkers": "anyone", "checks": 15, "seeds": 0, "raters": 3},
    ],
)
def test_a_bad_partner_is_blamed_alone(lapse, design):
    marks = simulate_window(replace(SMALL, lapses={0: lapse}, **design), 8)
    partners = (
        {"R0002"} if design["checkers"] == "partner" else {"R0002", "R0003", "R0011", "R0012"}
    )
    assert set(kinds(marks)) & {"R0001", *partners} == {"R0001"}


def test_two_who_meet_only_each_other_cannot_be_told_apart():
    plan = replace(SMALL, checkers="partner", checks=20, seeds=0, lapses={0: Lapse(2, shift=3)})
    report = raterboard.analyse(simulate_window(plan, 9), exam(), "additive")
    assert report.alerts.empty and "too-thin-for-alerts" in finding_codes(report)


def test_a_bad_senior_is_not_blamed_on_those_checked():
    plan = replace(SMALL, checkers="senior", checks=8, seeds=0, lapses={12: Lapse(3, shift=2)})
    assert set(kinds(simulate_window(plan, 10))) <= {"R0013"}


def test_seeds_with_no_standard_compare_the_raters():
    marks = simulate_window(replace(SMALL, lapses={0: Lapse(3, shift=-2)}), 11)
    assert kinds(marks[marks["role"] != "definitive"]) == {"R0001": {"severe"}}


def test_slips_raise_no_alert():
    plan = replace(SMALL, top=100, mean=60, true_sd=10, error_sd=4, leniency_sd=0.5, checks=4)
    marks = simulate_window(plan, 12)
    clean = kinds(marks, top=100, allocation="random")
    slips = marks[marks["rater"] != ""].sample(15, random_state=1).index
    slips = slips.union(marks.index[marks["role"] == "definitive"][:2])
    marks.loc[slips, "score"] //= 10
    assert kinds(marks, top=100, allocation="random").keys() <= clean.keys()


def test_checks_of_the_fails_alone_blame_nobody():
    marks = simulate_window(replace(SMALL, scripts=100, checks=100, seeds=0, true_sd=0.9), 13)
    fails = marks["examinee"][(marks["role"] == "operational") & (marks["score"] <= 2)]
    assert not kinds(marks[(marks["role"] != "check") | marks["examinee"].isin(fails)])


def test_a_pooled_code_gets_no_alert():
    marks = simulate_window(replace(SMALL, lapses={0: Lapse(3, shift=-2)}), 14)
    assert kinds(marks) and not kinds(marks, pooled_raters=["R0001"])


def test_criteria_read_together_are_not_fresh_evidence():
    marks = simulate_window(Window(raters=400, days=5, scripts=1, leniency_sd=0.3), 15)
    rubric = pd.concat([marks.assign(item=name) for name in "ABCD"])
    on_four = kinds(rubric, items={name: {"max": 9} for name in "ABCD"})
    assert set(on_four) < set(kinds(marks))


def test_with_no_dates_there_is_nothing_to_watch():
    marks = frame("a P 7; a Q 6; b P 5; b Q 5")
    report = raterboard.analyse(marks)
    assert report.alerts.empty and "too-thin-for-alerts" not in finding_codes(report)
    assert not len(watched(marks).dates)


def test_numbered_days_stay_numbers():
    marks = simulate_window(replace(SMALL, lapses={0: Lapse(3, shift=-2)}), 14)
    marks["date"] = marks["date"].dt.day
    (alert,) = raterboard.analyse(marks, exam(), "additive").alerts.to_dict("records")
    assert alert["since"] == "3" and alert["text"].startswith("Severe since day 3")


@pytest.mark.parametrize("top", [1, 4])
def test_raters_who_never_err_show_up_one_who_does(top):
    marks = simulate_window(SMALL, 16)
    standard = marks[marks["role"] == "definitive"].set_index("examinee")["score"] % (top + 1)
    marks["score"] = marks["examinee"].map(standard).fillna(0)
    assert not kinds(marks, top=top)
    if top > 1:
        late = (marks["rater"] == "R0001") & (marks["date"] >= day(3))
        marks["score"] = np.minimum(marks["score"] + late, top)
        assert kinds(marks, top=top) == {"R0001": {"lenient"}}


@needs_outside_data
def test_the_rater_who_went_wrong_on_day_three_comes_first():
    week = OUTSIDE / "inputs" / "week"
    second, third = (
        raterboard.analyse(week / f"export_day{n}.csv", week / "exam.toml", "additive")
        for n in (2, 3)
    )
    assert "Hughes" not in second.alerts["rater"].tolist()
    assert third.summary["open_alerts"][0]["rater"] == "Hughes"


def test_what_no_alert_can_show_is_pointed_out():
    marks = simulate_window(replace(SMALL, checks=3, checkers="senior"), 2)
    harsher = marks["score"].mask(marks["role"] == "check", (marks["score"] - 2).clip(0))
    marks = marks.assign(score=harsher)
    marks.loc[marks.index[0], "date"] = pd.Timestamp("2062-06-01")
    report = raterboard.analyse(marks, exam(), "additive")
    assert "points below the first" in finding_texts(report, "second-marks-apart")
    assert "to 1 June 2062" in finding_texts(report, "dates-apart")
