"""Boxes for an exam's settings, and the button that applies them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import streamlit as st

from raterboard.core.exam import Exam, GradeRules
from raterboard.dashboard import going, widgets
from raterboard.dashboard.hosting.seat import Seat
from raterboard.dashboard.typed import cuts_text, labels_text, number_text
from raterboard.report.setting_names import BOXES

_UNAPPLIED = "unapplied"  # by form: the label of its button if it has been edited


@dataclass
class _Box:
    shown: object
    emptied: int = 0  # how often; as part of its key, this makes the browser forget what was typed


class Fields:
    """The boxes of one form, each of which shows a setting until something else is typed.

    What is typed lasts through an upload, a visit to another page and someone else's change, unless
    that changes the box's own setting. This is no `st.form`, whose contents the server could not
    see before a download, but Enter in a box applies it as it would one.
    """

    def __init__(self, seat: Seat, form: str) -> None:
        """`form` is one word, by which `keys_and_menu.js` finds a box's button."""
        self._seat = seat
        self._form, self._button = f"field {form} {seat.view.kept.id}", f"apply {form}"
        self._boxes: dict[str, _Box] = st.session_state.setdefault(self._form, {})
        self._edited: list[_Box] = []

    def text(self, label: str, shown: str, name: str = "", **style: Any) -> str:
        """`name` tells the box apart, where its label could come to stand for another setting."""
        return str(self._box(st.text_input, label, name, shown, shown, **style))

    def lines(self, label: str, shown: str, **style: Any) -> str:
        return str(self._box(st.text_area, label, "", shown, shown, **style))

    def number(self, label: str, value: Decimal | None, name: str = "", **style: Any) -> str:
        """Returned as typed, so that it stays exact."""
        return self.text(label, number_text(value), name, **style)

    def count(self, label: str, shown: int, name: str, **style: Any) -> int:
        return int(self._box(st.number_input, label, name, shown, 1, None, shown, **style))

    def tick(self, label: str, shown: bool, name: str = "", **style: Any) -> bool:
        return bool(self._box(st.checkbox, label, name, shown, shown, **style))

    def choice(
        self, label: str, options: Mapping[Any, str], value: object, name: str = "", **style: Any
    ) -> Any:
        """A drop-down list. `options` gives the words for each value that it can return."""
        by_words = {words: option for option, words in options.items()}
        given = list(by_words), list(options).index(value)
        return by_words[self._box(st.selectbox, label, name, options[value], *given, **style)]

    def several(
        self, label: str, options: Sequence[str], shown: list[str], name: str = "", **style: Any
    ) -> list[str]:
        return list(self._box(st.multiselect, label, name, shown, options, shown, **style))

    def apply_button(self, label: str, typed: Callable[[], Exam], primary: bool = True) -> None:
        """`typed` gives the settings as the boxes have them, or raises `InputError`."""
        seat, is_edited = self._seat, bool(self._edited)
        with st.container(horizontal=True, vertical_alignment="center"):
            is_pressed = st.button(
                label,
                self._button,
                on_click=self._remind_of,  # the user may leave the page before it gets this far
                args=(label,),
                type="primary" if primary else "secondary",
                disabled=not seat.can_edit,
            )
            if is_edited:
                every_box = list(self._boxes.values())
                st.button("Discard", f"{self._form} discard", on_click=_empty, args=(every_box,))
                st.caption("Not applied yet. A download from this page would apply it too.")
        seat.has_unapplied |= is_edited
        self._remind_of(label if is_edited else None)
        if is_pressed or (is_edited and seat.must_apply):
            with widgets.showing_problems():
                seat.set_exam(typed())
                if not seat.notices:
                    _empty(self._edited)  # the user may by now be typing in another
                    st.session_state["applied"] = self._form, seat.seen
                going.again()
        elif st.session_state.get("applied") == (self._form, seat.view.revision):
            self._say_applied()

    def _remind_of(self, label: str | None) -> None:
        st.session_state.setdefault(_UNAPPLIED, {})[self._form] = label

    def _say_applied(self) -> None:
        if self._seat.results.problems:
            st.error("Applied, but there are no results yet: see the top of this page.")
        elif not self._edited:
            st.success("Applied. Every page now uses these settings.")

    def _box(
        self,
        box: Callable[..., Any],
        label: str,
        name: str,
        shown: object,
        *given: Any,
        **style: Any,
    ) -> Any:
        own = self._boxes.setdefault(name or label, _Box(shown))
        if own.shown != shown:
            own.shown = shown
            _empty([own])
        key = f"{self._form} {own.emptied} {name or label} {shown}"
        is_off = not self._seat.can_edit
        typed = box(label, *given, key=key, persist_state="session", disabled=is_off, **style)
        if typed != shown:
            self._edited.append(own)
        return typed


def _empty(boxes: Iterable[_Box]) -> None:
    """Of what was typed, so that they show their settings again."""
    for box in boxes:
        box.emptied += 1


def remind_of_unapplied(seat: Seat) -> None:
    """On the other pages, whose results and downloads are without what was typed."""
    labels = [label for label in st.session_state.get(_UNAPPLIED, {}).values() if label]
    if labels and not (seat.has_unapplied or seat.results.approval):
        st.warning(f"Settings that you typed are not in use until you press **{labels[0]}**.")


def grade_fields(fields: Fields, exam: Exam) -> dict[str, Any]:
    """The grades and their cuts, as the Settings and Grades pages both show them."""
    rules = exam.grades or GradeRules()
    first, example, halves = "lowest", "fail, pass, merit", "up"
    if exam.low_is_good:
        first, example, halves = "best", "merit, pass, fail", "down"
    labels, cuts, rounding = st.columns([2, 2, 1])
    typed: dict[str, Any] = {}
    with labels:
        typed["labels"] = fields.text(
            f"Grades, {first} first",
            labels_text(rules.labels),
            placeholder=f"For example: {example}",
            help="In order of rising composite, so the best comes first if lower marks are better.",
        )
    with cuts:
        typed["cuts"] = fields.text(
            BOXES["grades.cuts"],
            cuts_text(rules.cuts),
            placeholder="For example: 50, 70",
            help="The least composite that earns each grade after the first.",
        )
    with rounding:
        typed["round_to"] = fields.number(
            BOXES["grades.round_to"],
            rules.round_to,
            placeholder="No rounding",
            help=f"1 rounds to whole points before grading. Halves round {halves}.",
        )
    typed["keep_shares"] = fields.tick(
        "Re-set each scheme's cuts so that every grade keeps its share of examinees",
        rules.keep_shares,
    )
    return typed
