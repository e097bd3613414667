"""Telling the marks that came after an approval from those that were approved."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from raterboard.core.arrays import Ints, Mask, count_by
from raterboard.core.decisions import Approval
from raterboard.core.item import Item
from raterboard.core.sitting import Sitting
from raterboard.grading.approval.frozen import KEY, ratings_table

FEW = 0.02  # of an item's ratings: with more late ones, the raters are estimated again
_OBJECTIVE = ""  # in place of an item


@dataclass(frozen=True, eq=False)
class LateMarks:
    """A sitting's few late marks, and the sitting without them."""

    approved: Sitting  # for fitting: it has only what a fit reads
    who: Ints  # each of its examinees, in the whole sitting
    is_late: Mapping[str, Mask]  # by item, for each rating of the whole sitting

    @property
    def count(self) -> int:
        return sum(int(rows.sum()) for rows in self.is_late.values())


def marks_of(sitting: Sitting, examinees: Mask) -> pd.DataFrame:
    """These examinees' ratings, after a row for each with their objective score, if any."""
    score = np.nan if sitting.objective is None else sitting.objective[examinees]
    listed = {"examinee": sitting.examinees[examinees], "rater": "", "role": "", "score": score}
    tables = [pd.DataFrame(listed).assign(item=_OBJECTIVE)]
    for item in sitting.items:
        own = item.only(examinees[item.examinee])
        tables.append(ratings_table(sitting, own).assign(item=item.name))
    return pd.concat(tables, ignore_index=True)


def few_late_marks(sitting: Sitting, approval: Approval | None) -> LateMarks | None:
    """None if nothing is late, or if the approved marks cannot stand for all that are here."""
    if approval is None or not approval.digest:
        return None
    was_graded = np.zeros(len(sitting.examinees), dtype=bool)
    was_graded[sitting.positions_of(approval.released["examinee"])] = True
    was_graded[sitting.positions_of(approval.released_late["examinee"])] = False
    ungraded = approval.ungraded
    is_late = {item.name: _late(sitting, item, was_graded, ungraded) for item in sitting.items}
    if not all(_can_do_without(item, is_late[item.name]) for item in sitting.items):
        return None

    listed = ungraded[ungraded["item"] == _OBJECTIVE]
    found = sitting.positions_of(listed["examinee"])
    was_here = was_graded.copy()
    was_here[found[found >= 0]] = True
    objective = sitting.objective
    if objective is not None:
        objective = objective.copy()
        objective[found[found >= 0]] = listed["score"].to_numpy()[found >= 0]
    has_new_rows = not was_here.all() or any(rows.any() for rows in is_late.values())
    if not has_new_rows and sitting.digest == approval.digest:
        return None
    approved = _without(replace(sitting, objective=objective), was_here, is_late)
    if approved.digest != approval.digest:  # as when a seed has come, or a mark has been replaced
        return None
    return LateMarks(approved, np.flatnonzero(was_here), is_late)


def _late(sitting: Sitting, item: Item, was_graded: Mask, ungraded: pd.DataFrame) -> Mask:
    """Nothing is added to a released grade's marks, so only the others' need be looked up."""

    def keys(ratings: pd.DataFrame) -> pd.MultiIndex:
        return pd.MultiIndex.from_frame(ratings[KEY].assign(n=ratings.groupby(KEY).cumcount()))

    is_late = ~was_graded[item.examinee]
    then = ungraded[ungraded["item"] == item.name]
    if len(then):
        is_late[is_late] = ~keys(ratings_table(sitting, item.only(is_late))).isin(keys(then))
    return np.asarray(is_late)


def _can_do_without(item: Item, is_late: Mask) -> bool:
    """The late ratings are few, and all by raters who had marked the item before."""
    earlier = count_by(np.append(item.rater[~is_late], item.seeds.rater), len(item.raters))
    return bool(is_late.sum() <= FEW * len(is_late) and earlier.all())


def _without(sitting: Sitting, was_here: Mask, is_late: Mapping[str, Mask]) -> Sitting:
    """The sitting numbered as it was at approval, so that the fit made then serves again."""
    code = np.cumsum(was_here) - 1
    items = [_earlier(item, is_late[item.name], code) for item in sitting.items]
    objective = None if sitting.objective is None else sitting.objective[was_here]
    centres, centre = tuple[str, ...](), None
    if sitting.centre is not None and sitting.centre[was_here].any():
        is_new = count_by(sitting.centre, len(sitting.centres)) > 0
        is_new[np.append(sitting.centre[was_here], 0)] = False
        centres, centre = _without_names(sitting.centres, sitting.centre[was_here], is_new)
    return replace(
        sitting,
        examinees=sitting.examinees[was_here],
        items=tuple(items),
        objective=None if objective is None or np.isnan(objective).all() else objective,
        centre=centre,
        centres=centres,
        awarded=None,
        deduction=None,
        details=sitting.details.head(0),
        absent={},
        withheld=np.empty(0, np.int64),
        waiting=np.empty(0, np.int64),
    )


def _earlier(item: Item, is_late: Mask, code: Ints) -> Item:
    own = item.only(~is_late)
    is_new = count_by(item.position, len(item.positions)) > 0
    is_new[own.position] = False
    positions, position = _without_names(item.positions, own.position, is_new)
    return replace(own, examinee=code[own.examinee], positions=positions, position=position)


def _without_names(names: tuple[str, ...], codes: Ints, gone: Mask) -> tuple[tuple[str, ...], Ints]:
    kept = tuple(name for name, is_gone in zip(names, gone, strict=True) if not is_gone)
    return kept, (np.cumsum(~gone) - 1).astype(codes.dtype)[codes]
