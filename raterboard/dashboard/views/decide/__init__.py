"""The Decide page. Every part of it is optional."""

import streamlit as st

from raterboard.analysis import Analysis
from raterboard.dashboard import going, widgets
from raterboard.dashboard.hosting.session import current
from raterboard.dashboard.views.decide import approval, exports, linking, policy, remarking
from raterboard.report import final, sign_off, stops

_TABS = {
    "Policy": policy.show,
    "Re-marking": remarking.show,
    "Second marks": linking.show,
    "Overrides and approval": approval.show,
    "Downloads": exports.show,
}


def show(analysis: Analysis) -> None:
    widgets.lead(f"{final.policy_sentence(analysis)} {sign_off.approval_sentence(analysis)}")
    with st.container():
        if waiting := stops.waiting_sentence(analysis):
            widgets.warning(waiting)
    label, place = going.tabs("Decide", list(_TABS))
    with place:
        _TABS[label](current(), analysis)
