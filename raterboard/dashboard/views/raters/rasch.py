"""The Rasch model's section of the Raters page."""

import streamlit as st

from raterboard.analysis import Analysis
from raterboard.dashboard import widgets
from raterboard.dashboard.figures.rasch import facet_map
from raterboard.report import rasch


def show(analysis: Analysis) -> None:
    fit = analysis.fit
    st.caption(
        "This model puts examinees, raters and items on one scale, over all the items at once. "
        "The scale's unit is the logit: one logit multiplies the odds of the next mark up by 2.7."
    )
    if "rasch" in fit.unasked:
        widgets.paragraph("On a sitting of this size it is slow, so it is fitted only on request.")
        widgets.offer_unasked(analysis)
        return
    if "rasch" in fit.unavailable:
        widgets.note(fit.unavailable["rasch"])
        return
    widgets.paragraph(f"{rasch.separation_sentence(fit)} {rasch.fit_sentence(fit)}")
    if why := analysis.verdict.unsuitable.get("rasch"):
        widgets.note(f"It is unsuitable for adjusting these marks. {why}")
    widgets.note(*rasch.cautions(fit))
    table = rasch.rater_table(fit)
    widgets.chart(facet_map(rasch.ability_counts(fit), table, rasch.difficulties(fit)), "rasch map")
    st.caption(
        f"{rasch.form_sentence(fit)} The average examinee and the average rater are at 0. "
        "A hollow point is a rater with too few ratings to judge. The table names them all."
    )
    widgets.table(table)
