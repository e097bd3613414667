"""Teams: the pairs of raters who rated the same essays."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components

from raterboard.core.arrays import (
    Codes,
    Floats,
    Ints,
    Mask,
    count_by,
    starts_run,
    sum_by,
)
from raterboard.core.caches import cached_property
from raterboard.core.item import Doubt, Item
from raterboard.models.linkage.bridges import raters_cut_off
from raterboard.models.numerics.sparse import sparse_rows

_PAIRS_AT_A_TIME = 60_000  # few enough for the work on them to stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Pairs:
    """Every two ratings of one essay by different raters, in the order of their teams and essays.

    Rows index the item's ratings. There can be millions of pairs, so they are held in 32 bits.
    """

    team: Codes
    first_row: Codes
    second_row: Codes
    essay_of: Codes  # for each of the item's ratings; −1 unless it is in some pair
    k_of: Codes  # likewise: how many of its essay's ratings are

    @property
    def essay(self) -> Ints:
        return self.essay_of.take(self.first_row).astype(np.int64)

    @property
    def weight(self) -> Floats:
        return 2 / self.k_of.take(self.first_row)

    @property
    def essay_count(self) -> int:
        return int(self.essay_of.max(initial=-1)) + 1

    def both(self, values: Floats) -> tuple[Floats, Floats]:
        """The first and the second rating's value, from one for each of the item's ratings."""
        return values.take(self.first_row), values.take(self.second_row)

    def gaps(self, values: Floats) -> Floats:
        return np.subtract(*self.both(values))


@dataclass(frozen=True, eq=False)
class Teams:
    """The graph of one item: raters are its nodes, and teams (first < second) its edges."""

    raters: int
    first: Codes
    second: Codes
    pairs: Pairs

    @property
    def rows(self) -> Ints:
        """The ratings that are in some pair."""
        return np.flatnonzero(self.pairs.k_of > 0)

    def __len__(self) -> int:
        return len(self.first)

    def blocks(self) -> Iterator[tuple[slice, Pairs]]:
        """Some teams at a time, and their pairs, in which the first of them is team 0."""
        pairs = self.pairs
        firsts = np.unique(np.append(0, pairs.team[::_PAIRS_AT_A_TIME])).astype(pairs.team.dtype)
        edges = [*firsts.tolist(), len(self)]
        starts = [*np.searchsorted(pairs.team, firsts).tolist(), len(pairs.team)]
        for some, own in zip(
            map(slice, edges, edges[1:]), map(slice, starts, starts[1:]), strict=True
        ):
            rows = (pairs.first_row[own], pairs.second_row[own])
            first, second, team = (each.astype(np.int64) for each in (*rows, pairs.team[own]))
            yield some, replace(pairs, team=team - some.start, first_row=first, second_row=second)

    def total(self, value_of: Callable[[Pairs], Floats | float]) -> Floats:
        """Each team's weighted sum of a value that every pair has."""
        totals = np.empty(len(self))
        for some, pairs in self.blocks():
            totals[some] = sum_by(pairs.team, pairs.weight * value_of(pairs))
        return totals

    @cached_property
    def size(self) -> Floats:
        """N: each team's essays, weighted."""
        return self.total(lambda _: 1.0)

    @cached_property
    def essays(self) -> Ints:
        counts = (count_by(own.team[starts_run(own.team, own.essay)]) for _, own in self.blocks())
        return np.concatenate(list(counts))

    @cached_property
    def partners(self) -> Ints:
        return self._as_first + count_by(self.second, self.raters)

    def upper(self, values: Floats) -> csr_array:
        """Raters × raters, with each team's value above the diagonal. It needs them in order."""
        return sparse_rows(values, self.second, self._as_first, self.raters)

    @cached_property
    def _as_first(self) -> Ints:
        return count_by(self.first, self.raters)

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
    rows = np.flatnonzero(among).astype(np.int32)
    rater = item.rater[rows].astype(np.int16)
    is_first = starts_run(item.examinee[rows])
    first, second = _pairs(is_first, rater)
    is_new = starts_run(rater[first], rater[second])
    team = np.cumsum(is_new, dtype=np.int32) - 1
    one, other = (rater[each[is_new]].astype(np.int32) for each in (first, second))

    essay = np.cumsum(is_first, dtype=np.int32) - 1
    has_pair = np.zeros(int(is_first.sum()), dtype=bool)
    has_pair[essay[first]] = True
    essay_of, k_of = np.full(len(among), -1, np.int32), np.zeros(len(among), np.int16)
    essay_of[rows] = (np.cumsum(has_pair, dtype=np.int32) * has_pair - 1)[essay]
    k_of[rows] = (count_by(essay) * has_pair).astype(np.int16)[essay]
    return Teams(
        len(item.raters), one, other, Pairs(team, rows[first], rows[second], essay_of, k_of)
    )


def _pairs(is_first: Mask, rater: Codes) -> tuple[Codes, Codes]:
    """The places of each pair's two ratings, in the order of their raters and then their essays.

    An essay's ratings are in the order of their raters. Each pairs with those by earlier raters.
    """
    place = np.arange(len(rater), dtype=np.int32)
    start = np.maximum.accumulate(place * is_first)
    earlier = np.maximum.accumulate(place * (is_first | starts_run(rater))) - start
    later = place[earlier > 0]
    later = later[np.argsort(rater[later], kind="stable")]
    counts = earlier[later]
    second = np.repeat(later, counts)
    first = np.repeat(start[later] - np.cumsum(counts, dtype=np.int32) + counts, counts)
    first += np.arange(len(first), dtype=np.int32)
    by_first = np.argsort(rater[first], kind="stable")
    return first[by_first], second[by_first]
