"""Fitting the joint model: leniency told apart from the ability of the scripts dealt."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array
from scipy.special import fdtrc

from raterboard.core.arrays import Floats, Ints, Mask, count_by, mean_by, ratio, renumber, sum_by
from raterboard.core.caches import cached_property
from raterboard.models.joint import reml
from raterboard.models.joint.design import APART, Design
from raterboard.models.joint.equations import Equations, effects_at
from raterboard.models.joint.outliers import MATTERS, Unshrunk
from raterboard.models.joint.products import BATCH, CENTRE, EXAMINEE, LENIENCY, Products
from raterboard.models.joint.ratings import Ratings
from raterboard.models.joint.results import (
    JUDGED_SHARE,
    LEAST_DF,
    SIGNIFICANT,
    SMALL_RATIO,
    UNKNOWN_SHARE,
    JointFit,
    PositionEffect,
    bias_in,
)
from raterboard.models.joint.summing import products_of
from raterboard.models.longford.variances import Variances

PLAIN_GAP = 1e-6  # the p-value at which unlinked groups differ more than their raters can explain
_START = np.array([2.0, 0.1, 0.1, 0.2])
_GROUPS_AT_A_TIME = 200
# Standard deviations of leniency, in times a small one, with the width that each stands for.
_SPREADS = {1: 1.5, 2: 1.5, 4: 3.0}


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
        return self._leniency(effects_at(products_of(self.design), ratios))

    def fit(self) -> JointFit:
        """Estimates the variances and leniencies, and tests whether the raters differ."""
        d, products = self.design, products_of(self.design)
        start = no_batches = None
        if products.has_multipliers:
            simpler = fit_ratios(products.without(BATCH))
            start, no_batches = simpler.ratios, simpler.deviance
            del simpler
        best = fit_ratios(products, start)
        is_quick = best.is_quick
        ratios, noise, deviance = best.ratios, best.variance, best.deviance
        effects = self._with_whole_gaps(best.effects)
        leniency, own_error = self._leniency(effects), self._error_variance(best)
        doubt = np.sum(self._centred(reml.doubt(best)[d.raters]) ** 2, axis=1)
        positions, unshrunk = self._position_effects(best), self._unshrunk(best)
        del best  # with its factorisation, before the tests make theirs

        def with_leniency(value: float) -> Equations:
            start = ratios.copy()
            if BATCH in products.free:
                start[BATCH] += max(start[LENIENCY] - value, 0)
            start[LENIENCY] = value
            others = [term for term in products.free if term != LENIENCY]
            model = products if value else products.without(LENIENCY)
            return reml.rival(model, start, others, is_quick)

        p, is_small, cautious_variance = 1.0, False, own_error + leniency**2
        enough = self._evidence_df >= LEAST_DF
        if enough and ratios[LENIENCY] > reml.NOTHING:
            p = reml.boundary_p(with_leniency(0.0).deviance, deviance)
        separable = EXAMINEE in products.free
        small = SMALL_RATIO if separable else SMALL_RATIO * UNKNOWN_SHARE
        if ratios[LENIENCY] < small:
            at = with_leniency(small)
            cautious_variance = self._error_variance(at) + self._leniency(at.effects) ** 2
            unshrunk = self._unshrunk(at)
            # What holds of a few linked raters need not hold of the many who are not.
            known = self._load[self.judged].sum() >= JUDGED_SHARE * self._load.sum()
            is_small = enough and known and reml.boundary_p(at.deviance, deviance) < SIGNIFICANT
            del at

        far_out, far_p = unshrunk.far_out()
        if enough and len(far_out) and not self.ratings.far_out:
            return self._with_apart(far_out, far_p)
        if p >= SIGNIFICANT and not is_small:
            cautious_variance = np.fmax(cautious_variance, self._if_unsure(with_leniency, small))
        if self.ratings.far_out and p >= SIGNIFICANT:
            # The rest are not shown to differ, which is not to say that each is known to be fair.
            own_error = np.where(d.apart, own_error, cautious_variance)
        in_sds = np.nan_to_num(leniency) / noise**0.5
        doubt += noise * unshrunk.further_variance(in_sds, APART)
        cautious_variance += noise * unshrunk.further_variance(0 * in_sds, APART)

        batches_p = None
        if self._adds_only_batches:
            if no_batches is None:
                null = products.without(BATCH)
                no_batches = reml.rival(null, _START, null.free, is_quick).deviance
            batches_p = reml.boundary_p(no_batches, deviance)

        variance = np.where(ratios > reml.NOTHING, ratios, 0.0) * noise
        between = d.predicted(effects)[: len(self.ratings.examinee)]
        offsets = self._offsets(effects)
        true = float(variance[EXAMINEE] + variance[CENTRE] + between.var())
        return JointFit(
            ratings=self.ratings,
            has_batches=bool(d.batch.shape[1]),
            is_plain=self.is_plain,
            ratios=ratios,
            deviance=deviance,
            is_quick=is_quick,
            evidence_df=self._evidence_df,
            leniency=leniency,
            error_variance=own_error + doubt,
            unseen_variance=float(variance[LENIENCY]) * self._unseen,
            p=p,
            unlike=unshrunk.unlike_zero() if enough else far_out[:0],
            batches_p=batches_p,
            is_small=bool(is_small),
            cautious_se=np.sqrt(cautious_variance),
            variances=Variances(
                true if separable else np.nan,
                float(variance[LENIENCY]),
                noise if separable else np.nan,
            ),
            noise=noise,
            residual_variance=float(variance[EXAMINEE]) + noise,
            positions=positions,
            offsets=offsets,
            expected=self._expected(effects, bias_in(self.ratings.item, leniency, offsets)),
            expected_for=self.ratings.examinee,
        )

    def _if_unsure(self, with_leniency: Callable[[float], Equations], small: float) -> Floats:
        """Each leniency's mean square, over the spreads that weak evidence leaves open."""
        deviances, squares = [], []
        for times in _SPREADS:
            at = with_leniency(small * times**2)
            deviances.append(at.deviance)
            squares.append(self._error_variance(at) + self._leniency(at.effects) ** 2)
            del at
        weights = np.exp((min(deviances) - np.array(deviances)) / 2) * list(_SPREADS.values())
        return np.asarray(np.average(squares, axis=0, weights=weights))

    def _with_whole_gaps(self, effects: Floats) -> Floats:
        """Dealt at random, a plain gap between unlinked groups is leniency in full.

        The normal model takes each rater as a separate draw, and so doubts that all of a panel
        could be lenient together.
        """
        d, ratings = self.design, self.ratings
        if d.batch.shape[1] or not ratings.split:
            return effects
        raters = np.flatnonzero(self.judged & ratings.linked)
        group, own = renumber(ratings.group[raters]), effects[d.raters][raters]
        means, df = mean_by(group, own)[group], (group.max(), len(own) - group.max() - 1)
        between, within = np.sum((means - own.mean()) ** 2), np.sum((own - means) ** 2)
        if fdtrc(*df, ratio(between * df[1], within * df[0], otherwise=np.inf)) > PLAIN_GAP:
            return effects
        essay_group = np.zeros(len(d.k), dtype=np.int64)
        essay_group[d.essay] = ratings.group[d.rater]
        left = np.nan_to_num(mean_by(essay_group, d.unexplained(effects), len(ratings.group)))
        effects = effects.copy()
        effects[d.raters] += left[ratings.group] * ratings.linked
        return effects

    def _with_apart(self, far_out: Ints, p: float) -> JointFit:
        """The fit in which these raters have a variance of their own. `p` is the furthest's."""
        # Of two raters who are compared only with each other, either may be the one.
        in_pair = self.judged & (sum_by(self.group, self.judged)[self.group] == 2)
        far_out = np.union1d(
            far_out, np.flatnonzero(in_pair & np.isin(self.group, self.group[far_out]))
        )
        ratings = replace(self.ratings, far_out=tuple(far_out.tolist()))
        fit = replace(self, ratings=ratings, design=replace(self.design, apart=ratings.apart)).fit()
        # The partner of a far-out rater can seem so too, until that rater is set apart.
        clear = np.abs(fit.leniency[far_out]) > 3 * np.sqrt(fit.error_variance[far_out])
        clear &= np.abs(fit.leniency[far_out]) > MATTERS * fit.noise**0.5
        if not clear.any():
            return fit
        unlike = np.union1d(fit.unlike, far_out[clear])
        return replace(fit, p=min(fit.p, p), is_small=False, far_out=far_out[clear], unlike=unlike)

    def _unshrunk(self, at: Equations) -> Unshrunk:
        d, sd = self.design, at.variance**0.5
        among = self.judged & ~d.apart & (self._load > 0)
        variance = at.error_variances(d.raters)
        return Unshrunk.of(at.effects[d.raters] / sd, variance, at.ratios[LENIENCY], among)

    @property
    def _adds_only_batches(self) -> bool:
        """To the model with no covariates or centres. Its one panel then stands for the mean."""
        d = self.design
        is_dealt = np.diff(d.batch.indptr)[: len(self.ratings.examinee)].all()
        return bool(self.is_plain and len(d.panels) == 1 < d.batch.shape[1] and is_dealt)

    @property
    def _evidence_df(self) -> int:
        d = self.design
        if d.batch.shape[1]:  # only second marks then speak of leniency
            return min(self.ratings.second_marks, d.df)
        return d.df - int(self.judged.sum())

    @property
    def _load(self) -> Floats:
        return self.ratings.item.load

    @cached_property
    def _share(self) -> Floats:
        """Each rater's share of their group's scores, so that centring moves no group's mean.

        A far-out rater has none: they are brought to the others' standard, which stays as it is.
        """
        load = (self._load + 1e-9) * self.judged
        load[list(self.ratings.far_out)] *= 1e-9
        return ratio(load, sum_by(self.group, load)[self.group], otherwise=0.0)

    @property
    def _unseen(self) -> float:
        """The variance between the groups' mean leniencies, over σb²."""
        weight = ratio(
            sum_by(self.group, self._load * self.judged), self._load.sum(), otherwise=0.0
        )
        return float(np.sum(weight * (weight.sum() - weight) * sum_by(self.group, self._share**2)))

    def _offsets(self, effects: Floats) -> dict[str, float]:
        if not len(self.positions):
            return {}
        item = self.ratings.item
        effect = np.zeros(len(item.positions))
        effect[self.positions] = effects[self.design.rating_columns]
        effect -= np.average(effect[item.position], weights=item.dealt + 1e-12 * item.sampled)
        return dict(zip(item.positions, effect.tolist(), strict=True))

    def _position_effects(self, at: Equations) -> tuple[PositionEffect, ...]:
        item, columns = self.ratings.item, self.design.rating_columns
        others = np.setdiff1d(count_by(item.position[self.ratings.rows]).nonzero(), self.positions)
        reference = " or ".join(item.positions[position] or "none" for position in others)
        effects = at.effects[columns]
        errors = np.sqrt(at.variance * at.error_variances(columns))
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
        raters, with_mean = self.design.raters, np.zeros(len(self.group))
        groups = np.unique(self.group[self.judged])
        for some in np.array_split(groups, len(groups) // _GROUPS_AT_A_TIME + 1):
            members = self.group[:, None] == some
            with_mean += np.sum(at.covariances(raters, members * self._share[:, None]) * members, 1)
        of_mean = (self._averaging @ with_mean)[self.group]
        centred = at.error_variances(raters) - 2 * with_mean + of_mean
        return np.where(self.judged, at.variance * np.maximum(centred, 0.0), np.nan)

    def _expected(self, effects: Floats, bias: Floats) -> Floats:
        """An essay's mean score less its ratings' bias, its examinee effect and its errors."""
        d, rows = self.design, self.ratings.rows
        scores = mean_by(d.essay[: len(rows)], (self.ratings.item.score - bias)[rows])
        return np.asarray(scores - d.unexplained(effects)[: len(scores)])


def fit_ratios(products: Products, start: Floats | None = None) -> Equations:
    """The equations at the REML estimates of the variance ratios."""
    if start is None:
        start = np.zeros(len(_START))
        start[products.free] = _START[products.free]
    return reml.maximise(products, start)
