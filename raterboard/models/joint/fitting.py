"""Fitting the joint model: leniency told apart from the ability of the scripts dealt."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from raterboard.core.arrays import Floats, Ints, Mask, count_by, mean_by, ratio, sum_by
from raterboard.core.caches import cached_property
from raterboard.models.joint import reml
from raterboard.models.joint.design import Design
from raterboard.models.joint.equations import Equations, effects_at
from raterboard.models.joint.products import BATCH, CENTRE, EXAMINEE, LENIENCY, Products
from raterboard.models.joint.ratings import Ratings
from raterboard.models.joint.results import (
    JUDGED_SHARE,
    LEAST_DF,
    SIGNIFICANT,
    SMALL_RATIO,
    JointFit,
    PositionEffect,
)
from raterboard.models.joint.terms import design_of
from raterboard.models.longford.variances import Variances

MOST_RATERS = 6_000
_START = np.array([2.0, 0.1, 0.1, 0.2])
_FINE, _ROUGH = 1e-6, 1e-2  # tolerances of the deviance: for estimates, and for tests
# With more columns than this a step takes many seconds, so estimates are rough too. That is still
# within a tenth of a ratio's standard error.
_VAST = 5_000


@dataclass(frozen=True, eq=False)
class JointModel:
    ratings: Ratings
    design: Design
    positions: Ints  # of the design's rating columns
    group: Ints  # leniencies are centred within these
    judged: Mask  # the raters who get an estimate
    is_plain: bool  # no covariates and no centres

    def leniency_at(self, ratios: Floats) -> Floats:
        return self._leniency(effects_at(self.design.products(), ratios))

    def fit(self) -> JointFit:
        d, products = self.design, self.design.products()
        best = fit_ratios(products)
        ratios, effects, noise, deviance = best.ratios, best.effects, best.variance, best.deviance
        leniency, own_error = self._leniency(effects), self._error_variance(best)
        doubt = np.sum(self._centred(reml.doubt(best)[d.raters]) ** 2, axis=1)
        positions = self._position_effects(best)
        del best  # with its factorisation, before the tests make theirs

        def with_leniency(value: float) -> Equations:
            start = ratios.copy()
            start[BATCH] += max(start[LENIENCY] - value, 0) * (BATCH in products.free)
            start[LENIENCY] = value
            others = [term for term in products.free if term != LENIENCY]
            model = products if value else products.without(LENIENCY)
            return reml.maximise(model, start, others, _ROUGH)

        p, is_small, cautious_variance = 1.0, False, own_error + leniency**2
        enough = self._evidence_df >= LEAST_DF
        if enough and ratios[LENIENCY] > reml.NOTHING:
            p = reml.boundary_p(with_leniency(0.0).deviance, deviance)
        if ratios[LENIENCY] < SMALL_RATIO:
            at = with_leniency(SMALL_RATIO)
            cautious_variance = self._error_variance(at) + self._leniency(at.effects) ** 2
            # What holds of a few linked raters need not hold of the many who are not.
            known = self._load[self.judged].sum() >= JUDGED_SHARE * self._load.sum()
            is_small = enough and known and reml.boundary_p(at.deviance, deviance) < SIGNIFICANT

        batches_p = None
        if self._adds_only_batches:
            batches_p = reml.boundary_p(fit_ratios(products.without(BATCH)).deviance, deviance)

        variance = np.where(ratios > reml.NOTHING, ratios, 0.0) * noise
        between = d.predicted(effects)[: len(self.ratings.examinee)]
        bias = np.nan_to_num(leniency)[self.ratings.item.rater] + self._offsets(effects)
        true = float(variance[EXAMINEE] + variance[CENTRE] + between.var())
        separable = EXAMINEE in products.free
        return JointFit(
            ratings=self.ratings,
            has_batches=bool(d.batch.shape[1]),
            is_plain=self.is_plain,
            ratios=ratios,
            deviance=deviance,
            evidence_df=self._evidence_df,
            leniency=leniency,
            error_variance=own_error + doubt,
            unseen_variance=float(variance[LENIENCY]) * self._unseen,
            p=p,
            batches_p=batches_p,
            is_small=bool(is_small),
            cautious_se=np.sqrt(cautious_variance),
            variances=Variances(
                true if separable else np.nan,
                float(variance[LENIENCY]),
                noise if separable else np.nan,
            ),
            residual_variance=float(variance[EXAMINEE]) + noise,
            positions=positions,
            bias=bias,
            expected=self._expected(effects, bias),
        )

    @property
    def _adds_only_batches(self) -> bool:
        """To the model with no covariates or centres. Its one panel then stands for the mean."""
        d = self.design
        is_dealt = np.diff(d.batch.indptr)[: len(self.ratings.examinee)].all()
        return bool(self.is_plain and d.panels.shape[1] == 1 < len(d.panels) and is_dealt)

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

    def _offsets(self, effects: Floats) -> Floats | float:
        """Each rating's position effect, about its mean in the scores."""
        if not len(self.positions):
            return 0.0
        item = self.ratings.item
        effect = np.zeros(len(item.positions))
        effect[self.positions] = effects[self.design.rating_columns]
        offsets = effect[item.position]
        return np.asarray(offsets - np.average(offsets, weights=item.share + 1e-12))

    def _position_effects(self, at: Equations) -> tuple[PositionEffect, ...]:
        item, columns = self.ratings.item, self.design.rating_columns
        others = np.setdiff1d(count_by(item.position[self.ratings.rows]).nonzero(), self.positions)
        reference = " or ".join(item.positions[position] or "none" for position in others)
        effects = at.effects[columns]
        errors = np.sqrt(at.variance * at.covariance(columns).diagonal())
        return tuple(
            PositionEffect(item.positions[position] or "none", reference, float(points), float(se))
            for position, points, se in zip(self.positions, effects, errors, strict=True)
        )

    @cached_property
    def _averaging(self) -> csr_array:
        """Groups × raters: takes each group's mean."""
        return csr_array((self._share, (self.group, np.arange(len(self.group)))))

    def _centred(self, values: Floats) -> Floats:
        return np.asarray(values - (self._averaging @ values)[self.group])

    def _leniency(self, effects: Floats) -> Floats:
        return np.where(self.judged, self._centred(effects[self.design.raters]), np.nan)

    def _error_variance(self, at: Equations) -> Floats:
        block = at.covariance(self.design.raters)
        with_mean = (self._averaging @ block)[self.group, np.arange(len(block))]
        centred = block.diagonal() - 2 * with_mean + (self._averaging @ with_mean)[self.group]
        return np.where(self.judged, at.variance * np.maximum(centred, 0.0), np.nan)

    def _expected(self, effects: Floats, bias: Floats) -> Floats:
        """An essay's mean score less its ratings' bias, its examinee effect and its errors."""
        d, rows = self.design, self.ratings.rows
        scores = mean_by(d.essay[: len(rows)], (self.ratings.item.score - bias)[rows])
        return np.asarray(scores - d.unexplained(effects)[: len(scores)])


def fit_ratios(products: Products) -> Equations:
    start = np.zeros(len(_START))
    start[products.free] = _START[products.free]
    is_vast = len(products.term) - products.diagonal > _VAST
    return reml.maximise(products, start, products.free, _ROUGH if is_vast else _FINE)


def batches_p(fit: JointFit) -> float:
    """The likelihood-ratio test that raters' batches do not differ in ability, with no covariates
    or centres. It needs two models, of which the item's own `fit` may be either."""
    if fit.batches_p is not None:
        return fit.batches_p
    no_panels = np.zeros((len(fit.ratings.batch_raters), 0))
    products = design_of(fit.ratings, panels=no_panels)[0].products()
    null = fit if fit.is_plain and not fit.has_batches else fit_ratios(products.without(BATCH))
    start, deviance = null.ratios.copy(), null.deviance
    del null
    start[[LENIENCY, BATCH]] = start[LENIENCY] / 2 + 0.01
    return reml.boundary_p(deviance, reml.maximise(products, start, products.free, _ROUGH).deviance)
