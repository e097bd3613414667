"""One examinee's result, laid out so that it can be checked by hand."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from raterboard.analysis import Analysis
from raterboard.core.arrays import Floats
from raterboard.core.sitting import ROLE_NAMES, Sitting
from raterboard.core.wording import number
from raterboard.grading.results import OPERATIONAL, Grader, Results
from raterboard.intake.marks import Marks
from raterboard.report.marking_rules import as_given, sentences_about


@dataclass(frozen=True, eq=False)
class Working:
    """The examinee's position in the sitting, their ratings, and the lines of their sum."""

    who: int
    ratings: pd.DataFrame
    lines: pd.DataFrame
    notes: list[str]  # on marks of theirs that were left out or corrected


def working(analysis: Analysis, scheme: str | None, examinee: str) -> Working | None:
    """Under a scheme, or with None under the board's policy. None if there is no such examinee."""
    (who,) = analysis.sitting.positions_of([examinee]).tolist()
    if who < 0:
        return None
    adjusted, results = analysis.final.adjusted, analysis.final.results
    if scheme is not None:
        outcome, results = analysis.fit.outcomes.get(scheme), analysis.results[scheme]
        adjusted = {name: a.adjusted for name, a in outcome.adjustments.items()} if outcome else {}
    final, rules = analysis.final, analysis.exam.grades
    lines = _lines(analysis.grader, results, who, (scheme or final.policy.scheme) != OPERATIONAL)
    if scheme is None and rules and (final.overridden[who] or final.protected[who]):
        worsened = "made worse" if analysis.exam.low_is_good else "lowered"
        why = "by an override" if final.overridden[who] else f"as no grade is {worsened}"
        lines.loc[len(lines)] = [f"Grade awarded, {why}", *[rules.labels[final.grade[who]]] * 2]
    marks, sitting = analysis.marks, analysis.sitting
    ratings = as_given(marks, sitting, examinee, _ratings(sitting, adjusted, who))
    return Working(who, ratings, lines, sentences_about(marks, examinee))


def as_marked(grader: Grader, marks: Marks, who: int) -> Working:
    """With nothing adjusted, for which no model need be fitted."""
    sitting, examinee = grader.sitting, str(grader.sitting.examinees[who])
    ratings = _ratings(sitting, {}, who).drop(columns=["adjustment", "adjusted_score"])
    lines = _lines(grader, grader.operational, who, adjusts=False).drop(columns="as_adjusted")
    ratings = as_given(marks, sitting, examinee, ratings)
    return Working(who, ratings, lines, sentences_about(marks, examinee))


def _ratings(sitting: Sitting, by_item: Mapping[str, Floats], who: int) -> pd.DataFrame:
    tables = []
    for item in sitting.items:
        rows = slice(*np.searchsorted(item.examinee, [who, who + 1]))
        score, counted = item.score[rows], item.counted[rows]
        shown = counted | item.carried[rows]  # an agreed mark moves by the mean of those behind it
        adjusted = np.where(shown, by_item.get(item.name, item.score)[rows], np.nan)
        table = {
            "item": item.name,
            "rater": pd.Index(item.raters, dtype="str").take(item.rater[rows]),
            "role": np.array(ROLE_NAMES)[item.role[rows]],
            "counts": np.where(counted, "yes", "no"),
            "score": score,
            "adjustment": adjusted - score,
            "adjusted_score": adjusted,
        }
        tables.append(pd.DataFrame(table))
    return pd.concat(tables, ignore_index=True)


def _lines(grader: Grader, adjusted: Results, who: int, adjusts: bool) -> pd.DataFrame:
    both = grader.operational, adjusted
    forfeits = grader.forfeits
    lines: list[tuple[str, ...]] = []
    for n, part in enumerate(grader.parts):
        weight, sums = float(part.weight), []
        for results in both:
            x = (results.scores[part.name] if part.item else part.scores)[who]
            if results.counting[n][who]:
                sums.append(f"{_shown(x)} × {number(weight)} = {_shown(x * weight)}")
            elif n in forfeits and forfeits[n][0][who]:
                x = float(forfeits[n][1])
                sums.append(f"no score, so {_shown(x)} × {number(weight)} = {_shown(x * weight)}")
            else:
                sums.append("no score" if np.isnan(x) else f"{_shown(x)}, not among the best")
        lines.append((f"Item {part.name}" if part.item else "Objective score", *sums))

    row = slice(who, who + 1)
    total, stepped = (r.unrounded[row].values[0] for r in both)
    if not np.isnan(total):
        step = number(both[0].unrounded[row].step_points[0])
        (change,) = grader.change(adjusted, row)
        lines.append(("Sum", _shown(total), _shown(total + change)))
        if adjusts:
            lines.append((f"With the change in steps of {step}", _shown(total), _shown(stepped)))
        if (deduction := grader.sitting.deduction) is not None and deduction[who]:
            title = "Deduction, added as low is good" if grader.exam.low_is_good else "Deduction"
            lines.append((title, *(_deducted(r, who, deduction[who]) for r in both)))
        if (rules := grader.exam.grades) is not None:
            if rules.round_to:
                rounded = (_shown(r.composites[row].values[0]) for r in both)
                halves = ", halves down" if grader.exam.low_is_good else ""
                lines.append((f"Rounded to {number(rules.round_to)}{halves}", *rounded))
            lines.append(("Grade", *(_grade(rules.labels, r, who) for r in both)))
    return pd.DataFrame(lines, columns=["line", "as_marked", "as_adjusted"])


def _deducted(results: Results, who: int, points: float) -> str:
    before, after = (c[who : who + 1].values[0] for c in (results.unrounded, results.deducted))
    sign = results.deducted.sign
    text = f"{_shown(before)} {'−' if sign > 0 else '+'} {number(points)}"
    if abs(before - sign * points - after) < 1e-6:
        return f"{text} = {_shown(after)}"
    return f"{text}, but the scale ends at {_shown(after)}"


def _grade(labels: tuple[str, ...], results: Results, who: int) -> str:
    grade, cuts = int(results.grade[who]), [number(float(cut)) for cut in results.cuts]
    return f"{labels[grade]} ({f'{cuts[grade - 1]} or more' if grade else f'below {cuts[0]}'})"


def _shown(value: float) -> str:
    return number(round(value, 4))
