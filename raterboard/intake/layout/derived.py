"""Whether a column of numbers is worked out from others, and so says nothing of its own."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from raterboard.core.arrays import Floats, Mask
from raterboard.intake.layout.content import Content, row_means
from raterboard.intake.layout.words import DERIVED, Heading

_SLACK = 0.051  # a figure that is shown to one decimal
_LEAST_ROWS = 3  # on which a column could have differed, unless its heading says that it is derived
_MOST_COLUMNS = 400


def is_derived(content: Content, heading: Heading, marks: Sequence[str]) -> bool:
    """On every row: a copy, sum, mean, weighted sum, rank or the like of the `marks`.

    Only a column that calls itself a total or an average may be rounded to whole marks. Under any
    other heading, 40 for 39.5 may be somebody's decision.
    """
    if not marks or len(marks) > _MOST_COLUMNS:
        return False
    draft, own, given = content.draft, content.numbers(heading.text), content.matrix(marks)
    says_so = heading.kind in (DERIVED, "grade") and not heading.role
    marked = (~np.isnan(given)).any(axis=1)
    if np.any(~marked & (np.nan_to_num(own) != 0)) and not draft.holding("item"):
        return False
    rows = marked & ~np.isnan(own)
    if rows.sum() < _LEAST_ROWS and not says_so:
        return False
    if not rows.any():
        return True
    may_round = says_so and (not heading.rest or rows.sum() >= 30)
    is_ranking = heading.words & {"rank", "percentile"} or (heading.kind == "grade" and says_so)
    # By chance, one criterion can well be everybody's highest. And it is the total less the others.
    extremes, subtracts = heading.kind not in (None, "score", "item"), says_so and not heading.rest
    for figure in _figures(content, marks, given, extremes):
        if _equal(own[rows], figure[rows], may_round):
            return True
        if is_ranking and _in_step(own[rows], figure[rows]) and not _is_near(own, figure, rows):
            return True
        # In proportion, as a percentage is. But a mark that was scaled up may be the one to count.
        if not _is_near(own, figure, rows) and _fits(own, figure[:, None], rows, says_so):
            return True
    if subtracts and any(_equal(own[rows], gap[rows], may_round) for gap in _spreads(given)):
        return True
    if draft.holding("item") and len(marks) == 1:  # as a share of each item's own maximum
        items = pd.get_dummies(content.sample.groupby(draft.holding("item")).ngroup()).to_numpy()
        is_plain = items.shape[1] <= _MOST_COLUMNS and not _is_near(own, given[:, 0], rows)
        if is_plain and _fits(own, items * given, rows, says_so):
            return True
    taken_off = -np.abs(content.matrix(draft.holding("deduction")))
    extras = np.column_stack([content.matrix(draft.holding("objective")), taken_off])
    by_item = _means_by_item(content, marks, given)
    # Weights are the exam file's to give, so a total that has its own is worth a question.
    are_weighed = bool(extras.size) or (len(draft.exam.items) > 1 and by_item.shape[1] > 1)
    return are_weighed and any(
        _fits(own, np.nan_to_num(np.column_stack([parts, extras])), rows, says_so)
        for parts in (by_item, _composite(content, marks, given)[:, None])
    )


def weights_in(content: Content, total: str, marks: Sequence[str]) -> Floats | None:
    """The weight of each column of marks, if the total is their weighted sum."""
    own, given = content.numbers(total), content.matrix(marks[:_MOST_COLUMNS])
    rows = ~np.isnan(own) & ~np.isnan(given).any(axis=1)
    if len(marks) < 2 or not _fits(own, given, rows, is_rounded=True):
        return None
    return _least_squares(own[rows], given[rows])[0].round(2)


def is_nearly_a_total(content: Content, text: str, marks: Sequence[str]) -> bool:
    """Rounded, weighted or put right by hand here and there, but hardly a mark of its own."""
    own, given = content.numbers(text), np.nan_to_num(content.matrix(marks[:_MOST_COLUMNS]))
    rows = ~np.isnan(own)
    if rows.sum() < 10 + 2 * len(marks) or not np.ptp(own[rows]):
        return False
    weights, left = _least_squares(own[rows], given[rows])
    is_close = np.percentile(np.abs(left), 80) < 0.05 * own[rows].std()
    return bool(is_close and weights.min() > -0.05 and np.sum(weights > 0.05) > 1)


def _is_near(own: Floats, figure: Floats, rows: Mask) -> bool:
    """On much the same scale."""
    rows = rows & ~np.isnan(figure)
    return bool(abs(np.sum(own[rows] - figure[rows])) < 0.15 * abs(own[rows].sum()))


def parts_of(content: Content, total: str, others: Sequence[str]) -> list[str]:
    """Those of the `others` of which a mark is the sum, the mean or a weighted sum."""
    if not 1 < len(others) <= _MOST_COLUMNS:
        return []
    own, parts = content.numbers(total), content.matrix(others)
    rows = ~np.isnan(own) & (~np.isnan(parts)).any(axis=1)
    for figure in (np.nansum(parts, axis=1), row_means(parts)):
        if rows.any() and _equal(own[rows], figure[rows], may_round=False):
            return list(others)
    if not _fits(own, np.nan_to_num(parts), rows, is_rounded=True):
        return []
    weights = _least_squares(own[rows], np.nan_to_num(parts)[rows])[0]
    matters = np.abs(weights) * np.nan_to_num(parts)[rows].std(axis=0) > 0.05 * own[rows].std()
    return [text for text, used in zip(others, matters, strict=True) if used]


def _figures(
    content: Content, marks: Sequence[str], given: Floats, extremes: bool
) -> Iterator[Floats]:
    """What a spreadsheet might work out: along a row, and over an examinee's rows."""
    if len(marks) > 1:
        table = pd.DataFrame(given)
        yield from (np.nansum(given, axis=1), row_means(given))
        for columns in _runs(len(marks)):
            yield from (np.nansum(given[:, columns], axis=1), row_means(given[:, columns]))
        if extremes:
            high, low = table.max(axis=1).to_numpy(), table.min(axis=1).to_numpy()
            yield from (high, low, table.median(axis=1).to_numpy())
    draft = content.draft
    settled = [n for n, text in enumerate(marks) if draft.rules[text].role in ("agreed", "final")]
    if len(marks) == 1 or extremes:
        yield from given.T
    for column in settled:  # an agreed mark where there is one, and else the mean
        yield np.where(np.isnan(given[:, column]), row_means(given), given[:, column])
    examinee, sums = draft.identity, pd.Series(np.nansum(given, axis=1))
    if examinee and content.sample.duplicated(examinee).any():
        sums = sums.where(~np.isnan(row_means(given)))
        for also in ([], draft.holding("item"), draft.holding("rater")):
            group = sums.groupby([content.sample[text].to_numpy() for text in [*examinee, *also]])
            yield from (group.transform("sum").to_numpy(), group.transform("mean").to_numpy())
            if extremes:
                yield from (group.transform("max").to_numpy(), group.transform("min").to_numpy())
                yield group.transform("median").to_numpy()
        yield _composite(content, marks, given)


def _spreads(given: Floats) -> Iterator[Floats]:
    if given.shape[1] < 2:
        return
    table, gap = pd.DataFrame(given), given[:, 0] - given[:, 1]
    yield from (gap, -gap, np.abs(gap), (table.max(axis=1) - table.min(axis=1)).to_numpy())
    yield from (table.std(axis=1, ddof=ddof).fillna(0).to_numpy() for ddof in (0, 1))


def _runs(count: int) -> Iterator[slice]:
    """Neighbouring columns, such as one rater's or one section's."""
    for size in range(2, count if count <= 12 else 0):
        yield from (slice(start, start + size) for start in range(count - size + 1))


def _means_by_item(content: Content, marks: Sequence[str], given: Floats) -> Floats:
    """Rows × items: the mean of each item's columns."""
    items = np.array([content.draft.rules[text].item for text in marks])
    return np.column_stack([row_means(given[:, items == item]) for item in dict.fromkeys(items)])


def _composite(content: Content, marks: Sequence[str], given: Floats) -> Floats:
    """For each row, its examinee's sum over the items of the mean over the raters."""
    draft = content.draft
    by_item = _means_by_item(content, marks, given)
    total = pd.Series(np.nansum(by_item, axis=1)).where(~np.isnan(row_means(given)))
    examinee, item = (
        [content.sample[text].to_numpy() for text in texts]
        for texts in (draft.identity, draft.holding("item"))
    )
    if not examinee:
        return np.asarray(total.fillna(0), dtype=np.float64)
    share = total / total.groupby([*examinee, *item]).transform("count")
    return np.asarray(share.groupby(examinee).transform("sum"), dtype=np.float64)


def _equal(own: Floats, figure: Floats, may_round: bool) -> bool:
    """On every row. If it is rounded, to whole or half marks, it is in one way throughout."""
    if np.all(np.abs(own - figure) <= _SLACK):
        return True
    ways = (np.floor(figure + 0.5), np.rint(figure), np.floor(figure), np.ceil(figure))
    halves = np.floor(2 * figure + 0.5) / 2
    return may_round and any(np.all(np.abs(own - way) < 1e-6) for way in (*ways, halves))


def _fits(own: Floats, parts: Floats, rows: Mask, is_rounded: bool) -> bool:
    """Whether some weights give the column, on more rows than could by chance."""
    rows = rows & ~np.isnan(parts).any(axis=1)
    y, X = own[rows], parts[rows]
    if len(np.unique(X, axis=0)) < X.shape[1] + 1 + _LEAST_ROWS or not np.ptp(y):
        return False
    is_whole = bool(np.all(y == np.rint(y)))
    slack = 0.7 if is_rounded and is_whole and y.std() > 5 else min(1.4 * _SLACK, y.std() / 8)
    weights, left = _least_squares(y, X)
    return bool(np.abs(left).max() <= slack and weights.min() > -0.05)


def _least_squares(y: Floats, X: Floats) -> tuple[Floats, Floats]:
    """The weights, and what they leave unexplained."""
    weights = np.asarray(np.linalg.lstsq(X, y)[0], dtype=np.float64)
    return weights, y - X @ weights


def _in_step(own: Floats, figure: Floats) -> bool:
    """Whether the column only ever rises with the figure, or only ever falls."""
    return any(
        np.all(np.diff((way * own)[np.lexsort((way * own, figure.round(6)))]) >= 0)
        for way in (1, -1)
    )
