"""Finding a grid's header, which may sit under titles and take up two rows."""

from collections import Counter

import numpy as np
import pandas as pd
from xlsxwriter.utility import xl_col_to_name

from raterboard.core.findings import Problem
from raterboard.core.wording import numbered
from raterboard.intake.files.grid import TOP_ROWS, Grid
from raterboard.intake.layout.table import LOOKED_AT, Table
from raterboard.intake.layout.words import LEVELS, parse

_WEIGHTS = {"examinee": 3, "rater": 2, "score": 2, "item": 1, "objective": 1, "centre": 1}
_BLOCK = "Line above the header"  # the column that is made of stacked tables' titles
_WIDE = 200  # columns


def find_table(grid: Grid) -> Table | None:
    """None for a grid with no row of two cells or more."""
    cells = grid.cells
    if cells.shape[1] > max(len(cells), _WIDE):
        # As one block of objects: with thousands of columns, each step would pay for every one.
        cells = pd.DataFrame(cells.to_numpy(), cells.index, cells.columns, dtype=object)
    filled = cells != ""
    cells = cells[filled.any(axis="columns")]
    top: list[list[str]] = cells.head(TOP_ROWS).to_numpy().tolist()
    sizes = [sum(map(bool, row)) for row in top]
    candidates = [n for n, size in enumerate(sizes) if size > 1]
    if not candidates:
        return None
    first = last = 0
    if not grid.has_header:
        wide = [2 * size > max(sizes) for size in sizes]
        unique = _without_values(top)
        first = last = max(candidates, key=lambda n: (_likeness(unique[n]), wide[n], -n))
        if last + 1 < len(top) and _continues(top[last], top[last + 1]):
            last += 1
        elif first and cells.index[first - 1] == cells.index[first] - 1:  # with no gap between
            first -= 1 if _spans(top[first - 1], top[first]) else 0
    texts = top[last] if first == last else _joined(top[first], top[last])

    body = cells.iloc[last + 1 :]
    used = [n for n, text in enumerate(texts) if text or (body[n] != "").any()]
    unnamed = {n: f"Column {xl_col_to_name(n)}" for n in used if not texts[n]}
    headings = _distinct([unnamed.get(n) or " ".join(texts[n].split()) for n in used])
    headed = body[used].set_axis(headings, axis="columns")
    titles = _block_titles(cells, first, last)
    if len(titles):
        above = titles.reindex(cells.index).ffill().fillna("")
        headed = headed.assign(**{_BLOCK: above}).drop(index=titles.index, errors="ignore")
    return Table(
        grid=grid,
        header_row=int(cells.index[last]),
        title_rows=tuple(cells.index[:first].union(titles.index)),
        title_rater="" if len(titles) else _rater_in(top[:first]),
        body=headed,
        unnamed=frozenset(unnamed.values()),
        problems=_overflow(grid, body, int(cells.index[last])),
    )


def _block_titles(cells: pd.DataFrame, first: int, last: int) -> pd.Series:
    """By row, where tables stand one under another, each with a title and the header again."""
    header = cells.iloc[last]
    lead = header.index[header != ""][:2]
    is_header = np.ones(len(cells), dtype=bool)
    for column in lead:
        is_header &= (cells[column] == header[column]).to_numpy()
    starts = np.flatnonzero(is_header) - (last - first)
    if len(starts) < 2:
        return pd.Series([], dtype="str")
    before = cells.iloc[starts[starts > 0] - 1]
    titles = before[(before != "").sum(axis="columns") == 1]
    if not (titles.index > cells.index[last]).any():
        return pd.Series([], dtype="str")
    return titles.sum(axis="columns").astype("str")


def _rater_in(titles: list[list[str]]) -> str:
    for row in titles:
        cells = [cell for cell in row[:LOOKED_AT] if cell]
        for cell, following in zip(cells, [*cells[1:], ""], strict=True):
            label, colon, value = cell.partition(":")
            heading = parse(label)
            if heading.kind == "rater" and heading.bare and (colon or len(cells) == 2):
                return value.strip() or following
    return ""


def _without_values(top: list[list[str]]) -> list[list[str]]:
    """A word that fills much of its column, as "Essay" may, is a value and no heading."""
    rows = [row[:LOOKED_AT] for row in top]
    uses = Counter(cell for row in rows for cell in enumerate(row))
    most = max(len(rows) / 2, 2)
    return [["" if uses[n, text] > most else text for n, text in enumerate(row)] for row in rows]


def _likeness(row: list[str]) -> int:
    """How much a row reads like a header. "Student 7" is a value, and "Centre:" a label."""
    kinds = set()
    for cell in row[:LOOKED_AT]:
        heading = parse(cell)
        if cell.endswith(":") or heading.rest:
            continue
        if heading.is_bare_id_or_name:
            kinds.add("examinee")
        elif heading.bare or (heading.kind == "score" and not heading.item):
            kinds.add(heading.kind or "")
    return sum(_WEIGHTS.get(kind, 0) for kind in kinds)


def _has_gaps(row: list[str], other: list[str]) -> bool:
    """Whether the row leaves headings blank or repeated, which the other row would tell apart."""
    repeats = Counter(row)
    return any(
        theirs and (not own or repeats[own] > 1) for own, theirs in zip(row, other, strict=True)
    )


def _continues(upper: list[str], lower: list[str]) -> bool:
    """Whether the row under the header is its second row."""
    lead = next(n for n, cell in enumerate(upper) if cell)
    under_a_blank = lead > 0 and _likeness(lower) > 0 and not any(map(str.isdigit, lower))
    return _has_gaps(upper[lead:], lower[lead:]) and (
        lower[lead] in ("", upper[lead]) or under_a_blank
    )


def _spans(upper: list[str], lower: list[str]) -> bool:
    """Whether the row over the header groups its headings, and so is no title."""
    labels = [cell for cell in upper if cell]
    if len(labels) < 2 or any(label.endswith(":") for label in labels):
        return False
    lead = next(n for n, cell in enumerate(lower) if cell)
    return _has_gaps(lower, upper) or upper[lead] in ("", lower[lead])


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """An upper heading reaches to the right until the next one."""
    texts, reaching = [], ""
    for above, below in zip(upper, lower, strict=True):
        if above:
            reaching = above if below and below != above else ""
        texts.append(f"{reaching}{LEVELS}{below}" if reaching and below else below or above)
    return texts


def _distinct(headings: list[str]) -> list[str]:
    """A second "Mark" becomes "Mark #2"."""
    taken: dict[str, str] = {}
    uses: Counter[str] = Counter()
    for heading in headings:
        name = heading
        while name.casefold() in taken:
            uses[heading.casefold()] += 1
            name = f"{heading} #{uses[heading.casefold()] + 1}"
        taken[name.casefold()] = name
    return list(taken.values())


def _overflow(grid: Grid, body: pd.DataFrame, header_row: int) -> tuple[Problem, ...]:
    """Rows of a text file that are longer than its header: 6,5 must not be read as 6."""
    if header_row > len(grid.top_widths) or not grid.top_widths:
        return ()
    rows = body.index[(body.iloc[:, grid.top_widths[header_row - 1] :] != "").any(axis="columns")]
    if rows.empty:
        return ()
    remedy = (
        "If a decimal comma or a name has split a cell in two, put the cell in quotation marks; "
        "otherwise give the extra column a heading."
    )
    place, cause = f"{grid.place}, {numbered('row', rows)}", "There are more cells than headings."
    return (Problem(place, cause, remedy, cells=pd.DataFrame({"file": grid.place, "row": rows})),)
