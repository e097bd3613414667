"""Findings on blank cells and absences, which say of each essay what its grade does."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from raterboard.core.arrays import Ints
from raterboard.core.exam import Exam
from raterboard.core.findings import Finding
from raterboard.core.item import Role
from raterboard.core.wording import counted, named
from raterboard.intake.marks import Marks
from raterboard.intake.values import codes_of


def about_gaps(marks: Marks, exam: Exam) -> Iterator[Finding]:
    gaps, ratings = marks.gaps, marks.ratings
    if gaps.empty:
        return
    scored = _essays(ratings)[(ratings["role"] != Role.CHECK).to_numpy()]
    is_marked = np.isin(_essays(gaps), scored)
    disputed = is_marked & gaps["absent"] & gaps["role"].isin([Role.AGREED, Role.FINAL])
    if disputed.any():
        rows = gaps[disputed]
        text = (
            f"The agreed or final mark of {named('examinee', rows['examinee'].unique())} is given "
            f"as absent ({marks.places.of(rows)}), but the essay has other marks, and is graded "
            "from those. If the examinee was absent, remove them."
        )
        yield Finding("absent-but-marked", text)

    alone = "no score, and not 0"
    if exam.missing_parts == "zero":
        worst = "its worst mark" if exam.low_is_good else "0"
        alone = f"where the examinee needs that part and has others, it counts as {worst}"
    kinds = (False, "blank", "left blank"), (True, "absent", "given as absent")
    for absent, code, words in kinds:
        for marked, outcome in (False, alone), (True, "the essay is graded from its other marks"):
            rows = gaps[(gaps["absent"] == absent) & (is_marked == marked) & ~disputed]
            if len(rows):
                text = f"{counted(len(rows), 'mark')} {words} ({marks.places.of(rows)}): {outcome}."
                yield Finding(f"marks-{code}", text)


def _essays(rows: pd.DataFrame) -> Ints:
    """A number for each row's examinee and item."""
    return codes_of(rows["examinee"]) * len(rows["item"].cat.categories) + codes_of(rows["item"])
