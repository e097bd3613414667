"""The agreement figures, one click down on the Raters page."""

import pandas as pd
import streamlit as st

from raterboard.analysis import Analysis
from raterboard.dashboard import widgets
from raterboard.report.agreement import agreement_on


def show_raters(analysis: Analysis, item: str) -> None:
    widgets.section("Agreement between raters", "rater agreement", lambda: _raters(analysis, item))


def _raters(analysis: Analysis, item: str) -> None:
    figures = agreement_on(analysis, item)
    widgets.paragraph(figures.sentence)
    _table("The item as a whole", figures.whole)
    _table("Each rater with all their partners", figures.by_rater)
    _table("Each rater with the seeds' definitive marks", figures.with_standard)


def _table(title: str, table: pd.DataFrame) -> None:
    if len(table):
        st.caption(f"{title}, before any adjustment:")
        widgets.table(table.dropna(axis="columns", how="all"))
