"""The rows of users' files, from text to typed values, with a problem for each kind of fault."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from raterboard.core.exam import Exam
from raterboard.core.findings import Problem
from raterboard.intake import cells, corrections
from raterboard.intake.centres import Centres
from raterboard.intake.deductions import read_deductions
from raterboard.intake.details import read_objective
from raterboard.intake.facts import stacked_facts
from raterboard.intake.joining import Typed
from raterboard.intake.marks import Places
from raterboard.intake.record import Correction
from raterboard.intake.spreadsheet_damage import without_damage
from raterboard.intake.unpivot import Unpivoted, stacked_tables
from raterboard.intake.values import read_ids, squeezed


@dataclass(frozen=True, eq=False)
class Converted:
    rows: Typed
    notes: list[pd.DataFrame]  # on the user's corrections
    coded_objective: pd.DataFrame  # the rows whose objective score is a code for a missing one
    problems: list[Problem]


def convert(
    parts: Sequence[Unpivoted],
    sources: Sequence[int],
    changes: Sequence[Correction],
    exam: Exam,
    places: Places,
) -> Converted:
    """There is one of the `parts` and one of the `sources` for each of the laid-out tables."""
    rows = stacked_tables(part.ratings for part in parts)
    people = stacked_tables(part.details for part in parts)
    for frame in rows, people:
        frame["source"] = np.array(sources, dtype=np.int16)[frame["table"]]
    centres = Centres(exam.files.ids_within_centres, places.saved_tables)
    centres.put_in_ids(rows, people)
    rows, people, notes = corrections.set_rows_aside(rows, people, changes, places)

    problems: list[Problem] = []
    rows, people = without_damage(rows, people, places, problems)
    problems += cells.convert(rows, exam, places)
    coded_objective = cells.drop_objective_codes(people, exam)
    people["deduction"], faults = read_deductions(people, places)
    problems += faults
    people["has_objective"] = people["objective"] != ""
    people["objective"], faults = read_objective(people, places)
    problems += faults + centres.problems(rows, people, places)

    people["examinee"], rows["examinee"] = read_examinees(people["examinee"], rows["examinee"])
    rows["item"], rows["rater"] = read_ids(_or_missing(rows["item"])), read_ids(rows["rater"])
    rows["position"], rows["day"] = cells.read_positions(rows["position"]), np.nan
    rows["heading"] = _headings(rows, places)
    typed = Typed(rows, people, stacked_facts([part.facts for part in parts]))
    return Converted(typed, notes, coded_objective, problems)


def read_examinees(listed: pd.Series, rated: pd.Series) -> tuple[pd.Categorical, pd.Categorical]:
    """The ids of the people and of the ratings, with one set of categories."""
    same = listed.equals(rated)  # as in the plain form
    ids = read_ids(_or_missing(listed if same else pd.concat([listed, rated])))
    return ids[: len(listed)], ids[len(ids) - len(rated) :]


def _headings(rows: pd.DataFrame, places: Places) -> pd.Categorical:
    by_table = [layout.table.body.columns for layout in places.layouts]
    names = read_ids(pd.Series([squeezed(text) for own in by_table for text in own], dtype="str"))
    starts = np.cumsum([0, *map(len, by_table)], dtype=np.int32)
    return names[starts[rows["table"]] + rows["column"].to_numpy()]


def _or_missing(column: pd.Series) -> pd.Series:
    empty = column == ""
    return column.mask(empty) if empty.any() else column
