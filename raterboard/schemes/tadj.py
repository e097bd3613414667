"""Longford's tAdj: (1 − t)y + tz. It estimates no leniency."""

import numpy as np

from raterboard.core.arrays import Floats, Ints
from raterboard.core.item import Item
from raterboard.models.evidence import Evidence
from raterboard.schemes.longford import operational_of
from raterboard.schemes.protocol import Adjustment, Scheme, blank


def adjust(evidence: Evidence, item: Item) -> Adjustment:
    ratings = operational_of(evidence, item, needs_inconsistency=True)
    usual = ratings.shrinkage.t(item.usual_operational)

    def curve(rater: Ints, score: Floats, k: Ints | int) -> Floats:
        t = ratings.shrinkage.t(k)
        return np.asarray((1 - t) * score + t * ratings.z[rater])

    return Adjustment(
        adjusted=curve(item.rater, item.score, item.operational_on_essay()),
        curve=curve,
        varies_with_count=True,
        n=ratings.n,
        leniency=blank(item),
        se=blank(item),
        columns={
            "shrinkage": ratings.by_rater(usual),
            "score_mse": ratings.score_mse(ratings.shrinkage.tadj_mse),
        },
    )


SCHEME = Scheme(
    name="tadj",
    title="Pull to the rater's average",
    description="Pulls every mark towards its rater's average. It removes no leniency, and moves "
    "many grades towards the middle unless the cuts are re-set (Longford).",
    adjust=adjust,
    assumes_random="always",
    pulls_to_middle=True,
)
