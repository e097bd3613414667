"""Each examinee's true composite as a distribution, and the chance that a grade is wrong."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from raterboard.core.arrays import Floats, Ints, Mask, Rows, count_by, ratio, sum_by
from raterboard.core.caches import cached_property
from raterboard.core.sitting import Item, Role
from raterboard.grading.cuts import Grades
from raterboard.grading.results import Grader
from raterboard.models.joint.results import JointFit
from raterboard.models.yardstick import Yardstick
from raterboard.verdict.errors import ScoreErrors

LEAST_EXAMINEES = 20


@dataclass(frozen=True, eq=False)
class TrueComposites:
    """What endless marking by average raters would give. NaN for an examinee with no composite."""

    mean: Floats
    sd: Floats
    grader: Grader

    def risk(self, grade: Grades) -> Floats:
        """The probability that each of these grades is not the true composite's."""
        moved = np.flatnonzero(grade != self.grader.operational.grade)
        risk = self._risk_as_marked.copy()
        risk[moved] = self._risk(grade, moved)
        return risk

    @cached_property
    def _risk_as_marked(self) -> Floats:
        return self._risk(self.grader.operational.grade, slice(None))

    def _risk(self, grade: Grades, rows: Rows) -> Floats:
        rules = self.grader.exam.grades
        assert rules is not None
        cuts = np.array([float(cut) for cut in self.grader.operational.cuts])
        if unit := float(rules.round_to or 0):
            cuts = (np.ceil(cuts / unit - 1e-9) - 0.5) * unit
        edges = np.concatenate([[-np.inf], cuts, [np.inf]]) - 1e-5
        grade, mean, sd = (
            np.maximum(grade[rows], 0),
            self.mean[rows],
            np.maximum(self.sd[rows], 1e-6),
        )
        return np.asarray(ndtr((edges[grade] - mean) / sd) + ndtr((mean - edges[grade + 1]) / sd))


def true_composites(
    yardstick: Yardstick, grader: Grader, errors: ScoreErrors
) -> TrueComposites | None:
    """None if some marked item's inconsistency is unknown, or the examinees are too few."""
    complete = grader.operational.composites.complete
    examinees = len(complete)
    if complete.sum() < LEAST_EXAMINEES:
        return None
    exact, marked, noise, doubt, on_offer = np.zeros((5, examinees))
    for part, counts in zip(grader.parts, grader.operational.counting, strict=True):
        weight, item = float(part.weight), part.item
        inconsistency = yardstick.inconsistency.get(item.name) if item else None
        if item is None or inconsistency is None:
            if item and item.adjust and weight:
                return None
            exact += weight * np.nan_to_num(part.scores) * counts
            continue
        mean, unsure, k = _unbiased_means(item, yardstick.fits.get(item.name), examinees)
        answered = np.zeros(examinees, dtype=bool)
        answered[item.examinee[~item.blank]] = True
        scale = weight * part.multiple * (counts & answered)
        marked += scale * mean
        noise += scale**2 * inconsistency / k
        doubt += scale**2 * unsure
        on_offer += scale * (item.high - item.low)

    w = grader.item_weights
    alone = w**2 @ errors.inconsistency.diagonal()
    noise = noise * ratio(w @ errors.inconsistency @ w, alone, otherwise=1.0) + doubt

    objective = yardstick.sitting.objective
    predictors = [exact, on_offer]
    if objective is not None:
        predictors += [np.nan_to_num(objective), np.isnan(objective) * 1.0]
    expected = _regressed(marked, predictors, complete)
    surprise = marked - expected
    spread = max(float(np.mean(surprise**2 - noise, where=complete)), 0.0)
    trust = ratio(spread, spread + noise, otherwise=1.0)
    mean = exact + expected + trust * surprise
    return TrueComposites(np.where(complete, mean, np.nan), np.sqrt(trust * noise), grader)


def _unbiased_means(
    item: Item, fit: JointFit | None, examinees: int
) -> tuple[Floats, Floats, Ints]:
    """Each essay's mean less leniency, the variance of that leniency, and its ratings (or 1)."""
    # Checks count here, as they are evidence. An agreed mark does only where it stands alone.
    rows: Rows = slice(None)
    if (agreed := item.role == Role.AGREED).any():
        rows = ~agreed | (item.on_same_essay(~agreed) == 0)
    examinee = item.examinee[rows]
    k = np.maximum(count_by(examinee, examinees), 1)
    if fit is None:
        return sum_by(examinee, item.score[rows], examinees) / k, np.zeros(examinees), k
    total = sum_by(examinee, (item.score - fit.bias * item.independent)[rows], examinees)
    return total / k, sum_by(examinee, fit.doubt[rows], examinees) / k**2, k


def _regressed(y: Floats, predictors: list[Floats], among: Mask) -> Floats:
    """Fitted values by least squares, with a constant. Most predictors are constant themselves."""
    varying = [x for x in predictors if np.any(x != x[np.argmax(among)], where=among)]
    if not varying:
        return np.full(len(y), np.mean(y, where=among))
    X = np.array([np.ones(len(y)), *varying])
    return np.asarray(np.linalg.lstsq(X[:, among].T, y[among])[0] @ X)
