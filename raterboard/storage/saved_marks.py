"""An analysis's marks as a review keeps them: typed, settled, and each with its source."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from raterboard.analysis import Analysis
from raterboard.core.arrays import Mask, count_by
from raterboard.core.findings import Finding
from raterboard.core.item import Role
from raterboard.intake.joining import one_under_another, unsettled, with_same_names
from raterboard.intake.marks import Marks
from raterboard.intake.record import Source
from raterboard.intake.saved import PERSON, RATING, UNSETTLED, Column, in_columns, is_given
from raterboard.intake.values import read_ids

# A row is outdone by a `repeat` of the same rating, or else by another attempt.
OUTDONE = UNSETTLED | {"repeat": Column("bool", False)}
TABLES = {"ratings": RATING, "examinees": PERSON, "set_aside": UNSETTLED, "outdone": OUTDONE}


@dataclass(frozen=True, eq=False)
class SavedMarks:
    """The first four have the columns in TABLES, and share one set of examinees' ids."""

    ratings: pd.DataFrame  # those that count, with repeats and roles settled, and the gaps
    examinees: pd.DataFrame  # what each source says of each one
    set_aside: pd.DataFrame  # what came after a grade was released; it counts once that is undone
    outdone: pd.DataFrame  # what would count, but for another source; it does once that one goes
    details: pd.DataFrame  # under users' own headings, with the same rows as `examinees`
    notes: pd.DataFrame  # examinee, code, text and source: what was done to each one's marks
    sources: tuple[Source, ...]  # a row's `source` is a position among these
    findings: Mapping[Finding, frozenset[int]]  # about how those sources were read


def tidied(**tables: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The TABLES in their own columns, with no rater, item or position that they do not use."""
    frames = []
    for name, rows in zip(tables, with_same_names(list(tables.values())), strict=True):
        own = in_columns(rows, TABLES[name])
        names = own.filter(["item", "rater", "position", "heading"])
        frames.append(own.assign(**{str(what): read_ids(cells) for what, cells in names.items()}))
    return dict(zip(tables, frames, strict=True))


def saved_marks(analysis: Analysis) -> SavedMarks:
    marks, kept = analysis.marks, analysis.sitting.kept
    ratings, repeats = marks.ratings, marks.ratings.head(0)
    if len(kept) < len(ratings):
        ratings, repeats = ratings.loc[kept.index], ratings.drop(kept.index)
    # A mark with no role may yet prove to be a check, or the first mark that a later check follows.
    is_settled = kept != Role.OPERATIONAL
    ratings = ratings.assign(role=kept, role_given=ratings["role_given"] | is_settled)
    # An item that nobody has a mark on yet is still one of the exam's.
    marked = {*ratings["item"].unique(), *marks.gaps["item"].unique()}
    unmarked = marks.item_sources[~marks.item_sources["item"].isin(marked)]
    rows = [each.filter(list(RATING)) for each in (ratings, marks.gaps, unmarked)]

    telling = _telling(marks)
    people = marks.people[telling]
    no_rows = unsettled(ratings.head(0), people.head(0))
    outdone = one_under_another(
        [*marks.outdone, unsettled(repeats, people.head(0)).assign(repeat=True)]
    )
    tables = tidied(
        ratings=one_under_another(rows),
        examinees=people,
        set_aside=no_rows if marks.held_back is None else marks.held_back,
        outdone=outdone,
    )
    examinees, outdone = tables["examinees"], tables["outdone"]
    if "deduction" in marks.details:  # 0 is "none so far", which a later file does not contradict
        points = people["deduction"].to_numpy()
        tables["examinees"] = examinees.assign(deduction=np.where(points == 0, np.nan, points))
    tables["outdone"] = outdone[_in_several(examinees, outdone)].reset_index(drop=True)
    return SavedMarks(
        **tables,
        details=marks.people_facts[telling].reset_index(drop=True),
        notes=marks.notes,
        sources=marks.sources,
        findings=marks.found_in,
    )


def _telling(marks: Marks) -> Mask:
    """Each source's first row about an examinee, and any later one that says something else."""
    people = marks.people
    who = people["examinee"].cat.codes.to_numpy(np.int64)
    key = who * len(marks.sources) + people["source"].to_numpy()
    _, firsts, group = np.unique(key, return_index=True, return_inverse=True)
    first = firsts[group]
    telling = first == np.arange(len(people))
    details = people[[name for name in PERSON if name not in RATING]]
    for _, cells in (*details.items(), *marks.people_facts.items()):
        later = np.flatnonzero(is_given(cells).to_numpy() & ~telling)
        telling[later] = cells.array.take(later) != cells.array.take(first[later])
    return np.asarray(telling & (who >= 0))


def _in_several(examinees: pd.DataFrame, rows: pd.DataFrame) -> Mask:
    """Which rows' examinees have more than one source. The others' rows all go at once."""
    if rows.empty:
        return np.zeros(0, dtype=bool)
    pairs = examinees[["source"]].assign(who=examinees["examinee"].cat.codes).drop_duplicates()
    sources = count_by(pairs["who"].to_numpy(np.int64), len(rows["examinee"].cat.categories))
    return np.asarray(sources[rows["examinee"].cat.codes] > 1)
