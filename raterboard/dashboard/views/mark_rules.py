"""The form for attempts, self-marks, missing codes and letters."""

from typing import Any

import streamlit as st

from raterboard.core.decisions import Decisions
from raterboard.core.exam import Exam
from raterboard.dashboard.fields import Fields
from raterboard.dashboard.hosting.seat import Seat
from raterboard.dashboard.typed import labels_text
from raterboard.dashboard.typed_marking import (
    letters_text,
    parse_marking,
    real_marks_text,
)
from raterboard.grading.approval.frozen import settings_beside
from raterboard.intake.letters import LetterQuestion
from raterboard.report.marking_rules import ATTEMPT_RULES, SELF_MARK_RULES

_ASK: dict[str | None, str] = {None: "Ask if it matters"}


def show(seat: Seat) -> None:
    """It needs no marks, as a file of letters has none until their points are known."""
    questions = [each for each in seat.results.problems if isinstance(each, LetterQuestion)]
    unknown = [letter for question in questions for letter in question.letters]
    with st.expander("Letters, missing codes, attempts and self-marks", expanded=bool(unknown)):
        _form(seat, unknown)


def _form(seat: Seat, unknown: list[str]) -> None:
    exam, fields = seat.work.exam, Fields(seat, "marking")
    typed: dict[str, Any] = {}
    left, middle, right = st.columns(3)
    with left:
        typed["letters"] = fields.lines(
            "Letters",
            letters_text(exam.letters, unknown),
            height=240,
            placeholder="A = 18\nB+ = 15",
            help="Each letter or level on a line of its own, with its points.",
        )
    with middle:
        typed["missing_codes"] = fields.text(
            "Codes for no mark", labels_text(exam.missing_codes), placeholder="For example: 99, X"
        )
        typed["real_marks"] = fields.lines(
            "Values confirmed as real marks",
            real_marks_text(exam.real_marks),
            placeholder="For example: essay = 99",
            help="Each item on a line of its own, with the values that need no question.",
        )
        typed["percentages"] = fields.tick("55% and 0.55 are both 55", exam.percentages)
    with right:
        typed["attempts"] = fields.choice(
            "An examinee's attempts", _ASK | {**ATTEMPT_RULES}, exam.attempts
        )
        typed["attempt_order"] = fields.text(
            "Order of attempts, if it is not evident",
            labels_text(label or "(empty)" for label in exam.attempt_order),
            placeholder="For example: June, August",
        )
        typed["self_marks"] = fields.choice(
            "Marks that examinees gave themselves", _ASK | {**SELF_MARK_RULES}, exam.self_marks
        )

    def as_typed() -> Exam:
        stated = parse_marking(typed, exam)
        if not seat.results.approval:
            return stated
        return settings_beside(exam, Decisions(approval=seat.results.approval), stated)

    fields.apply_button("Apply these rules", as_typed)
