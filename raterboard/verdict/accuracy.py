"""How close the composites and grades to be awarded are to those of error-free marking."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from raterboard.core.arrays import Floats, Mask, count_by, ratio, sum_by
from raterboard.core.item import Item, Role
from raterboard.grading.cuts import NO_GRADE, Grades
from raterboard.grading.final import Final
from raterboard.verdict.on_scale import on_scale
from raterboard.verdict.risk import TrueComposites

_DRAWS = 50_000  # of true composites, each with its mirror image, for a second mark's forecast


@dataclass(frozen=True)
class Reliability:
    """Of the marking alone: another set of questions would bring error of its own."""

    composite: float  # the squared correlation of the composites with the true ones
    sem: float  # the root mean square of their difference, in points
    right_grade_percent: float | None  # None without cuts


@dataclass(frozen=True)
class SecondMark:
    """A forecast, if every essay that has one mark had a second, and the two were averaged."""

    marks: int  # the further marks that it would take
    reliability: Reliability
    grades_put_right: float | None  # less those made wrong; None without cuts


def reliability_of(truth: TrueComposites, final: Final) -> Reliability | None:
    """None if the composites do not vary, or no part of them has a measured error."""
    who = _measured(truth, final)
    awarded = final.composite[who]
    if not truth.sd[who].any() or np.ptp(awarded) == 0:
        return None
    right = None
    if final.grader.exam.grades:
        right = 100 * (1 - truth.tally(final.by_rule).wrong / len(awarded))
    mean, variance = on_scale(truth)
    return _compared(awarded, mean[who], float(variance[who].mean()), right)


def _measured(truth: TrueComposites, final: Final) -> Mask:
    return np.asarray(~np.isnan(truth.mean + final.composite))


def _compared(awarded: Floats, true: Floats, doubt: float, right: float | None) -> Reliability:
    """`doubt` is the variance of the true composites about `true`."""
    (of_awarded, shared), (_, of_true) = np.cov(awarded, true, bias=True)
    squared_correlation = ratio(shared**2, of_awarded * (of_true + doubt), otherwise=0.0)
    sem = np.sqrt(np.mean((awarded - true) ** 2) + doubt)
    return Reliability(float(squared_correlation), float(sem), right)


def true_by_awarded(truth: TrueComposites, grade: Grades) -> Floats:
    """The expected examinees with each of these grades (rows) and each true grade (columns)."""
    who = (grade != NO_GRADE) & ~np.isnan(truth.mean)
    held, mean, sd = grade[who].astype(np.int64), truth.mean[who], np.maximum(truth.sd[who], 1e-6)
    size = len(truth.edges) - 1
    below = [sum_by(held, ndtr((edge - mean) / sd), size) for edge in truth.edges[1:-1]]
    return np.diff([np.zeros(size), *below, count_by(held, size)], axis=0).T


def with_second_mark(truth: TrueComposites, final: Final, now: Reliability) -> SecondMark | None:
    """None if no essay has just one mark. The new marks are as good as the present ones.

    Let a share f of a composite's error variance V come from essays with one mark. Averaging in
    a second keeps 1 − f/2 of the present error, and adds a variance of V f (2 − f)/4.
    """
    who = np.flatnonzero(_measured(truth, final))
    once, variance = np.zeros((2, len(final.composite)))
    marks, grader = 0, final.grader
    for n, item in enumerate(grader.sitting.items):
        counts = final.results.counting[n] & ~np.isnan(final.composite)
        of_one_mark = grader.item_weights[n] ** 2 * truth.inconsistency.get(item.name, 0.0) * counts
        k = count_by(item.examinee[item.independent & _behind_the_score(item)], len(once))
        variance += ratio(of_one_mark, k, otherwise=0.0)
        once += of_one_mark * (k == 1)
        marks += int(np.count_nonzero(of_one_mark * (k == 1)))
    if not marks:
        return None

    share = ratio(once, variance, otherwise=0.0)
    squared_error = (final.composite - truth.mean)[who] ** 2 + truth.sd[who] ** 2
    variance *= squared_error.mean() / variance[who].mean()  # so that leniency is in it too
    drawn = np.tile(who[np.arange(_DRAWS) * len(who) // _DRAWS], 2)
    luck = np.random.default_rng(0).standard_normal((2, _DRAWS))
    luck = np.hstack([luck, -luck])
    true = truth.mean[drawn] + truth.sd[drawn] * luck[0]
    before, f = final.composite[drawn], share[drawn]
    new_error = np.sqrt(variance[drawn] * f * (2 - f) / 4) * luck[1]
    after = true + (1 - f / 2) * (before - true) + new_error

    # The draws give the change, so that the forecast starts from the published figures.
    old, new = (_compared(composites, true, 0.0, None) for composites in (before, after))
    composite = 1 - (1 - now.composite) * (1 - new.composite) / (1 - old.composite)
    right = put_right = None
    if now.right_grade_percent is not None:
        true_grade, was, becomes = np.searchsorted(truth.edges, [true, before, after])
        gain = float(np.mean(becomes == true_grade) - np.mean(was == true_grade))
        right, put_right = min(now.right_grade_percent + 100 * gain, 100.0), gain * len(who)
    return SecondMark(marks, Reliability(composite, now.sem * new.sem / old.sem, right), put_right)


def _behind_the_score(item: Item) -> Mask:
    """The marks that an essay's score rests on. A check is one where a mark was then agreed."""
    is_settled = item.on_same_essay((item.role == Role.AGREED) | (item.role == Role.FINAL)) > 0
    return np.asarray((item.carried | is_settled) & ~item.blank)
