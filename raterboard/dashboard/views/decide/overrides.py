"""The board's own grade for single examinees."""

import streamlit as st

from raterboard.analysis import Analysis
from raterboard.dashboard import going, widgets
from raterboard.dashboard.hosting.seat import Seat
from raterboard.report import final
from raterboard.report.finding_rows import id_as_listed
from raterboard.report.standing import standing_of
from raterboard.workspace import signing


def show(seat: Seat, analysis: Analysis) -> None:
    if seat.can_edit:
        with st.container(border=True):
            _form(seat, analysis)
    if analysis.decisions.overrides:
        widgets.table(final.overrides(analysis))
    elif not seat.can_edit:
        widgets.paragraph("No grade has been overridden.")
    if seat.can_edit and signing.can_undo_override(analysis):
        st.button(
            "Undo the last override",
            key=f"undo override {seat.view.revision}",
            on_click=seat.apply,
            args=(signing.undo_override(seat.work),),
        )


def _form(seat: Seat, analysis: Analysis) -> None:
    key = f"override {seat.view.kept.id} {st.session_state.get('overrides made', 0)}"
    labels = analysis.grader.labels[:: -analysis.exam.sign]
    with st.container(horizontal=True):
        typed = st.text_input("Examinee", key=f"{key} examinee", width=200)
        examinee = id_as_listed(analysis.sitting, typed)
        grade = st.selectbox("New grade", labels, None, key=f"{key} grade", width=200)
        reason = st.text_input("Reason", key=f"{key} reason")
    with st.container(horizontal=True, vertical_alignment="center"):
        is_pressed = st.button("Override this grade")
        if standing := standing_of(analysis, examinee):
            widgets.paragraph(standing.sentence)
        elif examinee.strip() and not is_pressed:
            widgets.paragraph("No examinee has that id.")
    if is_pressed:
        with widgets.showing_problems():
            seat.apply(signing.override(seat.work, analysis, examinee, grade or "", reason))
            if not seat.notices:
                st.session_state["overrides made"] = st.session_state.get("overrides made", 0) + 1
            going.again()
