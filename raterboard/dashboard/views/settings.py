"""The exam's settings, as a form on the Data page."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from raterboard.core.exam import Choice, Exam, ItemRules
from raterboard.core.findings import InputError
from raterboard.core.presets import PRESETS, with_preset
from raterboard.core.wording import number
from raterboard.dashboard import widgets
from raterboard.dashboard.fields import Fields, grade_fields
from raterboard.dashboard.hosting.seat import Seat
from raterboard.dashboard.typed import parse_typed
from raterboard.dashboard.views import marking
from raterboard.intake.exam_file import exam_toml
from raterboard.intake.marks import Marks
from raterboard.intake.settling import under_item_names
from raterboard.report.applied import (
    ALLOCATIONS,
    COMBINE_RULES,
    REMARK_RULES,
    REPEAT_RULES,
    missing_rules,
)
from raterboard.report.setting_names import BOXES, ITEM_BOXES

_DIRECTIONS = {None: "Not stated (higher)", False: "Higher", True: "Lower: 1 is better than 5"}
_WIDTHS = [2, 2, 2, 2, 2, 2.4, 1.2]
_ITEMS_IN_VIEW = 8


def show(seat: Seat, marks: Marks) -> None:
    st.header("Settings", anchor=False)
    exam = under_item_names(seat.work.exam, marks.items)
    with st.container(border=True):
        fields = Fields(seat, "settings")
        with st.container(horizontal=True):
            typed: dict[str, Any] = {
                "name": fields.text(BOXES["name"], exam.name, width=480),
                "board": fields.text(BOXES["board"], exam.board, width=480),
            }
        typed |= _parts(fields, exam, marks)
        typed["choices"] = _choices(fields, exam, marks)
        st.subheader("Grades", anchor=False)
        typed["low_is_good"] = fields.choice(
            "Better marks are", _DIRECTIONS, exam.low_is_good, width=320
        )
        typed["grades"] = grade_fields(fields, exam)
        typed |= _rules(fields, exam, marks)
        fields.apply_button("Apply settings", lambda: parse_typed(typed, exam))
    if not seat.results.problems:  # or it stands beside them
        marking.show(seat)
    with st.container(horizontal=True):
        download_button(seat)
        preset = st.menu_button(
            "Use an AP exam's weights and cuts",
            list(PRESETS),
            format_func=lambda k: PRESETS[k].name,
            disabled=not seat.can_edit,
        )
    if preset:
        try:
            seat.set_exam(with_preset(exam, PRESETS[preset], marks.items))
            st.rerun()
        except InputError as error:
            widgets.show_problems(error.problems)


def download_button(seat: Seat) -> None:
    results, exam = seat.results, seat.work.exam
    widgets.download(
        "Download the settings",
        lambda: exam_toml(results.for_next_time(exam)).encode(),
        "exam.toml",
        help="Upload this file with next time's marks, or give it to the command.",
    )


def _parts(fields: Fields, exam: Exam, marks: Marks) -> dict[str, Any]:
    st.subheader("Scales and weights", anchor=False)
    st.caption(
        "The composite is the sum of each part's score times its weight. Leave the last two boxes "
        "empty unless you know them: the step is read from the marks, and the variance is for an "
        "item with no second marks, from an earlier study."
    )
    titles = "Item", *ITEM_BOXES.values(), "Adjust"
    for place, title in zip(st.columns(_WIDTHS), titles, strict=True):
        place.markdown(f"**{title}**")
    typed: dict[str, Any] = {}
    if len(marks.items) > 1:
        places = st.columns(_WIDTHS, vertical_alignment="center")
        places[0].markdown("*Set for all*")
        for place, (key, title) in zip(places[1:4], ITEM_BOXES.items(), strict=False):
            with place:
                typed[key] = fields.number(
                    f"{title} of every item", None, label_visibility="collapsed"
                )
    with st.container(height=420 if len(marks.items) > _ITEMS_IN_VIEW else "content", border=False):
        items = {
            name: _item(fields, position, name, exam.rules(name), marks)
            | {key: value for key, value in typed.items() if value.strip()}
            for position, name in enumerate(marks.items, start=1)
        }
    if not marks.has_objective:
        return {"items": items}
    places = st.columns(_WIDTHS, vertical_alignment="center")
    places[0].markdown("Objective score")
    objective = {}
    for place, key in zip(places[2:4], ("max", "weight"), strict=True):
        with place:
            objective[key] = fields.number(
                f"{ITEM_BOXES[key]} of the objective score",
                getattr(exam.objective, key),
                label_visibility="collapsed",
            )
    return {"items": items, "objective": objective}


def _item(
    fields: Fields, position: int, name: str, rules: ItemRules, marks: Marks
) -> dict[str, Any]:
    first, *places, last = st.columns(_WIDTHS, vertical_alignment="center")
    first.text(name)
    hints = {"max": f"Highest seen: {number(marks.highest[name])}"}
    typed: dict[str, Any] = {}
    for place, (key, title) in zip(places, ITEM_BOXES.items(), strict=True):
        with place:
            typed[key] = fields.number(
                f"{title} of item {position}",
                getattr(rules, key),
                f"{key} of {name}",
                placeholder=hints.get(key),
                label_visibility="collapsed",
            )
    with last:
        typed["adjust"] = fields.tick(
            f"Adjust item {position}", rules.adjust, f"adjust {name}", label_visibility="collapsed"
        )
    return typed


def _choices(fields: Fields, exam: Exam, marks: Marks) -> list[dict[str, Any]]:
    """A row for each group of optional items, and an empty one for a further group."""
    if len(marks.items) < 2:
        return []
    choices = []
    for group, choice in enumerate([*exam.choices, Choice()], start=1):
        with st.container(horizontal=True):
            items = fields.several(
                "Optional items" if group == 1 else "A further group of optional items",
                marks.items,
                [item for item in choice.items if item in marks.items],
                f"optional {group}",
                placeholder="None",
                width=480,
            )
            best = fields.count(
                "How many of them count", choice.best or 1, f"best {group}", width=200
            )
        if items:
            choices.append({"items": items, "best": best})
    return choices


def _rules(fields: Fields, exam: Exam, marks: Marks) -> dict[str, Any]:
    st.subheader("Marking rules", anchor=False)
    unstated = {None: "Ask if it matters"}
    seconds = {None: "They count", "check": "They are checks: the first mark counts"}
    forms = {"rating-scale": "Rating scale", "partial-credit": "Partial credit"}
    choices: dict[str, tuple[str, Mapping[Any, str]]] = {
        "allocation": ("How scripts were dealt to raters", ALLOCATIONS),
        "combine": ("Several marks of one essay", {None: "Not stated (averaged)"} | COMBINE_RULES),
        "remarks": ("A re-mark", REMARK_RULES),
        "second_marks": ("Second marks with no role", seconds),
        "repeats": ("One rater's two scores for an essay", unstated | REPEAT_RULES),
        "missing_parts": ("An examinee who lacks a part", missing_rules(exam)),
        "rasch_form": ("Form of the Rasch model", {None: "By the items' scales"} | forms),
    }
    *places, last, margin = *st.columns(3), *st.columns(3), *st.columns(3)
    typed: dict[str, Any] = {}
    for place, (key, (label, options)) in zip(places, choices.items(), strict=True):
        with place:
            typed[key] = fields.choice(label, options, getattr(exam, key))
    with margin:
        typed["tolerance"] = fields.number(
            BOXES["tolerance"], exam.tolerance, placeholder="Not set"
        )
    with last:
        typed["pooled_raters"] = fields.several(
            "Codes that stand for several raters",
            list(dict.fromkeys([*marks.raters, *exam.pooled_raters])),
            list(exam.pooled_raters),
            placeholder="None",
        )
    return typed
