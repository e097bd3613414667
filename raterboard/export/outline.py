"""A document as a list of blocks, which `pdf/` and `word/` each lay out."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import pandas as pd

from raterboard.core.wording import number
from raterboard.export import measure
from raterboard.report.columns import as_shown, column, decimals

Block = dict[str, Any]

SHORT_TABLE = 75.0  # millimetres; up to this a table is never split between pages
_LEAST_ON_LAST_PAGE = 115.0
# Control characters, those that turn a line's direction round, and others that XML cannot hold.
_UNSEEN = re.compile(
    "[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_NO_MARKS = dict.fromkeys(("boxes", "lines", "dots", "ticks", "labels", "notes", "legend"), ())


def code_of(character: str) -> str:
    return f"[U+{ord(character):04X}]"


def legible(content: Any) -> Any:
    """Text, or lists of it, with each control character spelt out as its code."""
    if isinstance(content, str):
        text = content.replace("\r\n", "\n").replace("\t", " ")
        return _UNSEEN.sub(lambda found: code_of(found[0]), text)
    return type(content)(map(legible, content)) if isinstance(content, list | tuple) else content


class Outline:
    """Headings, paragraphs, tables and charts in the order added. All text is data, never markup.

    A block that is to `keep` stays on the same page as the next one.
    """

    def __init__(self, title: str = "", footer: str = "", numbered: bool = True) -> None:
        self.about = {"title": legible(title), "footer": legible(footer), "numbered": numbered}
        self.compact = False  # smaller type, to keep a long sheet to one page
        self.blocks: list[Block] = []
        self.pages: list[list[Block]] = []  # these come first, and each has a page to itself

    @property
    def height(self) -> float:
        """Of the blocks, in millimetres."""
        return sum(map(measure.height, self.blocks))

    def add(self, kind: str, keep: bool = False, **content: Any) -> None:
        content = {key: legible(value) for key, value in content.items()}
        if kind == "chart":
            content = {**_NO_MARKS, "margin": 0, "axis": "", **content}
        self.blocks.append({"kind": kind, "keep": keep, **content})

    def title(self, text: str) -> None:
        self.add("title", keep=True, text=text)

    def heading(self, text: str) -> None:
        self.add("heading", keep=True, text=text)

    def paragraph(self, *sentences: str) -> None:
        """Empty sentences are left out, and so is an empty paragraph."""
        if text := " ".join(filter(None, sentences)):
            self.add("paragraph", text=text)

    def small(self, text: str) -> None:
        self.add("small", text=text)

    def note(self, text: str) -> None:
        """Small print that stays on the same page as the chart or short table above it."""
        self.blocks[-1]["keep"] = self.blocks[-1].get("whole", True)
        self.small(text)

    def caption(self, text: str) -> None:
        """A line that stays on the same page as what follows it."""
        self.add("caption", keep=True, text=text)

    def callout(self, title: str, text: str) -> None:
        self.add("callout", title=title, text=text)

    def table(
        self,
        table: pd.DataFrame,
        titles: Mapping[str, str] | None = None,
        spans: Sequence[tuple[str, int]] = (),
        figures: Collection[str] = (),
    ) -> None:
        """To the decimals of `report.columns`, and under its titles unless `titles` has others.

        `spans` is a further header above those: each title, and the columns that it covers.
        `figures` are the columns whose numbers are already written out.
        """
        header = [(titles or {}).get(name, column(name).title) for name in table.columns]
        cells = [_cells(str(name), values) for name, values in table.items()]
        right = [name in figures or pd.api.types.is_numeric_dtype(table[name]) for name in table]
        self._table(header, cells, right, spans=spans)

    def facts(self, facts: Mapping[str, str]) -> None:
        """A table with no header, and a row for each name and its value."""
        self._table(None, [list(facts), list(facts.values())], [False, False])

    def points(self, points: Sequence[tuple[str, str]]) -> None:
        """Sentences, each beside a short title in bold."""
        cells = [[title for title, _ in points], [text for _, text in points]]
        layout = {"widths": [36, measure.WIDTH - 36], "points": 10, "titled": True}
        self._table(None, cells, [False, False], **layout)

    def keep_end_together(self) -> None:
        """So that the last page never holds just a few lines."""
        tail = 0.0
        for block in self.blocks[::-1]:
            block["keep"] |= tail > 0
            tail += measure.height(block)
            if tail > _LEAST_ON_LAST_PAGE:
                break

    def _table(
        self, header: list[str] | None, cells: Sequence[list[str]], right: list[bool], **layout: Any
    ) -> None:
        widths = measure.column_widths(legible(header or [""] * len(cells)), legible(cells))
        usual = {"widths": widths, "spans": (), "points": measure.POINTS["table"], "titled": False}
        rows = list(zip(*cells, strict=True))
        self.add("table", header=header, rows=rows, right=right, keep=False, **usual | layout)
        self.blocks[-1]["whole"] = measure.height(self.blocks[-1]) <= SHORT_TABLE


def _cells(name: str, values: pd.Series) -> list[str]:
    places = decimals(name, values)
    if places is not None:
        text = as_shown(values, places).map(f"{{:,.{places}f}}".format, na_action="ignore")
    elif pd.api.types.is_numeric_dtype(values):
        text = values.map(number, na_action="ignore")
    else:
        text = values
    return text.astype("str").fillna("").tolist()
