"""Overrides for single examinees, and the approval that freezes the rest."""

from dataclasses import replace
from datetime import date

import streamlit as st

from raterboard.analysis import Analysis
from raterboard.core.findings import InputError
from raterboard.dashboard import widgets
from raterboard.dashboard.hosting import session
from raterboard.dashboard.views.decide.exports import review_button
from raterboard.dashboard.workspace import Workspace
from raterboard.grading.approval.making import with_override, withdrawn
from raterboard.report import final
from raterboard.storage.review import approved, with_late_grades_released

_NAME = "Approved review"


def show(workspace: Workspace, analysis: Analysis) -> None:
    if analysis.exam.grades is None:
        st.info("Set the grades and cuts on the Data page first.")
        return
    st.subheader("Overrides", anchor=False)
    _overrides(workspace, analysis, analysis.exam.grades.labels)
    st.subheader("Approval", anchor=False)
    if analysis.decisions.approval:
        _approved(workspace, analysis)
        return
    with st.form(f"approval {workspace.revision}"):
        st.caption(
            "Approving freezes the settings and the adjustments. Late scripts then get the frozen "
            "ones, and no released grade moves unless you override it."
        )
        with st.container(horizontal=True):
            name = _approver()
            day = st.date_input("On", date.today(), format="YYYY-MM-DD", width=180)
        if st.form_submit_button("Approve these grades", type="primary"):
            try:
                workspace.open_review(_NAME, approved(analysis, name, day))
                st.rerun()
            except InputError as error:
                widgets.show_problems(error.problems)


def _approver() -> str:
    if sign_in := session.visitor().sign_in:
        # Whatever comes back from the browser is ignored.
        st.text_input("Approved by", sign_in.signature, disabled=True, width=480)
        return sign_in.signature
    return st.text_input("Approved by", width=360)


def _overrides(workspace: Workspace, analysis: Analysis, labels: tuple[str, ...]) -> None:
    decisions = analysis.decisions
    with st.form(f"override {workspace.revision}"):
        with st.container(horizontal=True):
            examinee = st.text_input("Examinee", key=f"overridden {workspace.revision}", width=200)
            grade = st.selectbox("Grade", labels, key=f"given {workspace.revision}", width=160)
            reason = st.text_input("Reason", key=f"reason {workspace.revision}")
        if st.form_submit_button("Override this grade"):
            try:
                override = examinee, grade, reason, date.today()
                workspace.decide(with_override(analysis.final, decisions, *override))
                st.rerun()
            except InputError as error:
                widgets.show_problems(error.problems)
    if decisions.overrides:
        widgets.table(final.overrides(analysis))
    if len(decisions.overrides) > (decisions.approval.overrides if decisions.approval else 0):
        earlier = replace(decisions, overrides=decisions.overrides[:-1])
        st.button("Undo the last override", on_click=workspace.decide, args=(earlier,))


def _approved(workspace: Workspace, analysis: Analysis) -> None:
    st.markdown("**Save the review now.** It is the only lasting copy of this approval.")
    review_button(analysis, primary=True)
    widgets.uploader(workspace, "Add late scripts", joining=True)
    if analysis.final.late.any() and st.button("Release the late grades"):
        workspace.open_review(_NAME, with_late_grades_released(analysis))
        st.rerun()
    with st.expander("Withdraw the approval"):
        st.caption("The raters are then fitted again, and released grades may move.")
        again = withdrawn(analysis.decisions)
        st.button("Withdraw it", on_click=workspace.decide, args=(again,))
