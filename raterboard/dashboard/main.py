"""The dashboard's frame: who may see it, navigation, progress and the sidebar."""

import time
from importlib.resources import files
from itertools import chain

import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from raterboard.dashboard import going, widgets
from raterboard.dashboard.fields import remind_of_unapplied
from raterboard.dashboard.hosting import session
from raterboard.dashboard.hosting.office import OFFICE
from raterboard.dashboard.hosting.seat import Seat
from raterboard.dashboard.hosting.visitors import Standing
from raterboard.dashboard.pages import pages
from raterboard.dashboard.views import entrance, keeping
from raterboard.dashboard.views.decide.exports import report_buttons
from raterboard.storage.store.work import State

_STYLE, _SCRIPT, _LOGO, _MARK = (
    files(__package__).joinpath(name).read_text("utf-8")
    for name in ("style.css", "keys_and_menu.js", "logo.svg", "mark.svg")
)
# In a wait of more seconds than this, an unseen chart has the browser load its slow chart library.
_LONG_WAIT = 1.5


def main() -> None:
    """Draws one tab's page. Streamlit calls this again after every click."""
    st.set_page_config(page_title="Raterboard", page_icon=_MARK, layout="wide")
    st.html(f"<style>{_STYLE}</style>")
    with st.container(key="unseen"):
        st.html(f"<script>{_SCRIPT}</script>", unsafe_allow_javascript=True)
        unseen = st.empty()
    st.logo(_LOGO, size="large", icon_image=_MARK)
    visitor = session.visitor()
    standing = OFFICE.door.standing(visitor)
    is_admitted, groups = standing is Standing.ADMITTED, pages()
    page = st.navigation(groups, position="sidebar" if is_admitted else "hidden", expanded=True)
    if not is_admitted:
        session.forget()
        entrance.show(standing, visitor)
        return
    if (wanted := going.destination()) not in (None, page.title):
        st.switch_page(next(each for each in chain(*groups.values()) if each.title == wanted))
    with session.seated(visitor) as seat:
        _draw(seat, page, unseen)


def _draw(seat: Seat, page: st.Page, unseen: DeltaGenerator) -> None:
    is_welcome = page.title == going.HOME and seat.workspace.is_blank
    st.title("Welcome to Raterboard" if is_welcome else page.title, anchor=False)
    bar, downloads = st.empty(), st.sidebar.container()
    with st.sidebar:
        keeping.show_user(seat)
    if seat.is_resting:
        seat.is_resting = False
        keeping.show_resting()
        return

    started = time.monotonic()

    def progress(share: float, doing: str) -> None:
        if seat.workspace.work.state is State.APPROVED:
            doing += ". The approved grades stay as they are."
        bar.progress(share, doing)
        if time.monotonic() - started > _LONG_WAIT and not st.session_state.get("has charts"):
            st.session_state["has charts"] = True
            unseen.plotly_chart(go.Figure(go.Scatter()), key="first chart")

    seat.catch_up(progress)
    unseen.empty()
    with bar.container():
        keeping.show_sitting(seat)
        if seat.notices:
            with st.container(key="refused"):
                widgets.show_problems(seat.notices)
            # The page may be scrolled far down.
            st.toast("That was not done. The top of the page says why.", icon=":material/error:")
        keeping.show_news(seat)
        reminder = st.container()
    if seat.results.analysis:
        with downloads:
            report_buttons(seat, seat.results.analysis)
    page.run()
    with reminder:
        remind_of_unapplied(seat)
