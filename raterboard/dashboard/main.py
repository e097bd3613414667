"""The dashboard's frame: navigation, progress, and keeping the results up to date."""

from collections.abc import Callable

import streamlit as st

from raterboard.analysis import Analysis
from raterboard.dashboard import widgets
from raterboard.dashboard.views import data, decide, grades, linkage, raters, summary, team_fit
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
    st.set_page_config(page_title="Raterboard", page_icon="⚖️", layout="wide")
    st.html(widgets.STYLE)
    workspace = current()
    home = st.Page(
        lambda: data.show(workspace, next_steps),
        title="Data",
        icon=":material/table:",
        default=True,
    )

    def page(title: str, icon: str, show: Callable[[Analysis], None], fills: str) -> st.Page:
        def run() -> None:
            if workspace.analysis:
                show(workspace.analysis)
                return
            needs = (
                "the problem with the marks is settled" if workspace.problems else "marks are in"
            )
            widgets.lead(f"This page will show {fills}, once {needs}.")
            if workspace.problems and len(workspace.files) > 1:
                widgets.show_problems(workspace.problems[:1])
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

    pages = {entry[0]: page(*entry) for entry in _RESULT_PAGES}
    page_now = st.navigation([home, *pages.values()])
    st.title(page_now.title, anchor=False)
    bar = st.empty()
    if workspace.stale:

        def progress(share: float, doing: str) -> None:
            bar.progress(share, doing)

        workspace.refresh(progress)
        bar.empty()
    with st.sidebar:
        if analysis := workspace.analysis:
            if analysis.exam.name:
                st.text(analysis.exam.name)
            report_buttons(analysis)
        st.caption("Raterboard keeps your marks in memory only, and sends them nowhere.")
    page_now.run()
