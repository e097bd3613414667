import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

import raterboard
from raterboard.report.positions import positions, teams_to_draw
from tests.helpers import frame, random_ratings


def teams_of(marks):
    return (
        raterboard.analyse(marks, schemes="additive").analysis.fit.evidence.overlap["essay"].teams
    )


def groups(teams, kept):
    edges = (teams.first[kept], teams.second[kept])
    graph = coo_array((np.ones(len(edges[0])), edges), shape=(teams.raters,) * 2)
    return connected_components(graph, directed=False)[1]


@pytest.mark.parametrize("seed", range(12))
def test_critical_teams_are_those_whose_removal_splits_a_group(seed):
    teams = teams_of(random_ratings(np.random.default_rng(seed), 22 + 2 * seed, 25, most=2))
    for team in range(len(teams)):
        label = groups(teams, np.arange(len(teams)) != team)
        one, other = label[teams.first[team]], label[teams.second[team]]
        smaller = min((label == one).sum(), (label == other).sum())
        assert teams.cut_off[team] == (smaller if one != other else 0)


def test_an_essay_with_three_raters_counts_two_thirds_in_each_team():
    teams = teams_of(frame("a P 7; a Q 6; a R 5; b P 9; b Q 8"))
    assert teams.size.tolist() == pytest.approx([5 / 3, 2 / 3, 2 / 3])
    assert teams.essays.tolist() == [2, 1, 1]


def test_an_unanswered_essay_links_nobody():
    assert len(teams_of(frame("a P 7; a Q 6; b Q 0; b R 0"))) == 1


def test_a_thinned_drawing_keeps_every_group_whole_and_every_rater_apart():
    teams = teams_of(random_ratings(np.random.default_rng(0), 300, 90))
    drawn = teams_to_draw(teams, most=100)
    assert len(drawn) < len(teams)
    assert groups(teams, drawn).max() == teams.group.max()
    assert (
        len(np.unique(positions(teams, np.arange(teams.raters)).round(3), axis=0)) == teams.raters
    )
