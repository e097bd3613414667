"""Choosing the scheme and its limits, and seeing whom they move."""

from dataclasses import replace
from typing import Any

import streamlit as st

from raterboard.analysis import Analysis
from raterboard.core.findings import InputError
from raterboard.dashboard import widgets
from raterboard.dashboard.hosting.seat import Seat
from raterboard.dashboard.typed import number_text, typed_number
from raterboard.grading.results import OPERATIONAL
from raterboard.report import alerts, details, final, options, wrong_grades
from raterboard.report.columns import column
from raterboard.report.setting_names import BOXES
from raterboard.report.summary import scheme_label, schemes_in_order


def show(seat: Seat, analysis: Analysis) -> None:
    if analysis.decisions.approval or not seat.can_edit:
        widgets.note(*(f"{name}: {value}" for name, value in final.policy_facts(analysis).items()))
        if reason := analysis.exam.policy.reason:
            widgets.note(f"{BOXES['policy.reason']}: {reason}")
        if analysis.decisions.approval:
            st.caption("The policy is frozen by the approval.")
    else:
        _choices(seat, analysis)
    with st.container():
        widgets.warning(*alerts.flat_adjustment_sentences(analysis))
    if not analysis.exam.grades:
        st.info("Set the grades and cuts on the Settings page, to see whom a policy moves.")
        return
    if deducted := details.deduction_sentence(analysis):
        widgets.paragraph(deducted)
    with st.container():
        if wrong := wrong_grades.policy_sentences(analysis):
            widgets.paragraph(" ".join(wrong))
    if not analysis.decisions.approval and len(options.options(analysis)) > 1:
        is_quick = analysis.sitting.rating_count <= options.QUICK
        widgets.section(
            "The options side by side", "options", lambda: _options(seat, analysis), is_quick
        )
    st.subheader("By grade", anchor=False)
    widgets.table(final.by_grade(analysis))
    if len(movers := final.movers(analysis)):
        if len(centres := final.by_centre(analysis)):
            st.subheader("By centre", anchor=False)
            widgets.table(centres)
        st.subheader("Who moves", anchor=False)
        widgets.table(movers)


def _options(seat: Seat, analysis: Analysis) -> None:
    table, adopted = options.side_by_side(analysis), options.adopted(analysis)
    counts = [name for name in ("up", "down", "wrong_grades") if name in table]
    widths = [4.0, *(1.2 for _ in counts), 1.0]
    for cell, name in zip(
        st.container(key="headings of options").columns(widths), ["option", *counts], strict=False
    ):
        cell.caption(column(name).title, text_alignment="right" if name in counts else "left")
    for n, option in enumerate(options.options(analysis)):
        row = table.iloc[n]
        first, *cells, last = st.columns(widths, vertical_alignment="center")
        with first:
            widgets.name(row["option"], row["standing"])
        for cell, name in zip(cells, counts, strict=True):
            title = f'<span class="rb-phone-only">{column(name).title}: </span>'
            cell.html(f'<p class="rb-count">{title}{row[name]:,.0f}</p>')
        last.button(
            "Adopted" if option == adopted else "Adopt",
            key=f"adopt {option}",
            disabled=option == adopted or not seat.can_edit,
            on_click=seat.set_exam,
            args=(option.adopted_in(seat.work.exam),),
            width="stretch",
        )
    st.caption(
        "Moves are from the grades as marked, and leave overrides out. Adopting an option "
        "replaces the whole policy. To combine limits, use the boxes above."
    )


def _choices(seat: Seat, analysis: Analysis) -> None:
    policy, grades, verdict = analysis.exam.policy, analysis.exam.grades, analysis.verdict

    def choosing(name: str, until_changed: object = seat.view.revision) -> dict[str, Any]:
        """The box starts afresh once it is used, or `until_changed` is another value."""
        uses = f"policy {name}"
        key = f"{uses} {st.session_state.get(uses, 0)} {until_changed}"

        def apply() -> None:
            st.session_state[uses] = st.session_state.get(uses, 0) + 1
            section = "grades" if name == "keep_shares" else "policy"
            value = typed_number(st.session_state[key]) if name == "cap" else st.session_state[key]
            try:
                seat.amend({section: {name: value}})
            except InputError as error:
                place = BOXES[f"{section}.{name}"]  # and not the exam file
                seat.notices = tuple(replace(each, place=place) for each in error.problems)

        return {"key": key, "on_change": apply}

    def title(name: str) -> str:
        label = scheme_label(name, verdict.unsuitable)
        return f"{label} – recommended" if name == verdict.recommended else label

    names, off = [OPERATIONAL, *schemes_in_order(analysis)], policy.scheme == OPERATIONAL
    with st.container(horizontal=True):
        st.selectbox(
            BOXES["policy.scheme"],
            names,
            names.index(policy.scheme),
            title,
            width=480,
            **choosing("scheme"),
        )
        # A box for numbers would drop a decimal comma, and take 0,5 for 5.
        st.text_input(
            BOXES["policy.cap"],
            number_text(policy.cap),
            placeholder="No cap",
            disabled=off,
            width=240,
            **choosing("cap", until_changed=policy.cap),
        )
    worse = " (nobody gets a worse one)" if analysis.exam.low_is_good else ""
    for name, label, value in (
        ("only_clear", BOXES["policy.only_clear"], policy.only_clear),
        ("never_lower", BOXES["policy.never_lower"] + worse, policy.never_lower),
        ("keep_shares", BOXES["grades.keep_shares"], grades and grades.keep_shares),
    ):
        needs_grades = name != "only_clear" and grades is None
        st.checkbox(label, bool(value), disabled=off or needs_grades, **choosing(name))
    with st.container():
        if not off:
            widgets.describe_scheme(analysis, policy.scheme)
        elif verdict.recommended != OPERATIONAL:
            st.button(
                "Adopt the recommended scheme",
                type="primary",
                on_click=seat.set_exam,
                args=(replace(seat.work.exam, policy=replace(policy, scheme=verdict.recommended)),),
            )
    _reason(seat, policy.reason)


def _reason(seat: Seat, reason: str) -> None:
    """The box is never built anew, as it is often entered just as a change of policy clears it."""
    key, state = f"policy reason {seat.view.kept.id}", st.session_state
    if key not in state or state.get(f"{key} shown") != reason:
        state[key] = state[f"{key} shown"] = reason
    st.text_area(
        BOXES["policy.reason"],
        key=key,
        on_change=lambda: seat.amend({"policy": {"reason": state[key]}}),
        width=740,
    )
    st.caption(
        "This goes on the report's first page, and makes even no adjustment a decision. "
        "Write it last: any change of policy clears it."
    )
