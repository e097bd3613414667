"""The dashboard's frame: who may see it, navigation, progress and the sidebar."""

from collections.abc import Callable

import streamlit as st

from raterboard.analysis import Analysis
from raterboard.dashboard import going, widgets
from raterboard.dashboard.fields import remind_of_unapplied
from raterboard.dashboard.hosting import session
from raterboard.dashboard.hosting.office import OFFICE
from raterboard.dashboard.hosting.seat import Seat
from raterboard.dashboard.hosting.session import current
from raterboard.dashboard.hosting.visitors import Standing
from raterboard.dashboard.views import (
    data,
    decide,
    entrance,
    examinees,
    files,
    grades,
    groups,
    history,
    keeping,
    linkage,
    raters,
    sittings,
    summary,
    team_fit,
    watch,
)
from raterboard.dashboard.views.decide.exports import report_buttons
from raterboard.storage.store.work import State

_RESULT_PAGES = (
    ("Marking", "monitoring", watch.show, "how far along the marking is, and who needs attention"),
    ("Summary", "gavel", summary.show, "whether these marks should be adjusted, and how"),
    ("Linkage", "hub", linkage.show, "which raters are linked by essays that both marked"),
    ("Raters", "groups", raters.show, "how lenient or severe each rater is"),
    ("Groups", "balance", groups.show, "whether every group of examinees was treated evenly"),
    ("Team fit", "scatter_plot", team_fit.show, "how well each pair of raters agrees"),
    ("Grades", "grading", grades.show, "whose grade would change under each scheme"),
    ("Examinees", "person_search", examinees.show, "each examinee's grade, and how it was reached"),
    ("Decide", "task_alt", decide.show, "the policy, the re-marks, the approval and the downloads"),
)


def main() -> None:
    """Draws one tab's page. Streamlit calls this again after every click."""
    st.set_page_config(page_title="Raterboard", page_icon="⚖️", layout="wide")
    st.html(f"<style>{widgets.STYLE}</style>")
    visitor = session.visitor()
    standing = OFFICE.door.standing(visitor)
    is_admitted = standing is Standing.ADMITTED
    pages = _pages()
    page = st.navigation(pages, position="sidebar" if is_admitted else "hidden", expanded=True)
    if not is_admitted:
        session.forget()
        entrance.show(standing, visitor)
        return
    if (wanted := going.destination()) not in (None, page.title):
        st.switch_page(next(each for each in pages if each.title == wanted))
    with session.seated(visitor) as seat:
        st.title(page.title, anchor=False)
        bar, top = st.empty(), st.sidebar.container()
        with st.sidebar:
            keeping.show_user(seat)
        if seat.is_resting:
            seat.is_resting = False
            keeping.show_resting()
            return

        def progress(share: float, doing: str) -> None:
            if seat.workspace.work.state is State.APPROVED:
                doing += ". The approved grades stay as they are."
            bar.progress(share, doing)

        seat.catch_up(progress)
        with bar.container():
            _notices(seat)
        with top:
            keeping.show_sitting(seat)
            if seat.results.analysis:
                report_buttons(seat.results.analysis)
        page.run()
        with top:
            remind_of_unapplied(seat)


def _notices(seat: Seat) -> None:
    widgets.show_problems(seat.notices)
    if seat.notices:  # the page may be scrolled far down
        st.toast("That was not done. The top of the page says why.", icon=":material/error:")
    keeping.show_news(seat)


def _pages() -> list[st.Page]:
    def page(title: str, icon: str, run: Callable[[], None]) -> st.Page:
        path = title.lower().replace(" ", "-")
        is_home = title == "Data"
        return st.Page(run, title=title, icon=f":material/{icon}:", url_path=path, default=is_home)

    def with_results(show: Callable[[Analysis], None], fills: str) -> Callable[[], None]:
        def run() -> None:
            seat = current()
            if seat.results.analysis:
                show(seat.results.analysis)
                return
            problems = seat.results.problems
            need = "the problem with the marks is settled" if problems else "marks are in"
            widgets.lead(f"This page will show {fills}, once {need}.")
            widgets.show_problems(problems[:1])
            if problems:
                files.show_latest(seat)
            st.page_link(home, label="Go to the Data page", icon=":material/arrow_back:")

        return run

    def next_steps() -> None:
        arrow = ":material/arrow_forward:"
        with st.container(horizontal=True):
            st.page_link(results["Summary"], label="Why this verdict?", icon=arrow)
            st.page_link(results["Raters"], label="How lenient is each rater?", icon=arrow)
            st.page_link(results["Grades"], label="Whose grade would change?", icon=arrow)

    home = page("Data", "table", lambda: data.show(current(), next_steps))
    results = {
        title: page(title, icon, with_results(show, fills))
        for title, icon, show, fills in _RESULT_PAGES
    }
    return [
        page("Sittings", "folder", lambda: sittings.show(current(), lambda: st.switch_page(home))),
        home,
        *results.values(),
        page("History", "history", lambda: history.show(current())),
    ]
