"""The markup of an xlsx workbook, which the fast reader of values does not give.

A library that builds every cell takes six times as long, so the XML is searched in bulk, and a
block of it is taken apart only if a quick search finds something there.
"""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter.utility import xl_cell_to_rowcol, xl_rowcol_to_cell

from raterboard.intake.files import number_formats
from raterboard.intake.files.markup import Markup

WORKBOOK = "xl/workbook.xml"

_BLOCK = 1 << 22
_BUILT_IN = {"9": "0%", "10": "0.00%", "11": "0.00E+00", "48": "##0.0E+0"}
_PREFIX = re.compile(rb"<(\w+:)worksheet\b")
_HIDDEN = re.compile(rb'hidden="(?:1|true)"')
_HIDDEN_TAG = re.compile(rb'<(row|col)(\s[^<>]*?hidden="(?:1|true)"[^<>]*)>')
_ATTRIBUTE = re.compile(rb'(\w+)="([^"]*)"')
_FORMULA = re.compile(rb"<f[ />]")
_NO_RESULT = re.compile(rb"</f>(?!<v>[^<])"), re.compile(rb"<f [^<>]*/>(?!<v>[^<])")
_UNPLACED = re.compile(rb'<(?:c|row)(?=[\s/>])(?![^<>]*\sr=")')
_PLACED = re.compile(rb'<(c|row)(?=[\s/>])(?:(?=[^<>]*\sr="(\w+)"))?')


def xlsx_markup(archive: ZipFile) -> dict[str, Markup]:
    """By the sheet's name."""
    book = ElementTree.fromstring(archive.read(WORKBOOK))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    parts = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
    formats = _formats(archive.read(parts["xl/styles.xml"])) if "xl/styles.xml" in parts else {}
    # A program that cannot calculate asks Excel to. Excel drops the request when it saves.
    asks = any(c.get("fullCalcOnLoad") in ("1", "true") for c in book.iterfind("{*}calcPr"))
    found = {}
    for sheet in book.iterfind("{*}sheets/{*}sheet"):
        link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        part = str(PurePosixPath("/xl", targets[link])).lower().removeprefix("/")
        if part in parts:
            found[sheet.get("name", "")] = _sheet(_blocks(archive, parts[part]), formats, asks)
    return found


def _formats(styles: bytes) -> dict[str, str]:
    """The number formats that matter, by the number of the style."""
    root = ElementTree.fromstring(styles)
    codes = _BUILT_IN | {
        each.get("numFmtId", ""): each.get("formatCode", "")
        for each in root.iterfind("{*}numFmts/{*}numFmt")
    }
    codes = {number: code for number, code in codes.items() if number_formats.matters(code)}
    numbers = (style.get("numFmtId", "") for style in root.iterfind("{*}cellXfs/{*}xf"))
    return {str(style): codes[number] for style, number in enumerate(numbers) if number in codes}


def _blocks(archive: ZipFile, part: str) -> Iterator[bytes]:
    """Whole rows at a time, with no prefix on the tags."""
    with archive.open(part) as xml:
        rest = xml.read(4096)
        prefix = found[1] if (found := _PREFIX.search(rest)) else b""
        while rest:
            more = xml.read(max(_BLOCK, len(rest)))
            block, end, rest = (rest + more).rpartition(b"</%srow>" % prefix)
            block, rest = (block + end, rest) if more else (block + end + rest, b"")
            if prefix:
                block = block.replace(b"<" + prefix, b"<").replace(b"</" + prefix, b"</")
            yield block
            rest = rest or xml.read(4096)


def _sheet(blocks: Iterator[bytes], formats: dict[str, str], asks_to_calculate: bool) -> Markup:
    markup, formulas, placer = Markup(), [], _Placer()
    for block in blocks:
        has_hidden = _HIDDEN.search(block)
        in_doubt = _FORMULA.search(block) and (
            asks_to_calculate or any(pattern.search(block) for pattern in _NO_RESULT)
        )
        block = placer.placed(block, needed=bool(has_hidden or in_doubt or formats))
        if has_hidden:
            _add_hidden(block, markup)
        if in_doubt or formats:
            cells = pc.split_pattern(pa.array([block], pa.large_binary()), "<c ").flatten()[1:]
            _add_formats(cells, formats, markup)
            if in_doubt:
                formulas.append(_formulas(cells))
    if formulas:
        markup.uncalculated = _uncalculated(pd.concat(formulas), asks_to_calculate)
    return markup


class _Placer:
    """A row or cell need not say where it is: it then follows the one before."""

    def __init__(self) -> None:
        self._row, self._column = -1, -1

    def placed(self, block: bytes, needed: bool) -> bytes:
        if _UNPLACED.search(block, 0, len(block) if needed else 20_000):
            return _PLACED.sub(self._place, block)
        if last := _PLACED.match(block, max(block.rfind(b"<row "), 0)):
            self._place(last)
        return block

    def _place(self, tag: re.Match[bytes]) -> bytes:
        stated = tag[2]
        if tag[1] == b"row":
            self._row, self._column = int(stated) - 1 if stated else self._row + 1, -1
            return tag[0] if stated else b'<row r="%d"' % (self._row + 1)
        self._column = xl_cell_to_rowcol(stated.decode())[1] if stated else self._column + 1
        place = xl_rowcol_to_cell(self._row, self._column)
        return tag[0] if stated else f'<c r="{place}"'.encode()


def _add_hidden(block: bytes, markup: Markup) -> None:
    for tag, text in _HIDDEN_TAG.findall(block):
        said = dict(_ATTRIBUTE.findall(text))
        if tag == b"row":
            markup.hidden_rows.append(range(int(said[b"r"]) - 1, int(said[b"r"])))
        else:
            markup.hidden_columns.append(range(int(said[b"min"]) - 1, int(said[b"max"])))


def _add_formats(cells: pa.Array, formats: dict[str, str], markup: Markup) -> None:
    for code in set(formats.values()):
        styles = [style for style in formats if formats[style] == code]
        chosen = _have(cells, rf'^(?:[^>]*\s)?s="(?:{"|".join(styles)})"')
        if "0" in styles:
            chosen |= ~_have(cells, r'^(?:[^>]*\s)?s="')
        if chosen.any():
            markup.formats.append((code, _places(cells.filter(chosen)).to_numpy()))


def _formulas(cells: pa.Array) -> pd.DataFrame:
    cells = cells.filter(_have(cells, r"^[^>]*>\s*<f[\s/>]"))
    # An empty result is a true one only where the cell says that it is text.
    is_text = _have(cells, r'^[^>]*\bt="str"') & _have(cells, r"<v[\s/>]")
    has_result = _have(cells, r"<v(?:\s[^>]*)?>[^<]|<is>") | is_text
    return _places(cells).assign(missing=~has_result, zero=_have(cells, r"<v>0(?:\.0)?</v>"))


def _uncalculated(formulas: pd.DataFrame, asks_to_calculate: bool) -> list[tuple[int, int]]:
    """Some programs store 0 for every result, and others nothing."""
    faulty = formulas["missing"]
    if asks_to_calculate:
        column = formulas.groupby("column")["zero"]
        whole_column = column.transform("all") & (column.transform("size") > 1)
        faulty = faulty | whole_column | bool(formulas["zero"].all())
    return list(zip(formulas["row"][faulty], formulas["column"][faulty], strict=True))


def _have(cells: pa.Array, pattern: str) -> np.typing.NDArray[np.bool_]:
    return np.array(pc.match_substring_regex(cells, pattern), dtype=bool)


def _places(cells: pa.Array) -> pd.DataFrame:
    found = pc.extract_regex(cells, r'^(?:[^>]*\s)?r="(?P<letters>[A-Z]+)(?P<number>\d+)"')
    letters, numbers = (part.cast(pa.string()) for part in found.drop_null().flatten())
    coded = letters.dictionary_encode()
    columns = [xl_cell_to_rowcol(f"{each}1")[1] for each in coded.dictionary.to_pylist()]
    return pd.DataFrame(
        {
            "row": numbers.cast(pa.int64()).to_numpy() - 1,
            "column": np.array(columns, dtype=np.int64)[coded.indices.to_numpy()],
        }
    )
