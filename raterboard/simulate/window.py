"""A window of marking, day by day, in which some raters go wrong on a known day."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from raterboard.core.arrays import Floats, Ints

FIRST_DAY = pd.Timestamp("2026-06-01")


@dataclass(frozen=True)
class Lapse:
    """From day `since` to day `until`, counting from 1, a rater's marks move and stray more."""

    since: int
    shift: float = 0.0  # in points
    error: float = 1.0  # a multiple of the usual one
    until: int = 10**6


@dataclass(frozen=True)
class Window:
    """Counts are for one rater on one day, and spreads are standard deviations in points."""

    raters: int = 40
    days: int = 10
    scripts: int = 54
    seeds: int = 6
    checks: int = 0  # of the rater's scripts, marked blind on the same day by another
    checkers: Literal["anyone", "neighbours", "partner", "senior"] = "anyone"
    top: int = 9
    mean: float = 4.5
    true_sd: float = 2**0.5
    error_sd: float = 0.8**0.5  # before rounding to whole marks
    leniency_sd: float = 0.2
    school: int = 60  # scripts
    school_sd: float = 0.7  # part of `true_sd`
    by_school: bool = False
    objective: bool = False
    lapses: Mapping[int, Lapse] = field(default_factory=dict)  # by the rater's number, from 0


def rater_name(number: int) -> str:
    return f"R{number + 1:04}"


def simulate_window(plan: Window, seed: int) -> pd.DataFrame:
    """The ratings in the plain form. Every rater marks the same seeds, which are new each day."""
    rng = np.random.default_rng(seed)
    shape = plan.raters + 1, plan.days  # the last is the senior, who only checks
    level = np.broadcast_to(rng.normal(0, plan.leniency_sd, (shape[0], 1)), shape).copy()
    error = np.full(shape, float(plan.error_sd))
    for number, lapse in plan.lapses.items():
        level[number, lapse.since - 1 : lapse.until] += lapse.shift
        error[number, lapse.since - 1 : lapse.until] *= lapse.error
    names = pd.Index([rater_name(number) for number in range(shape[0])])

    def marks(ids: pd.Index, true: Floats, rater: Ints, day: Ints, role: str) -> pd.DataFrame:
        noise = rng.normal(0, error[rater, day])
        score = np.clip(np.rint(true + level[rater, day] + noise), 0, plan.top)
        date = FIRST_DAY + pd.to_timedelta(day, unit="D")
        return pd.DataFrame(
            {"examinee": ids, "rater": names[rater], "score": score, "role": role, "date": date}
        )

    rater, day, nth = np.indices((plan.raters, plan.days, plan.scripts)).reshape(3, -1)
    school, true, objective = _examinees(plan, len(rater), rng)
    ids = _numbered("E", np.arange(len(rater)), 6)
    live = marks(ids, true, rater, day, "operational").assign(centre=_numbered("C", school, 4))
    if plan.objective:
        live["objective"] = objective
    rows = np.flatnonzero(nth < plan.checks)
    checks = marks(ids[rows], true[rows], _checkers(plan, rater[rows], rng), day[rows], "check")

    rater, day, nth = np.indices((plan.raters, plan.days, plan.seeds)).reshape(3, -1)
    script = day * plan.seeds + nth
    true = rng.normal(plan.mean, plan.true_sd, plan.days * plan.seeds)
    definitive = np.clip(np.rint(true), 0, plan.top)
    seed_ids = _numbered("SEED", np.arange(len(definitive)), 3)
    seeds = marks(seed_ids[script], true[script], rater, day, "seed")
    standard = {"examinee": seed_ids, "rater": "", "score": definitive, "role": "definitive"}
    tables = [live, checks, seeds, pd.DataFrame(standard).assign(date=FIRST_DAY)]
    return pd.concat([table for table in tables if len(table)], ignore_index=True)


def _examinees(plan: Window, count: int, rng: np.random.Generator) -> tuple[Ints, Floats, Floats]:
    """Each one's school, true score and objective score, in the order in which they are dealt."""
    school = np.arange(count) // plan.school
    if not plan.by_school:
        school = rng.permutation(school)
    ability = rng.normal(0, plan.school_sd, school.max() + 1)[school]
    ability += rng.normal(0, np.sqrt(plan.true_sd**2 - plan.school_sd**2), count)
    # Some schools are better at the objective section than at essays, and some worse.
    knack = rng.normal(0, 0.2, school.max() + 1)[school] + rng.normal(0, 0.7, count)
    objective = np.clip(np.rint(30 + 6 * (ability / plan.true_sd + knack)), 0, 60)
    return school, plan.mean + ability, objective


def _checkers(plan: Window, rater: Ints, rng: np.random.Generator) -> Ints:
    if plan.checkers == "senior":
        return np.full(len(rater), plan.raters)
    if plan.checkers == "partner":
        return rater ^ 1
    reach = plan.raters if plan.checkers == "anyone" else 3
    return (rater + rng.integers(1, reach, len(rater))) % plan.raters


def _numbered(prefix: str, numbers: Ints, digits: int) -> pd.Index:
    return prefix + pd.Index(numbers + 1).astype("str").str.zfill(digits)
