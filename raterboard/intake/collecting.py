"""From laid-out tables to `Marks`."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from raterboard.core.exam import FileRules
from raterboard.core.findings import Finding, Problem, refuse
from raterboard.core.wording import counted, listed, named, numbered
from raterboard.intake import cells, limits, lookalikes
from raterboard.intake.details import put_centres_in_ids, read_details
from raterboard.intake.facts import read_facts
from raterboard.intake.layout.sheets import Layouts
from raterboard.intake.marks import Marks, Places, Tally
from raterboard.intake.spreadsheet_damage import without_damage
from raterboard.intake.unpivot import Unpivoted, unpivot
from raterboard.intake.values import read_ids, read_names


def read_marks(found: Layouts, files: FileRules, about_files: Sequence[Finding]) -> Marks:
    """Every table's ratings as one list. Faulty cells are left out, and kept as problems.

    `about_files` are the findings from opening the files, which the marks carry on.
    """
    places = Places(found.layouts)
    problems = [problem for layout in found.layouts for problem in layout.table.problems]
    if found.problems:
        refuse([*found.problems, *problems])
    everywhere = listed(layout.table.place for layout in found.layouts) or "Marks"
    remedy = "Add a file that gives the examinee, the rater and the score of each rating."
    no_scores = [Problem(everywhere, "There are no scores.", remedy)]
    parts = [unpivot(layout, files.fill_down) for layout in found.layouts]
    if not any(len(part.ratings) for part in parts):
        refuse(no_scores)
    rows, people = _stacked(p.ratings for p in parts), _stacked(p.details for p in parts)
    limits.hold_to(limits.ROWS, len(rows), "ratings", everywhere, "Split the sitting.")
    if files.ids_within_centres:
        put_centres_in_ids(rows, people, places)

    rows, people = without_damage(rows, people, places, problems)
    problems += cells.convert(rows, places)
    people["examinee"], rows["examinee"] = _examinees(people["examinee"], rows["examinee"])
    details, faults = read_details(people, rows, places)
    facts, about_facts = read_facts([part.facts for part in parts], people["examinee"], places)
    rows["item"], item_merges = read_names(_or_missing(rows["item"]))
    remedy = "Check that the item column names the essay or question, or split the sitting."
    items = len(rows["item"].cat.categories)
    limits.hold_to(limits.ITEMS, items, "items", everywhere, remedy)
    limits.hold_to(limits.ESSAYS, items * len(details), "essays", everywhere, remedy)

    scored = rows["usable"] & rows["score"].notna()
    absent = rows[rows["usable"] & rows["absent"]]
    blank = rows[rows["usable"] & ~scored & ~rows["absent"]]
    ratings = rows[scored].drop(columns=["usable", "absent"]).reset_index(drop=True)
    if ratings.empty:
        refuse(problems or no_scores)
    ratings["rater"], rater_merges = read_names(ratings["rater"])
    ratings["position"] = cells.read_positions(ratings["position"])
    date_problems = cells.add_days(ratings, files.dates, places)

    tallies = _tallies(places, parts, ratings, blank, absent)
    findings = (
        *about_files,
        *found.findings,
        *_about_tables(places, tallies),
        *_without_score(blank, absent, places),
        *lookalikes.merged("item", item_merges),
        *lookalikes.merged("rater", rater_merges),
        *lookalikes.near_misses(ratings["rater"].cat.categories[: limits.RATERS_PER_ITEM]),
        *lookalikes.alike_ids(pd.Series(details.index)),
        *about_facts,
        *(
            Finding("dates-unused", f"Some dates are not used. {p.place}: {p.cause} {p.remedy}")
            for p in date_problems
        ),
    )
    return Marks(
        places=places,
        tallies=tallies,
        ratings=ratings,
        absences=absent[["examinee", "item"]],
        details=details,
        facts=facts,
        findings=findings,
        problems=(*problems, *faults),
        date_problems=tuple(date_problems),
    )


def _stacked(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    numbered_tables = [table.assign(table=np.int32(n)) for n, table in enumerate(tables)]
    return pd.concat(numbered_tables, ignore_index=True)


def _examinees(listed: pd.Series, rated: pd.Series) -> tuple[pd.Categorical, pd.Categorical]:
    same = listed.equals(rated)  # as in the plain form
    ids = read_ids(_or_missing(listed if same else pd.concat([listed, rated])))
    return ids[: len(listed)], ids[len(ids) - len(rated) :]


def _or_missing(column: pd.Series) -> pd.Series:
    empty = column == ""
    return column.mask(empty) if empty.any() else column


def _tallies(places: Places, parts: Sequence[Unpivoted], *kinds: pd.DataFrame) -> tuple[Tally, ...]:
    ratings, blank, absent = (rows["table"].value_counts().to_dict() for rows in kinds)
    tallies = []
    for n, (layout, part) in enumerate(zip(places.layouts, parts, strict=True)):
        above = list(layout.table.title_rows)
        aside = ({"above the header": above} if above else {}) | part.set_aside
        rows = len(layout.table.body) + len(above)
        tallies.append(Tally(rows, ratings.get(n, 0), blank.get(n, 0), absent.get(n, 0), aside))
    return tuple(tallies)


def _about_tables(places: Places, tallies: Sequence[Tally]) -> Iterator[Finding]:
    unused = dict.fromkeys(text for layout in places.layouts for text in layout.holding("ignore"))
    if unused:
        yield Finding("columns-unused", f"No use is made of {named('column', unused, 12)}.")
    aside = [
        f"{layout.table.place}, "
        + listed(f"{numbered('row', rows)} ({why})" for why, rows in tally.set_aside.items())
        for layout, tally in zip(places.layouts, tallies, strict=True)
        if tally.set_aside
    ]
    if aside:
        yield Finding(
            "rows-set-aside", f"These rows are not ratings: {listed(aside, 4, 'and in')}."
        )


def _without_score(blank: pd.DataFrame, absent: pd.DataFrame, places: Places) -> Iterator[Finding]:
    kinds = (blank, "blank", "left blank"), (absent, "absent", "given as absent")
    for rows, code, words in kinds:
        if len(rows):
            text = f"{counted(len(rows), 'mark')} {words} ({places.of(rows)}): no score, and not 0."
            yield Finding(f"marks-{code}", text)
