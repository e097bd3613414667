"""Each item's variance components, and where its inconsistency variance comes from."""

from dataclasses import dataclass
from statistics import fmean
from typing import Literal

import numpy as np

from raterboard.core.arrays import Floats, Ints, Mask, count_by, mean_by
from raterboard.core.item import Doubt, Item
from raterboard.core.sitting import Sitting
from raterboard.models.longford.shrinkage import intake_spread
from raterboard.models.longford.variances import Moments, Variances, from_operational, from_study

Origin = Literal["study", "settings", "other items"]


@dataclass(frozen=True)
class Components:
    """With no `origin`, σe² is unknown, and `operational.true` holds σa² + σe²."""

    study_essays: int
    study: Variances | None
    operational: Variances | None
    inconsistency: float
    origin: Origin | None


def people(item: Item) -> Ints:
    """Who gave each rating. A pooled code is several people, so each use of it is a new one."""
    if not item.pooled.any():
        return item.rater
    pooled = item.pooled[item.rater]
    return np.where(pooled, len(item.raters) + np.cumsum(pooled) - 1, item.rater)


def averaged(item: Item) -> Mask:
    """The ratings that make up the raters' means."""
    rows = item.operational & item.usable(Doubt.COPIED)
    return np.asarray(rows & (item.doubt != Doubt.SECOND_ONLY))


def estimate_components(sitting: Sitting) -> dict[str, Components]:
    """By item. σe² is the item's own study's, else stated, else that of items on its scale."""
    studies = {item.name: _study(item) for item in sitting.items}
    own: dict[str, tuple[float, Origin]] = {}
    for item in sitting.items:
        if study := studies[item.name][1]:
            own[item.name] = study.inconsistency, "study"
        elif item.inconsistency_variance is not None:
            own[item.name] = item.inconsistency_variance, "settings"

    def inconsistency(item: Item) -> tuple[float, Origin | None]:
        if item.name in own:
            return own[item.name]
        alike = [
            own[other.name][0]
            for other in sitting.items
            if other.name in own and (other.low, other.high) == (item.low, item.high)
        ]
        return (fmean(alike), "other items") if alike else (0.0, None)

    components = {}
    for item in sitting.items:
        variance, origin = inconsistency(item)
        components[item.name] = Components(
            *studies[item.name], _operational(item, variance), variance, origin
        )
    return components


def _study(item: Item) -> tuple[int, Variances | None]:
    """The reliability study: the essays that more than one person rated."""
    rows = item.usable(Doubt.UNTYPICAL)
    essay, person, y = item.examinee[rows], people(item)[rows], item.score[rows]
    new_person = (essay[1:] == essay[:-1]) & (person[1:] != person[:-1])
    in_study = (count_by(essay[1:][new_person], int(essay.max(initial=0)) + 1) > 0)[essay]
    if not in_study.any():
        return 0, None
    essays = int(np.count_nonzero(count_by(essay[in_study])))
    return essays, from_study(Moments.of(essay[in_study], person[in_study], y[in_study]))


def _operational(item: Item, inconsistency: float) -> Variances | None:
    rows = averaged(item)
    if not rows.any():
        return None
    moments = Moments.of(item.examinee[rows], people(item)[rows], item.score[rows])
    return from_operational(moments, inconsistency)


@dataclass(frozen=True, eq=False)
class Averages:
    """The operational ratings that Longford's schemes average. Arrays are by `people`."""

    n: Ints
    Q: Floats
    mean: float  # ȳ
    z: Floats

    @classmethod
    def of(cls, item: Item) -> "Averages":
        rows = averaged(item)
        essay, person, y = item.examinee[rows], people(item)[rows], item.score[rows]
        n = count_by(person, len(item.raters))
        Q = intake_spread(essay, person, len(n))
        return cls(n, Q, float(y.mean()), mean_by(person, y, len(n)))
