"""Marks that are off their item's scale, or stand far off from the rest."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from raterboard.core.arrays import Floats, Ints, Mask
from raterboard.core.exam import Exam
from raterboard.core.findings import Answer, Problem
from raterboard.core.ticks import TICKS, mark_step, ticks
from raterboard.core.wording import listed, named, number, quoted
from raterboard.intake.letters import plain_number
from raterboard.intake.marks import Marks
from raterboard.intake.scores import OBJECTIVE, real_marks
from raterboard.intake.settling import under_item_names
from raterboard.intake.unread import means_no_mark

_CODES = (9, 88, 97, 98, 99, 99.9, 99.99, 777, 888, 997, 998, 999, 999.9, 8888, 9999, 99999, 999999)
_MOST_VALUES = 4  # that get a question each
_PERCENTAGES = Answer("They are percentages: 0.55 is 55", {"percentages": True})


def far_above(values: Floats, counts: Ints) -> Mask:
    """Which of these distinct marks, in rising order, lie beyond a gap that no real marks leave.

    The less a value looks like a code, the wider the gap and the more marks it takes.
    """
    below = np.cumsum(counts)[:-1]
    under, over = values[:-1], values[1:]
    is_code = np.isin(values, _CODES)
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
    small, rest = (values > 0) & (values < 1), (values >= 1) & ~np.isin(values, _CODES)
    if not small.any() or counts[rest].sum() < 3:
        return np.zeros(len(values), dtype=bool)
    others = np.repeat(values[rest], counts[rest])
    middle = np.median(others)
    on_step = ticks(values) % mark_step(ticks(others)) == 0
    tails_off = others[0] <= max(middle / 10, 2)
    is_weak = (on_step & (tails_off or middle < 30)) | ((values == 0.5) & (middle < 30))
    return np.asarray(small & ~is_weak & (middle >= 10))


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
        on_scale = (values >= float(rules.min)) & (values <= float(rules.max or np.inf))
        if not on_scale.all():
            problems += _off_scale(marks, ratings[own], name, exam)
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
        problems += marks.places.fault(
            rows, "score", cause, "Correct it, or say what it is.", answers
        )
    return marks.failing(problems)


def _as_percentages(marks: Marks, among: Mask, scales: Exam) -> Marks:
    score = marks.ratings["score"]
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
    return replace(marks, ratings=ratings).failing(problems).finding("percentages", text)


def _off_scale(marks: Marks, rows: pd.DataFrame, name: str, exam: Exam) -> Iterator[Problem]:
    rules, score = under_item_names(exam, marks.items).rules(name), rows["score"]
    low, high = float(rules.min), float(rules.max or np.inf)
    for end, off, beyond in (
        ("max", rows[score > high], f"above the maximum of {number(rules.max or 0)}"),
        ("min", rows[score < low], f"below the minimum of {number(low)}"),
    ):
        if off.empty:
            continue
        uses = off["score"][~marks.places.settled(off)].value_counts().sort_index()
        is_whole = uses.index.to_numpy() % 1 == 0
        is_code = uses.index.isin(_CODES) | (is_whole & ((uses.index <= 0) | (uses >= 3)))
        codes = [plain_number(value) for value in uses.index[is_code]]
        answers = []
        if 0 < len(codes) <= _MOST_VALUES:
            groups = [codes] * (len(codes) > 1) + [[code] for code in codes]
            answers = [means_no_mark(group, exam) for group in groups]
        if answers or (end == "min" and low == 0):
            wider = _wider_scale(name, end, off["score"].agg(end), marks, exam)
            # Many different marks below 0 are no codes, but a scale that goes there.
            answers.insert(0 if len(uses) > 2 and end == "min" else len(answers), wider)
        cause = f"The score is {beyond} for item {quoted(name)}."
        remedy = "Correct the score, or change the item's scale."
        yield from marks.places.fault(off, "score", cause, remedy, tuple(answers))


def _wider_scale(name: str, end: str, value: float, marks: Marks, exam: Exam) -> Answer:
    own = next(iter(exam.items)) if len(exam.items) == len(marks.items) == 1 else name
    # An exam file that lists one item must list them all.
    others: dict[str, object] = {
        item: {} for item in marks.items if item not in (name, *exam.items)
    }
    label = (
        f"It is a real mark: the scale goes {'up' if end == 'max' else 'down'} to {number(value)}"
    )
    return Answer(label, {"items": {own: {end: plain_number(value)}} | others})


def _far_off(marks: Marks, is_far: Mask, exam: Exam) -> Iterator[Problem]:
    """A question for each value, or one for them all if they are many."""
    if not is_far.any():
        return
    far = marks.ratings[is_far]
    values = _values(far)
    for group in [[value] for value in values] if len(values) <= _MOST_VALUES else [values]:
        rows = far[far["score"].isin(group)]
        answers = [means_no_mark(group, exam), _real(rows, exam)]
        answers[:0] = _code_on_some_items(marks, rows, group, exam)
        if not np.isin(group, _CODES).all() and len(rows) == len(group):
            answers.reverse()  # a value that comes once is no likelier a code than a mark
        items = rows["item"].astype("str").unique()
        rest = marks.ratings["score"][~is_far & marks.ratings["item"].isin(items)]
        cause = (
            f"{listed(group)} {'stands' if len(group) == 1 else 'stand'} far off from the other "
            f"marks on {named('item', items)}, which go up to {number(rest.max())}."
        )
        remedy = "Correct it if it was mistyped, or say what it is."
        yield from marks.places.fault(rows, "score", cause, remedy, tuple(answers))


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
    if not marks.has_objective or exam.objective.max is not None or marks.saved_with:
        return
    scores = marks.details["objective"].dropna()
    values, counts = np.unique(scores, return_counts=True)
    far = np.setdiff1d(values[far_above(values, counts)], real_marks(exam, OBJECTIVE))
    if len(far):
        rows = pd.DataFrame({"item": OBJECTIVE, "score": scores[scores.isin(far)]})
        cause = (
            f"{listed(_values(rows))} stands far off from the other objective scores, which go up "
            f"to {number(values[values < far[0]].max())}."
        )
        answers = means_no_mark(_values(rows), exam), _real(rows, exam)
        remedy = "Correct it if it was mistyped, or say what it is."
        yield Problem(f"Objective score of {named('examinee', rows.index)}", cause, remedy, answers)


def _values(rows: pd.DataFrame) -> list[float]:
    return [plain_number(value) for value in np.unique(rows["score"])]


def _real(rows: pd.DataFrame, exam: Exam) -> Answer:
    by_item = {
        str(name): [*map(plain_number, real_marks(exam, str(name))), *_values(own)]
        for name, own in rows.groupby("item", observed=True)
    }
    label = "It is a real mark" if len(rows) == 1 else "They are real marks"
    return Answer(label, {"real_marks": by_item})
