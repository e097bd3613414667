"""A rubric whose raters' faults are known: each script is scored on every criterion at once."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from raterboard.core.arrays import Floats, Ints, mean_by

TOP = 5
_READINGS = 7_200


@dataclass(frozen=True)
class RubricPlan:
    """Each script has two raters. Rater "R00" has the three habits that are listed last."""

    raters: int = 12
    scripts: int = 360
    criteria: int = 4
    weights: tuple[float, ...] = (1,)  # of the criteria, in turn
    own_sd: float = 0.5  # of a script's true strength on one criterion, about its general level
    error_sd: float = 0.4
    leniency_sd: float = 0.3
    halo: float = 0.0  # the share of the way that each score moves to the reading's mean
    stretch: float = 1.0  # of every score about the middle of the scale
    error_times: float = 1.0

    @property
    def exam(self) -> dict[str, object]:
        weights = enumerate(np.resize(self.weights, self.criteria).tolist(), 1)
        return {"items": {f"C{n}": {"max": TOP, "weight": weight} for n, weight in weights}}


def simulate_rubric(plan: RubricPlan, seed: int) -> tuple[pd.DataFrame, "pd.Series[float]"]:
    """The marks, and each rater's true leniency on a script's composite."""
    rng, size = np.random.default_rng(seed), (plan.scripts, plan.criteria)
    true = rng.normal(TOP / 2, 0.9, (plan.scripts, 1)) + rng.normal(0, plan.own_sd, size)
    true += np.linspace(-0.3, 0.3, plan.criteria)
    first = np.arange(plan.scripts) % plan.raters
    second = (first + rng.integers(1, plan.raters, plan.scripts)) % plan.raters
    script, rater = np.tile(np.arange(plan.scripts), 2), np.append(first, second)
    leniency = rng.normal(0, plan.leniency_sd, (plan.raters, 1))
    leniency = leniency + rng.normal(0, plan.leniency_sd / 2, (plan.raters, plan.criteria))

    def scores(script: Ints, rater: Ints) -> Floats:
        is_odd = (rater == 0)[:, None]
        error = rng.normal(0, plan.error_sd, (len(rater), plan.criteria))
        error += rng.normal(0, plan.error_sd / 2, (len(rater), 1))
        seen = true[script] + leniency[rater] + error * np.where(is_odd, plan.error_times, 1)
        seen += is_odd * plan.halo * (seen.mean(axis=1, keepdims=True) - seen)
        seen += is_odd * (plan.stretch - 1) * (seen - TOP / 2)
        return np.asarray(seen.round().clip(0, TOP))

    names = np.array([f"R{n:02}" for n in range(plan.raters)])
    marks = {
        "examinee": np.repeat(script, plan.criteria),
        "item": np.tile([f"C{n + 1}" for n in range(plan.criteria)], len(rater)),
        "rater": np.repeat(names[rater], plan.criteria),
        "score": scores(script, rater).ravel(),
    }
    # Rounding and the scale's ends change a leniency, so the truth is what many readings give.
    rater, script = np.divmod(np.arange(plan.raters * _READINGS), _READINGS)
    weights = np.resize(plan.weights, plan.criteria)
    total = mean_by(rater, scores(script % plan.scripts, rater) @ weights)
    return pd.DataFrame(marks), pd.Series(total - total.mean(), names)
