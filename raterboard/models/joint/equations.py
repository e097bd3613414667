"""The mixed model at one vector of ratios, with σe² profiled out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from raterboard.core.arrays import Floats
from raterboard.models.joint.products import Products
from raterboard.models.numerics.solvers import Exact, Quick

_LARGE = 600  # columns; with fewer, a factorisation is as quick as conjugate gradients


@dataclass(frozen=True, eq=False)
class Derivatives:
    """In some of the ratios."""

    pull: Floats  # how fast the scores' part of the deviance falls
    information: Floats  # the deviance's approximate curvature
    effects: Floats  # columns × ratios: the effects' slopes


class Equations:
    """If `quick`, the effects are right, but the deviance and its slope are only close.

    A part's weight w has the slope −w² and the curvature 2w³ in its own ratio.
    """

    def __init__(self, products: Products, ratios: Floats, quick: bool = False) -> None:
        self.products, self.ratios = products, ratios
        self._w = w = 1 / (np.append(ratios, 0.0)[products.ratio] + products.offset)
        M, right = products.summed(w), w @ products.right
        self._solver = Quick(M, products.partner) if quick else Exact(M, products.diagonal)
        self.effects = self._solver.solve(right)
        left = w @ products.squares - self.effects @ right
        self.variance = max(float(left) / products.df, 1e-12)  # σe²
        log_det = self._solver.log_det + products.constant - products.count @ np.log(w)
        self.deviance = float(log_det + products.df * np.log(self.variance))

    def covariance(self, columns: slice) -> Floats:
        """Of the errors of some raters' or fixed effects, over σe²."""
        assert isinstance(self._solver, Exact)
        return self._solver.inverse(columns)

    def derivatives(self, terms: Sequence[int]) -> Derivatives:
        p, w, theta = self.products, self._w, self.effects
        unmet = p.right - (p.matrices @ theta).reshape(p.right.shape)
        squares = p.squares - (p.right + unmet) @ theta  # each part's, of the residuals
        own = p.ratio == np.array(terms)[:, None]
        pushes = ((own * w**2) @ unmet).T
        moves = self._solver.solve(pushes)
        pull = own @ (w**2 * squares) / self.variance
        curvature = (np.diag(own @ (w**3 * squares)) - pushes.T @ moves) / self.variance
        return Derivatives(pull, curvature - np.outer(pull, pull) / p.df, -moves)

    def trace(self, term: int) -> float:
        """How fast the log determinants rise with one ratio."""
        p, w = self.products, self._w * (self.products.ratio == term)
        return float(w @ p.count) - self._solver.trace(p.summed(w**2))


def is_large(products: Products) -> bool:
    """Whether conjugate gradients are quicker than a factorisation."""
    return len(products.term) - products.diagonal > _LARGE


def effects_at(products: Products, ratios: Floats) -> Floats:
    """Every column's effect in points, with the variance ratios taken as known."""
    try:
        return Equations(products, ratios, quick=is_large(products)).effects
    except np.linalg.LinAlgError:  # a weakly linked design, on which the iterations are slow
        return Equations(products, ratios).effects
