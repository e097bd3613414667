"""Each dated mark that can be set against another: a seed, a check or a blind second mark."""

from dataclasses import dataclass, fields

import numpy as np

from raterboard.core.arrays import Floats, Ints, Mask, Rows, starts_run
from raterboard.core.item import Item, Role

NOBODY = -1
MOST_PARTNERS = 3  # beyond this many, a mark is set against the mean of the others


@dataclass(frozen=True, eq=False)
class Gaps:
    """A row for each mark and what it is set against, in order of `known`. Days index the dates."""

    rater: Ints
    day: Ints  # of the rater's own mark
    known: Ints  # the first day on which both marks had been given
    score: Floats
    gap: Floats  # the mark less the other, in points
    weight: Floats  # the precision that it adds, where a seed adds 1
    share: Floats  # of its mark: a mark with two partners has two rows
    seed: Ints  # the seed script, where the other mark is its definitive one; else NOBODY
    partner: Ints  # the other rater, where there is just one; else NOBODY
    partner_day: Ints
    side: Ints  # of a pair: 1 for the check or second marker, −1 for the first, 0 if they are alike

    def __len__(self) -> int:
        return len(self.gap)

    @property
    def variance(self) -> Floats:
        """Of a gap, as a multiple of one mark's error variance."""
        return np.where(self.partner == NOBODY, 1 / self.weight, 2.0)

    def only(self, rows: Rows) -> "Gaps":
        return Gaps(*(getattr(self, field.name)[rows] for field in fields(self)))


@dataclass(frozen=True, eq=False)
class _Marks:
    script: Ints
    rater: Ints
    day: Ints
    score: Floats
    rank: Ints  # checks above counting marks, and then by position

    def only(self, rows: Rows) -> "_Marks":
        return _Marks(*(getattr(self, field.name)[rows] for field in fields(self)))


def day_codes(day: Floats, dates: Ints) -> Ints:
    """Each dated mark's place among the dates. The time of day is ignored."""
    return np.searchsorted(dates, np.floor(day).astype(np.int64))


def by_day(day: Ints) -> Ints:
    """The order that sorts by day and keeps ties as they were. Small integers sort far faster."""
    return np.argsort(day.astype(np.min_scalar_type(day.max(initial=0))), kind="stable")


def gaps_of(item: Item, dates: Ints) -> Gaps:
    """Every comparison that the item's dated, blind marks allow."""
    seeds = item.seeds.only(~np.isnan(item.seeds.day))
    set_later = np.floor(seeds.set_on) > np.floor(seeds.day)
    has_standard = ~np.isnan(seeds.definitive) & ~set_later
    unranked = np.zeros(len(seeds.score), dtype=np.int64)
    tests = _Marks(seeds.script, seeds.rater, day_codes(seeds.day, dates), seeds.score, unranked)

    blind = item.sampled & ~np.isnan(item.day)
    rows = np.flatnonzero(blind & (item.on_same_essay(blind) > 1))
    rank = (item.role[rows] == Role.CHECK) * (len(item.positions) + 1) + item.position[rows]
    day = day_codes(item.day[rows], dates)
    essays = _Marks(item.examinee[rows], item.rater[rows], day, item.score[rows], rank)

    parts = [
        _against_standard(tests.only(has_standard), seeds.definitive[has_standard]),
        *_against_each_other(tests.only(~has_standard)),
        *_against_each_other(essays),
    ]
    parts = [part for part in parts if len(part)] or parts[:1]
    gaps = parts[0]
    if len(parts) > 1:
        gaps = Gaps(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(Gaps)))
    return gaps.only(by_day(gaps.known))


def _against_standard(marks: _Marks, definitive: Floats) -> Gaps:
    """A seed that a rater has met before counts for half, as they may repeat their error."""
    weight = np.where(_is_first_reading(marks), 1.0, 0.5)
    return _without_partner(marks, marks.day, definitive, weight, marks.script)


def _without_partner(marks: _Marks, known: Ints, other: Floats, weight: Floats, seed: Ints) -> Gaps:
    count = len(other)
    return Gaps(
        rater=marks.rater,
        day=marks.day,
        known=known,
        score=marks.score,
        gap=(marks.score - other).round(6),
        weight=weight,
        share=np.ones(count),
        seed=seed,
        partner=np.full(count, NOBODY),
        partner_day=marks.day,
        side=np.zeros(count, dtype=np.int64),
    )


def _against_each_other(marks: _Marks) -> list[Gaps]:
    """Each mark is compared once, with the others that are there on the first day that any is."""
    rows = np.flatnonzero(_is_first_reading(marks))
    key = marks.script * (marks.day.max(initial=0) + 1) + marks.day
    marks = marks.only(rows[np.argsort(key[rows], kind="stable")])
    first, _ = _runs(marks.script)
    _, end_of_day = _runs(marks.script, marks.day)
    every = np.arange(len(first))
    second = np.minimum(first + 1, len(first) - 1)
    completing = np.maximum(every, second)  # the mark with which the comparison can be made
    known, end = marks.day[completing], end_of_day[completing]
    others = np.where(marks.script[second] == marks.script, end - first - 1, 0)

    many = np.flatnonzero(others > MOST_PARTNERS)
    running = np.append(0.0, np.cumsum(marks.score))
    mean = (running[end[many]] - running[first[many]] - marks.score[many]) / others[many]
    weight, no_seed = others[many] / (others[many] + 1), np.full(len(many), NOBODY)
    parts = [_without_partner(marks.only(many), known[many], mean, weight, no_seed)]
    for nth in range(min(others.max(initial=0), MOST_PARTNERS)):
        own = np.flatnonzero((nth < others) & (others <= MOST_PARTNERS))
        other = first[own] + nth
        other += other >= own
        parts.append(_pairs(marks, own, other, known[own], others[own]))
    return parts


def _pairs(marks: _Marks, own: Ints, other: Ints, known: Ints, partners: Ints) -> Gaps:
    turn = marks.rank * (marks.day.max(initial=0) + 1) + marks.day
    return Gaps(
        rater=marks.rater[own],
        day=marks.day[own],
        known=known,
        score=marks.score[own],
        gap=marks.score[own] - marks.score[other],
        weight=1 / (partners + 1),
        share=1 / partners,
        seed=np.full(len(known), NOBODY),
        partner=marks.rater[other],
        partner_day=marks.day[other],
        side=np.sign(turn[own] - turn[other]),
    )


def _is_first_reading(marks: _Marks) -> Mask:
    """A rater who reads a script again may remember it. The marks are by script and rater."""
    is_first = starts_run(marks.script, marks.rater)
    if not is_first.all():
        is_first[np.lexsort((marks.score, marks.day, np.cumsum(is_first)))] = is_first.copy()
    return is_first


def _runs(*columns: Ints) -> tuple[Ints, Ints]:
    """For each row, where its run of equal rows starts, and one past where it ends."""
    is_new = starts_run(*columns)
    starts, run = np.flatnonzero(is_new), np.cumsum(is_new) - 1
    return starts[run], np.append(starts[1:], len(is_new))[run]
