"""The Grades page."""

import streamlit as st

from raterboard.analysis import Analysis
from raterboard.dashboard.views.grades import boundaries, reliability, schemes

_TABS = {"Schemes": schemes.show, "Reliability": reliability.show, "Boundaries": boundaries.show}


def show(analysis: Analysis) -> None:
    # The tab is remembered here, as a wait for new results would otherwise close it.
    def remember() -> None:
        st.session_state["grades tab"] = st.session_state["grades"]

    last = st.session_state.get("grades tab")
    tabs = st.tabs(list(_TABS), default=last, key="grades", on_change=remember)
    for tab, view in zip(tabs, _TABS.values(), strict=True):
        if tab.open:
            with tab:
                view(analysis)
