"""Why there are no results yet: the refusals, and the questions with their answers."""

import streamlit as st

from raterboard.core.findings import problem_table
from raterboard.core.wording import counted
from raterboard.dashboard import going, widgets
from raterboard.dashboard.form_words import is_in_form
from raterboard.dashboard.hosting.seat import Seat
from raterboard.dashboard.views import lists, questions

_MOST_PROBLEMS = 12


def show(seat: Seat) -> None:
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
    if any(map(is_in_form, refusals)):
        going.link("Go to the Settings page", "Settings", primary=True)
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
