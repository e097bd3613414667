"""Longford's uAdj: y − u(z − ȳ), with the u that best estimates the true score."""

from raterboard.core.item import Item
from raterboard.models.evidence import Evidence
from raterboard.schemes.longford import operational_of
from raterboard.schemes.protocol import Adjustment, Scheme, blank


def adjust(evidence: Evidence, item: Item) -> Adjustment:
    ratings = operational_of(evidence, item, needs_inconsistency=True)
    return ratings.shifted_by(ratings.shrinkage.u, se=blank(item))


SCHEME = Scheme(
    name="uadj",
    title="Rater averages, for true scores",
    description="Like sadj, but goes further for raters who marked only a few scripts. Fair only "
    "if scripts were dealt at random (Longford).",
    adjust=adjust,
    main=True,
    assumes_random="always",
)
