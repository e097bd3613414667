"""The error in essay scores, by source. The trusted joint model is the yardstick."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from raterboard.core.arrays import Floats, count_by, mean_by, ratio, renumber, sum_by
from raterboard.core.item import Item
from raterboard.grading.results import OPERATIONAL
from raterboard.models.yardstick import Yardstick
from raterboard.schemes.running import Outcome


@dataclass(frozen=True, eq=False)
class ScoreErrors:
    """Mean products of errors, items by items: w′Mw is a composite's mean squared error.

    One rater often scores several criteria of a script, so errors are correlated across items.
    """

    left: Mapping[str, Floats]  # the rater effect left, with no adjustment and under each scheme
    removable: Floats  # the part of the unadjusted rater effect that is known
    inconsistency: Floats  # 0 for an item on which it is unknown
    effects: Floats  # examinees by items: the known rater effect in each unadjusted score


def score_errors(yardstick: Yardstick, outcomes: Mapping[str, Outcome]) -> ScoreErrors:
    """What each scheme leaves of the raters' effect, beside the inconsistency that none removes."""
    items, examinees = yardstick.sitting.items, len(yardstick.sitting.examinees)
    fits = {n: yardstick.fits[i.name] for n, i in enumerate(items) if i.name in yardstick.fits}

    def by_examinee(outcome: Outcome | None) -> Floats:
        """The known leniency that remains in each essay's score."""
        errors = np.zeros((examinees, len(items)))
        for column, fit in fits.items():
            item, remains = items[column], np.nan_to_num(fit.leniency)
            if outcome and (adjustment := outcome.adjustments.get(item.name)):
                rows = item.share > 0
                taken = (item.score - adjustment.adjusted)[rows]
                remains = remains - np.nan_to_num(mean_by(item.rater[rows], taken, len(remains)))
            errors[:, column] = sum_by(item.examinee, remains[item.rater] * item.share, examinees)
        return errors

    doubt = np.zeros(len(items))
    for column, fit in fits.items():
        own, share = fit.doubt(items[column]), items[column].share
        doubt[column] = (own @ share**2 + fit.unseen_variance * share.sum()) / examinees
    inconsistency, together = _inconsistency(yardstick)
    # What is not known of a rater's leniency is much the same on every criterion that they score.
    alike = ratio(together, np.sqrt(np.outer(together.diagonal(), together.diagonal())), 0.0)
    unknown = alike * np.sqrt(np.outer(doubt, doubt))

    effects = by_examinee(None)
    known = {OPERATIONAL: effects.T @ effects / examinees}
    for name, outcome in outcomes.items():
        errors = by_examinee(outcome)
        known[name] = errors.T @ errors / examinees
    left = {name: products + unknown for name, products in known.items()}
    return ScoreErrors(left, known[OPERATIONAL], inconsistency, effects)


def _inconsistency(yardstick: Yardstick) -> tuple[Floats, Floats]:
    """Its mean products, and how far each two items' scores come from the same readings."""
    sitting = yardstick.sitting
    reading = renumber(np.concatenate([sitting.readings(item) for item in sitting.items]))
    column = np.repeat(np.arange(len(sitting.items)), [len(item.score) for item in sitting.items])

    def by_reading(values: Sequence[ArrayLike]) -> csr_array:
        shape = int(reading.max(initial=0)) + 1, len(sitting.items)
        return csr_array((np.concatenate(values), (reading, column)), shape=shape)

    correlation = np.ones((1, 1))
    if len(sitting.items) > 1:
        residuals = [_residuals(yardstick, item) for item in sitting.items]
        residual = by_reading(residuals)
        rated = by_reading([1.0 * (i.on_same_essay(i.evidence) > 1) for i in sitting.items])
        squares = (by_reading([r**2 for r in residuals]).T @ rated).toarray()
        correlation = ratio((residual.T @ residual).toarray(), np.sqrt(squares * squares.T), 0.0)
        np.fill_diagonal(correlation, 1)

    share = by_reading([_noise_share(item) for item in sitting.items])
    sd = np.sqrt([yardstick.inconsistency.get(item.name, 0.0) for item in sitting.items])
    together = (share.T @ share).toarray() / len(sitting.examinees)
    return together * np.clip(correlation, -1, 1) * np.outer(sd, sd), together


def _noise_share(item: Item) -> Floats:
    """As `Item.share`, but a mark that stands alone has its own error."""
    alone = item.counted & (item.on_same_essay(item.carried) == 0) & ~item.blank
    return item.share + ratio(alone, item.on_same_essay(item.counted), otherwise=0.0)


def _residuals(yardstick: Yardstick, item: Item) -> Floats:
    """Each rating that is evidence, about its essay's mean, once leniency is taken off; else 0."""
    fit, rows = yardstick.fits.get(item.name), item.evidence
    y = item.score - (fit.bias(item) if fit else 0)
    means = mean_by(item.examinee[rows], y[rows], len(count_by(item.examinee)))
    return np.where(rows & ~item.blank, y - means[item.examinee], 0.0)
