"""Longford's tAdj: (1 − t)y + tz. It estimates no leniency."""

from raterboard.core.sitting import Item
from raterboard.models.evidence import Evidence
from raterboard.schemes.longford import operational_of
from raterboard.schemes.protocol import Adjustment, Scheme, blank


def adjust(evidence: Evidence, item: Item) -> Adjustment:
    ratings = operational_of(evidence, item, needs_inconsistency=True)
    t = ratings.shrinkage.t(ratings.k)
    usual = ratings.shrinkage.t(ratings.usual_k)
    return Adjustment(
        curve=lambda rater, y: (1 - usual) * y + usual * ratings.z[rater],
        adjusted=(1 - t) * item.score + t * ratings.z[item.rater],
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
