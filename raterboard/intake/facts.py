"""Names and other facts about examinees. They can change no grade, so they never stop a run."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from raterboard.core.arrays import first_rows
from raterboard.core.findings import Finding
from raterboard.core.wording import named, quoted
from raterboard.intake.values import squeezed


def stacked_facts(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Tables' columns of details, end to end. Headings that differ in case or spacing are one."""
    headings: dict[str, str] = {}
    renamed = []
    for table in tables:
        own: dict[str, pd.Series] = {}
        for name, cells in table.items():
            heading = headings.setdefault(squeezed(str(name)), str(name))
            first = own.get(heading)
            own[heading] = cells if first is None else first.mask(first == "", cells)
        renamed.append(pd.DataFrame(own, table.index, copy=False))
    return pd.concat(renamed, ignore_index=True).astype("str").fillna("")


def read_facts(given: pd.DataFrame, examinee: pd.Series) -> tuple[pd.DataFrame, list[Finding]]:
    """A row for each id, with the first value that was given. `examinee` names the given rows."""
    ids, codes = examinee.cat.categories, examinee.cat.codes.to_numpy()
    facts, findings = pd.DataFrame(index=ids), []
    for heading, column in given.items():
        cells = column.set_axis(codes)
        cells = cells[(cells != "").to_numpy() & (cells.index >= 0)]
        who = cells.index.to_numpy(np.int64)
        first = cells.array.take(first_rows(who, len(ids)), allow_fill=True)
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
