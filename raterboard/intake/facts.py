"""Names and other facts about examinees. They can change no grade, so they never stop a run."""

from collections.abc import Sequence
from typing import get_args

import numpy as np
import pandas as pd

from raterboard.core.arrays import Ints
from raterboard.core.exam import Holds
from raterboard.core.findings import Finding
from raterboard.core.wording import named, quoted
from raterboard.intake.marks import Places
from raterboard.intake.values import squeezed

_PREFIX = "detail: "


def saved_heading(heading: str) -> str:
    """A detail's heading in a review's table, where one such as "grade" has another meaning."""
    is_taken = heading.casefold() in get_args(Holds) or heading.startswith(_PREFIX)
    return _PREFIX + heading if is_taken else heading


def read_facts(
    tables: Sequence[pd.DataFrame], examinee: pd.Series, places: Places
) -> tuple[pd.DataFrame, list[Finding]]:
    """A row for each id and a column for each heading, with the first value that was given.

    `tables` are each table's columns of details, and `examinee` names their rows, end to end.
    """
    ids, codes = examinee.cat.categories, examinee.cat.codes.to_numpy()
    headings: dict[str, str] = {}
    pieces: dict[str, list[pd.Series]] = {}
    start = 0
    for table, layout in zip(tables, places.layouts, strict=True):
        for column in table.columns:
            name = column.removeprefix(_PREFIX) if layout.table.grid.is_saved else column
            heading = headings.setdefault(squeezed(name), name)
            cells = table[column].set_axis(codes[start : start + len(table)])
            pieces.setdefault(heading, []).append(cells)
        start += len(table)

    facts, findings = pd.DataFrame(index=ids), []
    for heading, columns in pieces.items():
        cells = pd.concat(columns)
        cells = cells[(cells != "").to_numpy() & (cells.index >= 0)]
        who = cells.index.to_numpy(np.int64)
        first = cells.array.take(_first_rows(who, len(ids)), allow_fill=True)
        facts[heading] = first
        differing = np.unique(who[np.asarray(cells.array != first.take(who))])
        if len(differing):
            text = (
                f"The files give more than one {quoted(heading)} for "
                f"{named('examinee', ids.take(differing))}. The results show the first. Check "
                "that each of these ids stands for one person."
            )
            findings.append(Finding("details-differ", text))
    return facts, findings


def _first_rows(who: Ints, examinees: int) -> Ints:
    """Each examinee's first row; −1 for one who has none."""
    first = np.full(examinees, len(who))
    np.minimum.at(first, who, np.arange(len(who)))
    return np.where(first < len(who), first, -1)
