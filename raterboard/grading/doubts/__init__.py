"""Settings that can be used, but are probably not what the board meant."""

from collections.abc import Sequence

from raterboard.core.exam import Exam
from raterboard.core.findings import Finding, refuse
from raterboard.grading.doubts.direction import about_order, direction_question
from raterboard.grading.doubts.reach import reach_question
from raterboard.grading.results import Grader


def question_settings(grader: Grader, stated: Exam, saved: Sequence[Exam]) -> list[Finding]:
    """Raises `InputError` with the questions, unless a review was `saved` with these settings.

    A review is never asked again, so it gets them as warnings.
    """
    questions = [*direction_question(grader, stated.policy), *reach_question(grader)]
    if _in_question(stated) not in map(_in_question, saved):
        refuse(questions)
    warnings = [Finding("settings-doubtful", question.cause) for question in questions]
    return [*warnings, *about_order(grader.exam)]


def _in_question(exam: Exam) -> object:
    grades = exam.grades and (exam.grades.labels, exam.grades.cuts)
    items = [(rules.min, rules.max, rules.weight) for _, rules in sorted(exam.items.items())]
    return grades, items, exam.objective, exam.choices, exam.policy.never_lower
