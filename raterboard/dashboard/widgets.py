"""Pieces that the pages share.

Users' text must never reach Markdown, which fetches images and makes links. Sentences that may
hold an id go through `lead`, `note` and `show_problems`; tables and select boxes are literal.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from html import escape
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from raterboard.analysis import Analysis
from raterboard.core.findings import InputError, Problem
from raterboard.dashboard import going
from raterboard.dashboard.form_words import in_form_words
from raterboard.dashboard.hosting import session
from raterboard.dashboard.tables import table as table
from raterboard.report.columns import column
from raterboard.report.finding_rows import with_plain_spelling
from raterboard.report.summary import by_reason, scheme_label, schemes_in_order
from raterboard.report.verdict import headline
from raterboard.schemes import SCHEMES

_CHART = {"displaylogo": False, "modeBarButtons": [["toImage", "resetScale2d"]]}
# For a list of people. Streamlit's own loose matching would offer the wrong one, and Enter take it.
NAMES: dict[str, Any] = {"format_func": with_plain_spelling, "filter_mode": "contains"}


def lead(sentence: str) -> None:
    """The page's answer."""
    st.html(f'<p class="rb-lead">{escape(sentence)}</p>')


def code(text: str) -> str:
    """Users' text for a label: in a code span, Markdown makes no link and fetches no image."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {' '.join(text.split())} {fence}"


def paragraph(text: str) -> None:
    st.html(f'<p style="margin: 0; max-width: 60rem">{escape(text)}</p>')


def name(text: str, about: str) -> None:
    """Users' name for something, over a line of small print."""
    st.html(
        f'<p class="rb-name"><strong>{escape(text)}</strong><br><small>{escape(about)}</small></p>'
    )


def prose_table(frame: pd.DataFrame) -> None:
    """A short table of text whose last column has sentences, which wrap."""
    titles = {heading: column(heading).title for heading in frame.columns}
    st.html(frame.rename(columns=titles).to_html(index=False, border=0, classes="rb-prose"))


def show_grave_findings(analysis: Analysis) -> None:
    warning(*analysis.findings_that_are(grave=True))


def show_verdict(analysis: Analysis) -> None:
    st.html(
        f'<div class="rb-verdict"><strong>{headline(analysis)}</strong>'
        f'<p class="rb-lead">{escape(analysis.verdict.reason)}</p></div>'
    )


def note(*sentences: str) -> None:
    """Worth knowing, and no more."""
    _boxes("rb-note", sentences)


def warning(*sentences: str) -> None:
    """Someone should act on it."""
    _boxes("rb-note rb-warning", sentences)


def all_clear(*sentences: str) -> None:
    """It was looked into, and there is no concern."""
    _boxes("rb-note rb-clear", sentences)


def _boxes(classes: str, sentences: Sequence[str]) -> None:
    if sentences:
        st.html("".join(f'<p class="{classes}">{escape(text)}</p>' for text in sentences))


def figures(by_title: Mapping[str, str], about: str | None = None) -> None:
    """A row of headline numbers. `about` is the help beside the first."""
    for number, (place, title) in enumerate(zip(st.columns(4), by_title, strict=False)):
        place.metric(
            title, by_title[title], help=None if number else about, border=True, height="stretch"
        )


def show_problems(problems: Iterable[Problem]) -> None:
    for problem in map(in_form_words, problems):
        st.html(
            f'<p class="rb-problem" role="alert"><strong>{escape(problem.place)}</strong><br>'
            f"{escape(problem.cause)} {escape(problem.remedy)}</p>"
        )


@contextmanager
def showing_problems() -> Iterator[None]:
    """A refusal ends the block, and is shown in its place."""
    try:
        yield
    except InputError as error:
        show_problems(error.problems)


def show_question(question: Problem) -> None:
    question = in_form_words(question)
    st.html(
        f'<p class="rb-question"><small>{escape(question.place)}</small><br>'
        f"{escape(question.cause)} <strong>{escape(question.remedy)}</strong></p>"
    )


def section(title: str, key: str, fill: Callable[[], None], opened: bool = False) -> None:
    """A section whose contents are worked out only while it is open."""
    expander = st.expander(
        title, opened, key=f"{key}, opened" if opened else key, on_change="rerun"
    )
    if expander.open:
        with expander:
            fill()


def chart(figure: go.Figure, key: str, clicked: Callable[[Any], None] | None = None) -> None:
    """`clicked` is given the point that was clicked, with its `customdata`."""
    if clicked is None:
        st.plotly_chart(figure, key=key, config=_CHART)
        return
    key = f"{key} {going.clicks()}"

    def select() -> None:
        for point in st.session_state[key].selection.points[:1]:
            clicked(point)

    st.plotly_chart(figure, key=key, config=_CHART, on_select=select, selection_mode="points")


def download(
    label: str, make: Callable[[], bytes], name: str, primary: bool = False, help: str | None = None
) -> None:
    """The only way to give the user a file: the gate refuses Streamlit's own addresses."""
    st.download_button(  # noqa: TID251
        label,
        session.offer(label, name, make),
        name,
        key=f"download {label}",
        help=help,
        type="primary" if primary else "secondary",
        icon=":material/download:",
        on_click="ignore",
    )


def pick_item(analysis: Analysis) -> str:
    names = analysis.sitting.listed_items
    if len(names) == 1:
        return names[0]
    if (wanted := st.session_state.pop("opened item", None)) in names:
        st.session_state["item"] = wanted
    return st.selectbox("Item", names, key="item", width=220, persist_state="session")


def pick_scheme(analysis: Analysis, among: Sequence[str], label: str = "Scheme") -> str:
    """The choice follows the user from page to page, wherever that scheme has something to show."""
    names = [name for name in schemes_in_order(analysis) if name in among]
    wanted = st.session_state.get("scheme")
    key = f"scheme {st.context.url} {names} {list(analysis.verdict.unsuitable)}"
    st.session_state[key] = wanted if wanted in names else names[0]
    return st.selectbox(
        label,
        names,
        format_func=lambda name: scheme_label(name, analysis.verdict.unsuitable),
        key=key,
        width=440,
        on_change=lambda: st.session_state.update(scheme=st.session_state[key]),
    )


def describe_scheme(analysis: Analysis, name: str) -> None:
    place = st.container()
    place.caption(SCHEMES[name].description)
    if why := analysis.verdict.unsuitable.get(name):
        place.warning(f"**Unsuitable for these marks.** {why}")
    elif name != analysis.verdict.recommended:
        place.caption(
            "This scheme is shown for comparison: the Summary page does not recommend it."
        )


def show_unavailable(analysis: Analysis, item: str | None = None) -> None:
    """The schemes that the data cannot support, at all or on one item, with the reasons."""
    reasons = dict(analysis.fit.unavailable)
    for name, outcome in analysis.fit.outcomes.items():
        if item and item in outcome.skipped:
            reasons[name] = f"Not for this item: {outcome.skipped[item]}."
    if reasons:
        with st.expander(f"Unavailable: {', '.join(reasons)}", expanded=not analysis.fit.outcomes):
            note(*by_reason("Unavailable", reasons))


def offer_unasked(analysis: Analysis) -> None:
    for name in analysis.fit.unasked:
        st.button(f"Fit {scheme_label(name)} too", on_click=_ask_for, args=(name,))


def _ask_for(scheme: str) -> None:
    seat = session.current()
    seat.attempt(lambda: seat.workspace.ask_for(scheme))
