"""Teams: the pairs of raters who rated the same essays."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from raterboard.core.arrays import (
    Floats,
    Ints,
    Mask,
    count_by,
    distinct,
    renumber,
    starts_run,
    sum_by,
)
from raterboard.core.caches import cached_property
from raterboard.core.sitting import Doubt, Item
from raterboard.models.linkage.bridges import raters_cut_off


@dataclass(frozen=True, eq=False)
class Pairs:
    """Every two ratings of one essay by different raters. Rows index the item's ratings."""

    team: Ints
    essay: Ints
    first_row: Ints
    second_row: Ints
    weight: Floats  # 2/k for an essay with k ratings


@dataclass(frozen=True, eq=False)
class Teams:
    """The graph of one item: raters are its nodes, and teams (first < second) its edges."""

    raters: int
    first: Ints
    second: Ints
    pairs: Pairs
    rows: Ints  # the ratings that are in some pair

    def __len__(self) -> int:
        return len(self.first)

    def total(self, values: Floats) -> Floats:
        """Each team's weighted sum of a value given for every pair."""
        return sum_by(self.pairs.team, self.pairs.weight * values, len(self))

    @cached_property
    def size(self) -> Floats:
        """N: each team's essays, weighted."""
        return sum_by(self.pairs.team, self.pairs.weight, len(self))

    @cached_property
    def essays(self) -> Ints:
        stride = int(self.pairs.essay.max(initial=0)) + 1
        keys = np.sort(self.pairs.team * stride + self.pairs.essay)
        return count_by(keys[starts_run(keys)] // stride, len(self))

    @cached_property
    def partners(self) -> Ints:
        return count_by(np.concatenate([self.first, self.second]), self.raters)

    @property
    def linked(self) -> Mask:
        return self.partners > 0

    @cached_property
    def group(self) -> Ints:
        """Each rater's linked group, largest first. A rater in no team is a group of one."""
        edges = coo_array((self.size, (self.first, self.second)), shape=(self.raters, self.raters))
        label = connected_components(edges, directed=False)[1].astype(np.int64)
        return np.argsort(np.argsort(-count_by(label), kind="stable"))[label]

    @property
    def split(self) -> bool:
        return bool((count_by(self.group) > 1).sum() > 1)

    @cached_property
    def cut_off(self) -> Ints:
        return raters_cut_off(self.first, self.second, self.group)

    @property
    def rank(self) -> int:
        """J − G: how many differences of leniency the teams determine."""
        return self.raters - len(count_by(self.group))


def linked_groups(essay: Ints, rater: Ints, raters: int) -> Ints:
    """Each rater's linked group, from ratings in the order of their essays."""
    follows = np.flatnonzero(~starts_run(essay))
    ends = rater[follows - 1].astype(np.int32), rater[follows].astype(np.int32)
    links = coo_array((np.ones(len(follows)), ends), shape=(raters, raters))
    return connected_components(links, directed=False)[1].astype(np.int64)


def linking(item: Item) -> Mask:
    """The ratings that can link raters: blind, unselected, by one person, and answered."""
    usable = item.usable(Doubt.COPIED) & ~item.pooled[item.rater]
    return usable & ~(item.unanswered(usable) & (item.on_same_essay(usable) > 1))


def find_teams(item: Item, among: Mask) -> Teams:
    """The teams formed by the item's ratings that are `among`."""
    rows = np.flatnonzero(among)
    start = np.flatnonzero(starts_run(item.examinee[rows]))
    k = np.diff(start, append=len(rows))
    nothing = np.empty(0, np.int64)
    firsts, seconds, weights = [nothing], [nothing], [np.empty(0)]
    for ratings in 2 + np.flatnonzero(count_by(k)[2:]):
        first, second = np.triu_indices(int(ratings), 1)
        starts = start[k == ratings, None]
        firsts.append(rows[starts + first].ravel())
        seconds.append(rows[starts + second].ravel())
        weights.append(np.full(len(firsts[-1]), 2 / ratings))
    first_row, second_row = np.concatenate(firsts), np.concatenate(seconds)
    two_raters = item.rater[first_row] != item.rater[second_row]
    first_row, second_row = first_row[two_raters], second_row[two_raters]

    raters = len(item.raters)
    key, team = distinct(item.rater[first_row] * raters + item.rater[second_row])
    essay = renumber(item.examinee[first_row])
    pairs = Pairs(team, essay, first_row, second_row, np.concatenate(weights)[two_raters])
    paired = np.zeros(len(item.score), dtype=bool)
    paired[first_row] = paired[second_row] = True
    return Teams(raters, key // raters, key % raters, pairs, np.flatnonzero(paired))
