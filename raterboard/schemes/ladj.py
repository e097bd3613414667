"""The scheme that Longford names and skips: ȳ + c₁(y − ȳ) + c₂(z − ȳ)."""

from raterboard.core.sitting import Item
from raterboard.models.evidence import Evidence
from raterboard.schemes.longford import operational_of
from raterboard.schemes.protocol import Adjustment, Scheme, blank


def adjust(evidence: Evidence, item: Item) -> Adjustment:
    ratings = operational_of(evidence, item, needs_inconsistency=True)
    shrinkage, mean, z = ratings.shrinkage, ratings.mean, ratings.z
    g = ratings.by_rater(shrinkage.g)
    c1 = 1 - shrinkage.t(ratings.k)
    c2 = g[item.rater] - c1
    usual_c1 = ratings.by_rater(1 - shrinkage.t(ratings.usual_k))
    return Adjustment(
        adjusted=mean + c1 * (item.score - mean) + c2 * (z[item.rater] - mean),
        curve=lambda j, y: mean + usual_c1[j] * (y - z[j]) + g[j] * (z[j] - mean),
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
