"""A quick reading of inputs that never refuses one: enough to tell what each of them is."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from raterboard.core.answers import together
from raterboard.core.caches import cached_property
from raterboard.core.decisions import Checksum
from raterboard.core.exam import Exam
from raterboard.core.findings import InputError
from raterboard.core.sitting import Role
from raterboard.intake.dates import read_dates
from raterboard.intake.details import put_centres_in_ids
from raterboard.intake.exam_file import with_settings
from raterboard.intake.layout.rules import IDLE, Layout
from raterboard.intake.layout.sheets import lay_out
from raterboard.intake.marks import Marks, Places
from raterboard.intake.opening import Opened
from raterboard.intake.scores import read_scores
from raterboard.intake.unpivot import DETAILS, stacked_tables, unpivot
from raterboard.intake.unread import about_unread
from raterboard.intake.values import read_ids, read_numbers, read_roles, squeezed

_RATINGS = ["examinee", "item", "rater", "role", "attempt", "score", "day"]
_WIDEST = 100  # columns that are looked through for a subject or a year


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
        return ids[~ids.isin(_in_use(seeds))]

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
    fresh = [glance for file in new for glance in _read(file, layouts, exam)]
    if marks is None:
        return fresh, [glance for file in present for glance in _read(file, layouts, exam)]
    return fresh, [glance for file in present for glance in _already_read(file, marks, exam)]


def _own(file: Opened, layouts: Sequence[Layout]) -> dict[int, Layout]:
    grids = [table.grid for table in file.tables]
    return {n: layout for n, layout in enumerate(layouts) if layout.table.grid in grids}


def _read(
    file: Opened, layouts: Sequence[Layout], exam: Exam, ratings: pd.DataFrame | None = None
) -> Iterator[Glance]:
    own = list(_own(file, layouts).values())
    if not own:
        return
    parts = [unpivot(layout, exam.files.fill_down) for layout in own]
    rows = stacked_tables(part.ratings for part in parts)
    people = stacked_tables(part.details for part in parts)
    if exam.files.ids_within_centres:
        put_centres_in_ids(rows, people, Places(own))
    listed = people[["attempt"]].assign(
        examinee=read_ids(people["examinee"]), objective=read_numbers(people["objective"])[0]
    )
    yield Glance(
        name=file.checksums[0].name if len(file.checksums) == 1 else own[0].table.place,
        inputs=file.checksums,
        ratings=_typed(rows, exam, Places(own)) if ratings is None else ratings,
        people=listed,
        facts=pd.concat([part.facts for part in parts], ignore_index=True).fillna(""),
        gives=frozenset(what for what in DETAILS for layout in own if layout.holding(what)),
        idle=_idle(own),
        titles=_titles(own),
    )


def _already_read(file: Opened, marks: Marks, exam: Exam) -> Iterator[Glance]:
    own = marks.ratings["table"].isin(list(_own(file, marks.places.layouts)))
    yield from _read(file, marks.places.layouts, exam, marks.ratings.loc[own, _RATINGS])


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
    rows = rows[rows["score"].notna() & (rows["role"] >= 0) & (rows["examinee"] != "")]
    days = read_dates(rows["date"], exam.files.dates).days if (rows["date"] != "").any() else np.nan
    names = {what: read_ids(rows[what]) for what in ("examinee", "item", "rater")}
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
