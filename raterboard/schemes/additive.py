"""De Gruijter's additive scheme."""

import numpy as np

from raterboard.core.item import Item
from raterboard.models.evidence import Evidence
from raterboard.schemes.de_gruijter import overlap_of, shared_ratings, where_linked
from raterboard.schemes.protocol import Adjustment, Scheme, blank


def adjust(evidence: Evidence, item: Item) -> Adjustment:
    overlap = overlap_of(evidence, item)
    fit = overlap.additive()
    leniency = where_linked(overlap, fit.theta)
    variance = blank(item) if evidence.whole else overlap.variances()
    return Adjustment(
        adjusted=item.score - leniency[item.rater],
        n=shared_ratings(overlap),
        leniency=leniency,
        se=np.sqrt(where_linked(overlap, variance)),
        df=fit.df,
        within_groups=overlap.teams.split,
    )


SCHEME = Scheme(
    name="additive",
    title="Shared essays, flat shift",
    description="Compares raters on the essays that they both marked, and takes each rater's "
    "leniency off all their marks. Noisy when few essays are marked twice (de Gruijter).",
    adjust=adjust,
    trusts_second_marks=True,
    main=True,
)
