"""Longford's sAdj: y − s(z − ȳ), with the s that best estimates the leniency."""

import numpy as np

from raterboard.core.item import Item
from raterboard.models.evidence import Evidence
from raterboard.schemes.longford import operational_of
from raterboard.schemes.protocol import Adjustment, Scheme


def adjust(evidence: Evidence, item: Item) -> Adjustment:
    ratings = operational_of(evidence, item, needs_inconsistency=False)
    root_mse = ratings.by_rater(np.sqrt(ratings.shrinkage.leniency_mse))
    return ratings.shifted_by(ratings.shrinkage.s, root_mse)


SCHEME = Scheme(
    name="sadj",
    title="Rater averages, for leniency",
    description="Compares each rater's average with everyone's, trusting it more the more they "
    "marked. Fair only if scripts were dealt at random (Longford).",
    adjust=adjust,
    main=True,
    assumes_random="always",
)
