"""Joins the page being drawn to its visitor's desk."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import streamlit as st

from raterboard.dashboard.hosting import internals
from raterboard.dashboard.hosting.desk import Desk, Tab
from raterboard.dashboard.hosting.downloads import Offer
from raterboard.dashboard.hosting.office import OFFICE
from raterboard.dashboard.hosting.visitors import Visitor, browser_of, new_browser


def visitor() -> Visitor:
    """Whoever this page is being drawn for."""
    cookies = dict(st.context.cookies)
    browser = browser_of(cookies) or st.session_state.get("browser") or new_browser()
    st.session_state["browser"] = browser
    return OFFICE.door.visitor(browser, cookies)


@contextmanager
def at_desk(who: Visitor) -> Iterator[tuple[Desk, Tab]]:
    """The visitor's desk and this tab, while the page is drawn."""
    desk = OFFICE.desk(who)
    with desk.drawing(str(internals.session_id()), who) as tab:
        if tab.resting or st.session_state.get("desk", desk) is not desk:
            forget()
        st.session_state.update(desk=desk, workspace=desk.workspace)
        yield desk, tab


def forget() -> None:
    """All that the pages have noted in this tab."""
    for key in set(st.session_state) - {"browser"}:
        del st.session_state[key]


def offer(label: str, name: str, make: Callable[[], bytes]) -> Offer:
    """Notes a download button of this tab. `make` runs only once it is clicked."""
    made = Offer(str(internals.session_id()), label, name, make)
    desk: Desk = st.session_state["desk"]
    desk.downloads.add(made)
    return made
