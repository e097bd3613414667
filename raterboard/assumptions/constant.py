"""Whether a rater's leniency is one number: the same for weak and strong essays, and on each day.

Where it is not, taking off its average does no harm, but the raters cannot be called alike.
"""

import numpy as np
from scipy.special import chdtrc

from raterboard.assumptions.checks import Assumption, Check
from raterboard.assumptions.together import Together
from raterboard.core.arrays import Floats, count_by, mean_by, ratio, sum_by
from raterboard.core.item import Item
from raterboard.core.wording import named, quoted

SAME_SPREAD = Assumption(
    "spread-differs",
    "Raters spread their marks alike.",
    "Adjusting with joint would take off only each rater's average leniency, and leave that.",
    "The Raters page shows who is narrow or erratic, and re-marking their scripts would mend it.",
    caveat="some spread their marks more widely than others",
)
STEADY = Assumption(
    "raters-drift",
    "Raters keep one standard from day to day.",
    "Adjusting with joint would take off only each rater's average leniency, and leave the drift.",
    "The Raters page shows who drifts, and re-marking their scripts would mend it.",
    caveat="some changed their standard during the marking",
)
SAME_CARE = Assumption(
    "rater-erratic",
    "Raters are about equally consistent.",
    "No adjustment can take such errors out.",
    "Re-marking that rater's scripts would mend it.",
    caveat="at least one is far less consistent than the rest",
)
ERRATIC = 2.0  # times the usual rater's mean squared gap: a mark's error is then 1.7 times as large
LEAST_MARKS = 10  # of a rater, that can be compared with another
SIGNIFICANT = 0.001
# Of the error variance: what the slopes must explain, over all raters or for one alone.
OF_ALL, OF_ONE = 0.1, 0.25


def check_constant(item: Item) -> list[Check]:
    marks = Together.of_evidence(item)
    if marks.second_marks < 3 * LEAST_MARKS:
        return []
    level = marks.score - marks.about_script(marks.score)
    day = np.append(item.day, item.seeds.day)[marks.row]
    checks = []
    for assumption, along, what in (
        (SAME_SPREAD, level, "in how far apart they put weak and strong essays"),
        (STEADY, day, "in how their standard moved from day to day"),
    ):
        found = _slopes_differ(marks, along)
        if found is not None:
            differ, furthest = found
            seen = f"the raters differ {what}, most of all rater {quoted(item.raters[furthest])}"
            checks.append(Check(assumption, item.name, seen if differ else None))
    return checks + _check_care(marks)


def _check_care(marks: Together) -> list[Check]:
    gap, n = marks.above_others(marks.score), count_by(marks.rater)
    squares = sum_by(marks.rater, (gap - mean_by(marks.rater, gap)[marks.rater]) ** 2)
    used = np.flatnonzero(n >= LEAST_MARKS)
    variance = squares[used] / (n[used] - 1)
    if len(used) < 5 or not np.median(variance):
        return []
    times = variance / np.median(variance)
    # Real gaps have heavy tails, so each counts as half a degree of freedom.
    p = len(used) * chdtrc(n[used] / 2, times * n[used] / 2)
    erratic = [marks.item.raters[rater] for rater in used[(times > ERRATIC) & (p < SIGNIFICANT)]]
    seen = f"the marks of {named('rater', erratic, 3)} stray far more than the others' do"
    return [Check(SAME_CARE, marks.item.name, seen if erratic else None)]


def _slopes_differ(marks: Together, along: Floats) -> tuple[bool, int] | None:
    """Whether raters' gaps to other marks change `along` a value, and whose change most.

    None unless three raters have enough marks at different values.
    """
    known = ~np.isnan(along)
    if not known.any():
        return None
    rater, x, gap = marks.rater[known], along[known], marks.above_others(marks.score)[known]
    x, gap = x - mean_by(rater, x)[rater], gap - mean_by(rater, gap)[rater]
    n, squares = count_by(rater), sum_by(rater, x**2)
    used = (n >= LEAST_MARKS) & (squares > 1e-9)
    if used.sum() < 3:
        return None
    slope = ratio(sum_by(rater, x * gap), squares, otherwise=0.0)
    left = gap - slope[rater] * x
    error = float(np.mean(left[used[rater]] ** 2))
    if error < 1e-12:
        return None
    # Gaps are smaller at the ends of a scale and larger for some raters, so each has its own.
    noise = np.maximum(ratio(sum_by(rater, (x * left) ** 2), squares, otherwise=0.0), error)
    explained = slope**2 * squares
    chi_square = (explained / noise)[used]
    mark_error = error / np.mean(marks.k / (marks.k - 1))
    # A gap shows in both of its raters' slopes, which halves the evidence.
    among_all = chdtrc(len(chi_square) / 2, chi_square.sum() / 2) < SIGNIFICANT
    among_all &= np.sum((explained - noise)[used]) > OF_ALL * mark_error * n[used].sum()
    is_clear = len(chi_square) * chdtrc(1, chi_square) < SIGNIFICANT
    for_one = np.any(is_clear & ((explained - noise)[used] > OF_ONE * mark_error * n[used]))
    return bool(among_all or for_one), int(np.flatnonzero(used)[np.argmax(chi_square.round(9))])
