"""Ids that start again in every centre, and so need their centre to tell them apart."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from raterboard.core.arrays import positions_among
from raterboard.core.findings import Problem
from raterboard.core.item import Role
from raterboard.intake.layout.table import Table
from raterboard.intake.layout.words import LEVELS
from raterboard.intake.marks import Places
from raterboard.intake.moved import moved
from raterboard.intake.saved import SavedTable
from raterboard.intake.values import folded, is_among, read_centres

_ON_ROW = ["table", "row"]


class Centres:
    """Gives the examinees of new files their ids, beside those of any review among the `tables`.

    A review's examinees keep their ids, whether or not ids are now said to be unique only `within`
    a centre. Otherwise a newer export would bring all of them in a second time.
    """

    def __init__(self, within: bool, tables: Sequence[Table]) -> None:
        self._review = [t for t in tables if isinstance(t, SavedTable) and t.is_settled]
        self._within, self._saved = within, _with_centres(self._review)
        self._is_needed = within or not self._saved["id"].equals(self._saved["typed"])
        self._unclear = pd.DataFrame(columns=[*_ON_ROW, "examinee"])

    def put_in_ids(
        self, ratings: pd.DataFrame, people: pd.DataFrame, earlier: Sequence[pd.DataFrame] = ()
    ) -> None:
        """Changes both tables. A centre is spelt as in the review, or in any `earlier` tables."""
        if not self._is_needed:
            return
        tables = [table for table in (people, self._saved, *earlier) if "centre" in table]
        spelt = pd.concat([table["centre"].astype("str") for table in tables])
        names = pd.Series(read_centres(spelt, np.arange(len(spelt)) >= len(people))).astype("str")
        saved = self._saved.assign(centre=names.array[len(people) :][: len(self._saved)])
        saved["in_full"] = saved["centre"] + LEVELS + saved["typed"]
        centre = names.head(len(people)).set_axis(people.index).where(people["examinee"] != "", "")
        by_row = centre.set_axis(pd.MultiIndex.from_frame(people[_ON_ROW]))
        by_row = by_row[~by_row.index.duplicated()]
        of_ratings = by_row.reindex(pd.MultiIndex.from_frame(ratings[_ON_ROW]), fill_value="")

        new = self._named(people, centre, saved)
        ratings["examinee"] = self._named(ratings, of_ratings.set_axis(ratings.index), saved)["id"]
        in_centres = new[centre != ""]
        everyone = pd.concat([saved, in_centres], join="inner")
        in_use = everyone["typed"][everyone["id"] != everyone["typed"]]
        self._unclear = people.loc[(centre == "") & is_among(people["examinee"], in_use)]
        people["examinee"] = new["id"]
        if len(saved) and len(was := moved(saved, in_centres, self._ratings, ratings)):
            for rows in people, ratings:
                rows["examinee"] = _looked_up(rows["examinee"], was.index, was, rows["examinee"])

    def _named(self, rows: pd.DataFrame, centre: pd.Series, saved: pd.DataFrame) -> pd.DataFrame:
        """Each row's id, its centre, and the id as `typed` within that centre."""
        typed = _as_typed(rows["examinee"], centre)
        in_full = (centre + LEVELS).where(centre != "", "") + typed
        ids = in_full if self._within else rows["examinee"]
        if len(saved):
            ids = _looked_up(in_full, saved["in_full"], saved["id"], ids)
        return pd.DataFrame({"id": ids, "centre": centre, "typed": typed})

    @property
    def _ratings(self) -> pd.DataFrame:
        return next(table.body for table in self._review if table.has_ratings)

    def problems(
        self, ratings: pd.DataFrame, people: pd.DataFrame, places: Places
    ) -> list[Problem]:
        """Of the rows whose points might go to the wrong examinee, or to one who does not exist."""
        if not self._is_needed:
            return []
        with_points = people[people["objective"].notna() | (people["deduction"] > 0)]
        columns = [*_ON_ROW, "examinee"]
        rows = pd.concat([_marked(ratings)[columns], with_points[columns]], ignore_index=True)
        bare = rows[is_among(rows["examinee"], self._unclear["examinee"])]
        if len(bare):
            bare = bare.merge(self._unclear[columns].drop_duplicates())
        cause = "This id is used within a centre, but the row names no centre."
        remedy = f'Give the centre in its column, or before the id, as in "North{LEVELS}17".'
        found = places.fault(bare, "examinee", cause, remedy)
        return found + self._saved_with_no_centre(people, places)

    def _saved_with_no_centre(self, people: pd.DataFrame, places: Places) -> list[Problem]:
        if not (self._within and self._review):
            return []
        ids = _marked(self._ratings)["examinee"].drop_duplicates()
        new = people[(people["centre"] != "") & ~is_among(people["examinee"], self._saved["id"])]
        typed = _as_typed(new["examinee"], new["centre"])
        unclear = new[is_among(typed, ids[~is_among(ids, self._saved["id"])])]
        cause = "The saved marks have this id with no centre, so it may be the same examinee."
        remedy = (
            "If it is, leave the centre out, or do not say that ids are unique only within a "
            "centre. If it is not, give this examinee another id."
        )
        return places.fault(unclear, "examinee", cause, remedy)


def _marked(ratings: pd.DataFrame) -> pd.DataFrame:
    return ratings[ratings["score"].notna() & (ratings["role"] < Role.SEED)]


def _with_centres(review: Sequence[SavedTable]) -> pd.DataFrame:
    """The id and centre of each examinee who has one, and the id as it was `typed`."""
    columns = ["examinee", "centre"]
    tables = [table.body[columns] for table in review if "centre" in table.body]
    rows = pd.concat(tables or [pd.DataFrame(columns=columns)], ignore_index=True).astype("str")
    rows = rows[rows["centre"] != ""].rename(columns={"examinee": "id"})
    # Version 0.3.0 put the centre even before an id that began with it.
    return rows.assign(typed=_as_typed(_as_typed(rows["id"], rows["centre"]), rows["centre"]))


def _as_typed(ids: pd.Series, centres: pd.Series) -> pd.Series:
    """The ids without the centres that they begin with. A centre's own name may have levels."""
    has_levels = ids.str.contains(LEVELS, regex=False)
    if not has_levels.any():
        return ids
    typed, depths = ids, centres.str.count(LEVELS) + 1
    for depth in depths[has_levels].unique():
        rest = ids.str.replace(f"(?s)^(?:.*?{LEVELS}){{{depth}}}", "", n=1, regex=True)
        typed = typed.mask((folded(centres + LEVELS + rest) == folded(ids)).to_numpy(), rest)
    return typed


def _looked_up(
    wanted: pd.Series, keys: pd.Series | pd.Index, values: pd.Series, otherwise: pd.Series
) -> pd.Series:
    """Like `map`, which would make a Python string of each."""
    found = positions_among(wanted, keys)
    return otherwise.mask(found >= 0, values.take(found).set_axis(wanted.index))
