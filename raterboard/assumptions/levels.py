"""Groups of raters that share no script, and whose marks stand at different levels."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from raterboard.assumptions.checks import Assumption
from raterboard.core.arrays import Floats, count_by, ratio, renumber, sum_by
from raterboard.core.wording import counted, named, quoted
from raterboard.models.joint.outliers import MATTERS
from raterboard.models.joint.results import JointFit

ONE_LEVEL = Assumption(
    "levels-differ",
    "Raters who share no scripts mark at the same level.",
    "The marks cannot tell whether that is leniency or ability. Joint leaves the gap as it is, and "
    "the counts of wrong grades take it for ability, so they may be far too low.",
    "Have some scripts marked across the groups, or say so if scripts were dealt at random.",
    obstacle="raters who share no scripts mark at different levels",
)
LEAST_ESSAYS = 10  # in a group
SIGNIFICANT = 0.01


@dataclass(frozen=True, eq=False)
class Levels:
    """`level` is each rater's group's mean score less the item's, in points; 0 for a tiny group."""

    level: Floats
    seen: str | None  # a clause on the widest gap, if the levels clearly differ by enough to matter


def levels_of(fit: JointFit, inconsistency: float) -> Levels | None:
    """None unless there are two linked groups, or raters alone, whose levels nothing compares."""
    ratings, item = fit.ratings, fit.ratings.item
    group = renumber(ratings.group)
    essays = sum_by(group, item.load)
    essays[group[item.pooled]] = 0  # a pooled code is nobody's level
    size, large = len(essays), np.flatnonzero(essays >= LEAST_ESSAYS - 1e-9)
    if not fit.has_batches or len(large) < 2:
        return None

    rows = item.first_carried & item.dealt & ~item.blank
    of_rating, score = group[item.rater[rows]], item.score[rows]
    weight = 1 / item.on_same_essay(rows)[rows]
    means = ratio(sum_by(of_rating, weight * score, size), essays)
    level = np.zeros(size)
    level[large] = means[large] - np.average(means[large], weights=essays[large])
    within = np.average((score - means[of_rating]) ** 2, weights=weight)
    p = chdtrc(len(large) - 1, essays @ level**2 / max(within, 1e-12))
    high, low = large[np.argmax(level[large])], large[np.argmin(level[large])]
    gap = level[high] - level[low]
    if p >= SIGNIFICANT or gap < MATTERS * inconsistency**0.5:
        return Levels(level[group], None)

    def members(own: int) -> str:
        names = [item.raters[rater] for rater in np.flatnonzero(group == own)]
        if count_by(group)[own] <= 2:
            return named("rater", names)
        return f"the group of {counted(len(names), 'rater')} that includes {quoted(names[0])}"

    seen = (
        f"the marks of {members(high)} average {gap:.1f} points above those of {members(low)}, "
        "and they share no scripts"
    )
    return Levels(level[group], seen)
