"""Simulated sittings on which a naive model gives a plausible wrong answer."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import raterboard
from raterboard.report import verdict
from raterboard.simulate import department, national
from raterboard.simulate.marked_once import simulate
from raterboard.simulate.samples import SCHOOLS
from tests.helpers import by_rater, long_form

OUT_OF_100 = {"items": {"essay": {"max": 100}}}


def joint(marks, exam=OUT_OF_100):
    return raterboard.analyse(marks, exam, "joint")


def slope_and_error(estimates, truths):
    """Of the truth on the estimate, which is 1 if that is unbiased; and the typical error."""
    estimate, truth = (np.concatenate([x - x.mean() for x in each]) for each in (estimates, truths))
    return estimate @ truth / (estimate @ estimate), np.sqrt(np.mean((estimate - truth) ** 2))


def marked(rng, true, essay, rater, leniency, role="operational", sd=6):
    score = np.clip(np.rint(true[essay] + leniency[rater] + rng.normal(0, sd, len(essay))), 1, 100)
    return long_form(essay, rater, score).assign(role=role)


def test_seeds_sharpen_joint_without_biasing_it():
    found, truths = {"checks": [], "with seeds": []}, []
    plan = replace(
        SCHOOLS, examinees=4000, objective=None, items=(replace(SCHOOLS.items[0], checked=200),)
    )
    for seed in range(8):
        truth, rng = simulate(plan, seed), np.random.default_rng(seed)
        leniency = truth.leniency["essay"]
        standard = np.array([2, 2, 3, 6, 7, 7] * 3)  # picked by hand, unlike the examinees' essays
        script, rater = np.indices((len(standard), len(leniency))).reshape(2, -1)
        score = np.rint(
            standard[script] + leniency.to_numpy()[rater] + rng.normal(0, 0.85, len(script))
        )
        seeds = long_form(script, leniency.index[rater], np.clip(score, 0, 9)).assign(role="seed")
        marks = truth.ratings.drop(columns="centre")
        found["checks"].append(by_rater(joint(marks, None), "joint"))
        found["with seeds"].append(by_rater(joint([marks, seeds], None), "joint"))
        truths.append(leniency)
    (_, before), (slope, after) = (slope_and_error(each, truths) for each in found.values())
    assert after < 0.7 * before
    assert slope == pytest.approx(1, abs=0.1)


def test_seeds_alone_tell_leniency_from_batch():
    truth = national.marking(2)
    report = joint(truth.ratings, national.EXAM)
    estimates = [by_rater(report, "joint", item=item) for item in truth.leniency]
    slope, error = slope_and_error(estimates, truth.leniency.values())
    assert report.summary["recommended"] == "joint"
    assert slope == pytest.approx(1, abs=0.15)
    assert error < 0.45


def test_remarks_of_low_scores_change_no_leniency():
    for seed in range(3):
        rng = np.random.default_rng(seed)
        essay, leniency = np.arange(3000), rng.normal(0, 3, 30)
        true = rng.normal(55, 9, 3000) + rng.normal(0, 4, 30)[essay % 30]
        first = marked(rng, true, essay, essay % 30, leniency)
        checked, low = rng.choice(3000, 150, replace=False), essay[first["score"] < 45]
        low = np.setdiff1d(low, checked)
        second = [
            marked(
                rng, true, chosen, (chosen + rng.integers(1, 30, len(chosen))) % 30, leniency, role
            )
            for chosen, role in ((checked, "check"), (low, "remark"))
        ]
        before, after = (by_rater(joint([first, *second[:n]]), "joint") for n in (1, 2))
        assert before.abs().max() > 1
        assert after.to_dict() == pytest.approx(before.to_dict(), abs=1e-9)


def test_a_supervisors_generosity_is_not_reported_as_leniency():
    marks = department.dissertations(1, students=900, leniency_sd=0, generosity=5).ratings
    report = raterboard.analyse(marks, OUT_OF_100)
    assert report.summary["recommended"] == "operational"
    assert by_rater(report, "joint").abs().max() == 0
    (effect,) = report.summary["items"]["essay"]["positions"]
    assert abs(effect["points"]) == pytest.approx(5, abs=0.5)
    assert "additive" in report.summary["unsuitable"]
    assert joint(marks.drop(columns="position")).summary["recommended"] == "joint"


def test_a_severe_team_leader_does_not_get_fair_markers_adjusted():
    verdicts = []
    for seed in range(8):
        rng, essay = np.random.default_rng(seed), np.arange(240)
        true, leniency = rng.normal(55, 10, 240), np.append(np.zeros(6), -5)
        checks = marked(rng, true, essay[:60], np.full(60, 6), leniency, "check")
        report = joint([marked(rng, true, essay, essay % 6, leniency), checks])
        verdicts.append(report.summary["recommended"])
        assert by_rater(report, "joint")["6"] == pytest.approx(-5, abs=3)
    assert verdicts.count("joint") <= 1


def test_fixed_pairs_cannot_tell():
    rng, essay = np.random.default_rng(1), np.repeat(np.arange(600), 2)
    rater = 2 * (essay % 6) + np.arange(1200) % 2
    report = joint(marked(rng, rng.normal(55, 10, 600), essay, rater, rng.normal(0, 5, 12)))
    assert report.summary["verdict"] == "cannot tell"
    assert report.summary["error_percent"]["leniency"] > 15


def test_two_alike_raters_do_not_vouch_for_eighteen_unlinked_ones():
    rng, essay = np.random.default_rng(1), np.arange(20_000)
    true, leniency = rng.normal(55, 10, 20_000), np.append([0, 0], rng.normal(0, 5, 18))
    shared = essay[essay % 20 < 2]
    checks = marked(rng, true, shared, 1 - shared % 20, leniency, "check")
    assert (
        joint([marked(rng, true, essay, essay % 20, leniency), checks]).summary["verdict"]
        == "cannot tell"
    )


def test_blank_answers_do_not_water_leniency_down():
    rng, essay = np.random.default_rng(1), np.repeat(np.arange(6000), 2)
    rater = (
        np.repeat(rng.integers(0, 30, 6000), 2)
        + np.arange(12_000) % 2 * rng.integers(1, 30, 12_000)
    ) % 30
    leniency = rng.normal(0, 3, 30)
    marks = marked(rng, rng.normal(55, 10, 6000), essay, rater, leniency)
    marks.loc[essay % 3 == 0, "score"] = 0
    report = joint(marks)
    assert slope_and_error([by_rater(report, "joint")], [leniency])[0] == pytest.approx(1, abs=0.08)
    variances = report.summary["items"]["essay"]["variances"]["joint"]
    assert variances["inconsistency"] == pytest.approx(36, rel=0.06)


def test_a_rater_who_rereads_their_own_scripts_adds_no_evidence():
    rng, essay = np.random.default_rng(1), np.arange(1000)
    true, fair = rng.normal(55, 10, 1000), np.zeros(10)
    first = marked(rng, true, essay, essay % 10, fair)
    checks = marked(rng, true, essay[:40], (essay[:40] + 1) % 10, fair, "check")
    again = first.iloc[500:800].assign(role="check")
    one, other = (
        joint(m).summary["items"]["essay"] for m in ([first, checks], [first, checks, again])
    )
    assert one["variances"]["joint"] == pytest.approx(other["variances"]["joint"])


def test_a_slight_leniency_on_each_of_many_criteria_is_not_called_negligible():
    rng, essay = np.random.default_rng(1), np.repeat(np.arange(900), 2)
    rater = (
        np.repeat(rng.integers(0, 20, 900), 2) + np.arange(1800) % 2 * rng.integers(1, 20, 1800)
    ) % 20
    true, leniency = rng.normal(55, 10, 900), rng.normal(0, 0.8, 20)
    criteria = [marked(rng, true, essay, rater, leniency).assign(item=f"c{n}") for n in range(12)]
    assert joint(pd.concat(criteria), None).summary["verdict"] != "negligible"


def test_whole_centres_going_to_one_rater_is_not_dealing_at_random():
    def looks_random(dealing):
        marks = simulate(replace(SCHOOLS, dealing=dealing, objective=None), 1).ratings
        return joint(marks.query("role == 'operational'"), {"allocation": "random"}).summary[
            "allocation"
        ]["looks_random"]

    assert (looks_random("at random"), looks_random("by centre")) == (True, False)


def test_no_rater_need_stand_out_for_the_summary_to_be_drawn():
    rng, essay = np.random.default_rng(0), np.repeat(np.arange(400), 2)
    rater = (
        np.repeat(rng.integers(0, 200, 400), 2) + np.arange(800) % 2 * rng.integers(1, 200, 800)
    ) % 200
    report = joint(marked(rng, rng.normal(55, 10, 400), essay, rater, rng.normal(0, 5, 200)))
    assert report.summary["recommended"] == "joint"
    assert len(verdict.raters_who_matter(report.analysis).query("workload < 10")) == 0


@pytest.mark.parametrize("allocation", ["random", "unknown"])
def test_intervals_allow_for_a_leniency_that_the_marks_cannot_show(allocation):
    """With one mark from each rater, nothing tells leniency from error."""
    rng, rater = np.random.default_rng(4), np.arange(400)
    leniency, true = rng.normal(0, 0.6, 400), rng.normal(10, 2, 20)[rater // 20]
    score = (true + leniency + rng.normal(0, 0.8, 400)).round()
    marks = pd.DataFrame({"examinee": rater // 20, "rater": rater + 100, "score": score})
    exam = {"allocation": allocation, "items": {"essay": {"max": 20}}}
    found = raterboard.analyse(marks, exam, "joint").raters
    assert not found["leniency"].any()
    assert np.mean((found["low"] < leniency) & (leniency < found["high"])) > 0.85
