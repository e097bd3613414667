"""How much of an older input a new one holds, going by a sample of the older one's examinees."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from raterboard.core.item import Role
from raterboard.intake.attempt_order import later_attempt
from raterboard.intake.glance import Glance
from raterboard.intake.values import is_among, squeezed

_SAMPLE = 2_000  # examinees
_ENOUGH = 20  # marks, to tell how often two would agree by chance
_RATING = ["examinee", "item", "rater", "role", "attempt"]


@dataclass(frozen=True, eq=False)
class Overlap:
    old: Glance
    new: Glance
    examinees: float  # the share of the old one's that the new one has, on the same attempt
    ratings: float  # the share of its ratings, whatever their scores
    pairs: pd.DataFrame  # `old` and `new`: the scores of those ratings, or else objective scores
    essays: pd.DataFrame  # item, `old` and `new`: the mean marks of essays that both have
    shared: pd.Series  # the sampled ids that both have

    @property
    def scores_agree(self) -> bool:
        """At least half do, beyond those that would by chance on a short scale."""
        old, new = self.pairs["old"], self.pairs["new"]
        chance = 0.0
        if len(old) >= _ENOUGH:
            chance = (old.value_counts() * new.value_counts()).sum() / len(old) ** 2
        return old.empty or bool((old == new).mean() >= min((1 + chance) / 2, 0.9))


def overlap(old: Glance, new: Glance) -> Overlap:
    ids = old.examinees
    if len(ids) > _SAMPLE:
        ids = ids.sample(_SAMPLE, random_state=0)
    if ids.empty:  # it has nothing but seed scripts
        ids = old.ratings["examinee"].head(_SAMPLE).astype("str")
    listed_before, listed_now = (rows_of(each.people, ids) for each in (old, new))
    people = listed_before.drop_duplicates(["examinee", "attempt"])
    people_found = _matched(people, listed_now, ["examinee", "attempt"], "objective")
    before, now = (rows_of(each.ratings, ids) for each in (old, new))
    ratings_found = _matched(before, now, _RATING, "score")
    means = (
        rows[rows["role"] == Role.OPERATIONAL]
        .groupby(["examinee", "item", "attempt"], as_index=False)[["score"]]
        .mean()
        for rows in (before, now)
    )
    return Overlap(
        old=old,
        new=new,
        examinees=len(people_found) / max(len(people), 1),
        ratings=len(ratings_found) / max(len(before), 1),
        pairs=(ratings_found if len(before) else people_found).dropna(subset=["old", "new"]),
        essays=_matched(next(means), next(means), ["examinee", "item", "attempt"], "score"),
        shared=ids[ids.isin(listed_now["examinee"])],
    )


def rows_of(rows: pd.DataFrame, ids: pd.Series) -> pd.DataFrame:
    """These examinees' rows, with their names in the form in which they are compared."""
    examinee = rows["examinee"].cat
    own = rows[np.append(is_among(examinee.categories, ids), False)[examinee.codes]]
    own = own.astype(dict.fromkeys(own.filter(["examinee", "item", "rater"]), "str"))
    for what, plain in ("item", squeezed), ("rater", squeezed), ("attempt", later_attempt):
        if what in own:
            own[what] = own[what].map({text: plain(text) for text in own[what].unique()})
    return own.astype({"attempt": "int64"})


def _matched(old: pd.DataFrame, new: pd.DataFrame, keys: list[str], value: str) -> pd.DataFrame:
    """A row for each of the old rows that has a match: one with the same value, if any has."""
    left = old[keys].assign(old=old[value], number=np.arange(len(old)))
    right = new[keys].assign(new=new[value]).drop_duplicates()
    if left.empty or right.empty:
        return left.head(0).assign(new=np.nan)
    both = left.merge(right, on=keys)
    order = np.argsort((both["old"] != both["new"]).to_numpy(), kind="stable")
    return both.take(order).drop_duplicates("number")
