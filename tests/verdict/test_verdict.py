from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import raterboard
from benchmarks import verdict as benchmark
from raterboard.models.joint.dealing import intake_p
from raterboard.report.verdict import error_sources
from raterboard.simulate.marked_once import simulate
from raterboard.simulate.samples import ENGLISH, SAMPLES, SCHOOLS
from tests.helpers import OUT_OF_TEN, OUTSIDE, frame, needs_outside_data, random_ratings

OUT_OF_NINE = {"items": {"essay": {"max": 9}}}
DECLARED = OUT_OF_NINE | {"allocation": "random"}


def sitting(seed=1, item=None, **changes):
    plan = replace(SCHOOLS, items=(replace(SCHOOLS.items[0], **(item or {})),), **changes)
    return simulate(plan, seed).ratings


@pytest.fixture(scope="module")
def schools():
    return raterboard.analyse(sitting(), SAMPLES["schools"].exam)


def test_dealt_by_school_joint_is_recommended_and_longfords_schemes_are_unsuitable(schools):
    summary = schools.summary
    assert (summary["verdict"], summary["recommended"]) == ("adjust", "joint")
    assert set(summary["unsuitable"]) == {"sadj", "uadj", "tadj", "ladj"}
    moved = (schools.grades["joint_grade"] != schools.grades["operational_grade"]).sum()
    assert f"moves {moved:,} of 12,000 grades" in summary["reason"]
    assert summary["reason"].count(". ") <= 1


def test_rasch_waits_to_be_asked_on_a_large_sitting_and_rests_on_random_dealing(schools):
    assert "asked for" in schools.summary["unavailable"]["rasch"]
    summary = raterboard.analyse(sitting(), OUT_OF_NINE, "rasch").summary
    assert "dealt at random" in summary["unsuitable"]["rasch"]


def test_held_out_marks_tell_the_helpful_scheme_from_the_harmful(schools):
    held_out = schools.summary["held_out"]
    assert held_out["marks"] == 600
    assert held_out["misses"]["joint"]["high"] < 0 < held_out["misses"]["sadj"]["low"]
    pairs = sitting().groupby("examinee")["score"].diff().dropna()
    assert held_out["misses"]["operational"]["typical"] == pytest.approx((pairs**2).mean() ** 0.5)


def test_held_out_marks_are_really_held_out():
    """With fair raters and few marks, additive fits the marks it saw, and no others."""
    marks = sitting(item={"leniency_variance": 0, "checked": 150})
    summary = raterboard.analyse(marks, OUT_OF_NINE, "additive").summary
    assert summary["held_out"]["misses"]["additive"]["change"] > 0.05
    assert "additive" in summary["unsuitable"]


def test_a_false_claim_of_random_dealing_is_said_first_and_nothing_rests_on_it():
    summary = raterboard.analyse(sitting(), DECLARED).summary
    assert summary["findings"][0]["code"] == "allocation-not-random"
    assert summary["reason"].startswith("The settings say that scripts were dealt at random, but")
    assert {"joint", "sadj", "uadj", "tadj", "ladj"} <= set(summary["unsuitable"])
    assert summary["recommended"] not in summary["unsuitable"]


def test_second_marks_alone_can_expose_a_false_claim():
    marks = sitting().drop(columns=["objective", "centre"])
    assert (
        raterboard.analyse(marks, DECLARED, "joint").summary["allocation"]["looks_random"] is False
    )


def test_bundles_that_travel_together_are_not_taken_for_able_batches():
    """Item B's lenient rater gets all of one item A rater's scripts."""
    marks = sitting(dealing="at random").drop(columns=["objective", "centre"])
    other = marks.query("role == 'operational'").assign(item="B", rater=lambda m: "S" + m["rater"])
    allocation = raterboard.analyse([marks, other], {"allocation": "random"}, "joint").summary[
        "allocation"
    ]
    assert allocation["looks_random"] is True


def test_the_test_of_batches_holds_its_level_with_several_raters_an_essay():
    rng = np.random.default_rng(0)
    item = raterboard.analyse(random_ratings(rng, 300), schemes="sadj").analysis.sitting.items[0]
    p = np.array([intake_p(item, rng.standard_t(3, 300)) for _ in range(600)])
    assert np.mean(p < 0.05) == pytest.approx(0.05, abs=0.025)


def test_fair_raters_do_not_differ_enough_to_matter():
    summary = raterboard.analyse(sitting(item={"leniency_variance": 0}), OUT_OF_NINE).summary
    assert (summary["verdict"], summary["recommended"]) == ("negligible", "operational")


def test_a_real_but_tiny_difference_does_not_matter():
    marks = sitting(item={"leniency_variance": 0.006}, dealing="at random", examinees=60_000)
    summary = raterboard.analyse(marks, DECLARED, "joint").summary
    assert summary["items"]["essay"]["raters_differ_p"] < 0.001
    assert (summary["verdict"], summary["recommended"]) == ("negligible", "operational")


def test_no_more_second_marks_are_asked_for_than_there_are_scripts():
    rows = [(n, item, f"R{n % 4}", (n * 7 + item) % 9) for n in range(60) for item in range(12)]
    marks = pd.DataFrame(rows, columns=["examinee", "item", "rater", "score"])
    exam = {"items": {str(item): {"max": 9} for item in range(12)}}
    summary = raterboard.analyse(marks, exam, "joint").summary
    assert 60 < summary["second_marks_needed"] < 60 * 12
    assert summary["reason"].endswith("Even one more mark for every script might not settle it.")


def test_the_second_marks_asked_for_do_settle_it():
    def verdict(seed, **item):
        marks = sitting(seed, item, examinees=4000, objective=None).drop(columns="centre")
        return raterboard.analyse(marks, OUT_OF_NINE, "joint").summary

    unsure = verdict(0, checked=0)
    needed = unsure["second_marks_needed"]
    assert unsure["verdict"] == "cannot tell"
    assert f"About {needed} second marks" in unsure["reason"]
    fair = [verdict(seed, checked=needed, leniency_variance=0)["verdict"] for seed in range(12)]
    assert fair.count("negligible") >= 8
    assert {verdict(seed, checked=needed)["verdict"] for seed in range(4)} == {"adjust"}


@pytest.mark.parametrize(
    "rows",
    [
        "a P 9; b P 8; c P 7; c Q 7; d Q 6; e Q 5",
        "a P 7; b P 5; c P 8; d Q 4; e Q 6; f Q 3",
        "a P 9; a Q 8; b P 8; b Q 7; c P 7; c R 6",
    ],
)
def test_a_handful_of_marks_cannot_tell(rows):
    summary = raterboard.analyse(frame(rows), OUT_OF_TEN).summary
    assert (summary["verdict"], summary["recommended"]) == ("cannot tell", "operational")


@pytest.mark.parametrize(
    ("dealing", "exam", "schemes", "recommended"),
    [
        ("at random", DECLARED, ["sadj", "tadj", "ladj"], "sadj"),
        ("at random", OUT_OF_NINE, ["sadj"], "operational"),
        ("by ability of centre", OUT_OF_NINE, ["sadj", "additive"], "additive"),
    ],
)
def test_the_choice_is_among_the_schemes_that_were_run(dealing, exam, schemes, recommended):
    report = raterboard.analyse(sitting(dealing=dealing), exam, schemes)
    assert report.summary["recommended"] == recommended


def test_the_split_of_the_error_matches_the_simulated_truth():
    exam = SAMPLES["english"].exam
    truth = simulate(replace(ENGLISH, examinees=12_000), 4)
    report = raterboard.analyse(truth.ratings, exam, "joint")
    sources = error_sources(report.analysis)

    first = truth.ratings.query("role == 'operational'")
    by_examinee = first.assign(effect=truth.effects).groupby("examinee")
    level = by_examinee["effect"].sum().mean()  # the panel's common level is no error of a rater
    true_total = truth.true_scores.sum(axis=1) + level
    share = by_examinee["effect"].sum().var() / (by_examinee["score"].sum() - true_total).var()
    assert sources.leniency == pytest.approx(100 * share, abs=2.5)
    composite = 3.0556 * true_total + 1.2736 * by_examinee["objective"].first()
    true_grade = np.searchsorted(np.array(exam.grades.cuts, dtype=float), composite) + 1
    for scheme, promised in (
        ("operational", sources.wrong_grades),
        ("joint", sources.wrong_grades_after),
    ):
        wrong = report.grades[f"{scheme}_grade"].astype(int) != true_grade
        assert promised == pytest.approx(100 * wrong.mean(), abs=1.5)


@pytest.mark.parametrize("row", [2, 5, 6, 11, 13, 15, 17])
def test_a_quick_part_of_the_benchmark(row):
    scenario = benchmark.SCENARIOS[row]
    assert benchmark.misses(scenario, benchmark.averages(scenario, 5, objective=False), False) == []


@needs_outside_data
def test_real_raters_thinned_and_dealt_by_ability_come_to_no_harm():
    marks = pd.read_csv(OUTSIDE / "data/writing_crossed.csv")
    totals = marks.pivot_table("score", "examinee", "rater", "sum")
    panel = totals.mean(axis=1)
    essays, raters = totals.shape
    distances = []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        rank = np.argsort(np.argsort(panel.to_numpy() + rng.normal(0, 1, essays)))
        first = rng.permutation(raters)[rank * raters // essays]
        checked = rng.choice(essays, round(0.3 * essays), replace=False)
        essay = np.concatenate([np.arange(essays), checked])
        rater = np.concatenate(
            [first, (first[checked] + rng.integers(1, raters, len(checked))) % raters]
        )
        thinned = pd.DataFrame(
            {
                "examinee": essay,
                "rater": rater,
                "score": totals.to_numpy()[essay, rater],
                "role": np.where(np.arange(len(essay)) < essays, "operational", "check"),
            }
        )
        report = raterboard.analyse(thinned, {"items": {"essay": {"max": 12}}}, ["joint", "sadj"])
        scores = report.scores[["operational", report.summary["recommended"], "sadj"]].to_numpy()
        distances.append(np.sqrt(np.mean((scores - panel.to_numpy()[:, None]) ** 2, axis=0)))
    unadjusted, recommended, sadj = np.mean(distances, axis=0)
    assert recommended <= unadjusted < sadj


def test_the_error_removed_is_that_of_the_rounded_composites():
    truth = simulate(SCHOOLS, 1)
    report = raterboard.analyse(truth.ratings, OUT_OF_NINE | {"objective": {"weight": 0}}, "joint")
    counted = truth.ratings["role"] == "operational"
    effect = truth.effects[counted].groupby(truth.ratings["examinee"]).mean()
    grades = report.grades.set_index("examinee")
    move = grades["joint_composite"] - grades["operational_composite"]
    removed = 100 * (effect.var() - (effect + move).var()) / report.analysis.case.error
    assert error_sources(report.analysis).removed == pytest.approx(removed, abs=1.5)
    assert removed < error_sources(report.analysis).leniency / 2
