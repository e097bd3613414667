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


def examinees_like(sitting: Sitting, typed: str) -> list[str]:
    """The id as typed; or else in another case; or else all whose id or details hold the words."""
    typed, ids = typed.strip(), sitting.examinees
    if not typed or typed in ids:
        return [typed] if typed else []
    if len(same := ids[ids.str.lower() == typed.lower()]):
        return list(same)
    columns = {str(n): cells.array for n, (_, cells) in enumerate(sitting.details.items())}
    table = pd.DataFrame({"examinee": ids, **columns})
    return list(rows_with(table, list(table.columns), typed)["examinee"])
