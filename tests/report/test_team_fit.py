import numpy as np
import pandas as pd
import pytest

import raterboard
from benchmarks.team_fit import ODD_TEAM, marks, ranking
from raterboard.dashboard.figures.linkage import has_lines, network
from raterboard.models.de_gruijter.additive import mean_differences
from raterboard.models.de_gruijter.misfit import loop_residuals
from raterboard.report import team_words
from raterboard.report.linkage import linkage_of_part
from raterboard.report.members import group_titles, members, teams_of
from raterboard.report.parts import left_out, main_parts
from raterboard.report.team_fit import OFF, TOO_FEW, TeamFit, ranked_teams
from raterboard.simulate.samples import SAMPLES, SEED
from tests.helpers import OUT_OF_TEN, long_form, random_ratings


def team_fit(ratings, exam=OUT_OF_TEN, scheme="additive"):
    fit = raterboard.analyse(ratings, exam, scheme).analysis.fit
    return TeamFit(fit, main_parts(fit)[0], scheme)


def pairs(table):
    return list(zip(table["rater_1"], table["rater_2"], strict=True))


def crossed(raters, essays=30, seed=0):
    rng = np.random.default_rng(seed)
    score = rng.normal(5, 1.3, (essays, 1)) + rng.normal(0, 0.5, (essays, raters))
    essay, rater = np.divmod(np.arange(score.size), raters)
    return long_form(essay + 1000, rater.astype(str), score.ravel().round().clip(1, 8))


@pytest.fixture(scope="module")
def de_gruijter():
    sample = SAMPLES["de-gruijter"]
    return team_fit(sample.ratings(SEED), sample.exam)


def test_the_misfits_are_those_of_de_gruijters_tables(de_gruijter):
    # Table 1: each team's raters, its essays, and the first's mean less the second's.
    teams = ["58", "12", "23", "38", "36", "45", "57", "68", "78", "37", "47"]
    root_n = np.sqrt([33, 134, 120, 16, 119, 123, 138, 76, 39, 50, 26])
    d = np.array([-0.86, -0.55, -0.32, 0.12, 0, 0.28, -0.89, -0.02, 0.56, 0.36, -0.49])
    design = np.array([[(j == a) - (j == b) for j in "12345678"] for a, b in teams])
    residual = d - design @ np.linalg.lstsq(design * root_n[:, None], d * root_n)[0]
    table = de_gruijter.teams.reset_index().set_index(["rater_1", "rater_2"])
    found = table.loc[list(map(tuple, teams))]
    # The paper's model has no guards, which hold back a few marks at the top of the scale.
    overlap = de_gruijter.part.overlap
    adjustment = de_gruijter.fit.outcomes["additive"].adjustments["essay"]
    held_back = overlap.item.score + adjustment.shift(overlap.item) - adjustment.adjusted
    unguarded = (
        found["difference_after"] + mean_differences(overlap.teams, held_back)[found["index"]]
    )
    np.testing.assert_allclose(unguarded, residual, atol=0.01)  # the paper gives two decimals
    assert table.index[0] == ("7", "8")
    assert 'Raters "7" and "8" fit worst: "7" marks 0.43 points above "8"' in team_words.answer(
        de_gruijter.teams, de_gruijter.part
    )
    assert left_out(de_gruijter.part).startswith("75 of the 949 essays")


def test_the_loops_shares_sum_to_the_degrees_of_freedom(de_gruijter):
    overlap = de_gruijter.part.overlap
    _, share = loop_residuals(overlap.teams, overlap.item.score)
    assert share.sum() == pytest.approx(11 - 7)
    assert list(share == 0) == list(overlap.teams.cut_off > 0)


@pytest.mark.parametrize(("fault", "is_tilted"), [((1.2, 1), False), ((0, 2), True)])
def test_a_team_known_to_misfit_comes_first(fault, is_tilted):
    for seed in range(3):
        table = ranking(marks(seed, *fault))
        assert pairs(table)[0] == ODD_TEAM
        assert (table.iloc[0]["team_fit"], table.iloc[0]["is_tilted"]) == (OFF, is_tilted)


def test_sound_teams_are_rarely_called_out_of_line():
    assert sum(OFF in set(ranking(marks(seed))["team_fit"]) for seed in range(12)) <= 2


def test_sound_raters_who_nearly_always_give_one_mark_are_not_out_of_line():
    ratings = crossed(12, essays=12)
    odd = np.random.default_rng(0).choice([-1, 0, 1], len(ratings), p=[0.06, 0.88, 0.06])
    found = team_fit(ratings.assign(score=2 + odd), {"items": {"essay": {"max": 3}}})
    assert len(found.teams) == 66
    assert OFF not in set(found.teams["team_fit"])


def test_row_order_names_and_the_scales_direction_change_nothing():
    ratings = marks(5, 1).assign(score=lambda table: table["score"] / 2)
    renamed = {str(n): str(9 - n) for n in range(9)}
    other = ratings.sample(frac=1, random_state=0)
    other = other.assign(rater=other["rater"].map(renamed), score=10 - other["score"])
    one, two = team_fit(ratings).teams, team_fit(other, OUT_OF_TEN | {"low_is_good": True}).teams
    assert [(renamed[b], renamed[a]) for a, b in pairs(one)] == pairs(two)
    np.testing.assert_allclose(one[["misfit", "p"]], two[["misfit", "p"]], atol=1e-9)


def test_tiny_teams_fall_back_on_raters_and_still_open():
    found = team_fit(random_ratings(np.random.default_rng(0), essays=200, raters=25))
    assert found.teams_are_tiny
    assert len(found.raters) == 25
    first, second = pairs(teams_of(linkage_of_part(found.part), "r3"))[-1]
    row = found.one((second, first))
    assert (pairs(row), list(row["team_fit"])) == ([(first, second)], [TOO_FEW])
    assert found.points(row, 50)[0]["count"].sum() == row["essays"].item()
    assert found.one(("r3", "nobody")).empty


def test_a_rubric_is_judged_on_its_totals():
    a, b = (crossed(3, seed=seed).assign(item=name) for seed, name in enumerate("ab"))
    exam = {"items": {"a": {"max": 10}, "b": {"max": 10}}}
    found = team_fit(pd.concat([a, b.iloc[1:]]), exam)  # rater 0 left a criterion of one script
    totals = (a["score"] + b["score"]).to_numpy().reshape(-1, 3)
    table = found.teams.set_index(["rater_1", "rater_2"])
    assert found.part.name == "Whole script"
    assert table.loc[("0", "1"), "essays"] == 29
    assert table.loc[("1", "2"), "difference"] == pytest.approx(np.mean(totals @ [0, 1, -1]))
    assert pairs(ranked_teams(found.fit, "additive")) == pairs(found.teams)


def test_a_crowded_graph_has_no_lines_and_its_colours_reach_a_far_out_rater():
    ratings = crossed(30)
    ratings.loc[ratings["rater"] == "7", "score"] += 2
    found = team_fit(ratings)
    linkage, leniency = linkage_of_part(found.part), found.part.leniency(found.fit, "additive")
    assert not has_lines(linkage)
    assert network(linkage, leniency).data[-1].marker.cmax == leniency.max() > 1.7


def test_groups_list_their_members_and_seeds_join_them():
    left = crossed(2).assign(role="operational")
    right = left.assign(examinee=left["examinee"] + 100, rater="x" + left["rater"])
    linkage = linkage_of_part(team_fit(pd.concat([left, right])).part)
    assert linkage.needs_links
    assert sorted(list(members(linkage, None, n)["rater"]) for n in group_titles(linkage)) == [
        ["0", "1"],
        ["x0", "x1"],
    ]
    seeds = long_form(["s", "s"], ["0", "x1"], [5, 6]).assign(role="seed")
    assert not linkage_of_part(team_fit(pd.concat([left, right, seeds])).part).needs_links


def test_a_raters_two_readings_of_an_essay_count_as_one_essay():
    ratings = crossed(3, essays=12)
    again = ratings[ratings["rater"] == "0"].iloc[:6]
    ratings = pd.concat([ratings, again.assign(score=again["score"] + 2)])
    table = team_fit(ratings, OUT_OF_TEN | {"repeats": "both"}).raters.set_index("rater")
    means = ratings.pivot_table(index="examinee", columns="rater", values="score")
    assert list(table["essays"]) == [12, 12, 12]
    gap = means["0"] - (means["1"] + means["2"]) / 2
    assert table.loc["0", "difference"] == pytest.approx(gap.mean())
