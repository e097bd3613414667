"""Choosing an earlier sitting to set beside this one."""

import streamlit as st

from raterboard.analysis import Analysis
from raterboard.core.decisions import Title
from raterboard.dashboard import widgets
from raterboard.dashboard.hosting.seat import Seat
from raterboard.report import cumulative
from raterboard.report.cumulative import Distribution
from raterboard.storage.store.sittings import Entry

_KEPT = "earlier sitting's distribution"


def pick(seat: Seat, analysis: Analysis) -> Distribution | None:
    """Simulated sittings are never set beside real ones."""
    own, title = seat.view.kept.id, seat.work.title
    entries = [
        entry
        for entry in seat.office.store.entries(seat.person)
        if entry.id != own and entry.is_sample == seat.work.is_sample
    ]
    if not entries:
        st.caption("Once you have another sitting, it can be set beside this one here.")
        return None
    entries.sort(key=lambda entry: not _came_before(entry, title))  # the latest year is first
    by_id = {entry.id: entry for entry in entries}
    chosen = st.selectbox(
        "Earlier sitting",
        by_id,
        index=0 if _came_before(entries[0], title) else None,
        format_func=lambda id_: f"{by_id[id_].title.name}, {by_id[id_].title.year}",
        placeholder="Choose one to compare with",
        key=f"earlier than {own}",
        width=440,
        persist_state="session",
    )
    if chosen is None:
        return None
    earlier = _distribution(seat, by_id[chosen])
    if earlier is None:
        widgets.note("That sitting has no composites to compare with.")
    else:
        widgets.paragraph(cumulative.about_earlier(analysis, earlier))
    return earlier


def _came_before(entry: Entry, title: Title) -> bool:
    is_same_subject = entry.title.subject.casefold() == title.subject.casefold()
    return bool(title.subject) and is_same_subject and entry.title.year < title.year


def _distribution(seat: Seat, entry: Entry) -> Distribution | None:
    """Only this is kept, until that sitting changes, so that its results can be put away."""
    kept: tuple[Entry, Distribution] | None = st.session_state.get(_KEPT)
    if kept and kept[0] == entry:
        return kept[1]
    desk, bar = seat.office.desk(entry.id, seat.person), st.empty()

    def progress(share: float, doing: str) -> None:
        bar.progress(share, f"The earlier sitting: {doing}")

    analysis = desk.up_to_date(progress).results.analysis if desk else None
    bar.empty()
    distribution = cumulative.distribution(analysis) if analysis else None
    if distribution:
        st.session_state[_KEPT] = entry, distribution
    return distribution
