"""A rubric: who shows a halo, how its criteria correlate, and how its scale's points are used."""

import streamlit as st

from raterboard.analysis import Analysis
from raterboard.dashboard import widgets
from raterboard.dashboard.figures import rater_grids
from raterboard.raters.rubrics import Rubric
from raterboard.report import rubrics

_SIDE_BY_SIDE = 8  # criteria
_MOST_CRITERIA = 40  # in a chart


def show(analysis: Analysis) -> None:
    every, answer = rubrics.rubrics(analysis.fit), st.container()
    rubric = every[0]
    if len(every) > 1:
        titles = [rubrics.title(each) for each in every]
        rubric = every[st.selectbox("Criteria", range(len(every)), format_func=titles.__getitem__)]
    with answer:
        widgets.lead(rubrics.halo_sentence(rubric))
    st.caption(
        "A rater with a halo lets one impression of a script sway every criterion. Their contrast, "
        "which is how far apart they score a script's criteria, is well below other raters' on "
        "the same scripts. A low contrast is not called a halo if it could be chance, or comes of "
        "huddling all marks or of making few errors."
    )
    if len(table := rubrics.halo_table(rubric)):
        with st.expander("Each rater's contrast", expanded=bool(rubric.halo.any())):
            widgets.table(table)
    few = len(rubric.items) <= _SIDE_BY_SIDE
    left, right = st.columns(2, gap="large") if few else (st.container(), st.container())
    with left:
        _correlations(rubric)
    with right:
        _points(rubric)


def _correlations(rubric: Rubric) -> None:
    st.subheader("How the criteria go together", anchor=False)
    widgets.paragraph(rubrics.correlation_sentence(rubric))
    matrix = rubrics.correlations(rubric)
    if len(matrix) <= _MOST_CRITERIA:
        widgets.chart(rater_grids.correlations(matrix), "correlations")
    else:
        widgets.table(rubrics.closest_criteria(rubric))


def _points(rubric: Rubric) -> None:
    st.subheader("How the scale's points are used", anchor=False)
    widgets.paragraph(rubrics.points_sentence(rubric))
    shares = rubrics.points_used(rubric)
    if len(shares) <= _MOST_CRITERIA:
        widgets.chart(rater_grids.points_used(shares), "points used")
    else:
        st.caption("The percentage of each criterion's marks at each score:")
        widgets.table(shares.round(1).reset_index(names="item"), as_typed=list(shares.columns))
