"""Second marks that were asked for because of the result: fails, borderlines and appeals.

A first mark that was picked for being low is partly low by chance, so the second tends to be
higher, and the first rater looks severe when they are not.
"""

import numpy as np
from scipy.special import chdtrc

from raterboard.assumptions.checks import Assumption, Check
from raterboard.assumptions.together import later_marks, second_only, with_doubt
from raterboard.core.arrays import (
    Floats,
    Ints,
    Mask,
    count_by,
    mean_by,
    quantiles,
    ratio,
    renumber,
    sum_by,
)
from raterboard.core.item import Doubt, Item, Role
from raterboard.core.wording import counted, named

NOT_CHOSEN = Assumption(
    "second-marks-chosen",
    "Scripts were picked for a second mark without regard to their result.",
    "Such second marks count as the rules say, but are no evidence of leniency.",
    "Give them the role remark, and have a random sample marked blind with the role check.",
)
ORDINARY_SECOND_RATERS = Assumption(
    "second-raters-apart",
    "Those who only give second marks see ordinary scripts.",
    "They may have been given scripts that were wrongly marked, so joint leaves their marks alone.",
    "If these were appeals, give them the role remark. Seeds would show these raters' leniency.",
)
LEAST_ESSAYS = 10  # marked once, and marked twice
SIGNIFICANT = 1e-4
LEAST_EFFECT = 0.2  # χ² for each essay: that of a sample 0.45 standard deviations from the rest
MOST_MARKS = 3  # of an essay; one with more is a common script, which is chosen in advance
_MOST_BANDS = 50


def chosen_essays(item: Item) -> Mask | None:
    """The ratings of essays that seem chosen by their result; None if it cannot be tested.

    Essays with a check and essays with two counting marks are tested apart, since a board may
    check a random sample and also have its fails marked twice.
    """
    k, first = item.on_same_essay(item.evidence), item.evidence & item.operational
    once = first & (k == 1)
    counting = item.on_same_essay(first)
    chosen, tested = np.zeros(len(k), dtype=bool), False
    for kind in (counting == 1, counting > 1):
        essays = kind & (k > 1) & (k <= MOST_MARKS)
        twice = first & essays
        if min(once.sum(), np.sum(1 / counting[twice])) >= LEAST_ESSAYS:
            tested = True
            twice &= ~second_only(item)
            if _unlike_the_rest(item, once, twice) or _checks_run_one_way(item, essays):
                chosen |= essays
    return chosen if tested else None


def set_chosen_aside(item: Item, essays: Mask | None) -> tuple[Item, list[Check]]:
    if essays is None:
        return item, []
    if not essays.any():
        return item, [Check(NOT_CHOSEN, item.name)]
    count = counted(len(np.unique(item.examinee[essays])), "essay")
    seen = f"the {count} that had a second mark are unlike the rest, as if chosen by their result"
    rows = np.flatnonzero(later_marks(item, essays))
    return with_doubt(item, rows, Doubt.CHOSEN), [Check(NOT_CHOSEN, item.name, seen)]


def check_second_raters(item: Item) -> tuple[Item, list[Check]]:
    """Raters who only re-read, and mark clearly higher or lower, may be hearing appeals."""
    second = second_only(item)
    if second.sum() < LEAST_ESSAYS:
        return item, []
    gap = _above_first(item, second, item.operational & item.evidence & ~second)
    if abs(gap.mean()) <= 3 * gap.std() / len(gap) ** 0.5:
        return item, [Check(ORDINARY_SECOND_RATERS, item.name)]
    who = named("rater", [item.raters[rater] for rater in np.unique(item.rater[second])])
    way = "above" if gap.mean() > 0 else "below"
    seen = f"{who} gave only second marks, on average {abs(gap.mean()):.1f} points {way} the first"
    item = with_doubt(item, np.flatnonzero(second), Doubt.SECOND_ONLY)
    return item, [Check(ORDINARY_SECOND_RATERS, item.name, seen)]


def _unlike_the_rest(item: Item, once: Mask, twice: Mask) -> bool:
    """Do the twice-marked essays' scores differ, both from all others and within raters' batches?

    A few wide bands of scores show a sample of fails, and many narrow ones a sample of borderlines.
    """
    if twice.sum() < LEAST_ESSAYS:
        return False
    rows = np.flatnonzero(once | twice)
    score, rater, picked = item.score[rows], item.rater[rows], twice[rows]
    marks_each = picked.sum() / len(np.unique(item.examinee[twice]))
    for bands in {4, int(np.clip(picked.sum() // 4, 4, _MOST_BANDS))}:
        edges = np.unique(quantiles(score, np.arange(1, bands) / bands))
        band = renumber(np.searchsorted(edges, score))
        if all(_differs(band, picked, within, marks_each) for within in (0 * rater, rater)):
            return True
    return False


def _differs(band: Ints, picked: Mask, within: Ints, marks_each: float) -> bool:
    """Mantel and Haenszel's comparison. Two marks of one essay are taken as one observation."""
    chance = mean_by(within, picked)[within]
    expected = sum_by(band, chance)
    excess = sum_by(band, picked) - expected
    df = len(expected) - 1
    chi_square = ratio(excess**2, sum_by(band, chance * (1 - chance)), otherwise=0.0).sum()
    effect = (ratio(excess**2, expected, otherwise=0.0).sum() - df) / picked.sum()
    return bool(effect >= LEAST_EFFECT and chdtrc(df, chi_square / marks_each) < SIGNIFICANT)


def _checks_run_one_way(item: Item, essays: Mask) -> bool:
    """Ordinary raters who check each other should be as often below the first mark as above."""
    raters = len(item.raters)
    checks = essays & item.evidence & (item.role == Role.CHECK)
    first = essays & item.evidence & item.operational
    checks &= item.on_same_essay(first) > 0
    gap, rater = _above_first(item, checks, first), item.rater[checks]
    # Each rater's own leniency cancels between their checks of others and others' checks of them.
    given, received = count_by(rater, raters), count_by(item.rater[first], raters)
    both = (given > 0) & (received > 0)
    if both.sum() < 2 or given[both].sum() < 2 * LEAST_ESSAYS:
        return False
    below_check = -_above_first(item, first & (item.on_same_essay(checks) > 0), checks)
    checked = item.rater[first & (item.on_same_essay(checks) > 0)]
    twice_over = mean_by(rater, gap, raters) + mean_by(checked, below_check, raters)
    both &= ~np.isnan(twice_over)
    weight = 1 / (1 / given[both] + 1 / received[both])
    level = np.average(twice_over[both], weights=weight) / 2 if both.any() else 0.0
    se = gap.std() / (2 * weight.sum()) ** 0.5 if both.any() else np.inf
    return bool(abs(level) > 4 * se and abs(level) > 0.4 * gap.std())


def _above_first(item: Item, second: Mask, first: Mask) -> Floats:
    """Each of the `second` marks less the mean of its essay's `first` marks."""
    means = mean_by(item.examinee[first], item.score[first], int(item.examinee.max()) + 1)
    return np.asarray(item.score[second] - means[item.examinee[second]])
