"""Dealing the next sitting's scripts at random, with second marks that link every rater."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from raterboard.core.caches import cached_property
from raterboard.core.findings import InputError, Problem
from raterboard.intake import limits
from raterboard.intake.values import squeezed

_SEED = 1992


@dataclass(frozen=True, eq=False)
class Allocation:
    """A plan for who marks what in the next sitting."""

    ids: pd.Index | None  # None to number the scripts
    scripts: int
    raters: pd.Index
    item: str
    second_marks: int
    raised: bool  # above the share that was asked for, to link every rater

    @property
    def workload(self) -> float:
        return (self.scripts + self.second_marks) / len(self.raters)

    @cached_property
    def marks(self) -> pd.DataFrame:
        """Equal workloads. Second marks go round the raters in rings, each in a new order."""
        ids, turn, twice = self.ids, np.arange(self.scripts), self.second_marks
        if ids is None:
            ids = pd.Index(turn + 1).astype("str").str.zfill(len(str(self.scripts)))
        rng = np.random.default_rng(_SEED)
        ids = ids.take(rng.permutation(len(ids)))
        rings = np.argsort(rng.random((len(ids) // len(self.raters) + 1, len(self.raters))))
        first, second = rings.ravel()[turn], np.roll(rings, -1, axis=1).ravel()[turn]
        marks = {
            "examinee": ids.append(ids[:twice]),
            "item": self.item,
            "rater": self.raters.take(np.append(first, second[:twice])),
            "role": np.repeat(["operational", "check"], [len(ids), twice]),
        }
        return pd.DataFrame(marks)


def allocate(
    scripts: Sequence[str] | int, raters: Sequence[str], percent: float, item: str
) -> Allocation:
    """Deals the scripts (ids, or a number of them), with `percent` of them marked twice."""
    names = pd.Index(
        list({squeezed(name): name.strip() for name in raters if name.strip()}.values())
    )
    if isinstance(scripts, int):
        limits.hold_to(limits.ROWS, scripts, "scripts", "Allocation plan", "Plan it in parts.")
        ids, count = None, scripts
    else:
        ids = pd.Index(list(scripts), dtype="str").str.strip().unique().drop("", errors="ignore")
        count = len(ids)
    if not 2 <= len(names) <= count:
        cause = f"There are {len(names):,} raters and {count:,} scripts."
        raise InputError(
            Problem("Allocation plan", cause, "Give two raters, and a script for each.")
        )
    asked = min(round(count * percent / 100), count)
    twice = max(asked, len(names) - 1)
    return Allocation(ids, count, names, item, twice, twice > asked)
