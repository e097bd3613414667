"""Second marks given with the first in sight, and seeds that raters have learnt.

Both show as more exact agreement than the number of near misses implies. Copied marks hide
leniency and inconsistency alike.
"""

import numpy as np
from scipy.special import bdtrc

from raterboard.assumptions.checks import Assumption, Check
from raterboard.assumptions.chosen import MOST_MARKS
from raterboard.assumptions.together import Together, later_marks, with_doubt
from raterboard.core.arrays import Floats, Ints, Mask, count_by, quantiles, starts_run, sum_by
from raterboard.core.item import Doubt, Item, Role
from raterboard.core.wording import named

BLIND = Assumption(
    "second-marks-copied",
    "Second marks were given without sight of the first.",
    "Copying hides leniency, so such marks cannot show that the raters are alike.",
    "Second marks of a random sample, given blind, would settle it.",
    obstacle="the second marks agree too well to have been given blind",
)
FRESH_SEEDS = Assumption(
    "seeds-learnt",
    "Raters did not know the seeds' marks.",
    "Learnt seeds hide leniency, so they cannot show that the raters are alike.",
    "New seeds, or second marks of a random sample given blind, would settle it.",
    obstacle="the seeds' marks agree too often for the seeds to have been unknown",
)
LEAST_PAIRS = 30
LEAST_COPIED = 0.1  # the share of pairs from which copying is reported
MOST_COPIED = 0.4  # and from which none of the pairs is used
CLEAR = 3.3  # standard errors
# With too few near misses to go by, this much agreement is too much, unless chance gives a lot.
SUSPICIOUS, BY_CHANCE = 0.85, 0.35
# Fewer pairs must agree more often than raters this sharp would, bar this chance: 10 of 10 do.
SHARP, SHARP_P = 0.7, 0.03
ONE_RATER_P = 1e-5
_GRID = 300  # marks that stand for all of the item's


def check_copying(item: Item) -> tuple[Item, list[Check]]:
    """A few copies are set aside. If there are many, the rest cannot be trusted either."""
    marks = Together.of_evidence(item)
    follows = ~starts_run(marks.script)
    essays = ~marks.is_seed & (marks.k <= MOST_MARKS)
    second, seed = np.flatnonzero(essays & follows), np.flatnonzero(marks.is_seed)
    # A seed's mark is set beside its definitive mark, or else beside another rater's.
    standard = item.seeds.definitive[marks.row[seed] - len(item.score)]
    known = np.where(np.isnan(standard) & follows[seed], marks.score[seed - 1], standard)
    pairs = {
        BLIND: (marks.score[second - 1], marks.score[second]),
        FRESH_SEEDS: (known[~np.isnan(known)], marks.score[seed][~np.isnan(known)]),
    }
    checks = []
    for assumption, (x, y) in pairs.items():
        share = copied_share(item, x, y)
        if share is None:
            continue
        script = "essay" if assumption is BLIND else "seed"
        seen = (
            f"two marks of one {script} agree exactly {np.mean(x == y):.0%} of the time, far more "
            "than their near misses imply"
        )
        if assumption is BLIND and share < MOST_COPIED and _checks_are_anchored(item):
            share, seen = 1.0, "the checks stay closer to the first marks than blind marks could"
        checks.append(Check(assumption, item.name, seen if share >= LEAST_COPIED else None))
        if share >= LEAST_COPIED:
            rows = marks.row[second if assumption is BLIND else seed[~np.isnan(known)]]
            if share < MOST_COPIED:
                # Which of the agreeing pairs were copied is not known, so they are thinned evenly.
                agreeing = rows[x == y]
                turns = np.linspace(0, len(agreeing), round(share * len(x)), endpoint=False)
                rows = agreeing[turns.astype(np.int64)]
            elif assumption is FRESH_SEEDS:
                rows = marks.row[seed]
            if assumption is BLIND:
                copied = np.isin(item.examinee, item.examinee[rows])
                rows = np.flatnonzero(later_marks(item, copied))
            item = with_doubt(item, rows, Doubt.COPIED)
    if not any(check.seen for check in checks):
        item, of_one = _check_each_rater(item, marks, second)
        checks += of_one
    return item, checks


def _check_each_rater(item: Item, marks: Together, second: Ints) -> tuple[Item, list[Check]]:
    """One rater's scripts may be passed on the nod, while everyone else's are marked blind."""
    first_score, score = marks.score[second - 1], marks.score[second]
    second = second[(first_score != score) | ((score > item.low) & (score < item.high))]
    if len(second) < LEAST_PAIRS:
        return item, []
    agrees = marks.score[second - 1] == marks.score[second]
    rater = np.append(marks.rater[second - 1], marks.rater[second])
    pairs, exact = count_by(rater), sum_by(rater, np.tile(agrees, 2))
    p = len(pairs) * bdtrc(exact.astype(np.int64) - 1, pairs, agrees.mean())
    copying = np.flatnonzero((p < ONE_RATER_P) & (exact >= SUSPICIOUS * pairs))
    if agrees.mean() > BY_CHANCE or not len(copying):
        return item, []
    theirs = marks.row[second][np.isin(rater, copying).reshape(2, -1).any(axis=0)]
    rows = later_marks(item, np.isin(item.examinee, item.examinee[theirs]))
    who = named("rater", [item.raters[rater] for rater in copying], 3)
    seen = (
        f"the marks of {who} nearly always agree exactly with the other mark, unlike anyone else's"
    )
    return with_doubt(item, np.flatnonzero(rows), Doubt.COPIED), [Check(BLIND, item.name, seen)]


def _checks_are_anchored(item: Item) -> bool:
    """A check that starts from the first mark and moves a little is an average of two marks.

    So such checks vary less than the first marks do, by more than the variance of their gaps.
    Blind checks cannot, even if free of error (Grubbs, 1948). Only raters who also have a batch
    are tested, since seniors may simply use less of the scale.
    """
    first = item.evidence & item.dealt
    has_batch = count_by(item.rater[first], len(item.raters)) > 0
    checks = item.evidence & (item.role == Role.CHECK) & has_batch[item.rater]
    checks &= (item.on_same_essay(first) == 1) & (item.on_same_essay(item.evidence) == 2)
    if checks.sum() < LEAST_PAIRS:
        return False
    x, y = item.score[first & (item.on_same_essay(checks) > 0)], item.score[checks]
    # The checks' own error variance, which is negative if they are anchored.
    products = (y - y.mean()) * (y - x - np.mean(y - x))
    by_rater = sum_by(item.rater[checks], products - products.mean())
    se = max(np.linalg.norm(by_rater), np.linalg.norm(products - products.mean())) / len(y)
    return bool(products.mean() < -CLEAR * se)


def _gaps(item: Item, first: Floats, second: Floats) -> Floats:
    """Two marks at the same end of the scale are left out, as they could not but agree."""
    at_an_end: Mask = (first == second) & ((first == item.low) | (first == item.high))
    return np.abs(first - second)[~at_an_end].round(9)


def _chance_gaps(item: Item) -> Floats:
    """Between marks of different essays. They show which gaps the raters' favourite marks allow."""
    marks = np.append(item.score[item.sampled], item.seeds.score)
    grid = quantiles(marks, (np.arange(_GRID) + 0.5) / _GRID)
    return _gaps(item, np.repeat(grid, _GRID), np.tile(grid, _GRID))


def copied_share(item: Item, first: Floats, second: Floats) -> float | None:
    """The share of the pairs that agree beyond what blind marking allows; 0 unless it is clear.

    Over chance, a gap grows rarer with its size. The rate at small gaps and the rate at larger
    ones are carried back to a gap of 0 along an exponential, which is generous to sharp raters.
    None if the pairs are too few to tell.
    """
    gaps = _gaps(item, first, second)
    exact, apart, is_few = int(np.sum(gaps == 0)), gaps[gaps > 0], len(gaps) < LEAST_PAIRS
    if is_few and not (exact and bdtrc(exact - 1, len(gaps), SHARP) < SHARP_P):
        return None
    chance = _chance_gaps(item)
    if exact >= SUSPICIOUS * len(gaps) and 0 < np.mean(chance == 0) <= BY_CHANCE:
        return 1.0
    if is_few:
        return None
    if not exact or not np.any(chance == 0):
        return 0.0
    near = np.quantile(apart, 0.4, method="lower") if len(apart) else np.inf
    if not np.any(apart > near):
        return 0.0
    further = np.quantile(apart[apart > near], 0.8, method="lower")
    (n1, by_chance_1), (n2, by_chance_2) = (
        (np.sum((apart > low) & (apart <= high)), chance[(chance > low) & (chance <= high)])
        for low, high in ((0, near), (near, further))
    )
    if not len(by_chance_1) or not len(by_chance_2):
        return 0.0
    rate_1, rate_2 = n1 / len(by_chance_1), n2 / len(by_chance_2)
    reach = by_chance_1.mean() / (by_chance_2.mean() - by_chance_1.mean())
    blind = np.sum(chance == 0) * rate_1 * max(rate_1 / rate_2, 1) ** reach
    se = np.sqrt(1 / exact + (1 + reach) ** 2 / n1 + reach**2 / n2)
    return float((exact - blind) / len(first)) if np.log(exact / blind) > CLEAR * se else 0.0
