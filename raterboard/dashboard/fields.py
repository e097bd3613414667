"""Form inputs for an exam's settings."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

import streamlit as st

from raterboard.core.exam import Exam, GradeRules
from raterboard.core.wording import number
from raterboard.dashboard.form_words import BOXES
from raterboard.dashboard.typed import cuts_text, labels_text


class Fields:
    """Inputs whose keys change with the workspace, so that they show its settings."""

    def __init__(self, revision: int) -> None:
        self._revision = revision

    def key(self, name: str) -> str:
        return f"{name} {self._revision}"

    def number(self, label: str, name: str, value: Decimal | None, **options: Any) -> str:
        """A box for a number, returned as typed so that it stays exact."""
        shown = "" if value is None else number(value)
        return str(st.text_input(label, shown, key=self.key(name), **options))

    def choice(self, label: str, options: Mapping[Any, str], value: object, **style: Any) -> Any:
        """A drop-down list. `options` gives the words for each value that it can return."""
        by_words = {words: option for option, words in options.items()}
        index = list(options).index(value)
        return by_words[st.selectbox(label, list(by_words), index, key=self.key(label), **style)]


def grade_fields(fields: Fields, exam: Exam) -> dict[str, Any]:
    """The grades and their cuts, as the Data and Grades pages both show them."""
    rules = exam.grades or GradeRules()
    first, example, halves = "lowest", "fail, pass, merit", "up"
    if exam.low_is_good:
        first, example, halves = "best", "merit, pass, fail", "down"
    labels, cuts, rounding = st.columns([2, 2, 1])
    typed: dict[str, Any] = {
        "labels": labels.text_input(
            f"Grades, {first} first",
            labels_text(rules.labels),
            key=fields.key("labels"),
            placeholder=f"For example: {example}",
            help="In order of rising composite, so the best comes first if lower marks are better.",
        ),
        "cuts": cuts.text_input(
            BOXES["grades.cuts"],
            cuts_text(rules.cuts),
            key=fields.key("cuts"),
            placeholder="For example: 50, 70",
            help="The least composite that earns each grade after the first.",
        ),
    }
    with rounding:
        typed["round_to"] = fields.number(
            BOXES["grades.round_to"],
            "round_to",
            rules.round_to,
            placeholder="No rounding",
            help=f"1 rounds to whole points before grading. Halves round {halves}.",
        )
    typed["keep_shares"] = st.checkbox(
        "Re-set each scheme's cuts so that every grade keeps its share of examinees",
        rules.keep_shares,
        key=fields.key("keep_shares"),
    )
    return typed
