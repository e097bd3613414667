"""What Raterboard says about its input: findings that it works with, problems that stop it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from raterboard.core.answers import on_one_line

_GRAVE = (
    "approval-altered",
    "review-void",
    "settings-doubtful",
    "awarded-differ",
    "probable-slips",
    "levels-differ",
    "allocation-not-random",
    "scale-unused",
    "few-composites",
    "policy-unsuitable",
    "override-idle",
    "absent-but-marked",
    "withheld",
    "seeds-graded",
    "waiting-for-marks",
    "stop-idle",
    "stop-lifted",
    "replacement-strays",
    "rules-overturned",
    "open-alerts",
    "changed-part-way",
    "raters-untested",
)


@dataclass(frozen=True)
class Finding:
    """Something worth knowing that does not stop the work. Logic goes by `code`, never `text`."""

    code: str
    text: str

    @property
    def is_grave(self) -> bool:
        """It puts the other results in doubt, and so comes first."""
        return self.code in _GRAVE


@dataclass(frozen=True)
class Answer:
    """One way to settle an ambiguity: settings to add, shaped like the exam file."""

    label: str
    settings: Mapping[str, Any]
    is_last_resort: bool = False  # never taken as likely, even if it is the only answer

    def __str__(self) -> str:
        return f"{self.label}: {on_one_line(self.settings)}"


@dataclass(frozen=True)
class SettingPlace:
    """One key of the settings, such as grades.cuts in exam.toml."""

    source: str
    key: str

    def problem(self, cause: str, remedy: str, answers: tuple[Answer, ...] = ()) -> "Problem":
        return Problem(f"{self.source}, {self.key}", cause, remedy, answers, setting=self)

    def inner(self, name: str) -> "SettingPlace":
        """A key within this section. The settings as a whole have the empty key."""
        return SettingPlace(self.source, f"{self.key}.{name}" if self.key else name)


@dataclass(frozen=True)
class Problem:
    """Why the input cannot be used: where, what is wrong, and what to do, all as users read them.

    A problem with `answers` is a question, which any one of them settles. The first is likeliest.
    """

    place: str
    cause: str
    remedy: str
    answers: tuple[Answer, ...] = ()
    # Every cell at fault, where `place` names only the first few: file, row, column and value.
    cells: pd.DataFrame | None = field(default=None, compare=False, repr=False)
    # What `place` names, if it is a setting. Logic goes by this, never by `place`.
    setting: SettingPlace | None = field(default=None, compare=False, repr=False, kw_only=True)

    @property
    def likely(self) -> Answer | None:
        return next((answer for answer in self.answers if not answer.is_last_resort), None)

    def __str__(self) -> str:
        text = f"{self.place}: {self.cause} {self.remedy}"
        lines = (f"  {'likely' if a is self.likely else 'or':<6}  {a}" for a in self.answers)
        return "\n".join([text, *lines])


class InputError(ValueError):
    """The marks or settings cannot be used as they stand."""

    advice = ""  # on how to settle all the questions at once

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        parts = [f"{each}\n" if each.answers else str(each) for each in self.problems]
        return "\n".join([*parts, self.advice]).rstrip()


def refuse(problems: Iterable[Problem]) -> None:
    """Raise all the problems together, if there are any."""
    if found := tuple(problems):
        raise InputError(*found)


def problem_table(problems: Iterable[Problem]) -> pd.DataFrame:
    """A row for every faulty cell, and for every other problem."""
    tables = [
        (pd.DataFrame({"file": [p.place]}) if p.cells is None else p.cells).assign(
            problem=p.cause, remedy=p.remedy
        )
        for p in problems
    ]
    table = pd.concat(tables, ignore_index=True)
    columns = ["file", "row", "column", "value", "problem", "remedy"]
    return table.reindex(columns=columns).astype({"row": "Int64", "column": "str", "value": "str"})
