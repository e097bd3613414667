"""A file's questions, each with an answer to choose, and one button that accepts them all."""

import streamlit as st

from raterboard.dashboard import going, widgets
from raterboard.dashboard.hosting.seat import Seat
from raterboard.dashboard.views import worked
from raterboard.proposal import Pick, Proposal, settings_of

_MOST_QUESTIONS = 30
_LEAVE_OPEN = "Leave this open for now"


def show(seat: Seat, proposal: Proposal) -> None:
    picks = proposal.picks[:_MOST_QUESTIONS]  # none is accepted unseen
    for number, pick in enumerate(picks, start=1):
        with st.container(border=True):
            _question(seat, number, pick)
    if len(proposal.picks) > len(picks):
        st.caption(f"These are the first {_MOST_QUESTIONS} questions. The others come next.")
    title = "Accept this answer" if len(picks) == 1 else "Accept these answers"
    is_answered = seat.can_edit and any(pick.answer for pick in picks)
    if st.button(title, type="primary", disabled=not is_answered):
        with widgets.showing_problems():
            seat.amend(settings_of(picks))
            going.again()
    if proposal.reading:
        st.subheader("Check the reading on one examinee", anchor=False)
        worked.show(proposal.reading)


def show_foreseen(seat: Seat) -> None:
    """Asked from the upload on, so that they do not first appear once the cuts are typed."""
    for question in seat.results.foreseen:
        with st.container(border=True):
            widgets.show_question(question)
            with st.container(horizontal=True):
                for answer in question.answers:  # whose labels hold none of the user's text
                    st.button(
                        answer.label,
                        disabled=not seat.can_edit,
                        on_click=seat.amend,
                        args=(answer.settings,),
                    )
            st.caption("Grades need an answer. Until then, an essay's marks are averaged.")


def _question(seat: Seat, number: int, pick: Pick) -> None:
    question, key = pick.question, f"answer {number} {seat.view.revision}"
    answers = [*question.answers, None]
    labels = [*(answer.label for answer in question.answers), _LEAVE_OPEN]

    def choose() -> None:
        seat.workspace.choose(Pick(question, answers[st.session_state[key]]))

    widgets.show_question(question)
    # A select box takes its options literally, and stays one line however many there are.
    st.selectbox(
        f"Answer {number}",
        range(len(answers)),
        answers.index(pick.answer),
        format_func=labels.__getitem__,
        key=key,
        label_visibility="collapsed",
        disabled=not seat.can_edit,
        on_change=lambda: seat.attempt(choose),
    )
