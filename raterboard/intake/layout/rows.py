"""The rows under a header that are no ratings: totals, the header again, and closing notes."""

import re
import string

import numpy as np
import pandas as pd

from raterboard.intake.layout.rules import Layout
from raterboard.intake.layout.words import DERIVED, LEVELS, LIKE_A_LETTER, parse
from raterboard.intake.values import (
    ABSENT,
    BLANK,
    LIKE_A_NUMBER,
    in_any_case,
    read_numbers,
    stacked,
)

_STATISTIC = (
    r"(sub-?)?totals?|sum|means?|averages?|avg|median|mode|range|variance|count|number|highest"
    r"|lowest|m(ax|in)imum|s\.?d\.?|st(andar)?d?\.? ?dev\w*\.?|out of|weight(ing)?s?"
    r"|(max|min)\.? (marks?|scores?|points)|no\.? of \w+|pass mark|marks available"
    r"|(total )?(points|marks) possible|possible (points|marks|score)|full marks"
)
_AROUND = r"grand|overall|class|group|marker|marks?|marked|scores?|scripts|of|all"
_AVERAGES = in_any_case("average", "mean", "total")
_HEAD, _FOOT = 3, 20  # rows
_MOST_COLUMNS = 50  # that a check looks at
_MOSTLY = 0.7

Rows = dict[str, list[int]]  # row numbers, by reason


def rows_to_set_aside(layout: Layout) -> Rows:
    body = layout.table.body
    keys = [*layout.holding("examinee"), *layout.holding("rater"), *layout.holding("item")][:1]
    if not keys or body.empty:
        return {}
    key = body[keys[0]].str.lower()
    scores = layout.holding("score")
    again = body.loc[key == keys[0].rpartition(LEVELS)[2].lower(), scores]
    totals = sorted({*_totals(layout, key), *_totals_among_the_ratings(layout)})
    reasons = {
        "a total or an average": totals,
        "the header again": again.index[~_has_number(again)].tolist(),
        "more of the header": _under_the_header(layout, keys[0], totals),
        "a note": _notes(layout, keys[0], totals),
    }
    return {reason: rows for reason, rows in reasons.items() if rows}


def _has_number(cells: pd.DataFrame) -> np.typing.NDArray[np.bool_]:
    is_number = stacked(cells).str.fullmatch(LIKE_A_NUMBER).to_numpy(dtype=bool)
    return np.asarray(is_number.reshape(cells.shape[::-1]).any(axis=0))


def _has_mark_in_words(layout: Layout, rows: pd.DataFrame, key: str) -> pd.Series:
    """By row: a letter, a level or an absence, unless the id is a label such as "Key:"."""
    table, scores = layout.table, layout.holding("score")[:_MOST_COLUMNS]
    cells = pd.Series(rows[scores].to_numpy().tolist(), rows.index, dtype=object)
    found = cells.map(_is_absence).astype(bool)
    for text in (text for text in scores if text not in table.numeric):
        column = table.sample.body[text]
        usual = column[column.duplicated() & ~column.str.lower().isin(BLANK)]
        found |= rows[text].isin(usual.unique())
        found |= np.array([bool(LIKE_A_LETTER.fullmatch(c.lower())) for c in rows[text]], bool)
    return found & ~rows[key].str.contains(r":|^\*")


def _is_absence(cells: list[str]) -> bool:
    filled = {cell.lower() for cell in cells} - set(BLANK)
    return bool(filled) and filled.issubset(ABSENT)


def _totals(layout: Layout, key: pd.Series) -> list[int]:
    """Rows labelled as a statistic, and their like at the foot. `key` is in lower case."""
    body = layout.table.body
    raters = layout.holding("rater") if layout.holding("examinee") else []
    # Where ids are numbered, a row whose id is words is suspect. Where they are names, Sum Wong
    # is an examinee.
    numbered = key.head(1_000).str.contains(r"\d").mean() > _MOSTLY
    around = r"\S+" if numbered else _AROUND
    label = rf"(({around}) )*({_STATISTIC})( ({around}))*:?"
    suspects = body[key.str.rstrip(string.digits) == key]  # far quicker than the next test
    suspects = suspects[~suspects[key.name].str.contains(r"\d")]
    own = suspects[key.name].str.lower()
    named_rater = pd.Series(False, suspects.index)
    for text in raters:
        named_rater |= suspects[text].astype("str").str.contains(r"\pL") & (own != "")
    total = own.str.fullmatch(label)
    for text in layout.holding("examinee")[1:]:  # the rest of a name
        total &= suspects[text].str.lower().str.fullmatch(rf"({_AROUND}|{label})?")
    for text in dict.fromkeys([*raters, body.columns[0]]):
        total |= (own == "") & suspects[text].str.lower().str.fullmatch(label)
    total &= ~named_rater | (numbered & own.str.fullmatch(_STATISTIC))

    # At the foot, what follows a total or a gap is more of the same.
    foot = body.index[-_FOOT:]
    wordy = pd.Series(foot.isin(suspects.index[~named_rater][-_FOOT:]), foot)
    trailing = wordy[::-1].cummin()[::-1]
    after_total = (total.reindex(foot, fill_value=False) & trailing).cummax()
    after_gap = (foot.to_series().diff().gt(1) & trailing).cummax()
    has_marks = _has_number(body.loc[foot, layout.holding("score")])
    short = key[foot].isin(["max", "min", "n"])
    more = trailing & has_marks & (((after_total | after_gap) & numbered) | (after_total & short))
    more &= (key[foot] != "") | after_total
    if key.iloc[-1] == "" and _is_mean_or_sum(layout):
        more.iloc[-1] = True
    return sorted({*total.index[total], *foot[more]})


def _totals_among_the_ratings(layout: Layout) -> list[int]:
    """An examinee's rows whose rater is "Average", or whose item is the sum of their others."""
    body, examinee, items = layout.table.body, layout.holding("examinee"), layout.holding("item")
    found: list[int] = []
    for text in layout.holding("rater") if examinee else ():
        found += body.index[body[text].isin(_AVERAGES)].tolist()
    if not (examinee and len(items) == 1 and 1 <= len(layout.holding("score")) <= _MOST_COLUMNS):
        return found
    sample, score = layout.table.sample.body, layout.holding("score")[0]
    # Ids may start again in each centre.
    centre = [text for text in layout.holding("centre") if (sample[text] != "").all()]
    keys = [sample[text] for text in [*examinee, *centre, *layout.source("rater", score)]]
    item, own = sample[items[0]], pd.Series(read_numbers(sample[score])[0], sample.index)
    others = own.groupby(keys).transform("sum") - own
    tested = (own > 0) & (others > 0) & (item.groupby(keys).transform("nunique") > 2)
    marks = pd.DataFrame({"own": own, "others": others})[tested]
    names = [name for name, rows in marks.groupby(item[tested]) if _is_made_of(str(name), rows)]
    return found + (body.index[body[items[0]].isin(names)].tolist() if len(names) == 1 else [])


def _is_made_of(item: str, marks: pd.DataFrame) -> bool:
    """Whether an item's marks are the sum of the others, or that as a percentage or a mean."""
    if marks["own"].nunique() < 5:
        return False
    ratio, heading = (marks["own"] / marks["others"]).median(), parse(item)
    # Where a rater's marks are all alike, any of them would pass for the mean.
    if ratio < 0.99 and (heading.kind != DERIVED or heading.rest):
        return False
    slack = 0.051 if ratio == 1 or marks["own"].std() < 5 else 0.8
    return bool(((marks["own"] - ratio * marks["others"]).abs() < slack).mean() >= 0.8)


def _under_the_header(layout: Layout, key: str, totals: list[int]) -> list[int]:
    """Opening rows with no id like the others', which hold maxima or words in place of marks."""
    body, scores = layout.table.sample.body, layout.holding("score")[:_MOST_COLUMNS]
    if len(body) <= _HEAD or not scores:
        return []
    ids = body[key]
    are_numbered = ids.str.contains(r"\d").mean() > _MOSTLY

    def is_odd(name: str) -> bool:
        return not name or name[0] in "{[(" or (are_numbered and not re.search(r"\d", name))

    if not is_odd(ids.iloc[0]) and body.index[0] not in totals:
        return []
    marks = np.column_stack([read_numbers(body[text])[0] for text in scores])
    highest, found = np.nan_to_num(marks[_HEAD:]).max(axis=0), []
    is_marked = _has_mark_in_words(layout, body.head(_HEAD), key)
    for row, own, name in zip(body.index[:_HEAD], marks, ids, strict=False):
        cells = body.loc[row, scores].str.lower()
        has_words = (np.isnan(own) & ~cells.isin([*ABSENT, *BLANK])).any() or name in BLANK
        is_words = np.isnan(own).all() and has_words and not is_marked[row]
        has_rater = any(body.loc[row, text] for text in layout.holding("rater"))
        is_maxima = len(scores) > 1 and not has_rater and np.all(own >= highest)
        if row not in totals:
            if not (is_odd(name) and (is_words or is_maxima)):
                break
            found.append(row)
    return found


def _is_mean_or_sum(layout: Layout) -> bool:
    """Whether the last row, which has no id, is worked out from the rows above."""
    body, verdicts = layout.table.body, []
    labels = [*layout.holding("rater"), *layout.holding("item")]
    for cells in (body[text] for text in labels):
        if cells.iloc[-1] and (cells == cells.iloc[-1]).sum() > 1:
            return False  # a rating, whose examinee was typed once for several rows
    for text in layout.holding("score")[:_MOST_COLUMNS]:
        values = read_numbers(body[text])[0]
        last, above = values[-1], values[:-1][~np.isnan(values[:-1])]
        if len(above) > 2 and not np.isnan(last):
            verdicts.append(min(abs(last - above.mean()), abs(last - above.sum())) <= 0.051)
    return bool(verdicts) and all(verdicts)


def _notes(layout: Layout, key: str, totals: list[int]) -> list[int]:
    """Closing rows with no mark, that read as a sentence or stand apart from the list."""
    foot = layout.table.body.tail(_FOOT).drop(index=totals, errors="ignore")
    wordy = pd.Series(False, foot.index)
    for _, cells in foot.iloc[:, :_MOST_COLUMNS].items():
        wordy |= cells.str.contains(r":\s|:$|^\*")
    lone = (foot != "").sum(axis="columns") == 1
    wordy |= lone & foot[key].str.contains(r"\S+ \S+ \S+ \S+")
    apart = foot.index.to_series().diff().gt(1).cummax() & foot[key].str.contains(r"^$|\s") & lone
    scores = layout.holding("score")[:_MOST_COLUMNS]
    has_mark = _has_mark_in_words(layout, foot, key) | _has_number(foot[scores])
    closing = (~has_mark)[::-1].cummin()[::-1]
    wordy |= ~foot.iloc[:, :_MOST_COLUMNS].sum(axis="columns").astype("str").str.contains(
        r"[\pL\d]"
    )
    is_id = foot[key].str.fullmatch(r"[\w./-]*\w[\w./-]*")
    return foot.index[closing & (wordy | apart) & ~is_id].tolist()
