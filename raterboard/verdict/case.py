"""Everything that the verdict weighs, under one set of weights and cuts."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from raterboard.assumptions.checks import Check
from raterboard.assumptions.far_out import check_batches, check_far_out
from raterboard.assumptions.levels import ONE_LEVEL, levels_of
from raterboard.core.arrays import count_by
from raterboard.core.caches import cached_property
from raterboard.core.item import Item
from raterboard.core.wording import counted
from raterboard.grading.results import OPERATIONAL, Comparison, Grader, Results
from raterboard.models.joint.results import UNKNOWN_SHARE, JointFit
from raterboard.models.support import is_adjustable
from raterboard.models.yardstick import Yardstick
from raterboard.schemes.running import shifted
from raterboard.verdict.errors import ScoreErrors
from raterboard.verdict.held_out import HeldOut
from raterboard.verdict.risk import Tally, TrueComposites


@dataclass(frozen=True, eq=False)
class Case:
    yardstick: Yardstick
    screened: tuple[Check, ...]  # the checks that came before the fit
    grader: Grader
    errors: ScoreErrors
    held_out: HeldOut | None
    results: Mapping[str, Results]  # the operational ones, then each scheme's
    comparisons: Mapping[str, Comparison]
    truth: TrueComposites | None

    def left(self, scheme: str) -> float:
        """The mean square rater effect in a composite."""
        w = self.grader.item_weights
        return float(w @ self.errors.left[scheme] @ w)

    @property
    def removable(self) -> float:
        """The part of the unadjusted rater effect that is known."""
        w = self.grader.item_weights
        return float(w @ self.errors.removable @ w)

    @cached_property
    def inconsistency(self) -> float:
        w = self.grader.item_weights
        return max(float(w @ self.errors.inconsistency @ w), 0.0)

    @cached_property
    def error(self) -> float:
        """The mean squared error of an unadjusted composite."""
        weights = self.grader.weight_by_item
        unknown = [
            weights[name] ** 2 * fit.residual_variance
            for name, fit in self.fits.items()
            if name not in self.yardstick.inconsistency
        ]
        return float(self.left(OPERATIONAL) + self.inconsistency + UNKNOWN_SHARE * sum(unknown))

    @cached_property
    def tallies(self) -> dict[str, Tally]:
        """The wrong grades as marked and under each scheme; empty without cuts."""
        if self.truth is None or not self.grader.exam.grades:
            return {}
        return {name: self.truth.tally(results.grade) for name, results in self.results.items()}

    @cached_property
    def items(self) -> list[Item]:
        """The items that count towards the composite and could be adjusted."""
        weighted = zip(self.yardstick.sitting.items, self.grader.item_weights, strict=True)
        return [item for item, weight in weighted if weight and _adjustable(item)]

    @cached_property
    def fits(self) -> dict[str, JointFit]:
        known = self.yardstick.fits
        return {item.name: known[item.name] for item in self.items if item.name in known}

    @cached_property
    def bundles(self) -> dict[tuple[str, ...], JointFit]:
        return {n: fit for n, fit in self.yardstick.bundles.items() if set(n) <= self.fits.keys()}

    @property
    def has_unlinked_groups(self) -> bool:
        return any(fit.ratings.split for fit in self.fits.values())

    @property
    def has_uncompared_raters(self) -> bool:
        """Examinees had different raters, though no item has two named ones to compare."""
        by_item = {
            item.name: {item.raters[r] for r in np.unique(item.rater[item.carried])}
            for item, weight in zip(
                self.yardstick.sitting.items, self.grader.item_weights, strict=True
            )
            if weight and item.adjust
        }
        options = (
            choice.items for choice in self.grader.exam.choices if choice.best < len(choice.items)
        )
        if any(len({frozenset(by_item.get(name, ())) for name in names}) > 1 for names in options):
            return True
        items = map(self.yardstick.sitting.item, by_item)
        return any(len(by_item[i.name]) > 1 and i.pooled[i.rater[i.carried]].any() for i in items)

    @cached_property
    def checks(self) -> tuple[Check, ...]:
        """Of every assumption: those before the fit, and those that read it."""
        fits = self.yardstick.fits.values()
        far_out = [check for fit in fits for check in (*check_far_out(fit), *check_batches(fit))]
        return (*self.screened, *far_out, *self._check_levels())

    def _check_levels(self) -> list[Check]:
        """With the grades that would change if every such gap were leniency."""
        found, level_marks = {}, {}
        for name, fit in self.fits.items():
            item = self.yardstick.sitting.item(name)
            if levels := levels_of(fit, self.yardstick.inconsistency.get(name, fit.noise)):
                found[name] = levels.seen
                if levels.seen:
                    level_marks[name] = shifted(item, -levels.level[item.rater])
        in_grades = ""
        if level_marks and self.grader.exam.grades:
            moves = Comparison.of(self.grader.operational, self.grader.results(level_marks).grade)
            in_grades = f" (closing the gap would change {counted(moves.changed, 'grade')})"
        return [Check(ONE_LEVEL, name, seen and seen + in_grades) for name, seen in found.items()]


def has_same_raters(item: Item) -> bool:
    """Whether every essay had the same raters, whose leniency then favours nobody."""
    rows = item.first_carried
    essays = np.count_nonzero(count_by(item.examinee[rows]))
    marked = count_by(item.rater[rows])
    return bool(np.all(marked[marked > 0] == essays) and not item.pooled[item.rater[rows]].any())


def _adjustable(item: Item) -> bool:
    raters = np.count_nonzero(count_by(item.rater[item.first_carried]))
    return is_adjustable(item) and bool(raters > 1)
