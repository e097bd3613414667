"""One table's column rules while they are being worked out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from raterboard.core.exam import ColumnRule, Exam
from raterboard.core.findings import Answer, InputError, Problem
from raterboard.core.wording import quoted
from raterboard.intake.files import Grid
from raterboard.intake.layout.rules import IDLE
from raterboard.intake.layout.table import Table
from raterboard.intake.layout.words import Heading
from raterboard.intake.values import squeezed

_MOST_ANSWERS = 40


@dataclass
class Draft:
    """`rules` starts with those that the exam file states, which are never questioned."""

    table: Table
    exam: Exam
    twins: Sequence[Table] = ()  # the other tables that have the same headings
    is_first: bool = True  # among them
    lettered: frozenset[str] = frozenset()  # columns of letters or levels that may be marks
    rules: dict[str, ColumnRule] = field(default_factory=dict)
    stated: frozenset[str] = frozenset()
    derived: list[str] = field(default_factory=list)  # columns shown to follow from the others
    standards: dict[str, ColumnRule] = field(default_factory=dict)  # held back from `rules`
    questions: list[Problem] = field(default_factory=list)  # whose likely answers are in `rules`

    def __post_init__(self) -> None:
        self.rules |= stated_rules(self.table, self.exam)
        self.stated = frozenset(self.rules)

    @property
    def open(self) -> list[Heading]:
        """The headings that have no rule yet."""
        return [heading for heading in self.table.headings if heading.text not in self.rules]

    def holding(self, what: str) -> list[str]:
        return [text for text, rule in self.rules.items() if rule.holds == what]

    @property
    def has_roles(self) -> bool:
        """Whether a column names each row's role, as one that only flags a role does not."""
        return any(not self.rules[text].role for text in self.holding("role"))

    @property
    def identity(self) -> list[str]:
        """The columns that together tell one examinee from another."""
        examinee = self.holding("examinee")
        is_within = bool(examinee) and self.exam.files.ids_within_centres
        return [*examinee, *self.holding("centre")] if is_within else examinee

    def is_free(self, text: str) -> bool:
        """Whether an answer may give the column a use: it has none, and the exam file is silent."""
        return text not in self.stated and self.rules.get(text, ColumnRule()).holds in IDLE

    def score_rules(self) -> list[ColumnRule]:
        return [self.rules[text] for text in self.holding("score")]

    def is_numeric(self, heading: Heading) -> bool:
        if heading.text in self.table.numeric:
            return heading.kind == "score" or not self.table.holds_ids(heading.text)
        return heading.text in self.lettered

    def exam_item(self, name: str) -> str | None:
        """The exam's item of that name; "Essay A" is its item "A"."""
        names = {squeezed(item): item for item in self.exam.items}
        return names.get(squeezed(name)) or names.get(squeezed(name.rpartition(" ")[2]))

    def item_name(self, name: str) -> str:
        return (name and self.exam_item(name)) or name

    def item_of(self, heading: Heading) -> str:
        """The item that a heading names, in full, unless the exam calls it by a part of that."""
        label = heading.item_label
        in_exam = (self.exam_item(name) for name in (label, heading.rest, heading.item) if name)
        return next(filter(None, in_exam), label)

    def ask(self, cause: str, question: str, answers: Sequence[Answer]) -> None:
        """Notes a question about columns, and goes on as if its first answer had been given."""
        self.questions += self.question(cause, question, answers).problems
        self.rules |= column_rules(answers[0])

    def question(self, cause: str, question: str, answers: Iterable[Answer] = ()) -> InputError:
        grid, offered = self.table.grid, list(answers)[:_MOST_ANSWERS]
        if grid.workbook:
            skipped = [*self.exam.files.skip_sheets, sheet_address(grid)]
            offered.append(
                Answer("Leave this sheet out", {"skip_sheets": skipped}, is_last_resort=True)
            )
        place = f"{grid.place}, header row {self.table.header_row}"
        return InputError(Problem(place, cause, question, tuple(offered)))


def stated_rules(table: Table, exam: Exam) -> dict[str, ColumnRule]:
    """The exam file's rules for this table's columns, whatever the case and spaces of a heading."""
    stated = {squeezed(text): rule for text, rule in exam.files.columns.items()}
    return {text: stated[squeezed(text)] for text in table.body.columns if squeezed(text) in stated}


def sheet_address(grid: Grid) -> str:
    """How `skip_sheets` names one sheet of one workbook. No sheet's name has a slash."""
    return f"{PurePath(grid.workbook or '').name}/{grid.name}"


def column_rules(answer: Answer) -> dict[str, ColumnRule]:
    given = answer.settings.get("columns", {})
    return {
        text: ColumnRule(**rule) if isinstance(rule, Mapping) else ColumnRule(rule)
        for text, rule in given.items()
    }


def columns_answer(label: str, rules: Mapping[str, str | Mapping[str, str]]) -> Answer:
    return Answer(label, {"columns": rules})


def which_column(what: str, texts: Iterable[str]) -> list[Answer]:
    return [
        columns_answer(f"Column {quoted(text)} names the {what}", {text: what}) for text in texts
    ]
