"""A double-marked sitting in which some raters have a known fault."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

Partners = Literal["anyone", "neighbours"]
_TOP, _MEAN, _TRUE_VARIANCE, _ERROR_VARIANCE, _DAYS = 9, 4.5, 2.0, 0.8, 10
EXAM = {"name": "Planted faults (simulated)", "items": {"essay": {"max": _TOP}}}
# Leniency, the multiples of the true score's distance from the mean and of the error, and drift.
_SOUND = (0.0, 1.0, 1.0, 0.0)
FAULTS = {
    "lenient": (1.0, 1.0, 1.0, 0.0),
    "severe": (-1.0, 1.0, 1.0, 0.0),
    "erratic": (0.0, 1.0, 2.0, 0.0),
    "narrow": (0.0, 0.5, 1.0, 0.0),
    "narrow, error too": (0.0, 0.5, 0.5, 0.0),
    "drift": (0.0, 1.0, 1.0, 2.0),
}


def double_marking(
    seed: int,
    faults: Sequence[str] = tuple(FAULTS),
    raters: int = 40,
    essays_each: int = 250,
    by_ability: bool = False,
    partners: Partners = "anyone",
    leniency_sd: float = 0.0,
) -> tuple[pd.DataFrame, pd.Series]:
    """The ratings, and each rater's fault: "" for a sound rater."""
    rng = np.random.default_rng(seed)
    fault = rng.permutation([*faults, *[""] * (raters - len(faults))])
    leniency, stretch, error, drift = np.array([FAULTS.get(f, _SOUND) for f in fault]).T
    leniency = leniency + (fault == "") * rng.normal(0, leniency_sd, raters)

    essays = raters * essays_each // 2
    true = rng.normal(0, _TRUE_VARIANCE**0.5, essays)
    if by_ability:
        true = true[np.argsort(true + rng.normal(0, 0.7, essays))]
    first = np.arange(essays) * raters // essays
    second = (first + rng.integers(1, raters if partners == "anyone" else 3, essays)) % raters
    rater, essay = np.append(first, second), np.tile(np.arange(essays), 2)
    day = rng.integers(0, _DAYS, len(rater))
    # Rounding to whole marks adds 1/12 to the variance.
    noise_sd = np.sqrt(_ERROR_VARIANCE * error**2 - 1 / 12)
    score = _MEAN + leniency[rater] + stretch[rater] * true[essay] + rng.normal(0, noise_sd[rater])
    score += drift[rater] * (day / (_DAYS - 1) - 0.5)
    names = pd.Index([f"R{number:04}" for number in range(1, raters + 1)])
    ratings = {
        "examinee": "E" + pd.Index(essay + 1).astype("str").str.zfill(6),
        "rater": names[rater],
        "score": np.clip(np.rint(score), 0, _TOP).astype(int),
        "date": pd.Timestamp("2026-06-08") + pd.to_timedelta(day, unit="D"),
    }
    return pd.DataFrame(ratings), pd.Series(fault, names)
