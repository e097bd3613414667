"""What the joint model finds on one item, and the thresholds by which that is read."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from raterboard.core.arrays import Floats, Ints, count_by, distinct, mean_by, ratio
from raterboard.core.item import Item
from raterboard.models.joint.ratings import Ratings
from raterboard.models.longford.variances import Variances

SIGNIFICANT = 0.05
LEAST_DF = 10  # with fewer, no difference between raters is taken as shown
SMALL_SHARE = 0.05  # of a mark's error variance: leniency shown to be below it does not matter
SMALL_RATIO = SMALL_SHARE / (1 - SMALL_SHARE)
A_BATCH = 10  # essays, from which a rater with no estimate rules out an all-clear
UNKNOWN_SHARE = 0.25  # of σa² + σe², taken as σe² where nothing measures it
JUDGED_SHARE = 0.8  # of the scores, by raters with an estimate, for leniency to be called small


@dataclass(frozen=True)
class PositionEffect:
    """How many points higher any rater marks in `position` than in `reference`."""

    position: str
    reference: str
    points: float
    se: float

    @property
    def is_clear(self) -> bool:
        return abs(self.points) > 2.58 * self.se


@dataclass(frozen=True, eq=False)
class JointFit:
    """Figures for raters are NaN where the design cannot tell leniency from batch."""

    ratings: Ratings
    has_batches: bool
    is_plain: bool  # no covariates and no centres
    ratios: Floats
    deviance: float
    is_quick: bool  # the deviance is that of quick equations
    evidence_df: int
    leniency: Floats
    error_variance: Floats  # of each leniency, about its linked group's mean
    unseen_variance: float  # in a score, from the levels of groups that nothing links
    p: float  # of the test that the raters do not differ
    unlike: Ints  # the raters who, on their own marks, differ by enough to matter
    batches_p: float | None  # of the test that batches do not differ, if this model affords it
    is_small: bool  # leniency is shown to be below SMALL_SHARE
    cautious_se: Floats  # of taking every leniency as 0, where they are not shown to differ
    variances: Variances  # `true` takes in batch, centre and covariates; NaN if not separable
    noise: float  # σe², which without second marks takes in the examinee's variance
    residual_variance: float  # examinee + inconsistency
    positions: tuple[PositionEffect, ...]
    offsets: Mapping[str, float]  # each position's effect, about its mean in the scores
    expected: Floats  # each essay's true score, as its batch, centre and covariates predict it
    expected_for: Ints  # those essays' examinees
    far_out: Ints = field(default_factory=lambda: np.empty(0, np.int64))  # of the unlike raters

    @property
    def raters_differ(self) -> bool:
        return self.p < SIGNIFICANT

    @property
    def unjudged(self) -> Ints:
        """The raters who marked a batch of their own, and whom nothing compares with another."""
        item = self.ratings.item
        return np.flatnonzero(np.isnan(self.leniency) & (item.load >= A_BATCH) & ~item.pooled)

    def bias(self, item: Item) -> Floats:
        """Of the item that was fitted, or of that with late ratings."""
        return bias_in(item, self.leniency, self.offsets)

    def doubt(self, item: Item) -> Floats:
        """The variance of the leniency in each of the item's ratings, given the estimate."""
        return np.nan_to_num(self.error_variance, nan=self.variances.leniency)[item.rater]

    def true_scores(self, item: Item, inconsistency: float) -> tuple[Ints, Floats, Floats]:
        """Each essay's examinee, and the mean and standard deviation of its true score, given all
        its ratings. Nothing predicts a late essay, so it is drawn towards the overall mean."""
        rows = item.evidence
        who, essay = distinct(item.examinee[rows])
        expected = np.full(int(item.examinee[-1]) + 1, np.nan)
        expected[self.expected_for] = self.expected
        is_late = np.isnan(expected[who])
        expected = np.where(is_late, self.expected.mean(), expected[who])
        spread = max(self.residual_variance - inconsistency, 0.0) + is_late * self.expected.var()
        noise = (inconsistency + mean_by(essay, self.doubt(item)[rows])) / count_by(essay)
        trust = ratio(spread, spread + noise, otherwise=1.0)
        observed = mean_by(essay, (item.score - self.bias(item))[rows])
        return who, expected + trust * (observed - expected), np.sqrt(trust * noise)


def bias_in(item: Item, leniency: Floats, offsets: Mapping[str, float]) -> Floats:
    """For each rating, its rater's leniency and its position's effect."""
    bias = np.nan_to_num(leniency)[item.rater]
    if offsets:
        bias += np.array([offsets.get(name, 0.0) for name in item.positions])[item.position]
    return bias
