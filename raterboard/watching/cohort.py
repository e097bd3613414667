"""How sound raters and their batches vary, and whether ordinary marks may be used, on one day."""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from raterboard.core.arrays import Mask, ratio
from raterboard.watching.allowances import LEAST_COHORT
from raterboard.watching.direct import Direct
from raterboard.watching.ordinary import Ordinary
from raterboard.watching.robust import excess_variance

# All in standard deviations of one mark's error.
LEAST_LENIENCY, USUAL_LENIENCY, MOST_LENIENCY = 0.22, 0.3, 0.6  # the spread among sound raters
LEAST_BATCH = 0.25  # the spread of batches' ability, unless scripts were dealt at random
UNEVEN = 0.4  # the spread of batches that a random deal cannot explain

ERROR_SHARE = 0.55  # of the marks' standard deviation: the error, where nothing measures it


class Basis(Enum):
    """Why ordinary marks are evidence, or are not."""

    RANDOM = "dealt at random"
    OBJECTIVE = "the objective score accounts for ability"
    CONTRADICTED = "declared random, but the batches differ"
    NONE = "nothing accounts for ability"

    @property
    def uses_ordinary(self) -> bool:
        return self in (Basis.RANDOM, Basis.OBJECTIVE)


@dataclass(frozen=True)
class Cohort:
    """The variances are in points squared."""

    sd: float  # of one mark's error, in points
    tails: float  # as `UsualError.tails`
    leniency: float  # between sound raters
    batch: float  # between batches, beyond sampling and leniency
    basis: Basis
    is_even: bool  # the batches look dealt at random


def cohort_on(
    days: slice, direct: Direct, ordinary: Ordinary, sound: Mask, declared_random: bool
) -> Cohort | None:
    """From the `sound` raters' evidence on these days. None while there is too little of it."""
    sd = direct.error.sd if direct.error.is_known else ERROR_SHARE * ordinary.mark_sd
    if not sd:
        return None
    leniency = _leniency_variance(days, direct, sound, sd)
    batch, se = _batch_variance(days, ordinary, sound, leniency)
    is_even = ordinary.is_even and batch < max((UNEVEN * sd) ** 2, 3 * se)
    if declared_random and is_even:
        basis = Basis.RANDOM if ordinary.mark_sd else Basis.NONE
    elif ordinary.has_objective:
        basis, batch = Basis.OBJECTIVE, max(batch, (LEAST_BATCH * sd) ** 2)
    else:
        basis = Basis.CONTRADICTED if declared_random else Basis.NONE
    if not (direct.error.is_known or basis.uses_ordinary):
        return None
    leniency = min(leniency, (MOST_LENIENCY * sd) ** 2)
    return Cohort(sd, direct.error.tails, leniency, batch, basis, is_even)


def _leniency_variance(days: slice, direct: Direct, sound: Mask, sd: float) -> float:
    """The cohort's own, drawn towards the usual figure while it is uncertain."""
    weight = direct.sums.weight[days].sum(axis=0)
    known = sound & (weight > 0.1)
    level = direct.sums.gap[days].sum(axis=0)[known] / weight[known]
    found, se = excess_variance(level, sd**2 / weight[known])
    usual = (USUAL_LENIENCY * sd) ** 2
    belief = 1 / (1 + (se / usual) ** 2) if known.sum() >= LEAST_COHORT else 0.0
    return max(usual + belief * (found - usual), (LEAST_LENIENCY * sd) ** 2)


def _batch_variance(
    days: slice, ordinary: Ordinary, sound: Mask, leniency: float
) -> tuple[float, float]:
    """The larger of what leniency leaves unexplained, and of how one rater's batches vary."""
    level, weight = ordinary.batches.level[days], ordinary.batches.weight[days]
    used = (weight > 0) & sound
    between, between_se = excess_variance(level[used], 1 / weight[used])
    steps = used[1:] & used[:-1]
    variance = ratio(1.0, weight[1:][steps]) + ratio(1.0, weight[:-1][steps])
    twice, twice_se = excess_variance(np.diff(level, axis=0)[steps], variance)
    return max((between - leniency, between_se), (twice / 2, twice_se / 2))
