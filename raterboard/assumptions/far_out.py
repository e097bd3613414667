"""One rater, or a few, far from all the rest. `models.joint.outliers` finds them."""

import numpy as np

from raterboard.assumptions.checks import Assumption, Check
from raterboard.core.arrays import Ints
from raterboard.core.wording import listed, quoted
from raterboard.models.joint.outliers import LEAST_RATERS
from raterboard.models.joint.results import LEAST_DF, JointFit

ONE_KIND = Assumption(
    "rater-far-out",
    "No rater is far from all the rest.",
    "That is far beyond the other raters, so joint does not pull it towards their average.",
    "Re-reading a few of those scripts would confirm it.",
)


def check_far_out(fit: JointFit) -> list[Check]:
    if np.isfinite(fit.leniency).sum() < LEAST_RATERS or fit.evidence_df < LEAST_DF:
        return []
    return [Check(ONE_KIND, fit.ratings.item.name, how_they_mark(fit, fit.far_out) or None)]


def how_they_mark(fit: JointFit, raters: Ints) -> str:
    """For example 'rater "P" marks 2.0 points high', the furthest first."""
    names, leniency = fit.ratings.item.raters, fit.leniency
    return listed(
        (
            f"rater {quoted(names[rater])} marks {abs(leniency[rater]):.1f} points "
            f"{'high' if leniency[rater] > 0 else 'low'}"
            for rater in raters[np.argsort(-np.abs(leniency[raters]), kind="stable")].tolist()
        ),
        most=3,
    )
