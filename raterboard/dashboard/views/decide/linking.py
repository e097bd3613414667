"""Second marks that mend this sitting's links, and the plan for the next sitting."""

import streamlit as st

from raterboard.analysis import Analysis
from raterboard.core.caches import Latest
from raterboard.core.item import Item
from raterboard.dashboard import widgets
from raterboard.dashboard.hosting.seat import Seat
from raterboard.dashboard.views import uploading
from raterboard.export.contents import zipped
from raterboard.export.worksheets import worksheets
from raterboard.plans import links
from raterboard.plans.allocation import allocate
from raterboard.report import plans


def show(seat: Seat, analysis: Analysis) -> None:
    st.subheader("Mend the links", anchor=False)
    item = analysis.sitting.item(widgets.pick_item(analysis))
    with st.container():
        _repair(seat, analysis, item)
    st.subheader("Plan the next sitting", anchor=False)
    _next_sitting(analysis, item.name, [name for name in item.raters if name])


def _repair(seat: Seat, analysis: Analysis, item: Item) -> None:
    yardstick = analysis.fit.yardstick
    kept: Latest[links.Repair | None] = st.session_state.setdefault("repair", Latest())
    with st.spinner("Planning second marks"):
        repair = kept.get(item, lambda: links.repair(yardstick, item))
    if repair is None:
        widgets.note(f"A plan needs an item with 2 to {links.MOST_RATERS:,} raters.")
    else:
        widgets.paragraph(plans.repair_sentence(repair, yardstick.inconsistency.get(item.name)))
    if repair and repair.scripts:
        widgets.table(repair.marks)
        widgets.download(
            "Download the worksheets",
            lambda: zipped(worksheets(repair.marks, analysis.sitting)),
            "second-marks.zip",
        )
        uploading.show(seat, "Upload the filled-in worksheets", joining=True)


def _next_sitting(analysis: Analysis, item: str, raters: list[str]) -> None:
    names, ids, numbers = st.columns(3)
    listed = names.text_area("Raters, one on each line", "\n".join(raters), height=150)
    typed = ids.text_area("Examinees' ids, one on each line", placeholder="Optional", height=150)
    scripts = numbers.number_input(
        "Or the number of scripts",
        2,
        value=max(len(analysis.sitting.examinees), 2),
        disabled=bool(typed.strip()),
    )
    percent = numbers.number_input("Share to be marked twice (%)", 0.0, 100.0, 5.0, step=1.0)
    with widgets.showing_problems():
        plan = allocate(
            typed.splitlines() if typed.strip() else scripts, listed.splitlines(), percent, item
        )
        widgets.paragraph(plans.allocation_sentence(plan))
        widgets.download(
            "Download the plan's worksheets", lambda: zipped(worksheets(plan.marks)), "plan.zip"
        )
