"""The Summary page: the verdict, and the evidence for it."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from raterboard.analysis import Analysis
from raterboard.dashboard import widgets
from raterboard.dashboard.figures import verdict as figures
from raterboard.dashboard.hosting.session import current
from raterboard.report import assumptions, remedies, seeds, summary, verdict, wrong_grades


def show(analysis: Analysis) -> None:
    widgets.show_grave_findings(analysis)
    if len(slips := assumptions.suspects(analysis.fit)):
        st.subheader("Probable slips", anchor=False)
        widgets.table(slips)
    widgets.show_verdict(analysis)
    if analysis.fit.yardstick.declaration_refuted and not analysis.decisions.approval:
        seat = current()
        st.button(
            "Treat the allocation as not known",
            type="primary",
            on_click=seat.set_exam,
            args=(replace(seat.work.exam, allocation="unknown"),),
        )
    _figures(analysis)
    widgets.note(*assumptions.doubts(analysis))

    st.subheader("What to do next", anchor=False)
    st.markdown("\n".join(f"1. {step}" for step in verdict.next_steps(analysis)))

    st.header("Where the error comes from", anchor=False)
    sources = verdict.error_sources(analysis)
    widgets.paragraph(verdict.error_sentence(sources))
    if sources:
        widgets.chart(figures.error_sources(sources), "error sources")

    if len(who := verdict.raters_who_matter(analysis)):
        st.header("The raters who matter most", anchor=False)
        st.caption("Clearly lenient or severe, in order of the points that they move in all.")
        widgets.table(who)
    _schemes(analysis)
    st.header("What was checked", anchor=False)
    widgets.paragraph(assumptions.checks_sentence(analysis))
    widgets.section(
        "Each check", "checks", lambda: widgets.note(*assumptions.check_sentences(analysis))
    )
    _statistics(analysis)


def _figures(analysis: Analysis) -> None:
    headline = remedies.remedy_figures(analysis) or wrong_grades.headline_figures(analysis)
    if headline:
        for place, (title, count) in zip(st.columns(4), headline.items(), strict=False):
            place.metric(title, count, border=True)
    if wrong_grades.tallies(analysis):
        st.caption(f"{wrong_grades.headline_caption(analysis)} {remedies.remedy_caption(analysis)}")


def _schemes(analysis: Analysis) -> None:
    fit, unsuitable = analysis.fit, analysis.verdict.unsuitable
    if fit.outcomes:
        st.header("Which scheme to trust", anchor=False)
        widgets.paragraph(verdict.dealing_sentence(fit))
        widgets.table(summary.main_effects(analysis))
        widgets.note(*wrong_grades.about_pulling(analysis))
    widgets.note(*summary.objections(analysis))
    widgets.offer_unasked(analysis)
    if fit.outcomes:
        st.subheader("Tried on your own second marks", anchor=False)
        widgets.paragraph(verdict.held_out_sentence(fit))
        if len(table := verdict.held_out_table(fit)):
            order = summary.schemes_in_order(analysis)
            widgets.chart(figures.held_out(table, order, unsuitable), "held out")


def _statistics(analysis: Analysis) -> None:
    tables = {
        "Do the raters differ? A likelihood-ratio test.": verdict.difference_table,
        "Does a marker's position matter, whoever holds it?": seeds.position_table,
        "Do the raters' batches differ in ability?": verdict.dealing_table,
        "Held-out second marks, with 95% intervals for the change.": verdict.held_out_table,
    }
    filled = {
        caption: table for caption, make in tables.items() if len(table := make(analysis.fit))
    }
    if filled:
        widgets.section("Statistics", "evidence", lambda: _tables(filled))


def _tables(by_caption: dict[str, pd.DataFrame]) -> None:
    for caption, table in by_caption.items():
        st.caption(caption)
        widgets.table(table)
