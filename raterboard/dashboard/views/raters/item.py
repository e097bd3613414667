"""One item's leniencies, under any scheme."""

import streamlit as st

from raterboard.analysis import Analysis
from raterboard.dashboard import widgets
from raterboard.dashboard.views.raters import opening
from raterboard.report import raters, seeds

_PLAIN = ["rater", "reading", "leniency", "low", "high", "n", "workload", "mean_score"]


def show(analysis: Analysis) -> None:
    fit, answer = analysis.fit, st.container()
    with st.container(horizontal=True):
        item = widgets.pick_item(analysis)
        schemes = raters.schemes_with_leniency(fit, item)
        scheme = widgets.pick_scheme(analysis, schemes) if schemes else None
    with answer:
        widgets.lead(raters.item_sentence(fit, item, scheme))
    if scheme:
        widgets.describe_scheme(analysis, scheme)
        table = raters.leniencies(fit, item, scheme)
        opening.caterpillar(table, "points of this item", "ratings", item)
        widgets.table(table.filter(_PLAIN))
        st.caption(
            f"Judging takes {raters.ENOUGH_TO_JUDGE} ratings, but a scheme also adjusts the marks "
            "of raters who have fewer."
        )
    if len(standard := seeds.against_standard(fit.sitting.item(item))):
        with st.expander("Against the standard that was set for the seeds"):
            widgets.paragraph(seeds.standard_sentence(standard))
            widgets.table(standard.drop(columns=["item", "se"]))
    widgets.show_unavailable(analysis, item)
