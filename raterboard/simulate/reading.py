"""A reading like the AP's: each essay marked once, and a random sample marked again."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import betaincinv, ndtr

from raterboard.arrays import Floats, Ints


@dataclass(frozen=True)
class ItemPlan:
    name: str
    workloads: dict[str, float]  # each rater's share of the essays, in any unit
    mean: float
    true_variance: float
    leniency_variance: float
    inconsistency_variance: float
    checked: int = 0  # essays given a check mark by another rater
    top: int = 9  # marks are whole, from 0


@dataclass(frozen=True)
class ObjectivePlan:
    mean: float
    sd: float
    top: float
    step: float = 0.25


@dataclass(frozen=True)
class Plan:
    examinees: int
    items: tuple[ItemPlan, ...]
    objective: ObjectivePlan | None = None
    correlation: float = 0.7  # between any two parts' true scores


@dataclass(frozen=True, eq=False)
class Simulated:
    ratings: pd.DataFrame  # in the plain form
    leniency: dict[str, pd.Series]  # by item, then rater
    true_scores: pd.DataFrame  # examinees by items


def simulate(plan: Plan, seed: int) -> Simulated:
    rng = np.random.default_rng(seed)
    ids = pd.Index(np.arange(1, plan.examinees + 1)).astype("str")
    ids = "E" + ids.str.zfill(len(str(plan.examinees)))
    ability = rng.standard_normal(plan.examinees)

    def standing() -> Floats:
        own = rng.standard_normal(plan.examinees)
        return np.asarray(plan.correlation**0.5 * ability + (1 - plan.correlation) ** 0.5 * own)

    tables, leniencies, true_scores = [], {}, {}
    for item in plan.items:
        true = true_scores[item.name] = _on_scale(
            standing(), item.mean, item.true_variance, item.top
        )
        raters = pd.Index(list(item.workloads))
        leniency = rng.normal(0, item.leniency_variance**0.5, len(raters))
        leniencies[item.name] = pd.Series(leniency, raters)
        essay, rater = _deal(item, plan.examinees, rng)
        # Rounding to whole marks adds 1/12 to the variance.
        noise = rng.normal(0, max(item.inconsistency_variance - 1 / 12, 0) ** 0.5, len(essay))
        score = np.clip(np.rint(true[essay] + leniency[rater] + noise), 0, item.top)
        table = {
            "examinee": ids[essay],
            "item": item.name,
            "rater": raters[rater],
            "score": score.astype(int),
            "role": np.where(np.arange(len(essay)) < plan.examinees, "operational", "check"),
        }
        tables.append(pd.DataFrame(table, index=essay))
    ratings = pd.concat(tables).sort_index(kind="stable")
    if objective := plan.objective:
        scores = _on_scale(standing(), objective.mean, objective.sd**2, objective.top)
        ratings["objective"] = (np.rint(scores / objective.step) * objective.step)[ratings.index]
    return Simulated(ratings.reset_index(drop=True), leniencies, pd.DataFrame(true_scores, ids))


def _on_scale(standing: Floats, mean: float, variance: float, top: float) -> Floats:
    """Normal standings as scores of a beta distribution, which stays on the scale."""
    p = mean / top
    size = p * (1 - p) * top**2 / variance - 1
    return np.asarray(top * betaincinv(p * size, (1 - p) * size, ndtr(standing)))


def _deal(item: ItemPlan, examinees: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """The essay and the rater of every rating: the operational ones, then the checks."""
    share = np.array(list(item.workloads.values())) / sum(item.workloads.values())
    bounds = np.rint(np.cumsum(share) * examinees)
    first = np.searchsorted(bounds, rng.permutation(examinees), side="right")
    checked = rng.choice(examinees, item.checked, replace=False)
    second = first[checked]
    while (same := second == first[checked]).any():
        second[same] = rng.choice(len(share), same.sum(), p=share)
    return np.concatenate([np.arange(examinees), checked]), np.concatenate([first, second])
