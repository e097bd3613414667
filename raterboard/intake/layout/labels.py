"""The columns that say whose and what a score is, as against the scores themselves."""

import re

from raterboard.exam import ColumnRule
from raterboard.intake.layout.draft import Draft, which_column
from raterboard.intake.layout.words import Heading
from raterboard.wording import named

_DEGREE_CLASS = re.compile(r"first|1st|third|3rd|2[:.] ?(1|2|ii?)|(upper|lower) second|distinction")


def find_labels(draft: Draft) -> None:
    _examinee(draft)
    for what in ("role", "position", "objective", "centre"):
        found = [h for h in draft.open if h.kind == what and _plainly(draft, h)]
        if found and not draft.holding(what):
            draft.rules[one_of(draft, what, found).text] = ColumnRule(what)
    if not draft.holding("item"):
        _items(draft)
    if not draft.holding("date"):
        dates = [h for h in draft.open if h.kind == "date" and not h.rest]
        for h in {(h.item, h.role, h.position): h for h in reversed(dates)}.values():
            draft.rules[h.text] = ColumnRule("date", item=h.item, role=h.role, position=h.position)


def find_awarded_grade(draft: Draft) -> None:
    """Once the scores are known, a grade column that is left is the grade that was awarded."""
    labels = (
        {label.casefold() for label in draft.exam.grades.labels} if draft.exam.grades else set()
    )
    for heading in draft.open:
        if heading.kind != "grade" or heading.item or heading.position or heading.rest:
            continue
        examples = [text.casefold() for text in draft.table.examples(heading.text)]
        # A bare "Class" is as often 7B as a class of degree.
        is_grade = heading.words != {"class"} or any(
            text in labels or _DEGREE_CLASS.match(text) for text in examples
        )
        if is_grade and not draft.holding("grade"):
            draft.rules[heading.text] = ColumnRule("grade")


def _plainly(draft: Draft, heading: Heading) -> bool:
    if heading.kind == "objective":
        return not heading.rest
    if heading.kind == "role" and "role" not in heading.words:  # "Mark type", but not "School type"
        return heading.bare and bool(heading.words & {"mark", "rating", "score", "marking"})
    return heading.bare


def _examinee(draft: Draft) -> None:
    if draft.holding("examinee"):
        return
    found = [h for h in draft.open if h.kind == "examinee" and h.bare]
    unknown = [h for h in draft.open if h.kind is None]
    found += [h for h in unknown if h.bare and h.is_id and not found]
    found = found or [h for h in unknown if h.words - {"id", "no", "number"} == {"script"}]
    if not found and len(names := [h for h in unknown if h.bare and h.is_name]) > 1:
        draft.rules |= {heading.text: ColumnRule("examinee") for heading in names}
    elif found := found or names:
        draft.rules[one_of(draft, "examinee", found).text] = ColumnRule("examinee")


def _items(draft: Draft) -> None:
    """Several item columns, such as task and criterion, name an item between them."""
    kinds = {heading.kind for heading in draft.open}
    examinee = draft.holding("examinee")
    row_each = bool(examinee) and not draft.table.body[examinee].duplicated().any()
    # With no score column, numbers under "Essay" are the marks for the essay.
    marks = "score" not in kinds and bool(examinee) and ("rater" in kinds or row_each)
    found = [
        heading
        for heading in draft.open
        if heading.kind == "item"
        and heading.bare
        and not (marks and draft.is_numeric(heading) and not heading.words & {"item", "question"})
    ]
    found = [h for h in found if h.words == {"item"}] or found
    if not examinee and "score" in kinds:  # "Essay ID" may well be the examinee's
        found = [h for h in found if not h.is_id]
    draft.rules |= {heading.text: ColumnRule("item") for heading in found}


def one_of(draft: Draft, what: str, found: list[Heading]) -> Heading:
    """Among columns that could each be it: its own name, else an id, else any if they agree."""
    for preferred in (
        [heading for heading in found if heading.text.casefold() == what],
        [heading for heading in found if heading.is_id],
        [heading for heading in found if not heading.is_name],
    ):
        found = preferred or found
    texts = [heading.text for heading in found]
    if len(texts) > 1:
        cells = draft.table.body[texts].drop_duplicates()
        if what == "objective" or any(cells[text].duplicated().any() for text in texts):
            cause = f"The {what} could be in {named('column', texts)}."
            raise draft.question(cause, "Which is it?", which_column(what, texts))
    return found[0]
