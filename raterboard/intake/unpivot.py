"""A table, under its layout, as one row for each rating and one for each examinee."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from raterboard.core.arrays import Ints
from raterboard.core.item import Role
from raterboard.intake.layout.rows import Rows, rows_to_set_aside
from raterboard.intake.layout.rules import Layout, standing_in
from raterboard.intake.layout.words import LEVELS
from raterboard.intake.values import (
    BLANK,
    ROLE_WORDS,
    flagged_roles,
    in_any_case,
    stacked,
)

DETAILS = ("objective", "centre", "grade", "deduction")
LABELS = ("examinee", "item", "rater", "role", "position", "date", "attempt", "panel")
DEFAULT_ITEM = "essay"

_SETTLED = in_any_case("agreed", "final")
_NOBODY = in_any_case("n/a", "-", "–", "none", "tbc", "unassigned", "unallocated", "not marked")
_DITTO = ('"', "''", "”", "〃", "ditto", "Ditto")


@dataclass(frozen=True, eq=False)
class Unpivoted:
    """All text. Both frames say where each row came from, and ratings from which `column`."""

    ratings: pd.DataFrame
    details: pd.DataFrame
    facts: pd.DataFrame  # the columns that hold a detail, by heading; a row for each of `details`
    set_aside: Rows


def unpivot(layout: Layout, fill_down: bool) -> Unpivoted:
    """With `fill_down`, an empty examinee or item cell means the same as the one above it."""
    set_aside = rows_to_set_aside(layout)
    body = _data_rows(layout, set_aside, fill_down)
    body, replaced = _with_stand_ins(layout, body)
    for text in layout.standards:  # a dash beside a live script is no missing mark
        body = body.assign(**{text: body[text].mask(_is_blank(body[text]), "")})
    groups: dict[tuple[bool, tuple[tuple[str, ...], ...]], list[str]] = {}
    for score in layout.holding("score"):
        shared = tuple(tuple(layout.source(what, score)) for what in LABELS)
        groups.setdefault((score in layout.standards, shared), []).append(score)
    tables = [
        _ratings(layout, body, dict(zip(LABELS, sources, strict=True)), scores)
        for (_, sources), scores in groups.items() or [((False, ((),) * len(LABELS)), [])]
    ]
    ratings = tables[0] if len(tables) == 1 else pd.concat(tables).sort_values("row", kind="stable")

    for score, rows in replaced.items():
        is_own = ratings["column"] == layout.table.body.columns.get_loc(score)
        ratings = ratings[~(is_own & ratings["row"].isin(rows))]

    if examinee := layout.holding("examinee"):
        details = pd.DataFrame(
            {"examinee": _joined(body, examinee), "row": body.index.astype("int32")}
        )
        nothing = _joined(body, [])
        for what in (*DETAILS, "attempt"):
            texts = layout.holding(what)
            details[what] = _joined(body, texts) if texts else nothing
        if layout.name_is == "attempts":
            details["attempt"] = layout.table.grid.name
    else:
        ids = [rule.examinee for rule in layout.rules.values() if rule.examinee]
        details = pd.DataFrame({"examinee": ids, "row": layout.table.header_row})
        details = details.assign(**dict.fromkeys((*DETAILS, "attempt"), ""))
    # Beside no marks, a panel is no rater's, and so can only be a fact about the examinee.
    own = layout.holding("detail") + ([] if layout.holding("score") else layout.holding("panel"))
    facts = body[own].astype("str") if examinee else details[[]]
    if others := layout.table.other_sittings:
        set_aside["of another sitting"] = list(others)
    return Unpivoted(ratings, details, facts, set_aside)


def stacked_tables(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """One under another, with each row's `table`."""
    numbered = [table.assign(table=np.int32(n)) for n, table in enumerate(tables)]
    return pd.concat(numbered, ignore_index=True)


def _ratings(
    layout: Layout, body: pd.DataFrame, sources: dict[str, tuple[str, ...]], scores: list[str]
) -> pd.DataFrame:
    """The ratings of score columns that share their other columns."""
    rules = [layout.rules[text] for text in scores]
    cells = stacked(body[scores])
    nothing = _joined(body, [])
    labels = {
        what: _joined(body, list(texts)) if texts else nothing for what, texts in sources.items()
    }
    # An empty cell is a missing mark only where one was to be expected.
    expected = np.zeros(len(body), dtype=bool)
    if sources["rater"] and not any(rule.examinee for rule in rules):
        expected = (labels["rater"] != "").to_numpy()
    are_standards = any(text in layout.standards for text in scores)
    if layout.has_one_mark or are_standards:
        expected = np.full(len(body), not are_standards)
    kept = ((cells != "").to_numpy().reshape(len(scores), len(body)) | expected).T
    row, column = np.nonzero(kept)

    def from_headings(values: list[str]) -> pd.Series:
        return pd.Series(pd.array(values, dtype="str").take(column))

    def at(values: pd.Series, positions: Ints) -> pd.Series:
        is_whole = len(scores) == 1 and len(positions) == len(values)
        return (values if is_whole else values.take(positions)).reset_index(drop=True)

    table = {"score": at(cells, column * len(body) + row)}
    name = layout.table.grid.name
    for what in LABELS:
        values = at(labels[what], row)
        stated = [getattr(rule, what, "") for rule in rules]
        if any(stated):
            own = from_headings(stated)
            values = _both(values, own) if what == "item" else own.mask(own == "", values)
        table[what] = values
    if layout.name_is == "raters" and not are_standards:
        table["rater"] = table["rater"].mask(table["rater"] == "", layout.table.title_rater or name)
    if layout.name_is == "items":
        table["item"] = _both(pd.Series(name, table["item"].index, dtype="str"), table["item"])
    elif not (labels["item"] != "").any():
        table["item"] = table["item"].mask(table["item"] == "", DEFAULT_ITEM)
    if layout.name_is == "attempts":
        table["attempt"] = pd.Series(name, table["attempt"].index, dtype="str")
    is_settled = table["rater"].isin(_SETTLED)
    if is_settled.any():  # "Agreed" in the rater's column is a role, and no person
        table["role"] = table["role"].mask(is_settled & (table["role"] == ""), table["rater"])
        table["rater"] = table["rater"].mask(is_settled, "")
    is_nobody = table["rater"].isin(_NOBODY)
    if is_nobody.any():
        table["rater"] = table["rater"].mask(is_nobody, "")
    has_roles = bool((table["role"] != "").any()) and bool(sources["role"])
    for text, role in layout.flags.items():
        table["role"] = _with_flag(table["role"], at(flagged_roles(body[text], role), row))
    return pd.DataFrame(table, copy=False).assign(
        row=body.index.to_numpy(np.int32)[row],
        column=layout.table.body.columns.get_indexer(pd.Index(scores)).astype(np.int16)[column],
        role_given=has_roles | (table["role"] != ""),
    )


def _with_flag(roles: pd.Series, flagged: pd.Series) -> pd.Series:
    """A flag gives an ordinary mark its role. Every rater's mark of a seed is a seed mark."""
    own = roles.str.lower()
    is_open = own.isin([word for word, role in ROLE_WORDS.items() if role == Role.OPERATIONAL])
    is_open |= (flagged == "seed") & (own != "definitive")
    return roles.mask(is_open & (flagged != ""), flagged)


def _with_stand_ins(layout: Layout, body: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, pd.Index]]:
    """Empties a column's cells where one that it stands in for has a mark.

    Also gives, for each column that has a stand-in, the rows on which a stand-in counts.
    """
    replaced: dict[str, pd.Index] = {}
    for text in layout.holding("score"):
        ahead_of_it = standing_in(text, layout.rules)[1:]
        for ahead in ahead_of_it:
            body = body.assign(**{text: body[text].where(_is_blank(body[ahead]), "")})
        for ahead in ahead_of_it:
            rows = body.index[~_is_blank(body[text])]
            replaced[ahead] = replaced.get(ahead, rows).union(rows)
    return body, replaced


def _is_blank(cells: pd.Series) -> pd.Series:
    return cells.str.lower().isin(BLANK)


def _both(first: pd.Series, second: pd.Series) -> pd.Series:
    return (first + LEVELS + second).mask(first == "", second).mask(second == "", first)


def _joined(body: pd.DataFrame, columns: list[str]) -> pd.Series:
    joined = body[columns[0]] if columns else _empty(body.index)
    for column in columns[1:]:
        joined = _both(joined, body[column])
    return joined.astype("str")


def _empty(rows: pd.Index) -> pd.Series:
    """Zeros that nothing writes to take up no memory."""
    ends = pa.py_buffer(np.zeros(len(rows) + 1, np.int64))
    cells = pa.Array.from_buffers(pa.large_string(), len(rows), [None, ends, pa.py_buffer(b"")])
    return pd.Series(pd.array(cells, dtype="str"), rows, copy=False)


def _data_rows(layout: Layout, set_aside: Rows, fill_down: bool) -> pd.DataFrame:
    """The rows of ratings, with each ditto replaced by what it stands for."""
    body = layout.table.body
    if set_aside:
        body = body.drop(index=[row for rows in set_aside.values() for row in rows])
    filled = {}
    for text, rule in layout.rules.items():
        if rule.holds in (*LABELS, "centre"):
            same = body[text].isin(_DITTO)
            if fill_down and rule.holds in ("examinee", "item"):
                same |= body[text] == ""
            if same.any():
                filled[text] = body[text].mask(same).ffill().fillna("")
    return body.assign(**filled)
