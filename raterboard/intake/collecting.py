"""From laid-out tables to `Marks`."""

from collections.abc import Collection, Iterator, Sequence

import pandas as pd

from raterboard.core.exam import Exam
from raterboard.core.findings import Finding, Problem, refuse
from raterboard.core.wording import counted, listed, named, numbered, quoted
from raterboard.intake import cells, corrections, limits, lookalikes
from raterboard.intake.attempt_order import add_turns, name_several
from raterboard.intake.attempts import of_any_attempt
from raterboard.intake.details import put_centres_in_ids, read_details
from raterboard.intake.facts import read_facts
from raterboard.intake.layout.sheets import Layouts
from raterboard.intake.marks import Marks, Places, Tally
from raterboard.intake.opening import Opened
from raterboard.intake.record import Correction
from raterboard.intake.spreadsheet_damage import without_damage
from raterboard.intake.unpivot import Unpivoted, stacked_tables, unpivot
from raterboard.intake.values import read_ids, read_names

_BY_THE_USER = "by hand"  # such a row has a finding of its own


def read_marks(found: Layouts, exam: Exam, opened: Sequence[Opened]) -> Marks:
    """Every table's ratings as one list. Faulty cells are left out, and kept as problems.

    The marks carry on the findings from opening the files, and the record of each.
    """
    places, files = Places(found.layouts), exam.files
    problems = [problem for layout in found.layouts for problem in layout.table.problems]
    if found.problems:
        refuse([*found.problems, *problems])
    everywhere = listed(layout.table.place for layout in found.layouts) or "Marks"
    remedy = "Add a file that gives the examinee, the rater and the score of each rating."
    no_scores = [Problem(everywhere, "There are no scores.", remedy)]
    parts = [unpivot(layout, files.fill_down) for layout in found.layouts]
    if not any(len(part.ratings) for part in parts):
        refuse(no_scores)
    rows, people = (
        stacked_tables(p.ratings for p in parts),
        stacked_tables(p.details for p in parts),
    )
    limits.hold_to(limits.ROWS, len(rows), "ratings", everywhere, "Split the sitting.")
    if files.ids_within_centres:
        put_centres_in_ids(rows, people, places)
    changes = [change for file in opened for change in file.record.corrections]
    rows, people, notes = corrections.set_rows_aside(rows, people, changes, places)

    rows, people = without_damage(rows, people, places, problems)
    problems += cells.convert(rows, exam, places)
    coded_objective = cells.drop_objective_codes(people, exam, places)
    people["examinee"], rows["examinee"] = _examinees(people["examinee"], rows["examinee"])
    has_attempts = name_several(rows, people)
    if has_attempts:
        problems += add_turns(rows, people, exam, places)
    # Until it is known which attempt counts, the details are those of any.
    details, faults = read_details(of_any_attempt(people) if has_attempts else people, rows, places)
    facts, about_facts = read_facts([part.facts for part in parts], people["examinee"], places)
    rows["item"], item_merges = read_names(_or_missing(rows["item"]))
    remedy = "Check that the item column names the essay or question, or split the sitting."
    items = len(rows["item"].cat.categories)
    limits.hold_to(limits.ITEMS, items, "items", everywhere, remedy)
    limits.hold_to(limits.ESSAYS, items * len(details), "essays", everywhere, remedy)

    scored = rows["usable"] & rows["score"].notna()
    unscored = rows[rows["usable"] & ~scored]
    absent, blank = unscored[unscored["absent"]], unscored[~unscored["absent"]]
    gaps = unscored[~unscored["coded"]]
    ratings = rows[scored].drop(columns=["usable", "absent", "coded"]).reset_index(drop=True)
    if ratings.empty:
        refuse(problems or no_scores)
    ratings["rater"], rater_merges = read_names(ratings["rater"])
    ratings["position"] = cells.read_positions(ratings["position"])
    date_problems = cells.add_days(ratings, files.dates, places)

    tallies = _tallies(places, parts, changes, ratings, blank, absent)
    findings = (
        *(finding for file in opened for finding in file.findings),
        *(Finding("corrected", corrections.described(change)) for change in changes),
        *found.findings,
        *_about_tables(places, tallies, found.derived),
        *_about_codes(blank[blank["coded"]], coded_objective, exam, places),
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
        gaps=gaps[["table", "row", "examinee", "item", "role", "absent"]],
        details=details,
        facts=facts,
        findings=findings,
        problems=(*problems, *([] if has_attempts else faults)),
        date_problems=tuple(date_problems),
        notes=pd.concat([*(file.record.notes for file in opened), *notes], ignore_index=True),
        saved_with=next(filter(None, (file.saved_with for file in opened)), None),
        people=people if has_attempts else None,
    )


def _examinees(listed: pd.Series, rated: pd.Series) -> tuple[pd.Categorical, pd.Categorical]:
    same = listed.equals(rated)  # as in the plain form
    ids = read_ids(_or_missing(listed if same else pd.concat([listed, rated])))
    return ids[: len(listed)], ids[len(ids) - len(rated) :]


def _or_missing(column: pd.Series) -> pd.Series:
    empty = column == ""
    return column.mask(empty) if empty.any() else column


def _tallies(
    places: Places, parts: Sequence[Unpivoted], changes: Sequence[Correction], *kinds: pd.DataFrame
) -> tuple[Tally, ...]:
    ratings, blank, absent = (rows["table"].value_counts().to_dict() for rows in kinds)
    tallies = []
    for n, (layout, part) in enumerate(zip(places.layouts, parts, strict=True)):
        above = list(layout.table.title_rows)
        aside = ({"above the header": above} if above else {}) | part.set_aside
        own = [c.row for c in changes if c.sets_aside and c.grid is layout.table.grid]
        aside |= {_BY_THE_USER: own} if own else {}
        rows = len(layout.table.body) + len(above) + len(layout.table.other_sittings)
        tallies.append(Tally(rows, ratings.get(n, 0), blank.get(n, 0), absent.get(n, 0), aside))
    return tuple(tallies)


def _about_tables(
    places: Places, tallies: Sequence[Tally], derived: Collection[str]
) -> Iterator[Finding]:
    ignored = (text for layout in places.layouts for text in layout.holding("ignore"))
    unused = dict.fromkeys(text for text in ignored if text not in derived)
    if unused:
        yield Finding("columns-unused", f"No use is made of {named('column', unused, 12)}.")
    aside = [
        f"{layout.table.place}, "
        + listed(
            f"{numbered('row', rows)} ({why})"
            for why, rows in tally.set_aside.items()
            if why != _BY_THE_USER
        )
        for layout, tally in zip(places.layouts, tallies, strict=True)
        if tally.set_aside.keys() - {_BY_THE_USER}
    ]
    if aside:
        yield Finding(
            "rows-set-aside", f"These rows are not ratings: {listed(aside, 4, 'and in')}."
        )


def _about_codes(
    marks: pd.DataFrame, objective: pd.DataFrame, exam: Exam, places: Places
) -> Iterator[Finding]:
    codes = listed(exam.missing_codes, last="or", show=quoted)
    for rows, noun in (marks, "mark"), (objective, "objective score"):
        if len(rows):
            text = (
                f"Left out {counted(len(rows), noun)} given as {codes} ({places.of(rows)}), which "
                "the settings say is a code for a missing one."
            )
            yield Finding("missing-codes", text)
