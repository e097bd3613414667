"""The two names on the report: its title, and who prepared it."""

import streamlit as st

from raterboard.analysis import Analysis
from raterboard.core.wording import listed
from raterboard.dashboard import widgets
from raterboard.dashboard.hosting.seat import Seat
from raterboard.report.sign_off import preparers
from raterboard.workspace import edits

_OWN_NAME = "Your name, for the report and the history"
_LONGEST = 100  # characters


def ask_own_name(seat: Seat) -> None:
    """Before the first upload, since the history cannot be edited afterwards."""
    if not seat.visitor.sign_in and ("own name" in st.session_state or not _given_name(seat)):
        own_name(seat)


def own_name(seat: Seat) -> None:
    def keep() -> None:
        name = " ".join(st.session_state["own name"].split())
        seat.attempt(lambda: seat.office.store.note_browser(seat.visitor.profile, name=name))

    hint = f"If empty: {seat.person.name}" if not _given_name(seat) else None
    st.text_input(
        _OWN_NAME,
        _given_name(seat),
        _LONGEST,
        "own name",
        on_change=keep,
        placeholder=hint,
        width=360,
    )


def _given_name(seat: Seat) -> str:
    return seat.office.store.browser(seat.visitor.profile)[1]


def ask_title(seat: Seat) -> None:
    """Until the sitting has one."""
    if seat.can_edit and not seat.work.typed_name:
        _title(seat)


def show_both(seat: Seat, analysis: Analysis) -> None:
    """Beside the report's downloads."""
    _title(seat)
    with st.container():
        if names := preparers(analysis.decisions):
            widgets.paragraph(f"Prepared by {listed(names)}, as the history has it.")
    if seat.can_edit and not seat.visitor.sign_in:
        ask_own_name(seat)


def _title(seat: Seat) -> None:
    key = f"report title {seat.work.typed_name}"
    st.text_input(
        "Title of the report",
        seat.work.typed_name,
        key=key,
        placeholder="Such as: History, summer 2027",
        disabled=not seat.can_edit,
        on_change=lambda: seat.apply(edits.give_title(seat.work, st.session_state[key])),
        width=360,
    )
