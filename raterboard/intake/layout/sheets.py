"""The layout of all the tables together: which hold marks, and what their names mean."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from raterboard.core.exam import ColumnRule, Exam, ItemRules, Names
from raterboard.core.findings import Answer, Finding, InputError, Problem
from raterboard.core.wording import listed, named, quoted
from raterboard.intake.layout.columns import ask_where_twins_differ, propose, settle
from raterboard.intake.layout.draft import (
    Draft,
    column_rules,
    columns_answer,
    sheet_address,
    stated_rules,
)
from raterboard.intake.layout.guessing import rater_answers, score_answers
from raterboard.intake.layout.headed import Neighbours
from raterboard.intake.layout.paired import NEEDS_NO_RATER
from raterboard.intake.layout.rules import Layout
from raterboard.intake.layout.sheet_names import names_could_be, with_names
from raterboard.intake.layout.table import Table
from raterboard.intake.layout.words import is_summary
from raterboard.intake.saved import SavedTable
from raterboard.intake.values import squeezed

_MOST_ROUNDS = 8
_NAME_KEYS = "sheets_are", "headings_are"


@dataclass(frozen=True)
class Layouts:
    """Where there are `problems`, `layouts` is what their first answers would give."""

    layouts: tuple[Layout, ...]
    problems: tuple[Problem, ...]
    findings: tuple[Finding, ...]
    derived: frozenset[str] = frozenset()  # headings of columns that follow from the marks
    saved: tuple[SavedTable, ...] = ()  # a review's tables, which need no layout


def lay_out(tables: Sequence[Table], exam: Exam) -> Layouts:
    """What each table holds: as the exam file says, or else as its headings and cells show.

    One answer can raise the next question. So that all are asked together, the work goes on as if
    each had been given its first answer.
    """
    saved = tuple(table for table in tables if isinstance(table, SavedTable))
    tables = [table for table in tables if table not in saved]
    asked: dict[tuple[object, ...], Problem] = {}
    for _ in range(_MOST_ROUNDS):
        found = _lay_out(tables, exam, any(len(table.body) for table in saved))
        for problem in found.problems:
            asked.setdefault(_subject(problem), problem)
        supposed = _as_if_answered(exam, found.problems)
        if supposed == exam:
            break
        exam = supposed
    return replace(found, problems=tuple(asked.values()), saved=saved)


def _subject(problem: Problem) -> tuple[object, ...]:
    """Sheets of one shape raise the same question, with other examples. It is asked once."""
    columns = frozenset(column_rules(problem.answers[0])) if problem.answers else None
    return columns or problem.cause, problem.remedy


def _as_if_answered(exam: Exam, problems: Sequence[Problem]) -> Exam:
    files, items = exam.files, dict(exam.items)
    for answer in (problem.answers[0] for problem in reversed(problems) if problem.answers):
        names = {key: answer.settings[key] for key in _NAME_KEYS if key in answer.settings}
        files = replace(files, columns={**files.columns, **column_rules(answer)}, **names)
        for item, rules in answer.settings.get("items", {}).items():
            items[item] = replace(items.get(item, ItemRules()), **rules)
    return replace(exam, files=files, items=items)


def _lay_out(tables: Sequence[Table], exam: Exam, beside_saved: bool) -> Layouts:
    skipped = {table: why for table in tables if (why := _why_skipped(table, tables, exam))}
    tables = [table for table in tables if table not in skipped]
    shapes = {table: _shape(table, exam) for table in tables}
    with_raters = [t for t in tables if any(h.kind == "rater" for h in t.headings)]
    by_headings: dict[tuple[str, ...], list[Table]] = {}
    for table in tables:
        by_headings.setdefault(tuple(table.body.columns), []).append(table)
    layouts, drafts = list[Layout](), list[Draft]()
    for table in tables:
        alike = [other for other in tables if shapes[other] == shapes[table]]
        could_be = "raters" if table.title_rater else names_could_be(alike, exam)
        elsewhere = any(other is not table for other in with_raters)
        all_alike = len(alike) == len(tables)
        needs_marks = table in with_raters or all_alike
        same = by_headings[tuple(table.body.columns)]
        twins = [other for other in same if other is not table]
        draft = Draft(_own_rows(table, exam), exam, twins, is_first=table is same[0])
        try:
            _check_rows_are_left(draft, table)
            propose(draft, Neighbours(could_be, elsewhere, needs_marks))
            name_is = _find_raters(draft, could_be, is_alone=all_alike and not beside_saved)
            layouts.append(Layout(draft.table, settle(draft), name_is))
        except InputError as error:
            draft.questions += error.problems
            ignored = dict.fromkeys(table.body.columns, ColumnRule("ignore"))
            layouts.append(Layout(table, ignored | draft.rules))
        drafts.append(draft)
    if not any(draft.questions for draft in drafts):
        ask_where_twins_differ(drafts)
    problems = [problem for draft in drafts for problem in draft.questions]
    derived = [text for draft in drafts for text in draft.derived]
    if not problems:
        try:
            layouts = with_names(layouts, exam)
        except InputError as error:
            problems += error.problems
    findings = [
        Finding("sheet-skipped", f"{t.place} was not read, as {w}.") for t, w in skipped.items()
    ]
    if derived:
        text = (
            f"The numbers under {named('column', dict.fromkeys(derived), 12)} follow from the marks"
        )
        findings.append(Finding("columns-derived", f"{text}, so they are not counted again."))
    return Layouts(tuple(layouts), tuple(problems), tuple(findings), frozenset(derived))


def _own_rows(table: Table, exam: Exam) -> Table:
    """Without the rows that belong to other sittings."""
    for text, rule in stated_rules(table, exam).items():
        if rule.only:
            table = table.only(text, rule.only)
    return table


def _check_rows_are_left(draft: Draft, whole: Table) -> None:
    """Last year's settings may ask for last year's rows."""
    if draft.table.body.empty and not whole.body.empty:
        wanted = {text: rule.only for text, rule in draft.rules.items() if rule.only}
        found = whole.body[list(wanted)].drop_duplicates().head(12).to_dict("records")
        answers = [
            columns_answer(
                f"Read the rows with {listed(row.values(), show=quoted)}",
                {str(text): {"holds": "ignore", "only": value} for text, value in row.items()},
            )
            for row in found
        ]
        cause = (
            f"No row has {listed(wanted.values(), show=quoted)} under {named('column', wanted)}."
        )
        raise draft.question(cause, "Which rows are to be read?", answers)


def _kinds(table: Table, exam: Exam) -> set[str]:
    kinds: set[str] = {rule.holds for rule in stated_rules(table, exam).values()}
    for heading in table.headings:
        if heading.is_bare_id_or_name or (heading.kind and not heading.rest):
            kinds.add(heading.kind or "name")
    return kinds


def _why_skipped(table: Table, tables: Sequence[Table], exam: Exam) -> str | None:
    grid = table.grid
    if grid.workbook is None:
        return None
    to_skip = set(map(squeezed, exam.files.skip_sheets))
    if squeezed(grid.name) in to_skip or squeezed(sheet_address(grid)) in to_skip:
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


def _find_raters(draft: Draft, could_be: Names | None, is_alone: bool) -> Names:
    """What the sheet's name is. A score needs a rater: in a column, its heading or that name."""
    layout = Layout(draft.table, dict(draft.rules))
    nameless = []
    for text in layout.holding("score"):
        rule = layout.rules[text]
        has_rater = rule.rater or rule.role in NEEDS_NO_RATER or layout.source("rater", text)
        if not has_rater and draft.exam.rules(rule.item).adjust:
            nameless.append(text)
    useful = any(map(layout.holding, ("score", "objective", "centre", "grade")))
    lacks_marks = (
        not layout.holding("score") if is_alone else layout.holding("rater") and not useful
    )
    if lacks_marks and not layout.table.body.empty and (answers := score_answers(draft)):
        cause = (
            f"No column holds scores. There are {named('column', layout.table.body.columns, 12)}."
        )
        raise draft.question(cause, "Which one does?", answers)
    if not nameless or layout.table.body.empty:
        return "nothing"
    if could_be == "raters":
        return "raters"
    if draft.has_roles or not draft.exam.rules(layout.table.grid.name).adjust:
        return "nothing"  # each row says for itself whether it needs a rater
    answers = rater_answers(draft, nameless)
    if items := [layout.rules[text].item for text in nameless if layout.rules[text].item]:
        unadjusted = {"items": {item: {"adjust": False} for item in items}}
        answers.append(Answer("These marks have no rater, and are not to be adjusted", unadjusted))
    cause = f"No column names the rater of the marks under {named('column', nameless)}."
    raise draft.question(
        cause, "Add a column headed rater, or say where the rater is named.", answers
    )
