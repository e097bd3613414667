"""De Gruijter's nonlinear model. Scores here are shares of the scale, so m = 1."""

from dataclasses import dataclass

import numpy as np

from raterboard.core.arrays import Floats, Mask, count_by, ratio, sum_by
from raterboard.models.de_gruijter import jackknife
from raterboard.models.linkage import laplacian
from raterboard.models.linkage.teams import Pairs, Teams

# A team with a zero sum in Equation 9 gains this share of an essay that both scored mid-scale.
# That adds m²/20 to both sums, and gives Equation 11 a finite minimum as well.
PADDING = 0.2
# Where one of each two marks is at an end of the scale, Equation 11 goes on improving as the
# other is pushed to that end. So a team may go this far from Choppin's estimate, and is then held.
LEASH = 1.0  # logits
_MID_SCALE_CURVE = 1 / 16  # what an essay that both raters scored mid-scale adds to the curvature
_LONGEST_STEP = 1.0  # logits
_TOLERANCE = 1e-7
_MOST_STEPS = 500


def transform(x: Floats | float, b: Floats) -> Floats:
    """T(x, b): a score with its rater's severity taken out (Equation 10)."""
    return _with_odds(x, np.exp(b))


def _with_odds(x: Floats | float, odds: Floats) -> Floats:
    raised = odds * x
    return np.asarray(raised / (1 - x + raised))


def leniency_at(x: float, b: Floats) -> Floats:
    """θ*: how far above a true score of x a rater marks (Equation 7)."""
    return transform(x, -b) - x


@dataclass(frozen=True, eq=False)
class PairedScores:
    """The teams, and each of the item's ratings as a share of the scale."""

    teams: Teams
    x: Floats

    def top(self, pairs: Pairs) -> Floats:
        """The terms of Equation 9's upper sum."""
        x1, x2 = pairs.both(self.x)
        return x2 * (1 - x1)

    def bottom(self, pairs: Pairs) -> Floats:
        x1, x2 = pairs.both(self.x)
        return x1 * (1 - x2)

    def sums(self) -> tuple[Floats, Floats]:
        return self.teams.total(self.top), self.teams.total(self.bottom)

    def padding(self, top: Floats, bottom: Floats) -> Floats:
        """The weight of the mid-scale essay that each team gains."""
        pairs = np.concatenate([count_by(own.team) for _, own in self.teams.blocks()])
        return np.asarray(PADDING * self.teams.size / pairs * ((top == 0) | (bottom == 0)))


def choppin(scores: PairedScores) -> Floats:
    """Severities from each team's log ratio h (Equation 9)."""
    return _choppin_and_padding(scores)[0]


def _choppin_and_padding(scores: PairedScores) -> tuple[Floats, Floats]:
    top, bottom = scores.sums()
    padding = scores.padding(top, bottom)
    return laplacian.solve(scores.teams, scores.teams.size, _h(top, bottom, padding)), padding


def choppin_replicates(scores: PairedScores) -> Floats:
    """Severities with each group of essays left out: groups × raters."""
    teams = scores.teams
    top = jackknife.leave_out(teams, scores.top(teams.pairs))
    bottom = jackknife.leave_out(teams, scores.bottom(teams.pairs))
    size = jackknife.leave_out(teams, 1.0)
    # A team that loses all its essays keeps its whole sums, with a trace of its weight.
    whole_top, whole_bottom = scores.sums()
    top, bottom = np.where(size > 0, top, whole_top), np.where(size > 0, bottom, whole_bottom)
    h = _h(top, bottom, scores.padding(top, bottom))
    size = np.where(size > 0, size, jackknife.TRACE * teams.size)
    return np.array([laplacian.solve(teams, *replicate) for replicate in zip(size, h, strict=True)])


def _h(top: Floats, bottom: Floats, padding: Floats) -> Floats:
    """A mid-scale essay adds a quarter to each sum."""
    return np.asarray(np.log((top + padding / 4) / (bottom + padding / 4)))


def nonlinear(scores: PairedScores) -> Floats:
    """Severities that minimise Σ(T(x₁, δ/2) − T(x₂, −δ/2))², by damped Newton steps.

    Equation 11 as printed transforms each score by its own rater's b. That sum also falls when
    all scores are squeezed to one end of the scale, so the fit runs away on most designs.
    """
    start, padding = _choppin_and_padding(scores)
    b = start
    criterion, slope, curve = _criterion(scores, padding, b, start)
    for _ in range(_MOST_STEPS):
        step = _newton_step(scores.teams, slope, curve)
        step *= _LONGEST_STEP / max(np.abs(step).max(), _LONGEST_STEP)
        while np.abs(step).max() > _TOLERANCE:
            trial, slope, curve = _criterion(scores, padding, b + step, start)
            if trial < criterion:
                break
            step /= 2
        else:
            return b
        b, criterion = b + step, trial
    raise ArithmeticError("the severities did not converge")


def _criterion(
    scores: PairedScores, padding: Floats, b: Floats, start: Floats
) -> tuple[float, Floats, Floats]:
    """The sum of squares, with half its slope and curvature in each team's δ.

    `start` is Choppin's estimate, to which the leash is tied.
    """
    teams, moved = scores.teams, b - start
    criterion, slopes, curves = 0.0, np.empty(len(teams)), np.empty(len(teams))
    for some, pairs in teams.blocks():
        odds = np.exp(laplacian.differences(teams, b, some) / 2)
        gap, slope, curve = _gap(*pairs.both(scores.x), odds[pairs.team])
        weight = pairs.weight
        criterion += float(weight @ gap**2)
        slopes[some] = sum_by(pairs.team, weight * slope)
        curves[some] = sum_by(pairs.team, weight * curve)

        padded = np.flatnonzero(padding[some] > 0)
        gap, slope, curve = _gap(0.5, 0.5, odds[padded])
        weight = padding[some][padded]
        criterion += float(weight @ gap**2)
        slopes[some][padded] += weight * slope
        curves[some][padded] += weight * curve
        if np.ptp(moved) > LEASH:
            beyond, stiffness = _beyond_leash(teams, moved, some)
            criterion += float(stiffness @ beyond**2)
            slopes[some] += stiffness * beyond
            curves[some] += stiffness
    return criterion, slopes, curves


def nonlinear_replicates(scores: PairedScores, b: Floats) -> Floats:
    """One Newton step from the full solution for each group of essays left out."""
    teams = scores.teams
    odds = np.exp(laplacian.differences(teams, b) / 2)
    _, *terms = _gap(*teams.pairs.both(scores.x), odds[teams.pairs.team])
    _, *padded_terms = _gap(0.5, 0.5, odds)
    remains: Mask = jackknife.leave_out(teams, 1.0) > 0
    start, padding = _choppin_and_padding(scores)
    slopes, curves = (
        jackknife.leave_out(teams, term) + padding * remains * padded
        for term, padded in zip(terms, padded_terms, strict=True)
    )
    beyond, stiffness = _beyond_leash(teams, b - start)
    slopes, curves = slopes + stiffness * beyond, curves + stiffness
    return np.array([b + _newton_step(teams, *sums) for sums in zip(slopes, curves, strict=True)])


def _beyond_leash(teams: Teams, moved: Floats, some: slice = slice(None)) -> tuple[Floats, Floats]:
    """How far each team is past the leash, and that excess's weight: the team's, at mid-scale."""
    delta = laplacian.differences(teams, moved, some)
    beyond = delta - np.clip(delta, -LEASH, LEASH)
    return beyond, (beyond != 0) * teams.size[some] * _MID_SCALE_CURVE


def _gap(x1: Floats | float, x2: Floats | float, odds: Floats) -> tuple[Floats, Floats, Floats]:
    """The gap at the team's midpoint, and the slope and curvature in δ of half its square.

    `odds` is exp(δ/2).
    """
    t1, t2 = _with_odds(x1, odds), _with_odds(x2, 1 / odds)
    v1, v2 = t1 * (1 - t1), t2 * (1 - t2)
    gap, rate = t1 - t2, (v1 + v2) / 2
    bend = (v1 * (1 - 2 * t1) - v2 * (1 - 2 * t2)) / 4
    # The floor keeps every step downhill.
    return gap, gap * rate, np.maximum(rate**2 + gap * bend, rate**2 / 4)


def _newton_step(teams: Teams, slope: Floats, curve: Floats) -> Floats:
    curve = np.maximum(curve, jackknife.TRACE * teams.size * _MID_SCALE_CURVE)
    return laplacian.solve(teams, curve, -ratio(slope, curve))
