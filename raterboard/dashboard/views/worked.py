"""One examinee's row, from its cells to its total."""

import streamlit as st

from raterboard.dashboard import widgets
from raterboard.proposal import Reading
from raterboard.report.reading import worked_row


def show(reading: Reading) -> None:
    if (row := worked_row(reading)) is None:
        return
    widgets.paragraph(row.sentence)
    widgets.table(row.columns, whole=True)
    if row.sums:
        ratings, lines = st.columns([3, 2])
        with ratings:
            widgets.table(row.sums.ratings)
        with lines:
            widgets.table(row.sums.lines, whole=True)
        widgets.note(*row.sums.notes)
