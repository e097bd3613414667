"""Essays marked by teams of two, with each team's size and means given."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from raterboard.core.arrays import Floats

_TOP, _STEP = 10, 0.5


@dataclass(frozen=True)
class TeamPlan:
    essays: int
    first: str
    first_mean: float
    second: str
    second_mean: float


def simulate_teams(
    teams: Sequence[TeamPlan], true_sd: float, phi: float, unanswered: int, seed: int
) -> pd.DataFrame:
    """Half marks out of 10. Both raters give 0 to the `unanswered` essays, which are extra."""
    rng = np.random.default_rng(seed)
    sizes = np.array([team.essays for team in teams])
    tables, start = [], 0
    for team, blank in zip(teams, rng.multinomial(unanswered, sizes / sizes.sum()), strict=True):
        true = rng.normal(0, true_sd, team.essays)
        for rater, mean in ((team.first, team.first_mean), (team.second, team.second_mean)):
            noise = rng.normal(0, (phi / 2 - _STEP**2 / 12) ** 0.5, team.essays)
            scores = np.append(_with_mean(true + noise, mean), np.zeros(blank))
            essay = start + np.arange(len(scores))
            tables.append(pd.DataFrame({"rater": rater, "score": scores}, index=essay))
        start += team.essays + blank
    ratings = pd.concat(tables).sort_index(kind="stable")
    ratings.insert(0, "examinee", "E" + (ratings.index + 1).astype("str").str.zfill(3))
    return ratings.reset_index(drop=True)


def _with_mean(deviations: Floats, mean: float) -> Floats:
    """Marks on the scale, shifted until their total is the nearest possible to the mean's."""
    low, high = -float(_TOP), 2.0 * _TOP
    wanted = round(mean * len(deviations) / _STEP)
    while True:
        shift = (low + high) / 2
        steps = np.clip(np.rint((deviations + shift) / _STEP), 1, _TOP / _STEP)
        if steps.sum() == wanted:
            return np.asarray(steps * _STEP)
        low, high = (shift, high) if steps.sum() < wanted else (low, shift)
