"""From laid-out tables, and a saved review's typed ones, to `Marks`."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import pandas as pd

from raterboard.core.exam import Exam
from raterboard.core.findings import Finding, Problem, refuse
from raterboard.core.wording import listed
from raterboard.intake import cells, corrections, limits, lookalikes
from raterboard.intake.attempt_order import add_turns, name_several
from raterboard.intake.converting import convert
from raterboard.intake.details import read_details
from raterboard.intake.facts import read_facts
from raterboard.intake.joining import Typed, joined
from raterboard.intake.layout.sheets import Layouts
from raterboard.intake.marks import Marks, Places
from raterboard.intake.opening import Opened
from raterboard.intake.record import Correction
from raterboard.intake.repeats import repeats_a_standard
from raterboard.intake.sources import Sources, found_together
from raterboard.intake.strays import without_strays
from raterboard.intake.tallies import about_codes, about_tables, tallies_of
from raterboard.intake.unpivot import unpivot
from raterboard.intake.values import read_ids, read_names


def read_marks(found: Layouts, exam: Exam, opened: Sequence[Opened]) -> Marks:
    """Every table's ratings as one list. Faulty cells are left out, and kept as problems.

    The marks carry on the findings from opening the files, and the record of each.
    """
    places, sources = Places(found.layouts, found.saved), Sources(opened)
    problems = [problem for table in places.tables for problem in table.problems]
    if found.problems:
        refuse([*found.problems, *problems])
    everywhere = listed(table.place for table in places.tables) or "Marks"
    remedy = "Add a file that gives the examinee, the rater and the score of each rating."
    no_scores = [Problem(everywhere, "There are no scores.", remedy)]
    parts = [unpivot(layout, exam.files.fill_down) for layout in found.layouts]
    count = sum(len(part.ratings) for part in parts)
    count += sum(len(table.body) for table in found.saved if table.has_ratings)
    if not count:
        refuse(no_scores)
    limits.hold_to(limits.ROWS, count, "ratings", everywhere, "Split the sitting.")

    changes = [change for file in opened for change in file.record.corrections]
    typed, notes = _from_review(places, sources, changes)
    source_of = [sources.of(layout.table.grid)[0] for layout in found.layouts]
    about_objective: list[tuple[Finding, Collection[int]]] = []
    if parts:
        files = convert(parts, source_of, changes, exam, places)
        typed.append(files.rows)
        notes += files.notes
        problems += files.problems
        about_objective += about_codes(files.coded_objective, "objective score", exam, places)
    whole = joined(typed)
    rows, people = sources.in_order(whole.ratings), whole.people

    rows["item"], item_merges = read_names(rows["item"], places.settled(rows))
    rows = without_strays(rows, people, places, problems)
    if name_several(rows, people):
        problems += add_turns(rows, people, exam, places)
    details, clashes = read_details(people, rows, places)
    facts, about_facts = read_facts(whole.facts, people["examinee"])
    remedy = "Check that the item column names the essay or question, or split the sitting."
    items = len(rows["item"].cat.categories)
    limits.hold_to(limits.ITEMS, items, "items", everywhere, remedy)
    limits.hold_to(limits.ESSAYS, items * len(details), "essays", everywhere, remedy)

    scored = rows["usable"] & rows["score"].notna()
    unscored = rows[rows["usable"] & ~scored]
    absent, blank = unscored[unscored["absent"]], unscored[~unscored["absent"]]
    gaps = unscored[~unscored["coded"]]
    scored &= ~repeats_a_standard(rows, places)
    ratings = rows[scored].drop(columns=["usable", "absent", "coded"]).reset_index(drop=True)
    if ratings.empty:
        refuse(problems or no_scores)
    ratings["rater"], rater_merges = read_names(ratings["rater"], places.settled(ratings))
    ratings["position"] = read_ids(ratings["position"])
    date_problems = cells.add_days(ratings, exam.files.dates, places)

    tallies = tallies_of(places, parts, changes, ratings, blank, absent)
    about = [
        *about_tables(places, tallies, found.derived),
        *about_codes(blank[blank["coded"]], "mark", exam, places),
        *about_objective,
    ]
    merged = *lookalikes.merged("item", item_merges), *lookalikes.merged("rater", rater_merges)
    found_in = found_together(
        [
            *sources.findings(),
            *(
                (Finding("corrected", corrections.described(c)), sources.of(c.grid))
                for c in changes
            ),
            *((finding, source_of) for finding in found.findings),
            *((finding, [source_of[n] for n in tables]) for finding, tables in about),
            *((finding, source_of) for finding in merged),
        ]
    )
    return Marks(
        places=places,
        sources=sources.all,
        tallies=tallies,
        ratings=ratings,
        gaps=gaps[["table", "row", "source", "examinee", "item", "role", "absent"]],
        item_sources=rows[["item", "source"]].dropna().drop_duplicates(),
        people=people,
        people_facts=whole.facts,
        details=details,
        facts=facts,
        findings=(*found_in, *_found_each_time(ratings, details, about_facts, date_problems)),
        found_in=found_in,
        problems=(*problems, *clashes),
        date_problems=tuple(date_problems),
        notes=pd.concat([*sources.notes(), *notes], ignore_index=True),
        saved_with=next(filter(None, (file.saved_with for file in opened)), None),
        outdone=sources.outdone(),
    )


def _from_review(
    places: Places, sources: Sources, changes: Sequence[Correction]
) -> tuple[list[Typed], list[pd.DataFrame]]:
    """Its tables without the rows that the user set aside, and the notes on any corrections."""
    typed, notes = [], []
    for number, table in enumerate(places.saved_tables, start=len(places.layouts)):
        own = sources.rows(table, number)
        ratings, people, written = corrections.set_rows_aside(
            own.ratings, own.people, changes, places
        )
        typed.append(replace(own, ratings=ratings, people=people))
        notes += written
    return typed, notes


def _found_each_time(
    ratings: pd.DataFrame,
    details: pd.DataFrame,
    about_facts: Sequence[Finding],
    date_problems: Sequence[Problem],
) -> Iterator[Finding]:
    """A review's own tables give these again, so they need not be saved."""
    yield from lookalikes.near_misses(ratings["rater"].cat.categories[: limits.RATERS_PER_ITEM])
    yield from lookalikes.alike_ids(pd.Series(details.index))
    yield from about_facts
    for p in date_problems:
        yield Finding("dates-unused", f"Some dates are not used. {p.place}: {p.cause} {p.remedy}")
