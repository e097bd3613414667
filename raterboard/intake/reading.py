"""From files or data frames in the plain form to `Marks`."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from raterboard.findings import Finding, InputError, Problem, refuse
from raterboard.intake import limits
from raterboard.intake.columns import KNOWN, PER_EXAMINEE, Table, header_row, table_in
from raterboard.intake.files import File, Grid, frame_grid, grids_of
from raterboard.intake.marks import SHOWN, Marks, Places, Source
from raterboard.intake.values import read_ids, read_names, read_numbers
from raterboard.sitting import ROLE_NAMES
from raterboard.wording import counted, listed, named, number, quoted

DEFAULT_ITEM = "essay"


def read_marks(inputs: Sequence[File | pd.DataFrame]) -> Marks:
    tables, findings = _tables(inputs)
    places = Places([table.place for table in tables])
    rows = pd.concat([_filled(table, index) for index, table in enumerate(tables)])
    rows = rows.reset_index(drop=True)
    refuse(_convert(rows, places))

    everywhere = listed(places.tables)
    if rows["score"].isna().all():
        remedy = "Add a file with a row for each rating, under examinee, rater and score."
        raise InputError(Problem(everywhere, "There are no scores.", remedy))
    rows["examinee"] = read_ids(rows["examinee"])
    ratings = rows[rows["is_rating"] & (rows["item"] != "")].copy()
    ratings["item"], item_merges = read_names(ratings["item"])
    remedy = "Check that the item column names the essay or question, or split the sitting."
    items, examinees = (len(ratings[name].cat.categories) for name in ("item", "examinee"))
    limits.hold_to(limits.ITEMS, items, "items", everywhere, remedy)
    limits.hold_to(limits.ESSAYS, items * examinees, "essays", everywhere, remedy)
    ratings = ratings[ratings["score"].notna()].drop(columns=["is_rating", *PER_EXAMINEE])
    ratings["rater"], rater_merges = read_names(ratings["rater"])

    findings += _merged("item", item_merges) + _merged("rater", rater_merges)
    findings += _without_score(rows[rows["is_rating"] & rows["score"].isna()], places)
    findings += _alike(pd.Series(rows["examinee"].cat.categories))
    sources = tuple(map(Source.of, tables))
    return Marks(sources, ratings.reset_index(drop=True), _details(rows, places), tuple(findings))


def _tables(inputs: Sequence[File | pd.DataFrame]) -> tuple[list[Table], list[Finding]]:
    if not inputs:
        raise InputError(Problem("Marks", "No file was given.", "Give at least one."))
    tables: list[Table] = []
    findings: list[Finding] = []
    problems: list[Problem] = []
    for count, source in enumerate(inputs, start=1):
        try:
            if isinstance(source, File):
                grids = grids_of(source)
            else:
                grids = [frame_grid(source, f"Data frame {count}")]
            with_marks = [g for g in grids if not g.hidden and header_row(g) is not None]
            # With no such sheet, the first one yields the message about missing columns.
            chosen = with_marks or grids[:1]
            tables += map(table_in, chosen)
            findings += [
                Finding("sheet-skipped", f"{grid.place} was not read, as {_why_skipped(grid)}.")
                for grid in grids
                if len(grid.cells) and all(grid is not other for other in chosen)
            ]
        except InputError as error:
            problems += error.problems
    refuse(problems)
    findings += [
        Finding("columns-unused", f"{table.place}: no use is made of {named('column', unused)}.")
        for table in tables
        if (unused := table.unused)
    ]
    return tables, findings


def _why_skipped(grid: Grid) -> str:
    return "it is hidden" if grid.hidden else "it has no column named examinee, rater or score"


def _filled(table: Table, index: int) -> pd.DataFrame:
    """The table's rows with every known column, and with their place."""
    rows = table.rows
    defaults = {name: "" for name in KNOWN if name not in rows}
    if "item" not in rows:
        defaults["item"] = DEFAULT_ITEM
    return rows.assign(
        **defaults,
        table=index,
        row=rows.index,
        is_rating=table.has_ratings,
        role_given="role" in rows and bool((rows["role"] != "").any()),
    )


def _convert(rows: pd.DataFrame, places: Places) -> list[Problem]:
    """Turn the score, objective and role columns into numbers, and report every faulty cell."""
    problems = []
    for column in ("score", "objective"):
        values, unreadable = read_numbers(rows[column])
        remedy = "Type a number such as 6.5; where there is no mark, leave it empty or type absent."
        problems += places.faults(rows[unreadable], column, '"{}" is not a usable number.', remedy)
        rows[column] = values

    rows["centre"] = rows["centre"].mask(rows["centre"] == "")

    role = rows["role"].str.lower().replace("", ROLE_NAMES[0])
    codes = pd.Index(ROLE_NAMES).get_indexer(pd.Index(role))
    remedy = f"Use {listed(ROLE_NAMES, last='or')}."
    problems += places.faults(rows[codes < 0], "role", '"{}" is not a supported role.', remedy)
    rows["role"] = codes

    for column in ("examinee", "item", "rater"):
        needed = rows["score"].notna() | (column == "examinee")
        empty = rows[needed & (rows[column] == "")]
        remedy = f"Name the {column} on every row, or delete the row if it is not a rating."
        problems += places.faults(empty, column, "The cell is empty.", remedy)
        broken = rows[rows[column].str.contains(r"[\x00-\x1f]")]
        cause = "The cell holds a line break or another control character."
        remedy = "Remove it, and look for a stray quotation mark."
        problems += places.faults(broken, column, cause, remedy)
    return problems


def _details(rows: pd.DataFrame, places: Places) -> pd.DataFrame:
    """One row for each examinee, with whichever per-examinee columns have values."""
    details = pd.DataFrame(index=rows["examinee"].cat.categories)
    for column in PER_EXAMINEE:
        given = rows[rows[column].notna()].drop_duplicates(["examinee", column])
        clashing = given["examinee"][given.duplicated("examinee")].drop_duplicates()
        refuse(
            Problem(
                f"{places.of(clash)}, column {column}",
                f"Examinee {quoted(examinee)} has more than one value: "
                f"{listed(map(number if column == 'objective' else quoted, clash[column]))}.",
                "Give each examinee the same one on every row, or give it once.",
            )
            for examinee in clashing.head(SHOWN)
            for clash in [given[given["examinee"] == examinee]]
        )
        if len(given):
            by_code = given[column].set_axis(given["examinee"].cat.codes)
            details[column] = by_code.reindex(np.arange(len(details))).to_numpy()
    return details


def _merged(noun: str, merges: dict[str, str]) -> list[Finding]:
    if not merges:
        return []
    pairs = listed(f'"{variant}" as {quoted(name)}' for variant, name in merges.items())
    text = f"Names that differ only in case or spacing were read as one {noun}: {pairs}."
    return [Finding(f"{noun}-names-merged", text)]


def _without_score(rows: pd.DataFrame, places: Places) -> list[Finding]:
    if rows.empty:
        return []
    text = (
        f"Set aside {counted(len(rows), 'row')} with a blank or absent score "
        f"({places.of(rows)}). Blank and absent are not 0."
    )
    return [Finding("no-score", text)]


def _alike(examinees: pd.Series) -> list[Finding]:
    """Ids that a spreadsheet or a typist may have made out of one id."""
    key = examinees.str.lower().str.lstrip("0")
    alike = examinees[key.duplicated(keep=False)]
    if alike.empty:
        return []
    first = alike[key[alike.index] == key[alike.index[0]]]
    text = (
        f"{counted(len(alike), 'examinee id')} differ from another only in case or leading zeros, "
        f"such as {listed(map(quoted, first))}. They are treated as different people."
    )
    return [Finding("ids-alike", text)]
