"""The columns that say whose and what a score is, as against the scores themselves."""

import re

from raterboard.core.exam import ColumnRule
from raterboard.core.wording import named
from raterboard.intake.layout.content import differs_within_examinees
from raterboard.intake.layout.draft import Draft, which_column
from raterboard.intake.layout.words import UNRELATED, Heading, parse
from raterboard.intake.values import ROLE_WORDS

_MOST_COLUMNS = 60
_DEGREE_CLASS = re.compile(r"first|1st|third|3rd|2[:.] ?(1|2|ii?)|(upper|lower) second|distinction")


def find_labels(draft: Draft) -> None:
    _examinee(draft)
    for what in ("role", "position", "objective", "centre"):
        found = [h for h in draft.open if h.kind == what and _plainly(draft, h)]
        if found and not draft.holding(what):
            draft.rules[one_of(draft, what, found).text] = ColumnRule(what)
    _by_their_cells(draft)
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
        # A grade on each marker's row is that marker's, and not the one awarded.
        own = (
            bool(draft.holding("examinee")) and differs_within_examinees(draft, heading.text) > 0.2
        )
        if is_grade and not own and not draft.holding("grade"):
            draft.rules[heading.text] = ColumnRule("grade")


def _by_their_cells(draft: Draft) -> None:
    """Whatever its heading, a column of role words holds roles, and one of posts positions."""
    stated = Draft(draft.table, draft.exam).rules
    for heading in draft.table.headings[:_MOST_COLUMNS]:
        if heading.text in stated or heading.kind not in (None, "role", UNRELATED):
            continue
        words = {cell.lower() for cell in draft.table.body[heading.text].unique()[:20]} - {""}
        posts = [parse(f"{word} marker") for word in words if not word.isdigit()]
        if len(words) > 1 and words <= ROLE_WORDS.keys() and not draft.holding("role"):
            draft.rules[heading.text] = ColumnRule("role")
        elif heading.kind == "role" and posts and all(p.position and not p.rest for p in posts):
            draft.rules[heading.text] = ColumnRule("position")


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
    found += [h for h in unknown if h.bare and h.is_id and _goes_with(draft, h, found)]
    found = found or [h for h in unknown if h.words - {"id", "no", "number"} == {"script"}]
    names = [h for h in unknown if h.bare and h.is_name]
    if not found and len(names) > 1:
        draft.rules |= {heading.text: ColumnRule("examinee") for heading in names}
    elif found or names:
        draft.rules[one_of(draft, "examinee", found or names).text] = ColumnRule("examinee")


def _goes_with(draft: Draft, ids: Heading, names: list[Heading]) -> bool:
    """Whether "ID" beside "Student" is the student's, and not the row's or the marker's."""
    if not names:
        return True
    pairs = draft.table.body[[ids.text, names[0].text]].drop_duplicates()
    one_name_each = not pairs[ids.text].duplicated().any()
    are_ids = any(re.search(r"\d", cell) for cell in draft.table.examples(names[0].text))
    is_better = not are_ids and names[0].text.casefold() != "examinee"
    return is_better and one_name_each and len(pairs) <= 1.25 * pairs[names[0].text].nunique()


def _items(draft: Draft) -> None:
    """Several item columns, such as task and criterion, name an item between them."""
    kinds = {heading.kind for heading in draft.open}
    examinee = draft.holding("examinee")
    # With no score column, numbers under "Essay" are the marks for the essay.
    marks = "score" not in kinds and not draft.holding("score") and bool(examinee)
    marks = marks and ("rater" in kinds or not draft.table.body[examinee].duplicated().any())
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
    found = [heading for heading in found if heading.text.casefold() == what] or found
    found = [heading for heading in found if heading.is_id] or found
    found = [heading for heading in found if not heading.is_name] or found
    texts = [heading.text for heading in found]
    if len(texts) > 1:
        cells = draft.table.body[texts].drop_duplicates()
        if what == "objective" or any(cells[text].duplicated().any() for text in texts):
            cause = f"The {what} could be in {named('column', texts)}."
            raise draft.question(cause, "Which is it?", which_column(what, texts))
    return found[0]
