"""The Data page: upload or sample, how it was read, findings and settings."""

from collections.abc import Callable

import streamlit as st

from raterboard.analysis import Analysis
from raterboard.core.decisions import NO_DECISIONS
from raterboard.core.findings import problem_table
from raterboard.core.wording import counted
from raterboard.dashboard import widgets
from raterboard.dashboard.views import correcting, mapping, marking, questions, settings
from raterboard.dashboard.workspace import Workspace
from raterboard.export.template import template
from raterboard.export.text_files import csv_bytes
from raterboard.report.examinees import awarded_otherwise
from raterboard.report.summary import size_sentence
from raterboard.simulate.samples import SAMPLES

_MOST_PROBLEMS = 12
_SAMPLES_ACROSS = 3
_ADD_FIRST = (
    "Your marks, in one file or several, laid out as you keep them. Add last time's exam file to "
    "reuse its settings, or open a saved review."
)
_ADD_MORE = "Add more marks, a corrected file of the same name, or an exam file"


def show(workspace: Workspace, next_steps: Callable[[], None]) -> None:
    with st.container():
        if workspace.analysis:
            _results(workspace, workspace.analysis, next_steps)
        elif workspace.problems:
            _problems(workspace)
        else:
            widgets.lead(
                "See how lenient each rater is, and whose grade depends on it. "
                "Start with your marks, or with a sample."
            )
    with st.container():
        correcting.show(workspace)
        if workspace.problems and workspace.layouts and not workspace.layouts.problems:
            marking.show(workspace)
    own = workspace.files and not workspace.is_sample
    widgets.uploader(workspace, _ADD_MORE if own else _ADD_FIRST)
    with st.container():
        _files(workspace)
    with st.container():
        if not workspace.files or workspace.is_sample:
            _samples(workspace)
    if workspace.layouts:
        mapping.show(workspace, workspace.layouts)
    if workspace.decisions.approval:
        st.info("The grades are approved, so the settings are frozen. See the Decide page.")
    elif workspace.marks:
        settings.show(workspace, workspace.marks)


def _results(workspace: Workspace, analysis: Analysis, next_steps: Callable[[], None]) -> None:
    widgets.paragraph(
        ("A simulated sample: " if workspace.is_sample else "") + size_sentence(analysis)
    )
    widgets.show_grave_findings(analysis)
    widgets.show_verdict(analysis)
    if len(otherwise := awarded_otherwise(analysis)):
        with st.expander("The examinees whose awarded grade differs"):
            widgets.table(otherwise)
    next_steps()
    widgets.note(*analysis.findings_that_are(grave=False))


def _problems(workspace: Workspace) -> None:
    proposal = workspace.proposal
    refusals = [problem for problem in workspace.problems if not problem.answers]
    asked = [pick.question for pick in proposal.picks] if proposal else []
    if refusals:
        widgets.lead("There are no results yet. Your files and settings are kept.")
    else:
        widgets.lead(
            f"There are no results yet, as these marks raise {counted(len(asked), 'question')}. "
            "Change any answer that is wrong."
        )
    widgets.show_problems(refusals[:_MOST_PROBLEMS])
    if proposal:
        questions.show(workspace, proposal)
    problems = [*refusals, *asked]
    if len(problems) > _MOST_PROBLEMS or any(problem.cells is not None for problem in problems):
        widgets.download(
            "Download the list of all problems",
            lambda: csv_bytes(problem_table(problems)),
            "problems.csv",
        )


def _files(workspace: Workspace) -> None:
    if not workspace.files and workspace.decisions == NO_DECISIONS:
        widgets.download("No spreadsheet yet? Download a template", template, "marks.xlsx")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        for position, (name, _) in enumerate(workspace.files):
            st.button(
                widgets.code(name),
                key=f"remove {position}",
                help="Remove this file",
                disabled=position == 0 and bool(workspace.decisions.approval),
                icon=":material/close:",
                icon_position="right",
                on_click=workspace.remove,
                args=(position,),
            )
        if workspace.decisions == NO_DECISIONS:
            st.button("Start again", type="tertiary", on_click=workspace.clear)
            return
        with st.popover("Start again", type="tertiary"):
            st.markdown("The overrides and any approval are lost, unless you saved the review.")
            st.button("Forget this sitting", on_click=workspace.clear)


def _samples(workspace: Workspace) -> None:
    with st.expander("Simulated samples", expanded=not workspace.files):
        places = [
            p for _ in range(0, len(SAMPLES), _SAMPLES_ACROSS) for p in st.columns(_SAMPLES_ACROSS)
        ]
        for place, (name, sample) in zip(places, SAMPLES.items(), strict=False):
            place.button(sample.title, width="stretch", on_click=workspace.use_sample, args=(name,))
            place.caption(sample.description)
