"""What is known of each examinee, whichever file or row gives it."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from raterboard.core.arrays import Floats, Mask, count_by, first_rows
from raterboard.core.findings import Answer, Problem
from raterboard.core.item import Role
from raterboard.intake.marks import Marks, Places
from raterboard.intake.saved import PERSON, is_given
from raterboard.intake.values import codes_of, read_centres, read_names, read_numbers

_WITHIN_CENTRES = Answer("Ids are unique only within a centre", {"ids_within_centres": True})
_GIVE_IT_ONCE = "Give each examinee the same one on every row, or give it once."
_GIVE_THE_TOTAL = (
    "A deduction comes off the composite once. Give the examinee's total on every row, or "
    "give it on one row and leave the others empty."
)


class Clash(Problem):
    """Two rows say different things of one examinee. Leaving one of them out settles it."""


def read_objective(people: pd.DataFrame, places: Places) -> tuple[Floats, list[Problem]]:
    """The objective score on each row, NaN for none, and the faults of those cells."""
    what, is_typed = "objective", (people["objective"] != "").to_numpy()
    given, scores = people[is_typed], np.full(len(people), np.nan)
    if given.empty:
        return scores, []
    scores[is_typed], unreadable = read_numbers(given[what])
    cause, remedy = "This is not a usable number.", "Type a number, or leave it empty."
    problems = places.fault(given[unreadable], what, cause, remedy)
    nameless = given[given["examinee"] == ""]
    problems += places.fault(nameless, what, "This score has no examinee.", "Name one.")
    return scores, problems


def read_detail(column: pd.Series, settled: Mask) -> pd.Categorical:
    """The centres or the awarded grades, with their variants merged."""
    is_centre = column.name == "centre"
    return read_centres(column, settled) if is_centre else read_names(column, settled)[0]


def says(people: pd.DataFrame, what: str) -> pd.Series:
    """Which rows give this detail. An objective score of "absent" is given, though it is none."""
    return people["has_objective"] if what == "objective" else is_given(people[what])


def emptied(people: pd.DataFrame, where: Mapping[str, Mask | pd.Series]) -> pd.DataFrame:
    """Without each of these details on the rows that are picked for it."""
    own = {what: people[what].mask(rows, PERSON[what].blank) for what, rows in where.items()}
    if "objective" in where:
        own["has_objective"] = people["has_objective"] & ~where["objective"]
    return people.assign(**own)


def with_people(marks: Marks, people: pd.DataFrame) -> Marks:
    """The marks with their details worked out afresh, from these rows."""
    details, clashes = read_details(people, marks.ratings, marks.places)
    details["graded"] = marks.details["graded"]
    others = (problem for problem in marks.problems if not isinstance(problem, Clash))
    return replace(marks, people=people, details=details, problems=(*others, *clashes))


def read_details(
    people: pd.DataFrame, ratings: pd.DataFrame, places: Places
) -> tuple[pd.DataFrame, list[Problem]]:
    """`Marks.details`, from the rows in which any table names an examinee, and their clashes.

    Until it is known which attempt counts, the details are those of any.
    """
    details, problems = pd.DataFrame(index=people["examinee"].cat.categories), list[Problem]()
    if places.have_deductions:
        details["deduction"] = 0.0
    for what in ("deduction", "objective", "centre", "grade"):
        is_named = is_given(people[what]) & people["examinee"].notna()
        given = people.loc[is_named, ["table", "row", "examinee", what]]
        if given.empty:
            continue
        if given[what].dtype == "str":
            given = given.assign(**{what: read_detail(given[what], places.settled(given))})
        code = codes_of(given["examinee"])
        own = given[what].array.take(first_rows(code, len(details)), allow_fill=True)
        differs = np.asarray(given[what].array != own.take(code)) & ("turn" not in people)
        if differs.any():
            clashing = given[np.isin(code, code[differs])]
            pairs = pd.DataFrame({"id": clashing["examinee"].cat.codes, what: clashing[what]})
            problems += _clashes(clashing[~pairs.duplicated()], what, places)
        else:
            details[what] = own.fillna(0.0) if what == "deduction" else own

    # A script that only tests raters is nobody's to be graded.
    code = codes_of(ratings["examinee"])
    is_seed = ratings["role"].isin([Role.SEED, Role.DEFINITIVE]).to_numpy()
    seeds, others = (
        count_by(code[(code >= 0) & rows], len(details)) for rows in (is_seed, ~is_seed)
    )
    details["graded"] = (seeds == 0) | (others > 0)
    return details, problems


def _clashes(rows: pd.DataFrame, what: str, places: Places) -> list[Problem]:
    faults = places.fault(
        rows.sort_values("examinee", kind="stable"),
        what,
        f"An examinee has more than one {what}{' score' if what == 'objective' else ''}.",
        _GIVE_THE_TOTAL if what == "deduction" else _GIVE_IT_ONCE,
        (_WITHIN_CENTRES,) if what == "centre" else (),
    )
    return [Clash(**vars(fault)) for fault in faults]
