"""Writing text and tables to worksheets. Nothing here knows what a report holds."""

import math
from typing import Any

import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from raterboard.report.colours import INK
from raterboard.report.columns import column, decimals

MOST_ROWS = 1_048_575  # under the header
_LINE = 15  # points
_HEADER = {"bold": True, "font_color": "white", "bg_color": INK, "text_wrap": True}


class Book:
    def __init__(self, workbook: Workbook) -> None:
        self._workbook = workbook
        self._formats: dict[str, Format] = {}

    def format(self, **properties: Any) -> Format:
        key = repr(sorted(properties.items()))
        if key not in self._formats:
            self._formats[key] = self._workbook.add_format({"valign": "top"} | properties)
        return self._formats[key]

    def sheet(self, name: str) -> Worksheet:
        sheet = self._workbook.add_worksheet(name)
        sheet.add_write_handler(str, _write_text)
        sheet.add_write_handler(float, _skip_nan)
        sheet.set_paper(9)  # A4
        sheet.fit_to_pages(1, 0)
        sheet.set_footer("&L&A&RPage &P of &N")
        return sheet

    def table_sheet(self, name: str, table: pd.DataFrame, frozen_columns: int = 1) -> None:
        """A table with a frozen, filterable header, continued on further sheets if it must be."""
        for count, start in enumerate(range(0, max(len(table), 1), MOST_ROWS), start=1):
            sheet = self.sheet(name if count == 1 else f"{name} ({count})")
            sheet.set_landscape()
            part = table.iloc[start : start + MOST_ROWS]
            self.write_table(sheet, 0, part)
            for position, (heading, cells) in enumerate(part.items()):
                sheet.set_column(position, position, _width(column(str(heading)).title, cells))
            sheet.freeze_panes(1, frozen_columns)
            sheet.autofilter(0, 0, len(part), len(part.columns) - 1)
            sheet.repeat_rows(0)

    def write_table(self, sheet: Worksheet, top: int, table: pd.DataFrame) -> None:
        sheet.set_row(top, 4 * _LINE)
        for position, (name, cells) in enumerate(table.items()):
            spec = column(str(name))
            side: dict[str, Any] = {
                "align": "right" if pd.api.types.is_numeric_dtype(cells) else "left"
            }
            if side["align"] == "left" and position:
                side["indent"] = 1
            sheet.write(top, position, spec.title, self.format(**_HEADER, **side))
            style = self.format(num_format=_number_format(decimals(str(name), cells)), **side)
            sheet.write_column(top + 1, position, cells.tolist(), style)


class Page:
    """A sheet that reads from top to bottom: headings, paragraphs and short tables."""

    def __init__(self, book: Book, name: str, widths: list[int]) -> None:
        self._book, self._widths, self._row = book, widths, 0
        self._sheet = book.sheet(name)
        self._sheet.hide_gridlines(2)
        for position, width in enumerate(widths):
            self._sheet.set_column(position, position, width)

    def title(self, text: str) -> None:
        self.paragraph(text, font_size=18, bold=True, font_color=INK)

    def heading(self, text: str) -> None:
        self._row += 1
        self.paragraph(text, font_size=13, bold=True, font_color=INK)

    def paragraph(self, text: str, font_size: int = 11, **style: Any) -> None:
        cell = self._book.format(text_wrap=True, font_size=font_size, **style)
        self._sheet.merge_range(self._row, 0, self._row, len(self._widths) - 1, "", cell)
        self._sheet.write(self._row, 0, text, cell)
        # Spreadsheets do not fit the height of merged cells themselves.
        scale = font_size / 11
        lines = math.ceil(len(text) * scale / sum(self._widths))
        self._sheet.set_row(self._row, lines * scale * _LINE + 3)
        self._row += 1

    def table(self, table: pd.DataFrame) -> None:
        self._book.write_table(self._sheet, self._row, table)
        longest = max(len(column(str(name)).title) for name in table.columns)
        self._sheet.set_row(self._row, math.ceil(longest / min(self._widths)) * _LINE + 3)
        self._row += len(table) + 1


def _write_text(sheet: Worksheet, row: int, col: int, text: str, style: Format) -> Any:
    """Text stays text: never a formula, a link or the markup that xlsxwriter sees in <r>…</r>."""
    if text.startswith("<r>") and text.endswith("</r>"):
        return sheet.write_rich_string(row, col, text[:1], text[1:2], text[2:], style)
    return sheet.write_string(row, col, text, style) if text else 0


def _skip_nan(sheet: Worksheet, row: int, col: int, value: float, style: Format) -> Any:
    return 0 if math.isnan(value) else sheet.write_number(row, col, value, style)


def _number_format(places: int | None) -> str:
    if places is None:
        return "General"
    return f"0.{'0' * places}" if places else "#,##0"


def _width(title: str, cells: pd.Series) -> int:
    longest = 0 if pd.api.types.is_numeric_dtype(cells) else cells.astype("str").str.len().max()
    return int(min(max(*map(len, title.split()), 9, longest if longest > 0 else 0) + 4, 50))
