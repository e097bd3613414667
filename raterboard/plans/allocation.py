"""Dealing the next sitting's scripts at random, with second marks that link every rater."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from raterboard.findings import InputError, Problem
from raterboard.intake import limits
from raterboard.intake.values import squeezed

_SEED = 1992


@dataclass(frozen=True, eq=False)
class Allocation:
    marks: pd.DataFrame  # examinee, item, rater and role
    second_marks: int
    raised: bool  # above the share that was asked for, to link every rater


def allocate(
    scripts: Sequence[str] | int, raters: Sequence[str], percent: float, item: str
) -> Allocation:
    """Equal workloads. Second marks go round the raters in rings, each in a new random order."""
    names = pd.Index(
        list({squeezed(name): name.strip() for name in raters if name.strip()}.values())
    )
    if isinstance(scripts, int):
        limits.hold_to(limits.ROWS, scripts, "scripts", "Allocation plan", "Plan it in parts.")
        ids = pd.Index(np.arange(1, scripts + 1)).astype("str").str.zfill(len(str(scripts)))
    else:
        ids = pd.Index(list(scripts), dtype="str").str.strip().unique().drop("", errors="ignore")
    if not 2 <= len(names) <= len(ids):
        cause = f"There are {len(names):,} raters and {len(ids):,} scripts."
        raise InputError(
            Problem("Allocation plan", cause, "Give two raters, and a script for each.")
        )

    rng = np.random.default_rng(_SEED)
    ids, turn = ids.take(rng.permutation(len(ids))), np.arange(len(ids))
    rings = np.argsort(rng.random((len(ids) // len(names) + 1, len(names))))
    first, second = rings.ravel()[turn], np.roll(rings, -1, axis=1).ravel()[turn]
    asked = min(round(len(ids) * percent / 100), len(ids))
    twice = max(asked, len(names) - 1)
    marks = {
        "examinee": ids.append(ids[:twice]),
        "item": item,
        "rater": names.take(np.append(first, second[:twice])),
        "role": np.repeat(["operational", "check"], [len(ids), twice]),
    }
    return Allocation(pd.DataFrame(marks), twice, twice > asked)
