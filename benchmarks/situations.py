"""Simulated sittings in which something that the joint model assumes is false."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from raterboard.core.arrays import Floats, Ints

Sample = Literal["random", "everyone", "fails", "borderlines", "appeals", "first days", "none"]
DAYS = 20


@dataclass(frozen=True)
class Situation:
    """One essay, dealt at random. Marks, spreads and shifts are in points."""

    title: str
    examinees: int = 2_000
    raters: int = 20
    top: int = 40
    mean: float = 22
    ability_sd: float = 6.5
    error_sd: float = 2.7
    leniency_sd: float = 0
    cuts: tuple[float, ...] = (14.5, 19.5, 24.5, 29.5)
    second: Sample = "random"  # the essays that get a second mark; a tenth, unless it says
    role: str = "check"  # of the second marks; "" for no roles in the file
    seniors: bool = False  # two fair raters, who mark nothing else, give the second marks
    slips: float = 0  # the share of marks that lose their last digit
    copied: float = 0  # the share of second marks, or of seed marks, that are copies
    drift_sd: float = 0  # of a rater's leniency on the first day, which turns round by the last
    far_out: float = 0  # the leniency of rater R00
    panel_gap: float = 0  # the raters are in two unlinked panels, and one marks this much higher
    seeds: int = 0  # for each rater
    on_guard_sd: float = 0  # of a leniency that a rater shows on seeds alone
    declared: bool = False  # the settings say that scripts were dealt at random


@dataclass(frozen=True, eq=False)
class Known:
    ratings: pd.DataFrame
    exam: dict[str, Any]
    true_grade: pd.Series  # by examinee: that of error-free marking by the average rater
    leniency: pd.Series  # by rater, about the average of all but a far-out one
    slips: set[tuple[str, str]]  # examinee and rater


def simulate(plan: Situation, seed: int) -> Known:
    """Sittings that differ only in their slips have the same marks otherwise."""
    rng = np.random.default_rng(seed)
    n, raters = plan.examinees, plan.raters
    true = rng.normal(plan.mean, plan.ability_sd, n)
    leniency = rng.normal(0, 1, raters) * plan.leniency_sd
    leniency[0] = plan.far_out or leniency[0]
    leniency[raters // 2 :] += plan.panel_gap
    level = leniency[1:].mean() if plan.far_out and raters > 2 else leniency.mean()
    leniency = np.append(leniency, [level, level])
    drift = np.append(rng.normal(0, 1, raters) * plan.drift_sd, [0, 0])

    def mark(worth: Floats, rater: Ints, day: Ints) -> Floats:
        effect = leniency[rater] + drift[rater] * (1 - 2 * day / (DAYS - 1))
        noisy = worth + effect + rng.normal(0, plan.error_sd, len(worth))
        return np.asarray(np.clip(np.rint(noisy), 0, plan.top))

    first, day = rng.permutation(n) % raters, rng.integers(DAYS, size=n)
    score = mark(true, first, day)
    again = _marked_again(plan, true, score, day, rng)
    panel = raters // 2 if plan.panel_gap else raters
    onward = first[again] + rng.integers(1, panel, len(again))
    second = first[again] // panel * panel + onward % panel
    if plan.seniors:
        second = raters + rng.integers(2, size=len(again))
    copies = rng.random(len(again)) < plan.copied
    second_score = np.where(copies, score[again], mark(true[again], second, day[again]))

    ids = "E" + pd.Index(np.arange(n)).astype("str").str.zfill(5)
    names = pd.Index([f"R{j:02}" for j in range(raters + 2)])
    essay = np.append(np.arange(n), again)
    ratings = pd.DataFrame(
        {
            "examinee": ids[essay],
            "rater": names[np.append(first, second)],
            "score": np.append(score, second_score),
            "role": np.repeat(["operational", plan.role], [n, len(again)]),
            "date": pd.Timestamp("2026-06-01") + pd.to_timedelta(day[essay], unit="D"),
        }
    )
    if plan.seeds:
        standard = np.rint(rng.normal(plan.mean, plan.ability_sd / 2, plan.seeds))
        rater, script = np.divmod(np.arange(raters * plan.seeds), plan.seeds)
        on_guard = rng.normal(0, 1, raters) * plan.on_guard_sd
        given = mark(standard[script] + on_guard[rater], rater, script * DAYS // plan.seeds)
        given = np.where(rng.random(len(given)) < plan.copied, standard[script], given)
        seeds = {"examinee": script, "rater": names[rater], "score": given, "role": "seed"}
        ratings = pd.concat([ratings, pd.DataFrame(seeds)], ignore_index=True)
    slipped = (rng.random(len(ratings)) < plan.slips) & (ratings["score"] >= 10)
    ratings.loc[slipped, "score"] //= 10

    unused = [*([] if plan.role else ["role"]), *([] if plan.drift_sd else ["date"])]
    exam = {
        "allocation": "random" if plan.declared else "unknown",
        "combine": "mean",
        "items": {"essay": {"max": plan.top}},
        "grades": {"labels": list(range(len(plan.cuts) + 1)), "cuts": list(plan.cuts)},
    }
    return Known(
        ratings.drop(columns=unused),
        exam,
        pd.Series(np.searchsorted(plan.cuts, true + level, "right"), ids),
        pd.Series(leniency - level, names),
        set(zip(ratings["examinee"][slipped], ratings["rater"][slipped], strict=True)),
    )


def _marked_again(
    plan: Situation, true: Floats, score: Floats, day: Ints, rng: np.random.Generator
) -> Ints:
    luck = rng.random(len(true))
    chosen = {
        "random": luck < 0.1,
        "everyone": luck < 1,
        "fails": score < plan.cuts[0],
        "borderlines": np.isin(score, np.floor(plan.cuts)),
        "appeals": luck < 0.4 * (true - score > plan.error_sd) + 0.04,
        "first days": day < DAYS // 10,
        "none": luck < 0,
    }
    return np.flatnonzero(chosen[plan.second])
