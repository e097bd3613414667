"""What an essay's own ratings, counted or not, and the objective score say of its true score."""

from dataclasses import dataclass

import numpy as np

from raterboard.assumptions.ceiling import headroom
from raterboard.core.arrays import Floats, Ints, Mask, Rows, count_by, sum_by
from raterboard.core.sitting import Doubt, Item, Role, Sitting
from raterboard.models.yardstick import Yardstick


@dataclass(frozen=True, eq=False)
class Essays:
    """One item's essays, by examinee."""

    inconsistency: float  # the variance of one rating's error
    answered: Mask
    mean: Floats  # of the ratings less their leniency, as if the scale had no top
    k: Ints  # the ratings in that mean, or 1
    doubt: Floats  # the variance of the leniency that is left in it
    hidden: Floats  # the variance of what the top of the scale hides

    @property
    def noise(self) -> Floats:
        """The variance of the error in `mean`."""
        return self.inconsistency / self.k + self.doubt + self.hidden

    @classmethod
    def of(cls, item: Item, yardstick: Yardstick, inconsistency: float) -> "Essays":
        # Checks count here, as they are evidence. An agreed mark does only where it stands alone.
        rows: Rows = slice(None)
        repeats = (item.role == Role.AGREED) | ((item.doubt == Doubt.COPIED) & ~item.counted)
        if repeats.any():
            rows = ~repeats | (item.on_same_essay(~repeats) == 0)
        examinee, examinees = item.examinee[rows], len(yardstick.sitting.examinees)
        k = np.maximum(count_by(examinee, examinees), 1)

        def mean(values: Floats | Mask) -> Floats:
            return sum_by(examinee, values[rows], examinees) / k

        if fit := yardstick.fits.get(item.name):
            scores, doubt = mean(item.score - fit.bias * item.independent), mean(fit.doubt) / k
        else:
            scores, doubt = mean(item.score), yardstick.unfitted_leniency.get(item.name, 0.0) / k
        beyond, variance = headroom(item)
        at_top = mean(item.score == item.best) if variance else np.zeros(examinees)
        answered = np.zeros(examinees, dtype=bool)
        answered[item.examinee[~item.blank]] = True
        return cls(
            inconsistency, answered, scores + beyond * at_top, k, doubt, variance * at_top**2
        )


def objective_predictors(sitting: Sitting) -> list[Floats]:
    """The objective score, and whether it is missing."""
    objective = sitting.objective
    return [] if objective is None else [np.nan_to_num(objective), np.isnan(objective) * 1.0]


def regressed(y: Floats, predictors: list[Floats], among: Mask) -> Floats:
    """Fitted values by least squares, with a constant. Most predictors are constant themselves."""
    varying = [x for x in predictors if np.any(x != x[np.argmax(among)], where=among)]
    if not varying:
        return np.full(len(y), np.mean(y, where=among))
    X = np.array([np.ones(len(y)), *varying])
    return np.asarray(np.linalg.lstsq(X[:, among].T, y[among])[0] @ X)
