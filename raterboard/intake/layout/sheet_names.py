"""What the names of several sheets or files stand for: raters, items, attempts or nothing."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from raterboard.core.exam import Exam, Names
from raterboard.core.findings import Answer, InputError, Problem
from raterboard.core.wording import named
from raterboard.intake.layout.rules import Layout
from raterboard.intake.layout.table import Table
from raterboard.intake.layout.words import ATTEMPTS, names_an_item, parse, says_nothing
from raterboard.intake.values import squeezed


def names_could_be(alike: Sequence[Table], exam: Exam) -> Names | None:
    if exam.files.sheets_are:
        return exam.files.sheets_are if exam.files.sheets_are in ("raters", "items") else None
    names = [table.grid.name for table in alike]
    if len(alike) < 2 or alike[0].grid.workbook is None or any(map(says_nothing, names)):
        return None
    if _are_items(names, exam):
        return "items"
    headings = list(map(parse, names))
    posts = any(
        h.role or (h.position and h.kind != "rater") or h.words & {"first"} for h in headings
    )
    return None if posts or any(h.kind not in (None, "rater") for h in headings) else "raters"


def _are_items(names: Sequence[str], exam: Exam) -> bool:
    items = set(map(squeezed, exam.items))
    return all(names_an_item(name) or squeezed(name) in items for name in names)


def with_names(layouts: list[Layout], exam: Exam) -> list[Layout]:
    """Whether several tables are attempts, items, or parts of one list."""
    stated = exam.files.sheets_are
    marked = [each for each in layouts if each.holding("score") and each.holding("examinee")]
    open_ = [
        each
        for each in marked
        if len(each.table.body) and each.name_is == "nothing" and not each.holding("item")
    ]
    if stated == "attempts":
        return [replace(each, name_is="attempts") if each in marked else each for each in layouts]
    if not stated and len(marked) > 1:
        _ask_about_resits(marked)
    if stated == "items" or (not stated and len(open_) > 1 and _sheets_are_items(open_, exam)):
        return [replace(each, name_is="items") if each in open_ else each for each in layouts]
    return layouts


def _ask_about_resits(layouts: list[Layout]) -> None:
    """Where one sheet's or file's name speaks of a resit, and some examinees are in two."""
    names = [layout.table.grid.name for layout in layouts]
    resits = [name for name in names if parse(name).words & ATTEMPTS]
    if not resits or any(each.holding("attempt") for each in layouts) or not _overlap(layouts):
        return
    kind = "sheet" if layouts[0].table.grid.workbook else "file"
    attempts, items, nothing = _what_names_are(kind)
    cause = f"Some examinees have marks in {named(kind, resits)} and elsewhere too."
    remedy = f"Is each {kind} an attempt?"
    raise InputError(Problem(layouts[0].table.place, cause, remedy, (attempts, nothing, items)))


def _overlap(layouts: list[Layout]) -> bool:
    ids = [each.table.body[each.holding("examinee")[0]].drop_duplicates() for each in layouts]
    return bool(pd.concat(ids).duplicated().any())


def _what_names_are(kind: str) -> tuple[Answer, Answer, Answer]:
    return (
        Answer(f"Each {kind} is an attempt, such as a resit", {"sheets_are": "attempts"}),
        Answer(f"Each {kind} is an item", {"sheets_are": "items"}),
        Answer("They are all marks of the same items", {"sheets_are": "nothing"}),
    )


def _sheets_are_items(layouts: list[Layout], exam: Exam) -> bool:
    names = [layout.table.grid.name for layout in layouts]
    markings = all(h.position and not (h.item or h.rest) for h in map(parse, names))
    if len(set(names)) < len(names) or not all(names) or markings:
        return False
    if all(squeezed(name) in map(squeezed, exam.items) for name in names):
        return True
    item_sets = [{each.rules[text].item for text in each.holding("score")} for each in layouts]
    if len(exam.items) == 1 or not set.intersection(*item_sets):
        return False
    overlap = _overlap(layouts)
    in_workbook = all(layout.table.grid.workbook for layout in layouts)
    if _are_items(names, exam):
        if overlap and in_workbook:
            return True
    elif not (overlap and in_workbook) or any(map(_says_why_marks_repeat, layouts)):
        return False
    kind = "sheet" if in_workbook else "file"
    attempts, items, nothing = _what_names_are(kind)
    sizes = [len(layout.table.body) for layout in layouts]
    answers = (
        (attempts, nothing, items) if 2 * min(sizes) < max(sizes) else (items, nothing, attempts)
    )
    cause = f"There are marks in {named(kind, names)}, and no item column."
    raise InputError(Problem(layouts[0].table.place, cause, f"Is each {kind} an item?", answers))


def _says_why_marks_repeat(layout: Layout) -> bool:
    scores = [layout.rules[text] for text in layout.holding("score")]
    raters = layout.table.body[layout.holding("rater")[:1]].head(1).to_numpy().ravel()
    own_sheet = any(squeezed(rater) == squeezed(layout.table.grid.name) for rater in raters)
    has_roles = any(layout.rules[text].role != "seed" for text in layout.holding("role"))
    return own_sheet or has_roles or all(rule.role for rule in scores)
