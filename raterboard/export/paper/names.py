"""The one way by which a name, or any text that could hold one, gets into the report.

No sentence is ever searched for names. An anonymised report takes from a table only its numbers
and the columns that are declared safe, and takes no sentence that was written with names at hand.
"""

import hashlib
from collections import defaultdict
from collections.abc import Collection
from pathlib import PurePath

import pandas as pd

from raterboard.analysis import Analysis
from raterboard.core.arrays import sum_by
from raterboard.intake.values import squeezed

WITHHELD = "[withheld]"
_RATERS = ("rater", "rater_1", "rater_2")
_UNTITLED = "Examination"


def in_order(name: str) -> str:
    """A key for sorting names, by which 2 comes before 10."""
    return name.zfill(12) if name.isdecimal() else name


class Names:
    """Everything as it was typed."""

    are_shown = True

    def __init__(self, analysis: Analysis) -> None:
        self.title = analysis.decisions.title.name or analysis.exam.name or _UNTITLED

    def rater(self, name: str) -> str:
        return name

    def item(self, name: str) -> str:
        return name

    def private(self, text: str, instead: str = WITHHELD) -> str:
        """For free text, and for a sentence from elsewhere that may name anyone or any file."""
        return text

    def about_items(self, text: str, instead: str = "") -> str:
        """For a sentence from elsewhere that names nothing but items."""
        return text

    def table(self, table: pd.DataFrame, safe: Collection[str] = ()) -> pd.DataFrame:
        """The columns that may be printed. Those called `safe` hold only words of our own."""
        return table


class Anonymous(Names):
    """Neutral labels for the raters, and no other name."""

    are_shown = False

    def __init__(self, analysis: Analysis) -> None:
        self.title = analysis.exam.name or _UNTITLED  # a sitting's own name may be its file's
        self._raters = _rater_labels(analysis)
        items = [item.name for item in analysis.sitting.items]
        self._items = _numbered("Item", items) if _has_items_named_by_files(analysis) else {}

    def rater(self, name: str) -> str:
        return self._raters.get(squeezed(name), WITHHELD) if name else ""

    def item(self, name: str) -> str:
        return self._items.get(name, WITHHELD) if self._items else name

    def private(self, text: str, instead: str = WITHHELD) -> str:
        return instead if text else ""

    def about_items(self, text: str, instead: str = "") -> str:
        return instead if self._items else text

    def table(self, table: pd.DataFrame, safe: Collection[str] = ()) -> pd.DataFrame:
        shown = {}
        for name in table.columns:
            cells = table[name]
            if name in _RATERS:
                shown[name] = cells.astype("str").map(self.rater).astype("str")
            elif name == "item":
                shown[name] = cells.astype("str").map(self.item).astype("str")
            elif name in safe or pd.api.types.is_numeric_dtype(cells):
                shown[name] = cells
        return pd.DataFrame(shown)


def _rater_labels(analysis: Analysis) -> dict[str, str]:
    """By squeezed name. The order comes from a digest of each rater's marks, so that it is the
    same in every report on these marks, and cannot be worked out from a list of the names."""
    marks: dict[str, str] = defaultdict(str, {squeezed(r): "" for r in analysis.marks.raters})
    for item in analysis.sitting.items:
        size = len(item.raters)
        totals = [sum_by(item.rater, item.score**power, size).round(3) for power in (0, 1, 2)]
        for name, *own in zip(item.raters, *(each.tolist() for each in totals), strict=True):
            if name:
                marks[squeezed(name)] += repr(own)
    everyone = _digest("".join(sorted(marks.values())))
    order = sorted(marks, key=lambda name: (_digest(marks[name]), _digest(everyone + name)))
    return _numbered("Anon", order)


def _has_items_named_by_files(analysis: Analysis) -> bool:
    stems = {squeezed(PurePath(each.name).stem) for each in analysis.inputs}
    items = {squeezed(item.name) for item in analysis.sitting.items}
    return analysis.exam.files.sheets_are == "items" or bool(stems & items)


def _numbered(noun: str, names: list[str]) -> dict[str, str]:
    digits = len(str(len(names)))
    return {name: f"{noun} {number:0{digits}}" for number, name in enumerate(names, start=1)}


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
