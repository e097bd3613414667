"""The Decide page. Every part of it is optional."""

import streamlit as st

from raterboard.analysis import Analysis
from raterboard.dashboard import widgets
from raterboard.dashboard.hosting.session import current
from raterboard.dashboard.views.decide import approval, exports, linking, policy, remarking
from raterboard.report import final, sign_off

_TABS = {
    "Policy": policy.show,
    "Re-marking": remarking.show,
    "Second marks": linking.show,
    "Overrides and approval": approval.show,
    "Downloads": exports.show,
}


def show(analysis: Analysis) -> None:
    widgets.lead(f"{final.policy_sentence(analysis)} {sign_off.approval_sentence(analysis)}")
    # The tab is remembered here, as a wait for new results would otherwise close it.
    tabs = st.tabs(
        list(_TABS),
        default=st.session_state.get("tab"),
        key="decide",
        on_change=lambda: st.session_state.update(tab=st.session_state["decide"]),
    )
    for tab, view in zip(tabs, _TABS.values(), strict=True):
        if tab.open:
            with tab:
                view(current(), analysis)
