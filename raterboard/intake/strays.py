"""Later marks of scripts that nobody marked first, as when an id in a worksheet is mistyped."""

import re

import numpy as np
import pandas as pd

from raterboard.core.arrays import Ints, Mask, count_by
from raterboard.core.findings import Problem
from raterboard.core.item import Role
from raterboard.core.wording import listed, quoted, suggestion
from raterboard.intake.marks import SHOWN, Places
from raterboard.intake.values import codes_of

_LATER = [Role.CHECK, Role.REMARK, Role.FINAL]
_A_BATCH = 3  # examinees with only a final mark, who are no slips if they fill most of a table
_COMPARED = 2_000  # ids that are compared in full with a mistyped one
_LONGEST = 60  # characters


def without_strays(
    rows: pd.DataFrame, people: pd.DataFrame, places: Places, problems: list[Problem]
) -> pd.DataFrame:
    """The rows less those with an unknown examinee or item, which are added to `problems`."""
    is_later = rows["role"].isin(_LATER).to_numpy() & ~places.saved(rows)
    is_mark = (rows["usable"] & rows["score"].notna()).to_numpy()
    if not (is_later & is_mark).any() or not (is_mark & ~is_later).any():
        return rows  # a sitting may well have nothing but final marks
    known = _known(rows, people, is_later, is_mark)
    stranger = is_later & is_mark & ~known[codes_of(rows["examinee"])]
    stranger &= ~_by_design(rows, is_later, stranger)
    if stranger.any():
        ids = rows["examinee"].cat.categories[known[:-1]]
        cause = "This examinee has no other mark, and is in no list of entries."
        remedy = "Correct the id. If it is right, add their first marks or a list of entries."
        problems += _faults(rows[stranger], "examinee", ids, cause, remedy, places)

    is_again = is_later & (rows["role"] != Role.FINAL).to_numpy()
    item, items = codes_of(rows["item"]), rows["item"].cat.categories
    in_use = np.append(count_by(item[~is_again & (item >= 0)], len(items)) > 0, True)
    unknown = is_again & ~in_use[item]
    unknown &= ~_by_design(rows, is_later, unknown)
    in_use[item[is_again & ~unknown]] = True
    cause, remedy = "Nobody has a first mark on this item.", "Name the item that was marked again."
    problems += _faults(rows[unknown & is_mark], "item", items[in_use[:-1]], cause, remedy, places)
    if not (stranger | unknown).any():
        return rows
    rows = rows.drop(rows.index[stranger | unknown]).reset_index(drop=True)
    rows["item"] = rows["item"].cat.set_categories(items[in_use[:-1]])
    return rows


def _known(rows: pd.DataFrame, people: pd.DataFrame, is_later: Mask, is_mark: Mask) -> Mask:
    """For each id, whether anything else vouches for it. The last entry is for a missing id."""
    known = np.zeros(len(rows["examinee"].cat.categories) + 1, dtype=bool)
    known[codes_of(rows["examinee"])[~is_later]] = True
    if known[codes_of(rows["examinee"])[is_later]].all():
        return known
    later = rows[is_later]
    elsewhere = ~np.isin(_row_keys(people), _row_keys(later))
    known[codes_of(people["examinee"])[elsewhere | people["has_objective"]]] = True
    # Two raters do not make the same slip.
    marked = rows[is_later & is_mark]
    readings = marked[["rater", "role"]].assign(who=codes_of(marked["examinee"])).drop_duplicates()
    known[readings["who"][readings["who"].duplicated()]] = True
    return known


def _row_keys(rows: pd.DataFrame) -> Ints:
    return np.asarray(rows["table"].astype("int64") * 2**32 + rows["row"], dtype=np.int64)


def _by_design(rows: pd.DataFrame, is_later: Mask, stranger: Mask) -> Mask:
    """Final marks and checks that stand among first marks, and a batch of final marks.

    In a day's export, a script's check may well come before its first mark.
    """
    table, is_final = rows["table"].to_numpy(np.int64), (rows["role"] == Role.FINAL).to_numpy()
    tables = int(table.max()) + 1
    alone = count_by(table[stranger & is_final], tables)
    is_batch = (alone >= _A_BATCH) & (2 * alone > count_by(table, tables))
    among_first = (count_by(table[~is_later], tables) > 0)[table] & (rows["role"] != Role.REMARK)
    return np.asarray(among_first | (is_final & is_batch[table]))


def _faults(
    rows: pd.DataFrame, what: str, known: pd.Index, cause: str, remedy: str, places: Places
) -> list[Problem]:
    """The first few names have a problem each, with the nearest known name."""
    first = rows[what].drop_duplicates().head(SHOWN).tolist()
    problems = []
    for name in first:
        near = _near(name, known)
        offer = f"Did you mean {listed(near, 3, 'or', quoted)}? " if len(near) else ""
        offer = offer or suggestion(name, known if len(known) <= _COMPARED else [])
        problems += places.fault(rows[rows[what] == name], what, cause, offer + remedy)
    return problems + places.fault(rows[~rows[what].isin(first)], what, cause, remedy)


def _near(name: str, known: pd.Index) -> pd.Index:
    """The names that one slip would turn into this one, at most three."""
    text, slips = name[:_LONGEST], []
    for at in range(len(text) + 1):
        before, after = re.escape(text[:at]), re.escape(text[at + 2 :])
        swapped = re.escape(text[at : at + 2][::-1])
        slips += [f"{before}.?{re.escape(text[at + 1 :])}", f"{before}{swapped}{after}"]
        slips.append(f"{before}.{re.escape(text[at:])}")
    for pattern in f"0*{re.escape(text.lstrip('0'))}", "|".join(slips):
        near = known[np.asarray(known.str.fullmatch(f"(?:{pattern})", case=False))]
        if len(near):
            return near[:3]
    return known[:0]
