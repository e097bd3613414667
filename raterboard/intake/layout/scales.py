"""Questions about the scale of a table's marks, which its headings or its zeros put in doubt."""

import re

import numpy as np

from raterboard.core.findings import Answer
from raterboard.core.wording import listed, named, quoted
from raterboard.intake.exam_file import exam_settings
from raterboard.intake.layout.content import MOST_COLUMNS, Content
from raterboard.intake.layout.draft import columns_answer
from raterboard.intake.layout.offers import weights_answer


def check_scales(content: Content) -> None:
    marks = content.draft.holding("score")[:MOST_COLUMNS]
    if len(marks) > 1 and not content.draft.stated.issuperset(marks):
        _ask_about_shares(content, marks)
        _ask_about_maxima(content, marks)
        _ask_about_zeros(content, marks)


def _ask_about_shares(content: Content, marks: list[str]) -> None:
    """Headings such as "Coursework (30%)" and "Exam (70%)", which the exam file does not weigh."""
    draft = content.draft
    found = [re.search(r"(\d+(?:\.\d+)?) ?%", text) for text in marks]
    shares = [float(each[1]) / 100 for each in found if each]
    weighted = weights_answer(content, shares)
    is_asked = any("items" in question.answers[0].settings for question in draft.questions)
    if weighted and abs(sum(shares) - 1) < 0.02 and not (draft.exam.items or is_asked):
        as_they_are = _as_proposed(content, marks, "No: the marks are simply added up")
        cause = f"There are percentages in the headings {listed(marks, show=quoted)}."
        draft.ask(cause, "Are they weights?", [weighted, as_they_are])


def _ask_about_maxima(content: Content, marks: list[str]) -> None:
    """A mark out of 100 and a mark out of 20 must not be averaged."""
    draft = content.draft
    found = [re.search(r"(?i)(?:out of|max\w*|/) ?(\d+)\W*$", text) for text in marks]
    maxima = {each[1] for each in found if each}
    if all(found) and len(maxima) > 1 and len({draft.rules[text].item for text in marks}) == 1:
        apart = {text: exam_settings(draft.rules[text]) | {"item": text} for text in marks}
        answers = [
            columns_answer("They are different items, and are added up", apart),
            _as_proposed(content, marks, "The headings are wrong: the marks share one scale"),
        ]
        cause = f"The marks under {named('column', marks)} are out of different totals."
        draft.ask(cause, "Put them on one scale, or say what they are.", answers)


def _ask_about_zeros(content: Content, marks: list[str]) -> None:
    """In a column for each rater, 0 may stand wherever the essay was somebody else's."""
    draft, given = content.draft, content.matrix(marks)
    real = given[given > 0]
    if not all(draft.rules[text].rater for text in marks) or len(real) < 10:
        return
    beside_a_mark = (given == 0) & (given > 0).any(axis=1, keepdims=True)
    if beside_a_mark.mean() > 0.2 and np.percentile(real, 10) > real.max() / 5:
        codes = {"missing_codes": [*draft.exam.missing_codes, 0]}
        answers = [
            Answer("0 means that there is no mark", codes),
            _as_proposed(content, marks, "They are real marks"),
        ]
        cause = "Many essays have 0 from some raters, and far higher marks from others."
        draft.ask(cause, "Is 0 a mark?", answers)


def _as_proposed(content: Content, marks: list[str], label: str) -> Answer:
    return columns_answer(label, {text: exam_settings(content.draft.rules[text]) for text in marks})
