"""The Team fit page: two raters' scores of the same essays, against each other."""

import pandas as pd
import streamlit as st

from raterboard.analysis import Analysis
from raterboard.dashboard import widgets
from raterboard.dashboard.figures.teams import agreement
from raterboard.raters.thresholds import LEAST_ESSAYS
from raterboard.report import teams
from raterboard.report.agreement import agreement_on
from raterboard.report.raters import schemes_with_leniency

_TEAM, _RATER = "One team", "One rater and all partners"
_MOST_LISTED = 1_000  # teams in the select box


def show(analysis: Analysis) -> None:
    fit, answer = analysis.fit, st.container()
    with st.container(horizontal=True):
        item = widgets.pick_item(analysis)
        schemes = schemes_with_leniency(fit, item)
        if not schemes or not len(fit.evidence.overlap[item].teams):
            with answer:
                widgets.lead(
                    "There is nothing to compare here: this page needs an item that can be "
                    "adjusted, with essays that two raters both marked."
                )
            return
        scheme = widgets.pick_scheme(analysis, schemes, "Adjusted under")
    table = teams.team_fit(fit, item, scheme)
    with answer:
        widgets.lead(f"{teams.worst_sentence(table)} {teams.fit_sentence(fit, item)}")

    with st.container(horizontal=True, vertical_alignment="bottom"):
        view = _RATER
        if len(table):
            view = st.segmented_control("Show", [_TEAM, _RATER], default=_TEAM, required=True)
        rater, partner = _pick_team(table) if view == _TEAM else _pick_rater(analysis, item)
    points = teams.paired_scores(fit, item, scheme, rater, partner)
    widgets.chart(agreement(*points, fit.sitting.item(item), rater, partner), "agreement")
    st.caption(
        "Bigger dots stand for more essays. Where the scheme fits, the adjusted scores lie evenly "
        "around the diagonal, all along the scale."
    )
    if len(table):
        st.subheader(f"Teams with {LEAST_ESSAYS} essays or more, worst first", anchor=False)
        widgets.table(table)
    widgets.section("Agreement in each team", "team agreement", lambda: _agreement(analysis, item))
    if figures := teams.fit_figures(fit, item):
        with st.expander("Statistics"):
            st.text(figures)


def _pick_team(table: pd.DataFrame) -> tuple[str, str | None]:
    listed = table.head(_MOST_LISTED)
    pairs = list(zip(listed["rater_1"], listed["rater_2"], strict=True))
    return st.selectbox("Team, worst first", pairs, format_func=" and ".join, width=320)


def _pick_rater(analysis: Analysis, item: str) -> tuple[str, str | None]:
    raters = teams.linked_raters(analysis.fit, item)
    return st.selectbox("Rater, most shared essays first", raters, width=320), None


def _agreement(analysis: Analysis, item: str) -> None:
    figures = agreement_on(analysis, item)
    widgets.paragraph(figures.sentence)
    if len(figures.large_teams):
        st.caption(
            f"Teams with {LEAST_ESSAYS} pairs of marks or more, the lowest kappa first, before any "
            "adjustment:"
        )
        widgets.table(figures.large_teams.dropna(axis="columns", how="all"))
