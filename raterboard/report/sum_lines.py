"""The lines of one examinee's sum, as marked and as adjusted, from the marks to the grade."""

from fractions import Fraction

from raterboard.core.item import Role
from raterboard.grading.composites import nearest_steps
from raterboard.grading.results import Grader, Results
from raterboard.report.adding_up import Added, Precision, add_up
from raterboard.report.essays import Essay, listed_parts
from raterboard.report.exact import added, as_fraction, exactly, to_nearest

Line = tuple[str, str, str]  # its title, as marked, and as adjusted

# Tried in turn, until the printed figures round to the change that the unrounded ones gave.
_PRECISIONS = [Precision(places, rounds) for places in (4, 6, 9, 12) for rounds in (True, False)]
_COMBINED = {
    "sum": "the marks added",
    "highest": "the best mark",
    "closest-two": "the mean of the closest two marks",
}


def sum_lines(
    grader: Grader, results: Results, essays: list[Essay], who: int
) -> tuple[list[Line], int]:
    """The lines, and the decimals to which they give an adjusted mark."""
    marked = add_up(grader, grader.operational, essays, who, None)
    step, change = results.unrounded.exact_step(who), _rounded_change(grader, results, who)
    for precision in _PRECISIONS:
        adjusted = add_up(grader, results, essays, who, precision)
        if not step or to_nearest(step, adjusted.total - marked.total, grader.exam.sign) == change:
            break

    lines = []
    for n, part in listed_parts(grader).items():
        title = f"Item {part.name}" if part.item else "Objective score"
        if marked.scores[n]:
            lines.append((f"{title}: {_how(essays[n])}", marked.scores[n], adjusted.scores[n]))
        title += ": score × weight" if part.item else " × weight"
        lines.append((title, marked.points[n], adjusted.points[n]))
    if results.composites.complete[who]:
        lines.append(("Sum", marked.sum, adjusted.sum))
        if adjusted.total != marked.total:
            lines += _change_lines(results, who, marked, adjusted, change)
        lines += _last_lines(grader, results, who)
    return lines, precision.places


def _how(essay: Essay) -> str:
    marks, multiple = int(essay.item.counted.sum()), essay.part.multiple
    if essay.part.rule == "sum" and marks != multiple:
        if marks > 1:
            return f"the mean mark, times {multiple} as that many are usually added"
        is_settled = essay.item.role[essay.item.counted][0] in (Role.AGREED, Role.FINAL)
        return f"the {'settled' if is_settled else 'one'} mark, in place of the usual {multiple}"
    if essay.part.rule == "median":
        return "the middle mark" if marks % 2 else "the mean of the middle two marks"
    return _COMBINED.get(essay.part.rule or "", "the mean of the marks")


def _rounded_change(grader: Grader, results: Results, who: int) -> Fraction:
    """Before the ends of the scale limit it."""
    row = slice(who, who + 1)
    if not (step := results.unrounded.exact_step(who)):
        return step
    size = results.unrounded[row].step_points
    return step * int(nearest_steps(grader.change(results, row), size, grader.exam.sign)[0])


def _change_lines(
    results: Results, who: int, marked: Added, adjusted: Added, change: Fraction
) -> list[Line]:
    before, after = marked.total, results.unrounded.exactly(who)
    difference = f"{added([adjusted.total, -before])} = {exactly(adjusted.total - before)}"
    rounded = exactly(change)
    if after - before != change:
        rounded += f", but the scale has room for only {exactly(after - before)}"
    step = exactly(results.unrounded.exact_step(who))
    return [
        ("The change that adjusting makes", "", difference),
        (f"That change, rounded to the nearest {step}", "", rounded),
        (
            "Sum as marked, plus that change",
            "",
            f"{added([before, after - before])} = {exactly(after)}",
        ),
    ]


def _last_lines(grader: Grader, results: Results, who: int) -> list[Line]:
    """Any deduction, the board's rounding, and the grade."""
    before, exam, lines = grader.operational, grader.exam, []
    if (deduction := grader.sitting.deduction) is not None and deduction[who]:
        title = "Deduction, added as low is good" if exam.low_is_good else "Deduction"
        points = as_fraction(deduction[who])
        lines.append((title, _deducted(before, who, points), _deducted(results, who, points)))
    if exam.grades is None:
        return lines
    if unit := exam.grades.round_to:
        halves = "down" if exam.low_is_good else "up"
        title = f"Rounded to the nearest {exactly(Fraction(unit))}, halves {halves}"
        marked, adjusted = (exactly(r.composites.exactly(who)) for r in (before, results))
        lines.append((title, marked, adjusted))
    marked, adjusted = (_grade(grader.labels, r, who) for r in (before, results))
    return [*lines, ("Grade", marked, adjusted)]


def _deducted(results: Results, who: int, points: Fraction) -> str:
    before, after = results.unrounded.exactly(who), results.deducted.exactly(who)
    terms = [before, -results.deducted.sign * points]
    ending = " =" if sum(terms) == after else ", but the scale ends at"
    return f"{added(terms)}{ending} {exactly(after)}"


def _grade(labels: tuple[str, ...], results: Results, who: int) -> str:
    grade, cuts = int(results.grade[who]), results.cuts
    ends = [f"{exactly(cuts[grade - 1])} or more"] if grade else []
    ends += [f"below {exactly(cuts[grade])}"] if grade < len(cuts) else []
    return f"{labels[grade]} ({', but '.join(ends)})"
