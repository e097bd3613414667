"""The columns that say whose and what a score is, as against the scores themselves."""

import re

import numpy as np
import pandas as pd

from raterboard.core.exam import ColumnRule
from raterboard.core.wording import named, quoted
from raterboard.intake.layout.content import MOST_COLUMNS, Content
from raterboard.intake.layout.draft import Draft, columns_answer, which_column
from raterboard.intake.layout.verifying import is_like_the_marks
from raterboard.intake.layout.words import ORDINALS, UNRELATED, Heading, parse
from raterboard.intake.values import ROLE_WORDS

_MOST_GRADES = 12
_PEOPLE = {"student", "learner", "candidate", "marker", "grader", "examiner", "teacher"}
_OWN_NAMES = {  # headings that are the very word for what the column holds
    "attempt": ColumnRule("attempt"),
    "deduction": ColumnRule("deduction"),
    "detail": ColumnRule("detail"),
    "panel": ColumnRule("panel"),
}
_DEGREE_CLASS = re.compile(r"first|1st|third|3rd|2[:.] ?(1|2|ii?)|(upper|lower) second|distinction")


def find_labels(draft: Draft) -> None:
    for heading in draft.open:
        if rule := _OWN_NAMES.get(heading.text.casefold()):
            draft.rules[heading.text] = rule
    _examinee(draft)
    for what in ("role", "position", "objective", "centre"):
        found = [h for h in draft.open if h.kind == what and _plainly(draft, h)]
        if found and not (draft.has_roles if what == "role" else draft.holding(what)):
            draft.rules[one_of(draft, what, found).text] = ColumnRule(what)
    _by_their_cells(draft)
    if not draft.holding("item"):
        _items(draft)
    if not draft.holding("date"):
        dates = [h for h in draft.open if h.kind == "date" and not h.rest]
        for h in {(h.item, h.role, h.position): h for h in reversed(dates)}.values():
            draft.rules[h.text] = ColumnRule("date", item=h.item, role=h.role, position=h.position)


def find_awarded_grade(content: Content) -> None:
    """Once the scores are known, a grade column that is left is the grade that was awarded."""
    draft = content.draft
    grades, examinee = draft.exam.grades, draft.identity
    labels = {label.casefold() for label in grades.labels} if grades else set()
    for heading in draft.open:
        if heading.kind != "grade" or heading.item or heading.position or heading.rest:
            continue
        examples = [text.casefold() for text in draft.table.examples(heading.text)]
        are_labels = bool(examples) and all(text in labels for text in examples)
        # A bare "Class" is as often 7B as a class of degree.
        is_grade = heading.words != {"class"} or any(
            text in labels or _DEGREE_CLASS.match(text) for text in examples
        )
        # A number among the marks may be the mark that counts.
        marks = draft.holding("score")
        if heading.text in draft.table.numeric and marks and not are_labels:
            is_grade &= content.distinct([heading.text]) <= _MOST_GRADES
            is_grade &= not is_like_the_marks(content, heading.text, marks)
        if is_grade and examinee and draft.twins and heading.text in draft.table.numeric:
            rows = content.with_twins[[*examinee, heading.text]].drop_duplicates()
            is_grade = rows.duplicated(examinee).mean() < 0.1
        # A grade on each marker's row is that marker's, and not the one awarded.
        if is_grade and examinee and not draft.holding("grade"):
            with_several = np.sum(content.values_for_each(examinee, heading.text) > 1)
            if with_several <= 0.1 * content.repeats(examinee):
                draft.rules[heading.text] = ColumnRule("grade")


def _by_their_cells(draft: Draft) -> None:
    """Whatever its heading, a column of role words holds roles, and one of posts positions."""
    for heading in draft.table.headings[:MOST_COLUMNS]:
        is_question = heading.kind == "rater" and bool(heading.rest)  # "First or second marker?"
        if heading.text in draft.stated:
            continue
        if heading.kind not in (None, "role", UNRELATED) and not is_question:
            continue
        words = {cell.lower() for cell in draft.table.body[heading.text].unique()[:20]} - {""}
        posts = [parse(f"{word} marker") for word in words if not word.isdigit()]
        if len(words) > 1 and words <= ROLE_WORDS.keys() and not draft.has_roles:
            draft.rules[heading.text] = ColumnRule("role")
        elif (
            posts
            and all(p.position and not p.rest for p in posts)
            and (
                heading.kind == "role"
                or (is_question and all(p.words & ORDINALS.keys() for p in posts))
            )
        ):
            draft.rules[heading.text] = ColumnRule("position")


def _plainly(draft: Draft, heading: Heading) -> bool:
    """Whether the heading can only mean what its kind says."""
    if heading.kind == "objective":
        return not heading.rest
    if heading.kind == "role" and "role" not in heading.words:  # "Mark type", but not "School type"
        return heading.bare and bool(heading.words & {"mark", "rating", "score", "marking"})
    if heading.kind == "role":  # a column that says "Student" throughout is about no rating
        words = {cell.lower() for cell in draft.table.body[heading.text].unique()[:3]}
        return heading.bare and not words <= _PEOPLE
    return heading.bare


def _examinee(draft: Draft) -> None:
    if draft.holding("examinee"):
        return
    table = draft.table
    filled = [h for h in draft.open if table.examples(h.text) or (table.body[h.text] != "").any()]
    filled = filled or draft.open
    found = [h for h in filled if h.kind == "examinee" and h.bare]
    found = found or [h for h in draft.open if h.text.casefold() == "examinee"]
    unknown = [h for h in filled if h.kind is None]
    found += [h for h in unknown if h.bare and h.is_id and _goes_with(draft, h, found)]
    found = found or [h for h in unknown if h.words - {"id", "no", "number"} == {"script"}]
    names = [h for h in unknown if h.bare and h.is_name]
    _refuse_a_second_list(draft, found or names)
    if not found and names:
        _check_names_are_enough(draft, [heading.text for heading in names])
    if not found and len(names) > 1:
        draft.rules |= {heading.text: ColumnRule("examinee") for heading in names}
    elif found or names:
        draft.rules[one_of(draft, "examinee", found or names).text] = ColumnRule("examinee")


def _refuse_a_second_list(draft: Draft, examinees: list[Heading]) -> None:
    body = draft.table.body
    for text in (heading.text for heading in examinees):
        again = f"{text} #2"
        if again in body and not ((body[again] == "") | (body[again] == body[text])).all():
            cause = f"There are two columns headed {quoted(text)}, with different examinees."
            raise draft.question(cause, "Put the list on the right under the one on the left.")


def _check_names_are_enough(draft: Draft, names: list[str]) -> None:
    """Beside a column of codes that has more values, names would make several people one."""
    tables = [draft.table.body, *(twin.body for twin in draft.twins if draft.is_first)]
    finer = []
    for heading in draft.open[:MOST_COLUMNS]:
        text = heading.text
        is_code = draft.table.mostly(text, r"\S*\d{4}\S*") and not draft.table.holds_dates(text)
        if not is_code or heading.kind not in (None, "examinee"):
            continue
        pairs = pd.concat([table[[text, *names]] for table in tables]).drop_duplicates()
        pairs = pairs[(pairs[text] != "") & (pairs[names[0]] != "")]
        if pairs[text].duplicated().mean() < 0.1 and pairs[names].duplicated().any():
            finer.append(text)
        elif len(pairs) > 3 and not pairs[text].duplicated().any():
            return  # there is one code for each name, so the names are enough
    if finer:
        cause = (
            f"Some who share a name under {named('column', names)} differ under {quoted(finer[0])}."
        )
        by_name = columns_answer("The name does", dict.fromkeys(names, "examinee"))
        answers = [*which_column("examinee", finer), by_name]
        raise draft.question(cause, "What names the examinee?", answers)


def _goes_with(draft: Draft, ids: Heading, names: list[Heading]) -> bool:
    """Whether "ID" beside "Student" is the student's, and not the row's or the marker's."""
    if not names:
        return True
    pairs = draft.table.body[[ids.text, names[0].text]].drop_duplicates()
    one_name_each = not pairs[ids.text].duplicated().any()
    are_ids = any(re.fullmatch(r"\S*\d\S*", cell) for cell in draft.table.examples(names[0].text))
    is_better = not are_ids and names[0].text.casefold() != "examinee"
    return is_better and one_name_each and len(pairs) <= 1.25 * pairs[names[0].text].nunique()


def _items(draft: Draft) -> None:
    """Several item columns, such as task and criterion, name an item between them."""
    kinds = {heading.kind for heading in draft.open}
    examinee = draft.identity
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
    found = [h for h in found if not (h.is_id and examinee and _names_a_script(draft, h.text))]
    if not examinee and "score" in kinds:  # "Essay ID" may well be the examinee's
        found = [h for h in found if not h.is_id]
    draft.rules |= {heading.text: ColumnRule("item") for heading in found}


def _names_a_script(draft: Draft, text: str) -> bool:
    """As "Paper ID" may: there are several examinees, and no two of them share a value."""
    examinee = draft.identity
    pairs = draft.table.sample.body[[text, *examinee]].drop_duplicates()
    return len(pairs[examinee].drop_duplicates()) > 3 and not pairs[text].duplicated().any()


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
            # Of two ids for the examinee, the one with more values tells namesakes apart.
            texts.sort(key=lambda text: -cells[text].nunique() if what == "examinee" else 0)
            raise draft.question(cause, "Which is it?", which_column(what, texts))
    return found[0]
