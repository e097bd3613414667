"""The Rasch model against TAM, a direct maximisation of its likelihood, and simulated truth."""

import gc
import weakref
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax, logsumexp

import raterboard
from raterboard.dashboard.figures.rasch import facet_map
from raterboard.models.evidence import gather
from raterboard.report import rasch
from raterboard.simulate.rasch import rasch_ratings
from tests.helpers import OUTSIDE, by_rater, needs_outside_data

SEVERITY = np.linspace(-0.7, 0.7, 8)
STEPS = np.array([-2.0, -0.7, 0.7, 2.0])


def simulated(seed, examinees=400, thresholds=STEPS, severity=SEVERITY, **options):
    return rasch_ratings(np.random.default_rng(seed), examinees, severity, thresholds, **options)


def run(marks, exam=None):
    return raterboard.analyse(marks, exam, schemes="rasch")


def model_of(report):
    return report.analysis.fit.evidence.rasch


@needs_outside_data
@pytest.mark.parametrize("data", ["austria_writing", "writing_crossed"])
def test_severities_agree_with_tam(data):
    tam = pd.read_csv(OUTSIDE / "reference" / "tam_raters.csv", dtype={"rater": str})
    expected = tam[tam["data"] == data].set_index("rater")["severity"]
    found = model_of(run(OUTSIDE / "data" / f"{data}.csv")).raters["severity_logit"]
    assert found.to_dict() == pytest.approx(expected.to_dict(), abs=1e-3)


def test_partial_credit_agrees_with_maximising_the_textbook_likelihood():
    marks = simulated(1, 120, [[-1, 1], [0.5, 0]], np.array([-0.5, 0, 0.5]), ability_sd=1)
    rater, item = (pd.factorize(marks[name], sort=True)[0] for name in ("rater", "item"))
    score, (z, w) = marks["score"].to_numpy(), np.polynomial.hermite_e.hermegauss(41)

    def log_p(v, b):
        steps = v[6] * z[:, None] - (b[:, None] + v[2:6].reshape(2, 2)[item])[:, None, :]
        return log_softmax(np.pad(steps.cumsum(axis=2), ((0, 0), (0, 0), (1, 0))), axis=2)

    def joint(v):
        own = log_p(v, np.append(v[:2], -v[:2].sum())[rater])[np.arange(len(score)), :, score]
        return own.reshape(120, 4, -1).sum(axis=1) + np.log(w)

    def cost(v):
        return -logsumexp(joint(v), axis=1).sum()

    v, h = minimize(cost, np.append(np.zeros(6), 1)).x, 1e-3 * np.eye(7)
    curvature = [[cost(v + i + j) - cost(v + i) - cost(v + j) + cost(v) for i in h] for j in h]
    covariance = np.linalg.inv(np.array(curvature) / 1e-6)[:2, :2]
    b = np.append(v[:2], -v[:2].sum())
    report = run(marks, {"rasch_form": "partial-credit"})
    model = model_of(report)
    assert model.raters["severity_logit"].to_numpy() == pytest.approx(b, abs=1e-4)
    se = np.sqrt([*covariance.diagonal(), covariance.sum()])
    assert model.raters["severity_se"].to_numpy() == pytest.approx(se, rel=0.01)
    assert model.difficulty.to_numpy() == pytest.approx(v[2:6].reshape(2, 2).mean(1), abs=1e-3)

    expected = np.array([np.exp(log_p(v, np.full(len(score), one))) @ [0, 1, 2] for one in b])
    average = np.average(expected, axis=0, weights=np.bincount(rater))
    posterior = np.exp(log_softmax(joint(v), axis=1)).repeat(4, axis=0)
    effect = (posterior * (expected[rater, np.arange(len(score))] - average)).sum(axis=1)
    adjusted = marks.assign(
        score=np.clip(score - effect, 0, 2), examinee=marks["examinee"].map(str)
    )
    answered = marks.groupby(["examinee", "item"])["score"].transform("any")  # 0 and 0 stays 0
    adjusted["score"] *= answered
    is_full = marks.groupby(["examinee", "item"])["score"].transform("min") == 2
    counts = marks.groupby("item")["score"].value_counts()
    is_crowded = marks["item"].map(counts[:, 2] > counts[:, 1])
    adjusted.loc[is_full & is_crowded, "score"] = 2
    by_hand = adjusted.groupby(["examinee", "item"])["score"].mean().to_dict()
    found = report.scores.set_index(["examinee", "item"])["rasch"].to_dict()
    assert found == pytest.approx(by_hand, abs=1e-3)
    fair = by_rater(report, "rasch", "fair_average", "Q1").to_numpy()
    assert fair == pytest.approx(expected[:, 0, len(z) // 2], abs=1e-3)


@pytest.mark.parametrize("marked_by", [1, 2, 4])
def test_raters_who_fit_have_mean_squares_near_one(marked_by):
    raters = model_of(run(simulated(2, 8_000 // marked_by, marked_by=marked_by))).raters
    squares = raters[["infit", "outfit"]].to_numpy()
    assert squares.mean(axis=0) == pytest.approx(1, abs=0.02)
    assert squares == pytest.approx(1, abs=0.15)


def test_an_erratic_rater_stands_out_with_two_ratings_an_examinee():
    marks = simulated(3, 1_500)
    own = marks["rater"] == "R0003"
    marks.loc[own, "score"] = np.random.default_rng(3).integers(0, 5, own.sum())
    fit = run(marks).analysis.fit
    readings = rasch.rater_table(fit).set_index("rater")["fit"]
    assert readings[readings != rasch.IN_RANGE].to_dict() == {"R0003": rasch.ERRATIC}
    assert 'Clearly erratic: rater "R0003".' in rasch.fit_sentence(fit)


def test_sound_raters_with_few_scripts_are_not_named_by_chance():
    fit = run(simulated(3, 1_500, np.linspace(-3, 3, 9), np.zeros(150))).analysis.fit
    assert set(rasch.rater_table(fit)["fit"]) - {rasch.TOO_FEW} == {rasch.IN_RANGE, rasch.UNCLEAR}


def test_with_one_rating_each_leniency_is_the_raters_mean_and_the_scale_is_called_assumed():
    marks = simulated(4, 2_000, marked_by=1)
    report, scores = run(marks), marks.groupby("rater")["score"]
    above = (scores.mean() - marks["score"].mean()).to_numpy()
    assert by_rater(report, "rasch").to_numpy() == pytest.approx(above, abs=0.01)
    se = (scores.sem() * np.sqrt(1 - scores.size() / len(marks))).to_numpy()
    assert by_rater(report, "rasch", "se").to_numpy() == pytest.approx(se, rel=0.1)
    assert "assumed" in rasch.cautions(report.analysis.fit)[0]


def test_a_long_scale_with_unused_marks_recovers_severities_within_their_errors():
    severity = np.random.default_rng(5).normal(0, 0.12, 40)
    marks = simulated(5, 600, np.linspace(-2, 2, 100), severity, ability_sd=0.4)
    assert marks["score"].nunique() < np.ptp(marks["score"])
    raters = model_of(run(marks)).raters
    z = (raters["severity_logit"] - severity + severity.mean()) / raters["severity_se"]
    assert np.sqrt(np.mean(z**2)) == pytest.approx(1, abs=0.3)


def test_separation_is_the_true_spread_over_the_error():
    severity = np.random.default_rng(6).normal(0, 0.5, 60)
    fit = run(simulated(6, 3_000, severity=severity)).analysis.fit
    g, reliability = rasch.rater_separation(fit)
    error = np.sqrt(np.mean(rasch.rater_table(fit)["severity_se"] ** 2))
    assert g == pytest.approx(severity.std() / error, rel=0.15)
    assert reliability == pytest.approx(g**2 / (1 + g**2))
    assert (
        rasch.rater_separation(run(simulated(6, 3_000, severity=0 * severity)).analysis.fit)[0]
        < 0.7
    )


@pytest.mark.parametrize(("low", "step"), [(1, 1), (0, 0.5), (4, 0.25), (10, 5)])
def test_the_origin_and_the_step_of_the_marks_change_only_the_units(low, step):
    marks = simulated(7)
    plain, moved = run(marks), run(marks.assign(score=low + step * marks["score"]))
    for column, a, b in [("severity_logit", 0, 1), ("se", 0, step), ("fair_average", low, step)]:
        expected = a + b * by_rater(plain, "rasch", column)
        pd.testing.assert_series_equal(by_rater(moved, "rasch", column), expected, atol=1e-6)


def test_a_stray_half_mark_does_not_halve_the_logits():
    marks = simulated(7).astype({"score": float})
    before = by_rater(run(marks), "rasch", "severity_logit")
    marks.loc[marks.index[marks["score"] == 2][0], "score"] = 2.5
    pd.testing.assert_series_equal(
        by_rater(run(marks), "rasch", "severity_logit"), before, atol=0.02
    )


@pytest.mark.parametrize(("seed", "sign"), [(0, 1), (3, 1), (3, -1)])
def test_a_stray_half_mark_is_no_step_where_other_marks_are_as_rare(seed, sign):
    scale = np.linspace(-2, 2, 20)
    marks = simulated(seed, 60, [scale, scale], np.linspace(-0.2, 0.2, 4), ability_sd=0.4)
    marks["score"] += 0.5 * (marks.index == marks.index[marks["score"] == 7][0])
    marks["score"] = 10 + sign * (marks["score"] - 10)
    coding = model_of(run(marks, {"items": {"Q1": {"max": 20}, "Q2": {"max": 20}}})).ratings.coding
    assert (coding.form, coding.steps) == ("rating-scale", {"Q1": 1, "Q2": 1})


def test_the_form_follows_the_scales_unless_it_is_stated():
    alike = simulated(8, 150, [STEPS, STEPS + 0.5])
    unlike = alike.assign(score=alike["score"].where(alike["item"] == "Q1", alike["score"] // 2))
    exam = {"items": {"Q1": {"max": 4}, "Q2": {"max": 2}}}
    assert model_of(run(alike)).ratings.coding.form == "rating-scale"
    assert model_of(run(unlike, exam)).ratings.coding.form == "partial-credit"
    refused = run(unlike, exam | {"rasch_form": "rating-scale"})
    assert "same scale" in refused.summary["unavailable"]["rasch"]


def test_marks_that_are_no_evidence_change_no_estimate():
    marks = simulated(9).assign(role="operational")
    some = marks.drop_duplicates("examinee").head(30)
    others = [
        some.assign(rater="999"),
        some.assign(rater="top", score=4),
        some.assign(rater="chief", role="final"),
        marks.assign(item="Q2", score=4 - marks["score"]),
    ]
    exam = {
        "pooled_raters": ["999"],
        "items": {"Q1": {"max": 4}, "Q2": {"max": 4, "adjust": False}},
    }
    report = run(pd.concat([marks, *others]), exam)
    pd.testing.assert_frame_equal(model_of(report).raters, model_of(run(marks)).raters)
    assert np.isnan(by_rater(report, "rasch")["top"])
    assert 'rater "top"' in rasch.cautions(report.analysis.fit)[0]


def test_a_rater_with_one_script_does_not_move_everyone_else():
    marks = simulated(10, 600, np.linspace(-3, 3, 9))
    best = marks.groupby("examinee")["score"].sum().idxmax()
    stray = pd.DataFrame({"examinee": [best], "item": "Q1", "rater": "stray", "score": 1})
    before, after = (by_rater(run(m), "rasch") for m in (marks, pd.concat([marks, stray])))
    assert after["stray"] < -3
    pd.testing.assert_series_equal(after.drop("stray"), before, atol=0.02)


def test_items_with_their_own_raters_are_centred_apart():
    marks = simulated(11, 300, [STEPS, STEPS + 1])
    fit = run(marks.assign(rater=marks["item"] + marks["rater"])).analysis.fit
    groups = rasch.rater_table(fit).groupby("item_group")
    assert groups["severity_logit"].sum().tolist() == pytest.approx([0, 0], abs=1e-6)
    assert groups["severity_se"].max().max() < 0.3
    assert "2 groups" in rasch.cautions(fit)[0]


def test_raters_who_always_agree_are_refused():
    marks = simulated(12, 100)
    report = run(marks.assign(score=marks.groupby("examinee")["score"].transform("first")))
    assert "agree too closely" in report.summary["unavailable"]["rasch"]


@pytest.mark.parametrize("seed", range(12))
def test_small_awkward_sittings_give_finite_figures_or_a_reason(seed):
    rng = np.random.default_rng(seed)
    size = int(rng.integers(20, 70))
    marks = pd.DataFrame(
        {
            "examinee": rng.integers(0, rng.integers(1, 60), size),
            "item": rng.choice(["A", "B"], size, p=[0.85, 0.15]),
            "rater": rng.integers(0, rng.integers(2, 15), size),
            "score": rng.choice(rng.choice([0, 0.25, 3, 4.5, 99, 100], 4), size),
        }
    )
    real = {item: sorted(set(own)) for item, own in marks.groupby("item")["score"]}
    report = run(marks, {"repeats": "both", "self_marks": "count", "real_marks": real})
    if "rasch" in report.summary["unavailable"]:
        reason = report.summary["unavailable"]["rasch"]
        assert "Rasch model" in reason or "do not vary" in reason
    else:
        assert np.isfinite(report.scores.dropna(subset="operational")["rasch"]).all()
        assert np.isfinite(model_of(report).raters).all(axis=None)


def test_a_warm_start_with_marks_held_out_ends_where_a_cold_one_does():
    whole = run(simulated(13)).analysis.fit.evidence
    item = whole.sitting.items[0]
    kept = (np.arange(len(item.score)) % 5 > 0) & (item.score > 0) & (item.rater != 2)
    rest = replace(whole.sitting, items=(item.only(kept),))
    warm, cold = whole.of_part(rest).rasch, gather(rest, with_rasch=True).rasch
    assert warm.effect == pytest.approx(cold.effect, abs=0.01)


def test_a_fit_goes_with_its_evidence():
    evidence = gather(run(simulated(14, 50)).analysis.sitting, with_rasch=True)
    watched = weakref.ref(evidence.rasch)
    del evidence
    gc.collect()
    assert watched() is None


def test_the_map_shows_everyone_and_keeps_names_literal():
    marks = simulated(15, 200)
    fit = run(marks.replace({"rater": {"R0007": "<b>x"}})).analysis.fit
    figure = facet_map(rasch.ability_counts(fit), rasch.rater_table(fit), rasch.difficulties(fit))
    examinees, raters, names, items, _ = figure.data
    assert (sum(examinees.x), len(raters.y), len(items.y)) == (200, 8, 1)
    assert "&lt;b&gt;x" in raters.hovertext
    assert "&lt;b&gt;x" in " ".join(names.text)
