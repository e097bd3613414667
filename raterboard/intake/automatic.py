"""A final mark that only stands in for a rater's, which another row or file may give."""

import numpy as np
import pandas as pd

from raterboard.core.arrays import Mask
from raterboard.core.findings import Finding
from raterboard.core.item import Role
from raterboard.core.wording import counted
from raterboard.intake.layout.rules import standing_in
from raterboard.intake.marks import Places
from raterboard.intake.tallies import Found
from raterboard.intake.values import squeezed

_ESSAY = ["examinee", "item", "attempt"]


def giving_way(rows: pd.DataFrame, places: Places) -> Mask:
    """The final marks under a column with `unless`, whose essay is marked under the one it names.

    They would otherwise replace that mark. Within one row, `unpivot` has settled this already.
    """
    used = (entry for layout in places.layouts for entry in layout.rules.items())
    rules = {text: rule for text, rule in used if rule.holds == "score"}
    chains = [standing_in(text, rules) for text, rule in rules.items() if rule.unless]
    gives_way = np.zeros(len(rows), dtype=bool)
    if not chains:
        return gives_way
    is_final = (rows["role"] == Role.FINAL) & rows["score"].notna()
    counts = rows["score"].notna() & (rows["role"] < Role.SEED) & (rows["role"] != Role.CHECK)
    essay = rows.groupby(_ESSAY, dropna=False, observed=True).ngroup().to_numpy()
    for stand_in, *ahead in chains:
        marked = essay[_are_under(rows, ahead, places) & counts]
        gives_way |= _are_under(rows, [stand_in], places) & is_final & np.isin(essay, marked)
    return np.asarray(gives_way)


def about_giving_way(rows: pd.DataFrame, places: Places) -> Found:
    text = (
        f"Set aside {counted(len(rows), 'mark')} that only stood in for another, which a "
        f"different row gives ({places.of(rows)})."
    )
    if len(rows):
        yield Finding("stand-ins-set-aside", text), rows["table"].unique().tolist()


def _are_under(rows: pd.DataFrame, headings: list[str], places: Places) -> Mask:
    found, wanted = np.zeros(len(rows), dtype=bool), set(map(squeezed, headings))
    for table, layout in enumerate(places.layouts):
        own = [n for n, text in enumerate(layout.table.body.columns) if squeezed(text) in wanted]
        if own:
            found |= ((rows["table"] == table) & rows["column"].isin(own)).to_numpy()
    return found
