"""Whether checks and seeds speak for the rest of the marking.

Raters drift, and take more care when they know that they are watched. So a leniency that was
measured in the first days, or on seeds, need not be the one in their other marks.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from raterboard.assumptions.checks import Assumption, Check
from raterboard.assumptions.together import Together, later_marks, with_doubt
from raterboard.core.arrays import Mask, count_by, mean_by, sum_by
from raterboard.core.item import Doubt, Item
from raterboard.models.joint.ratings import Ratings

TYPICAL = Assumption(
    "checks-untypical",
    "The checks and seeds speak for all of the marking.",
    "They may not show how the raters marked the rest, so joint does not use them.",
    "Blind second marks of a random sample, spread over every day of marking, would settle it.",
    obstacle="the checks and seeds do not speak for all of the marking",
)
LEAST_MARKS = 20  # with dates, that can be compared with another
LEAST_COVERED = 0.5  # of the marking, for the checks to be taken to cover it
LEAST_RATERS, LEAST_BATCH = 5, 10  # to compare checks with ordinary marks
CLEAR, CLEAR_ON_SEEDS = 3.3, 2.3  # standard errors; raters can often tell a seed
WORTH_TAKING_OFF = 0.5  # of a leniency: if less of it is in the other marks, adjusting adds error


@dataclass(frozen=True)
class _Lasting:
    """The share of the checked leniency that is in the other marks, with its errors."""

    share: float
    from_means: float  # a variance
    from_checks: float  # a variance, if the share is 1

    def standard_errors_above(self, supposed: float) -> float:
        variance = self.from_means + supposed**2 * self.from_checks
        return float((self.share - supposed) / max(variance, 1e-12) ** 0.5)


def check_coverage(item: Item) -> tuple[Item, list[Check]]:
    marks = Together.of_evidence(item)
    once = item.evidence & item.dealt & (item.on_same_essay(item.evidence) == 1)
    if marks.second_marks < LEAST_MARKS or once.sum() < LEAST_MARKS:
        return item, []
    covered, lasting = _covered(marks), _lasting(marks, once)
    if covered is None and lasting is None:
        return item, []

    seen = None
    if covered is not None and covered < LEAST_COVERED:
        if not (lasting and lasting.standard_errors_above(WORTH_TAKING_OFF) > 1.64):
            seen = f"by their dates, the checks and seeds cover only {covered:.0%} of the marking"
    # A random sample of live marks from all through the marking is typical by design.
    elif lasting and (covered is None or marks.is_seed.any()):
        clear = CLEAR_ON_SEEDS if marks.is_seed.mean() > 0.5 else CLEAR
        if lasting.share < WORTH_TAKING_OFF and lasting.standard_errors_above(1) < -clear:
            seen = "the leniency that the checks and seeds show is not in the raters' other marks"
    if seen:
        essays = item.on_same_essay(item.evidence) > 1
        rows = np.append(np.flatnonzero(later_marks(item, essays)), marks.row[marks.is_seed])
        item = with_doubt(item, rows, Doubt.UNTYPICAL)
    return item, [Check(TYPICAL, item.name, seen)]


def _covered(marks: Together) -> float | None:
    """The share of the marking between the first compared marks and the last; None if undated.

    Each compared mark is placed by the share of its rater's own marking that was done by its day.
    The earliest and latest twentieth of them are passed over, as a few checks cover nothing.
    """
    item = marks.item
    own = item.dealt & ~np.isnan(item.day)
    day = np.append(np.where(item.dealt, item.day, np.nan), item.seeds.day)[marks.row]
    done = count_by(item.rater[own], len(item.raters))
    placed = ~np.isnan(day) & (done[marks.rater] > 0)
    if placed.sum() < LEAST_MARKS or own.sum() < item.dealt.sum() / 2:
        return None
    every = np.floor(np.append(item.day[own], day[placed]))
    codes, days = pd.factorize(every, sort=True)
    key = np.append(item.rater[own], marks.rater[placed]) * len(days) + codes
    marking, compared = np.sort(key[: own.sum()]), key[own.sum() :]
    earlier_raters, rater = np.cumsum(done) - done, marks.rater[placed]
    before, by_the_end = (
        (np.searchsorted(marking, compared, side) - earlier_raters[rater]) / done[rater]
        for side in ("left", "right")
    )
    return float(max(np.quantile(by_the_end, 0.95) - np.quantile(before, 0.05), 0))


def _lasting(marks: Together, once: Mask) -> _Lasting | None:
    """Compares the leniency that the checks show with the raters' once-marked essays.

    With L the raters' Laplacian and r each rater's sum of marks about their scripts' means,
    Var r = σe²L + σb²L². If the leniency lasts, r has the covariance σb²L with the batches' means.
    None if the checks show no leniency, or too few raters have a batch.
    """
    item, raters = marks.item, len(marks.item.raters)
    laplacian = Ratings(item).links.laplacian() / 2
    own = laplacian.diagonal()
    used = (own > 0) & (count_by(item.rater[once], raters) >= LEAST_BATCH)
    if used.sum() < LEAST_RATERS:
        return None
    # A senior's own standard would pass for a leniency of everyone whom they checked.
    standard = mean_by(marks.rater, marks.above_others(marks.score), raters)
    is_senior = count_by(item.rater[item.dealt], raters) == 0
    residual = marks.about_script(marks.score - np.where(is_senior, standard, 0.0)[marks.rater])
    r, own = sum_by(marks.rater, residual, raters)[used], own[used]
    squared = laplacian.multiply(laplacian).sum(axis=1)[used] / own
    # Two equations: for the residuals' sum of squares, and for that of the raters' sums.
    df = marks.second_marks
    matrix = [[df, laplacian.diagonal().sum()], [len(r), squared.sum()]]
    error, leniency = np.linalg.lstsq(matrix, [residual @ residual, np.sum(r**2 / own)])[0]
    noise = error * len(r) / squared.sum()  # in one rater's leniency
    if not leniency > noise * 2 * (2 / len(r)) ** 0.5 or error <= 0:
        return None

    means = mean_by(item.rater[once], item.score[once], raters)[used]
    pull, means = r / np.sqrt(own), means - means.mean()
    pull -= pull.mean()
    covariance = pull @ means
    unexplained = (means @ means - covariance**2 / (pull @ pull)) / (len(r) - 2)
    expected = leniency * np.sqrt(own).sum()
    from_means = unexplained * (pull @ pull) / expected**2
    from_checks = 2 / len(r) * (noise / leniency + (noise / leniency) ** 2)
    return _Lasting(covariance / expected, from_means, from_checks)
