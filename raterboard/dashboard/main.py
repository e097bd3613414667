"""The dashboard's frame: who may see it, navigation, progress and the sidebar."""

from collections.abc import Callable

import streamlit as st

from raterboard.analysis import Analysis
from raterboard.dashboard import widgets
from raterboard.dashboard.hosting import session
from raterboard.dashboard.hosting.office import OFFICE
from raterboard.dashboard.hosting.visitors import Standing
from raterboard.dashboard.views import (
    data,
    decide,
    entrance,
    grades,
    keeping,
    linkage,
    raters,
    summary,
    team_fit,
)
from raterboard.dashboard.views.decide.exports import report_buttons
from raterboard.dashboard.workspace import current

_RESULT_PAGES = (
    ("Summary", "gavel", summary.show, "whether these marks should be adjusted, and how"),
    ("Linkage", "hub", linkage.show, "which raters are linked by essays that both marked"),
    ("Raters", "groups", raters.show, "how lenient or severe each rater is"),
    ("Team fit", "scatter_plot", team_fit.show, "how well each pair of raters agrees"),
    ("Grades", "grading", grades.show, "whose grade would change under each scheme"),
    ("Decide", "task_alt", decide.show, "the policy, the re-marks, the approval and the downloads"),
)


def main() -> None:
    """Draws one tab's page. Streamlit calls this again after every click."""
    st.set_page_config(page_title="Raterboard", page_icon="⚖️", layout="wide")
    st.html(widgets.STYLE)

    def show_data() -> None:
        data.show(current(), next_steps)

    def page(title: str, icon: str, show: Callable[[Analysis], None], fills: str) -> st.Page:
        def run() -> None:
            workspace = current()
            if analysis := workspace.analysis:
                show(analysis)
                return
            need = "the problem with the marks is settled" if workspace.problems else "marks are in"
            widgets.lead(f"This page will show {fills}, once {need}.")
            widgets.show_problems(workspace.problems[:1])
            if workspace.problems and len(workspace.files) > 1:
                last = len(workspace.files) - 1
                st.button("Remove the last file added", on_click=workspace.remove, args=(last,))
            st.page_link(home, label="Go to the Data page", icon=":material/arrow_back:")

        path = title.lower().replace(" ", "-")
        return st.Page(run, title=title, icon=f":material/{icon}:", url_path=path)

    def next_steps() -> None:
        arrow = ":material/arrow_forward:"
        with st.container(horizontal=True):
            st.page_link(pages["Summary"], label="Why this verdict?", icon=arrow)
            st.page_link(pages["Raters"], label="How lenient is each rater?", icon=arrow)
            st.page_link(pages["Grades"], label="Whose grade would change?", icon=arrow)

    home = st.Page(show_data, title="Data", icon=":material/table:", default=True)
    pages = {title: page(title, icon, show, fills) for title, icon, show, fills in _RESULT_PAGES}
    visitor = session.visitor()
    standing = OFFICE.door.standing(visitor)
    is_admitted = standing is Standing.ADMITTED
    every_page = [home, *pages.values()]
    page_now = st.navigation(every_page, position="sidebar" if is_admitted else "hidden")
    if not is_admitted:
        session.forget()
        entrance.show(standing, visitor)
        return
    with session.at_desk(visitor) as (desk, tab):
        st.title(page_now.title, anchor=False)
        bar, results = st.empty(), st.sidebar.container()
        with st.sidebar:
            keeping.show(visitor, desk.workspace)
        if tab.resting:
            tab.resting = False
            keeping.show_resting()
            return

        def progress(share: float, doing: str) -> None:
            if desk.workspace.decisions.approval:
                doing += ". The approved grades stay as they are."
            bar.progress(share, doing)

        desk.bring_up_to_date(progress)
        with bar.container():
            widgets.show_problems(tab.notices)
        if analysis := desk.workspace.analysis:
            with results:
                if analysis.exam.name:
                    st.text(analysis.exam.name)
                report_buttons(analysis)
        page_now.run()
        tab.notices = ()
