"""The Raters page's flags, and its profile of one rater."""

import streamlit as st

from raterboard.analysis import Analysis
from raterboard.core.wording import counted
from raterboard.dashboard import widgets
from raterboard.dashboard.figures import profiles as figures
from raterboard.dashboard.figures.raters import score_distribution
from raterboard.dashboard.hosting.session import current
from raterboard.dashboard.views.sittings import across
from raterboard.export.contents import zipped
from raterboard.export.pdf.feedback import feedback_sheet, feedback_sheets, sheet_names
from raterboard.report import flags, profiles, raters
from raterboard.report.summary import scheme_label

_MOST_BANDS = 13


def show_flags(analysis: Analysis, item: str) -> None:
    widgets.note(flags.flag_sentence(analysis, item))
    if len(table := flags.flags_on(analysis, item)):
        widgets.table(table)
    st.caption(
        "A flag needs a habit that is large as well as clear, so a rater can differ from the "
        "average and have none. Flags depend on no choice of scheme, and change no score."
    )


def show_profile(analysis: Analysis, item: str) -> None:
    if not (names := profiles.rater_names(analysis, item)):
        widgets.paragraph("No mark on this item names its rater.")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        rater = st.selectbox("Rater, the flagged first", names, width=320)
        _downloads(analysis, rater)
    by_item = profiles.profiles_of(analysis, rater)
    own = by_item[item]
    widgets.lead(own.sentence)
    widgets.note(
        *(f"{each.habit}: {each.assessment.lower()}. {each.text}" for each in own.comments)
    )
    if own.essays:
        st.caption(
            "A profile compares a rater with their own partners, so its figure can differ from "
            "the scheme's above. The scheme's is the one that adjusts marks."
        )
        _shared_essays(own)
    if len(by_item) > 1:
        st.subheader("Item by item", anchor=False)
        widgets.table(profiles.by_item(list(by_item.values())))
    widgets.section(
        "All this rater's scores, and each scheme's leniency",
        "own scores",
        lambda: _all_scores(analysis, item, rater),
        opened=not own.essays,
    )
    widgets.section(
        "This rater in other sittings", "elsewhere", lambda: across.show_rater(current(), rater)
    )


def show_everyone(analysis: Analysis, item: str) -> None:
    widgets.section(
        "Every rater's profile",
        "profiles",
        lambda: widgets.table(profiles.everyone(analysis, item)),
    )


def _downloads(analysis: Analysis, rater: str) -> None:
    names = sheet_names(analysis)
    if rater in names:
        widgets.download(
            "This rater's feedback sheet", lambda: feedback_sheet(analysis, rater), names[rater]
        )
    if len(names) > 1:
        widgets.download(
            f"All {counted(len(names), 'sheet')}",
            lambda: zipped(feedback_sheets(analysis)),
            "feedback.zip",
        )


def _shared_essays(own: profiles.Profile) -> None:
    days = own.by_day()
    scale, *time = st.columns(2 if len(days) > 1 else 1)
    with scale:
        st.subheader("Use of the scale", anchor=False)
        widgets.chart(figures.scale_use(own.scale_use(_MOST_BANDS)), "scale use")
    for place in time:
        with place:
            st.subheader("Day by day", anchor=False)
            widgets.chart(figures.by_day(days), "by day")
    if len(widest := own.disagreements()):
        st.subheader("Widest disagreements", anchor=False)
        widgets.table(widest)
    st.caption("These show the marks as given, so a partner's habits are in them too.")


def _all_scores(analysis: Analysis, item: str, rater: str) -> None:
    fit, unsuitable = analysis.fit, analysis.verdict.unsuitable
    widgets.chart(score_distribution(raters.score_shares(fit.sitting.item(item), rater)), "own")
    if raters.schemes_with_leniency(fit, item):
        own = raters.one_rater(fit, item, rater)
        widgets.table(own.assign(scheme=[scheme_label(s, unsuitable) for s in own["scheme"]]))
