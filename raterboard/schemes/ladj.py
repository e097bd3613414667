"""The scheme that Longford names and skips: ȳ + c₁(y − ȳ) + c₂(z − ȳ)."""

import numpy as np

from raterboard.core.arrays import Floats, Ints
from raterboard.core.item import Item
from raterboard.models.evidence import Evidence
from raterboard.schemes.longford import operational_of
from raterboard.schemes.protocol import Adjustment, Scheme, blank


def adjust(evidence: Evidence, item: Item) -> Adjustment:
    ratings = operational_of(evidence, item, needs_inconsistency=True)
    shrinkage, mean, z = ratings.shrinkage, ratings.mean, ratings.z
    g = ratings.by_rater(shrinkage.g)
    usual_c1 = ratings.by_rater(1 - shrinkage.t(item.usual_operational))

    def curve(rater: Ints, score: Floats, k: Ints | int) -> Floats:
        c1 = 1 - shrinkage.t(k)
        c2 = g[rater] - c1
        return np.asarray(mean + c1 * (score - mean) + c2 * (z[rater] - mean))

    return Adjustment(
        adjusted=curve(item.rater, item.score, item.operational_on_essay()),
        curve=curve,
        varies_with_count=True,
        n=ratings.n,
        leniency=(1 - g) * (z - mean),  # how far the rater's average mark is lowered
        se=blank(item),
        columns={
            "shrinkage": 1 - g,
            "score_mse": ratings.score_mse(shrinkage.ladj_mse),
            "c1": usual_c1,
            "c2": g - usual_c1,
        },
    )


SCHEME = Scheme(
    name="ladj",
    title="Best linear blend",
    description="Removes leniency and also pulls every mark towards the overall average, so many "
    "grades move to the middle unless the cuts are re-set. Fair only if scripts were dealt at "
    "random (after Longford).",
    adjust=adjust,
    assumes_random="always",
    pulls_to_middle=True,
)
