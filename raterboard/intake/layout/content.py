"""What a column's cells say about it, where its heading is not enough."""

from collections.abc import Sequence

import numpy as np

from raterboard.core.arrays import Floats
from raterboard.intake.layout.draft import Draft
from raterboard.intake.layout.words import Heading
from raterboard.intake.values import read_numbers

_ROWS = 2_000  # that are looked at
_CONSTANT_OVER = 30  # repeated rows, after which a column that never differs is no rating
_OUTLYING = 6  # times the usual gap between two marks of one essay


def _beside(draft: Draft, column: str, others: Sequence[str]) -> tuple[Floats, Floats]:
    """A column's numbers and the others', on the rows where both have some."""
    rows = draft.table.body.head(_ROWS)
    own, *rest = (read_numbers(rows[text])[0] for text in (column, *others))
    both = ~np.isnan(own) & (~np.isnan(rest)).any(axis=0)
    return own[both], np.array(rest)[:, both]


def is_worked_out(draft: Draft, column: Heading, others: Sequence[Heading], within: float) -> bool:
    """Whether a column is the mean, sum, highest, lowest or spread of the others on every row."""
    if len(others) < 2:
        return False
    own, rest = _beside(draft, column.text, [other.text for other in others])
    if len(own) < 3 or np.sum(np.nanmax(rest, axis=0) > np.nanmin(rest, axis=0)) < 3:
        return False
    count = np.sum(~np.isnan(rest), axis=0)
    spread = np.nanstd(rest, axis=0) * np.sqrt(count / np.maximum(count - 1, 1))
    exact = [np.nansum(rest, axis=0)]
    if column.kind not in (None, "score"):  # by chance, one item can well be everybody's highest
        exact += [np.nanmax(rest, axis=0), np.nanmin(rest, axis=0), spread]
    is_mean = np.all(np.abs(own - np.nanmean(rest, axis=0)) <= within + 1e-9)
    return bool(is_mean or any(np.allclose(own, values, atol=0.051) for values in exact))


def stands_out(draft: Draft, column: str, others: Sequence[str]) -> bool:
    """Whether a column is far further from the marks on its rows than they are from each other."""
    if len(others) < 2:
        return False
    own, rest = _beside(draft, column, others[:60])
    several = np.sum(~np.isnan(rest), axis=0) > 1
    if not several.any():
        return False
    usual = np.mean(np.nanmax(rest[:, several], axis=0) - np.nanmin(rest[:, several], axis=0))
    gap = np.median(np.abs(own - np.nanmean(rest, axis=0)))
    outside = not np.nanmin(rest) <= np.median(own) <= np.nanmax(rest)
    return bool(outside and gap > _OUTLYING * usual / 2 > 0)


def describes_examinee(draft: Draft, column: Heading) -> bool:
    """A number on which an examinee's many raters never once differ is no rating."""
    if column.kind == "score" or column.item or draft.exam_item(column.label):
        return False
    key = [*draft.holding("examinee"), *draft.holding("item")]
    rows = draft.table.body[[*key, column.text]]
    rows = rows[rows[column.text] != ""]
    repeats = int(rows.duplicated(key).sum())
    varies = rows[column.text].nunique() > 1
    return repeats >= _CONSTANT_OVER and varies and int(rows.duplicated().sum()) == repeats


def differs_within_examinees(draft: Draft, column: str) -> float:
    """Of the examinees with several rows, the share whose rows differ in this column."""
    rows = draft.table.body.head(_ROWS)
    by_examinee = rows[rows[column] != ""].groupby(draft.holding("examinee"))[column]
    several = by_examinee.size() > 1
    return float((by_examinee.nunique()[several] > 1).mean()) if several.any() else 0.0
