"""The sitting's files: removing one, and undoing an upload or a removal."""

import time
from collections.abc import Sequence

import streamlit as st

from raterboard.core.wording import listed, quoted
from raterboard.dashboard import widgets
from raterboard.dashboard.hosting.seat import Seat
from raterboard.storage.review_file import is_review
from raterboard.storage.store.work import HeldFile
from raterboard.workspace import edits

_DOUBLE_CLICK_SECONDS = 0.7


def show(seat: Seat) -> None:
    remove_buttons(seat, seat.work.files)
    for held, opened in seat.results.files:
        if is_review(held.name) and opened.checksums:
            names = listed((each.name for each in opened.checksums), 8, show=quoted)
            widgets.paragraph(f"{quoted(held.name)} holds the marks of {names}.")


def show_latest(seat: Seat) -> None:
    """Only those that the last upload added, which are the likely cause of a problem."""
    work = seat.work
    earlier = {file.id for file in work.steps[-1].files} if work.steps else set()
    if earlier:
        remove_buttons(seat, [file for file in work.files if file.id not in earlier])


def remove_buttons(seat: Seat, files: Sequence[HeldFile]) -> None:
    work = seat.work
    with st.container(horizontal=True, vertical_alignment="center"):
        for file in files:
            st.button(
                widgets.code(file.name),
                key=f"remove {file.id}",
                help="Remove this file",
                disabled=not (seat.can_edit and edits.can_remove(work, file)),
                icon=":material/close:",
                icon_position="right",
                on_click=_remove,
                args=(seat, file),
            )
    if work.steps and seat.can_edit:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button(
                "Undo",
                key=f"undo files {seat.view.revision}",
                icon=":material/undo:",
                on_click=_once,
                args=(seat, edits.undo(work)),
            )
            step = work.steps[-1]
            also = ", and put the settings back as they were before it" if step.exam else ""
            widgets.paragraph(f"This would undo {step.what}{also}.")


def _remove(seat: Seat, file: HeldFile) -> None:
    _once(seat, edits.remove(seat.work, file))


def _once(seat: Seat, edit: edits.Edit) -> None:
    """The second click of a pair can land on whatever has moved under the pointer."""
    now, last = time.monotonic(), st.session_state.get("files changed", -_DOUBLE_CLICK_SECONDS)
    if now - last >= _DOUBLE_CLICK_SECONDS:
        st.session_state["files changed"] = now
        seat.apply(edit)
