"""What is known of each examinee, whichever file or row gives it."""

import numpy as np
import pandas as pd

from raterboard.core.arrays import count_by
from raterboard.core.findings import Answer, Problem
from raterboard.core.sitting import Role
from raterboard.intake.deductions import read_deductions
from raterboard.intake.layout.words import LEVELS
from raterboard.intake.marks import Places
from raterboard.intake.values import read_names, read_numbers

_WITHIN_CENTRES = Answer("Ids are unique only within a centre", {"ids_within_centres": True})


def read_details(
    people: pd.DataFrame, ratings: pd.DataFrame, places: Places
) -> tuple[pd.DataFrame, list[Problem]]:
    """`Marks.details`, from the rows in which any table names an examinee, and their faults."""
    deductions = read_deductions(people, places)
    details = pd.DataFrame(index=people["examinee"].cat.categories).assign(**deductions.columns)
    problems = deductions.problems
    for what in ("objective", "centre", "grade"):
        given = people[people[what] != ""]
        if given.empty:
            continue
        nameless = given["examinee"].isna()
        if what == "objective":
            values, unreadable = read_numbers(given[what])
            cause, remedy = "This is not a usable number.", "Type a number, or leave it empty."
            problems += places.fault(given[unreadable], what, cause, remedy)
            cause = "This score has no examinee."
            problems += places.fault(given[nameless], what, cause, "Name one.")
            given = given.assign(objective=values)[~np.isnan(values) & ~nameless]
        else:
            given = given.assign(**{what: read_names(given[what])[0]})[~nameless]
        pairs = pd.DataFrame({"id": given["examinee"].cat.codes, what: given[what]})
        given = given[~pairs.duplicated()]
        clashing = given[given["examinee"].cat.codes.duplicated(keep=False)]
        problems += places.fault(
            clashing.sort_values("examinee", kind="stable"),
            what,
            f"An examinee has more than one {what}{' score' if what == 'objective' else ''}.",
            "Give each examinee the same one on every row, or give it once.",
            (_WITHIN_CENTRES,) if what == "centre" else (),
        )
        if len(given) and clashing.empty:
            by_code = given[what].set_axis(given["examinee"].cat.codes)
            details[what] = by_code.reindex(np.arange(len(details))).array

    # A script that only tests raters is nobody's to be graded.
    code = ratings["examinee"].cat.codes.to_numpy().astype(np.int64)
    is_seed = ratings["role"].isin([Role.SEED, Role.DEFINITIVE]).to_numpy()
    seeds, others = (
        count_by(code[(code >= 0) & rows], len(details)) for rows in (is_seed, ~is_seed)
    )
    details["graded"] = (seeds == 0) | (others > 0)
    return details, problems


def put_centres_in_ids(ratings: pd.DataFrame, people: pd.DataFrame, places: Places) -> None:
    """For boards whose candidate numbers start again in every centre."""
    done = [n for n, layout in enumerate(places.layouts) if layout.table.grid.is_saved]
    known = (people["centre"] != "") & (people["examinee"] != "") & ~people["table"].isin(done)
    prefix = (people["centre"] + LEVELS).where(known, "")
    people["examinee"] = prefix + people["examinee"]
    by_row = prefix.set_axis(pd.MultiIndex.from_frame(people[["table", "row"]]))
    by_row = by_row[~by_row.index.duplicated()]
    own = by_row.reindex(pd.MultiIndex.from_frame(ratings[["table", "row"]]), fill_value="")
    ratings["examinee"] = own.set_axis(ratings.index) + ratings["examinee"]
