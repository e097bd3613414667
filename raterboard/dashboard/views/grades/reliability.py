"""How reliable the grades to be awarded are."""

import streamlit as st

from raterboard.analysis import Analysis
from raterboard.dashboard import widgets
from raterboard.dashboard.figures import grades as figures
from raterboard.report import reliability


def show(analysis: Analysis) -> None:
    widgets.lead(" ".join(reliability.headline(analysis)))
    if not (scope := reliability.scope(analysis)):
        return
    widgets.paragraph(" ".join([*scope, "The policy is the one adopted on the Decide page."]))
    if len(grades := reliability.by_grade(analysis)):
        st.header("Each grade", anchor=False)
        widgets.chart(figures.right_grades(grades), "right-grades")
        widgets.section("As a table", "right grades", lambda: widgets.table(grades, whole=True))
        st.header("Each boundary", anchor=False)
        widgets.table(reliability.by_boundary(analysis), whole=True)
    else:
        widgets.note("Set the grades and their cuts to see the chance of the right grade.")
    st.header("A second mark for everyone", anchor=False)
    widgets.paragraph(" ".join(reliability.second_mark_sentences(analysis)))
