"""A sitting like the AP's: each essay marked once, and a random sample marked again."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import betaincinv, ndtr

from raterboard.core.arrays import Floats, Ints

Dealing = Literal["at random", "by centre", "by ability of centre"]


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
    dealing: Dealing = "at random"
    centre_size: int = 0  # 0 for no centres
    centre_share: float = 0.25  # of the variance of ability
    centre_writing_sd: float = 0.0  # points by which centres differ in their essays alone
    panels: int = 1  # groups of neighbouring raters who check only each other
    across_panels: int = 0  # checks that go to another panel all the same
    second_role: str = "check"
    fading: bool = False  # leniency is whole in mid-scale, and nothing at the ends


@dataclass(frozen=True, eq=False)
class Simulated:
    ratings: pd.DataFrame  # in the plain form
    leniency: dict[str, pd.Series]  # by item, then rater
    true_scores: pd.DataFrame  # examinees by items
    effects: pd.Series  # the rater's effect in each rating


def simulate(plan: Plan, seed: int) -> Simulated:
    rng = np.random.default_rng(seed)
    ids = pd.Index(np.arange(1, plan.examinees + 1)).astype("str")
    ids = "E" + ids.str.zfill(len(str(plan.examinees)))
    ability = rng.standard_normal(plan.examinees)
    centre = np.arange(plan.examinees) // (plan.centre_size or plan.examinees)
    level = np.zeros(centre.max() + 1)
    if plan.centre_size:
        level = rng.normal(0, plan.centre_share**0.5, len(level))
        ability = level[centre] + (1 - plan.centre_share) ** 0.5 * ability

    def standing() -> Floats:
        own = rng.standard_normal(plan.examinees)
        return np.asarray(plan.correlation**0.5 * ability + (1 - plan.correlation) ** 0.5 * own)

    tables, leniencies, true_scores = [], {}, {}
    for item in plan.items:
        true = _on_scale(standing(), item.mean, item.true_variance, item.top)
        writing = np.zeros(len(level))
        if plan.centre_writing_sd:
            writing = rng.normal(0, plan.centre_writing_sd, len(level))
        true = true_scores[item.name] = true + writing[centre]
        raters = pd.Index(list(item.workloads))
        leniency = rng.normal(0, item.leniency_variance**0.5, len(raters))
        leniencies[item.name] = pd.Series(leniency, raters)

        seen = (plan.correlation * item.true_variance) ** 0.5 * level + writing
        essay, rater = _deal(plan, item, _queue(plan.dealing, centre, seen, rng), rng)
        effect = leniency[rater]
        if plan.fading:
            effect = effect * np.clip(4 * true * (item.top - true) / item.top**2, 0, 1)[essay]
        # Rounding to whole marks adds 1/12 to the variance.
        noise = rng.normal(0, max(item.inconsistency_variance - 1 / 12, 0) ** 0.5, len(essay))
        table = {
            "examinee": ids[essay],
            "item": item.name,
            "rater": raters[rater],
            "score": np.clip(np.rint(true[essay] + effect + noise), 0, item.top).astype(int),
            "role": np.where(np.arange(len(essay)) < len(ids), "operational", plan.second_role),
            "effect": effect,
        }
        tables.append(pd.DataFrame(table, index=essay))
    ratings = pd.concat(tables).sort_index(kind="stable")
    if objective := plan.objective:
        scores = _on_scale(standing(), objective.mean, objective.sd**2, objective.top)
        ratings["objective"] = (np.rint(scores / objective.step) * objective.step)[ratings.index]
    if plan.centre_size:
        ratings["centre"] = "C" + pd.Index(centre[ratings.index] + 1).astype("str").str.zfill(3)
    ratings = ratings.reset_index(drop=True)
    effects = ratings.pop("effect")
    return Simulated(ratings, leniencies, pd.DataFrame(true_scores, ids), effects)


def _on_scale(standing: Floats, mean: float, variance: float, top: float) -> Floats:
    """Normal standings as scores of a beta distribution, which stays on the scale."""
    p = mean / top
    size = p * (1 - p) * top**2 / variance - 1
    return np.asarray(top * betaincinv(p * size, (1 - p) * size, ndtr(standing)))


def _queue(dealing: Dealing, centre: Ints, ability: Floats, rng: np.random.Generator) -> Ints:
    """Each script's place in the pile from which the raters take theirs in turn."""
    if dealing == "at random":
        return rng.permutation(len(centre))
    order = ability if dealing == "by ability of centre" else rng.random(len(ability))
    return np.argsort(np.argsort(order[centre], kind="stable"))


def _deal(plan: Plan, item: ItemPlan, queue: Ints, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """The essay and the rater of every rating: the first marks, then the second."""
    share = np.array(list(item.workloads.values())) / sum(item.workloads.values())
    first = np.searchsorted(np.rint(np.cumsum(share) * len(queue)), queue, side="right")
    checked = rng.choice(len(queue), item.checked, replace=False)
    panel = np.arange(len(share)) * plan.panels // len(share)
    crosses = np.arange(item.checked) < plan.across_panels
    own = first[checked]
    second = own.copy()
    while (redraw := (second == own) | ((panel[second] != panel[own]) != crosses)).any():
        second[redraw] = rng.choice(len(share), redraw.sum(), p=share)
    return np.concatenate([np.arange(len(queue)), checked]), np.concatenate([first, second])


def as_csv(table: pd.DataFrame) -> bytes:
    return table.to_csv(index=False, float_format="%g", lineterminator="\n").encode()
