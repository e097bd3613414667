"""The evidence of seeds and second marks, summed for each rater and day as it comes in."""

from dataclasses import dataclass

import numpy as np

from raterboard.core.arrays import Floats, Ints, Mask, count_by, distinct, ratio, sum_by
from raterboard.watching.allowances import Sides, Slips, Standard
from raterboard.watching.error import FURTHEST, LEAST_MARKS, UsualError
from raterboard.watching.gaps import NOBODY, Gaps

OUTLYING = 3.0  # a day's evidence, as a z, at which a rater is no yardstick for their partners
NEW_PARTNER = 3  # comparisons, up to which a partner is presumed to be in line
PRESUMED = 2.0  # seeds, which is what that presumption is worth


@dataclass(frozen=True, eq=False)
class Sums:
    """Each is days by raters. The last four are of the gaps as they were given, slips aside."""

    weight: Floats
    gap: Floats  # weighted
    marks: Floats  # each counting as far as its partner can be trusted
    squares: Floats  # of their gaps, scaled to the variance of one mark
    doubled: Floats  # the log-likelihood ratio for a doubled error
    seeds: Floats
    seed_gap: Floats
    checks: Floats
    check_gap: Floats


class Direct:
    """One item's comparisons. A check counts for the day of the mark, however late it is made."""

    def __init__(self, gaps: Gaps, telling: Mask, days: int, raters: int) -> None:
        self.sums, self.error = Sums(*np.zeros((9, days, raters))), UsualError()
        self._gaps, self._raters, self._taken = gaps.only(telling), raters, 0
        self._standard = Standard(int(gaps.seed.max(initial=0)) + 1)
        self._sides, self._slips = Sides(), Slips(raters)
        teams, self._team = distinct(self._gaps.rater * (raters + 1) + self._gaps.partner + 1)
        self._met = np.zeros(len(teams))

    def take(self, today: int, alerted: Mask) -> Mask:
        """Adds what can be compared by the end of today, and says whom it concerns."""
        rows = slice(self._taken, int(np.searchsorted(self._gaps.known, today, side="right")))
        gaps = self._gaps.only(rows)
        if not len(gaps) or not (self.error.is_known or gaps.share.sum() >= LEAST_MARKS):
            return np.zeros(self._raters, dtype=bool)
        self._taken = rows.stop
        trusted = ~alerted[gaps.rater] & ~np.append(alerted, False)[gaps.partner]
        sd = self.error.rough_sd(gaps)
        gap = gaps.gap - self._standard.allowance(gaps, sd, trusted)
        gap -= self._sides.allowance(gaps, sd, trusted)
        gap_sd = sd * np.sqrt(gaps.variance)
        kept = ~np.isnan(gap) & ~self._slips.among(gaps, gap / gap_sd)
        gap = np.clip(gap, -FURTHEST * gap_sd, FURTHEST * gap_sd)[kept]
        gaps, team = gaps.only(kept), self._team[rows][kept]
        self.error.learn(gaps, gap, trusted[kept])
        if self.error.is_known:
            self._add(gaps, gap, team, alerted)
        return np.asarray(count_by(gaps.rater, self._raters) > 0)

    def _add(self, gaps: Gaps, gap: Floats, team: Ints, alerted: Mask) -> None:
        own = 1 / gaps.variance  # the rater's share of the gap's variance
        z_squared = gap**2 * own / self.error.sd**2
        doubled = gaps.share * (z_squared * 3 * own / (1 + 3 * own) - np.log1p(3 * own)) / 2
        weight, trust = gaps.weight, np.ones(len(gap))
        if (gaps.partner != NOBODY).any():
            fair = ~self._has_bad_partner(gaps, gap, doubled, alerted)
            level, trust = self._partners(gaps, gap, weight * fair, team)
            levelled, trust = gap + level, trust * fair
        else:
            levelled = gap

        sums, is_seed = self.sums, gaps.seed != NOBODY
        cell = gaps.day * self._raters + gaps.rater
        for total, values in (
            (sums.weight, trust * weight),
            (sums.gap, trust * weight * levelled),
            (sums.marks, trust * gaps.share),
            (sums.squares, trust * gaps.share * own * levelled**2),
            (sums.doubled, trust * doubled),
            (sums.seeds, is_seed * 1.0),
            (sums.seed_gap, is_seed * gaps.gap),
            (sums.checks, ~is_seed * gaps.share),
            (sums.check_gap, ~is_seed * gaps.share * gaps.gap),
        ):
            np.add.at(total.reshape(-1), cell, values)

    def _has_bad_partner(self, gaps: Gaps, gap: Floats, doubled: Floats, alerted: Mask) -> Mask:
        """The partner is under an alert or far out today, and is further out than the rater."""
        weight = sum_by(gaps.rater, gaps.weight, self._raters)
        total = sum_by(gaps.rater, gaps.weight * gap, self._raters)
        shifted = ratio(np.abs(total), self.error.sd * np.sqrt(weight), otherwise=0.0)
        erratic = np.sqrt(2 * sum_by(gaps.rater, doubled, self._raters).clip(0))
        out = np.append(np.where(alerted, np.inf, np.maximum(shifted, erratic)), 0.0).round(9)
        return np.asarray((out[gaps.partner] > OUTLYING) & (out[gaps.partner] > out[gaps.rater]))

    def _partners(
        self, gaps: Gaps, gap: Floats, weight: Floats, team: Ints
    ) -> tuple[Floats, Floats]:
        """Each partner's level that day, going by everything but this team, and how much of its
        weight a gap keeps now that this level is uncertain. Two who only meet each other keep none.
        """
        raters, size = self._raters, len(self.sums.weight) * self._raters
        paired = np.flatnonzero(gaps.partner != NOBODY)
        cell = gaps.day * raters + gaps.rater
        theirs = (gaps.partner_day * raters + gaps.partner)[paired]
        # A row seen from the partner's side has the key that their own row has from theirs.
        own_key = cell * (raters + 1) + gaps.partner + 1
        their_key = theirs * (raters + 1) + gaps.rater[paired] + 1
        keys, group = distinct(np.append(own_key, their_key))
        own_group, their_group = group[: len(gap)], group[len(gap) :]

        def of_partner(earlier: Floats, values: Floats) -> Floats:
            every = earlier.reshape(-1)[theirs] + sum_by(cell, values, size)[theirs]
            return every - sum_by(own_group, values, len(keys))[their_group]

        np.add.at(self._met, team, 1.0)
        known = of_partner(self.sums.weight, weight).round(9)
        known += PRESUMED * (self._met[team[paired]] <= NEW_PARTNER)
        together = sum_by(their_group, gaps.weight[paired], len(keys))[their_group]
        level, trust = np.zeros(len(gap)), np.ones(len(gap))
        level[paired] = ratio(of_partner(self.sums.gap, weight * gap), known, otherwise=0.0)
        trust[paired] = known / (known + together)
        return level, trust
