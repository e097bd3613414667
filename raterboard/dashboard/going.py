"""Going from a click to the page that shows one rater, team or examinee."""

from typing import Any, NoReturn

import streamlit as st

HOME = "Marks"
PAGES = {"rater": "Raters", "team": "Team fit", "examinee": "Examinees"}
_PAGE, _TABS = "going to", "open tab"


def go(page: str, tab: str | None = None) -> None:
    """For a callback. The frame then opens that page."""
    st.session_state[_PAGE] = page
    st.session_state["clicks"] = clicks() + 1
    if tab:
        st.session_state[f"{_TABS} {page}"] = tab


def now(page: str) -> None:
    """The same, from within a page."""
    go(page)
    again()


def again() -> NoReturn:
    """Draws the page anew. A click that came meanwhile goes first, or this would cancel it."""
    clicks()  # reading the tab's state is where Streamlit acts on a waiting click
    st.rerun()  # noqa: TID251


def link(
    label: str, page: str, tab: str | None = None, primary: bool = False, **style: Any
) -> None:
    """A button that leads to a page, or to one of its tabs."""
    st.button(
        label,
        type="primary" if primary else "tertiary",
        icon=":material/arrow_forward:",
        on_click=go,
        args=(page, tab),
        **style,
    )


def open_one(kind: str, which: object, item: str | None = None, scheme: str | None = None) -> None:
    """`which` is an id, or for a team a pair of raters. None closes the one that is open.

    The page starts on that `item`, and an examinee's sum is under that `scheme`.
    """
    keep_open(kind, which)
    st.session_state["opened scheme"] = scheme
    if item:
        st.session_state["opened item"] = item
    go(PAGES[kind])


def keep_open(kind: str, which: object) -> None:
    """The one that its page is to show when the user comes back."""
    st.session_state[f"opened {kind}"] = which


def opened(kind: str) -> Any:
    """The one that the user last opened, or None. It may since have left the sitting."""
    return st.session_state.get(f"opened {kind}")


def opened_rater() -> str | None:
    """It is kept in the page's address, so that Back closes the rater and a reload does not."""
    if "opened rater" in st.session_state:
        if rater := st.session_state.pop("opened rater"):
            st.query_params["rater"] = rater
        else:
            st.query_params.pop("rater", None)
    return st.query_params.get("rater")


def clicks() -> int:
    """Part of the key of anything that can be clicked, so that it forgets its selection."""
    return int(st.session_state.get("clicks", 0))


def destination() -> str | None:
    page: str | None = st.session_state.pop(_PAGE, None)
    return page


def tabs(page: str, labels: list[str]) -> tuple[str, Any]:
    """The open tab's label and place. It is remembered, or a wait for results would close it."""
    key, kept = f"tabs {page} {clicks()}", f"{_TABS} {page}"

    def remember() -> None:
        st.session_state[kept] = st.session_state[key]

    last = st.session_state.get(kept)
    places = st.tabs(labels, default=last if last in labels else None, key=key, on_change=remember)
    return next((label, place) for label, place in zip(labels, places, strict=True) if place.open)
