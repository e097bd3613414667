"""A file's questions, each with an answer to choose, and one button that accepts them all."""

import streamlit as st

from raterboard.core.findings import InputError
from raterboard.dashboard import widgets
from raterboard.dashboard.views import worked
from raterboard.dashboard.workspace import Workspace
from raterboard.proposal import Pick, Proposal, settings_of

_MOST_QUESTIONS = 30
_LEAVE_OPEN = "Leave this open for now"


def show(workspace: Workspace, proposal: Proposal) -> None:
    picks = proposal.picks[:_MOST_QUESTIONS]  # none is accepted unseen
    for number, pick in enumerate(picks, start=1):
        with st.container(border=True):
            _question(workspace, number, pick)
    if len(proposal.picks) > len(picks):
        st.caption(f"These are the first {_MOST_QUESTIONS} questions. The others come next.")
    title = "Accept this answer" if len(picks) == 1 else "Accept these answers"
    if st.button(title, type="primary", disabled=not any(pick.answer for pick in picks)):
        try:
            workspace.amend(settings_of(picks))
            st.rerun()
        except InputError as error:
            widgets.show_problems(error.problems)
    if proposal.reading:
        st.subheader("Check the reading on one examinee", anchor=False)
        worked.show(proposal.reading)


def _question(workspace: Workspace, number: int, pick: Pick) -> None:
    question, key = pick.question, f"answer {number} {workspace.revision}"
    answers = [*question.answers, None]
    labels = [*(answer.label for answer in question.answers), _LEAVE_OPEN]
    widgets.show_question(question)
    # A select box takes its options literally, and stays one line however many there are.
    st.selectbox(
        f"Answer {number}",
        range(len(answers)),
        answers.index(pick.answer),
        format_func=labels.__getitem__,
        key=key,
        label_visibility="collapsed",
        on_change=lambda: workspace.choose(Pick(question, answers[st.session_state[key]])),
    )
