"""Typed rows, from users' files or from a saved review, and how they are put together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from raterboard.intake.facts import stacked_facts
from raterboard.intake.saved import PERSON, RATING, UNSETTLED, SavedTable, filled, in_columns
from raterboard.intake.values import read_ids

_NAMES = ("examinee", "item", "rater", "position", "heading")


@dataclass(frozen=True, eq=False)
class Typed:
    """`ratings` has the columns of `Marks.ratings`, and the flags absent, coded and usable."""

    ratings: pd.DataFrame
    people: pd.DataFrame  # as in `Marks`
    facts: pd.DataFrame  # the details on each of those rows


def saved_rows(table: SavedTable, number: int) -> Typed:
    """`number` is the table's among all those of the sitting."""
    body = table.body.assign(table=np.int32(number), row=table.body.index.to_numpy(np.int32))
    body = body.reset_index(drop=True)
    rated = body[body["item"].notna()] if table.has_ratings else body.head(0)
    rated = rated.drop(columns=PERSON.keys() - RATING.keys(), errors="ignore")
    ratings = filled(rated, {name: RATING[name] for name in RATING if name != "letter"})
    ratings = ratings.assign(column=np.int16(-1), coded=False, usable=ratings["examinee"].notna())
    listed = body if table.has_people else body.head(0)
    people = filled(listed, PERSON | {"attempt": RATING["attempt"]})
    people = people[["table", "row", "attempt", *PERSON]]
    people = people.assign(has_objective=people["objective"].notna())
    return Typed(ratings, people, table.facts.head(len(people)))


def joined(parts: Sequence[Typed]) -> Typed:
    """One after another, with the same examinees' ids in the ratings and in the people."""
    frames = with_same_names([frame for part in parts for frame in (part.ratings, part.people)])
    facts = stacked_facts([part.facts for part in parts])
    return Typed(one_under_another(frames[::2]), one_under_another(frames[1::2]), facts)


def one_under_another(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """A column that only some of them have is blank in the others."""
    present = {name: own for name, own in UNSETTLED.items() if any(name in f for f in frames)}
    frames = [frame for frame in frames if len(frame)] or frames[:1]
    frames = with_same_names([filled(frame, present) for frame in frames])
    return pd.concat(frames, ignore_index=True)


def with_same_names(frames: Sequence[pd.DataFrame]) -> list[pd.DataFrame]:
    """Each column of names gets one set of categories, without which joining makes them text."""
    frames = list(frames)
    for what in _NAMES:
        having = [n for n, frame in enumerate(frames) if what in frame]
        for n, column in zip(having, _united([frames[n][what] for n in having]), strict=True):
            frames[n] = frames[n].assign(**{what: column})
    return frames


def _united(columns: Sequence[pd.Series]) -> list[pd.Categorical]:
    """The columns with the same categories: all the names that any of them has."""
    distinct: list[pd.Index] = []  # the sets of categories, each once
    which = []  # each column's set
    for own in (column.cat.categories for column in columns):
        known = (n for n, names in enumerate(distinct) if names is own or names.equals(own))
        which.append(next(known, len(distinct)))
        if which[-1] == len(distinct):
            distinct.append(own)
    if not distinct:
        return []
    longest = max(range(len(distinct)), key=lambda n: len(distinct[n]))
    if len(distinct[longest]) == sum(map(len, distinct)):  # no other has any name
        dtype: Any = columns[which.index(longest)].dtype
        return [pd.Categorical.from_codes(c.cat.codes, dtype=dtype) for c in columns]
    names = read_ids(pd.concat([pd.Series(own, dtype="str") for own in distinct]))
    starts = np.cumsum([0, *map(len, distinct)])
    return [
        names[starts[n] : starts[n + 1]].take(column.cat.codes.to_numpy(), allow_fill=True)
        for n, column in zip(which, columns, strict=True)
    ]


def unsettled(ratings: pd.DataFrame, people: pd.DataFrame) -> pd.DataFrame:
    """Rows as a plain file would have them: each rating with the details that were on its row."""
    on_row = ["table", "row", "examinee"]
    ratings, people = with_same_names([ratings, people])

    def keys(rows: pd.DataFrame) -> pd.MultiIndex:
        return pd.MultiIndex.from_frame(rows[on_row].assign(examinee=rows["examinee"].cat.codes))

    people = people[~keys(people).duplicated()]
    found = keys(people).get_indexer(keys(ratings))
    details = {
        name: people[name].array.take(found, allow_fill=True, fill_value=column.blank)
        for name, column in PERSON.items()
        if name not in RATING
    }
    alone = people[~np.isin(np.arange(len(people)), found)]
    parts = [rows.filter(list(UNSETTLED)) for rows in (ratings.assign(**details), alone)]
    return in_columns(one_under_another(parts), UNSETTLED)
