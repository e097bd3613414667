"""Searching long lists, whatever the case of the letters."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from raterboard.core.sitting import Sitting


def rows_with(table: pd.DataFrame, columns: Sequence[str], typed: str) -> pd.DataFrame:
    """The rows that have every typed word in one or other of these columns."""
    for word in typed.split():
        cells = (table[name].astype("str") for name in columns)
        found = [each.str.contains(word, case=False, regex=False, na=False) for each in cells]
        table = table[np.any(found, axis=0)]
    return table.reset_index(drop=True)


def id_as_listed(sitting: Sitting, typed: str) -> str:
    """The one id that differs from what was typed only in its case, or else what was typed."""
    typed, ids = typed.strip(), sitting.examinees
    if not typed or typed in ids:
        return typed
    same = ids[ids.str.lower() == typed.lower()]
    return str(same[0]) if len(same) == 1 else typed


def examinees_like(sitting: Sitting, typed: str) -> list[str]:
    """That examinee; or, if there is none, all whose id or details hold the typed words."""
    typed, ids = id_as_listed(sitting, typed), sitting.examinees
    if not typed or typed in ids:
        return [typed] if typed else []
    columns = {str(n): cells.array for n, (_, cells) in enumerate(sitting.details.items())}
    table = pd.DataFrame({"examinee": ids, **columns})
    return list(rows_with(table, list(table.columns), typed)["examinee"])
