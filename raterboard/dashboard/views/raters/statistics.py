"""The Raters page's statistics, each folded away."""

import streamlit as st

from raterboard.analysis import Analysis, Fit
from raterboard.dashboard import widgets
from raterboard.dashboard.figures import raters as figures
from raterboard.dashboard.views.raters import rasch
from raterboard.report import flags, profiles, raters, variances
from raterboard.report.agreement import agreement_on
from raterboard.report.summary import scheme_label

_MOST_COVARIANCES = 100  # raters


def show(analysis: Analysis) -> None:
    widgets.lead("These are the figures behind the flags and leniencies, for checking the work.")
    fit, item = analysis.fit, widgets.pick_item(analysis)
    widgets.section("Every rater's habits", "profiles", lambda: _habits(analysis, item))
    widgets.section("Agreement between raters", "agreement", lambda: _agreement(analysis, item))
    widgets.section("Distribution of all scores", "all scores", lambda: _all_scores(fit, item))
    widgets.section(
        "Why marks vary: variances and errors", "variances", lambda: _variances(fit, item)
    )
    widgets.section("Each scheme's coefficients", "coefficients", lambda: _coefficients(fit, item))
    widgets.section(
        "Covariances of the additive leniencies", "cov", lambda: _covariances(fit, item)
    )
    if "rasch" in (*fit.outcomes, *fit.unavailable):
        widgets.section("The many-facet Rasch model", "rasch", lambda: rasch.show(analysis))


def _habits(analysis: Analysis, item: str) -> None:
    widgets.paragraph(flags.flag_sentence(analysis, item))
    widgets.table(profiles.everyone(analysis, item))
    st.caption(
        "These are for this item alone, and depend on no scheme. A flag or an all-clear weighs "
        "every habit, so a rater can clearly differ on one and still have neither."
    )


def _agreement(analysis: Analysis, item: str) -> None:
    found = agreement_on(analysis, item)
    widgets.paragraph(found.sentence)
    for title, table in (
        ("The item as a whole", found.whole),
        ("Each rater with all their partners", found.by_rater),
        ("Each rater with the seeds' definitive marks", found.with_standard),
    ):
        if len(table):
            st.caption(f"{title}, before any adjustment:")
            widgets.table(table.dropna(axis="columns", how="all"))


def _variances(fit: Fit, item: str) -> None:
    if len(components := variances.variance_table(fit)):
        st.caption(
            "Marks vary because essays differ (true score), because raters differ (leniency), and "
            "because a rater does not always mark alike (inconsistency)."
        )
        widgets.table(components)
    if len(errors := variances.error_table(fit, item)):
        st.caption(
            "How far a score on this item is from the true one under each scheme, if scripts were "
            "dealt at random. It is a mean squared error (MSE), so smaller is better."
        )
        widgets.table(errors)
    else:
        st.caption(
            "Each scheme's error can be worked out only where one mark counts for each essay, and "
            "a sample of essays was marked a second time as a check."
        )


def _all_scores(fit: Fit, item: str) -> None:
    widgets.chart(figures.score_distribution(raters.score_shares(fit.sitting.item(item))), "all")


def _coefficients(fit: Fit, item: str) -> None:
    schemes = [name for name, outcome in fit.outcomes.items() if item in outcome.adjustments]
    if not schemes:
        widgets.note("No scheme can be fitted to this item. Essays marked twice would allow it.")
        return
    scheme = st.selectbox("Coefficients of", schemes, format_func=scheme_label, width=380)
    table = raters.leniencies(fit, item, scheme)
    widgets.table(table.drop(columns=["reading", "low", "high", "workload"], errors="ignore"))
    left, right = st.columns(2)
    if "shrinkage" in table:
        with left:
            widgets.chart(figures.shrinkage_by_workload(table), "shrinkage")
    if {"sadj", "uadj"} <= set(schemes):
        with right:
            both = raters.two_schemes(fit, item, "uadj", "sadj")
            widgets.chart(figures.scheme_against_scheme(both, "uadj", "sadj"), "sadj and uadj")


def _covariances(fit: Fit, item: str) -> None:
    matrix = raters.covariance(fit, item)
    if matrix.dropna().empty:
        st.caption("Covariances need more essays marked by two raters.")
        return
    st.caption("In points squared. Python's `report.covariance(item)` gives the whole matrix.")
    shown = matrix.iloc[:_MOST_COVARIANCES, :_MOST_COVARIANCES]
    if len(shown) < len(matrix):
        st.caption(f"These are the first {len(shown)} of {len(matrix):,} raters.")
    digits = st.column_config.NumberColumn(format="%.4f")
    st.dataframe(shown, column_config=dict.fromkeys(shown.columns, digits))
