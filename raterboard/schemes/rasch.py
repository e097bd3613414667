"""The many-facet Rasch model: each score less its rater's expected effect on that examinee."""

import numpy as np

from raterboard.core.item import Item
from raterboard.models.evidence import Evidence
from raterboard.models.support import Unsupported
from raterboard.schemes.protocol import Adjustment, Scheme

_COLUMNS = ("severity_logit", "severity_se", "infit", "outfit", "fair_average")


def adjust(evidence: Evidence, item: Item) -> Adjustment:
    fit = evidence.rasch
    ratings = fit.ratings
    if item.name not in ratings.items:
        raise Unsupported("there are not two raters whose marks the Rasch model can use")
    own = ratings.item == ratings.items.get_loc(item.name)
    cells = fit.cells[fit.cells["item"] == item.name].set_index("rater")
    raters = cells.join(fit.raters).reindex(item.raters)
    # A rating that was not fitted, such as a re-mark, gets its rater's average effect.
    effect = raters["leniency"].to_numpy()[item.rater]
    effect[ratings.row[own]] = fit.effect[own]
    return Adjustment(
        adjusted=item.score - effect,
        n=raters["n"].fillna(0).to_numpy(np.int64),
        leniency=raters["leniency"].to_numpy(),
        se=raters["se"].to_numpy(),
        columns={name: raters[name].to_numpy() for name in _COLUMNS},
    )


SCHEME = Scheme(
    name="rasch",
    title="Many-facet Rasch model",
    description="Places examinees, items and raters on one scale, with one severity for each "
    "rater over all items. Fair only if scripts were dealt at random.",
    adjust=adjust,
    trusts_second_marks=True,
    assumes_random="always",
    unasked_up_to=4_000,
)
