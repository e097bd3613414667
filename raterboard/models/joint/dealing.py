"""Whether the scripts look dealt at random."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import chdtrc

from raterboard.core.arrays import Floats, Ints, count_by, renumber, starts_run, sum_by
from raterboard.core.item import Item
from raterboard.models.joint import reml
from raterboard.models.joint.covariates import Covariates
from raterboard.models.joint.fitting import fit_ratios
from raterboard.models.joint.panels import Panels
from raterboard.models.joint.products import BATCH, EXAMINEE, LENIENCY
from raterboard.models.joint.results import LEAST_DF, JointFit
from raterboard.models.joint.summing import products_of
from raterboard.models.joint.terms import design_of

SIGNIFICANT = 0.01  # over all of a sitting's tests
OVERLAP, CENTRES = "second marks", "centres"
_LEAST_ESSAYS = 20


@dataclass(frozen=True)
class DealingTest:
    """One test that an item's scripts reached their raters at random."""

    item: str
    source: str  # a covariate's name, OVERLAP or CENTRES
    p: float


@dataclass(frozen=True)
class Dealing:
    """All of a sitting's tests of a random allocation."""

    tests: tuple[DealingTest, ...]

    @property
    def against(self) -> list[DealingTest]:
        """The tests that reject a random allocation, allowing for their number (Bonferroni)."""
        return [test for test in self.tests if test.p * len(self.tests) < SIGNIFICANT]


def examine_dealing(covariates: Covariates, fits: Mapping[str, JointFit]) -> Dealing:
    """Every test of the allocation that the sitting affords."""
    sitting = covariates.sitting
    found = [
        (item.name, source, intake_p(item, values))
        for item in sitting.items
        for source, values in covariates.of(item, own_rater_removed=True).items()
    ]
    if sitting.centre is not None:
        found += [(item.name, CENTRES, centres_p(item, sitting.centre)) for item in sitting.items]
    tests = [DealingTest(name, source, p) for name, source, p in found if p is not None]
    for name, fit in fits.items():
        # This test takes two more fits, so it is spared once the matter is settled.
        is_settled = any(test.p < 1e-6 for test in tests)
        never_disagree = fit.ratios[EXAMINEE] >= reml.LARGEST
        if fit.ratings.second_marks >= LEAST_DF and not (is_settled or never_disagree):
            tests.append(DealingTest(name, OVERLAP, batches_p(fit)))
    return Dealing(tuple(tests))


def intake_p(item: Item, covariate: Floats) -> float | None:
    """Do raters' batches differ on a score that they had no hand in? None if it cannot be asked.

    Kruskal and Wallis's statistic. Raters who share essays have correlated means, so its
    reference is the scaled chi-square with the same mean and variance (Satterthwaite).
    """
    rows = item.dealt & ~item.pooled[item.rater] & ~np.isnan(covariate[item.examinee])
    essay, rater = renumber(item.examinee[rows]), renumber(item.rater[rows])
    values = covariate[np.flatnonzero(count_by(item.examinee[rows]))]
    if len(values) < _LEAST_ESSAYS or np.ptp(values) < 1e-9:
        return None
    rank = pd.Series(values.round(9)).rank().to_numpy()
    x, n = (rank - rank.mean()) / rank.std(ddof=1), count_by(rater)
    statistic = np.sum(sum_by(rater, x[essay]) ** 2 / n)

    # Under random dealing the sums over √n have covariance S − vv′.
    scaled = csr_array((n[rater] ** -0.5, (essay, rater)))
    S, v = scaled.T @ scaled, np.sqrt(n / len(values))
    mean = S.diagonal().sum() - v @ v
    half_variance = np.sum(S.data**2) - 2 * v @ (S @ v) + (v @ v) ** 2
    if mean < 1e-6:  # everyone marked everything
        return None
    return float(chdtrc(mean**2 / half_variance, statistic * mean / half_variance))


def centres_p(item: Item, centre: Ints) -> float | None:
    """Do two scripts from one centre go to the same rater more often than chance would have it?"""
    rows = np.flatnonzero(item.dealt & ~item.pooled[item.rater] & (centre[item.examinee] > 0))
    rows = rows[starts_run(item.examinee[rows])]
    if len(rows) < _LEAST_ESSAYS:
        return None
    own, rater = renumber(centre[item.examinee[rows]]), renumber(item.rater[rows])

    def pairs(group: Ints) -> float:
        return float(np.sum(count_by(group) * (count_by(group) - 1.0)) / 2)

    expected = pairs(own) * pairs(rater) / pairs(np.zeros_like(own))
    df = own.max() * rater.max()
    if not df or expected < _LEAST_ESSAYS:
        return None
    excess = pairs(renumber(own * len(item.raters) + rater)) - expected
    return float(chdtrc(df, max(df + excess * np.sqrt(2 * df / expected), 0)))


def batches_p(fit: JointFit) -> float:
    """The likelihood-ratio test that raters' batches do not differ in ability, with no covariates
    or centres. It needs two models, of which the item's own `fit` may be either."""
    if fit.batches_p is not None:
        return fit.batches_p
    ratings = fit.ratings
    # A gap between unlinked groups may be leniency, so it is no evidence about the batches.
    panels = Panels.of_groups(ratings) if ratings.split else Panels.none(len(ratings.batch_raters))
    products = products_of(design_of(ratings, panels=panels)[0])
    is_null = fit.is_plain and not fit.has_batches and not ratings.split
    near = fit.ratios if products.has_multipliers else None
    null = fit if is_null else fit_ratios(products.without(BATCH), near)
    ratios, deviance, is_quick = null.ratios, null.deviance, null.is_quick
    del null
    start = ratios.copy()
    if not products.has_multipliers:
        start[[LENIENCY, BATCH]] = start[LENIENCY] / 2 + 0.01
    full = reml.rival(products, start, products.free, is_quick)
    if is_quick and not full.is_quick:  # or the null's excess would pass for evidence
        simpler = products.without(BATCH)
        deviance = reml.rival(simpler, ratios, simpler.free, quick=False).deviance
    return reml.boundary_p(deviance, full.deviance)
