"""The form for attempts, self-marks, missing codes and letters."""

import streamlit as st

from raterboard.core.findings import InputError
from raterboard.dashboard import widgets
from raterboard.dashboard.fields import Fields
from raterboard.dashboard.typed import labels_text
from raterboard.dashboard.typed_marking import (
    letters_text,
    parse_marking,
    real_marks_text,
)
from raterboard.dashboard.workspace import Workspace
from raterboard.grading.approval.frozen import settings_beside
from raterboard.intake.letters import LetterQuestion
from raterboard.report.marking_rules import ATTEMPT_RULES, SELF_MARK_RULES

_ASK: dict[str | None, str] = {None: "Ask if it matters"}


def show(workspace: Workspace) -> None:
    """It needs no marks, as a file of letters has none until their points are known."""
    questions = [each for each in workspace.problems if isinstance(each, LetterQuestion)]
    unknown = [letter for question in questions for letter in question.letters]
    with st.expander("Letters, missing codes, attempts and self-marks", expanded=bool(unknown)):
        _form(workspace, unknown)


def _form(workspace: Workspace, unknown: list[str]) -> None:
    exam, fields = workspace.exam, Fields(workspace.revision)
    with st.form(f"marking {workspace.revision}", border=False):
        left, middle, right = st.columns(3)
        typed = {
            "letters": left.text_area(
                "Letters",
                letters_text(exam.letters, unknown),
                key=fields.key(f"letters {len(unknown)}"),
                height=240,
                placeholder="A = 18\nB+ = 15",
                help="Each letter or level on a line of its own, with its points.",
            )
        }
        with middle:
            typed["missing_codes"] = st.text_input(
                "Codes for no mark",
                labels_text(exam.missing_codes),
                key=fields.key("missing codes"),
                placeholder="For example: 99, X",
            )
            typed["real_marks"] = st.text_area(
                "Values confirmed as real marks",
                real_marks_text(exam.real_marks),
                key=fields.key("real marks"),
                placeholder="For example: essay = 99",
                help="Each item on a line of its own, with the values that need no question.",
            )
            percentages = st.checkbox(
                "55% and 0.55 are both 55", exam.percentages, key=fields.key("percentages")
            )
        with right:
            typed["attempts"] = fields.choice(
                "An examinee's attempts", _ASK | {**ATTEMPT_RULES}, exam.attempts
            )
            typed["attempt_order"] = st.text_input(
                "Order of attempts, if it is not evident",
                labels_text(label or "(empty)" for label in exam.attempt_order),
                key=fields.key("attempt order"),
                placeholder="For example: June, August",
            )
            typed["self_marks"] = fields.choice(
                "Marks that examinees gave themselves", _ASK | {**SELF_MARK_RULES}, exam.self_marks
            )
        if st.form_submit_button("Apply these rules", type="primary"):
            try:
                stated = parse_marking(typed | {"percentages": percentages}, exam)
                if workspace.decisions.approval:
                    stated = settings_beside(exam, workspace.decisions, stated)
                workspace.set_exam(stated)
                st.rerun()
            except InputError as error:
                widgets.show_problems(error.problems)
