"""Marks and settled settings to a `Sitting`."""

import numpy as np
import pandas as pd

from raterboard.arrays import Ints, count_by
from raterboard.exam import Exam, ItemRules
from raterboard.findings import Finding, Problem, refuse
from raterboard.intake import limits
from raterboard.intake.marks import Marks
from raterboard.intake.repeats import settle_repeats, settle_second_marks
from raterboard.sitting import Item, Sitting
from raterboard.wording import named, number, quoted


def assemble(marks: Marks, exam: Exam) -> Sitting:
    refuse(problem for name in marks.items for problem in _off_scale(marks, name, exam.rules(name)))
    pooled = marks.raters_among(exam.pooled_raters)
    ratings, findings = settle_repeats(
        marks.ratings, marks.ratings["rater"].isin(pooled), exam, marks.places
    )
    ratings = settle_second_marks(ratings, exam, marks.places)
    if absent := [code for code in exam.pooled_raters if not marks.raters_among([code])]:
        text = f"No marks carry the pooled {named('rater code', absent)}. Check the spelling."
        findings.append(Finding("pooled-rater-absent", text))
    return Sitting(
        examinees=marks.details.index.to_numpy(dtype=object),
        items=tuple(
            _item(name, ratings[ratings["item"] == name], exam.rules(name), pooled)
            for name in marks.items
        ),
        objective=marks.details["objective"].to_numpy(float) if marks.has_objective else None,
        centre=_centres(marks),
        dealt_at_random=exam.allocation == "random",
        findings=(*marks.findings, *findings),
    )


def _off_scale(marks: Marks, name: str, rules: ItemRules) -> list[Problem]:
    rows = marks.ratings[marks.ratings["item"] == name]
    low, high = float(rules.min), float(rules.max or 0)
    problems = []
    for off, cause in (
        (rows[rows["score"] > high], f"above the maximum of {number(high)}"),
        (rows[rows["score"] < low], f"below the minimum of {number(low)}"),
    ):
        problems += marks.places.faults(
            off.assign(score=off["score"].astype("str").str.removesuffix(".0")),
            "score",
            f"The score {{}} is {cause} for item {quoted(name)}.",
            "Correct the score, or change the item's scale.",
        )
    return problems


def _item(name: str, rows: pd.DataFrame, rules: ItemRules, pooled: list[str]) -> Item:
    raters = rows["rater"].cat.remove_unused_categories()
    examinee, rater = _codes(rows["examinee"]), _codes(raters)
    score, role = rows["score"].to_numpy(float), rows["role"].to_numpy(np.int64)

    place = f"Item {quoted(name)}"
    remedy = "Check that the examinee and rater columns hold the right ids, or split the sitting."
    limits.hold_to(limits.RATERS_PER_ITEM, len(raters.cat.categories), "raters", place, remedy)
    k = count_by(examinee)
    pairs = int((k * (k - 1) // 2).sum())
    limits.hold_to(limits.PAIRS_PER_ITEM, pairs, "pairs of ratings of one essay", place, remedy)

    order = np.lexsort((score, role, rater, examinee))
    variance = rules.inconsistency_variance
    return Item(
        name=name,
        low=float(rules.min),
        high=float(rules.max or 0),
        adjust=rules.adjust,
        inconsistency_variance=None if variance is None else float(variance),
        raters=tuple(raters.cat.categories),
        pooled=np.asarray(raters.cat.categories.isin(pooled)),
        examinee=examinee[order],
        rater=rater[order],
        score=score[order],
        role=role[order],
    )


def _centres(marks: Marks) -> Ints | None:
    if "centre" not in marks.details:
        return None
    return pd.factorize(marks.details["centre"].fillna(""), sort=True)[0]


def _codes(column: pd.Series) -> Ints:
    return np.asarray(column.cat.codes, dtype=np.int64)
