"""Marks and settled settings to a `Sitting`."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from raterboard.core.arrays import Ints, Mask, count_by, mean_by, renumber, starts_run
from raterboard.core.days import no_days
from raterboard.core.exam import Exam
from raterboard.core.findings import Finding, InputError, Problem, refuse
from raterboard.core.item import Item, Role, Seeds
from raterboard.core.sitting import Sitting
from raterboard.core.wording import counted, named, quoted
from raterboard.intake import limits
from raterboard.intake.marks import Marks
from raterboard.intake.repeats import settle_repeats, settle_second_marks
from raterboard.intake.special_cases import about_special_cases
from raterboard.intake.stops import (
    WAITING,
    about_stops,
    stop_problems,
    with_unlabelled_as_new,
    without_stopped,
)
from raterboard.intake.unnamed_seeds import about_unnamed_seeds
from raterboard.intake.values import codes_of

_NEED_NO_RATER = [Role.AGREED, Role.DEFINITIVE, Role.FINAL]


def assemble(marks: Marks, exam: Exam) -> Sitting:
    """The marks as integer codes, item by item. Raises every problem with the cells at once.

    `exam` must be settled, so that every item has a scale.
    """
    problems = [*marks.problems, *_scores_without_rater(marks, exam), *stop_problems(marks, exam)]
    try:
        ratings, findings = settle_repeats(marks, exam)
        ratings = with_unlabelled_as_new(settle_second_marks(ratings, exam, marks), marks, exam)
    except InputError as error:
        problems += error.problems
    refuse(problems)

    kept = ratings["role"]  # a saved review has the stopped marks too, so that a stop can be lifted
    ratings, stopped = without_stopped(ratings, marks, exam)
    if unseen := [name for name in exam.pooled_raters if not marks.raters_among([name])]:
        text = f"No marks carry the pooled {named('rater code', unseen)}. Check the spelling."
        findings.append(Finding("pooled-rater-absent", text))
    graded = marks.details["graded"].to_numpy()
    if not graded.any():
        cause = "Every script is a seed, so there is nobody to grade."
        raise InputError(Problem(marks.places.of(ratings), cause, "Add the operational marks."))
    details = marks.details[graded]
    facts = marks.facts if graded.all() else marks.facts[graded]
    code = np.cumsum(graded) - 1  # each id's position among those who are graded
    pooled = ["", *marks.raters_among(exam.pooled_raters)]
    stopped_raters = marks.raters_among([stop.rater for stop in exam.stopped])
    items = tuple(
        _item(name, ratings[ratings["item"] == name], code, exam, pooled, stopped_raters)
        for name in marks.items
    )
    away = marks.absences[graded[codes_of(marks.absences["examinee"])]]
    return Sitting(
        examinees=details.index,
        items=items,
        listed_items=marks.listed_items,
        objective=details["objective"].to_numpy(float) if marks.has_objective else None,
        centre=codes_of(details["centre"]) + 1 if "centre" in details else None,
        centres=("", *details["centre"].cat.categories) if "centre" in details else (),
        awarded=details["grade"].to_numpy(object, na_value="") if "grade" in details else None,
        deduction=details["deduction"].to_numpy(float) if "deduction" in details else None,
        details=facts,
        absent={
            name: code[codes_of(away["examinee"][away["item"] == name])] for name in marks.items
        },
        withheld=np.flatnonzero(details.index.isin(marks.withheld)),
        waiting=np.unique(code[codes_of(stopped["examinee"][stopped["state"] == WAITING])]),
        stopped=stopped.astype(dict.fromkeys(["item", "examinee", "rater"], "str")),
        kept=kept,
        rasch_form=exam.rasch_form,
        dealt_at_random=exam.allocation == "random",
        findings=(
            *marks.findings,
            *findings,
            *_about_seeds(items),
            *about_unnamed_seeds(items, details.index, facts),
            *about_special_cases(facts, "deduction" in details),
            *about_stops(stopped, marks, exam),
        ),
    )


def _scores_without_rater(marks: Marks, exam: Exam) -> Iterator[Problem]:
    ratings, fault = marks.ratings, marks.places.fault
    adjusted = ratings["item"].isin([name for name in marks.items if exam.rules(name).adjust])
    nameless = (ratings["rater"] == "") & adjusted & ~ratings["role"].isin(_NEED_NO_RATER)
    remedy = "Name the rater, unless this is an agreed mark or an item that is not adjusted."
    yield from fault(ratings[nameless], "rater", "The score has no rater.", remedy)


def _item(
    name: str, rows: pd.DataFrame, code: Ints, exam: Exam, pooled: list[str], stopped: list[str]
) -> Item:
    rules = exam.rules(name)
    names, rater = _in_use(rows["rater"], rows["role"].to_numpy() != Role.DEFINITIVE)
    positions, position = _in_use(rows["position"], np.ones(len(rows), dtype=bool))
    script, score = codes_of(rows["examinee"]), rows["score"].to_numpy(float)
    role, day = rows["role"].to_numpy(), rows["day"].to_numpy(float)
    reading = script * (len(names) + 1) + rater
    order = np.argsort(reading, kind="stable" if (script[1:] >= script[:-1]).all() else None)
    if not starts_run(reading[order]).all():  # break ties, so that row order changes nothing
        order = np.lexsort((day, position, score, role, reading))
    live = order[role[order] < Role.SEED]
    seed = order[role[order] == Role.SEED]
    standard = order[role[order] == Role.DEFINITIVE]
    place = f"Item {quoted(name)}"
    remedy = "Check that the examinee and rater columns hold the right ids, or split the sitting."
    limits.hold_to(limits.RATERS_PER_ITEM, len(names), "raters", place, remedy)
    per_essay = count_by(script[live])
    pairs = int((per_essay * (per_essay - 1) // 2).sum())
    limits.hold_to(limits.PAIRS_PER_ITEM, pairs, "pairs of ratings of one essay", place, remedy)

    definitive = mean_by(script[standard], score[standard], len(code))
    set_on = pd.Series(day[standard]).groupby(script[standard]).max()
    variance = rules.inconsistency_variance
    return Item(
        name=name,
        low=float(rules.min),
        high=float(rules.max or 0),
        sign=exam.sign,
        adjust=rules.adjust,
        remarks_replace=exam.remarks == "replace",
        inconsistency_variance=None if variance is None else float(variance),
        raters=names,
        pooled=np.array([name in pooled for name in names], dtype=bool),
        stopped=np.array([name in stopped for name in names], dtype=bool),
        positions=positions,
        examinee=code[script[live]],
        rater=rater[live],
        score=score[live],
        role=role[live],
        position=position[live].astype(np.min_scalar_type(-len(positions) - 1)),
        day=no_days(len(live)) if np.isnan(day).all() else day[live],
        doubt=np.zeros(len(live), dtype=np.int8),
        seeds=Seeds(
            script=renumber(script[seed]),
            rater=rater[seed],
            score=score[seed],
            definitive=definitive[script[seed]],
            set_on=set_on.reindex(script[seed]).to_numpy(float),
            day=day[seed],
            doubt=np.zeros(len(seed), dtype=np.int8),
            names=rows["examinee"].cat.categories.take(np.unique(script[seed])),
        ),
    )


def _in_use(column: pd.Series, among: Mask) -> tuple[tuple[str, ...], Ints]:
    """The names that occur, and each row's position among them."""
    codes, categories = codes_of(column), column.cat.categories
    used = count_by(codes[among], len(categories)) > 0
    return tuple(categories[used]), (np.cumsum(used) - 1)[codes]


def _about_seeds(items: tuple[Item, ...]) -> Iterator[Finding]:
    unset = sum(len(np.unique(i.seeds.script[np.isnan(i.seeds.definitive)])) for i in items)
    if unset:
        text = (
            f"There is no definitive mark for {counted(unset, 'seed script')}. Such seeds compare "
            "raters with each other, but not with the standard."
        )
        yield Finding("seeds-without-standard", text)
