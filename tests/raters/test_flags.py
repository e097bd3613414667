"""Flags and profiles, on simulated sittings whose faults are known."""

import gc
import weakref

import numpy as np
import pandas as pd
import pytest

import raterboard
from raterboard.export.pdf.feedback import feedback_sheets
from raterboard.raters import thresholds
from raterboard.report import profiles as tables
from raterboard.report.flags import flag_sentence
from raterboard.simulate.faults import EXAM, double_marking
from tests.helpers import OUTSIDE, ROOT, frame, long_form, needs_outside_data

WIDE = {"items": {"essay": {"max": 100}}}


def analysed(marks, exam=WIDE):
    return raterboard.analyse(marks, exam, schemes="additive")


def raised(report):
    return set(zip(report.flags["rater"], report.flags["flag"], strict=True))


def everyone(report, item="essay"):
    return tables.everyone(report.analysis, item).set_index("rater")


def teams(pairs, essays=150, seed=0, batch=None):
    """Sound marks around 50, with each essay's `true` score. `batch` gives a mean and an SD."""
    rng, parts = np.random.default_rng(seed), []
    for number, team in enumerate(pairs):
        true = rng.normal(*(batch or {}).get(team, (50, 8)), essays)
        ids = [f"{number}-{essay}" for essay in range(essays)]
        parts += [
            long_form(ids, rater, true + rng.normal(0, 3, essays)).assign(true=true, position=place)
            for place, rater in zip("123456789", team, strict=False)
        ]
    return pd.concat(parts, ignore_index=True)


def plain(marks):
    return marks.drop(columns="true").assign(score=marks["score"].round(1))


RING = ["AB", "BC", "CD", "DE", "EA", "AC", "BD", "CE"]


@pytest.fixture(scope="module")
def planted():
    marks, faults = double_marking(1)
    return marks, faults, analysed(marks, EXAM)


def test_each_fault_gets_its_flag_and_its_size(planted):
    _, faults, report = planted
    assert list(report.flags.columns) == ["rater", "item", "flag", "text"]
    assert raised(report) == {(r, fault.partition(",")[0]) for r, fault in faults.items() if fault}
    table = everyone(report).rename(index=faults)
    assert table.loc["lenient", "above_typical"] == pytest.approx(1, abs=0.2)
    assert table.loc["severe", "above_typical"] == pytest.approx(-1, abs=0.2)
    assert table.loc["erratic", "strays_by"] == pytest.approx(3.2**0.5, abs=0.2)
    assert table.loc["narrow", "spread"] == pytest.approx(100 * (1.3 / 2.8) ** 0.5, abs=8)
    assert table.loc["narrow, error too", "spread"] == pytest.approx(50, abs=8)
    assert table.loc["drift", "drift"] == pytest.approx(2, abs=0.6)
    assert table.loc["", "strays_by"].mean() == pytest.approx(0.8**0.5, abs=0.04)


def test_row_order_and_names_change_nothing(planted):
    marks, faults, report = planted
    names = dict(zip(faults.index, np.random.default_rng(0).permutation(faults.index), strict=True))
    shuffled = marks.assign(rater=marks["rater"].map(names)).sample(frac=1, random_state=0)
    expected = everyone(report).rename(index=names).sort_index()
    pd.testing.assert_frame_equal(everyone(analysed(shuffled, EXAM)).sort_index(), expected)


def test_a_profile_shows_the_raw_marks(planted):
    marks, faults, report = planted
    rater = faults.index[faults == "drift"][0]
    pairs = marks[marks["rater"] == rater].merge(marks[marks["rater"] != rater], on="examinee")
    gap = pairs["score_x"] - pairs["score_y"]
    own = tables.profiles_of(report.analysis, rater)["essay"]
    assert own.by_day()["above"].tolist() == pytest.approx(gap.groupby(pairs["date_x"]).mean())
    widest = own.disagreements().set_index("examinee")["above_others"]
    assert widest.abs().tolist() == gap.abs().nlargest(5).tolist()
    assert widest.tolist() == gap.set_axis(pairs["examinee"])[widest.index].tolist()
    for whose, column in ((tables.OWN, "score_x"), (tables.OTHERS, "score_y")):
        shares = 100 * pairs[column].astype(str).value_counts(normalize=True)
        assert own.scale_use(10)[whose][shares.index].tolist() == pytest.approx(shares.tolist())


def test_crossed_marks_give_the_textbook_figures():
    marks = plain(teams(["ABCDE"], essays=400)).drop(columns="position")
    wide = marks.pivot(index="examinee", columns="rater", values="score")
    table = everyone(analysed(marks)).sort_index()
    means, variances = wide.mean(), wide.var(ddof=0)
    assert table["above_typical"].tolist() == pytest.approx(means - means.median(), abs=1e-3)
    spreads = 100 * (variances / variances.median()) ** 0.5
    assert table["spread"].tolist() == pytest.approx(spreads, abs=0.05)
    # Grubbs (1948): the covariance of a rater's differences from two others is their own error.
    gaps = wide.drop(columns="A").rsub(wide["A"], axis="index").cov().to_numpy()
    grubbs = gaps[np.triu_indices(4, 1)].mean() ** 0.5
    assert table.loc["A", "strays_by"] == pytest.approx(grubbs, abs=0.03)


def test_a_strong_uniform_batch_is_not_held_against_a_rater():
    marks = teams([*RING, "FA", "FB"], batch={"FA": (80, 1), "FB": (80, 1)})
    report = analysed(plain(marks))
    assert raised(report) == set()
    assert abs(everyone(report).loc["F", "above_typical"]) < 1


@pytest.mark.parametrize("fault", ["lenient", "erratic", "narrow"])
def test_an_only_partners_fault_stays_theirs(fault):
    marks = teams([*RING, "FA"], batch={"FA": (70, 8)})
    noise = np.random.default_rng(1).normal(0, 7, len(marks))
    change = {"lenient": 6, "erratic": noise, "narrow": (50 - marks["true"]) / 2}[fault]
    marks["score"] = (marks["score"] + change * (marks["rater"] == "A")).clip(0, 100)
    assert raised(analysed(plain(marks))) == {("A", fault)}


def test_marking_at_random_is_erratic():
    marks = teams(RING)
    unrelated = np.random.default_rng(1).normal(50, 8.5, len(marks))
    marks["score"] = marks["score"].mask(marks["rater"] == "A", unrelated)
    assert raised(analysed(plain(marks))) == {("A", "erratic")}


def test_a_very_accurate_rater_is_not_narrow():
    marks = teams(["ABCDE"], essays=500, batch={"ABCDE": (50, 3)})
    marks["score"] = marks["score"].mask(marks["rater"] == "A", marks["true"])
    report = analysed(plain(marks).drop(columns="position"))
    assert everyone(report).loc["A", "spread"] < 80
    assert raised(report) == set()


@pytest.mark.parametrize("pairs", [RING, [a + b for a in "ABC" for b in "WXYZ"]])
def test_generous_supervisors_are_not_lenient(pairs):
    marks = teams(pairs)
    marks["score"] += 8 * (marks["position"] == "1")
    assert raised(analysed(plain(marks))) == set()
    assert raised(analysed(plain(marks).drop(columns="position")))


def test_one_shared_rater_does_not_make_a_panel_severe():
    marks = teams(["ABCDEFGHZ", "IJKLMNOPZ", "IJKQRSTUV"], essays=40).drop(columns="position")
    marks["score"] += 6 * ((marks["rater"] == "Z") & marks["examinee"].str.startswith("0-"))
    assert {rater for rater, _ in raised(analysed(plain(marks)))} <= {"Z"}


def test_seeds_alone_can_show_a_fault():
    seeds = teams(["ABCDE"], essays=30).drop(columns="position").assign(role="seed")
    seeds["score"] -= 7 * (seeds["rater"] == "C")
    standard = seeds.drop_duplicates("examinee").assign(rater="", role="definitive")
    live = long_form(list("abcde"), list("ABCDE"), 50.0).assign(role="operational")
    report = analysed(plain(pd.concat([seeds, standard.assign(score=standard["true"]), live])))
    assert raised(report) == {("C", "severe")}
    widest = tables.profiles_of(report.analysis, "C")["essay"].disagreements()
    assert set(widest["others_score"]) <= set(standard["true"].round(1))


def test_single_marks_count_only_if_dealt_at_random():
    rng = np.random.default_rng(0)
    rater = np.repeat(list("ABCDEF"), 300)
    marks = long_form(np.arange(1800), rater, rng.normal(50 + 6 * (rater == "B"), 8).round())
    assert raised(analysed(marks)) == set()
    assert raised(analysed(marks, WIDE | {"allocation": "random"})) == {("B", "lenient")}


def test_too_little_evidence_is_never_no_concern():
    few = teams(["FA"], essays=thresholds.LEAST_ESSAYS - 1, seed=1)
    few["examinee"] = "few" + few["examinee"]
    marks = pd.concat([teams([*RING, "XY"], essays=300), few])
    marks["score"] += 10 * (marks["rater"] == "X")
    assessments = everyone(analysed(plain(marks)))["assessment"]
    assert set(assessments[["F", "X", "Y"]]) == {"Not enough evidence"}
    assert set(assessments[list("ABCDE")]) == {"No concern"}


def crossed(score):
    essay, rater = np.divmod(np.arange(60), 3)
    return long_form(essay, rater, score(essay, rater)).assign(date="2026-06-08")


@pytest.mark.parametrize(
    ("marks", "flags"),
    [
        (frame("a P 1"), set()),
        (frame("a P 1; a Q 2; b P 3"), set()),
        (crossed(lambda essay, rater: 0 * essay), set()),
        (crossed(lambda essay, rater: 0 * essay + 0.1), set()),
        (crossed(lambda essay, rater: essay % 7), set()),
        (crossed(lambda essay, rater: essay % 7 + 2 * (rater == 1)), {("1", "lenient")}),
        (crossed(lambda essay, rater: 1 + rater), {("0", "severe"), ("2", "lenient")}),
        (crossed(lambda essay, rater: np.where(rater, essay % 5 + 1, 3)), {("0", "narrow")}),
    ],
)
def test_degenerate_sittings(marks, flags):
    report = analysed(marks)
    assert raised(report) == flags
    assert "nan" not in flag_sentence(report.analysis, "essay") + "".join(report.flags["text"])
    assert len(feedback_sheets(report.analysis)) == marks["rater"].nunique()


def test_profiles_are_kept_for_as_long_as_their_fit():
    report = analysed(plain(teams(RING, essays=20)))
    fit = report.analysis.fit
    assert fit.profiles() is fit.profiles()
    assert len(report.agreement)
    kept = weakref.ref(fit.profiles()["essay"]), weakref.ref(report.analysis.fit)
    del report, fit
    gc.collect()
    assert [each() for each in kept] == [None, None]


def test_the_manual_gives_the_thresholds():
    manual = (ROOT / "docs/raters.md").read_text(encoding="utf-8")
    for words in (
        f"Leniency of {thresholds.LENIENCY} S",
        f"Drift of {thresholds.DRIFT} S",
        f"{thresholds.ERRATIC} times",
        f"({thresholds.EXTRA_ERROR} S)²",
        f"both {thresholds.NARROW:.0%}",
        f"below {thresholds.FALSE_ALARM} divided",
        f"takes {thresholds.LEAST_ESSAYS} shared",
    ):
        assert words in manual


@needs_outside_data
def test_skating_judges_stand_as_they_do_on_their_panels():
    marks = pd.read_csv(OUTSIDE / "data/skating2018.csv").query("item == 'PE'")
    gap = marks["score"] - marks.groupby("examinee")["score"].transform("mean")
    raw = gap.groupby(marks["rater"]).mean()
    table = everyone(analysed(marks, None), "PE").dropna()
    assert (table["above_typical"] - raw).abs().max() < 0.2
