"""De Gruijter's nonlinear model. Scores here are shares of the scale, so m = 1."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from raterboard.core.arrays import Floats, Ints, Mask, count_by, ratio, sum_by
from raterboard.models.de_gruijter import jackknife
from raterboard.models.linkage import laplacian
from raterboard.models.linkage.teams import Teams

# A team with a zero sum in Equation 9 gains this share of an essay that both scored mid-scale.
# That adds m²/20 to both sums, and gives Equation 11 a finite minimum as well.
PADDING = 0.2
# Where one of each two marks is at an end of the scale, Equation 11 goes on improving as the
# other is pushed to that end. So a team may go this far from Choppin's estimate, and is then held.
LEASH = 1.0  # logits
_LONGEST_STEP = 1.0  # logits
_TOLERANCE = 1e-8
_MOST_STEPS = 500


def transform(x: Floats | float, b: Floats) -> Floats:
    """T(x, b): a score with its rater's severity taken out (Equation 10)."""
    odds = np.exp(b)
    return np.asarray(odds * x / (1 - x * (1 - odds)))


def leniency_at(x: float, b: Floats) -> Floats:
    """θ*: how far above a true score of x a rater marks (Equation 7)."""
    return transform(x, -b) - x


@dataclass(frozen=True, eq=False)
class PairedScores:
    """For each of the teams' pairs, the first and second rater's score as a share of the scale."""

    teams: Teams
    x1: Floats
    x2: Floats

    @property
    def products(self) -> tuple[Floats, Floats]:
        """The terms of Equation 9's two sums."""
        return self.x2 * (1 - self.x1), self.x1 * (1 - self.x2)

    def padding(self, top: Floats, bottom: Floats) -> Floats:
        """The weight of the mid-scale essay that each team gains."""
        one_essay = self.teams.size / count_by(self.teams.pairs.team)
        return np.where((top == 0) | (bottom == 0), PADDING * one_essay, 0.0)


def choppin(scores: PairedScores) -> Floats:
    """Severities from each team's log ratio h (Equation 9)."""
    teams = scores.teams
    return laplacian.solve(teams, teams.size, _h(scores, *map(teams.total, scores.products)))


def choppin_replicates(scores: PairedScores) -> Floats:
    """Severities with each group of essays left out: groups × raters."""
    teams = scores.teams
    h = _h(scores, *(jackknife.leave_out(teams, terms) for terms in scores.products))
    size = jackknife.leave_out(teams, np.ones_like(scores.x1))
    h = np.where(size > 0, h, _h(scores, *map(teams.total, scores.products)))
    size = np.where(size > 0, size, jackknife.TRACE * teams.size)
    return np.array([laplacian.solve(teams, *replicate) for replicate in zip(size, h, strict=True)])


def _h(scores: PairedScores, top: Floats, bottom: Floats) -> Floats:
    constant = scores.padding(top, bottom) / 4
    return np.asarray(np.log((top + constant) / (bottom + constant)))


def nonlinear(scores: PairedScores) -> Floats:
    """Severities that minimise Σ(T(x₁, δ/2) − T(x₂, −δ/2))², by damped Newton steps.

    Equation 11 as printed transforms each score by its own rater's b. That sum also falls when
    all scores are squeezed to one end of the scale, so the fit runs away on most designs.
    """
    teams = scores.teams
    team, x1, x2, weight = _cells(scores)

    def at(b: Floats) -> tuple[float, Floats, Floats]:
        gap, slope, curve = _gap(x1, x2, laplacian.differences(teams, b)[team])
        beyond, stiffness = _beyond_leash(teams, b - start)
        return (
            float(weight @ gap**2 + stiffness @ beyond**2),
            sum_by(team, weight * slope) + stiffness * beyond,
            sum_by(team, weight * curve) + stiffness,
        )

    b = start = choppin(scores)
    criterion, slope, curve = at(b)
    for _ in range(_MOST_STEPS):
        step = _newton_step(teams, slope, curve)
        step *= _LONGEST_STEP / max(np.abs(step).max(), _LONGEST_STEP)
        while np.abs(step).max() > _TOLERANCE:
            trial = at(b + step)
            if trial[0] < criterion:
                break
            step /= 2
        else:
            return b
        b = b + step
        criterion, slope, curve = trial
    raise ArithmeticError("the severities did not converge")


def nonlinear_replicates(scores: PairedScores, b: Floats) -> Floats:
    """One Newton step from the full solution for each group of essays left out."""
    teams = scores.teams
    delta = laplacian.differences(teams, b)
    _, *terms = _gap(scores.x1, scores.x2, delta[teams.pairs.team])
    _, *padded_terms = _gap(0.5, 0.5, delta)
    remains: Mask = jackknife.leave_out(teams, np.ones_like(scores.x1)) > 0
    padding = scores.padding(*map(teams.total, scores.products)) * remains
    slopes, curves = (
        jackknife.leave_out(teams, term) + padding * padded
        for term, padded in zip(terms, padded_terms, strict=True)
    )
    beyond, stiffness = _beyond_leash(teams, b - choppin(scores))
    slopes, curves = slopes + stiffness * beyond, curves + stiffness
    return np.array([b + _newton_step(teams, *sums) for sums in zip(slopes, curves, strict=True)])


def _beyond_leash(teams: Teams, moved: Floats) -> tuple[Floats, Floats]:
    """How far each team is past the leash, and that excess's weight: the team's, at mid-scale."""
    delta = laplacian.differences(teams, moved)
    beyond = delta - np.clip(delta, -LEASH, LEASH)
    return beyond, np.where(beyond == 0, 0.0, teams.size / 16)


def _gap(x1: Floats | float, x2: Floats | float, delta: Floats) -> tuple[Floats, Floats, Floats]:
    """The gap at the team's midpoint, and the slope and curvature in δ of half its square."""
    t1, t2 = transform(x1, delta / 2), transform(x2, -delta / 2)
    v1, v2 = t1 * (1 - t1), t2 * (1 - t2)
    gap, rate = t1 - t2, (v1 + v2) / 2
    bend = (v1 * (1 - 2 * t1) - v2 * (1 - 2 * t2)) / 4
    # The floor keeps every step downhill.
    return gap, gap * rate, np.maximum(rate**2 + gap * bend, rate**2 / 4)


def _newton_step(teams: Teams, slope: Floats, curve: Floats) -> Floats:
    curve = np.maximum(curve, jackknife.TRACE * teams.size / 16)
    return laplacian.solve(teams, curve, -ratio(slope, curve))


def _cells(scores: PairedScores) -> tuple[Ints, Floats, Floats, Floats]:
    """The distinct (team, x₁, x₂) with their weights, and the padded teams' extra essays."""
    teams = scores.teams
    cell = teams.pairs.team
    for x in (scores.x1, scores.x2):
        codes, distinct = pd.factorize(x)
        cell = pd.factorize(cell * len(distinct) + codes)[0]
    example = np.empty(cell.max() + 1, dtype=np.int64)
    example[cell] = np.arange(len(cell))
    padding = scores.padding(*map(teams.total, scores.products))
    padded = np.flatnonzero(padding)
    middle = np.full(len(padded), 0.5)
    return (
        np.concatenate([teams.pairs.team[example], padded]),
        np.concatenate([scores.x1[example], middle]),
        np.concatenate([scores.x2[example], middle]),
        np.concatenate([sum_by(cell, teams.pairs.weight), padding[padded]]),
    )
