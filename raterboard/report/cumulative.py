"""The percent of examinees at each mark or better, and an earlier sitting's beside it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import pandas as pd

from raterboard.analysis import Analysis
from raterboard.core.arrays import Floats, Ints
from raterboard.core.caches import once
from raterboard.core.wording import counted, number
from raterboard.grading.doubts.reach import scale_of

_LONG_SCALE = 20  # points, from which a board counts in whole ones
_MOST_COMPOSITES = 5_000  # distinct ones that a distribution keeps
_ROUND_STEPS = [Decimal(n).scaleb(power) for power in range(-6, 7) for n in ("1", "2", "2.5", "5")]
_SLACK = 1e-7


@dataclass(frozen=True, eq=False)
class Distribution:
    """A sitting's composites as awarded. It is small, and names nobody."""

    merit: Floats  # the distinct composites times `sign`, so that the worst is first
    counts: Ints
    sign: int
    maximum: float
    is_maximum_stated: bool  # or else it goes by the highest objective score seen
    reaching: Mapping[str, float]  # the percent awarded each grade or a better one, the best first

    def count_reaching(self, marks: Floats) -> Ints:
        """The examinees at each of these marks or better."""
        from_each = np.append(np.cumsum(self.counts[::-1])[::-1], 0)
        return from_each[np.searchsorted(self.merit, self.sign * marks - _SLACK)]

    def percent_reaching(self, marks: Floats) -> Floats:
        return np.asarray(100 * self.count_reaching(marks) / self.counts.sum())


@once
def one_mark(analysis: Analysis) -> Decimal:
    """The points by which a board would move a boundary: the composites' own step, unless that is
    finer than a point on a long scale, or than a hundredth of a short one."""
    composites, rules = analysis.grader.operational.composites, analysis.exam.grades
    steps = pd.Series(composites.step_points[composites.complete]).mode()
    rounding = rules.round_to if rules else None
    step = max([float(rounding or 0), *map(float, steps)])
    scale = scale_of(analysis.grader)
    span = float(scale.most - scale.least)
    least = max(1.0, span / 1000) if span >= _LONG_SCALE else span / 100
    if step >= least and step and abs(step - round(step, 3)) < 1e-9:
        return Decimal(number(step))
    return next((s for s in _ROUND_STEPS if s >= max(step, least) - 1e-9), _ROUND_STEPS[-1])


@once
def distribution(analysis: Analysis) -> Distribution | None:
    """None if nobody has a composite."""
    composite, sign = analysis.final.composite, analysis.exam.sign
    merit = sign * composite[~np.isnan(composite)]
    if not len(merit):
        return None
    distinct, counts = np.unique(merit, return_counts=True)
    if len(distinct) > _MOST_COMPOSITES:
        grain = float(one_mark(analysis)) / 10
        distinct, counts = np.unique(np.floor(merit / grain + _SLACK) * grain, return_counts=True)
    scale = scale_of(analysis.grader)
    reaching = percent_reaching_grades(analysis.final.holding, sign)
    return Distribution(distinct, counts, sign, float(scale.most), scale.is_known, reaching)


def percent_reaching_grades(holding: Mapping[str, int], sign: int) -> dict[str, float]:
    """From the number who hold each grade, in the exam's order."""
    best_first = pd.Series(holding, dtype="float64")[::-sign]
    return dict(100 * best_first.cumsum() / max(best_first.sum(), 1))


def by_mark(analysis: Analysis, earlier: Distribution | None = None) -> pd.DataFrame:
    """A row for each mark, the best first. `examinees` reach it and not the one before, and
    `grade` is what a composite of just that mark earns. Empty if nobody has a composite."""
    own, unit = distribution(analysis), float(one_mark(analysis))
    if own is None:
        return pd.DataFrame()
    worst, best = (math.floor(merit / unit + _SLACK) for merit in own.merit[[0, -1]])
    marks = np.round(own.sign * unit * np.arange(best, worst - 1, -1), 9) + 0
    table = pd.DataFrame({"composite": marks})
    if labels := analysis.grader.labels:
        cuts = [float(cut) for cut in analysis.final.results.cuts]
        table["grade"] = np.array(labels)[np.searchsorted(cuts, marks + _SLACK)]
    table["examinees"] = np.diff(own.count_reaching(marks), prepend=0)
    table["cumulative_percent"] = own.percent_reaching(marks)
    if earlier and (factor := _scaling(own, earlier)):
        table["earlier_percent"] = earlier.percent_reaching(marks * factor)
    return table


def about_earlier(analysis: Analysis, earlier: Distribution) -> str:
    """How the earlier sitting's marks are matched with this one's, or why they cannot be."""
    own = distribution(analysis)
    opening = f"The earlier sitting has {counted(int(earlier.counts.sum()), 'composite')}"
    if own is None:
        return f"{opening}, and this one has none."
    if own.sign != earlier.sign:
        return f"{opening}, but its scale runs the other way, so the marks cannot be compared."
    factor = _scaling(own, earlier)
    if factor is None:
        return (
            f"{opening}, but the scales seem to differ. State the objective score's maximum in "
            "both sittings to compare their marks."
        )
    if factor == 1:
        return f"{opening}, which are compared with this one's point for point."
    return (
        f"{opening}, out of {number(earlier.maximum)} and not {number(own.maximum)}, so marks are "
        "compared as percentages of the maximum."
    )


def _scaling(own: Distribution, earlier: Distribution) -> float | None:
    """The earlier sitting's points for one of this sitting's; None if that is not known."""
    if own.sign != earlier.sign or min(own.maximum, earlier.maximum) <= 0:
        return None
    factor = earlier.maximum / own.maximum
    if own.is_maximum_stated and earlier.is_maximum_stated:
        return factor
    return 1.0 if abs(factor - 1) < 0.05 else None
