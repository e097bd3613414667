"""Trying a boundary, beside the cumulative percentages and an earlier sitting's."""

from decimal import Decimal

import streamlit as st

from raterboard.analysis import Analysis
from raterboard.core.wording import number
from raterboard.dashboard import going, widgets
from raterboard.dashboard.figures import grades as figures
from raterboard.dashboard.hosting.seat import Seat
from raterboard.dashboard.hosting.session import current
from raterboard.dashboard.views.grades import earlier as earlier_sitting
from raterboard.report import boundaries, cumulative
from raterboard.report.boundaries import Trial


def show(analysis: Analysis) -> None:
    seat, answer = current(), st.container()
    with st.container():
        earlier = earlier_sitting.pick(seat, analysis)
    marks = cumulative.by_mark(analysis, earlier)
    if marks.empty:
        with answer:
            widgets.lead("No examinee has a score on every part, so there are no composites yet.")
        return
    chart, tried = st.container(), None
    if analysis.exam.grades:
        with answer:
            widgets.lead(boundaries.headline(analysis))
        widgets.table(boundaries.near_each(analysis, earlier), whole=True)
        widgets.note(*boundaries.provisos(analysis))
        tried = _try_one(seat, analysis)
    else:
        with answer:
            widgets.lead("No cuts are set. Give them on the Schemes tab, and then try moving one.")
    with chart:
        cuts = boundaries.awarded_cuts(analysis)
        trying = boundaries.tried_cut(analysis, tried) if tried else None
        widgets.chart(figures.cumulative(marks, cuts, trying), "cumulative")
    widgets.section(
        "Cumulative percentages at each mark", "cumulative table", lambda: widgets.table(marks)
    )


def _try_one(seat: Seat, analysis: Analysis) -> Trial | None:
    assert analysis.exam.grades is not None
    names, cuts = boundaries.names(analysis), analysis.exam.grades.cuts
    st.header("Try a boundary", anchor=False)
    with st.container(horizontal=True):
        key = f"boundary {seat.view.kept.id} {names}"
        boundary = st.selectbox(
            "Boundary", names, format_func=names.__getitem__, key=key, width=280
        )
        typed = st.number_input(
            "Cut to try (points)",
            value=float(cuts[boundary]),
            min_value=-1e9,
            max_value=1e9,
            step=float(cumulative.one_mark(analysis)),
            format="%g",
            key=f"{key} {boundary} {cuts}",
            width=220,
        )
    cut = Decimal(number(typed))
    if typed == float(cuts[boundary]) or cut == cuts[boundary]:
        st.caption("Change the cut to see who would move. Nothing changes until you adopt it.")
        return None
    if reason := boundaries.why_not(analysis, boundary, cut):
        widgets.note(reason)
        return None
    tried = boundaries.trial(analysis, boundary, cut)
    widgets.lead(boundaries.trial_sentence(analysis, tried))
    if analysis.decisions.approval:
        st.caption("The cuts are frozen by the approval.")
    # A callback would adopt the number before, if the click came together with a new one.
    elif seat.can_edit and st.button("Adopt this cut", type="primary"):
        seat.set_exam(tried.adopted_in(seat.work.exam))
        going.again()
    widgets.table(boundaries.trial_shares(analysis, tried), whole=True)
    if len(tried.moved):
        widgets.section(
            "Who would move",
            "boundary movers",
            lambda: widgets.table(boundaries.trial_movers(analysis, tried)),
        )
    return tried
