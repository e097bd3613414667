"""Each examinee's true composite as a distribution, and the chance that a grade is wrong."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from raterboard.arrays import Floats, Ints, count_by, ratio, sum_by
from raterboard.evidence import Evidence
from raterboard.evidence.joint import JointFit
from raterboard.grading.results import Grader
from raterboard.review.errors import ScoreErrors
from raterboard.sitting import Role

LEAST_EXAMINEES = 20


@dataclass(frozen=True, eq=False)
class TrueComposites:
    """What endless marking by average raters would give. NaN for an examinee with no composite."""

    mean: Floats
    sd: Floats

    def risk(self, grade: Ints, grader: Grader) -> Floats:
        """The probability that each of these grades is not the true composite's."""
        rules = grader.exam.grades
        assert rules is not None
        cuts = np.array([float(cut) for cut in grader.operational.cuts])
        if unit := float(rules.round_to or 0):
            cuts = (np.ceil(cuts / unit - 1e-9) - 0.5) * unit
        edges = np.concatenate([[-np.inf], cuts, [np.inf]])
        grade, sd = np.maximum(grade, 0), np.maximum(self.sd, 1e-6)
        below, above = ((edges[grade + side] - 1e-5 - self.mean) / sd for side in (0, 1))
        return np.asarray(ndtr(below) + ndtr(-above))


def true_composites(
    evidence: Evidence, grader: Grader, errors: ScoreErrors
) -> TrueComposites | None:
    """None if some marked item's inconsistency is unknown, or the examinees are too few."""
    complete = grader.operational.composites.complete
    examinees = len(complete)
    if complete.sum() < LEAST_EXAMINEES:
        return None
    exact, marked, noise, doubt, on_offer = np.zeros((5, examinees))
    for part, counts in zip(grader.parts, grader.operational.counting, strict=True):
        weight, item = float(part.weight), part.item
        inconsistency = evidence.inconsistency(item) if item else None
        if item is None or inconsistency is None:
            if item and item.adjust and weight:
                return None
            exact += weight * np.nan_to_num(part.scores) * counts
            continue
        # Checks count here, as they are evidence. An agreed mark does only where it stands alone.
        rows = (item.role != Role.AGREED) | (item.on_same_essay(item.role != Role.AGREED) == 0)
        bias, unsure = np.zeros((2, len(item.score)))
        if isinstance(fit := evidence.trusted[item.name], JointFit):
            bias, unsure = fit.bias * item.independent, fit.doubt
        examinee, answered = (
            item.examinee[rows],
            count_by(item.examinee[~item.blank], examinees) > 0,
        )
        k = np.maximum(count_by(examinee, examinees), 1)
        scale = weight * part.multiple * (counts & answered)
        marked += scale * sum_by(examinee, (item.score - bias)[rows], examinees) / k
        noise += scale**2 * inconsistency / k
        doubt += scale**2 * sum_by(examinee, unsure[rows], examinees) / k**2
        on_offer += scale * (item.high - item.low)

    w = grader.item_weights
    alone = w**2 @ errors.inconsistency.diagonal()
    noise = noise * ratio(w @ errors.inconsistency @ w, alone, otherwise=1.0) + doubt

    objective = evidence.sitting.objective
    predictors = [np.ones(examinees), exact, on_offer]
    if objective is not None:
        predictors += [np.nan_to_num(objective), np.isnan(objective) * 1.0]
    X = np.column_stack(predictors)
    expected = X @ np.linalg.lstsq(X[complete], marked[complete])[0]
    spread = max(float(np.mean(((marked - expected) ** 2 - noise)[complete])), 0.0)
    trust = ratio(spread, spread + noise, otherwise=1.0)
    mean = exact + expected + trust * (marked - expected)
    return TrueComposites(np.where(complete, mean, np.nan), np.sqrt(trust * noise))
