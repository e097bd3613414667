"""One table's column rules while they are being worked out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from raterboard.core.exam import ColumnRule, Exam
from raterboard.core.findings import Answer, InputError, Problem
from raterboard.core.wording import quoted
from raterboard.intake.layout.header import Table
from raterboard.intake.layout.words import Heading
from raterboard.intake.values import squeezed

_MOST_ANSWERS = 8


@dataclass
class Draft:
    table: Table
    exam: Exam
    rules: dict[str, ColumnRule] = field(default_factory=dict)

    def __post_init__(self) -> None:
        stated = {squeezed(text): rule for text, rule in self.exam.files.columns.items()}
        for text in self.table.body.columns:
            if rule := stated.get(squeezed(text)):
                self.rules[text] = rule

    @property
    def open(self) -> list[Heading]:
        """The headings that have no rule yet."""
        return [heading for heading in self.table.headings if heading.text not in self.rules]

    def holding(self, what: str) -> list[str]:
        return [text for text, rule in self.rules.items() if rule.holds == what]

    def score_rules(self) -> list[ColumnRule]:
        return [self.rules[text] for text in self.holding("score")]

    def is_numeric(self, heading: Heading) -> bool:
        return heading.text in self.table.numeric

    def exam_item(self, name: str) -> str | None:
        """The exam's item of that name; "Essay A" is its item "A"."""
        names = {squeezed(item): item for item in self.exam.items}
        return names.get(squeezed(name)) or names.get(squeezed(name.rpartition(" ")[2]))

    def item_name(self, name: str) -> str:
        return (name and self.exam_item(name)) or name

    def question(self, cause: str, question: str, answers: Iterable[Answer] = ()) -> InputError:
        grid, offered = self.table.grid, list(answers)[:_MOST_ANSWERS]
        if grid.workbook:
            skipped = [*self.exam.files.skip_sheets, grid.name]
            offered.append(Answer("Leave this sheet out", {"skip_sheets": skipped}))
        place = f"{grid.place}, header row {self.table.header_row}"
        return InputError(Problem(place, cause, question, tuple(offered)))


def columns_answer(label: str, rules: Mapping[str, str | Mapping[str, str]]) -> Answer:
    return Answer(label, {"columns": rules})


def which_column(what: str, texts: Iterable[str]) -> list[Answer]:
    return [
        columns_answer(f"Column {quoted(text)} names the {what}", {text: what}) for text in texts
    ]
