"""Examinees in groups, and raters of whom one may treat a group differently."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from raterboard.core.arrays import Ints
from raterboard.simulate.window import FIRST_DAY, rater_name

COLUMN, GROUP, REST = "First language", "Other", "English"
_NARROW, _ERRATIC, _LENIENT, _DRIFTING = 1, 2, 3, 4
_DAYS = 10


@dataclass(frozen=True)
class Groups:
    """Every script is marked twice. Sizes are in points, or else in error deviations."""

    raters: int = 16
    scripts: int = 130  # that each rater reads, on average, as first or second marker
    share: float = 40 / 130  # of the examinees who are in GROUP
    uneven: int = 0  # the rater's number, from 0
    bias: float = -2.0  # of that rater, on GROUP, in error deviations
    weaker: float = 0.0  # GROUP, in standard deviations of the true scores
    partners: Literal["anyone", "neighbours", "leaders", "pairs"] = "anyone"
    dealt_unevenly: bool = False  # GROUP goes mostly to some raters, and late in the marking
    odd_raters: bool = False  # a narrow, an erratic, a lenient and a drifting one, all of them even
    more_columns: bool = False  # of two groups and of five, which nobody treats differently
    criteria: int = 1  # whose errors have half of their variance in common
    top: int = 40
    mean: float = 22.0
    true_sd: float = 5.5
    error_sd: float = 2.0

    @property
    def uneven_rater(self) -> str:
        return rater_name(self.uneven)

    @property
    def exam(self) -> dict[str, Any]:
        items = {f"item {n + 1}": {"max": self.top} for n in range(self.criteria)}
        return {"items": items, "groups": [COLUMN, *["Gender", "Region"] * self.more_columns]}


def simulate_groups(plan: Groups, seed: int) -> pd.DataFrame:
    """The ratings in the plain form, with the examinees' columns beside them."""
    rng = np.random.default_rng(seed)
    count = plan.raters * plan.scripts // 2
    rater = _raters(plan, count, rng)
    day = rng.integers(0, _DAYS, count)
    chance = np.full(count, plan.share)
    if plan.dealt_unevenly:
        chance *= np.where(rater[0] % 2, 1.7, 0.3) * np.where(day < _DAYS / 2, 0.5, 1.5)
    member = rng.random(count) < chance
    ability = plan.true_sd * (rng.normal(0, 1, count) - plan.weaker * (member - plan.share))

    level, slope, error = rng.normal(0, 0.4, plan.raters), *np.ones((2, plan.raters))
    drift = np.zeros(plan.raters)
    if plan.odd_raters:
        slope[_NARROW], error[_NARROW], error[_ERRATIC] = 0.6, 0.8, 2
        level[_LENIENT], drift[_DRIFTING] = 2, 3
    shift = level[rater] + drift[rater] * (day / _DAYS - 0.5)
    shift += plan.bias * (rater == plan.uneven) * member
    details = {
        COLUMN: np.where(member, GROUP, REST),
        "Gender": rng.choice(["F", "M"], count),
        "Region": rng.choice(["North", "South", "East", "West", "Islands"], count),
    }
    who = pd.DataFrame({"examinee": "E" + pd.Index(np.arange(count)).astype("str"), **details})
    who = pd.concat([who, who], ignore_index=True).assign(
        rater=pd.Index(map(rater_name, range(plan.raters))).take(rater.ravel()),
        date=FIRST_DAY + pd.to_timedelta(np.tile(day, 2), unit="D"),
    )
    halo, tables = rng.normal(0, 1, rater.shape), []
    for item in plan.exam["items"]:
        noise = error[rater] * (halo + rng.normal(0, 1, rater.shape)) / np.sqrt(2)
        score = plan.mean + slope[rater] * ability + plan.error_sd * (shift + noise)
        tables.append(who.assign(item=item, score=np.clip(np.rint(score), 0, plan.top).ravel()))
    return pd.concat(tables, ignore_index=True)


def _raters(plan: Groups, count: int, rng: np.random.Generator) -> Ints:
    """Each script's first and second rater. The last two are the leaders, if there are any."""
    if plan.partners == "leaders":
        first = np.arange(count) % (plan.raters - 2)
        return np.array([first, plan.raters - 1 - first % 2])
    first = np.arange(count) % plan.raters
    if plan.partners == "pairs":
        return np.array([first, first ^ 1])
    reach = plan.raters if plan.partners == "anyone" else 2
    return np.array([first, (first + rng.integers(1, reach, count)) % plan.raters])
