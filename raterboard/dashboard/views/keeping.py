"""The frame's account of the open sitting: its state, where it is kept, and who is working."""

from html import escape

import streamlit as st

from raterboard.dashboard import widgets
from raterboard.dashboard.hosting.seat import Seat
from raterboard.storage.store.work import State

_BADGES = {
    State.MARKING: ":blue-badge[:material/edit: Marking]",
    State.UNDER_REVIEW: ":orange-badge[:material/visibility: Under review]",
    State.APPROVED: ":green-badge[:material/verified: Approved]",
}
_NEWS_SHOWN = 5


def badges(state: State, is_sample: bool, can_edit: bool) -> None:
    extra = {":gray-badge[Simulated]": is_sample, ":gray-badge[Read only]": not can_edit}
    st.markdown(" ".join([_BADGES[state], *(badge for badge, holds in extra.items() if holds)]))


def show_sitting(seat: Seat) -> None:
    if not seat.view.kept.revision:
        return
    work = seat.work
    about = [work.title.year, *["Simulated"] * work.is_sample, *["Read only"] * (not seat.can_edit)]
    spare = "".join(f'<span class="rb-spare">{escape(text)}</span>' for text in about)
    state = f'<span class="rb-{work.state.replace(" ", "-")}">{work.state.capitalize()}</span>'
    st.html(f'<p class="rb-sitting"><strong>{escape(work.title.name)}</strong>{spare}{state}</p>')


def show_user(seat: Seat) -> None:
    st.caption(_where_in_short(seat))
    if seat.visitor.sign_in:
        st.text(seat.person.name)
        st.button("Sign out", icon=":material/logout:", on_click=st.logout)


def _where_in_short(seat: Seat) -> str:
    if seat.office.store.folder is None:
        return (
            f"Sittings are kept in memory only, until {_hours(seat)} after their last use or "
            "until Raterboard stops. Save a review to keep one."
        )
    where = "on the server" if seat.visitor.sign_in else "on this computer"
    return f"Every change is saved as you make it, {where}. It is sent nowhere else."


def where_in_full(seat: Seat) -> str:
    folder, visitor = seat.office.store.folder, seat.visitor
    place = _where_in_short(seat)
    if folder and visitor.has_key:
        place = f"Sittings are kept in the folder {folder}, which only this account can read."
    if visitor.sign_in:
        return f"{place} A sitting opens only for its maker, and for those they share it with."
    if visitor.has_key:
        return place
    return (
        f"{place} This browser sees only the sittings that were made in it. To see all of this "
        "account's, open the link that Raterboard printed when it started."
    )


def _hours(seat: Seat) -> str:
    hours = seat.office.hosting.keep_hours
    return f"{hours:g} {'hour' if hours == 1 else 'hours'}"


def show_news(seat: Seat) -> None:
    """What others have changed, so that no one's setting gives way to another's unnoticed."""
    if seat.news:
        with st.container(border=True):
            st.markdown("**Changed by someone else while you had this open**")
            widgets.note(*(f"{event.who}: {event.text}" for event in seat.news[-_NEWS_SHOWN:]))
            st.button("Dismiss", on_click=seat.news.clear)


def show_resting() -> None:
    widgets.lead(
        "While you were away, your results were put aside to make room for someone else's. "
        "Your files, settings and decisions are kept."
    )
    st.button("Work the results out again", type="primary")
