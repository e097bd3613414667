"""What Raterboard says about its input: findings that it works with, problems that stop it."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

_GRAVE = (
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
    "rules-overturned",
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

    def __str__(self) -> str:
        lines = [f"  {self.label}:"]
        for key, value in self.settings.items():
            if isinstance(value, Mapping):
                lines += [f"    [{key}]", *(f"    {_pair(*entry)}" for entry in value.items())]
            else:
                lines.append(f"    {_pair(key, value)}")
        return "\n".join(lines)


def _pair(key: str, value: object) -> str:
    name = key if re.fullmatch(r"[A-Za-z0-9_]+", key) else json.dumps(key, ensure_ascii=False)
    if isinstance(value, Mapping):
        return f"{name} = {{ {', '.join(_pair(*entry) for entry in value.items())} }}"
    return f"{name} = {json.dumps(value, ensure_ascii=False)}"


@dataclass(frozen=True)
class Problem:
    """Why the input cannot be used: where, what is wrong, and what to do, all as users read them.

    A problem with `answers` is a question, which any one of them settles.
    """

    place: str
    cause: str
    remedy: str
    answers: tuple[Answer, ...] = ()
    # Every cell at fault, where `place` names only the first few: file, row, column and value.
    cells: pd.DataFrame | None = field(default=None, compare=False, repr=False)

    def __str__(self) -> str:
        text = f"{self.place}: {self.cause} {self.remedy}"
        if not self.answers:
            return text
        return "\n".join(
            [f"{text} To answer, put one of these in the exam file.", *map(str, self.answers)]
        )


class InputError(ValueError):
    """The marks or settings cannot be used as they stand."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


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
