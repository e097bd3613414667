"""How the uploaded marks were read."""

import pandas as pd

from raterboard.intake.marks import Marks
from raterboard.sitting import ROLE_NAMES

_PREVIEW = 8


def source_table(marks: Marks) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "file": source.place,
            "rows": source.rows,
            "columns_used": ", ".join(source.used),
            "columns_not_used": ", ".join(source.unused),
        }
        for source in marks.sources
    )


def preview(marks: Marks) -> pd.DataFrame:
    rows = marks.ratings.head(_PREVIEW)
    table = rows[["row", "examinee", "item", "rater"]].astype("str")
    return table.assign(score=rows["score"], role=rows["role"].map(dict(enumerate(ROLE_NAMES))))
