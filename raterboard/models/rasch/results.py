"""The Rasch model of a whole sitting, fitted once and told in points and by name."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from raterboard.core.arrays import Floats, count_by
from raterboard.core.sitting import Sitting
from raterboard.models.rasch import statistics
from raterboard.models.rasch.fitting import first_guess, solve
from raterboard.models.rasch.ratings import RaschRatings, coding_of, ratings_of
from raterboard.models.support import Unsupported

# Of the log likelihood. The second leaves estimates within a seventh of a standard error.
_TOLERANCE, _HELD_OUT_TOLERANCE = 1e-8, 1e-2


@dataclass(frozen=True, eq=False)
class RaschFit:
    """With marks held out, the standard errors and the fit statistics are NaN."""

    ratings: RaschRatings
    parameters: Floats
    severity_covariance: Floats  # right for differences within an item group; empty if held out
    spread_assumed: bool  # too few examinees have two ratings for σ to be estimated
    ability: Floats  # each examinee's posterior mean, in logits
    effect: Floats  # of the rater on each rating, in points
    raters: pd.DataFrame  # by name
    cells: pd.DataFrame  # a row for each item and rater

    @property
    def difficulty(self) -> "pd.Series[float]":
        facets = self.ratings.facets
        return pd.Series(self.parameters[facets.raters : facets.sigma_at], self.ratings.items)


def fit_rasch(sitting: Sitting, whole: RaschFit | None = None) -> RaschFit | str:
    """The fit, or a clause that says why there is none. `whole` is given if marks are held out."""
    try:
        return _fit(sitting, whole)
    except (Unsupported, ArithmeticError) as reason:
        return str(reason)


def _fit(sitting: Sitting, whole: RaschFit | None) -> RaschFit:
    ratings = ratings_of(sitting, whole.ratings.coding if whole else coding_of(sitting))
    facets = ratings.facets
    if whole:
        solution = solve(facets, _start_from(whole, ratings), _HELD_OUT_TOLERANCE)
    else:
        solution = solve(facets, first_guess(facets), _TOLERANCE)

    model, step = solution.model, ratings.step[facets.cell_item]
    effect, share = statistics.effects(model, ratings.carried)
    b = slice(facets.raters)
    severity_se, infit, outfit = np.full((3, facets.raters), np.nan)
    covariance = np.empty((0, 0))
    se = np.full(len(share), np.nan)
    if not whole:
        covariance = solution.covariance()
        severity_se = np.sqrt(statistics.centred_variance(covariance[b, b], facets.group[b]))
        se = statistics.leniency_se(model, share, covariance)
        infit, outfit = statistics.mean_squares(model)
    fair_average = ratings.lowest[facets.cell_item] + step * statistics.fair_average(model)
    raters = {
        "severity_logit": model.parameters[b],
        "severity_se": severity_se,
        "infit": infit,
        "outfit": outfit,
        "n": count_by(facets.cell_rater[facets.cell]),
        "item_group": facets.group[b] + 1,
    }
    cells = {
        "item": ratings.items.take(facets.cell_item),
        "rater": ratings.raters.take(facets.cell_rater),
        "leniency": step * statistics.leniency(model, share),
        "se": step * se,
        "fair_average": fair_average,
    }
    return RaschFit(
        ratings=ratings,
        parameters=model.parameters,
        severity_covariance=covariance[b, b],
        spread_assumed=not solution.free[facets.sigma_at],
        ability=model.sigma * (model.posterior @ model.z),
        effect=effect * step[facets.cell],
        raters=pd.DataFrame(raters, ratings.raters),
        cells=pd.DataFrame(cells),
    )


def _start_from(whole: RaschFit, ratings: RaschRatings) -> Floats:
    """The whole sitting's estimates, for the raters, items and categories that remain."""
    old, new = whole.ratings, ratings.facets
    kappa, sigma_at = np.zeros(new.x.shape), old.facets.sigma_at
    old_kappa = whole.parameters[sigma_at + 1 :].reshape(old.facets.x.shape)
    for item, was in enumerate(old.items.get_indexer(ratings.items)):
        scale, old_scale = new.item_scale[item], old.facets.item_scale[was]
        used = old.facets.used[old_scale]
        x = new.x[scale] + (ratings.lowest[item] - old.lowest[was]) / ratings.step[item]
        kappa[scale] = np.interp(x, old.facets.x[old_scale, used], old_kappa[old_scale, used])
    return np.concatenate(
        [
            whole.raters["severity_logit"].reindex(ratings.raters, fill_value=0.0),
            whole.difficulty.reindex(ratings.items, fill_value=0.0),
            [whole.parameters[sigma_at]],
            kappa.ravel(),
        ]
    )
