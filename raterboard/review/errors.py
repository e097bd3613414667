"""The error in essay scores, by source. The trusted joint model is the yardstick."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from raterboard.arrays import Floats, count_by, mean_by, ratio, renumber, sum_by
from raterboard.evidence import Evidence
from raterboard.evidence.joint import JointFit
from raterboard.grading.results import OPERATIONAL
from raterboard.schemes.running import Outcome
from raterboard.sitting import Item


@dataclass(frozen=True, eq=False)
class ScoreErrors:
    """Mean products of errors, items by items: w′Mw is a composite's mean squared error.

    One rater often scores several criteria of a script, so errors are correlated across items.
    """

    left: Mapping[str, Floats]  # the rater effect left, with no adjustment and under each scheme
    inconsistency: Floats  # 0 for an item on which it is unknown


def score_errors(evidence: Evidence, outcomes: Mapping[str, Outcome]) -> ScoreErrors:
    items, examinees = evidence.sitting.items, len(evidence.sitting.examinees)

    def left_by(outcome: Outcome | None) -> Floats:
        errors, doubt = np.zeros((examinees, len(items))), np.zeros(len(items))
        for column, item in enumerate(items):
            if isinstance(fit := evidence.trusted[item.name], JointFit):
                adjustment = outcome.adjustments.get(item.name) if outcome else None
                taken = item.score - adjustment.adjusted if adjustment else 0 * item.score
                errors[:, column], doubt[column] = _left(item, fit, taken, examinees)
        return np.asarray(errors.T @ errors / examinees + np.diag(doubt))

    left = {OPERATIONAL: left_by(None)} | {name: left_by(o) for name, o in outcomes.items()}
    return ScoreErrors(left, _inconsistency(evidence))


def _left(item: Item, fit: JointFit, taken: Floats, examinees: int) -> tuple[Floats, float]:
    """The leniency that remains in each essay's score, and the mean variance of that estimate."""
    rows = item.counted & item.independent
    rater, examinee = item.rater[rows], item.examinee[rows]
    k = item.on_same_essay(item.counted)[rows]
    remains = np.nan_to_num(fit.leniency)[rater] - mean_by(rater, taken[rows])[rater]
    doubt = np.nan_to_num(fit.error_variance, nan=fit.variances.leniency)[rater]
    return sum_by(examinee, remains / k, examinees), float(np.sum(doubt / k**2) / examinees)


def _inconsistency(evidence: Evidence) -> Floats:
    sitting = evidence.sitting
    reading = renumber(np.concatenate([sitting.readings(item) for item in sitting.items]))
    column = np.repeat(np.arange(len(sitting.items)), [len(item.score) for item in sitting.items])

    def by_reading(values: Sequence[ArrayLike]) -> csr_array:
        shape = int(reading.max()) + 1, len(sitting.items)
        return csr_array((np.concatenate(values), (reading, column)), shape=shape)

    residuals = [_residuals(evidence, item) for item in sitting.items]
    residual = by_reading(residuals)
    rated = by_reading([(item.on_same_essay(item.independent) > 1) * 1.0 for item in sitting.items])
    squares = (by_reading([r**2 for r in residuals]).T @ rated).toarray()
    correlation = ratio((residual.T @ residual).toarray(), np.sqrt(squares * squares.T), 0.0)
    np.fill_diagonal(correlation, 1)

    share = by_reading([ratio(i.counted, i.on_same_essay(i.counted), 0.0) for i in sitting.items])
    sd = np.sqrt([evidence.inconsistency(item) or 0.0 for item in sitting.items])
    together = (share.T @ share).toarray() / len(sitting.examinees)
    return np.asarray(together * np.clip(correlation, -1, 1) * np.outer(sd, sd))


def _residuals(evidence: Evidence, item: Item) -> Floats:
    """Each independent rating about its essay's mean, once leniency is taken off; else 0."""
    fit, rows = evidence.trusted[item.name], item.independent
    y = item.score - (np.nan_to_num(fit.leniency)[item.rater] if isinstance(fit, JointFit) else 0)
    means = mean_by(item.examinee[rows], y[rows], len(count_by(item.examinee)))
    return np.where(rows, y - means[item.examinee], 0.0)
