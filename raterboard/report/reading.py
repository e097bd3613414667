"""One examinee's row worked through to a total, so that a misread column is plain to see."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import get_args

import numpy as np
import pandas as pd

from raterboard.core.arrays import count_by
from raterboard.core.exam import ColumnRule, Holds
from raterboard.core.wording import counted, listed, number, quoted
from raterboard.grading.results import Grader
from raterboard.intake.layout.rules import Layout
from raterboard.intake.layout.sheets import Layouts
from raterboard.intake.marks import Marks
from raterboard.proposal import Reading
from raterboard.report.working import Working, as_marked

_MOST_COLUMNS = 25
_LONGEST = 60  # characters of one column's cells
_IDLE = ColumnRule("ignore"), ColumnRule("detail")
_MEANINGS = {
    "examinee": "The examinee",
    "item": "The item",
    "rater": "The rater",
    "role": "The role of the mark",
    "position": "The rater's position",
    "date": "The date",
    "attempt": "The attempt",
    "panel": "The rater's panel",
    "objective": "The objective score",
    "centre": "The centre",
    "grade": "The awarded grade, for comparison",
    "deduction": "Points to take off the total",
    "detail": "A detail, which changes no grade",
    "ignore": "Not used",
}
_MARKS = {
    "check": "A check mark",
    "remark": "A re-mark",
    "agreed": "The agreed mark",
    "final": "A final mark",
    "seed": "A seed mark",
    "definitive": "A definitive mark",
}


Rows = list[tuple[Layout, pd.DataFrame]]  # some of each table's rows


@dataclass(frozen=True, eq=False)
class WorkedRow:
    """`sums` is None where the marks cannot yet be added up."""

    sentence: str
    columns: pd.DataFrame  # column, cells and taken_as
    sums: Working | None


def worked_row(reading: Reading) -> WorkedRow | None:
    """None if there is no row to show."""
    marks, grader, sums = reading.marks, reading.grader, None
    if marks and grader:
        who = _most_telling(grader)
        examinee = str(grader.sitting.examinees[who])
        rows, sums = _own_rows(marks, examinee), as_marked(grader, marks, who)
        total = grader.operational.composites[who : who + 1].values[0]
        outcome = "no composite" if np.isnan(total) else f"a composite of {number(round(total, 4))}"
        sentence = f"Examinee {quoted(examinee)} has {outcome}, as marked."
    else:
        rows = _first_row(reading.layouts)
        sentence = "The marks cannot be added up yet, so this is only their first row."
    if not rows:
        return None
    if len(reading.layouts.layouts) + len(reading.layouts.saved) > 1:
        sentence += f" The cells are from {listed((each.table.place for each, _ in rows), 3)}."
    columns = _columns(rows, reading.layouts.derived)
    if len(columns) > _MOST_COLUMNS:
        sentence += f" Of {counted(len(columns), 'column')}, {_MOST_COLUMNS} are shown."
    return WorkedRow(sentence, columns.head(_MOST_COLUMNS), sums)


def _most_telling(grader: Grader) -> int:
    """The first examinee with a composite, a deduction if anyone has, and the most ratings."""
    sitting = grader.sitting
    ratings = sum(count_by(item.examinee, len(sitting.examinees)) for item in sitting.items)
    best = grader.operational.composites.complete
    if not best.any():
        best = ~best
    if sitting.deduction is not None and sitting.deduction[best].any():
        best = best & (sitting.deduction != 0)
    return int(np.argmax(np.where(best, ratings, -1)))


def _first_row(found: Layouts) -> Rows:
    filled = [layout for layout in found.layouts if len(layout.table.body)]
    with_marks = [layout for layout in filled if layout.holding("score")]
    return [(layout, layout.table.body.head(1)) for layout in (with_marks or filled)[:1]]


def _own_rows(marks: Marks, examinee: str) -> Rows:
    own = marks.ratings[marks.ratings["examinee"] == examinee]
    found = []
    for n, layout in enumerate(marks.places.layouts):
        body, ids, ratings = layout.table.body, layout.holding("examinee"), own[own["table"] == n]
        rows = body.loc[ratings["row"].unique()]
        if not ids:  # a column for each examinee
            others = set(layout.holding("score")) - set(body.columns[ratings["column"]])
            rows = rows.drop(columns=list(others))
        elif len(ids) == 1 and not layout.holding("score"):  # a list of examinees
            rows = body[body[ids[0]] == examinee]
        if len(rows):
            found.append((layout, rows))
    for n, table in enumerate(marks.places.saved_tables, start=len(marks.places.layouts)):
        rows = pd.DataFrame([table.cells(row) for row in own["row"][own["table"] == n]])
        rules = {holds: ColumnRule(holds) for holds in get_args(Holds) if holds in rows}
        if len(rows):
            found.append((Layout(table, rules), rows[list(rules)]))
    return found


def _columns(tables: Rows, derived: Collection[str]) -> pd.DataFrame:
    """A line for each heading, those that count first. Tables that are read alike share theirs."""
    cells: dict[tuple[str, ColumnRule], list[str]] = {}
    for layout, rows in tables:
        for heading, own in zip(rows.columns, rows.to_numpy().T.tolist(), strict=True):
            rule = layout.rules.get(heading, ColumnRule())
            if any(own) or not rule.rater:  # most raters never saw this script
                cells.setdefault((heading, rule), []).extend(own)
    lines = []
    for heading, rule in sorted(cells, key=lambda key: key[1] in _IDLE):
        is_derived = heading in derived and rule.holds == "ignore"
        meaning = "Follows from the marks, so not counted again" if is_derived else _taken_as(rule)
        lines.append((heading, _side_by_side(cells[heading, rule], rule), meaning))
    return pd.DataFrame(lines, columns=["column", "cells", "taken_as"])


def _side_by_side(cells: list[str], rule: ColumnRule) -> str:
    if rule.holds != "score" and len(set(cells)) == 1:
        cells = cells[:1]
    text = " | ".join(cell or "(empty)" for cell in cells)
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…"


def _taken_as(rule: ColumnRule) -> str:
    if rule.only:
        return f"Only the rows with {quoted(rule.only)} are read"
    if rule.holds == "role" and rule.role:
        return f"Whether the row holds {_MARKS.get(rule.role, 'An ordinary mark').lower()}"
    words = [_MARKS.get(rule.role, "A mark") if rule.holds == "score" else _MEANINGS[rule.holds]]
    if rule.item:
        words.append(f"on {quoted(rule.item)}")
    if rule.rater:
        words.append(f"by {quoted(rule.rater)}")
    if rule.position:
        words.append(f"in position {quoted(rule.position)}")
    if rule.unless:
        words.append(f"where {quoted(rule.unless)} has none")
    return " ".join(words)
