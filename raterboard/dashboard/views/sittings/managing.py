"""Renaming, sharing and deleting a sitting, and starting next year's from it."""

from collections.abc import Callable

import streamlit as st

from raterboard.core.decisions import Title
from raterboard.core.findings import Problem
from raterboard.core.wording import quoted
from raterboard.core.work import silently
from raterboard.dashboard import going, widgets
from raterboard.dashboard.hosting.seat import Seat
from raterboard.dashboard.hosting.setup import plain_email
from raterboard.storage.store.people import SIGNED_IN, Access
from raterboard.storage.store.sittings import Entry
from raterboard.workspace import edits
from raterboard.workspace.workspace import Workspace

_NEXT_YEAR = "Start next year's from its settings"
_RIGHTS = {Access.READ: "Read and review", Access.EDIT: "Edit and approve"}
_OPEN = "managing"  # the sitting whose form is open, and which form


def menu(seat: Seat, entry: Entry) -> None:
    offered = {
        "Rename": entry.access >= Access.EDIT,
        _NEXT_YEAR: True,
        "Share": entry.access is Access.OWN and seat.person.is_signed_in,
        "Delete": entry.access is Access.OWN,
    }
    options = [label for label, is_allowed in offered.items() if is_allowed]
    chosen = st.menu_button("More", options, key=f"more {entry.id}")
    if chosen == _NEXT_YEAR:
        _start_next_year(seat, entry)
        going.now(going.HOME)
    elif chosen:
        st.session_state[_OPEN] = entry.id, chosen


def form(seat: Seat, entry: Entry) -> None:
    sitting, chosen = st.session_state.get(_OPEN, ("", ""))
    if sitting == entry.id and (desk := seat.office.desk(entry.id, seat.person)):
        desk.workspace.follow_store()
        {"Rename": _rename, "Share": _share, "Delete": _delete}[chosen](seat, desk.workspace)


def _start_next_year(seat: Seat, entry: Entry) -> None:
    """With how the columns were read, which takes the sitting's marks."""
    if desk := seat.office.desk(entry.id, seat.person):
        with st.spinner("Reading its settings"):
            last = desk.up_to_date(silently)
        seat.start_new()
        exam = last.results.for_next_time(last.kept.work.exam)
        seat.apply(edits.next_year(seat.work, last.kept.work, exam))


def _rename(seat: Seat, workspace: Workspace) -> None:
    title = workspace.work.title
    with st.form(f"rename {workspace.kept.id}", border=False):
        boxes = st.container(horizontal=True)
        typed = Title(
            boxes.text_input("Name", title.name, 120),
            boxes.text_input("Subject", title.subject, 120),
            boxes.text_input("Year", title.year, 20, width=140),
        )
        with st.container(horizontal=True):
            if st.form_submit_button("Rename", type="primary"):
                edit = edits.rename(workspace.work, typed)
                _finish(seat, lambda: workspace.apply(edit, seat.person))
            st.form_submit_button("Cancel", on_click=_close)


def _share(seat: Seat, workspace: Workspace) -> None:
    def share(email: str, access: Access) -> None:
        seat.attempt(lambda: workspace.share(email, access, seat.person))

    for person, access in seat.office.store.shares(workspace.kept.id).items():
        email = person.removeprefix(SIGNED_IN)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Stop sharing", f"unshare {email}", on_click=share, args=(email, Access.NONE))
            widgets.paragraph(f"{email} may {_RIGHTS[access].lower()}.")
    with st.form(f"share {workspace.kept.id}", clear_on_submit=True, border=False):
        row = st.container(horizontal=True, vertical_alignment="bottom")
        email = plain_email(row.text_input("E-mail address", width=360))
        access = row.selectbox("They may", list(_RIGHTS), 0, _RIGHTS.__getitem__, width=220)
        is_pressed = row.form_submit_button("Share it", type="primary")
        row.form_submit_button("Close", on_click=_close)
    if is_pressed and seat.office.door.lists(email) and SIGNED_IN + email != seat.person.id:
        share(email, access)
        going.again()
    elif is_pressed:
        cause = f"{quoted(email)} is not another person who may use this dashboard."
        remedy = "Check the address, or ask whoever runs the dashboard to add it."
        widgets.show_problems([Problem("Share", cause, remedy)])


def _delete(seat: Seat, workspace: Workspace) -> None:
    def delete() -> None:
        seat.office.delete(workspace, seat.person)
        if workspace is seat.workspace:
            seat.start_new()

    widgets.paragraph(
        f"The marks, settings, decisions and history of {quoted(workspace.work.title.name)} will "
        "be deleted, and cannot be brought back. Reviews and reports that you saved stay."
    )
    with st.container(horizontal=True):
        if st.button("Delete it for good", f"delete {workspace.kept.id}", type="primary"):
            _finish(seat, delete)
        st.button("Keep it", on_click=_close)


def _finish(seat: Seat, change: Callable[[], None]) -> None:
    seat.attempt(change)
    if not seat.notices:
        _close()
    going.again()


def _close() -> None:
    st.session_state.pop(_OPEN, None)
