"""Simulated ratings that follow the many-facet Rasch model."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from raterboard.core.arrays import Floats


def rasch_ratings(
    rng: np.random.Generator,
    examinees: int,
    severity: Floats,
    thresholds: ArrayLike,
    marked_by: int = 2,
    ability_sd: float = 1.5,
) -> pd.DataFrame:
    """Each script goes to `marked_by` raters at random, who mark every item.

    `thresholds` has a row of δ + τ for each item. Rater j is named "R" and j in four digits.
    """
    steps, raters = np.atleast_2d(thresholds), len(severity)
    first, stride = rng.integers(raters, size=examinees), rng.integers(1, raters, size=examinees)
    stride = 1 + stride % ((raters - 1) // max(marked_by - 1, 1))  # so that no rater comes twice
    examinee, turn, item = np.indices((examinees, marked_by, len(steps))).reshape(3, -1)
    rater = (first[examinee] + turn * stride[examinee]) % raters
    level = rng.normal(0, ability_sd, examinees)[examinee] - severity[rater]
    logs = np.pad(np.cumsum(level[:, None] - steps[item], axis=1), ((0, 0), (1, 0)))
    return pd.DataFrame(
        {
            "examinee": examinee,
            "item": np.array([f"Q{i + 1}" for i in range(len(steps))])[item],
            "rater": np.array([f"R{j:04}" for j in range(raters)])[rater],
            "score": np.argmax(logs + rng.gumbel(size=logs.shape), axis=1),
        }
    )
