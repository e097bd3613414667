"""The markup of an OpenDocument workbook, which is parsed only if a quick search finds any."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from xml.etree import ElementTree
from zipfile import ZipFile

import pyarrow as pa
import pyarrow.compute as pc

from raterboard.intake import limits
from raterboard.intake.files.markup import Cell, Markup, as_array

CONTENT = "content.xml"

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_KIND = f"{_OFFICE}value-type"
_CALC_KIND = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_ID = r"0[0-9]|[A-Za-z]+[-/ ]?[0-9]|[0-9]+[-/][0-9]"  # how a number shown as an id begins
_SCIENTIFIC = r"[0-9.,]+E\+"
_SIGNS = (
    r'rows-spanned="(?:[2-9]|1[0-9])',
    r'visibility="(?:collapse|filter)',
    r'value-type="(?:percentage|error)',
    rf'value-type="float"[^<>]*>\s*<text:p>(?:{_ID}|{_SCIENTIFIC})',
    r"</office:annotation>",  # a comment stands between a value and how it is shown
    r'table:formula="[^"]*"[^<>]*(?:/>|>\s*</)',
)
_BLOCK, _OVERLAP = 1 << 22, 1 << 12


def ods_markup(archive: ZipFile) -> dict[str, Markup]:
    """By the sheet's name."""
    if not _has_markup(archive):
        return {}
    found, sheet = {}, _Sheet()
    with archive.open(CONTENT) as xml:
        for _, element in ElementTree.iterparse(xml):
            if element.tag == f"{_TABLE}table-column":
                sheet.add_columns(element)
            elif element.tag == f"{_TABLE}table-row":
                sheet.add_rows(element)
                element.clear()
            elif element.tag == f"{_TABLE}table":
                found[element.get(f"{_TABLE}name", "")], sheet = sheet.finished(), _Sheet()
    return found


def ods_extents(archive: ZipFile) -> Iterator[tuple[int, int]]:
    """For each sheet, the rows and columns that its filled cells span."""
    rows = last_row = last_column = 0
    with archive.open(CONTENT) as xml:
        for _, element in ElementTree.iterparse(xml):
            if element.tag == f"{_TABLE}table-row":
                rows, columns = _span(element, rows, "rows-repeated").stop, 0
                for cell in element:
                    columns = _span(cell, columns, "columns-repeated").stop
                    if cell.get(_KIND):
                        last_row, last_column = rows, max(last_column, columns)
                element.clear()
            elif element.tag == f"{_TABLE}table":
                yield last_row, last_column
                rows = last_row = last_column = 0


def _has_markup(archive: ZipFile) -> bool:
    block = b""
    with archive.open(CONTENT) as xml:
        while more := xml.read(_BLOCK):
            block = block[-_OVERLAP:] + more
            # Arrow seeks all the signs in one pass.
            if pc.match_substring_regex(pa.scalar(block), "|".join(_SIGNS)).as_py():
                return True
    return False


class _Sheet:
    """No cell says where it is, so rows and columns are counted as they come."""

    def __init__(self) -> None:
        self._markup = Markup()
        self._formats: dict[str, list[Cell]] = defaultdict(list)
        self._rows = self._columns = self._noted = 0

    def add_columns(self, element: ElementTree.Element) -> None:
        columns = _span(element, self._columns, "columns-repeated")
        self._columns = columns.stop
        if _is_hidden(element):
            self._markup.hidden_columns.append(columns)

    def add_rows(self, element: ElementTree.Element) -> None:
        rows, columns = _span(element, self._rows, "rows-repeated"), range(0)
        self._rows = rows.stop
        if _is_hidden(element):
            self._markup.hidden_rows.append(rows)
        for cell in element:
            columns = _span(cell, columns.stop, "columns-repeated")
            self._add_cells(cell, rows, columns)

    def finished(self) -> Markup:
        self._markup.formats = [(code, as_array(cells)) for code, cells in self._formats.items()]
        return self._markup

    def _add_cells(self, cell: ElementTree.Element, rows: range, columns: range) -> None:
        if len(down := _span(cell, rows.start, "rows-spanned")) > 1:
            self._count(len(columns))
            self._markup.merges += [((down[0], n), (down[-1], n)) for n in columns]
        kind, is_error = cell.get(_KIND), cell.get(_CALC_KIND) == "error"
        if kind == "string" and not is_error:
            return
        shown = "".join(cell[-1].itertext()) if len(cell) else ""
        if is_error or (kind == "float" and _is_id(cell, shown)):
            self._markup.texts.update(dict.fromkeys(self._cells(rows, columns), shown))
        elif kind == "percentage":
            self._formats["0%"] += self._cells(rows, columns)
        elif kind == "float" and re.match(_SCIENTIFIC, shown):
            self._formats["0.00E+00"] += self._cells(rows, columns)
        elif kind is None and not len(cell) and cell.get(f"{_TABLE}formula"):
            self._markup.uncalculated += self._cells(rows, columns)

    def _cells(self, rows: range, columns: range) -> list[Cell]:
        self._count(len(rows) * len(columns))
        return list(product(rows, columns))

    def _count(self, cells: int) -> None:
        """A short file can repeat one cell until the memory runs out."""
        self._noted += cells
        if self._noted > limits.SHEET_CELLS:
            raise ValueError("more cells than a sheet can hold")


def _span(element: ElementTree.Element, start: int, what: str) -> range:
    return range(start, start + int(element.get(f"{_TABLE}number-{what}", 1)))


def _is_hidden(element: ElementTree.Element) -> bool:
    return element.get(f"{_TABLE}visibility", "visible") != "visible"


def _is_id(cell: ElementTree.Element, shown: str) -> bool:
    """A whole number that is shown with all its digits, such as 7 as 007 or as S007."""
    if not re.match(_ID, shown) or not re.fullmatch(r"[-/ A-Za-z0-9]+", shown):
        return False
    value = float(cell.get(f"{_OFFICE}value", "nan"))
    return value.is_integer() and f"{value:.0f}" in re.sub(r"\D", "", shown)
