"""A sheet's values as the sheet shows them, and what must be said of its markup."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
from xlsxwriter.utility import xl_col_to_name, xl_rowcol_to_cell

from raterboard.core.arrays import Ints, Mask
from raterboard.core.findings import Finding, Problem
from raterboard.core.wording import listed, numbered
from raterboard.intake.files import number_formats
from raterboard.intake.files.markup import Markup, as_array

Values = np.typing.NDArray[np.object_]


def uncalculated(markup: Markup, place: str) -> list[Problem]:
    if not markup.uncalculated:
        return []
    cause = "The workbook's formulas were never calculated, so it does not hold their results."
    remedy = "Open it in Excel and save it. In LibreOffice, press Ctrl+Shift+F9 before you save it."
    return [Problem(f"{place}, {_named(as_array(markup.uncalculated))}", cause, remedy)]


def show(values: Values, markup: Markup, place: str) -> tuple[Finding, ...]:
    """Changes the values in place."""
    for (row, column), text in markup.texts.items():
        if row < values.shape[0] and column < values.shape[1]:
            values[row, column] = text
    is_percentage = np.zeros(values.shape, dtype=bool)
    for code, cells in markup.formats:
        cells = cells[(cells < values.shape).all(axis=1)]
        rows, columns = cells[_are_numbers(values[tuple(cells.T)])].T
        if shower := number_formats.shower(code):
            codes, distinct = pd.factorize(
                values[rows, columns].astype(float), use_na_sentinel=False
            )
            shown = np.array([shower(value) for value in distinct.tolist()], dtype=object)
            values[rows, columns] = shown[codes]
            is_percentage[rows, columns] = shower is number_formats.percentage
    findings = *_about_percentages(values, is_percentage, place), *_hidden(values, markup, place)
    if markup.merges:
        _fill_down(values, np.array(markup.merges, dtype=np.int64).reshape(-1, 4))
    return findings


def _are_numbers(values: Values) -> Mask:
    kinds = pd.Series(map(type, values.flat), dtype=object)
    return kinds.isin([float, int]).to_numpy().reshape(values.shape)


def _about_percentages(values: Values, is_percentage: Mask, place: str) -> Iterator[Finding]:
    """Among marks out of 20, a 10% may not mean 10."""
    columns = np.flatnonzero(is_percentage.any(axis=0))
    is_plain = _are_numbers(values[:, columns]) & ~is_percentage[:, columns]
    if len(mixed := columns[is_plain.any(axis=0)]):
        cells = np.argwhere(is_percentage)
        cells = cells[np.isin(cells[:, 1], mixed)]
        first = values[tuple(cells[0])]
        text = (
            f"In {place}, percentages stand among plain numbers ({_named(cells)}). "
            f"They are read as shown, so {first:g}% is {first:g}."
        )
        yield Finding("percentages-among-numbers", text)


def _hidden(values: Values, markup: Markup, place: str) -> Iterator[Finding]:
    rows = _filled_among(markup.hidden_rows, values)
    columns = _filled_among(markup.hidden_columns, values.T)
    if len(rows):
        text = (
            f"{place} has hidden {numbered('row', rows + 1)}. Rows that are hidden or filtered "
            "out count like any other: delete those that should not."
        )
        yield Finding("rows-hidden", text)
    if len(columns):
        letters = listed(columns.tolist(), show=xl_col_to_name)
        text = (
            f"{place} has hidden column{'s' * (len(columns) > 1)} {letters}. Hidden columns are "
            "read like any other: delete those that should not be."
        )
        yield Finding("columns-hidden", text)


def _filled_among(runs: Iterable[range], lines: Values) -> Ints:
    hidden = np.zeros(len(lines), dtype=bool)
    for run in runs:
        hidden[run.start : run.stop] = True
    hidden[hidden] = (lines[hidden] != "").any(axis=1)
    return np.flatnonzero(hidden)


def _named(cells: Ints) -> str:
    names = listed(cells.tolist(), show=lambda cell: xl_rowcol_to_cell(*cell))
    return f"cell{'s' * (len(cells) > 1)} {names}"


def _fill_down(values: Values, merges: Ints) -> None:
    """A cell merged over several rows holds its value on each of them."""
    top, column, bottom, _ = merges[(merges[:, :2] < values.shape).all(axis=1)].T
    extra = np.maximum(np.minimum(bottom, len(values) - 1) - top, 0)
    if extra.sum() <= values.size:  # more can only come from overlapping merges
        merge = np.repeat(np.arange(len(top)), extra)
        below = np.arange(len(merge)) - np.repeat(np.cumsum(extra) - extra, extra) + 1
        values[top[merge] + below, column[merge]] = values[top[merge], column[merge]]
