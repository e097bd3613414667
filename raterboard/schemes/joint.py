"""The joint scheme: all the evidence, each part as far as it can be trusted."""

import numpy as np

from raterboard.arrays import count_by
from raterboard.evidence import Evidence, Unsupported
from raterboard.schemes.protocol import Adjustment, Scheme, blank
from raterboard.sitting import Item


def adjust(evidence: Evidence, item: Item) -> Adjustment:
    whole = evidence.whole or evidence  # with marks held out, the variances are not fitted again
    fit = whole.joint(whole.sitting.item(item.name))
    if isinstance(fit, str):
        raise Unsupported(fit)
    if not fit.raters_differ:
        leniency, se = np.where(np.isnan(fit.leniency), np.nan, 0.0), fit.cautious_se
    elif evidence.whole:
        model = evidence.joint_model(item, at_random=not fit.has_batches)
        leniency, se = model.leniency_at(fit.ratios), blank(item)
    else:
        leniency, se = fit.leniency, np.sqrt(fit.error_variance)
    return Adjustment(
        adjusted=item.score - leniency[item.rater],
        n=count_by(item.rater[item.independent], len(item.raters)),
        leniency=leniency,
        se=se,
        within_groups=fit.has_batches and evidence.overlap[item.name].teams.split,
    )


SCHEME = Scheme(
    name="joint",
    title="All the evidence",
    description="Weighs shared essays, raters' averages and the examinees' other scores together, "
    "and allows for some raters having been dealt abler scripts. It changes an item only where "
    "its raters are shown to differ.",
    adjust=adjust,
    main=True,
    assumes_random="if declared",
)
