"""The marks of formats 1 and 2, which kept every cell as text and did not say whose it was."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from raterboard.core.decisions import Checksum
from raterboard.core.exam import DateOrder, Exam
from raterboard.core.findings import Finding
from raterboard.intake.dates import read_dates
from raterboard.intake.record import no_notes
from raterboard.intake.scores import read_scores
from raterboard.intake.values import read_ids, read_numbers, read_roles
from raterboard.storage.saved_marks import SavedMarks, tidied

_SOURCE = np.int16(0)  # all the inputs together


def marks_in_text(
    about: Mapping[str, Any],
    read: Callable[[str], pd.DataFrame],
    has_notes: bool,
    details: pd.DataFrame | None,
    order: DateOrder | None,
) -> SavedMarks:
    """`read` gives a table by its name. Damage raises a built-in error."""

    def text(name: str) -> pd.DataFrame:
        return read(name).astype("str").fillna("")

    people = text("examinees")
    people = people.assign(examinee=read_ids(people["examinee"]), source=_SOURCE)
    for what, cells in people.filter(["objective", "deduction"]).items():
        people[what], unreadable = read_numbers(cells)
        if unreadable.any():
            raise ValueError("not a number")
    ratings = _typed(text("ratings"), order)
    tables = tidied(
        ratings=ratings,
        examinees=people,
        set_aside=_typed(text("set_aside"), order),
        outdone=ratings.head(0),
    )
    if "deduction" in people:
        points = people["deduction"].abs()
        tables["examinees"] = tables["examinees"].assign(deduction=points.mask(points == 0))
    findings = (Finding(str(each["code"]), str(each["text"])) for each in about.get("findings", ()))
    notes = text("notes")[["examinee", "code", "text"]] if has_notes else no_notes()
    return SavedMarks(
        **tables,
        details=people[[]] if details is None else details,
        notes=notes.assign(source=_SOURCE),
        sources=(tuple(Checksum(str(e["name"]), str(e["sha256"])) for e in about["inputs"]),),
        findings=dict.fromkeys(findings, frozenset({0})),
    )


def _typed(rows: pd.DataFrame, order: DateOrder | None) -> pd.DataFrame:
    scores = read_scores(rows["score"], Exam())
    if scores.unreadable.any():
        raise ValueError("not a score")
    return rows.assign(
        **{what: read_ids(rows[what]) for what in ("examinee", "item", "rater", "position")},
        source=_SOURCE,
        score=scores.values,
        absent=scores.absent,
        role=read_roles(rows["role"]),
        role_given=True,
        day=read_dates(rows["date"], order).days,
    )
