"""Fitting the joint model: leniency told apart from the ability of the scripts dealt."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from raterboard.core.arrays import Floats, Ints, Mask, count_by, mean_by, ratio, sum_by
from raterboard.core.caches import cached_property
from raterboard.core.sitting import Item
from raterboard.models.joint import reml
from raterboard.models.joint.covariates import Covariates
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
from raterboard.models.support import Unsupported, check_adjustable

MOST_RATERS = 6_000
_START = np.array([2.0, 0.1, 0.1, 0.2])
FINE, ROUGH = 1e-6, 1e-2  # tolerances of the deviance: for estimates, and for tests
# With more columns than this a step takes many seconds, so estimates are rough too. That is still
# within a tenth of a ratio's standard error.
_VAST = 5_000


@dataclass(frozen=True, eq=False)
class JointModel:
    """One item's model, before it is fitted."""

    ratings: Ratings
    design: Design
    positions: Ints  # of the design's rating columns
    group: Ints  # leniencies are centred within these
    judged: Mask  # the raters who get an estimate
    is_plain: bool  # no covariates and no centres

    def leniency_at(self, ratios: Floats) -> Floats:
        """Each rater's leniency in points, with the variance ratios taken as known."""
        return self._leniency(effects_at(self.design.products(), ratios))

    def fit(self) -> JointFit:
        """Estimates the variances and leniencies, and tests whether the raters differ."""
        d, products = self.design, self.design.products()
        best = fit_ratios(products)
        ratios, effects, noise, deviance = best.ratios, best.effects, best.variance, best.deviance
        leniency, own_error = self._leniency(effects), self._error_variance(best)
        doubt = np.sum(self._centred(reml.doubt(best)[d.raters]) ** 2, axis=1)
        positions = self._position_effects(best)
        del best  # with its factorisation, before the tests make theirs

        def with_leniency(value: float) -> Equations:
            start = ratios.copy()
            if BATCH in products.free:
                start[BATCH] += max(start[LENIENCY] - value, 0)
            start[LENIENCY] = value
            others = [term for term in products.free if term != LENIENCY]
            model = products if value else products.without(LENIENCY)
            return reml.maximise(model, start, others, ROUGH)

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


def model_of(item: Item, scores: Covariates, at_random: bool) -> JointModel:
    """The model of one item, ready to fit. Raises `Unsupported` if its ratings allow none."""
    check_adjustable(item)
    if item.judged.sum() > MOST_RATERS:
        raise Unsupported(f"there are more than {MOST_RATERS:,} raters")
    ratings, centre = Ratings(item), scores.sitting.centre
    covariates = scores.of(item, own_rater_removed=at_random).values()
    if not len(ratings.batch_raters):
        raise Unsupported("no rater gave an operational mark")
    if at_random:
        group, judged, panels = np.zeros(len(item.raters), np.int64), item.judged, None
    elif ratings.linked.any():
        group, judged, panels = ratings.group, ratings.linked, ratings.panels()
    else:
        raise Unsupported(
            "only second marks, seeds, or scripts dealt at random can tell a lenient rater "
            "from an able batch"
        )
    design, positions = design_of(ratings, covariates, centre, panels)
    if design.df < 2:
        raise Unsupported("there are too few ratings")
    return JointModel(ratings, design, positions, group, judged, centre is None and not covariates)


def fit_items(
    items: Iterable[Item], covariates: Covariates, at_random: bool
) -> tuple[dict[str, JointFit], dict[str, str]]:
    """The fit of each item that allows one, and for each other item a clause that says why not."""
    fits, why_not = {}, {}
    for item in items:
        try:
            fits[item.name] = model_of(item, covariates, at_random).fit()
        except Unsupported as reason:
            why_not[item.name] = str(reason)
        except np.linalg.LinAlgError:
            why_not[item.name] = "the ratings do not determine the model"
    return fits, why_not


def fit_ratios(products: Products) -> Equations:
    """The equations at the REML estimates of the variance ratios."""
    start = np.zeros(len(_START))
    start[products.free] = _START[products.free]
    is_vast = len(products.term) - products.diagonal > _VAST
    return reml.maximise(products, start, products.free, ROUGH if is_vast else FINE)
