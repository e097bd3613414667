"""A quick reading of inputs that never refuses one: enough to tell what each of them is."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from raterboard.core.answers import together
from raterboard.core.caches import cached_property
from raterboard.core.decisions import Checksum
from raterboard.core.exam import Exam
from raterboard.core.findings import InputError
from raterboard.core.item import Role
from raterboard.intake.centres import Centres
from raterboard.intake.converting import read_examinees
from raterboard.intake.dates import read_dates
from raterboard.intake.exam_file import with_settings
from raterboard.intake.facts import stacked_facts
from raterboard.intake.joining import Typed, joined, saved_rows
from raterboard.intake.layout.rules import IDLE, Layout
from raterboard.intake.layout.sheets import lay_out
from raterboard.intake.marks import Marks, Places
from raterboard.intake.opening import Opened
from raterboard.intake.record import Source
from raterboard.intake.saved import SavedTable, is_given
from raterboard.intake.scores import read_scores
from raterboard.intake.unpivot import DETAILS, stacked_tables, unpivot
from raterboard.intake.unread import about_unread
from raterboard.intake.values import is_among, read_ids, read_numbers, read_roles, squeezed

_RATINGS = ["examinee", "item", "rater", "role", "attempt", "score", "day"]
_WIDEST = 100  # columns that are looked through for a subject or a year
_LOOKED_AT = 2_000  # rows


@dataclass(frozen=True, eq=False)
class Glance:
    """What one input holds. Several `inputs` are those of a review that cannot tell them apart."""

    name: str
    inputs: tuple[Checksum, ...]
    ratings: pd.DataFrame  # examinee, item, rater, role, attempt, score and day
    people: pd.DataFrame  # examinee, attempt and objective, for each row that names one
    facts: pd.DataFrame  # the columns of details, with the same rows
    gives: frozenset[str]  # which of objective, centre, grade and deduction
    idle: Mapping[str, pd.Series]  # the first cells of the columns that change no grade
    titles: tuple[str, ...]  # the lines above its headers

    @cached_property
    def examinees(self) -> pd.Series:
        """Each id once. Seed scripts are left out, as any exam may have a SEED01."""
        seeds = self.ratings["examinee"][self.ratings["role"] >= Role.SEED]
        ids = _in_use(self.people["examinee"])
        return ids[~is_among(ids, _in_use(seeds))]

    def names(self, what: str) -> set[str]:
        """Its raters or items, as they are compared."""
        return set(map(squeezed, _in_use(self.ratings[what]))) - {""}


def _in_use(column: pd.Series) -> pd.Series:
    codes, names = column.cat.codes.to_numpy(), column.cat.categories
    used = np.bincount(codes[codes >= 0], minlength=len(names)) > 0
    return pd.Series(names[used & (names != "")], dtype="str")


def glances(
    new: Sequence[Opened], present: Sequence[Opened], exam: Exam, marks: Marks | None
) -> tuple[list[Glance], list[Glance]]:
    """Those of the new inputs and of the present ones, which `marks` has read unless it is None."""
    # How a file is laid out depends on the others, as with a file for each rater.
    tables = dict.fromkeys(table for file in (*present, *new) for table in file.tables)
    layouts = lay_out(list(tables), exam).layouts
    centres = Centres(exam.files.ids_within_centres, list(tables))

    def of(files: Sequence[Opened], read: Marks | None) -> list[Glance]:
        found: list[Glance] = []
        for file in files:
            if file.saved_with:
                found += _of_review(file)
            elif read and file.checksums and file.checksums in read.sources:
                found.append(_already_read(file, read))
            elif own := _own(file, layouts):
                found.append(_read(file, own, exam, centres, marks))
        return found

    return of(new, None), of(present, marks)


def _own(file: Opened, layouts: Sequence[Layout]) -> list[Layout]:
    grids = [table.grid for table in file.tables]
    return [layout for layout in layouts if layout.table.grid in grids]


def _read(
    file: Opened, layouts: Sequence[Layout], exam: Exam, centres: Centres, present: Marks | None
) -> Glance:
    parts = [unpivot(layout, exam.files.fill_down) for layout in layouts]
    rows = stacked_tables(part.ratings for part in parts)
    people = stacked_tables(part.details for part in parts)
    centres.put_in_ids(rows, people, [present.details] if present else [])
    people["examinee"], rows["examinee"] = read_examinees(people["examinee"], rows["examinee"])
    people["objective"] = read_numbers(people["objective"])[0]
    facts = stacked_facts([part.facts for part in parts])
    typed = Typed(_typed(rows, exam, Places(layouts)), people, facts)
    return _glance(file.checksums, file.tables[0].place, typed, layouts)


def _already_read(file: Opened, marks: Marks) -> Glance:
    whole = Typed(marks.ratings, marks.people, marks.people_facts)
    own = _from_source(whole, marks.sources.index(file.checksums))
    return _glance(file.checksums, "", own, _own(file, marks.places.layouts))


def _of_review(file: Opened) -> Iterator[Glance]:
    """One for each source, with its marks that give way to another source's."""
    tables = [table for table in file.tables if isinstance(table, SavedTable)]
    tables += [SavedTable.of(rows, "") for rows in file.record.outdone]
    whole = joined([saved_rows(table, number) for number, table in enumerate(tables)])
    whole = replace(whole, ratings=whole.ratings[whole.ratings["score"].notna()])
    for number, source in enumerate(file.sources):
        yield _glance(source, tables[0].place, _from_source(whole, number), ())


def _from_source(whole: Typed, source: int) -> Typed:
    listed = (whole.people["source"] == source).to_numpy()
    facts = whole.facts[listed]
    ratings = whole.ratings.loc[whole.ratings["source"] == source, _RATINGS]
    return Typed(ratings, whole.people[listed], facts.loc[:, (facts != "").any()])


def _glance(inputs: Source, place: str, rows: Typed, layouts: Sequence[Layout]) -> Glance:
    details = {str(heading): cells.head(_LOOKED_AT) for heading, cells in rows.facts.items()}
    return Glance(
        name=inputs[0].name if len(inputs) == 1 else place,
        inputs=inputs,
        ratings=rows.ratings,
        people=rows.people[["examinee", "attempt", "objective"]],
        facts=rows.facts,
        gives=frozenset(what for what in DETAILS if is_given(rows.people[what]).any()),
        idle=_idle(layouts) if layouts else details,
        titles=_titles(layouts),
    )


def _typed(rows: pd.DataFrame, exam: Exam, places: Places) -> pd.DataFrame:
    """The ratings that can be read, with letters and the like under their likely answers."""
    read = read_scores(rows["score"], exam)
    likely = [each.likely for each in about_unread(rows, read, exam, places)]
    if any(likely):
        try:
            supposed = with_settings(exam, together(each.settings for each in likely if each))
            read = read_scores(rows["score"], supposed)
        except InputError:  # the answers contradict each other
            pass
    rows = rows.assign(score=read.values, role=read_roles(rows["role"]))
    rows = rows[rows["score"].notna() & (rows["role"] >= 0) & rows["examinee"].notna()]
    days = read_dates(rows["date"], exam.files.dates).days if (rows["date"] != "").any() else np.nan
    names = {what: read_ids(rows[what]) for what in ("item", "rater")}
    return rows.assign(**names, day=days)[_RATINGS]


def _idle(layouts: Sequence[Layout]) -> dict[str, pd.Series]:
    return {
        heading: layout.table.sample.body[heading]
        for layout in layouts
        for heading, rule in list(layout.rules.items())[:_WIDEST]
        if rule.holds in IDLE
    }


def _titles(layouts: Sequence[Layout]) -> tuple[str, ...]:
    lines = []
    for table in (layout.table for layout in layouts):
        above = table.grid.cells.loc[list(table.title_rows)].iloc[:, :_WIDEST]
        lines += [re.sub(r"\s+", " ", " ".join(cells)).strip() for cells in above.to_numpy()]
    return tuple(dict.fromkeys(lines))
