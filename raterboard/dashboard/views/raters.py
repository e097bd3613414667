"""The Raters page: how lenient each rater is."""

import streamlit as st

from raterboard.analysis import Analysis, Fit
from raterboard.dashboard import widgets
from raterboard.dashboard.figures import raters as figures
from raterboard.dashboard.views import agreement, profile, rasch
from raterboard.report import raters, seeds, variances
from raterboard.report.summary import scheme_label

_PLAIN = ["rater", "reading", "leniency", "low", "high", "n", "workload", "mean_score"]
_MOST_COVARIANCES = 100  # raters


def show(analysis: Analysis) -> None:
    fit, answer = analysis.fit, st.container()
    with st.container(horizontal=True):
        item = widgets.pick_item(analysis)
        schemes = raters.schemes_with_leniency(fit, item)
        scheme = widgets.pick_scheme(analysis, schemes) if schemes else None
    if scheme is None:
        with answer:
            widgets.lead(
                "No scheme can estimate leniency here. Essays marked twice would allow it."
            )
        widgets.show_unavailable(analysis, item)
        profile.show_flags(analysis, item)
        profile.show_profile(analysis, item)
        agreement.show_raters(analysis, item)
        return

    table = raters.leniencies(fit, item, scheme)
    with answer:
        widgets.lead(raters.leniency_sentence(fit, item, scheme))
    widgets.describe_scheme(analysis, scheme)
    profile.show_flags(analysis, item)
    widgets.chart(figures.caterpillar(table), "caterpillar")
    st.caption(
        "Lines are 95% intervals, where the scheme has them. By chance alone, about one fair rater "
        f"in twenty looks lenient or severe. Judging takes {raters.ENOUGH_TO_JUDGE} ratings, "
        "but a scheme also adjusts the marks of raters who have fewer."
    )
    widgets.table(table.filter(_PLAIN))
    widgets.show_unavailable(analysis, item)

    if len(standard := seeds.against_standard(fit.sitting.item(item))):
        st.header("Against the standard", anchor=False)
        widgets.paragraph(seeds.standard_sentence(standard))
        widgets.table(standard.drop(columns=["item", "se"]))

    st.header("One rater", anchor=False)
    profile.show_profile(analysis, item)
    st.header("Statistics", anchor=False)
    profile.show_everyone(analysis, item)
    agreement.show_raters(analysis, item)
    _statistics(analysis, item)


def _statistics(analysis: Analysis, item: str) -> None:
    fit = analysis.fit
    widgets.section(
        "Variance components, reliability and mean squared errors",
        "variances",
        lambda: _variances(fit, item),
    )
    widgets.section("Each scheme's coefficients", "coefficients", lambda: _coefficients(fit, item))
    widgets.section(
        "Covariances of the additive leniencies", "cov", lambda: _covariances(fit, item)
    )
    if "rasch" in fit.outcomes:
        widgets.section("The many-facet Rasch model", "rasch", lambda: rasch.show(analysis))
    widgets.section("Distribution of all scores", "all scores", lambda: _all_scores(fit, item))


def _variances(fit: Fit, item: str) -> None:
    if len(components := variances.variance_table(fit)):
        widgets.table(components)
    if len(errors := variances.error_table(fit, item)):
        st.caption("The error of a score on this item, if scripts were dealt at random:")
        widgets.table(errors)
    else:
        st.caption("Mean squared errors need one operational mark an essay, and a study.")


def _all_scores(fit: Fit, item: str) -> None:
    widgets.chart(figures.score_distribution(raters.score_shares(fit.sitting.item(item))), "all")


def _coefficients(fit: Fit, item: str) -> None:
    schemes = [name for name, outcome in fit.outcomes.items() if item in outcome.adjustments]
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
