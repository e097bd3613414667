"""The Linkage page: who shares essays with whom."""

import streamlit as st

from raterboard.analysis import Analysis
from raterboard.core.wording import listed
from raterboard.dashboard import widgets
from raterboard.dashboard.figures.linkage import MOST_TEAMS, network
from raterboard.report import raters
from raterboard.report.linkage import linkage_of


def show(analysis: Analysis) -> None:
    fit, answer = analysis.fit, st.container()
    with st.container(horizontal=True):
        item = widgets.pick_item(analysis)
        linkage, leniency = linkage_of(fit, item), None
        if len(linkage.teams) and (schemes := raters.schemes_with_leniency(fit, item)):
            scheme = widgets.pick_scheme(analysis, schemes, "Colour by leniency under")
            leniency = raters.generosity(linkage.item, fit.outcomes[scheme].adjustments[item])
    with answer:
        widgets.lead(linkage.sentence)
    if not len(linkage.teams):
        widgets.note(
            "There are no teams to draw. To form some, have a sample of essays marked by a second "
            "rater, and add those ratings with the role check."
        )
        return

    widgets.chart(network(linkage, leniency), "network")
    caption = (
        "Each dot is a rater, sized by workload. Each line is a team: two raters who marked the "
        "same essays. The more essays, the thicker the line."
    )
    if len(linkage.teams) > MOST_TEAMS:
        caption += (
            f" Of {len(linkage.teams):,} teams, the largest are drawn, and all critical ones."
        )
    st.caption(caption)

    st.subheader("Linked groups", anchor=False)
    widgets.table(linkage.groups)
    if linkage.alone:
        widgets.note(f"In no team: {listed(linkage.alone, 40)}.")
    if len(linkage.critical):
        st.subheader("Critical teams", anchor=False)
        st.caption("Losing one would split its group: comparisons across it rest on its essays.")
        widgets.table(linkage.critical)
