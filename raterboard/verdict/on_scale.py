"""True composites in points that could be awarded, where full marks are common.

For the risk of a wrong grade, an essay with full marks may be worth more than the scale allows.
Those points are no error of the marking, so a standard error must leave them out.
"""

import numpy as np
from scipy.special import ndtr

from raterboard.core.arrays import Floats, ratio
from raterboard.models.yardstick import Yardstick
from raterboard.verdict.essays import Essays
from raterboard.verdict.risk import TrueComposites


def on_scale(truth: TrueComposites, yardstick: Yardstick) -> tuple[Floats, Floats]:
    """The mean and variance of each true composite, with no essay worth more than full marks."""
    grader = truth.grader
    items = [(n, i) for n, i in enumerate(grader.sitting.items) if i.name in truth.inconsistency]
    if not any(item.crowded_at_top for _, item in items):
        return truth.mean, truth.sd**2
    excess, whole, kept = np.zeros((3, len(truth.mean)))
    for n, item in items:
        essays = Essays.of(item, yardstick, truth.inconsistency[item.name])
        if not essays.answered.any():
            continue
        weight = grader.item_weights[n] * (grader.operational.counting[n] & essays.answered)
        mean, variance = _true_scores(essays)
        beyond, share_kept = _past_the_top(item.sign * (item.best - mean), variance)
        if item.crowded_at_top:
            excess += weight * item.sign * beyond
        whole += weight**2 * variance
        kept += weight**2 * variance * (share_kept if item.crowded_at_top else 1)
    return truth.mean - excess, truth.sd**2 * ratio(kept, whole, otherwise=1.0)


def _true_scores(essays: Essays) -> tuple[Floats, Floats]:
    """The mean and variance of each essay's true score, from that item's marks alone."""
    among, error = essays.answered, essays.noise - essays.hidden
    usual = np.mean(essays.mean, where=among)
    surprise = essays.mean - usual
    spread = max(float(np.mean(surprise**2 + essays.hidden - error, where=among)), 0.0)
    trust = ratio(spread, spread + error, otherwise=1.0)
    return usual + trust * surprise, trust * error + trust**2 * essays.hidden


def _past_the_top(room: Floats, variance: Floats) -> tuple[Floats, Floats]:
    """For a normal score whose mean is `room` short of the top: its expected points beyond the
    top, and the share of its variance that is left once it is held to the top."""
    sd = np.sqrt(variance + 1e-12)
    z = np.clip(room / sd, -1e3, 8)
    density, above = np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi), ndtr(-z)
    beyond = density - z * above
    square = 1 - above - z * density + z**2 * above
    return np.maximum(sd * beyond, -room), np.clip(square - beyond**2, 0, 1)
