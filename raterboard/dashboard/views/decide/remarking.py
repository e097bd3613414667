"""The scripts most worth re-marking, their worksheets, and what came back."""

import streamlit as st

from raterboard.analysis import Analysis
from raterboard.dashboard import widgets
from raterboard.dashboard.figures.remarking import yield_curve
from raterboard.dashboard.hosting.seat import Seat
from raterboard.dashboard.views import lists, uploading
from raterboard.export.contents import zipped
from raterboard.export.worksheets import worksheets
from raterboard.plans import remarking
from raterboard.report import plans


def show(seat: Seat, analysis: Analysis) -> None:
    with st.container():
        if len(changes := plans.effect_of_remarks(analysis)):
            st.subheader("What the re-marks changed", anchor=False)
            widgets.paragraph(plans.remarks_sentence(changes))
            widgets.table(changes)
    st.subheader("Scripts to re-mark", anchor=False)
    if why := remarking.why_no_risk(analysis):
        widgets.note(why)
        return
    budget = st.number_input(
        "How many scripts can you re-mark?",
        min_value=1,
        value=remarking.usual_budget(analysis),
        step=10,
        key="budget",
        width=280,
        persist_state="session",
    )
    listing = remarking.remark_list(analysis, budget)
    widgets.paragraph(plans.remark_sentence(analysis, listing))
    if len(listing):
        widgets.chart(yield_curve(remarking.yield_curve(analysis, budget), len(listing)), "yield")
        with st.container(horizontal=True):
            widgets.download(
                "Download the blind worksheets",
                lambda: zipped(
                    worksheets(remarking.marks_wanted(analysis, budget), analysis.sitting)
                ),
                "worksheets.zip",
                primary=True,
            )
            lists.download_table("Download the list", "remarks", "Re-marks", lambda: listing)
    uploading.show(seat, "Upload the filled-in worksheets", joining=True)
    if len(listing):
        widgets.table(listing)
