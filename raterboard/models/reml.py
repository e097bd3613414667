"""REML by Newton steps on the average information (Gilmour, Thompson and Cullis, 1995)."""

from collections.abc import Sequence

import numpy as np
from scipy.special import chdtrc

from raterboard.arrays import Floats, sum_by
from raterboard.models.mixed import LENIENCY, Design, Equations

NOTHING, LARGEST = 1e-6, 1e6  # the range of a ratio; the lower end stands for 0
_MOST_STEPS = 200
_MOST_HALVINGS = 12


def maximise(design: Design, start: Floats, free: Sequence[int], tolerance: float) -> Equations:
    """Stops when a further step promises less than `tolerance` of deviance."""
    at = Equations(design, np.clip(start, NOTHING, LARGEST))
    terms = np.array(free, dtype=np.int64)
    for _ in range(_MOST_STEPS):
        if not len(terms):
            break
        pull, information, _ = _derivatives(at, free)
        slope = np.array([at.trace(term) for term in free]) - pull
        step = _step(at.ratios[terms], slope, information)
        if -slope @ step < tolerance:
            break
        for halvings in range(_MOST_HALVINGS):
            ratios = at.ratios.copy()
            ratios[terms] = np.clip(ratios[terms] + step / 2**halvings, NOTHING, LARGEST)
            trial = Equations(design, ratios)
            if trial.deviance < at.deviance:
                break
        else:
            break
        at = trial
    return at


def boundary_p(null: Equations, fitted: Equations) -> float:
    """The one-sided likelihood-ratio test of one variance."""
    gain = null.deviance - fitted.deviance
    return float(chdtrc(1, gain)) / 2 if gain > 1e-6 else 1.0


def leniency_doubt(at: Equations, free: Sequence[int]) -> Floats:
    """Columns whose outer products add the ratios' own uncertainty to the leniencies' covariance
    (Kackar and Harville, 1984)."""
    d = at.design
    terms = [term for term in free if NOTHING < at.ratios[term] < LARGEST]
    if not terms:
        return np.zeros((d.raters, 0))
    _, information, projected = _derivatives(at, terms)
    slopes = np.column_stack(
        [
            (term == LENIENCY) * ~d.apart * sum_by(d.rater, at.Py, d.raters)
            - at.rater_ratios * sum_by(d.rater, Pw, d.raters)
            for term, Pw in zip(terms, projected, strict=True)
        ]
    )
    # A ratio counts as known to within twice its size, which bounds a flat likelihood.
    precision = information / 2 + np.diag(1 / (2 * at.ratios[terms]) ** 2)
    values, vectors = np.linalg.eigh(precision)
    return np.asarray(slopes @ vectors / np.sqrt(np.maximum(values, 1 / (2 * LARGEST) ** 2)))


def _derivatives(at: Equations, terms: Sequence[int]) -> tuple[Floats, Floats, Floats]:
    """The data's part of the deviance's slope, its approximate curvature, and P(∂H/∂λ)Py."""
    w = np.array([at.spread(term, at.Py) for term in terms])
    Pw = np.array([at.solve(row)[1] for row in w])
    pull = w @ at.Py / at.variance
    return pull, w @ Pw.T / at.variance - np.outer(pull, pull) / at.design.df, Pw


def _step(ratios: Floats, slope: Floats, information: Floats) -> Floats:
    """A Newton step that stays in range: a ratio that would leave it stops at the edge."""
    # The ridge bounds the step along a direction in which the likelihood is flat.
    curvature = information + np.diag(1e-3 / (ratios + 1) ** 2 + 1e-9 * information.diagonal())
    moving = ~(((ratios <= NOTHING) & (slope > 0)) | ((ratios >= LARGEST) & (slope < 0)))
    step = np.zeros(len(ratios))
    while moving.any():
        pull = slope + curvature[:, ~moving] @ step[~moving]
        step[moving] = -np.linalg.lstsq(curvature[np.ix_(moving, moving)], pull[moving], 1e-15)[0]
        outside = moving & ((ratios + step < NOTHING) | (ratios + step > LARGEST))
        if not outside.any():
            break
        step[outside] = np.clip(ratios + step, NOTHING, LARGEST)[outside] - ratios[outside]
        moving &= ~outside
    if slope @ step >= 0:  # the edges spoiled the direction: go downhill in each ratio alone
        step = np.clip(ratios - slope / np.abs(curvature.diagonal()), NOTHING, LARGEST) - ratios
    return step
