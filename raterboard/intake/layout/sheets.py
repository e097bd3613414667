"""The layout of all the tables together: which hold marks, and what their names mean."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import get_args

import pandas as pd

from raterboard.core.exam import ColumnRule, Exam, Holds, Names
from raterboard.core.findings import Answer, Finding, InputError, Problem
from raterboard.core.wording import named
from raterboard.intake.layout.columns import map_columns
from raterboard.intake.layout.draft import Draft, which_column
from raterboard.intake.layout.headed import Setting
from raterboard.intake.layout.header import Table
from raterboard.intake.layout.paired import NEEDS_NO_RATER
from raterboard.intake.layout.words import is_summary, names_an_item, parse, says_nothing
from raterboard.intake.values import squeezed


@dataclass(frozen=True, eq=False)
class Layout:
    """One table, a rule for each of its headings, and what its sheet's or file's name means."""

    table: Table
    rules: Mapping[str, ColumnRule]
    name_is: Names = "nothing"

    def holding(self, what: str) -> list[str]:
        return [text for text, rule in self.rules.items() if rule.holds == what]

    def source(self, what: str, score: str) -> list[str]:
        """The columns that give a score column its rater, item, date and so on."""
        own = self.rules[score]
        alone = len(self.holding("score")) == 1
        fitting = {}
        for text in self.holding(what):
            rule = self.rules[text]
            pairs = (rule.item, own.item), (rule.role, own.role), (rule.position, own.position)
            # A rater's column serves only the marks of its own position and role.
            exact = (
                what != "rater" or alone or (rule.role, rule.position) == (own.role, own.position)
            )
            if exact and all(theirs in ("", ours) for theirs, ours in pairs):
                fitting[text] = sum(bool(theirs) for theirs, _ in pairs)
        return [text for text, detail in fitting.items() if detail == max(fitting.values())]


@dataclass(frozen=True)
class Layouts:
    """`layouts` holds a best effort for the tables in `problems` too, for the user to correct."""

    layouts: tuple[Layout, ...]
    problems: tuple[Problem, ...]
    findings: tuple[Finding, ...]


def lay_out(tables: Sequence[Table], exam: Exam) -> Layouts:
    """What each table holds: as the exam file says, or else as its headings and cells show."""
    saved = [_saved(table) for table in tables if table.grid.is_saved]
    tables = [table for table in tables if not table.grid.is_saved]
    skipped = {table: why for table in tables if (why := _why_skipped(table, tables, exam))}
    tables = [table for table in tables if table not in skipped]
    shapes = {table: _shape(table, exam) for table in tables}
    with_raters = [t for t in tables if any(h.kind == "rater" for h in t.headings)]
    layouts, problems = [], list[Problem]()
    for table in tables:
        alike = [other for other in tables if shapes[other] == shapes[table]]
        draft = Draft(table, exam)
        could_be = "raters" if table.title_rater else _names_could_be(alike, exam)
        try:
            setting = Setting(could_be, any(other is not table for other in with_raters))
            layouts.append(
                _with_raters(draft, Layout(table, map_columns(draft, setting)), could_be)
            )
        except InputError as error:
            problems += error.problems
            ignored = dict.fromkeys(table.body.columns, ColumnRule("ignore"))
            layouts.append(Layout(table, ignored | draft.rules))
    if not problems:
        try:
            layouts = _with_items(layouts, exam)
        except InputError as error:
            problems += error.problems
    findings = [
        Finding("sheet-skipped", f"{t.place} was not read, as {w}.") for t, w in skipped.items()
    ]
    # Sheets of one shape raise the same question, which is asked once.
    asked = {(problem.cause, problem.remedy): problem for problem in reversed(problems)}
    return Layouts((*saved, *layouts), tuple(reversed(asked.values())), tuple(findings))


def _saved(table: Table) -> Layout:
    """A review's columns are headed by what they hold, apart from its details."""
    plain = {holds: ColumnRule(holds) for holds in get_args(Holds)}
    texts = [text for text in table.body.columns if text != "letter" or "score" not in table.body]
    return Layout(table, {text: plain.get(text, plain["detail"]) for text in texts})


def _kinds(table: Table, exam: Exam) -> set[str]:
    kinds: set[str] = {rule.holds for rule in Draft(table, exam).rules.values()}
    for heading in table.headings:
        is_label = heading.kind is None and heading.bare and (heading.is_id or heading.is_name)
        if is_label or (heading.kind and not heading.rest):
            kinds.add(heading.kind or "name")
    return kinds


def _why_skipped(table: Table, tables: Sequence[Table], exam: Exam) -> str | None:
    grid = table.grid
    if grid.workbook is None:
        return None
    if squeezed(grid.name) in map(squeezed, exam.files.skip_sheets):
        return "the settings say so"
    if grid.hidden:
        return "it is hidden"
    kinds = _kinds(table, exam)
    if "examinee" in kinds or {"rater", "score"} <= kinds or ("name" in kinds and table.numeric):
        return None
    if len(table.numeric) > 2 and kinds & {"rater", "item"} and not is_summary(grid.name):
        return None
    others = (t for t in tables if t.grid.workbook == grid.workbook and t is not table)
    has_marks = any(
        {"examinee", "score", "name"} & _kinds(t, exam) or len(t.numeric) > 2 for t in others
    )
    return "it has no column of examinees" if has_marks else None


def _shape(table: Table, exam: Exam) -> tuple[object, ...]:
    """Sheets of one workbook with the same kinds of column are alike, as such files are."""
    kinds = _kinds(table, exam) & {"rater", "score", "item", "objective", "centre"}
    return table.grid.workbook, is_summary(table.grid.name), frozenset(kinds), bool(table.numeric)


def _names_could_be(alike: Sequence[Table], exam: Exam) -> Names | None:
    if exam.files.sheets_are:
        return exam.files.sheets_are if exam.files.sheets_are != "nothing" else None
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


def _with_raters(draft: Draft, layout: Layout, could_be: Names | None) -> Layout:
    """Every score needs a rater: in a column, in its heading, or in the sheet's name."""
    nameless = []
    for text in layout.holding("score"):
        rule = layout.rules[text]
        has_rater = rule.rater or rule.role in NEEDS_NO_RATER or layout.source("rater", text)
        if not has_rater and draft.exam.rules(rule.item).adjust:
            nameless.append(text)
    useful = any(map(layout.holding, ("score", "objective", "centre", "grade")))
    if not useful and layout.holding("rater") and not layout.table.body.empty:
        cause = f"No column holds scores. There are {named('column', layout.rules, 12)}."
        answers = which_column("score", layout.holding("ignore"))
        raise draft.question(cause, "Which one does?", answers)
    if not nameless or layout.table.body.empty:
        return layout
    if could_be == "raters":
        return replace(layout, name_is="raters")
    if layout.holding("role") or not draft.exam.rules(layout.table.grid.name).adjust:
        return layout  # each row says for itself whether it needs a rater
    grid = layout.table.grid
    answers = which_column("rater", layout.holding("ignore"))
    if grid.name:
        label = f"The {'sheet' if grid.workbook else 'file'}'s name is the rater"
        answers.insert(0, Answer(label, {"sheets_are": "raters"}))
    if items := [layout.rules[text].item for text in nameless if layout.rules[text].item]:
        unadjusted = {"items": {item: {"adjust": False} for item in items}}
        answers.append(Answer("These marks have no rater, and are not to be adjusted", unadjusted))
    cause = f"No column names the rater of the marks under {named('column', nameless)}."
    raise draft.question(
        cause, "Add a column headed rater, or say where the rater is named.", answers
    )


def _with_items(layouts: list[Layout], exam: Exam) -> list[Layout]:
    """Whether several tables with no item column are items, or parts of one list."""
    open_ = [
        layout
        for layout in layouts
        if layout.holding("score")
        and layout.holding("examinee")
        and len(layout.table.body)
        and layout.name_is == "nothing"
        and not layout.holding("item")
    ]
    stated = exam.files.sheets_are
    if stated == "items" or (not stated and len(open_) > 1 and _sheets_are_items(open_, exam)):
        return [replace(each, name_is="items") if each in open_ else each for each in layouts]
    return layouts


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
    ids = [each.table.body[each.holding("examinee")[0]].drop_duplicates() for each in layouts]
    overlap = pd.concat(ids).duplicated().any()
    in_workbook = all(layout.table.grid.workbook for layout in layouts)
    if _are_items(names, exam):
        if overlap and in_workbook:
            return True
    elif not (overlap and in_workbook) or any(map(_says_why_marks_repeat, layouts)):
        return False
    kind = "sheet" if in_workbook else "file"
    answers = (
        Answer(f"Each {kind} is an item", {"sheets_are": "items"}),
        Answer("They are all marks of the same items", {"sheets_are": "nothing"}),
    )
    cause = f"There are marks in {named(kind, names)}, and no item column."
    raise InputError(Problem(layouts[0].table.place, cause, f"Is each {kind} an item?", answers))


def _says_why_marks_repeat(layout: Layout) -> bool:
    scores = [layout.rules[text] for text in layout.holding("score")]
    raters = layout.table.body[layout.holding("rater")[:1]].head(1).to_numpy().ravel()
    own_sheet = any(squeezed(rater) == squeezed(layout.table.grid.name) for rater in raters)
    return own_sheet or bool(layout.holding("role")) or all(rule.role for rule in scores)
