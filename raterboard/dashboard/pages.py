"""The pages, in the groups that the sidebar shows."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from raterboard.analysis import Analysis, since_approval
from raterboard.dashboard import going, widgets
from raterboard.dashboard.form_words import is_in_form
from raterboard.dashboard.going import HOME
from raterboard.dashboard.hosting.seat import Seat
from raterboard.dashboard.hosting.session import current
from raterboard.dashboard.views import (
    decide,
    examinees,
    files,
    grades,
    groups,
    history,
    linkage,
    marks,
    raters,
    settings,
    sittings,
    summary,
    team_fit,
    watch,
)


def pages() -> dict[str, list[st.Page]]:
    return {
        "": [_page("Sittings", "folder", sittings.show)],
        "Prepare": [_page(HOME, "table", marks.show), _page("Settings", "tune", settings.show)],
        "Watch": [_results("Marking", "monitoring", watch.show, "who needs attention today")],
        "Understand": [
            _results("Summary", "gavel", summary.show, "whether to adjust these marks, and how"),
            _results(
                "Raters", "groups", _of_raters(raters.show), "how lenient or severe each rater is"
            ),
            _results("Linkage", "hub", _of_raters(linkage.show), "which raters can be compared"),
            _results(
                "Team fit",
                "scatter_plot",
                _of_raters(team_fit.show),
                "how well pairs of raters agree",
            ),
            _results("Grades", "grading", grades.show, "whose grade each scheme would change"),
            _results("Groups", "balance", groups.show, "whether every group was treated evenly"),
            _results("Examinees", "person_search", examinees.show, "how each grade was reached"),
        ],
        "Settle": [
            _results("Decide", "task_alt", decide.show, "the policy, re-marks and approval"),
            _page("History", "history", history.show),
        ],
    }


def _page(title: str, icon: str, show: Callable[[Seat], None]) -> st.Page:
    return st.Page(
        lambda: show(current()),
        title=title,
        icon=f":material/{icon}:",
        url_path=title.lower().replace(" ", "-"),
        default=title == HOME,
    )


def _results(title: str, icon: str, show: Callable[[Analysis], None], fills: str) -> st.Page:
    return _page(title, icon, partial(_once_there_are_results, show, fills))


def _of_raters(show: Callable[[Analysis], None]) -> Callable[[Analysis], None]:
    """Such a page says which marks it rests on, if any came after the approval."""

    def with_note(analysis: Analysis) -> None:
        widgets.note(
            *(finding.text for finding in since_approval(analysis.fit, analysis.decisions.approval))
        )
        show(analysis)

    return with_note


def _once_there_are_results(show: Callable[[Analysis], None], fills: str, seat: Seat) -> None:
    if seat.results.analysis:
        show(seat.results.analysis)
        return
    problems = seat.results.problems
    first = problems[0] if problems else None
    need = "this problem is settled" if first else "marks are in"
    widgets.lead(f"This page will show {fills}, once {need}.")
    widgets.show_problems(problems[:1])
    if first and first.answers:
        going.link("Answer the question", HOME, primary=True)
    elif first and is_in_form(first):
        going.link("Go to the Settings page", "Settings", primary=True)
    else:
        if first:
            files.show_latest(seat)
        going.link("Go to the Marks page", HOME, primary=True)
