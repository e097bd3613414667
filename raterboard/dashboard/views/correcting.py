"""Correcting a faulty cell on the page, setting its row aside, and undoing either."""

from datetime import date

import streamlit as st

from raterboard.core.wording import named
from raterboard.dashboard import going, widgets
from raterboard.dashboard.hosting.seat import Seat
from raterboard.intake.corrections import FaultyCell, described, faulty_cells
from raterboard.intake.record import WITHHELD, Correction
from raterboard.workspace import edits

_COLUMNS_SHOWN = 12


def show(seat: Seat) -> None:
    """Shows nothing unless a cell is at fault, or something can be undone."""
    found = seat.results.layouts
    cells = faulty_cells(seat.results.problems, found, seat.work.exam) if found else []
    if seat.results.approval:
        cells = [cell for cell in cells if not cell.is_on_record]
    if cells and seat.can_edit:
        is_question = all(problem.answers for problem in seat.results.problems)
        with st.expander("Correct a cell here, or set its row aside", expanded=not is_question):
            _form(seat, cells)
    _made(seat)
    _withheld_in_review(seat)


def _form(seat: Seat, cells: list[FaultyCell]) -> None:
    st.caption(
        "Your file is not changed. What you do here is recorded in every report, and holds for "
        "this upload only."
    )
    position = st.selectbox(
        "Faulty cell",
        range(len(cells)),
        format_func=lambda n: f"{cells[n].place}: {cells[n].cause}",
        key=f"faulty cell {seat.view.revision}",
    )
    cell = cells[position]
    widgets.note(cell.row_text(_COLUMNS_SHOWN))
    with st.form(f"correction {seat.view.revision} {position}", border=False):
        if cell.heading:
            with st.container(horizontal=True, vertical_alignment="bottom"):
                typed = st.text_input("It should be", width=240)
                if st.form_submit_button("Correct the cell", type="primary"):
                    with widgets.showing_problems():
                        _make(seat, cell.corrected(typed, date.today()))
        with st.container(horizontal=True):
            if cell.names_examinee and st.form_submit_button(
                "Set the row aside, and give its examinee no grade"
            ):
                _make(seat, cell.set_aside("withhold", date.today()))
            if st.form_submit_button("Set the row aside, and grade from the remaining marks"):
                _make(seat, cell.set_aside("row", date.today()))
    if not cell.names_examinee:
        st.caption(
            "It is not known whose row this is. If you set it aside, its examinee is graded "
            "without it."
        )


def _make(seat: Seat, correction: Correction) -> None:
    seat.apply(edits.correct(seat.work, seat.results.file_with(correction.grid), correction))
    going.again()


def _made(seat: Seat) -> None:
    made = [(held, each) for held, file in seat.results.files for each in file.record.corrections]
    if made:
        st.subheader("Your corrections", anchor=False)
    for position, (held, correction) in enumerate(made):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button(
                "Undo this correction",
                key=f"undo {position} {seat.view.revision}",
                disabled=not seat.can_edit,
                on_click=seat.apply,
                args=(edits.undo_correction(seat.work, held, correction),),
            )
            widgets.paragraph(described(correction))


def _withheld_in_review(seat: Seat) -> None:
    """A review no longer has the row, so the choice that is left is to grade without it."""
    for held, file in seat.results.files:
        notes = file.record.notes
        if len(ids := notes["examinee"][notes["code"] == WITHHELD].unique()):
            widgets.paragraph(
                f"This review gives no grade to {named('examinee', ids)}, as a row was set aside. "
                "You can add the right marks as a file, and then grade them."
            )
            label = "Grade them from the marks that they now have"
            if st.button(label, f"release {held.id}", disabled=not seat.can_edit):
                _make(seat, Correction("release", file.tables[0].grid, date.today()))
