"""Blind worksheets: one for each rater, with no earlier mark and no order of risk."""

import io

import pandas as pd

from raterboard.core.sitting import Sitting
from raterboard.export.names import file_name
from raterboard.export.sheets import new_book

_COLUMNS = ["examinee", "item", "rater", "role"]
_BETWEEN = {"validate": "decimal", "criteria": "between"}
_GUIDE = "Type your score for each script in the last column. Leave the other columns as they are."


def worksheets(plan: pd.DataFrame, sitting: Sitting | None = None) -> dict[str, bytes]:
    """An .xlsx file for each rater of the plan, by file name.

    The plan has a row for each mark wanted: examinee, item, rater and role. With a sitting, a score
    must lie on its item's scale. Filled in and uploaded, a worksheet is a file of marks.
    """
    scales = {item.name: (item.low, item.high) for item in sitting.items} if sitting else {}
    files = {}
    for rater, rows in plan[_COLUMNS].groupby("rater"):
        # The criteria of one script stand together; otherwise a rater does one item at a time.
        by_script = rows["examinee"].duplicated().any()
        rows = rows.sort_values("examinee" if by_script else ["item", "examinee"], kind="stable")
        # A later round's worksheet must not take the name, and so the place, of an earlier one.
        name = file_name("worksheet", str(rater), ".xlsx", content=rows.to_csv(index=False))
        files[name] = _worksheet(rows.reset_index(drop=True), scales)
    return files


def _worksheet(rows: pd.DataFrame, scales: dict[str, tuple[float, float]]) -> bytes:
    out = io.BytesIO()
    with new_book(out) as book:
        sheet, text = book.sheet("Marks"), book.format(num_format="@")
        sheet.write(0, 0, _GUIDE, book.format(italic=True))
        for column, heading in enumerate([*_COLUMNS, "score"]):
            sheet.write(2, column, heading, book.format(bold=True, bottom=1))
        for column, (_, cells) in enumerate(rows.items()):
            sheet.write_column(3, column, cells.tolist(), text)
        sheet.set_column(0, len(_COLUMNS), 20)
        sheet.freeze_panes(3, 0)
        scale = rows["item"].astype(object).map(scales.get)
        for _, own in scale.groupby((scale != scale.shift()).cumsum()):
            if own.notna().all():
                low, high = map(str, own.iloc[0])
                rule = _BETWEEN | {"minimum": low, "maximum": high}
                sheet.data_validation(3 + own.index[0], 4, 3 + own.index[-1], 4, rule)
    return out.getvalue()
