"""The Data page: upload or sample, how it was read, findings and settings."""

from collections.abc import Callable

import streamlit as st

from raterboard.analysis import Analysis
from raterboard.core.findings import problem_table
from raterboard.core.wording import counted
from raterboard.dashboard import widgets
from raterboard.dashboard.hosting.seat import Seat
from raterboard.dashboard.views import (
    correcting,
    files,
    lists,
    mapping,
    marking,
    questions,
    settings,
    uploading,
)
from raterboard.export.template import template
from raterboard.intake.exam_file import exam_toml
from raterboard.intake.files import File
from raterboard.report.examinees import awarded_otherwise
from raterboard.report.summary import size_sentence
from raterboard.simulate.samples import SAMPLES, sample_files

_MOST_PROBLEMS = 12
_SAMPLES_ACROSS = 3
_ADD_FIRST = (
    "Your marks, in one file or several, laid out as you keep them. Add last time's exam file to "
    "reuse its settings, or open a saved review."
)
_ADD_MORE = "Add more marks, a newer export, or an exam file"


def show(seat: Seat, next_steps: Callable[[], None]) -> None:
    with st.container():
        if seat.results.analysis:
            _results(seat, seat.results.analysis, next_steps)
        elif seat.results.problems:
            _problems(seat)
        elif seat.view.kept.revision:
            widgets.lead(
                "This sitting has no marks. Its settings will apply to those that you add."
            )
        else:
            widgets.lead(
                "See how lenient each rater is, and whose grade depends on it. "
                "Start with your marks, or with a sample."
            )
    with st.container():
        correcting.show(seat)
        if seat.results.problems and seat.results.layouts and not seat.results.layouts.problems:
            marking.show(seat)
    own = seat.work.files and not seat.work.is_sample
    uploading.show(seat, _ADD_MORE if own else _ADD_FIRST)
    with st.container():
        files.show(seat)
        if not seat.view.kept.revision:
            widgets.download("No spreadsheet yet? Download a template", template, "marks.xlsx")
        elif not seat.view.question_for(seat.person):
            st.button("Start a new sitting", icon=":material/add:", on_click=seat.start_new)
    with st.container():
        if not seat.view.kept.revision or seat.work.is_sample:
            _samples(seat)
    if seat.results.layouts:
        mapping.show(seat, seat.results.layouts)
    if seat.results.approval:
        st.info("The grades are approved, so the settings are frozen. See the Decide page.")
    elif seat.results.marks:
        settings.show(seat, seat.results.marks)


def _results(seat: Seat, analysis: Analysis, next_steps: Callable[[], None]) -> None:
    widgets.paragraph(
        ("A simulated sample: " if seat.work.is_sample else "") + size_sentence(analysis)
    )
    widgets.show_grave_findings(analysis)
    widgets.show_verdict(analysis)
    if len(otherwise := awarded_otherwise(analysis)):
        with st.expander("The examinees whose awarded grade differs"):
            widgets.table(otherwise)
    next_steps()
    widgets.note(*analysis.findings_that_are(grave=False))


def _problems(seat: Seat) -> None:
    proposal = seat.results.proposal
    refusals = [problem for problem in seat.results.problems if not problem.answers]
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
        questions.show(seat, proposal)
    problems = [*refusals, *asked]
    if len(problems) > _MOST_PROBLEMS or any(problem.cells is not None for problem in problems):
        with st.container(horizontal=True):
            lists.download_table(
                "Download the list of all problems",
                "problems",
                "Problems",
                lambda: problem_table(problems),
            )


def _samples(seat: Seat) -> None:
    with st.expander("Simulated samples", expanded=not seat.work.files):
        places = [
            p for _ in range(0, len(SAMPLES), _SAMPLES_ACROSS) for p in st.columns(_SAMPLES_ACROSS)
        ]
        for place, (name, sample) in zip(places, SAMPLES.items(), strict=False):
            place.button(sample.title, width="stretch", on_click=_use_sample, args=(seat, name))
            place.caption(sample.description)


def _use_sample(seat: Seat, name: str) -> None:
    marks = (File(*each) for each in sample_files(name).items())
    exam = File(f"{name}.toml", exam_toml(SAMPLES[name].exam).encode())
    uploading.send(seat, [*marks, exam], is_sample=True)
