"""All that is shown to someone who may not come in."""

import streamlit as st

from raterboard.dashboard import widgets
from raterboard.dashboard.hosting.visitors import Standing, Visitor


def show(standing: Standing, visitor: Visitor) -> None:
    st.title("Raterboard", anchor=False)
    if standing is Standing.SIGNED_OUT or visitor.sign_in is None:
        widgets.lead("Marks are confidential. Sign in with your organisation's account to go on.")
        st.button("Sign in", type="primary", icon=":material/login:", on_click=st.login)
        return
    email = visitor.sign_in.email
    if standing is Standing.UNLISTED:
        widgets.lead(f"{email} is not on the list of people who may use this dashboard.")
    else:
        widgets.lead(f"Your sign-in service has not verified {email or 'an e-mail address'}.")
    widgets.paragraph("Ask whoever runs this dashboard, or sign out and use another account.")
    st.button("Sign out", icon=":material/logout:", on_click=st.logout)
