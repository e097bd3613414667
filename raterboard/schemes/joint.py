"""The joint scheme: all the evidence, each part as far as it can be trusted."""

import numpy as np

from raterboard.core.arrays import count_by
from raterboard.core.item import Item
from raterboard.models.evidence import Evidence
from raterboard.models.joint.choosing import NoFit, model_of
from raterboard.models.joint.ratings import Ratings
from raterboard.models.support import Unsupported
from raterboard.schemes.protocol import Adjustment, Scheme, blank


def adjust(evidence: Evidence, item: Item) -> Adjustment:
    whole = evidence.whole or evidence  # with marks held out, the variances are not fitted again
    if item.name not in whole.joint:
        raise Unsupported(whole.why_no_joint[item.name].value)
    fit = whole.joint[item.name]
    if not fit.raters_differ:
        # Someone who only checks has an estimate of their own, which moves no score.
        only_checks = count_by(item.rater[item.carried], len(item.raters)) == 0
        kept = np.isnan(fit.leniency) | (only_checks & fit.ratings.checkers & (evidence is whole))
        leniency = np.where(kept, fit.leniency, 0.0)
        se = np.where(kept, np.sqrt(fit.error_variance), fit.cautious_se)
    elif evidence.whole:
        model = model_of(
            Ratings(item, fit.ratings.far_out, fit.ratings),
            evidence.covariates,
            not fit.has_batches,
        )
        if isinstance(model, NoFit):
            raise Unsupported(model.value)
        leniency, se = model.leniency_at(fit.ratios), blank(item)
    else:
        leniency, se = fit.leniency, np.sqrt(fit.error_variance)
    return Adjustment(
        adjusted=item.score - leniency[item.rater],
        n=count_by(fit.ratings.rater, len(item.raters)),
        leniency=leniency,
        se=se,
        within_groups=fit.has_batches and fit.ratings.split,
    )


SCHEME = Scheme(
    name="joint",
    title="All the evidence",
    description="Weighs shared essays, raters' averages and the examinees' other scores together, "
    "and allows for some raters having been dealt abler scripts. It changes an item only where "
    "its raters are shown to differ.",
    adjust=adjust,
    main=True,
    allows_for_position=True,
    assumes_random="if declared",
)
