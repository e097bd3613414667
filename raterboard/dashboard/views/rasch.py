"""The Rasch model's section of the Raters page."""

import streamlit as st

from raterboard.analysis import Analysis
from raterboard.dashboard import widgets
from raterboard.dashboard.figures.rasch import facet_map
from raterboard.report import rasch


def show(analysis: Analysis) -> None:
    fit = analysis.fit
    widgets.paragraph(f"{rasch.separation_sentence(fit)} {rasch.fit_sentence(fit)}")
    if why := analysis.verdict.unsuitable.get("rasch"):
        st.warning(f"**Unsuitable for adjusting these marks.** {why}")
    widgets.note(*rasch.cautions(fit))
    table = rasch.rater_table(fit)
    widgets.chart(facet_map(rasch.ability_counts(fit), table, rasch.difficulties(fit)), "rasch map")
    st.caption(
        f"{rasch.form_sentence(fit)} The average examinee and the average rater are at 0. "
        "A hollow point is a rater with too few ratings to judge."
    )
    widgets.table(table)
