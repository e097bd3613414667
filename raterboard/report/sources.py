"""How the uploaded marks were read."""

import pandas as pd

from raterboard.core.exam import ColumnRule
from raterboard.core.item import ROLE_NAMES
from raterboard.core.wording import listed, quoted
from raterboard.intake.layout.rules import Layout
from raterboard.intake.layout.sheets import Layouts
from raterboard.intake.marks import Marks

_PREVIEW = 10
_MOST_SENTENCES = 6
_NAMES = {"ignore": "Not used", "grade": "Awarded grade", "detail": "Details"}


def tally_table(marks: Marks) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "file": table.place,
            "rows_read": tally.rows,
            "rows_used": tally.rows - sum(map(len, tally.set_aside.values())),
            "ratings": tally.ratings,
            "blank": tally.blank,
            "absent": tally.absent,
            "rows_set_aside": ", ".join(
                f"{len(rows):,} ({why})" for why, rows in tally.set_aside.items()
            ),
        }
        for table, tally in zip(marks.places.tables, marks.tallies, strict=True)
    )


def layout_sentences(found: Layouts) -> list[str]:
    """Each way of reading a table, once, with the tables that were read so."""
    places: dict[str, list[str]] = {}
    for layout in found.layouts:
        places.setdefault(_described(layout), []).append(layout.table.place)
    alone = len(found.layouts) == 1
    sentences = [
        text if alone else f"In {listed(where, 2)}. {text}" for text, where in places.items()
    ]
    return sentences[:_MOST_SENTENCES]


def _described(layout: Layout) -> str:
    columns: dict[str, list[str]] = {}
    for heading, rule in layout.rules.items():
        columns.setdefault(_meaning(rule), []).append(heading)
    parts = [f"{meaning}: {listed(texts, 6, show=quoted)}." for meaning, texts in columns.items()]
    if layout.name_is == "raters" and layout.table.title_rater:
        parts.append("The rater is named above the header.")
    elif layout.name_is != "nothing":
        parts.append(f"Its name is the {layout.name_is.removesuffix('s')}.")
    return " ".join(parts)


def _meaning(rule: ColumnRule) -> str:
    if rule.only:
        return f"Only rows with {quoted(rule.only)}"
    if rule.holds == "role" and rule.role:
        return f"Yes on the rows of {rule.role} scores"
    if rule.holds != "score":
        return _NAMES.get(rule.holds, rule.holds.capitalize())
    each = [what for what in ("item", "rater", "examinee") if getattr(rule, what)]
    scores = f"{rule.role} score".strip().capitalize()
    return f"{scores}s, a column for each {' and '.join(each)}" if each else scores


def column_rules(found: Layouts) -> dict[str, tuple[ColumnRule, str]]:
    """Each heading's rule, with a few of its cells. Examinees' own columns come last."""
    columns: dict[str, tuple[ColumnRule, str]] = {}
    for layout in found.layouts:
        for heading, rule in list(layout.rules.items())[:100]:
            if heading not in columns:
                examples = ", ".join(cell[:12] for cell in layout.table.examples(heading))
                columns[heading] = rule, f"({examples or 'empty'})"
    return dict(sorted(columns.items(), key=lambda entry: bool(entry[1][0].examinee)))


def preview(marks: Marks) -> pd.DataFrame:
    rows = marks.ratings.head(_PREVIEW)
    table = rows[["row", "examinee", "item", "rater"]].astype("str")
    table = table.assign(score=rows["score"], role=rows["role"].map(dict(enumerate(ROLE_NAMES))))
    if (rows["position"] != "").any():
        table["position"] = rows["position"].astype("str")
    if rows["day"].notna().any():
        table["date"] = pd.to_datetime(rows["day"], unit="D").dt.strftime("%d %b %Y")
    return table
