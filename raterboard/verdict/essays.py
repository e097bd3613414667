"""What an essay's own ratings, counted or not, and the objective score say of its true score."""

from dataclasses import dataclass

import numpy as np

from raterboard.assumptions.ceiling import headroom
from raterboard.core.arrays import Floats, Ints, Mask, Rows, count_by, sum_by
from raterboard.core.item import Doubt, Item, Role
from raterboard.core.sitting import Sitting
from raterboard.models.yardstick import Yardstick
from raterboard.verdict.ends import crowded_at_floor

# The shares of a rater's leniency, and of the error variance, that a mark at a crowded end lacks.
_HIDDEN_LENIENCY, _HIDDEN_ERROR = 0.5, 0.75


@dataclass(frozen=True, eq=False)
class Essays:
    """One item's essays, by examinee."""

    inconsistency: float  # the variance of one rating's error
    answered: Mask
    mean: Floats  # of the ratings less their leniency; if it is alone, as if the scale had no top
    k: Ints  # the ratings in that mean, or 1
    doubt: Floats  # the variance of the leniency that is left in it
    hidden: Floats  # the variance of what the top of the scale hides
    error_ratio: Floats | float  # its error variance over the usual: less at a crowded end
    crowded_at_floor: bool

    @property
    def noise(self) -> Floats:
        """The variance of the error in `mean`."""
        return self.inconsistency / self.k + self.doubt + self.hidden

    @classmethod
    def of(cls, item: Item, yardstick: Yardstick, inconsistency: float, alone: bool) -> "Essays":
        """Full marks are a lower bound only for an essay that is the composite, `alone`. In a sum,
        points beyond the top would make up for points lost elsewhere, which no marking allows."""
        # Checks count here, as they are evidence. An agreed mark does only where it stands alone.
        rows: Rows = slice(None)
        repeats = (item.role == Role.AGREED) | ((item.doubt == Doubt.COPIED) & ~item.counted)
        if repeats.any():
            rows = ~repeats | (item.on_same_essay(~repeats) == 0)
        examinee, examinees = item.examinee[rows], len(yardstick.sitting.examinees)
        k = np.maximum(count_by(examinee, examinees), 1)

        def mean(values: Floats | Mask) -> Floats:
            return sum_by(examinee, values[rows], examinees) / k

        fit = yardstick.fits.get(item.name)
        beyond, variance = headroom(item) if alone else (0.0, 0.0)
        held_at_top = item.crowded_at_top and not alone
        held_at_floor = not variance and crowded_at_floor(item, inconsistency)
        is_held = held_at_top & (item.score == item.best)
        is_held |= held_at_floor & (item.score == item.worst)
        if fit:
            # The fitted leniency is an average over all marks, and an end hides part of it.
            shown = 1 - _HIDDEN_LENIENCY * is_held
            scores = mean(item.score - fit.bias(item) * item.independent * shown / shown.mean())
            doubt = mean(fit.doubt(item)) / k
            if held_at_top:  # the error as it is seen, and not as it would be with no top
                inconsistency = float(np.fmin(inconsistency, fit.variances.inconsistency))
        else:
            scores, doubt = mean(item.score), yardstick.unfitted_leniency.get(item.name, 0.0) / k
        at_top = mean(item.score == item.best) if variance else np.zeros(examinees)
        answered = np.zeros(examinees, dtype=bool)
        answered[item.examinee[~item.blank | held_at_floor]] = True
        error_ratio: Floats | float = 1.0
        if is_held.any():
            left = 1 - _HIDDEN_ERROR * mean(is_held)
            error_ratio = left / np.mean(left, where=answered)
        scores, hidden = scores + beyond * at_top, variance * at_top**2
        return cls(inconsistency, answered, scores, k, doubt, hidden, error_ratio, held_at_floor)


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
