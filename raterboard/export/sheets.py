"""Writing text and tables to worksheets. Nothing here knows what a report holds."""

import io
import math
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Any

import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from raterboard.core.blocks import Blocks
from raterboard.export.sheet_rows import Body, copy_with_rows
from raterboard.report.colours import INK, MUTED
from raterboard.report.columns import column, decimals

MOST_ROWS = 1_048_575  # under the header
_GREY = "#5F6B7A"
_LINE = 15  # points
_HEADER = {"bold": True, "font_color": "white", "bg_color": INK, "text_wrap": True}


@dataclass
class _Look:
    """How one column of a table is shown."""

    title: str
    numeric: bool
    places: int | None = None  # decimals; None leaves them to the spreadsheet
    longest: int = 0  # characters in its longest text

    @property
    def width(self) -> int:
        return min(max(*map(len, self.title.split()), 9, self.longest) + 4, 50)

    @property
    def number_format(self) -> str:
        if self.places is None:
            return "General"
        return f"0.{'0' * self.places}" if self.places else "#,##0"

    def side(self, position: int) -> dict[str, Any]:
        return {"align": "right"} if self.numeric else {"align": "left", "indent": min(position, 1)}


class Book:
    """A workbook being written. `bodies` holds its long tables, whose rows are added last."""

    def __init__(self, workbook: Workbook) -> None:
        self._workbook = workbook
        self._formats: dict[str, Format] = {}
        self._label = ""
        self.bodies: list[Body] = []

    @contextmanager
    def labelled(self, label: str) -> Iterator[None]:
        """The sheets added meanwhile have grey tabs and headers, and print under the label."""
        self._label = label
        yield
        self._label = ""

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
        if self._label:
            sheet.set_tab_color(MUTED)
            sheet.set_header(f"&L{self._label}")
        return sheet

    def table_sheet(
        self,
        name: str,
        table: pd.DataFrame | Callable[[], Blocks],
        frozen_columns: int = 1,
        as_typed: Collection[str] = (),
    ) -> None:
        """A table with a frozen, filterable header, continued on further sheets if it must be.

        The headings `as_typed` are users' own, and get no title of ours.
        """
        blocks = (lambda: [table]) if isinstance(table, pd.DataFrame) else table
        length, looks = _survey(blocks(), as_typed)
        styles = [self._cell_style(position, look) for position, look in enumerate(looks)]
        lengths = [min(length - start, MOST_ROWS) for start in range(0, length, MOST_ROWS)]
        sheets = []
        for count, rows in enumerate(lengths or [0], start=1):
            sheet = self.sheet(name if count == 1 else f"{name} ({count})")
            sheets.append(sheet)
            sheet.set_landscape()
            self._write_header(sheet, 0, looks)
            for position, (look, style) in enumerate(zip(looks, styles, strict=True)):
                sheet.set_column(position, position, look.width, style)
            sheet.freeze_panes(1, frozen_columns)
            sheet.autofilter(0, 0, rows, len(looks) - 1)
            sheet.repeat_rows(0)
        if length:
            self.bodies.append(Body(blocks, styles, sheets, lengths))

    def write_table(self, sheet: Worksheet, top: int, table: pd.DataFrame) -> None:
        """A short one, anywhere on a sheet."""
        _, looks = _survey([table])
        self._write_header(sheet, top, looks)
        for position, (look, (_, cells)) in enumerate(zip(looks, table.items(), strict=True)):
            values = [None if value is pd.NA else value for value in cells.tolist()]
            sheet.write_column(top + 1, position, values, self._cell_style(position, look))

    def _write_header(self, sheet: Worksheet, top: int, looks: list[_Look]) -> None:
        sheet.set_row(top, 4 * _LINE)
        header = _HEADER | {"bg_color": _GREY} if self._label else _HEADER
        for position, look in enumerate(looks):
            sheet.write(top, position, look.title, self.format(**header, **look.side(position)))

    def _cell_style(self, position: int, look: _Look) -> Format:
        return self.format(num_format=look.number_format, **look.side(position))


@contextmanager
def new_book(out: IO[bytes], **properties: Any) -> Iterator[Book]:
    """A book that is written to `out` on leaving. No mark passes through a temporary file."""
    bare = io.BytesIO()
    with Workbook(bare, {"in_memory": True}) as file:
        file.set_properties(properties)
        book = Book(file)
        yield book
    if book.bodies:
        copy_with_rows(bare, book.bodies, out)
    else:
        out.write(bare.getvalue())


def table_workbook(name: str, table: pd.DataFrame) -> bytes:
    """A workbook of one sheet."""
    out = io.BytesIO()
    with new_book(out) as book:
        book.table_sheet(name, table)
    return out.getvalue()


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

    def paragraphs(self, *paragraphs: Sequence[str]) -> None:
        """Each as a list of sentences, which may be empty."""
        for sentences in filter(None, paragraphs):
            self.paragraph(" ".join(sentences))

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


def _survey(blocks: Blocks, as_typed: Collection[str] = ()) -> tuple[int, list[_Look]]:
    """The table's length, and the look of each column."""
    length, looks = 0, dict[int, _Look]()
    for block in blocks:
        length += len(block)
        for position, (name, cells) in enumerate(block.items()):
            numeric = pd.api.types.is_numeric_dtype(cells)
            title = str(name) if name in as_typed else column(str(name)).title
            look = looks.setdefault(position, _Look(title, numeric))
            if not numeric:
                lengths = cells.dropna().astype("str").str.len().to_numpy()
                look.longest = int(lengths.max(initial=look.longest))
            elif (places := decimals(str(name), cells)) is not None:
                look.places = max(look.places or 0, places)
    return length, list(looks.values())
