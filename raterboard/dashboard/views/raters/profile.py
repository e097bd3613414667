"""One rater: their whole script, and then their items."""

import streamlit as st

from raterboard.analysis import Analysis
from raterboard.core.wording import counted
from raterboard.dashboard import going, widgets
from raterboard.dashboard.figures import profiles as figures
from raterboard.dashboard.figures.raters import score_distribution
from raterboard.dashboard.hosting.session import current
from raterboard.dashboard.views.raters import opening
from raterboard.dashboard.views.sittings import across
from raterboard.export.contents import zipped
from raterboard.export.pdf.feedback import feedback_sheet, feedback_sheets, sheet_names
from raterboard.report import alerts, habits, overview, profiles, rater_items, raters, stops
from raterboard.report.summary import scheme_label

_MOST_BANDS = 13
_NO_ACTION = rater_items.IN_LINE, habits.NOT_ENOUGH, habits.NOT_FLAGGED


def show(analysis: Analysis, rater: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        back = ("rater", None)
        st.button("All raters", icon=":material/arrow_back:", on_click=going.open_one, args=back)
        opening.pick_rater(analysis, rater)
        _downloads(analysis, rater)
    _whole_script(analysis, rater)
    by_item = profiles.profiles_of(analysis, rater)
    if not by_item:  # a stop can leave a rater with no mark
        return
    item = next(iter(by_item))
    if len(by_item) > 1:
        table = rater_items.own_items(analysis, list(by_item.values()))
        st.subheader("Item by item", anchor=False)
        widgets.table(table)
        item = _pick_item(table["item"].tolist())
    _one_item(analysis, by_item[item])
    widgets.section(
        "Statistics: all their scores, and other ways to measure their leniency",
        "own scores",
        lambda: _statistics(analysis, by_item[item], rater),
    )
    widgets.section(
        "This rater in other sittings", "elsewhere", lambda: across.show_rater(current(), rater)
    )


def _whole_script(analysis: Analysis, rater: str) -> None:
    own = overview.overview(analysis).standings[rater]
    box = widgets.all_clear if own.word == habits.NO_CONCERN else widgets.note
    (widgets.warning if own.word in overview.NEED_ACTION else box)(
        rater_items.standing_sentence(analysis, rater)
    )
    if leniency := rater_items.own_leniency_sentence(analysis, rater):
        widgets.lead(leniency)
    if held_back := rater_items.held_back_sentence(analysis, rater):
        st.caption(held_back)
    if own.stop:
        widgets.paragraph(stops.stop_sentence(analysis, own.stop))
    if own.alerts:
        with st.expander("What raised the alert"):
            for alert in own.alerts:
                widgets.paragraph(alerts.full_text(alert))
        going.link("See their days, or stop them, on the Marking page", "Marking")


def _pick_item(items: list[str]) -> str:
    key = f"own item {going.clicks()}"
    if (wanted := st.session_state.pop("opened item", None)) in items:
        st.session_state[key] = wanted
    return st.selectbox("One item in detail", items, key=key, width=300)


def _one_item(analysis: Analysis, own: profiles.Profile) -> None:
    said = []
    for each in rater_items.own_comments(analysis, own):
        verdict = "" if each.assessment == each.habit else f": {each.assessment.lower()}"
        said.append((each.assessment, f"{each.habit}{verdict}. {each.text}"))
    widgets.warning(*(text for assessment, text in said if assessment not in _NO_ACTION))
    widgets.note(*(text for assessment, text in said if assessment in _NO_ACTION))
    st.caption(own.basis)
    if own.essays:
        _shared_essays(own)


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


def _statistics(analysis: Analysis, own: profiles.Profile, rater: str) -> None:
    fit, unsuitable = analysis.fit, analysis.verdict.unsuitable
    widgets.chart(score_distribution(raters.score_shares(own.found.item, rater)), "own")
    st.caption("Their habits on this item, as measured for the flags and the feedback sheet:")
    widgets.table(profiles.by_item([own]).drop(columns="assessment"))
    if raters.schemes_with_leniency(fit, own.item):
        st.caption("What each scheme would take off their marks on this item:")
        table = raters.one_rater(fit, own.item, rater)
        widgets.table(table.assign(scheme=[scheme_label(s, unsuitable) for s in table["scheme"]]))
