"""A small plot for each team or rater, as cards that wrap to the width of the screen."""

from base64 import b64encode
from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from raterboard.dashboard import widgets
from raterboard.dashboard.figures.teams import small_plot
from raterboard.report.team_fit import OFF, TeamFit

_ON_A_PAGE = 18
_CELLS = 22  # a side, on which a small plot's points are merged
# The button's own area is stretched over its card, so that a click anywhere on the plot opens it.
_STYLE = """<style>
[class*="st-key-team-card"] { position: relative; padding: .5rem; border-radius: .5rem;
  box-shadow: inset 0 0 0 1px #7A859455; }
[class*="st-key-team-card"]:has(.rb-off) { background: #F0A2021F;
  box-shadow: inset 0 0 0 2px #D98A00; }
[class*="st-key-team-card"]:hover { background: #7A85941A; }
[class*="st-key-team-card"] .stElementContainer { position: static; }
[class*="st-key-team-card"] button { min-height: 0; text-align: left; }
[class*="st-key-team-card"] button::after { content: ""; position: absolute; inset: 0; z-index: 1; }
[class*="st-key-team-card"] button code { all: unset; font-weight: 600; overflow-wrap: anywhere; }
[class*="st-key-team-card"] img { display: block; width: 100%; margin: .2rem 0; }
[class*="st-key-team-card"] small { display: block; font-size: .8rem; line-height: 1.3; }
.rb-off::before { content: "warning" / ""; font: 1rem/1 "Material Symbols Rounded";
  vertical-align: -.2em; margin-right: .2rem; }
</style>"""


def show_cards(found: TeamFit, table: pd.DataFrame, open_one: Callable[[Any], None]) -> None:
    """`open_one` is given the clicked card's rater, or pair of raters."""
    st.html(_STYLE)
    cards, start = st.container(horizontal=True, gap="xsmall"), 0
    if len(table) > _ON_A_PAGE:
        with st.container(horizontal=True, vertical_alignment="center"):
            key = f"cards {found.part.name} {found.scheme} {len(table)}"
            pages = len(range(0, len(table), _ON_A_PAGE))
            start = _ON_A_PAGE * (st.pagination(pages, key=key, persist_state="session") - 1)
            st.caption(
                f"{start + 1:,} to {min(start + _ON_A_PAGE, len(table)):,} of {len(table):,}"
            )
    rows = table.iloc[start : start + _ON_A_PAGE]
    drawn = zip(rows.iterrows(), found.points(rows, _CELLS), strict=True)
    for place, ((_, row), points) in enumerate(drawn):
        names = [row["rater"]] if "rater" in row else [row["rater_1"], row["rater_2"]]
        with cards.container(key=f"team-card-{place}", width=140, gap=None):
            st.button(
                " and ".join(map(widgets.code, names)),
                key=f"open card {place}",
                type="tertiary",
                on_click=open_one,
                args=(names[0] if len(names) == 1 else tuple(names),),
            )
            picture = b64encode(small_plot(row, points, found.extent).encode()).decode()
            reading = f'<b class="rb-off">{OFF}</b>' if row["team_fit"] == OFF else row["team_fit"]
            st.html(
                f'<img alt="" src="data:image/svg+xml;base64,{picture}"><small>{reading}<br>'
                f"{row['misfit']:.2f} points off<br>{row['essays']:,} shared</small>"
            )
