"""The Export page. Each file is built when it is asked for."""

import streamlit as st

from raterboard.analysis import Analysis
from raterboard.api import Report
from raterboard.dashboard import widgets
from raterboard.dashboard.views import settings
from raterboard.export.bundle import report_files, zipped
from raterboard.export.workbook import workbook


def show(analysis: Analysis) -> None:
    widgets.lead("The report covers every scheme, with the settings that are now applied.")
    board, scripts, later = (
        place.container(border=True, height="stretch") for place in st.columns(3)
    )
    with board:
        st.subheader("For the board", anchor=False)
        report_button(analysis, "Download the workbook", key="workbook")
        st.caption("A summary, the grades that change, all grades, the raters and the settings.")
    with scripts:
        st.subheader("For further analysis", anchor=False)
        st.download_button(
            "Download the CSV files",
            lambda: zipped(report_files(Report(analysis), ["csv"])),
            "raterboard-results.zip",
            "application/zip",
            icon=":material/download:",
            on_click="ignore",
        )
        st.caption("Raters, scores, grades and teams as plain tables, and a summary in JSON.")
    with later:
        st.subheader("For next time", anchor=False)
        settings.download_button(st.session_state["workspace"])
        st.caption("The scales, weights, cuts and rules, to upload with the next sitting's marks.")


def report_button(analysis: Analysis, label: str, key: str) -> None:
    st.download_button(
        label,
        lambda: workbook(Report(analysis)),
        "report.xlsx",
        widgets.XLSX,
        key=key,
        type="primary",
        icon=":material/download:",
        on_click="ignore",
    )
