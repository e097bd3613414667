"""Which joint model an item's ratings allow, if any."""

from collections.abc import Iterable
from enum import Enum

import numpy as np

from raterboard.core.arrays import count_by
from raterboard.core.item import Doubt, Item
from raterboard.models.joint.covariates import Covariates
from raterboard.models.joint.fitting import JointModel
from raterboard.models.joint.panels import Panels
from raterboard.models.joint.ratings import Ratings
from raterboard.models.joint.results import JointFit
from raterboard.models.joint.terms import design_of
from raterboard.models.support import is_adjustable


class NoFit(Enum):
    """Why an item has no joint model. Each value is a clause."""

    NOTHING_TO_ADJUST = "there is nothing to adjust"
    NO_FIRST_MARKS = "no operational mark can be used to compare raters"
    UNLINKED = (
        "only blind second marks of a random sample, seeds, or scripts dealt at random can tell a "
        "lenient rater from an able batch"
    )
    TOO_FEW = "there are too few ratings"
    UNDETERMINED = "the ratings do not determine the model"


def model_of(ratings: Ratings, scores: Covariates, at_random: bool) -> JointModel | NoFit:
    """The model of one item's ratings, ready to fit."""
    item, centre = ratings.item, scores.sitting.centre
    if not is_adjustable(item):
        return NoFit.NOTHING_TO_ADJUST
    if not len(ratings.batch_raters):
        return NoFit.NO_FIRST_MARKS
    if at_random:
        group, judged, panels = np.zeros(len(item.raters), np.int64), item.judged, None
    elif ratings.linked.any():
        group, judged, panels = ratings.group, ratings.linked, Panels.of(ratings)
    else:
        return NoFit.UNLINKED
    # Their scripts may have been under-marked, so their higher marks may be no leniency.
    judged = judged & (count_by(item.rater[item.doubt == Doubt.SECOND_ONLY], len(judged)) == 0)
    covariates = scores.of(item, own_rater_removed=at_random).values()
    design, positions = design_of(ratings, covariates, centre, panels)
    if design.df < 2:
        return NoFit.TOO_FEW
    return JointModel(ratings, design, positions, group, judged, centre is None and not covariates)


def fit_items(
    items: Iterable[Item], covariates: Covariates, at_random: bool
) -> tuple[dict[str, JointFit], dict[str, NoFit]]:
    """The fit of each item that allows one, and why each other item does not."""
    fits, why_not = {}, {}
    for item in items:
        try:
            model = model_of(Ratings(item), covariates, at_random)
            if isinstance(model, NoFit):
                why_not[item.name] = model
            else:
                fits[item.name] = model.fit()
        except np.linalg.LinAlgError:
            why_not[item.name] = NoFit.UNDETERMINED
    return fits, why_not
