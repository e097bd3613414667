"""Cuts that do not fit the composite's scale, and the slip that is likeliest to be why."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from typing import Any

import numpy as np

from raterboard.core.exam import Exam, ItemRules
from raterboard.core.findings import Answer, Problem, SettingPlace
from raterboard.core.wording import listed, number
from raterboard.grading.parts import Part
from raterboard.grading.results import Grader
from raterboard.intake.exam_file import exam_settings

_LONG_SCALE = 20  # points, on which a cut below 1 is more likely a share than a composite


@dataclass(frozen=True)
class Scale:
    """The composites that can be had, and the sum of the weights that make the highest."""

    least: Fraction
    most: Fraction
    weights: Fraction
    is_known: bool  # or else `most` goes by the highest objective score seen

    def holds(self, cuts: Sequence[Fraction]) -> bool:
        rising = all(lower < upper for lower, upper in pairwise(cuts))
        return rising and self.least < cuts[0] and cuts[-1] <= self.most


@dataclass(frozen=True)
class _Slip:
    cause: str
    answer: Answer | None


def out_of_reach(grader: Grader) -> str:
    """What `reach_question` would say is wrong, without its guess at why. Empty if nothing is."""
    return _misfit(grader)[0]


def _misfit(grader: Grader) -> tuple[str, list[_Slip]]:
    rules = grader.exam.grades
    if rules is None or rules.cuts == rules.confirmed_cuts:
        return "", []
    cuts, scale = list(map(Fraction, rules.cuts)), scale_of(grader)
    half_a_unit = Fraction(rules.round_to or 0) / 2
    limit = (scale.most if scale.is_known else 2 * scale.most) + half_a_unit
    too_low = [*_weights_as_percentages(grader, cuts, scale), *_cuts_as_shares(cuts, scale)]
    if beyond := [cut for cut in cuts if cut > limit]:
        seen, slips = f"none can reach {_named(beyond)}", _why_too_high(grader, cuts, scale)
    elif too_low:
        seen, slips = f"almost any mark is past {_named(cuts)}", too_low
    elif under := [cut for cut in cuts if cut <= scale.least - half_a_unit]:
        seen, slips = f"none can fall below {_named(under)}", []
    else:
        return "", []
    top = _shown(scale.most) if scale.is_known else f"about {_shown(scale.most)}"
    return f"Composites run from {_shown(scale.least)} to {top}, so {seen}.", slips


def reach_question(grader: Grader) -> list[Problem]:
    """Asked where some grade cannot be had, or nearly any composite would pass every cut."""
    seen, slips = _misfit(grader)
    if not (seen and grader.exam.grades):
        return []
    cuts = list(map(Fraction, grader.exam.grades.cuts))
    likely = slips[0].cause if slips else "A cut, a weight or a scale may be mistyped."
    cause = f"{seen} {likely}"
    confirmed = {"grades": {"confirmed_cuts": _plain(cuts)}}
    keep = Answer("The cuts are right as they are", confirmed, is_last_resort=True)
    answers = (*(slip.answer for slip in slips if slip.answer), keep)
    remedy = "Correct the cuts or the weights, or confirm them."
    return [SettingPlace(grader.exam.source, "grades.cuts").problem(cause, remedy, answers)]


def scale_of(grader: Grader) -> Scale:
    exam, parts = grader.exam, [part for part in grader.parts if part.weight]
    optional = {name for choice in exam.choices for name in choice.items}
    groups = [([part], 1) for part in parts if not (part.item and part.name in optional)]
    for choice in exam.choices:
        groups.append(([p for p in parts if p.item and p.name in choice.items], choice.best))
    least = most = weights = Fraction(0)
    for members, best in groups:
        least += sum(sorted(p.weight * _least(p, exam) for p in members)[:best])
        most += sum(sorted(p.weight * _most(p) for p in members)[-best:])
        weights += sum(sorted(p.weight for p in members)[-best:])
    return Scale(least, most, weights, all(part.most is not None for part in parts))


def _least(part: Part, exam: Exam) -> Fraction:
    if part.item is None:  # wrong answers may cost marks
        return Fraction(np.nanmin(part.scores, initial=0))
    may_be_zero = exam.missing_parts == "zero" and not exam.low_is_good
    return min(part.least, Fraction(0)) if may_be_zero else part.least


def _most(part: Part) -> Fraction:
    return Fraction(np.nanmax(part.scores, initial=0)) if part.most is None else part.most


def _weights_as_percentages(grader: Grader, cuts: list[Fraction], scale: Scale) -> list[_Slip]:
    heaviest = max(part.weight for part in grader.parts)
    fit_a_hundredth = cuts[-1] <= scale.most / 100
    are_percentages = cuts[-1] <= 100 and cuts[-1] < scale.least + (scale.most - scale.least) / 4
    make_a_hundred = abs(scale.weights - 100) <= 1 and heaviest > 1
    if not ((make_a_hundred and are_percentages) or (heaviest >= 10 and fit_a_hundredth)):
        return []
    cause = "The weights look like percentages, but each multiplies its part's score."
    if not fit_a_hundredth:
        return [_Slip(f"{cause} For 60% of 100 points, a mark out of 20 has a weight of 3.", None)]
    # An answer replaces all of an item's settings, so it repeats the others.
    settings = {"items": {n: _in_percent(rules) for n, rules in grader.exam.items.items()}}
    if weight := grader.exam.objective.weight:
        settings["objective"] = {"weight": float(weight / 100)}
    answer = Answer("The weights are percentages: divide them by 100", settings)
    return [_Slip(f"{cause} 100% is a weight of 1.", answer)]


def _in_percent(rules: ItemRules) -> Any:
    stated = exam_settings(rules) | {"weight": rules.weight / 100}
    return {key: float(x) if isinstance(x, Decimal) else x for key, x in stated.items()}


def _cuts_as_shares(cuts: list[Fraction], scale: Scale) -> list[_Slip]:
    if not (0 < cuts[0] <= cuts[-1] < 1 and scale.most >= _LONG_SCALE):
        return []
    cause = "The cuts look like shares of the highest composite, but are taken as points."
    return _with_cuts(cause, [cut * scale.most for cut in cuts], scale)


def _why_too_high(grader: Grader, cuts: list[Fraction], scale: Scale) -> list[_Slip]:
    """The likeliest first."""
    summed, percent = [], []
    marks = min((_usual_marks(part) for part in grader.parts if part.item), default=1)
    if grader.exam.combine in (None, "mean") and cuts[-1] <= marks * scale.most:
        cause = "The cuts may be for the sum of each essay's marks, but the marks are averaged."
        summed = [_Slip(cause, Answer("Each essay's marks are summed", {"combine": "sum"}))]
    if cuts[-1] <= 100 and scale.is_known:
        cause = "The cuts look like percentages, but are taken as points."
        percent = _with_cuts(cause, [cut * scale.most / 100 for cut in cuts], scale)
    shorter = [cut / 10 if cut > scale.most else cut for cut in cuts]
    cause = "A cut may have a digit too many, or have lost its decimal point."
    digit = _with_cuts(cause, shorter, scale)
    if len(cuts) > 1 and cuts[-2] <= scale.most:
        return [*digit, *summed, *percent]
    return [*summed, *percent, *digit]


def _usual_marks(part: Part) -> int:
    return int(np.argmax(np.bincount(part.count[part.count > 0], minlength=1)))


def _with_cuts(cause: str, cuts: list[Fraction], scale: Scale) -> list[_Slip]:
    """Nothing, unless these cuts would fit."""
    answer = Answer(f"Use {_named(cuts)}", {"grades": {"cuts": _plain(cuts)}})
    return [_Slip(cause, answer)] if scale.holds(cuts) else []


def _named(cuts: Sequence[Fraction]) -> str:
    return f"the cut{'' if len(cuts) == 1 else 's'} of {listed(cuts, 12, show=_shown)}"


def _shown(points: Fraction) -> str:
    return number(float(points))


def _plain(cuts: Sequence[Fraction]) -> list[float]:
    return [int(cut) if cut.denominator == 1 else float(cut) for cut in cuts]
