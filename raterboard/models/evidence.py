"""What the schemes and the verdict need to know of a sitting, each part worked out once."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from raterboard.core.caches import cached_property
from raterboard.core.sitting import Item, Sitting
from raterboard.models.de_gruijter.overlap import Overlap
from raterboard.models.joint import reml
from raterboard.models.joint.bundles import totals
from raterboard.models.joint.covariates import Covariates
from raterboard.models.joint.dealing import (
    CENTRES,
    OVERLAP,
    Dealing,
    DealingTest,
    centres_p,
    intake_p,
)
from raterboard.models.joint.fitting import MOST_RATERS, JointModel, batches_p
from raterboard.models.joint.products import EXAMINEE
from raterboard.models.joint.ratings import Ratings
from raterboard.models.joint.results import LEAST_DF, JointFit
from raterboard.models.joint.terms import design_of
from raterboard.models.longford.components import Components, estimate_components

T = TypeVar("T")


class Unsupported(Exception):
    """The data cannot support a method on an item. The message is a clause that says why."""


def check_adjustable(item: Item) -> None:
    if not item.adjust:
        raise Unsupported("the settings say not to adjust")
    scores = item.score[item.independent]
    if not len(scores) or np.ptp(scores) == 0:
        raise Unsupported("the scores do not vary")
    if item.judged.sum() < 2:
        raise Unsupported("there are not two raters to compare")


def is_adjustable(item: Item) -> bool:
    try:
        check_adjustable(item)
    except Unsupported:
        return False
    return True


@dataclass(frozen=True, eq=False)
class Evidence:
    sitting: Sitting
    # Set when some marks are held out of `whole`'s sitting. Standard errors are then not needed.
    whole: "Evidence | None" = None
    _fits: dict[tuple[str, bool], JointFit | str] = field(default_factory=dict)
    _made: dict[object, Any] = field(default_factory=dict)

    def once(self, make: Callable[["Evidence"], T]) -> T:
        """For what a module that imports this one works out, and several callers need."""
        if make not in self._made:
            self._made[make] = make(self)
        made: T = self._made[make]
        return made

    @cached_property
    def overlap(self) -> Mapping[str, Overlap]:
        return {item.name: Overlap(item) for item in self.sitting.items}

    @cached_property
    def components(self) -> Mapping[str, Components]:
        return estimate_components(self.sitting)

    @cached_property
    def covariates(self) -> Covariates:
        return Covariates(self.sitting)

    @cached_property
    def dealing(self) -> Dealing:
        tests = [
            DealingTest(item.name, source, p)
            for item in self.sitting.items
            for source, values in self.covariates.of(item, own_rater_removed=True).items()
            if (p := intake_p(item, values)) is not None
        ]
        if (centre := self.sitting.centre) is not None:
            tests += [
                DealingTest(item.name, CENTRES, p)
                for item in self.sitting.items
                if (p := centres_p(item, centre)) is not None
            ]
        # The test on second marks takes two more fits, so it is spared once the matter is settled.
        for item in self.sitting.items:
            if (
                not any(test.p < 1e-6 for test in tests)
                and (p := self._batches_p(item)) is not None
            ):
                tests.append(DealingTest(item.name, OVERLAP, p))
        return Dealing(tuple(tests))

    @property
    def declaration_refuted(self) -> bool:
        return self.sitting.dealt_at_random and bool(self.dealing.against)

    def joint(self, item: Item) -> JointFit | str:
        """The model under the declared allocation, or why there is none."""
        return self._fit(item, self.sitting.dealt_at_random)

    @cached_property
    def trusted(self) -> Mapping[str, JointFit | str]:
        """Each item's model, with a random allocation believed only if the data allow it."""
        return {item.name: self._fit(item, self._at_random) for item in self.sitting.items}

    @cached_property
    def bundles(self) -> Mapping[tuple[str, ...], JointFit]:
        """The model of each set of criteria's total, by the criteria's names."""
        fitted = [i for i in self.sitting.items if isinstance(self.trusted[i.name], JointFit)]
        return {
            names: fit
            for names, total in totals(self.sitting, fitted).items()
            if isinstance(fit := self._fit(total, self._at_random), JointFit)
        }

    @property
    def _at_random(self) -> bool:
        return self.sitting.dealt_at_random and not self.declaration_refuted

    def inconsistency(self, item: Item) -> float | None:
        """The best estimate of σe²: the joint model's, else stated or borrowed."""
        fit, components = self.trusted[item.name], self.components[item.name]
        if isinstance(fit, JointFit) and not np.isnan(fit.variances.inconsistency):
            return fit.variances.inconsistency
        return components.inconsistency if components.origin else None

    def joint_model(self, item: Item, at_random: bool) -> JointModel:
        check_adjustable(item)
        if item.judged.sum() > MOST_RATERS:
            raise Unsupported(f"there are more than {MOST_RATERS:,} raters")
        ratings, centre = Ratings(item), self.sitting.centre
        covariates = self.covariates.of(item, own_rater_removed=at_random).values()
        if not len(ratings.batch_raters):
            raise Unsupported("no rater gave an operational mark")
        is_plain = centre is None and not covariates
        if at_random:
            everyone = np.zeros(len(item.raters), np.int64), item.judged
            model = JointModel(
                ratings, *design_of(ratings, covariates, centre), *everyone, is_plain
            )
        elif ratings.linked.any():
            design = design_of(ratings, covariates, centre, ratings.panels())
            model = JointModel(ratings, *design, ratings.group, ratings.linked, is_plain)
        else:
            raise Unsupported(
                "only second marks, seeds, or scripts dealt at random can tell a lenient rater "
                "from an able batch"
            )
        if model.design.df < 2:
            raise Unsupported("there are too few ratings")
        return model

    def _fit(self, item: Item, at_random: bool) -> JointFit | str:
        if (item.name, at_random) not in self._fits:
            fit: JointFit | str
            try:
                fit = self.joint_model(item, at_random).fit()
            except Unsupported as reason:
                fit = str(reason)
            except np.linalg.LinAlgError:
                fit = "the ratings do not determine the model"
            self._fits[item.name, at_random] = fit
        return self._fits[item.name, at_random]

    def _batches_p(self, item: Item) -> float | None:
        fit = self.joint(item)
        if (
            isinstance(fit, str)
            or fit.ratings.second_marks < LEAST_DF
            or fit.ratios[EXAMINEE] >= reml.LARGEST  # as it is where raters never disagree
        ):
            return None
        return batches_p(fit)
