"""Marks that are off their item's scale, or stand far off from the rest."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from raterboard.core.arrays import Floats, Ints, Mask
from raterboard.core.exam import Exam, ItemRules
from raterboard.core.findings import Answer, Problem
from raterboard.core.ticks import TICKS, mark_step, ticks
from raterboard.core.wording import listed, named, number, quoted
from raterboard.intake.marks import Marks
from raterboard.intake.scores import OBJECTIVE, real_marks
from raterboard.intake.settling import under_item_names
from raterboard.intake.unread import CODES, code_answers, means_no_mark
from raterboard.intake.values import plain_number

_MOST_VALUES = 4  # that get a question each
_REMEDY = "Correct it if it was mistyped, or say what it is."
_PERCENTAGES = Answer("They are percentages: 0.55 is 55", {"percentages": True})


def far_above(values: Floats, counts: Ints) -> Mask:
    """Which of these distinct marks, in rising order, lie beyond a gap that no real marks leave.

    The less a value looks like a code, the wider the gap and the more marks it takes.
    """
    below = np.cumsum(counts)[:-1]
    under, over = values[:-1], values[1:]
    is_code = np.isin(values, CODES)
    only_codes = np.logical_and.accumulate(is_code[::-1])[::-1][1:]
    others_above = np.cumsum((counts * ~is_code)[::-1])[::-1][1:]
    is_few = others_above <= np.maximum(below / 10, 1)
    gap = only_codes & (over > 9) & (over >= 4 * under) & (below >= 3)
    gap |= only_codes & (over >= 1.5 * under) & (below >= np.where(over > 9, 12, 25))
    gap |= is_few & (over > 2 * under) & (below >= 12)
    gap |= is_few & (over > 4 * under) & (below >= 6) & (over > 10)
    for last in np.flatnonzero(gap & (under > 0)):
        step = np.gcd.reduce(ticks(values[: last + 1])) / TICKS
        steps = (over[last] - under[last]) / step
        # Codes may be many, but a few low marks are not "the rest".
        is_rest = below[last] >= counts.sum() / (5 if only_codes[last] else 2)
        if is_rest and steps >= (3 if only_codes[last] else 5):
            return np.arange(len(values)) > last
    return np.zeros(len(values), dtype=bool)


def fractions(values: Floats, counts: Ints) -> Mask:
    """Which of these distinct marks are below 1 as 55% is in a spreadsheet, and no weak mark."""
    small, rest = (values > 0) & (values < 1), (values >= 1) & ~np.isin(values, CODES)
    if not small.any() or counts[rest].sum() < 3:
        return np.zeros(len(values), dtype=bool)
    others = np.repeat(values[rest], counts[rest])
    middle = np.median(others)
    on_step = ticks(values) % mark_step(ticks(others)) == 0
    tails_off = others[0] <= max(middle / 10, 2)
    is_weak = (on_step & (tails_off or middle < 30)) | ((values == 0.5) & (middle < 30))
    return np.asarray(small & (middle >= 10) & (small & ~is_weak).any())


def check_values(marks: Marks, exam: Exam) -> Marks:
    """The marks with a problem for each doubtful value, and percentages put right if stated."""
    ratings, scales = marks.ratings, under_item_names(exam, marks.items)
    score, item = ratings["score"].to_numpy(), ratings["item"].cat.codes.to_numpy()
    is_new = ~marks.places.settled(ratings)
    problems: list[Problem] = []
    is_far, is_fraction = np.zeros((2, len(ratings)), dtype=bool)
    for code, name in enumerate(marks.items):
        own, rules = item == code, scales.rules(name)
        values, counts = np.unique(score[own], return_counts=True)
        low, high = _ends(rules)
        on_scale = (values >= low) & (values <= high)
        if not on_scale.all():
            problems += _off_scale(marks, ratings[own], name, rules, exam)
            values, counts = values[on_scale], counts[on_scale]
        vouched = [*real_marks(exam, name), *map(float, exam.letters.values())]
        small = fractions(values, counts)
        if small.any():
            is_fraction |= own & is_new & np.isin(score, np.setdiff1d(values[small], vouched))
            values, counts = values[~small], counts[~small]
        if rules.max is None and (far := far_above(values, counts)).any():
            is_far |= own & is_new & np.isin(score, np.setdiff1d(values[far], vouched))
    problems += _far_off(marks, is_far, exam)
    problems += _objective(marks, exam)
    if is_fraction.any() and exam.percentages:
        marks = _as_percentages(marks, is_fraction, scales)
    elif is_fraction.any():
        rows = ratings[is_fraction]
        cause = (
            "This mark is below 1, far from the item's other marks. A spreadsheet holds a cell "
            "that shows 55% as 0.55."
        )
        answers = _PERCENTAGES, _real(rows, exam), means_no_mark(_values(rows), exam)
        problems += marks.places.fault(rows, "score", cause, _REMEDY, answers)
    return marks.failing(problems)


def _ends(rules: ItemRules) -> tuple[float, float]:
    return float(rules.min), np.inf if rules.max is None else float(rules.max)


def _as_percentages(marks: Marks, among: Mask, scales: Exam) -> Marks:
    score = marks.ratings["score"]
    # 1 is 100% from a rater who wrote nothing but percentages.
    batch = [marks.ratings[key] for key in ("table", "item", "rater")]
    has_fractions = pd.Series(among, score.index).groupby(batch, observed=True).transform("any")
    top = score.groupby(batch, observed=True).transform("max")
    among = among | (has_fractions & (score == 1) & (top == 1)).to_numpy()
    ratings = marks.ratings.assign(score=score.mask(among, (100 * score).round(9)))
    changed = ratings[among]
    tops = {name: float(scales.rules(name).max or 100) for name in marks.items}
    beyond = changed[changed["score"] > changed["item"].astype("str").map(tops)]
    cause = "As a percentage, this mark is above the item's maximum."
    problems = marks.places.fault(beyond, "score", cause, "Correct it.")
    text = (
        "As the settings say, marks below 1 were read as percentages, so that 0.55 is 55 "
        f"({marks.places.of(changed)})."
    )
    return replace(marks, ratings=ratings).failing(problems).finding("percentages", text, changed)


def _off_scale(
    marks: Marks, rows: pd.DataFrame, name: str, rules: ItemRules, exam: Exam
) -> Iterator[Problem]:
    score = rows["score"]
    low, high = _ends(rules)
    for end, off, beyond in (
        ("max", rows[score > high], f"above the maximum of {number(rules.max or 0)}"),
        ("min", rows[score < low], f"below the minimum of {number(low)}"),
    ):
        if off.empty:
            continue
        answers = code_answers(off["score"][~marks.places.settled(off)], exam)
        if answers or (end == "min" and low == 0):
            wider = _wider_scale(name, end, off["score"].agg(end), marks, exam)
            # Many different marks below 0 are no codes, but a scale that goes there.
            is_likely = end == "min" and off["score"].nunique() > 2
            answers = [wider, *answers] if is_likely else [*answers, wider]
        cause = f"The score is {beyond} for item {quoted(name)}."
        remedy = "Correct the score, or change the item's scale."
        yield from marks.places.fault(off, "score", cause, remedy, tuple(answers))


def _wider_scale(name: str, end: str, value: float, marks: Marks, exam: Exam) -> Answer:
    own = next(iter(exam.items)) if len(exam.items) == len(marks.items) == 1 else name
    # An exam file that lists one item must list them all.
    others = [item for item in marks.items if item not in (name, *exam.items)]
    scales = {own: {end: plain_number(value)}, **{item: {} for item in others}}
    way = "up" if end == "max" else "down"
    return Answer(f"It is a real mark: the scale goes {way} to {number(value)}", {"items": scales})


def _far_off(marks: Marks, is_far: Mask, exam: Exam) -> Iterator[Problem]:
    """A question for each value, or one for them all if they are many."""
    if not is_far.any():
        return
    far = marks.ratings[is_far]
    values = _values(far)
    for group in [[value] for value in values] if len(values) <= _MOST_VALUES else [values]:
        rows = far[far["score"].isin(group)]
        answers = [
            *_code_on_some_items(marks, rows, group, exam),
            means_no_mark(group, exam),
            _real(rows, exam),
        ]
        items = rows["item"].astype("str").unique()
        rest = marks.ratings["score"][~is_far & marks.ratings["item"].isin(items)]
        if len(rows) == len(group) and max(group) < 4 * rest.max() and group[0] not in CODES:
            answers.reverse()  # it comes once, and is within reach of a longer scale
        cause = (
            f"{listed(group)} {'stands' if len(group) == 1 else 'stand'} far off from the other "
            f"marks on {named('item', items)}, which go up to {number(rest.max())}."
        )
        yield from marks.places.fault(rows, "score", cause, _REMEDY, tuple(answers))


def _code_on_some_items(
    marks: Marks, far: pd.DataFrame, values: list[float], exam: Exam
) -> list[Answer]:
    """99 may be a code on an item out of 6, and a mark on another that is out of 100."""
    ratings = marks.ratings[["item", "score"]].astype({"item": "str"})
    if marks.has_objective:
        objective = pd.DataFrame({"item": OBJECTIVE, "score": marks.details["objective"]})
        ratings = pd.concat([ratings, objective])
    others = ratings[ratings["score"].isin(values) & ~ratings["item"].isin(far["item"].unique())]
    if others.empty:
        return []
    code, real = means_no_mark(values, exam), _real(others, exam)
    label = f"{code.label}, except on {named('item', others['item'].unique())}"
    return [Answer(label, {**code.settings, **real.settings})]


def _objective(marks: Marks, exam: Exam) -> Iterator[Problem]:
    """It has no stated minimum, and may well be negative where wrong answers cost points."""
    if not marks.has_objective:
        return
    scores = marks.details["objective"].dropna()
    values, counts = np.unique(scores, return_counts=True)
    is_far = far_above(values, counts) & (exam.objective.max is None)
    if len(values) > 3 and values[0] < 0 <= values[1]:
        is_far[0] = values[1] - values[0] > (values[~is_far][-1] - values[1]) / 2
    far = scores[scores.isin(np.setdiff1d(values[is_far], real_marks(exam, OBJECTIVE)))]
    if len(far) and marks.saved_with:
        far = far[~far.index.isin(marks.ratings["examinee"][marks.places.settled(marks.ratings)])]
    if len(far):
        rows, rest = pd.DataFrame({"item": OBJECTIVE, "score": far}), values[~is_far]
        cause = (
            f"The other objective scores run from {number(rest[0])} to {number(rest[-1])}, far "
            f"from {listed(_values(rows))}."
        )
        answers = means_no_mark(_values(rows), exam), _real(rows, exam)
        place = f"Objective score of {named('examinee', far.index)}"
        yield Problem(place, cause, _REMEDY, answers)


def _values(rows: pd.DataFrame) -> list[float]:
    return [plain_number(value) for value in np.unique(rows["score"])]


def _real(rows: pd.DataFrame, exam: Exam) -> Answer:
    by_item = {
        str(name): [*map(plain_number, real_marks(exam, str(name))), *_values(own)]
        for name, own in rows.groupby("item", observed=True)
    }
    label = "It is a real mark" if len(rows) == 1 else "They are real marks"
    return Answer(label, {"real_marks": by_item})
