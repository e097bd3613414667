"""Correcting a faulty cell on the page, setting its row aside, and undoing either."""

from datetime import date

import streamlit as st

from raterboard.core.findings import InputError
from raterboard.core.wording import named
from raterboard.dashboard import widgets
from raterboard.dashboard.workspace import Workspace
from raterboard.intake.corrections import FaultyCell, described, faulty_cells
from raterboard.intake.record import WITHHELD, Correction

_COLUMNS_SHOWN = 12


def show(workspace: Workspace) -> None:
    """Shows nothing unless a cell is at fault, or something can be undone."""
    found = workspace.layouts
    cells = faulty_cells(workspace.problems, found, workspace.exam) if found else []
    if workspace.decisions.approval:
        cells = [cell for cell in cells if not cell.is_on_record]
    if cells:
        is_question = all(problem.answers for problem in workspace.problems)
        with st.expander("Correct a cell here, or set its row aside", expanded=not is_question):
            _form(workspace, cells)
    _made(workspace)
    _withheld_in_review(workspace)


def _form(workspace: Workspace, cells: list[FaultyCell]) -> None:
    st.caption(
        "Your file is not changed. What you do here is recorded in every report, and holds for "
        "this upload only."
    )
    position = st.selectbox(
        "Faulty cell",
        range(len(cells)),
        format_func=lambda n: f"{cells[n].place}: {cells[n].cause}",
        key=f"faulty cell {workspace.revision}",
    )
    cell = cells[position]
    widgets.note(cell.row_text(_COLUMNS_SHOWN))
    with st.form(f"correction {workspace.revision} {position}", border=False):
        if cell.heading:
            with st.container(horizontal=True, vertical_alignment="bottom"):
                typed = st.text_input("It should be", width=240)
                if st.form_submit_button("Correct the cell", type="primary"):
                    _correct(workspace, cell, typed)
        with st.container(horizontal=True):
            if cell.names_examinee and st.form_submit_button(
                "Set the row aside, and give its examinee no grade"
            ):
                workspace.correct(cell.set_aside("withhold", date.today()))
                st.rerun()
            if st.form_submit_button("Set the row aside, and grade from the remaining marks"):
                workspace.correct(cell.set_aside("row", date.today()))
                st.rerun()
    if not cell.names_examinee:
        st.caption(
            "It is not known whose row this is. If you set it aside, its examinee is graded "
            "without it."
        )


def _correct(workspace: Workspace, cell: FaultyCell, typed: str) -> None:
    try:
        workspace.correct(cell.corrected(typed, date.today()))
        st.rerun()
    except InputError as error:
        widgets.show_problems(error.problems)


def _made(workspace: Workspace) -> None:
    if not workspace.corrections:
        return
    st.subheader("Your corrections", anchor=False)
    for position, correction in enumerate(workspace.corrections):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Undo", key=f"undo {position}", on_click=workspace.undo, args=(correction,))
            widgets.paragraph(described(correction))


def _withheld_in_review(workspace: Workspace) -> None:
    """A review no longer has the row, so the choice that is left is to grade without it."""
    if any(correction.kind == "release" for correction in workspace.corrections):
        return
    for position, (_, file) in enumerate(workspace.files):
        notes = file.record.notes
        if len(ids := notes["examinee"][notes["code"] == WITHHELD].unique()):
            widgets.paragraph(
                f"This review gives no grade to {named('examinee', ids)}, as a row was set aside. "
                "You can add the right marks as a file, and then grade them."
            )
            release = Correction("release", file.tables[0].grid, date.today())
            st.button(
                "Grade them from the marks that they now have",
                key=f"release {position}",
                on_click=workspace.correct,
                args=(release,),
            )
