"""The marking rules after an approval: they apply to late marks, and to no released grade."""

from dataclasses import replace
from typing import Any

import pandas as pd

from raterboard.core.exam import Exam
from raterboard.core.wording import named
from raterboard.intake.marks import Marks
from raterboard.intake.record import WITHHELD
from raterboard.intake.unpivot import DETAILS


def for_late_marks(saved: Exam, given: Exam) -> Exam:
    """The saved settings with what the given ones add. A rule that decided a grade stays."""
    rules: dict[str, Any] = {}
    for key in ("repeats", "second_marks", "attempt_order", "percentages"):
        rules[key] = getattr(given, key) or getattr(saved, key)
    for key in ("attempts", "self_marks"):
        rules[key] = getattr(saved, key) or getattr(given, key)
    return replace(
        saved,
        **rules,
        missing_codes=given.missing_codes or saved.missing_codes,
        letters={**given.letters, **saved.letters},
        real_marks={**saved.real_marks, **given.real_marks},
    )


def sparing_released(marks: Marks, released: pd.Series) -> Marks:
    """Neither a row in doubt nor another attempt's details reach a grade that is out."""
    notes, people = marks.notes, marks.people
    too_late = (notes["code"] == WITHHELD) & notes["examinee"].isin(released)
    if too_late.any():
        marks = replace(marks, notes=notes[~too_late])
    if people is None:
        return marks
    arrived = ~marks.places.saved(people) & people["examinee"].isin(released)
    scored = people[arrived & ((people["objective"] != "") | (people["deduction"] != ""))]
    if len(scored):
        text = (
            f"The objective scores or deductions that came for "
            f"{named('examinee', scored['examinee'].unique())} were set aside, as their grades "
            "are approved. To act on them, make an override."
        )
        marks = marks.finding("after-approval", text)
    emptied = {what: people[what].mask(arrived, "") for what in DETAILS}
    return replace(marks, people=people.assign(**emptied))
