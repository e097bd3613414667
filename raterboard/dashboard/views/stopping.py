"""Stopping a rater, sending their scripts out again, and taking the new marks in."""

from dataclasses import replace
from typing import Any

import streamlit as st

from raterboard.analysis import Analysis
from raterboard.core.days import as_date, is_numbered
from raterboard.core.exam import Stop
from raterboard.dashboard import going, widgets
from raterboard.dashboard.hosting.seat import Seat
from raterboard.dashboard.views import uploading
from raterboard.export.contents import zipped
from raterboard.export.worksheets import worksheets
from raterboard.plans.replacing import replacement_marks
from raterboard.report import stops
from raterboard.workspace import stopping


def can_stop(seat: Seat) -> bool:
    return seat.can_edit and not seat.results.approval


def show(seat: Seat, analysis: Analysis) -> None:
    st.header("Stopped raters", anchor=False)
    if not analysis.exam.stopped:
        widgets.paragraph(
            "Nobody is stopped. A stopped rater's marks no longer count, and their scripts go out "
            "to be marked again."
        )
    for stop in analysis.exam.stopped:
        text, button = st.columns([6, 1], vertical_alignment="center")
        with text:
            widgets.note(stops.stop_sentence(analysis, stop))
        if can_stop(seat):
            key = f"lift {stop} {seat.view.revision}"
            edit = stopping.lift(seat.work, stop)
            button.button("Lift the stop", key, on_click=seat.apply, args=(edit,))
    with st.container():
        if len(analysis.sitting.waiting):
            _waiting(analysis)
    with st.container():
        if analysis.exam.stopped:
            uploading.show(seat, "Upload the filled-in worksheets", joining=True)
    if can_stop(seat):
        widgets.section("Stop a rater", "stop anyone", lambda: _anyone(seat, analysis))


def _waiting(analysis: Analysis) -> None:
    st.progress(stops.share_back(analysis), "The new marks that are back")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        raters = st.multiselect(
            "Share their scripts among",
            analysis.sitting.active_raters,
            placeholder="Experienced raters who have no alert",
            accept_new_options=True,
            key="replacing raters",
            persist_state="session",
            width=480,
            **widgets.NAMES,
        )
        wanted = replacement_marks(analysis, raters)
        widgets.download(
            "Download the blind worksheets",
            lambda: zipped(worksheets(wanted, analysis.sitting)),
            "replacements.zip",
            primary=True,
        )
    title = "The examinees who are waiting, and who is to mark them"
    widgets.section(title, "waiting", lambda: widgets.table(wanted.drop(columns="role")))


def _anyone(seat: Seat, analysis: Analysis) -> None:
    rater = st.selectbox(
        "Rater to stop", analysis.sitting.active_raters, None, width=320, **widgets.NAMES
    )
    if rater:
        form(seat, analysis, rater, since=None, reason="", key=f"any stop {rater}")


def form(
    seat: Seat, analysis: Analysis, rater: str, since: int | None, reason: str, key: str
) -> None:
    """It starts on the day and the reason that an alert suggests."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        stop = _first_day(analysis, Stop(rater), since, f"{key} day")
        typed = st.text_input("Reason for the stop", reason, key=f"{key} reason")
        is_pressed = st.button("Stop this rater", f"{key} button", icon=":material/front_hand:")
    from_rest = stops.is_double_marked(analysis.sitting) and st.checkbox(
        "Grade an essay from its other marks, where it has any, with no new one", key=f"{key} rest"
    )
    if is_pressed:
        with widgets.showing_problems():
            seat.apply(
                stopping.stop(seat.work, replace(stop, reason=typed, grade_from_rest=from_rest))
            )
            going.again()


def _first_day(analysis: Analysis, stop: Stop, since: int | None, key: str) -> Stop:
    days = analysis.fit.watch.dates
    if not len(days):
        return stop
    style: dict[str, Any] = {"key": key, "help": "Leave it empty to stop all of their marks."}
    label = "From this day on"
    if is_numbered(days[0]):
        return replace(stop, from_day=st.number_input(label, 0, None, since, width=170, **style))
    shown = None if since is None else as_date(since)
    return replace(stop, from_=st.date_input(label, shown, format="YYYY-MM-DD", width=170, **style))
