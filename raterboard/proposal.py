"""All of a sitting's questions at once, and the reading that their answers would give.

One answer can raise the next question, so the marks are read as if each had been given.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from raterboard.core.answers import as_lines, together
from raterboard.core.exam import Exam
from raterboard.core.findings import Answer, InputError, Problem
from raterboard.grading.results import Grader
from raterboard.intake.exam_file import exam_settings, with_settings
from raterboard.intake.layout.sheets import Layouts
from raterboard.intake.marks import Marks

_MOST_ROUNDS = 6


@dataclass(frozen=True)
class Pick:
    """The answer taken for a question. None leaves the question open."""

    question: Problem
    answer: Answer | None


@dataclass(frozen=True, eq=False)
class Reading:
    """The marks under some settings, with nothing fitted, for as far as they can be read."""

    layouts: Layouts
    marks: Marks | None = None
    grader: Grader | None = None
    problems: tuple[Problem, ...] = ()


@dataclass(frozen=True, eq=False)
class Proposal:
    picks: tuple[Pick, ...]
    reading: Reading | None  # None if the answers contradict each other


def propose(
    exam: Exam,
    problems: Sequence[Problem],
    read: Callable[[Exam], Reading],
    chosen: Sequence[Pick] = (),
) -> Proposal:
    """Takes each question's likely answer, unless another was `chosen`.

    Only questions are gathered. A refusal may come of a supposed answer, so it has to wait.
    """
    picks: list[Pick] = []
    reading = None
    for _ in range(_MOST_ROUNDS):
        asked = [pick.question.answers for pick in picks]
        new = [
            _pick(each, chosen) for each in problems if each.answers and each.answers not in asked
        ]
        if not new:
            break
        picks += new
        try:
            supposed = with_settings(exam, settings_of(picks))
        except InputError:
            return Proposal(tuple(picks), None)
        reading = read(supposed)
        problems = reading.problems
    return Proposal(tuple(picks), reading)


def _pick(question: Problem, chosen: Sequence[Pick]) -> Pick:
    """A question is known by its answers, as its examples change with the reading."""
    own = (pick.answer for pick in reversed(chosen) if pick.question.answers == question.answers)
    return Pick(question, next(own, question.likely))


def settings_of(picks: Sequence[Pick]) -> dict[str, Any]:
    """An answer that the user went out of their way to choose holds against a likely one."""
    ordered = sorted(picks, key=lambda pick: pick.answer == pick.question.likely)
    return together(pick.answer.settings for pick in ordered if pick.answer)


def with_all_questions(
    error: InputError, exam: Exam, proposal: Proposal, is_in_review: bool
) -> InputError:
    """The error with the later questions too, and the lines that accept every likely answer.

    If the exam `is_in_review`, an exam file would take its place, and so has to repeat it.
    """
    later = [pick.question for pick in proposal.picks if pick.question not in error.problems]
    whole = InputError(*error.problems, *later)
    if proposal.reading and any(pick.answer for pick in proposal.picks):
        whole.advice = _accepting(exam, settings_of(proposal.picks), is_in_review)
    return whole


def _accepting(exam: Exam, settings: dict[str, Any], is_in_review: bool) -> str:
    stated = exam_settings(exam)
    where = "put these lines in an exam file (--exam)"
    if is_in_review or stated.keys() & settings.keys():  # TOML allows no key or table twice
        where = "use these lines, which include your settings, as the whole exam file"
        settings = exam_settings(with_settings(exam, settings))
    elif stated:
        where = "add these lines to the exam file, above its first [table] if it has one"
    return f"To accept every likely answer, {where}:\n\n{as_lines(settings)}"
