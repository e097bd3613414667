"""What the server keeps for this user, and how they clear it or sign out."""

import streamlit as st

from raterboard.dashboard import widgets
from raterboard.dashboard.hosting.office import OFFICE
from raterboard.dashboard.hosting.visitors import Visitor
from raterboard.dashboard.workspace import Workspace


def show(visitor: Visitor, workspace: Workspace) -> None:
    hours = OFFICE.hosting.keep_hours
    where = "the server's memory, for you and" if visitor.sign_in else "memory, for"
    st.caption(
        f"Your work is kept in {where} this browser only, until {hours:g} "
        f"{'hour' if hours == 1 else 'hours'} after you last use it. It is sent nowhere."
    )
    with st.container():
        if not workspace.is_empty:
            with st.popover("Clear my work", icon=":material/delete:"):
                st.markdown("The marks, settings and decisions go. Saved files are not touched.")
                st.button("Clear it now", type="primary", on_click=OFFICE.clear, args=(visitor,))
    if visitor.sign_in:
        st.text(visitor.sign_in.signature)
        st.button("Sign out", icon=":material/logout:", on_click=st.logout)


def show_resting() -> None:
    widgets.lead(
        "While you were away, your results were put aside to make room for someone else's. "
        "Your files, settings and decisions are kept."
    )
    st.button("Work the results out again", type="primary")
