"""Every kind of mark in one list of integer codes, and how two such lists differ."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from raterboard.core.arrays import Floats, Ints, Mask, positions_among
from raterboard.core.item import ROLE_NAMES
from raterboard.intake.joining import with_same_names
from raterboard.intake.marks import Marks
from raterboard.intake.values import squeezed

# What a mark is, beyond the roles that a rating can have.
_ABSENCE, _OBJECTIVE, _DEDUCTION = range(len(ROLE_NAMES), len(ROLE_NAMES) + 3)
_KINDS = _DEDUCTION + 1
_ROLES = pd.Index([*ROLE_NAMES, "", "", ""], dtype="str")
_ABSENT = np.inf  # a score that equals itself, as NaN does not


@dataclass(frozen=True, eq=False)
class MarkList:
    """`rows` has examinee, item, rater, kind and score. An item or rater of −1 is none."""

    rows: pd.DataFrame
    examinees: pd.Index
    items: pd.Index
    raters: pd.Index
    graded: Mask  # which of the ids are examinees', and not seed scripts'


def counting(marks: Marks, kept: pd.Series) -> MarkList:
    """`kept` is the role of each rating that counts."""
    ratings = marks.ratings[["examinee", "item", "rater", "score"]]
    if len(kept) < len(ratings):
        ratings = ratings.loc[kept.index]
    absences = marks.absences.drop_duplicates().assign(score=_ABSENT, role=_ABSENCE)
    details = marks.details.filter(["objective", "deduction"]).reset_index(drop=True)
    return _listed(marks, [ratings.assign(role=kept), absences], details)


def held_back(marks: Marks) -> MarkList:
    rows = marks.held_back
    if rows is None:
        return _listed(marks, [marks.ratings.head(0)], marks.details[[]])
    points = rows.filter(["objective", "deduction"]).set_axis(rows["examinee"].cat.codes)
    points = points.groupby(level=0).last()
    # A held-back row may also bear the objective score or deduction that already counts.
    known = marks.details.reindex(columns=points.columns).iloc[points.index].to_numpy()
    absences = rows[rows["absent"]].drop(columns="rater").assign(score=_ABSENT, role=_ABSENCE)
    return _listed(marks, [rows[rows["score"].notna()], absences], points.mask(points == known))


def _listed(marks: Marks, ratings: list[pd.DataFrame], details: pd.DataFrame) -> MarkList:
    """`details` is indexed by the examinees' codes."""
    ratings = with_same_names(ratings)
    parts = []
    for rows in ratings:
        names = rows.filter(["examinee", "item", "rater"])
        codes = {"rater": -1} | {str(what): column.cat.codes for what, column in names.items()}
        parts.append(pd.DataFrame({**codes, "kind": rows["role"], "score": rows["score"]}))
    for what, column in details.items():
        given = column[column.notna() & ((column != 0) | (what == "objective"))]
        kind = _OBJECTIVE if what == "objective" else _DEDUCTION
        own = pd.DataFrame({"examinee": given.index, "score": given.to_numpy()})
        parts.append(own.assign(item=-1, rater=-1, kind=kind))
    small = {"examinee": "int32", "item": "int16", "rater": "int32", "kind": "int8"}
    return MarkList(
        pd.concat([part.astype(small) for part in parts], ignore_index=True),
        marks.details.index,
        ratings[0]["item"].cat.categories,
        ratings[0]["rater"].cat.categories,
        marks.details["graded"].to_numpy(),
    )


@dataclass(frozen=True, eq=False)
class Codes:
    """The names in either of two lists. The new list's come first, so its codes stand."""

    examinees: pd.Index
    items: pd.Index
    raters: pd.Index
    old_examinee: Ints  # what each of the old list's codes becomes
    old_item: Ints
    old_rater: Ints

    @classmethod
    def of(cls, old: MarkList, new: MarkList) -> Self:
        if old.rows.empty:
            none = np.empty(0, np.int64)
            return cls(new.examinees, new.items, new.raters, none, none, none)
        examinees, examinee = _united(old.examinees, new.examinees, as_typed=True)
        items, item = _united(old.items, new.items)
        raters, rater = _united(old.raters, new.raters)
        return cls(examinees, items, raters, examinee, item, rater)


def _united(old: pd.Index, new: pd.Index, as_typed: bool = False) -> tuple[pd.Index, Ints]:
    if old.equals(new):
        return new, np.arange(len(old))
    keys = [names if as_typed else names.map(squeezed) for names in (old, new)]
    code = positions_among(*keys)
    is_gone = code < 0
    code[is_gone] = len(new) + np.arange(is_gone.sum())
    return new.append(old[is_gone]), code


def differences(
    old: MarkList, new: MarkList, codes: Codes
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The marks that were added, changed and removed, indexed by their examinees' codes."""
    recoded = {"examinee": codes.old_examinee, "item": codes.old_item, "rater": codes.old_rater}
    gone = old.rows.assign(**{k: np.append(to, -1)[old.rows[k]] for k, to in recoded.items()})
    gone, come = _without_equal(_keyed(gone, codes), _keyed(new.rows, codes))
    before, after = _pairs(gone["key"].to_numpy(), come["key"].to_numpy())
    changed = come.iloc[after].assign(was=gone["score"].to_numpy()[before])
    gone, come = _without(gone, before), _without(come, after)

    # An absence has no rater, so it stands against all the marks of its essay.
    to_absent, come, gone = _against_absences(gone, come)
    from_absent, gone, come = _against_absences(come, gone)
    to_absent = to_absent.assign(was=to_absent["score"], score=_ABSENT)
    changed = pd.concat([changed, to_absent, from_absent.assign(was=_ABSENT)])
    return _named(come, codes), _named(changed, codes), _named(gone, codes)


def _keyed(rows: pd.DataFrame, codes: Codes) -> pd.DataFrame:
    """In order of `key`, which is one number for all that a mark is known by but its score."""
    essay = rows["examinee"].to_numpy(np.int64) * (len(codes.items) + 1) + rows["item"] + 1
    key = (essay * (len(codes.raters) + 1) + rows["rater"] + 1) * _KINDS + rows["kind"]
    return rows.assign(essay=essay, key=key).take(np.argsort(key.to_numpy(), kind="stable"))


def _without_equal(old: pd.DataFrame, new: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    before, after = _pairs(old["key"].to_numpy(), new["key"].to_numpy())
    same = old["score"].to_numpy()[before] == new["score"].to_numpy()[after]
    old, new = _without(old, before[same]), _without(new, after[same])
    if old.empty or new.empty or (old["key"].is_unique and new["key"].is_unique):
        return old, new
    # One rater's several marks of an essay may come in another order.
    both = np.asarray(pd.concat([old, new]).groupby(["key", "score"]).ngroup(), dtype=np.int64)
    left, right = both[: len(old)], both[len(old) :]
    old_order, new_order = np.argsort(left), np.argsort(right)
    before, after = _pairs(np.sort(left), np.sort(right))
    return _without(old, old_order[before]), _without(new, new_order[after])


def _pairs(old: Ints, new: Ints) -> tuple[Ints, Ints]:
    """The positions that go together in two sorted arrays. None is used twice."""
    repeat = np.arange(len(new)) - np.searchsorted(new, new)
    partner = np.searchsorted(old, new) + repeat
    found = np.flatnonzero(np.append(old, -1)[np.minimum(partner, len(old))] == new)
    return partner[found], found


def _without(rows: pd.DataFrame, positions: Ints) -> pd.DataFrame:
    kept = np.ones(len(rows), dtype=bool)
    kept[positions] = False
    return rows[kept]


def _against_absences(
    marks: pd.DataFrame, others: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The `marks` whose essay is absent in `others`, and what is left of `others` and `marks`."""
    is_absence = others["kind"] == _ABSENCE
    met = marks["essay"].isin(others["essay"][is_absence])
    used = is_absence & others["essay"].isin(marks["essay"][met])
    return marks[met], others[~used], marks[~met]


def _named(rows: pd.DataFrame, codes: Codes) -> pd.DataFrame:
    rows = rows.sort_values("key", kind="stable")
    kind = rows["kind"].to_numpy()
    items = pd.Index([*codes.items, "objective", "deduction"], dtype="str")
    item = np.where(kind < _OBJECTIVE, rows["item"], len(codes.items) + (kind == _DEDUCTION))
    table = {
        "examinee": codes.examinees.take(rows["examinee"].to_numpy()),
        "item": items.take(item),
        "rater": pd.Index([*codes.raters, ""], dtype="str").take(rows["rater"].to_numpy()),
        "role": _ROLES.take(kind),
    }
    scores = {name: _nan_if_absent(rows[name]) for name in ("score", "was") if name in rows}
    return pd.DataFrame(table | scores).set_axis(rows["examinee"].to_numpy())


def _nan_if_absent(scores: pd.Series) -> Floats:
    return np.where(scores == _ABSENT, np.nan, scores)
