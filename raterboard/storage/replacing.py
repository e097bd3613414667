"""Taking what came from some inputs out of a review, so that newer ones can replace them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from raterboard.core.arrays import Mask
from raterboard.intake.joining import one_under_another
from raterboard.intake.sources import renumbered
from raterboard.intake.values import is_among, read_ids, squeezed
from raterboard.storage.saved_marks import TABLES, SavedMarks, tidied


def without_sources(
    marks: SavedMarks, gone: Sequence[int], released: pd.Series | None
) -> SavedMarks:
    """The marks of the `released` examinees stay, as they are the record of their grades."""
    ids = marks.examinees["examinee"].cat.categories
    spared = pd.Series([], dtype="str") if released is None else released
    is_out = np.append(is_among(ids, spared), False)

    def goes(rows: pd.DataFrame) -> Mask:
        return rows["source"].isin(gone).to_numpy()

    ratings, people = marks.ratings, marks.examinees
    rated_out, listed_out = (is_out[rows["examinee"].cat.codes] for rows in (ratings, people))
    has_points = people.filter(["objective", "deduction"]).notna().any(axis="columns")
    record = pd.concat([ratings["source"][rated_out], people["source"][listed_out & has_points]])
    rated = goes(ratings) & ~rated_out
    listed = goes(people) & ~(listed_out & people["source"].isin(record.unique()).to_numpy())
    outdone = marks.outdone[~goes(marks.outdone)]
    returns = _returning(outdone, marks.ratings[rated], marks.examinees[listed])
    waiting = [outdone[returns].drop(columns="repeat"), marks.set_aside[~goes(marks.set_aside)]]
    tables = {
        "ratings": marks.ratings[~rated],
        "examinees": marks.examinees[~listed],
        "set_aside": one_under_another(waiting),
        "outdone": outdone[~returns],
    }
    is_spared = is_among(marks.notes["examinee"], spared) & marks.notes["source"].isin(record)
    notes = marks.notes[~goes(marks.notes) | is_spared]

    in_use = {int(n) for rows in (*tables.values(), notes) for n in rows["source"].unique()}
    staying = [n for n in range(len(marks.sources)) if n not in gone or n in in_use]
    number = {old: new for new, old in enumerate(staying)}
    numbers = [number.get(n, -1) for n in range(len(marks.sources))]
    tables = _without_unused_ids({name: renumbered(rows, numbers) for name, rows in tables.items()})
    details = marks.details[~listed].reset_index(drop=True)
    known = tables["examinees"]["examinee"].cat.categories
    findings = {
        finding: frozenset(number[n] for n in sources if n in number)
        for finding, sources in marks.findings.items()
        if not sources or sources & number.keys()
    }
    return SavedMarks(
        **tidied(**tables),
        details=details.loc[:, (details != "").any()],
        notes=renumbered(notes[is_among(notes["examinee"], known)], numbers).reset_index(drop=True),
        sources=tuple(marks.sources[n] for n in staying),
        findings=findings,
    )


def _returning(outdone: pd.DataFrame, ratings: pd.DataFrame, people: pd.DataFrame) -> Mask:
    """Which rows had given way to these ratings and people, and so are to be settled afresh."""
    if outdone.empty:
        return np.zeros(0, dtype=bool)
    ratings = ratings[ratings["score"].notna()]
    is_repeated = _readings(outdone).isin(_readings(ratings))
    sat = [rows["examinee"].cat.codes for rows in (ratings, people[people["objective"].notna()])]
    has_lost_marks = np.isin(outdone["examinee"].cat.codes, np.concatenate(sat))
    return np.asarray(np.where(outdone["repeat"], is_repeated, has_lost_marks))


def _readings(rows: pd.DataFrame) -> pd.MultiIndex:
    names = (rows[what].map(squeezed, na_action="ignore") for what in ("item", "rater"))
    return pd.MultiIndex.from_arrays([rows["examinee"].cat.codes, *names])


def _without_unused_ids(tables: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    ids = read_ids(pd.concat([tables[name]["examinee"] for name in TABLES]))
    ends = np.cumsum([len(tables[name]) for name in TABLES])
    return {
        name: tables[name].assign(examinee=ids[end - len(tables[name]) : end])
        for name, end in zip(TABLES, ends, strict=True)
    }
