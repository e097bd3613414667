"""Whose difference it is. A gap has two sides, so an uneven rater's partners show it in reverse."""

import numpy as np
import pandas as pd
from scipy.special import stdtr

from raterboard.core.arrays import Floats, Ints, Mask, count_by, mean_by, ratio, sum_by
from raterboard.raters import thresholds
from raterboard.raters.evenness.comparisons import Comparisons
from raterboard.raters.evenness.contrasts import contrasts

_MOST_ROUNDS = 6
_OWN_EVIDENCE = 2.0  # standard errors that must be left after allowing for any one partner
_BORROWED = 0.5  # standard errors owed to flagged partners, from which a rater is tested afresh


def standing_out(table: pd.DataFrame, tests: int) -> Mask:
    """The differences that are large, and clear after allowing for the number of tests."""
    value, se, df, error = (table[name].to_numpy() for name in ("value", "se", "df", "error"))
    is_clear = 2 * stdtr(df, -np.abs(value) / se) < thresholds.FALSE_ALARM / max(tests, 1)
    return np.asarray(is_clear & (np.abs(value) >= np.minimum(thresholds.UNEVEN, error)))


def settle_blame(
    marks: Comparisons, groups: Ints, rest: int, table: pd.DataFrame, tests: int
) -> pd.DataFrame:
    """Flags the clearest raters, and tests the others again without their marks, until none is.

    `groups` is by examinee. The contrasts gain `stands_out` and `flagged`.
    """
    settled, sizes = [], count_by(groups[groups >= 0])
    for _ in range(_MOST_ROUNDS):
        table = table.assign(stands_out=standing_out(table, tests))
        if not (blamed := _to_blame(marks, groups[marks.examinee], table)):
            break
        is_theirs = table["rater"].isin(blamed)
        settled.append(table[is_theirs].assign(flagged=_at_fault(table[is_theirs], sizes)))
        marks = marks.only(~np.isin(marks.rater, blamed))
        table = contrasts(marks, groups[marks.examinee], rest) if len(marks.essay) else table[:0]
    last = table.assign(stands_out=standing_out(table, tests), flagged=False)
    return pd.concat([*settled, last], ignore_index=True)


def _at_fault(table: pd.DataFrame, sizes: Ints) -> pd.Series:
    """Harshness to one group looks like favour to the others, so the clearest sets the way.

    Of two groups each mirrors the other, and the smaller is named.
    """
    z = (table["value"] / table["se"]).where(table["stands_out"], 0.0)
    ranked = table.assign(z=z, weakness=-z.abs().round(6), size=sizes[table["group"]])
    clearest = ranked.sort_values(["weakness", "size", "group"]).groupby("rater")["z"].first()
    return z * table["rater"].map(clearest) > 0


def _to_blame(marks: Comparisons, group: Ints, table: pd.DataFrame) -> list[int]:
    """The raters who stand out, and whom no partner's difference would account for."""
    table = table.assign(z=table["value"] / table["se"])
    suspects = table[table["stands_out"]].sort_values("z", key=abs, ascending=False, kind="stable")
    blamed: list[int] = []
    leanings: dict[int, _Leaning] = {}
    clearest = suspects.drop_duplicates("rater")[["rater", "group", "z"]]
    for rater, own_group, z in clearest.itertuples(index=False):
        if own_group not in leanings:
            leanings[own_group] = _Leaning(marks, group == own_group)
        overlap = leanings[own_group].overlap(rater)
        rows = table[table["group"] == own_group]
        theirs = sum_by(rows["rater"].to_numpy(), rows["z"], len(overlap))
        left = (z + overlap * theirs) / np.sqrt(np.maximum(1 - overlap**2, 0.05))
        is_own = np.min(np.sign(z) * left) >= _OWN_EVIDENCE
        if is_own and abs(overlap[blamed] @ theirs[blamed]) < _BORROWED:
            blamed.append(rater)
    return blamed


class _Leaning:
    """What each mark counts for in its rater's contrast of one group."""

    def __init__(self, marks: Comparisons, is_member: Mask) -> None:
        self._marks = marks
        self._lean = is_member - mean_by(marks.post, is_member)[marks.post]
        self._size = np.sqrt(sum_by(marks.rater, marks.weight * self._lean**2))
        self._count = count_by(marks.essay)
        self._first = self._count.cumsum() - self._count

    def overlap(self, rater: int) -> Floats:
        """For each other rater, minus the correlation of their contrast with this rater's."""
        marks, lean = self._marks, self._lean
        rows = np.flatnonzero(marks.rater == rater)
        k = self._count[marks.essay[rows]]
        own = np.repeat(rows, k)
        other = np.arange(k.sum()) + np.repeat(self._first[marks.essay[rows]] - k.cumsum() + k, k)
        both = lean[own] * lean[other] * marks.precision[own] * marks.share[other] * (own != other)
        shared = sum_by(marks.rater[other], both, len(self._size))
        return ratio(shared, self._size * self._size[rater], otherwise=0.0)
