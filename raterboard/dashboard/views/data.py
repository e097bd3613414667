"""The Data page: upload or sample, how it was read, findings and settings."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from raterboard.dashboard import widgets
from raterboard.dashboard.views import settings
from raterboard.dashboard.workspace import Workspace
from raterboard.findings import Answer
from raterboard.intake.files import TEXT_TYPES, WORKBOOK_TYPES, File
from raterboard.report import sources
from raterboard.report.summary import size_sentence
from raterboard.simulate.samples import SAMPLES


def show(workspace: Workspace, next_steps: Callable[[], None]) -> None:
    with st.container():
        _status(workspace, next_steps)
    _uploader(workspace)
    with st.container():
        _files(workspace)
    if not workspace.files or workspace.is_sample:
        _samples(workspace)
    if marks := workspace.marks:
        with st.expander("How the marks were read"):
            widgets.table(sources.source_table(marks))
            st.caption("The first ratings:")
            widgets.table(sources.preview(marks))
        settings.show(workspace, marks)


def _status(workspace: Workspace, next_steps: Callable[[], None]) -> None:
    widgets.show_problems(workspace.exam_file_problems)
    if workspace.exam_file_problems:
        st.caption("That exam file was not used: the settings are as they were.")
    if analysis := workspace.analysis:
        widgets.paragraph(
            ("A simulated sample: " if workspace.is_sample else "") + size_sentence(analysis)
        )
        widgets.show_verdict(analysis)
        next_steps()
        widgets.note(*(finding.text for finding in analysis.findings))
    elif workspace.problems:
        widgets.lead("There are no results yet. Your files and settings are kept.")
        for problem in workspace.problems:
            widgets.show_problems([problem])
            with st.container(horizontal=True):
                for answer in problem.answers:
                    st.button(answer.label, on_click=_answer, args=(workspace, answer))
    else:
        widgets.lead(
            "See how lenient each rater is, and whose grade depends on it. "
            "Start with your marks, or with a sample."
        )


def _answer(workspace: Workspace, answer: Answer) -> None:
    change: dict[str, Any] = {answer.key: answer.value}
    workspace.set_exam(replace(workspace.exam, **change))


def _uploader(workspace: Workspace) -> None:
    # A new key empties the box: the workspace holds the files, and keeps them across pages.
    key = f"upload {workspace.revision}"

    def take() -> None:
        workspace.add([File(each.name, each.getvalue()) for each in st.session_state[key]])

    own = workspace.files and not workspace.is_sample
    st.file_uploader(
        "Add more marks, a corrected file of the same name, or an exam file"
        if own
        else "Your marks: one row for each rating, with the columns **examinee**, **rater** and "
        "**score**, and if you have them **item**, **role** and **objective**. "
        "Add last time's exam file to reuse its settings.",
        type=[*TEXT_TYPES, *WORKBOOK_TYPES, "toml"],
        accept_multiple_files=True,
        key=key,
        on_change=take,
    )


def _files(workspace: Workspace) -> None:
    if not workspace.files:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        for position, file in enumerate(workspace.files):
            with st.container(
                border=True, horizontal=True, vertical_alignment="center", width="content"
            ):
                st.text(file.name)
                st.button(
                    "Remove",
                    key=f"remove {position}",
                    type="tertiary",
                    icon=":material/close:",
                    on_click=workspace.remove,
                    args=(position,),
                )
        st.button("Start again", on_click=workspace.clear, help="Forget these files and settings.")


def _samples(workspace: Workspace) -> None:
    with st.expander("Simulated samples", expanded=not workspace.files):
        for place, (name, sample) in zip(st.columns(len(SAMPLES)), SAMPLES.items(), strict=True):
            place.button(sample.title, width="stretch", on_click=workspace.use_sample, args=(name,))
            place.caption(sample.description)
