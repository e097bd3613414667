"""Typing slips, such as 65 entered as 6: far from the script's other marks, or from all."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import ndtr, pdtrc, stdtrit

from raterboard.assumptions.checks import Assumption, Check
from raterboard.assumptions.together import Together, with_doubt
from raterboard.core.arrays import Floats, Ints, Mask, count_by, ratio, starts_run, sum_by
from raterboard.core.item import Doubt, Item, Role

NO_SLIPS = Assumption(
    "probable-slips",
    "No mark was mistyped.",
    "Raterboard never corrects a mark, so a slip that counts is still in its examinee's grade.",
    "Check the listed marks against the scripts, and correct the file.",
)
LEAST_SECOND_MARKS = 10
FALSE_ALARM = 0.002  # for an item, with normal errors
# A slip's gap is at least each of these: real marks stray further than normal errors would.
LEAST_SDS = 4.5  # standard deviations of a gap
LEAST_STEPS = 5  # of the marks; on a shorter scale a slip looks like any disagreement
LEAST_SHARE = 0.2  # of the scale
LEAST_MARKS, MOST_SHORT = 50, 0.03  # to judge a mark that stands alone; a share of the marks
_COLUMNS = ["row", "other_marks", "others", "usual_gap", "definitive"]
LEAST_FOR_HABIT = 15  # marks of one rater
_MEAN_GAP = 2 / np.pi**0.5  # between two marks, in standard deviations of one
_SWEEPS = 12


@dataclass(frozen=True, eq=False)
class _Raters:
    """A quick fit that slips hardly move."""

    leniency: Floats
    sd: float  # of one mark's error
    second_marks: int  # that it rests on


def find_slips(item: Item) -> tuple[Item, list[Check], pd.DataFrame]:
    """The item with its slips in doubt, and a table of them, with `_COLUMNS`.

    `row` is as in `Together`, and `others` is the mean of the script's other marks, if it has any.
    A seed's mistyped `definitive` mark stands under the row of one of its other marks.
    """
    doubted, table, is_tested = _beside_other_marks(item)
    short = _lost_a_digit(item)
    alone = short[item.on_same_essay(~item.blank)[short] == 1]
    table = pd.concat([table, pd.DataFrame({"row": alone, "other_marks": 0})])
    doubted = np.union1d(doubted, short[item.on_same_essay(item.sampled)[short] == 1])
    item, standards = _without_wrong_standards(item)
    table = pd.concat([table, standards])
    if table.empty:
        return item, [Check(NO_SLIPS, item.name)] if is_tested else [], table
    slips = "mark is a probable slip" if len(table) == 1 else "marks are probable slips"
    check = Check(NO_SLIPS, item.name, f"{len(table):,} {slips}, as when a digit is dropped")
    return with_doubt(item, doubted, Doubt.SLIP), [check], table


def _beside_other_marks(item: Item) -> tuple[Ints, pd.DataFrame, bool]:
    """The rows to keep out of the fits, the slips, and whether there were marks enough to tell."""
    every_seed = np.ones(len(item.seeds.score), dtype=bool)
    blind = Together.of(item, item.sampled & ~item.blank, every_seed)
    penalty = (item.role == Role.FINAL) & (item.score == item.worst)
    every = blind if item.sampled.all() else Together.of(item, ~item.blank & ~penalty, every_seed)
    doubted = np.empty(0, np.int64)
    table = pd.DataFrame(columns=_COLUMNS, dtype=float)
    if every.second_marks < LEAST_SECOND_MARKS or item.is_short:
        return doubted, table, False
    least_gap = _least_gap(item)
    if not np.any(np.abs(every.above_others(every.score)) >= least_gap):
        return doubted, table, True

    median = float(np.median(np.append(item.score[item.sampled], item.seeds.score)))
    if blind.second_marks >= LEAST_SECOND_MARKS:
        raters = _fit(blind)
        slips = _slips(blind, raters, least_gap, median)
        unsettled = np.isin(blind.script, blind.script[slips]) & (blind.k == 2)
        doubted = np.union1d(blind.row[slips], blind.row[unsettled])
        table = _table(blind, slips, raters)
    else:
        raters = _fit(every)
    # A re-mark must not move other examinees, so what only it shows is listed and stays in the fit.
    if every is not blind:
        slips = _slips(every, raters, least_gap, median)
        listed = every.script[np.isin(every.row, table["row"])]
        slips = slips[~np.isin(every.script[slips], listed)]
        table = pd.concat([table, _table(every, slips, raters)])
    return doubted, table, True


def _lost_a_digit(item: Item) -> Ints:
    """Marks of one digit, where the rest are so far above that chance would give hardly any."""
    scores = item.score[item.sampled & (item.score > 0)]
    short = (item.score > 0) & (item.score < 10) & item.sampled
    if len(scores) < LEAST_MARKS or not 0 < short.sum() <= MOST_SHORT * len(scores):
        return np.empty(0, np.int64)
    median = np.median(scores)
    spread = 1.4826 * np.median(np.abs(scores - median))
    by_chance = len(scores) * ndtr(ratio(9.5 - median, spread, otherwise=0.0))
    # Weak scripts tail off through the teens, where slips leave a hole.
    has_hole = np.sum((scores >= 10) & (scores < 20)) <= short.sum() / 4 + 20 * by_chance
    is_clear = pdtrc(short.sum() - 1, by_chance) < FALSE_ALARM
    return np.flatnonzero(short & (median >= 30 and has_hole and is_clear))


def _without_wrong_standards(item: Item) -> tuple[Item, pd.DataFrame]:
    """A definitive mark far from three raters or more, who agree, is set aside and listed."""
    seeds = item.seeds
    if np.isnan(seeds.definitive).all() or item.is_short:
        return item, pd.DataFrame(columns=_COLUMNS, dtype=float)
    by_seed = pd.Series(seeds.score).groupby(seeds.script)
    middle, count = by_seed.transform("median").to_numpy(), by_seed.transform("size").to_numpy()
    sd = 1.4826 * max(float(np.median(np.abs(seeds.score - middle))), item.step / 2)
    gap = seeds.definitive - middle
    gap = np.abs(gap - np.nanmedian(gap))  # the raters as a whole may be off the standard
    wrong = (count >= 3) & (gap > max(LEAST_SDS * sd, _least_gap(item)))
    rows = np.flatnonzero(wrong & starts_run(seeds.script))
    table = {
        "row": len(item.score) + rows,
        "other_marks": count[rows],
        "others": by_seed.transform("mean").to_numpy()[rows],
        "usual_gap": sd * _MEAN_GAP,
        "definitive": seeds.definitive[rows],
    }
    sound = replace(seeds, definitive=np.where(wrong, np.nan, seeds.definitive))
    return replace(item, seeds=sound) if len(rows) else item, pd.DataFrame(table)


def _least_gap(item: Item) -> float:
    return max(LEAST_STEPS * item.step, LEAST_SHARE * (item.high - item.low))


def _fit(marks: Together) -> _Raters:
    """Huber's M-estimate. Its ridge keeps a rater's only shared script from setting their level."""
    raters = len(marks.item.raters)
    leniency, n = np.zeros(raters), count_by(marks.rater, raters)
    every = np.ones(len(marks.score), dtype=bool)
    sd = _error_sd(marks, marks.score, every)
    for _ in range(_SWEEPS):
        gap = np.clip(marks.above_others(marks.score - leniency[marks.rater]), -2 * sd, 2 * sd)
        # Both raters of a team move at once, so each takes little more than half a step.
        leniency += 0.6 * (sum_by(marks.rater, gap, raters) - 2 * leniency) / (n + 2)
    # Fitting the raters took some of the errors with it.
    kept = max(1 - np.sum(n / (n + 2)) / marks.second_marks, 0.5)
    fitted = _error_sd(marks, marks.score - leniency[marks.rater], every) / kept**0.5
    return _Raters(leniency, min(fitted, sd), marks.second_marks)


def _error_sd(marks: Together, values: Floats, among: Mask) -> float:
    """Of one mark's error, from the gaps within four standard deviations.

    Marks that agree exactly count no more often than the others, in case they were copied.
    """
    follows = np.flatnonzero(~starts_run(marks.script) & among)
    agree = marks.score[follows] == marks.score[follows - 1]
    gaps = np.abs(values[follows] - values[follows - 1])[~agree]
    if not len(gaps):
        return 0.0
    zeros = min(int(agree.sum()), len(gaps)) if agree.mean() < 0.6 else 0
    sd = 1.4826 * float(np.median(gaps))
    for _ in range(3):
        usual = gaps[gaps <= 4 * sd]
        sd = float(np.sqrt(usual @ usual / (len(usual) + zeros)))
    return min(sd / 2**0.5, float(marks.item.score.std()))


def _slips(marks: Together, raters: _Raters, least_gap: float, median: float) -> Ints:
    """Positions in `marks`. Of two marks that are far apart, the less usual is the suspect."""
    levelled = marks.score - raters.leniency[marks.rater]
    gap, sd = np.abs(marks.above_others(levelled)), np.full(len(levelled), raters.sd)
    # Checks made with the first mark in sight would make every blind mark look like a slip.
    is_remark = np.append(marks.item.role == Role.REMARK, False).take(marks.row, mode="clip")
    for kind in (marks.is_seed, sum_by(marks.script, is_remark)[marks.script] > 0):
        if 4 * LEAST_SECOND_MARKS <= kind.sum() < len(kind):
            sd[kind] = max(raters.sd, _error_sd(marks, levelled, kind))
    # An erratic rater's wide gaps are their habit.
    usual = pd.Series(gap / np.sqrt(marks.k / (marks.k - 1))).groupby(marks.rater)
    own = (1.4826 * usual.transform("median")).where(usual.transform("size") >= LEAST_FOR_HABIT, 0)
    widest = own.groupby(marks.script).transform("max").to_numpy()
    sd = np.where(widest > 1.5 * sd, widest, sd)
    df, tail = raters.second_marks / 2, FALSE_ALARM / (2 * marks.second_marks)
    limit = max(LEAST_SDS, -stdtrit(df, tail)) * sd * np.sqrt(marks.k / (marks.k - 1))
    is_far: Mask = (gap > limit) & (np.abs(marks.above_others(marks.score)) >= least_gap)
    far = np.flatnonzero(is_far)
    unusual = np.abs(marks.score[far] - median)
    far = far[np.lexsort((marks.score[far], -unusual, -gap[far].round(6), marks.script[far]))]
    is_furthest = starts_run(marks.script[far])
    # A script that many raters marked can have several slips.
    furthest_gap = gap[far[is_furthest]][np.cumsum(is_furthest) - 1]
    return np.sort(far[is_furthest | ((marks.k[far] > 4) & (gap[far] > furthest_gap / 2))])


def _table(marks: Together, slips: Ints, raters: _Raters) -> pd.DataFrame:
    others = (marks.score - marks.above_others(marks.score))[slips]
    usual_gap = raters.sd * _MEAN_GAP
    table = {"row": marks.row[slips], "other_marks": marks.k[slips] - 1, "others": others}
    return pd.DataFrame(table).assign(usual_gap=usual_gap)
