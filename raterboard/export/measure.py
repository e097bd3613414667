"""How much room text takes, in millimetres: a little more than in either the PDF's or Word's type.

Word lays a page out only when it is opened, so what must fit a page is fitted by these estimates.
"""

import math
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

WIDTH, HEIGHT = 170.0, 259.0  # of an A4 page, within its margins
POINTS = {"title": 20, "appendix": 15, "heading": 13, "callout": 13, "small": 9, "table": 9}
BODY = 10.5
_MM = 25.4 / 72  # in a point
_LEADING = 1.25
_AROUND = {"title": 4, "appendix": 12, "heading": 8, "caption": 5}  # the space above and below
_PADDING = 4.5  # either side of a cell, together
_LONGEST_WORD, _SHORT_CELL, _LONGEST_CELL = 42.0, 50.0, 120.0


def text_width(text: str, points: float = BODY) -> float:
    return sum(map(_ems, text)) * points * _MM


def _ems(character: str) -> float:
    if character in "MWmw@%—" or unicodedata.east_asian_width(character) in "WF":
        return 0.8 if character in "mw" else 1.0
    if character in " .,:;'ijlt()fr":
        return 0.31
    if character.isupper():
        return 0.72
    return 0.5 if character.isascii() else 0.6


def within(text: str, width: float, points: float = BODY) -> str:
    """The text on one line, cut short with an ellipsis if it is wider than that."""
    line, used = " ".join(text.split()), 0.0
    for position, character in enumerate(line):
        used += text_width(character, points)
        if used > width:
            cut = line[: max(position - 1, 1)]
            whole_words = cut.rpartition(" ")[0]
            return f"{whole_words if len(whole_words) > 0.8 * len(cut) else cut}…"
    return line


def column_widths(header: Sequence[str], columns: Sequence[Sequence[str]]) -> list[float]:
    """Each column gets room for its longest word, and then a share of what its cells want."""
    least, wanted = [], []
    for title, cells in zip(header, columns, strict=True):
        words = {word for cell in (title, *cells) for word in cell.split()}
        word = min(1.08 * _widest(list(words)), _LONGEST_WORD)
        least.append(word + _PADDING)
        wanted.append(max(word, min(1.08 * _widest(cells), _LONGEST_CELL)) + _PADDING)
    if sum(wanted) <= WIDTH:
        return [width + (WIDTH - sum(wanted)) / len(wanted) for width in wanted]
    if sum(least) >= WIDTH:
        return [width * WIDTH / sum(least) for width in least]
    # The more text a column has, the more room it earns. Short cells, such as a date, come first.
    bulk = [
        math.inf if width <= _SHORT_CELL else sum(map(len, cells)) or 1
        for width, cells in zip(wanted, columns, strict=True)
    ]
    widths, spare = list(least), WIDTH - sum(least)
    order = sorted(range(len(least)), key=lambda n: (wanted[n] - least[n]) / bulk[n])
    for served, n in enumerate(order):
        waiting = order[served:]
        share = 1 / len(waiting) if bulk[n] == math.inf else bulk[n] / sum(bulk[m] for m in waiting)
        more = min(wanted[n] - least[n], spare * share)
        widths[n] += more
        spare -= more
    return [width + spare / len(widths) for width in widths]


def _widest(texts: Sequence[str]) -> float:
    return max((text_width(text, POINTS["table"]) for text in texts), default=0.0)


def height(block: Mapping[str, Any]) -> float:
    """Of one block of an outline, with the space around it."""
    kind = block["kind"]
    if kind == "chart":
        return float(block["height"] + (20 if block["legend"] else 14))
    if kind == "table":
        rows = [row for row in (block["header"], *block["rows"]) if row]
        return 4 + 6 * bool(block["spans"]) + sum(_row(row, block) for row in rows)
    if kind == "callout":
        inner = WIDTH - 10
        return 11 + _lines(block["title"], inner, POINTS[kind]) + _lines(block["text"], inner, BODY)
    width = WIDTH if kind in ("paragraph", "small", "caption") else WIDTH - 12
    return _AROUND.get(kind, 2.5) + _lines(block["text"], width, POINTS.get(kind, BODY))


def _row(cells: Sequence[str], table: Mapping[str, Any]) -> float:
    each = zip(cells, table["widths"], strict=True)
    return 1.8 + max(_lines(cell, width - _PADDING, table["points"]) for cell, width in each)


def _lines(text: str, width: float, points: float) -> float:
    lines = sum(math.ceil(text_width(line, points) / width) or 1 for line in text.split("\n"))
    return lines * points * _LEADING * _MM
