"""A document as a list of blocks, and its PDF."""

import json
import re
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import pandas as pd
import typst

from raterboard.core.wording import listed, number
from raterboard.report.columns import as_shown, column, decimals

_PROBE = b"#sys.inputs.text"
_WIDEST = 40  # characters that a column is given room for
_UNBROKEN = re.compile(r"\S{36}(?=\S)")


class Document:
    """Headings, paragraphs and tables in the order added. `document.typ` lays each kind out."""

    def __init__(self, title: str, footer: str, numbered: bool = True) -> None:
        self._about = {"title": title, "footer": footer, "numbered": numbered}
        self.compact = False  # smaller type, to keep a long sheet to one page
        self._blocks: list[dict[str, Any]] = []

    def add(self, kind: str, **content: Any) -> None:
        self._blocks.append({"kind": kind, **content})

    def title(self, text: str) -> None:
        self.add("title", text=text)

    def heading(self, text: str) -> None:
        self.add("heading", text=text)

    def paragraph(self, text: str) -> None:
        self.add("paragraph", text=text)

    def small(self, text: str) -> None:
        self.add("small", text=text)

    def caption(self, text: str) -> None:
        """A line that stays on the same page as what follows it."""
        self.add("caption", text=text)

    def callout(self, title: str, text: str) -> None:
        self.add("callout", title=title, text=text)

    def table(self, table: pd.DataFrame) -> None:
        """Under the titles, and to the decimals, of `report.columns`."""
        header = [column(str(name)).title for name in table.columns]
        cells = [_cells(str(name), values) for name, values in table.items()]
        right = [pd.api.types.is_numeric_dtype(values) for _, values in table.items()]
        self._table(header, cells, right)

    def facts(self, facts: Mapping[str, str]) -> None:
        """A table with no header, and a row for each name and its value."""
        self._table(None, [list(facts), list(facts.values())], [False, False])

    def pdf(self) -> bytes:
        """A character that no installed font has is printed as its code, and a note says so."""
        blocks = self._blocks
        missing = unprintable(json.dumps([self._about, blocks], ensure_ascii=False))
        if missing:
            note = (
                "No font on the computer that made this has some characters of the names, so each "
                f"is printed as its Unicode number: {listed(missing, 8, show=_code)}. Install a "
                "font for that script, such as Noto, and make this again. The workbook shows them."
            )
            blocks = [*blocks[:1], {"kind": "small", "text": note}, *blocks[1:]]
        whole = self._about | {"blocks": blocks, "compact": self.compact}
        data = json.dumps(whole, ensure_ascii=False, allow_nan=False)
        data = data.translate({ord(character): _code(character) for character in missing})
        source = files(__package__).joinpath("document.typ").read_bytes()
        return typst.compile(source, font_paths=_fonts(), sys_inputs={"document": data})

    def _table(
        self, header: list[str] | None, cells: Sequence[list[str]], right: list[bool]
    ) -> None:
        words = [max(map(len, title.split()), default=0) for title in header or [""] * len(cells)]
        widths = [
            max(word, min(max(map(len, own), default=0), _WIDEST), 4) + 2
            for word, own in zip(words, cells, strict=True)
        ]
        # A zero-width space lets a very long id wrap instead of running over its neighbour.
        breakable = [[_UNBROKEN.sub("\\g<0>\u200b", cell) for cell in own] for own in cells]
        rows = list(zip(*breakable, strict=True))
        self.add("table", header=header, rows=rows, widths=widths, right=right)


def unprintable(text: str) -> list[str]:
    """The characters of the text that no font has, in order of their codes."""
    return _fontless(sorted({c for c in text if not c.isascii() and c.isprintable()}))


def _fontless(characters: list[str]) -> list[str]:
    """Typst would print boxes for them, but refuses to in PDF/A. Halving finds which it means."""
    if not characters:
        return []
    inputs = {"text": " ".join(characters)}
    try:
        typst.compile(_PROBE, font_paths=_fonts(), sys_inputs=inputs, pdf_standards="a-2b")
    except typst.TypstError:
        if len(characters) == 1:
            return characters
        half = len(characters) // 2
        return _fontless(characters[:half]) + _fontless(characters[half:])
    return []


@cache
def _fonts() -> typst.Fonts:
    return typst.Fonts()


def _code(character: str) -> str:
    return f"[U+{ord(character):04X}]"


def _cells(name: str, values: pd.Series) -> list[str]:
    places = decimals(name, values)
    if places is not None:
        text = as_shown(values, places).map(f"{{:,.{places}f}}".format, na_action="ignore")
    elif pd.api.types.is_numeric_dtype(values):
        text = values.map(number, na_action="ignore")
    else:
        text = values
    return text.astype("str").fillna("").tolist()
