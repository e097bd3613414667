"""How each column and sheet was read, and the form that corrects it."""

from dataclasses import asdict, replace
from typing import Any, get_args

import streamlit as st

from raterboard.core.exam import ColumnRule, FileRules, Holds
from raterboard.core.item import ROLE_NAMES
from raterboard.dashboard import widgets
from raterboard.dashboard.fields import Fields
from raterboard.dashboard.hosting.seat import Seat
from raterboard.dashboard.views import worked
from raterboard.intake.exam_file import with_settings
from raterboard.intake.layout.draft import sheet_address
from raterboard.intake.layout.sheets import Layouts
from raterboard.proposal import Reading
from raterboard.report import sources

_MOST_COLUMNS = 40
_WIDTHS = [3, 2.4, 1.6, 1.6, 1.8, 1.6]
_HOLDS = (
    {"ignore": "Nothing that is needed"}
    | {holds: holds.capitalize() for holds in get_args(Holds) if holds != "ignore"}
    | {"objective": "Objective score", "grade": "Awarded grade"}
    | {"attempt": "Attempt, such as a resit", "deduction": "Deduction from the total"}
    | {"detail": "Detail, such as a name"}
)
_AUTOMATIC: dict[str | None, str] = {None: "Work it out, or ask"}
_OPTIONS: dict[str, tuple[str, dict[str | None, str]]] = {
    "sheets_are": (
        "The names of the sheets, or files, are",
        _AUTOMATIC
        | {
            "raters": "Raters",
            "items": "Items",
            "attempts": "Attempts",
            "nothing": "Of no account",
        },
    ),
    "headings_are": (
        "Headings over other numbers are",
        _AUTOMATIC
        | {"raters": "Raters", "items": "Items", "examinees": "Examinees", "nothing": "Not marks"},
    ),
    "dates": (
        "In 01/02/2026",
        _AUTOMATIC | {"day first": "The day is first", "month first": "The month is first"},
    ),
}


def show(seat: Seat, found: Layouts) -> None:
    title = "How the marks would be read" if found.problems else "How the marks were read"
    st.header(title, anchor=False)
    if marks := seat.results.marks:
        widgets.table(sources.tally_table(marks))
    if not (found.problems and seat.view.chosen):  # or they would contradict the answers above
        widgets.note(*sources.layout_sentences(found))
    if analysis := seat.results.analysis:
        reading = Reading(found, analysis.marks, analysis.grader)
        widgets.section("One examinee, from row to total", "worked", lambda: worked.show(reading))
    if marks:
        with st.expander("The first ratings, as they were read"):
            widgets.table(sources.preview(marks))
    if found.layouts:  # a saved review has no columns to read
        widgets.section("Correct how the columns are read", "mapping", lambda: _form(seat, found))


def _form(seat: Seat, found: Layouts) -> None:
    fields, files = Fields(seat, "mapping"), seat.work.exam.files
    columns = sources.column_rules(found)
    st.caption(
        "The last four boxes are for columns that belong to one item, rater, role or position. "
        "A score is paired with the rater column that has the same ones."
    )
    titles = "Column", "Holds", "Of item", "By rater", "In role", "In position"
    headings = st.container(key="headings of columns").columns(_WIDTHS)
    for place, title in zip(headings, titles, strict=True):
        place.markdown(f"**{title}**")
    changed = {}
    for number, heading in enumerate(list(columns)[:_MOST_COLUMNS], start=1):
        rule, examples = columns[heading]
        typed = _row(fields, number, heading, examples, rule)
        if typed != rule:
            changed[heading] = asdict(typed)
    if len(columns) > _MOST_COLUMNS:
        st.caption(f"These are the first {_MOST_COLUMNS}. The exam file can name any column.")

    settings: dict[str, Any] = {"columns": changed}
    for place, (key, (label, options)) in zip(st.columns(3), _OPTIONS.items(), strict=True):
        with place:
            settings[key] = fields.choice(label, options, getattr(files, key))
    grids = (layout.table.grid for layout in found.layouts)
    sheets = [sheet_address(grid) for grid in grids if grid.workbook]
    if sheets := list(dict.fromkeys([*sheets, *files.skip_sheets])):
        settings["skip_sheets"] = fields.several(
            "Sheets to leave out", sheets, list(files.skip_sheets)
        )
    settings["ids_within_centres"] = fields.tick(
        "Examinees' ids are unique only within a centre",
        files.ids_within_centres,
    )
    fields.apply_button("Read them this way", lambda: with_settings(seat.work.exam, settings))
    forgotten = replace(seat.work.exam, files=FileRules())
    st.button(
        "Forget my corrections",
        disabled=not seat.can_edit,
        on_click=seat.set_exam,
        args=(forgotten,),
    )


def _row(fields: Fields, number: int, heading: str, examples: str, rule: ColumnRule) -> ColumnRule:
    row = st.container(key=f"grid column {number}")
    name, *places = row.columns(_WIDTHS, vertical_alignment="center")
    name.text(f"{heading}\n{examples}")
    typed: dict[str, Any] = {}
    choices = {"holds": _HOLDS, "role": {"": "Any"} | {role: role for role in ROLE_NAMES}}
    for place, key in zip(places, ("holds", "item", "rater", "role", "position"), strict=True):
        label, value = f"Column {number}: {key}", getattr(rule, key)
        style: dict[str, Any] = {"name": f"{key} of {heading}", "label_visibility": "collapsed"}
        with place:
            if key in choices:
                typed[key] = fields.choice(label, choices[key], value, **style)
            else:
                typed[key] = fields.text(label, value, **style).strip()
    return edited(rule, typed)


def edited(rule: ColumnRule, typed: dict[str, Any]) -> ColumnRule:
    """The rule with what was typed, and with what the form has no box for, such as `only`."""
    holds = typed["holds"]
    if holds == rule.holds:
        return replace(rule, **typed)
    if holds in ("score", "rater", "date"):
        return replace(rule, **typed, unless="", examinee="")
    return ColumnRule(holds, only=rule.only)
