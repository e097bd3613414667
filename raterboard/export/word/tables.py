"""A table of an outline, in a Word file."""

from collections.abc import Sequence
from itertools import pairwise

from docx.document import Document
from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Mm
from docx.table import _Cell

from raterboard.export.outline import Block
from raterboard.export.word.styles import INK, TABLE_STYLE, element, rule

_TIED_ROWS = 2  # at each end of a long table, which never stand alone on a page


def add_table(document: Document, block: Block) -> None:
    """Its header repeats on each page, and a short one is never split."""
    table = document.add_table(0, len(block["widths"]), TABLE_STYLE)
    table.autofit = False
    for column, width in zip(table.columns, block["widths"], strict=True):
        column.width = Mm(width)

    def add_row(is_header: bool = False) -> Sequence[_Cell]:
        row = table.add_row()
        properties = row._tr.get_or_add_trPr()
        properties.append(element("cantSplit"))
        if is_header:
            properties.append(element("tblHeader"))
        return list(row.cells)

    if block["spans"]:
        _spans(add_row(is_header=True), block["spans"])
    # A column of words stands clear of the figures before it.
    pairs = pairwise([False, *block["right"]])
    sides = ["Right" if figures else "Apart" if before else "" for before, figures in pairs]
    if block["header"]:
        for cell, title, side in zip(add_row(is_header=True), block["header"], sides, strict=True):
            _write(cell, title, f"TableHeading{side}", keep=True)
            _underline(cell, 0.75)

    styles = ["PointTitle", "Point"] if block["titled"] else [f"TableText{side}" for side in sides]
    last = len(block["rows"]) - 1
    for number, row in enumerate(block["rows"]):
        is_tied = block["whole"] or not _TIED_ROWS <= number < last - _TIED_ROWS
        for cell, text, style in zip(add_row(), row, styles, strict=True):
            _write(cell, text, style, keep=block["keep"] if number == last else is_tied)


def _spans(cells: Sequence[_Cell], spans: Sequence[tuple[str, int]]) -> None:
    start = 0
    for title, columns in spans:
        cell = cells[start].merge(cells[start + columns - 1]) if columns > 1 else cells[start]
        _write(cell, title, "TableHeading", keep=True)
        cell.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.CENTER
        start += columns


def _underline(cell: _Cell, points: float) -> None:
    cell._tc.get_or_add_tcPr().append(element("tcBorders", rule("bottom", INK, points)))
    cell.vertical_alignment = WD_CELL_VERTICAL_ALIGNMENT.BOTTOM


def _write(cell: _Cell, text: str, style_id: str, keep: bool) -> None:
    paragraph = cell.paragraphs[0]
    paragraph._p.style = style_id  # by name, the library would search every style for each cell
    paragraph.add_run(text)
    if keep:
        paragraph.paragraph_format.keep_with_next = True
