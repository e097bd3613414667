"""The joint model of one item: leniency told apart from the ability of the scripts dealt."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from raterboard.arrays import Floats, Ints, Mask, count_by, mean_by, ratio, sum_by
from raterboard.evidence.joint_design import design_of
from raterboard.evidence.joint_ratings import Ratings
from raterboard.models import reml
from raterboard.models.mixed import BATCH, CENTRE, EXAMINEE, LENIENCY, Design, Equations
from raterboard.models.variances import Variances

MOST_RATERS = 6_000
SIGNIFICANT = 0.05
LEAST_DF = 10  # with fewer, no difference between raters is taken as shown
SMALL_SHARE = 0.05  # of a mark's error variance: leniency shown to be below it does not matter
SMALL_RATIO = SMALL_SHARE / (1 - SMALL_SHARE)
JUDGED_SHARE = 0.8  # of the scores, by raters with an estimate, for leniency to be called small
_START = np.array([2.0, 0.1, 0.1, 0.2])
_FINE, _ROUGH = 1e-6, 1e-2  # tolerances of the deviance: for estimates, and for tests


@dataclass(frozen=True)
class PositionEffect:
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
    ratios: Floats
    evidence_df: int
    leniency: Floats
    error_variance: Floats  # of each leniency, about its linked group's mean
    unseen_variance: float  # in a score, from the levels of groups that nothing links
    p: float  # of the test that the raters do not differ
    is_small: bool  # leniency is shown to be below SMALL_SHARE
    cautious_se: Floats  # of taking every leniency as 0, where they are not shown to differ
    variances: Variances  # `true` takes in batch, centre and covariates; NaN if not separable
    residual_variance: float  # examinee + inconsistency
    positions: tuple[PositionEffect, ...]
    bias: Floats  # for each of the item's ratings, its rater's leniency and its position's effect
    expected: Floats  # each essay's true score, as its batch, centre and covariates predict it

    @property
    def raters_differ(self) -> bool:
        return self.p < SIGNIFICANT

    @property
    def doubt(self) -> Floats:
        """The variance of the leniency in each of the item's ratings, given the estimate."""
        by_rater = np.nan_to_num(self.error_variance, nan=self.variances.leniency)
        return by_rater[self.ratings.item.rater]

    def true_scores(self, inconsistency: float) -> tuple[Floats, Floats]:
        """The mean and standard deviation of each essay's true score, given all its ratings."""
        item, rows = self.ratings.item, self.ratings.rows
        essay = self.ratings.essay[: len(rows)]
        noise = (inconsistency + mean_by(essay, self.doubt[rows])) / count_by(essay)
        spread = max(self.residual_variance - inconsistency, 0.0)
        trust = ratio(spread, spread + noise, otherwise=1.0)
        observed = mean_by(essay, (item.score - self.bias)[rows])
        return self.expected + trust * (observed - self.expected), np.sqrt(trust * noise)


@dataclass(frozen=True, eq=False)
class JointModel:
    ratings: Ratings
    design: Design
    positions: Ints  # of the design's rating columns
    group: Ints  # leniencies are centred within these
    judged: Mask  # the raters who get an estimate

    def leniency_at(self, ratios: Floats) -> Floats:
        return self._leniency(Equations(self.design, ratios))

    def fit(self) -> JointFit:
        d = self.design
        best, free = fit_ratios(d), free_terms(d)
        others = [term for term in free if term != LENIENCY]

        def with_leniency(value: float) -> Equations:
            start = best.ratios.copy()
            start[BATCH] += max(start[LENIENCY] - value, 0) * bool(d.random_batches)
            start[LENIENCY] = value
            return reml.maximise(d, start, others, _ROUGH)

        p, is_small, cautious = 1.0, False, best
        enough = self._evidence_df >= LEAST_DF
        if enough and best.ratios[LENIENCY] > reml.NOTHING:
            p = reml.boundary_p(with_leniency(0.0), best)
        if best.ratios[LENIENCY] < SMALL_RATIO:
            cautious = with_leniency(SMALL_RATIO)
            # What holds of a few linked raters need not hold of the many who are not.
            known = self._load[self.judged].sum() >= JUDGED_SHARE * self._load.sum()
            is_small = enough and known and reml.boundary_p(cautious, best) < SIGNIFICANT

        doubt = np.sum(self._centred(reml.leniency_doubt(best, free)) ** 2, axis=1)
        variance = np.where(best.ratios > reml.NOTHING, best.ratios, 0.0) * best.variance
        live = len(self.ratings.examinee)
        between = (d.essay_columns @ best.effects[d.batches.start :])[:live]
        bias = np.nan_to_num(self._leniency(best))[self.ratings.item.rater] + self._offsets(best)
        true = float(variance[EXAMINEE] + variance[CENTRE] + between.var())
        separable = EXAMINEE in free
        return JointFit(
            ratings=self.ratings,
            has_batches=bool(d.batch.shape[1]),
            ratios=best.ratios,
            evidence_df=self._evidence_df,
            leniency=self._leniency(best),
            error_variance=self._error_variance(best) + doubt,
            unseen_variance=float(variance[LENIENCY]) * self._unseen,
            p=p,
            is_small=bool(is_small),
            cautious_se=np.sqrt(self._error_variance(cautious) + self._leniency(cautious) ** 2),
            variances=Variances(
                true if separable else np.nan,
                float(variance[LENIENCY]),
                best.variance if separable else np.nan,
            ),
            residual_variance=float(variance[EXAMINEE]) + best.variance,
            positions=self._position_effects(best),
            bias=bias,
            expected=self._expected(best, bias),
        )

    @property
    def _evidence_df(self) -> int:
        d = self.design
        if d.batch.shape[1]:  # only second marks then speak of leniency
            return min(self.ratings.second_marks, d.df)
        return d.df - int(self.judged.sum())

    @cached_property
    def _load(self) -> Floats:
        item = self.ratings.item
        return sum_by(item.rater, item.share, len(item.raters))

    @cached_property
    def _share(self) -> Floats:
        """Each rater's share of their group's scores, so that centring moves no group's mean."""
        load = (self._load + 1e-9) * self.judged
        return ratio(load, sum_by(self.group, load)[self.group], otherwise=0.0)

    @property
    def _unseen(self) -> float:
        """The variance between the groups' mean leniencies, over σb²."""
        weight = ratio(
            sum_by(self.group, self._load * self.judged), self._load.sum(), otherwise=0.0
        )
        return float(np.sum(weight * (weight.sum() - weight) * sum_by(self.group, self._share**2)))

    def _offsets(self, at: Equations) -> Floats:
        """Each rating's position effect, about its mean in the scores."""
        item = self.ratings.item
        effect = np.zeros(len(item.positions))
        effect[self.positions] = at.effects[self.design.raters : self.design.batches.start]
        offsets = effect[item.position]
        return np.asarray(offsets - np.average(offsets, weights=item.share + 1e-12))

    def _position_effects(self, at: Equations) -> tuple[PositionEffect, ...]:
        item, start = self.ratings.item, self.design.raters
        others = np.setdiff1d(item.position[self.ratings.rows], self.positions)
        reference = " or ".join(item.positions[position] or "none" for position in others)
        return tuple(
            PositionEffect(
                item.positions[position] or "none",
                reference,
                float(at.effects[column]),
                float(np.sqrt(at.variance * at.inverse[column, column])),
            )
            for column, position in enumerate(self.positions, start)
        )

    def _centred(self, columns: Floats) -> Floats:
        means = np.zeros((self.group.max() + 1, columns.shape[1]))
        np.add.at(means, self.group, self._share[:, None] * columns)
        return np.asarray(columns - means[self.group])

    def _leniency(self, at: Equations) -> Floats:
        centred = self._centred(at.effects[: self.design.raters, None])[:, 0]
        return np.where(self.judged, centred, np.nan)

    def _error_variance(self, at: Equations) -> Floats:
        block = at.inverse[: self.design.raters, : self.design.raters]
        centred = self._centred(self._centred(block).T).diagonal()
        return np.where(self.judged, at.variance * np.maximum(centred, 0.0), np.nan)

    def _expected(self, at: Equations, bias: Floats) -> Floats:
        """An essay's mean score less its ratings' bias, its examinee effect and its errors."""
        d, rows = self.design, self.ratings.rows
        scores = mean_by(d.essay[: len(rows)], (self.ratings.item.score - bias)[rows])
        own = sum_by(d.essay, at.Py) * (at.ratios[EXAMINEE] + 1 / d.k)
        return np.asarray(scores - own[: len(scores)])


def free_terms(design: Design) -> list[int]:
    present = {
        EXAMINEE: design.k.max() > 1,
        LENIENCY: True,
        BATCH: design.random_batches > 0,
        CENTRE: design.centre is not None,
    }
    return [term for term, is_present in present.items() if is_present]


def fit_ratios(design: Design) -> Equations:
    free = free_terms(design)
    start = np.zeros(len(_START))
    start[free] = _START[free]
    return reml.maximise(design, start, free, _FINE)


def batches_p(ratings: Ratings) -> float:
    """The likelihood-ratio test that raters' batches do not differ in ability."""
    null = fit_ratios(design_of(ratings)[0])
    design, _ = design_of(ratings, panels=np.zeros((len(ratings.batch_raters), 0)))
    start = null.ratios.copy()
    start[[LENIENCY, BATCH]] = start[LENIENCY] / 2 + 0.01
    return reml.boundary_p(null, reml.maximise(design, start, free_terms(design), _ROUGH))
