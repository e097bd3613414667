"""What became of each table's rows and columns, and the findings that say so."""

from collections.abc import Collection, Iterator, Sequence

import pandas as pd

from raterboard.core.exam import Exam
from raterboard.core.findings import Finding
from raterboard.core.wording import counted, listed, named, numbered, quoted
from raterboard.intake.marks import Places, Tally
from raterboard.intake.record import Correction
from raterboard.intake.unpivot import Unpivoted

_BY_THE_USER = "by hand"  # such a row has a finding of its own

Found = Iterator[tuple[Finding, Collection[int]]]  # each with the tables that it is about


def tallies_of(
    places: Places,
    parts: Sequence[Unpivoted],
    changes: Sequence[Correction],
    ratings: pd.DataFrame,
    blank: pd.DataFrame,
    absent: pd.DataFrame,
) -> tuple[Tally, ...]:
    """One for each table. The three frames hold the rows of each kind, from all the tables."""
    by_table = [rows["table"].value_counts().to_dict() for rows in (ratings, blank, absent)]
    tallies = []
    for n, table in enumerate(places.tables):
        above = list(table.title_rows)
        aside = {"above the header": above} if above else {}
        aside |= parts[n].set_aside if n < len(parts) else {}
        own = [c.row for c in changes if c.sets_aside and c.grid is table.grid]
        aside |= {_BY_THE_USER: own} if own else {}
        rows = len(table.body) + len(above) + len(table.other_sittings)
        rated, left_blank, away = (counts.get(n, 0) for counts in by_table)
        tallies.append(Tally(rows, rated, left_blank, away, aside))
    return tuple(tallies)


def about_tables(places: Places, tallies: Sequence[Tally], derived: Collection[str]) -> Found:
    unused = [
        (n, text)
        for n, layout in enumerate(places.layouts)
        for text in layout.holding("ignore")
        if text not in derived
    ]
    if unused:
        columns = named("column", dict.fromkeys(text for _, text in unused), 12)
        yield Finding("columns-unused", f"No use is made of {columns}."), {n for n, _ in unused}
    aside = {
        n: f"{places.tables[n].place}, "
        + listed(
            f"{numbered('row', rows)} ({why})"
            for why, rows in tally.set_aside.items()
            if why != _BY_THE_USER
        )
        for n, tally in enumerate(tallies)
        if tally.set_aside.keys() - {_BY_THE_USER}
    }
    if aside:
        text = f"These rows are not ratings: {listed(aside.values(), 4, 'and in')}."
        yield Finding("rows-set-aside", text), aside.keys()


def about_codes(rows: pd.DataFrame, noun: str, exam: Exam, places: Places) -> Found:
    if len(rows):
        codes = listed(exam.missing_codes, last="or", show=quoted)
        text = (
            f"Left out {counted(len(rows), noun)} given as {codes} ({places.of(rows)}), which "
            "the settings say is a code for a missing one."
        )
        yield Finding("missing-codes", text), rows["table"].unique().tolist()
