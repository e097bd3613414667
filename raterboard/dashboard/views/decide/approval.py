"""Overrides, a second person's review, and the approval that freezes the grades."""

from collections.abc import Callable
from datetime import date
from functools import partial

import streamlit as st

from raterboard.analysis import Analysis
from raterboard.dashboard import going, widgets
from raterboard.dashboard.hosting.seat import Seat
from raterboard.dashboard.views import files, uploading
from raterboard.dashboard.views.decide import overrides
from raterboard.dashboard.views.decide.exports import review_button
from raterboard.report import sign_off
from raterboard.storage.store.work import State
from raterboard.workspace import signing
from raterboard.workspace.edits import Edit


def show(seat: Seat, analysis: Analysis) -> None:
    if analysis.exam.grades is None:
        st.info("Set the grades and cuts on the Settings page first.")
        return
    st.subheader("Overrides", anchor=False)
    with st.container():
        overrides.show(seat, analysis)
    if analysis.decisions.approval:
        st.subheader("Approval", anchor=False)
        _approved(seat, analysis)
        return
    st.subheader("Review by a second person", anchor=False)
    with st.container():
        _review(seat, analysis)
    st.subheader("Approval", anchor=False)
    if seat.can_edit:
        _approval(seat, analysis)
    else:
        widgets.paragraph("Only someone who may edit this sitting can approve it.")


def _review(seat: Seat, analysis: Analysis) -> None:
    work = seat.work
    if reviewed := sign_off.review_sentence(analysis.decisions):
        widgets.note(reviewed)
        st.caption("Any change to the files, settings, policy or overrides voids this review.")
        return
    if signing.may_review(work, analysis, seat.person):
        with st.container(border=True):
            st.caption(
                "A review is optional. It needs a name and a comment, which go into the record, "
                "and any later change voids it."
            )
            name = _signer(seat, "Reviewed by")
            comment = st.text_area("Comment", placeholder="What you checked, and what you found")
            _button(
                seat,
                "Record this review",
                lambda: signing.review(work, analysis, seat.person, name, comment),
            )
    else:
        widgets.paragraph(
            "You had a hand in preparing this sitting, so someone else has to review it. Its maker "
            "can share it with them on the Sittings page."
        )
    if seat.can_edit and work.state is State.MARKING:
        _button(seat, "Mark it as ready for review", lambda: signing.send_for_review(work))


def _approval(seat: Seat, analysis: Analysis) -> None:
    with st.container(border=True):
        st.caption(
            "Approving freezes the settings and the adjustments. Late scripts then get the frozen "
            "ones, and no released grade moves unless you override it."
        )
        with st.container():
            widgets.warning(*sign_off.before_approval(analysis))
            if not analysis.decisions.second_signature:
                widgets.note("No second person has reviewed these grades.")
        with st.container(horizontal=True):
            # The date is first, as tabbing into it opens a calendar over whatever is below.
            day = st.date_input("Date of approval", date.today(), format="YYYY-MM-DD", width=180)
            name = _signer(seat, "Approved by")
        _approving_button(
            seat,
            "Approve these grades",
            lambda: signing.approve(seat.work, analysis, seat.person, name, day),
            primary=True,
        )


def _approved(seat: Seat, analysis: Analysis) -> None:
    widgets.note(*sign_off.sign_off_sentences(analysis))
    if seat.office.store.folder is None:
        st.markdown("**Save the review now.** It is the only lasting copy of this approval.")
    review_button(analysis)
    if not seat.can_edit:
        return
    uploading.show(seat, "Add late scripts", joining=True)
    with st.container():
        files.show_latest(seat)
        if analysis.final.late.any():
            release = partial(signing.release_late, seat.work, analysis)
            _approving_button(seat, "Release the late grades", release)
    with st.expander("Withdraw the approval"):
        st.caption(
            "The raters are then fitted again, and released grades may move. "
            "Marks that came for released grades will count, and where one "
            "differs from the same rater's earlier mark, the Marks page asks which to keep."
        )
        reason = st.text_input("Reason for withdrawing")
        _button(seat, "Withdraw it", lambda: signing.withdraw(seat.work, reason))


def _signer(seat: Seat, label: str) -> str:
    """Under sign-in, whatever comes back from the browser is ignored."""
    if seat.person.is_signed_in:
        return st.text_input(label, seat.person.name, disabled=True, width=480)
    return st.text_input(label, width=360)


def _button(seat: Seat, label: str, edit: Callable[[], Edit]) -> None:
    if _is_pressed(seat, label):
        with widgets.showing_problems():
            seat.apply(edit())
            going.again()


def _approving_button(
    seat: Seat, label: str, edit: Callable[[], Edit], primary: bool = False
) -> None:
    if _is_pressed(seat, label, primary):
        with widgets.showing_problems():
            with st.spinner("Saving"):
                seat.approve(edit, waiting=st.empty().caption)
            going.again()


def _is_pressed(seat: Seat, label: str, primary: bool = False) -> bool:
    """Its key changes with the sitting, so that nobody signs for what they have not seen."""
    key = f"{label} {seat.view.revision}"
    return st.button(label, key, type="primary" if primary else "secondary")
