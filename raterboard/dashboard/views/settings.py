"""The Settings page: scales, weights, cuts and marking rules."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from raterboard.core.exam import Choice, Exam
from raterboard.core.presets import PRESETS, with_preset
from raterboard.core.wording import number
from raterboard.dashboard import going, widgets
from raterboard.dashboard.fields import Fields, grade_fields
from raterboard.dashboard.hosting.seat import Seat
from raterboard.dashboard.typed import number_text, parse_typed
from raterboard.dashboard.views import mark_rules, problems, questions
from raterboard.intake.exam_file import exam_toml
from raterboard.intake.marks import Marks
from raterboard.intake.settling import under_item_names
from raterboard.report.agenda import matters
from raterboard.report.applied import (
    ALLOCATIONS,
    COMBINE_RULES,
    REMARK_RULES,
    REPEAT_RULES,
    missing_rules,
    part_table,
    rule_table,
)
from raterboard.report.setting_names import BOXES, ITEM_BOXES

_DIRECTIONS = {None: "Not stated (higher)", False: "Higher", True: "Lower: 1 is better than 5"}
_USUAL, _RARE = ("min", "max", "weight"), ("step", "inconsistency_variance", "adjust")
_TITLES = ITEM_BOXES | {"adjust": "Adjustment"}
_HELP = {
    "step": "The gap between possible marks. If empty, it is read from the marks.",
    "inconsistency_variance": "From an earlier study, for an item that has no second marks.",
    "adjust": "Without a tick, the item counts just as it was marked.",
    "allocation": "If they were dealt at random, a rater's average shows their leniency too.",
    "tolerance": "Your board's own margin, against which the raters' agreement is shown.",
}
_NO_BOX = object()
_ITEMS_IN_VIEW = 8


def show(seat: Seat) -> None:
    results = seat.results
    with st.container():
        if results.problems:
            problems.show(seat)
        elif not results.marks:
            widgets.lead("This page will have the scales, weights and cuts, once marks are in.")
            going.link("Go to the Marks page", going.HOME, primary=True)
        elif results.approval:
            widgets.lead("The grades are approved, so the settings are frozen.")
        else:
            widgets.lead("Give each item's highest mark and weight, and the cuts between grades.")
        if results.analysis:
            widgets.warning(*(m.text for m in matters(results.analysis) if m.page == "Settings"))
            questions.show_foreseen(seat)
    if results.approval and results.analysis:
        widgets.table(part_table(results.analysis))
        widgets.table(rule_table(results.analysis), whole=True)
    elif results.marks and not results.approval:
        _form(seat, results.marks)
    if results.layouts:
        mark_rules.show(seat)
        download_button(seat)


def _form(seat: Seat, marks: Marks) -> None:
    exam, fields = under_item_names(seat.work.exam, marks.items), Fields(seat, "settings")
    with st.container(border=True):
        name, board = st.columns(2)
        typed: dict[str, Any] = {}
        for place, key in (name, "name"), (board, "board"):
            with place:
                typed[key] = fields.text(BOXES[key], getattr(exam, key))
        typed |= _parts(fields, exam, marks)
        typed["choices"] = _choices(fields, exam, marks)
        st.subheader("Grades", anchor=False)
        typed["low_is_good"] = fields.choice(
            "Better marks are", _DIRECTIONS, exam.low_is_good, width=320
        )
        typed["grades"] = grade_fields(fields, exam)
        st.subheader("Marking rules", anchor=False)
        typed |= _usual_rules(fields, exam)
        with st.expander("Rarely needed: mark steps, variances, pooled codes and presets"):
            for item, rare in _item_grid(fields, exam, marks, _RARE).items():
                typed["items"][item] |= rare
            typed |= _rare_rules(fields, exam, marks)
            _preset(seat, exam, marks)
        fields.apply_button("Apply settings", lambda: parse_typed(typed, exam))


def _preset(seat: Seat, exam: Exam, marks: Marks) -> None:
    preset = st.menu_button(
        "Use an AP exam's weights and cuts",
        list(PRESETS),
        format_func=lambda k: PRESETS[k].name,
        disabled=not seat.can_edit,
    )
    if preset:
        with widgets.showing_problems():
            seat.set_exam(with_preset(exam, PRESETS[preset], marks.items))
            going.again()


def download_button(seat: Seat) -> None:
    results, exam = seat.results, seat.work.exam
    widgets.download(
        "Download the settings",
        lambda: exam_toml(results.for_next_time(exam)).encode(),
        "exam.toml",
        help="Upload this file with next time's marks, or give it to the command.",
    )


def _parts(fields: Fields, exam: Exam, marks: Marks) -> dict[str, Any]:
    about = "An examinee's composite, or total, is the sum of each part's score times its weight."
    st.subheader("Scales and weights", anchor=False, help=about)
    typed: dict[str, Any] = {"items": _item_grid(fields, exam, marks, _USUAL)}
    if marks.has_objective:
        with st.container(key="grid objective"):
            values = {"min": _NO_BOX, "max": exam.objective.max, "weight": exam.objective.weight}
            typed["objective"] = _row(fields, "Objective score", "the objective score", values)
    return typed


def _item_grid(
    fields: Fields, exam: Exam, marks: Marks, keys: tuple[str, ...]
) -> dict[str, dict[str, Any]]:
    """A row of boxes for each item. What is typed for all fills the boxes that were left alone."""
    with st.container(key=f"headings {keys[0]}"):
        first, *places = st.columns(4)
        first.markdown("**Item**")
        for place, key in zip(places, keys, strict=True):
            place.markdown(f"**{_TITLES[key]}**", help=_HELP.get(key))
    items, for_all = {}, {}
    with st.container(key=f"grid {keys[0]}"):
        if len(marks.items) > 1 and keys == _USUAL:
            typed = _row(fields, "Set for all", "every item", dict.fromkeys(keys))
            for_all = {key: text for key, text in typed.items() if text.strip()}
        is_long = len(marks.items) > _ITEMS_IN_VIEW
        with st.container(height=420 if is_long else "content", border=False):
            for position, name in enumerate(marks.listed_items, start=1):
                values = {key: getattr(exam.rules(name), key) for key in keys}
                hint = f"Highest seen: {number(marks.highest[name])}"
                own = items[name] = _row(fields, name, f"item {position}", values, hint)
                own |= {
                    key: text
                    for key, text in for_all.items()
                    if own[key] == number_text(values[key])
                }
    return items


def _row(
    fields: Fields, title: str, whose: str, values: Mapping[str, Any], highest: str = ""
) -> dict[str, Any]:
    first, *places = st.columns(4, vertical_alignment="center")
    first.text(title)
    typed: dict[str, Any] = {}
    for place, (key, value) in zip(places, values.items(), strict=True):
        label, name = f"{_TITLES[key]} of {whose}", f"{key} of {whose.split()[0]} {title}"
        with place:
            if isinstance(value, bool):
                typed[key] = fields.tick(label, value, name, label_visibility="collapsed")
            elif value is not _NO_BOX:
                hint = highest if key == "max" else None
                typed[key] = fields.number(
                    label, value, name, placeholder=hint, label_visibility="collapsed"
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
                marks.listed_items,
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


def _usual_rules(fields: Fields, exam: Exam) -> dict[str, Any]:
    typed = _in_columns(
        fields,
        exam,
        allocation=(BOXES["allocation"], ALLOCATIONS),
        combine=(BOXES["combine"], {None: "Not stated (averaged)"} | COMBINE_RULES),
        remarks=(BOXES["remarks"], REMARK_RULES),
        missing_parts=("An examinee who lacks a part", missing_rules(exam)),
    )
    typed["tolerance"] = fields.number(
        BOXES["tolerance"],
        exam.tolerance,
        placeholder="Not set",
        help=_HELP["tolerance"],
        width=320,
    )
    return typed


def _rare_rules(fields: Fields, exam: Exam, marks: Marks) -> dict[str, Any]:
    seconds = {None: "They count", "check": "They are checks: the first mark counts"}
    forms = {"rating-scale": "Rating scale", "partial-credit": "Partial credit"}
    typed = _in_columns(
        fields,
        exam,
        second_marks=("Second marks that the files do not explain", seconds),
        repeats=("One rater's two scores for an essay", {None: "Ask if it matters"} | REPEAT_RULES),
        rasch_form=("Form of the Rasch model", {None: "By the items' scales"} | forms),
    )
    typed["pooled_raters"] = fields.several(
        "Codes that stand for several raters",
        list(dict.fromkeys([*marks.raters, *exam.pooled_raters])),
        list(exam.pooled_raters),
        placeholder="None",
        **widgets.NAMES,
    )
    return typed


def _in_columns(
    fields: Fields, exam: Exam, **choices: tuple[str, Mapping[Any, str]]
) -> dict[str, Any]:
    """A drop-down list for each setting, given its label and its options."""
    typed = {}
    places = *st.columns(2), *st.columns(2)
    for place, (key, (label, options)) in zip(places, choices.items(), strict=False):
        with place:
            typed[key] = fields.choice(label, options, getattr(exam, key), help=_HELP.get(key))
    return typed
