"""The points to take off each examinee's composite, such as a penalty for lateness."""

import numpy as np
import pandas as pd

from raterboard.core.arrays import Floats
from raterboard.core.findings import Problem
from raterboard.intake.layout.rules import Layout
from raterboard.intake.layout.words import LEVELS
from raterboard.intake.marks import Places
from raterboard.intake.values import read_numbers

_WHAT = "deduction"
_NONE = ("none", "nil", "no")


def read_deductions(people: pd.DataFrame, places: Places) -> tuple[Floats, list[Problem]]:
    """The deduction on each row, NaN for none, and the faults of those cells."""
    points = pd.Series(np.nan, people.index)
    given = people[people[_WHAT] != ""]
    problems = places.fault(
        given[given["examinee"] == ""], _WHAT, "This deduction has no examinee.", "Name one."
    )
    for n, layout in enumerate(places.layouts):
        if layout.holding(_WHAT):
            rows = given[(given["table"] == n) & (given["examinee"] != "")]
            points[rows.index], faults = _points(rows, layout, places)
            problems += faults
    return np.asarray(points, dtype=np.float64), problems


def _points(rows: pd.DataFrame, layout: Layout, places: Places) -> tuple[Floats, list[Problem]]:
    """The size of each row's deduction, NaN for none. Several columns of them add up."""
    problems = []
    if not layout.holding("examinee"):
        place = f"{layout.table.place}, column {', '.join(layout.holding(_WHAT))}"
        cause = "These deductions are not in a table with a row for each examinee."
        problems.append(Problem(place, cause, "Give them in a file of their own, by examinee."))
    if rows.empty:
        return np.empty(0), problems
    # Unpivoting joined the cells of several columns.
    most = len(layout.holding(_WHAT))
    cells = rows[[_WHAT]]
    if most > 1:
        cells = rows[_WHAT].str.split(LEVELS, n=most - 1, expand=True).fillna("").astype("str")
    text = pd.concat([column for _, column in cells.items()], ignore_index=True)
    values, unreadable = read_numbers(text.mask(text.str.lower().isin(_NONE), ""))
    # 10% could be of the mark, or of the marks on offer.
    unreadable = unreadable | (text.str.contains("[%/]").to_numpy() & (np.abs(values) > 0))
    values, unreadable = values.reshape(-1, len(rows)), unreadable.reshape(-1, len(rows))
    for heading in layout.holding(_WHAT) if most > 1 else ():
        # Once joined, one cell's "5 / 100" looks like two cells.
        own = layout.table.body[heading].reindex(rows["row"], fill_value="")
        unreadable = unreadable | own.str.contains(LEVELS, regex=False).to_numpy()
    problems += places.fault(
        rows.iloc[np.flatnonzero(unreadable.any(axis=0))],
        _WHAT,
        "This deduction is not a number of points.",
        "Type the points to take off the composite, such as 5, or leave it empty.",
    )
    negative = np.flatnonzero((values < 0).any(axis=0))
    if (values > 0).any():
        problems += places.fault(
            rows.iloc[negative],
            _WHAT,
            "This deduction is negative while others are not, so it may be meant as a bonus.",
            "Write every deduction with the same sign. To add points, correct the mark instead.",
        )
    total = np.nansum(np.abs(values), axis=0).round(9)
    return np.where(np.isnan(values).all(axis=0) | unreadable.any(axis=0), np.nan, total), problems
