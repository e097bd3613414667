"""Each examinee's true composite as a distribution, and the chance that a grade is wrong."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from raterboard.arrays import Floats, count_by, mean_by, ratio
from raterboard.evidence import Evidence
from raterboard.evidence.joint import JointFit
from raterboard.grading.results import Grader, Results
from raterboard.review.errors import ScoreErrors

LEAST_EXAMINEES = 20


@dataclass(frozen=True, eq=False)
class TrueComposites:
    """What endless marking by average raters would give. NaN for an examinee with no composite."""

    mean: Floats
    sd: Floats

    def risk(self, results: Results, grader: Grader) -> Floats:
        """The probability that each of these grades is not the true composite's."""
        rules = grader.exam.grades
        assert rules is not None
        cuts = np.array([float(cut) for cut in grader.operational.cuts])
        if unit := float(rules.round_to or 0):
            cuts = (np.ceil(cuts / unit - 1e-9) - 0.5) * unit
        edges = np.concatenate([[-np.inf], cuts, [np.inf]])
        grade, sd = np.maximum(results.grade, 0), np.maximum(self.sd, 1e-6)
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
    exact, marked, noise, doubt = np.zeros((4, examinees))
    for part in grader.parts:
        weight, item = float(part.weight), part.item
        inconsistency = evidence.inconsistency(item) if item else None
        if item is None or inconsistency is None:
            if item and item.adjust and weight:
                return None
            exact += weight * np.nan_to_num(part.scores)
            continue
        # Checks count here, as they are evidence. A final mark stands for all the essay's marks.
        settled = item.on_same_essay(~item.independent) > 0
        rows = np.where(settled, item.counted, item.independent)
        leniency, unsure = np.zeros((2, len(item.score)))
        if isinstance(fit := evidence.trusted[item.name], JointFit):
            leniency = np.nan_to_num(fit.leniency)[item.rater] * ~settled
            unsure = np.nan_to_num(fit.error_variance, nan=fit.variances.leniency)[item.rater]
        scale = weight * part.multiple * (part.count > 0)
        k = np.maximum(count_by(item.examinee, examinees), 1)
        scores = mean_by(item.examinee[rows], (item.score - leniency)[rows], examinees)
        marked += scale * np.nan_to_num(scores)
        noise += scale**2 * inconsistency / k
        doubt += scale**2 * np.nan_to_num(mean_by(item.examinee, unsure, examinees)) / k

    w = grader.item_weights
    alone = w**2 @ errors.inconsistency.diagonal()
    noise = noise * ratio(w @ errors.inconsistency @ w, alone, otherwise=1.0) + doubt

    objective = evidence.sitting.objective
    predictors = [np.ones(examinees), exact]
    if objective is not None:
        predictors += [np.nan_to_num(objective), np.isnan(objective) * 1.0]
    X = np.column_stack(predictors)
    expected = X @ np.linalg.lstsq(X[complete], marked[complete])[0]
    spread = max(float(np.mean(((marked - expected) ** 2 - noise)[complete])), 0.0)
    trust = ratio(spread, spread + noise, otherwise=1.0)
    mean = exact + expected + trust * (marked - expected)
    return TrueComposites(np.where(complete, mean, np.nan), np.sqrt(trust * noise))
