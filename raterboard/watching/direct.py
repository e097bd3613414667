"""The evidence of seeds and second marks, summed for each rater and day as it comes in."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from raterboard.core.arrays import Floats, Ints, Mask, count_by, distinct, ratio, sum_by
from raterboard.watching.allowances import Sides, Slips, Standard, crowd_allowance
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

    def __init__(self, gaps: Gaps, days: int, raters: int) -> None:
        self.sums, self.error = Sums(*np.zeros((9, days, raters))), UsualError()
        self._gaps, self._raters, self._taken = gaps, raters, 0
        self._standard = Standard(int(gaps.seed.max(initial=0)) + 1)
        self.sides, self._slips = Sides(), Slips(raters)
        teams, self._team = distinct(gaps.rater * (raters + 1) + gaps.partner + 1)
        self._met = np.zeros(len(teams))

    def take(self, today: int, alerted: Mask) -> Mask:
        """Adds what can be compared by the end of today, and says whom it concerns.

        Until there are gaps enough to show the usual error, they all wait.
        """
        rows = slice(self._taken, int(np.searchsorted(self._gaps.known, today, side="right")))
        gaps, nobody = self._gaps.only(rows), np.zeros(self._raters, dtype=bool)
        if not len(gaps):
            return nobody
        telling = self.error.is_telling(gaps)
        if not self.error.is_known and gaps.share[telling].sum() < LEAST_MARKS:
            return nobody
        self._taken = rows.stop
        trusted = ~alerted[gaps.rater] & ~np.append(alerted, False)[gaps.partner]
        sd = self.error.rough_sd(gaps, telling)
        gap = gaps.gap - self._standard.allowance(gaps, sd, trusted)
        gap -= self.sides.allowance(gaps, sd, trusted) + crowd_allowance(gaps, sd, trusted)
        gap_sd = sd * np.sqrt(gaps.variance)
        sound = ~np.isnan(gap) & ~self._slips.among(gaps, gap / gap_sd)
        self._tally(gaps, sound)

        kept = sound & telling
        gap = np.clip(gap, -FURTHEST * gap_sd, FURTHEST * gap_sd)[kept]
        gaps = gaps.only(kept)
        out = self._how_far_out(gaps, gap / sd, alerted)
        self.error.learn(gaps, gap, np.maximum(out[gaps.rater], out[gaps.partner]) < FURTHEST)
        if not self.error.is_known:
            return nobody
        self._weigh(gaps, gap, self._team[rows][kept], out)
        return np.asarray(count_by(gaps.rater, self._raters) > 0)

    def _tally(self, gaps: Gaps, sound: Mask) -> None:
        seed, sums = gaps.seed != NOBODY, self.sums
        seeds, checks = 1.0 * (sound & seed), gaps.share * (sound & ~seed)
        tables = sums.seeds, sums.seed_gap, sums.checks, sums.check_gap
        self._add(gaps, tables, (seeds, seeds * gaps.gap, checks, checks * gaps.gap))

    def _weigh(self, gaps: Gaps, gap: Floats, team: Ints, out: Floats) -> None:
        sharpness = self.error.sharpness(gaps)
        doubled = _doubled(gaps, gap * np.sqrt(sharpness) / self.error.sd)
        trust = np.ones(len(gap))
        if (gaps.partner != NOBODY).any():
            fair = (out[gaps.partner] <= OUTLYING) | (out[gaps.partner] <= out[gaps.rater])
            level, trust = self._partners(gaps, gap, gaps.weight * sharpness * fair, team)
            gap, trust = gap + level, trust * fair
        weight, marks, sums = trust * gaps.weight * sharpness, trust * gaps.share, self.sums
        squares = marks * sharpness * gap**2 / gaps.variance
        tables = sums.weight, sums.gap, sums.marks, sums.squares, sums.doubled
        self._add(gaps, tables, (weight, weight * gap, marks, squares, trust * doubled))

    def _add(self, gaps: Gaps, tables: Sequence[Floats], values: Sequence[Floats]) -> None:
        cell = gaps.day * self._raters + gaps.rater
        for table, each in zip(tables, values, strict=True):
            np.add.at(table.reshape(-1), cell, each)

    def _how_far_out(self, gaps: Gaps, errors: Floats, alerted: Mask) -> Floats:
        """Each rater's day as a z, infinite under an alert; and last a 0, for NOBODY."""
        weight = sum_by(gaps.rater, gaps.weight, self._raters)
        total = sum_by(gaps.rater, gaps.weight * errors, self._raters)
        shifted = ratio(np.abs(total), np.sqrt(weight), otherwise=0.0)
        erratic = np.sqrt(2 * sum_by(gaps.rater, _doubled(gaps, errors), self._raters).clip(0))
        out = np.where(alerted, np.inf, np.maximum(shifted, erratic))
        return np.asarray(np.append(out, 0.0).round(9))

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
            return np.asarray(every - sum_by(own_group, values, len(keys))[their_group])

        np.add.at(self._met, team, 1.0)
        known = of_partner(self.sums.weight, weight).round(9)
        known += PRESUMED * (self._met[team[paired]] <= NEW_PARTNER)
        together = sum_by(their_group, gaps.weight[paired], len(keys))[their_group]
        level, trust = np.zeros(len(gap)), np.ones(len(gap))
        level[paired] = ratio(of_partner(self.sums.gap, weight * gap), known, otherwise=0.0)
        trust[paired] = known / (known + together)
        return level, trust


def _doubled(gaps: Gaps, errors: Floats) -> Floats:
    """Each gap's log-likelihood ratio for a doubled error. `errors` is the gaps in usual errors."""
    extra = 3 / gaps.variance  # the share by which that would add to the gap's variance
    z_squared = errors**2 / gaps.variance
    return np.asarray(gaps.share * (z_squared * extra / (1 + extra) - np.log1p(extra)) / 2)
