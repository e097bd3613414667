"""The Groups page: whether raters treat groups evenly, and how the policy moves each group."""

import streamlit as st

from raterboard.analysis import Analysis
from raterboard.dashboard import widgets
from raterboard.dashboard.figures import groups as figures
from raterboard.dashboard.hosting.session import current
from raterboard.intake.groups import available_columns, chosen_columns
from raterboard.report import groups


def show(analysis: Analysis) -> None:
    if not available_columns(analysis.marks):
        widgets.lead(
            "These marks say nothing about the examinees. Add a column or a list of entries with "
            "their first language, gender or centre, and this page will say whether any rater "
            "treats a group differently."
        )
        return
    if analysis.exam.groups:
        widgets.lead(groups.headline(analysis))
    else:
        widgets.lead("Choose a column to see whether any rater treats a group differently.")
    _choose_columns(analysis)
    if evidence := groups.evidence_sentences(analysis):
        widgets.note(" ".join(evidence))
    if len(uneven := groups.uneven_raters(analysis)) > 1:
        widgets.table(uneven)
    _differences(analysis)
    _moves(analysis)


def _choose_columns(analysis: Analysis) -> None:
    seat, chosen = current(), list(chosen_columns(analysis.exam, analysis.marks))
    key = f"groups {seat.view.revision}"  # so that it follows a change made in another tab
    st.multiselect(
        "Examinees' columns to test",
        list(available_columns(analysis.marks)),
        chosen,
        key=key,
        width=640,
        placeholder="None",
        help="The choice changes no grade. The more columns, the stricter the test on each.",
        disabled=not seat.can_edit,
        on_change=lambda: seat.amend({"groups": st.session_state[key]}),
    )


def _differences(analysis: Analysis) -> None:
    if not (compared := groups.compared_groups(analysis)):
        return
    column, group = st.selectbox(
        "Group, the flagged first", compared, format_func=": ".join, width=440
    )
    table = groups.differences(analysis, column, group)
    widgets.chart(figures.differences(table), "group differences")
    st.caption(
        "A difference is how far a rater's marks for this group stand from other raters' marks of "
        "the same scripts, beyond their gap on the rest, at like ability. Lines are 95% intervals. "
        "By chance alone about one in twenty misses 0, so a flag takes much more than that."
    )
    widgets.table(table)


def _moves(analysis: Analysis) -> None:
    if not (columns := groups.moved_columns(analysis)):
        return
    st.header("How the policy moves each group", anchor=False)
    answer = st.container()
    column = st.selectbox("By", columns, width=320) if len(columns) > 1 else columns[0]
    with answer:
        widgets.paragraph(groups.moves_sentence(analysis, column))
    if analysis.final.counts.changed and len(moves := groups.moves(analysis, column)):
        widgets.table(moves)
    widgets.section(
        "Each group's share of each grade, before and after",
        "group shares",
        lambda: widgets.table(groups.grade_shares(analysis, column)),
    )
    st.caption(groups.PRIVACY)
