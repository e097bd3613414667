"""What Raterboard says about its input: findings that it works with, problems that stop it."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    code: str
    text: str


@dataclass(frozen=True)
class Answer:
    """One way to settle an ambiguity: a top-level key of the exam file, and its value."""

    label: str
    key: str
    value: str


@dataclass(frozen=True)
class Problem:
    place: str
    cause: str
    remedy: str
    answers: tuple[Answer, ...] = ()

    def __str__(self) -> str:
        ways = [f'\n  {a.label}: put {a.key} = "{a.value}" in the exam file.' for a in self.answers]
        return f"{self.place}: {self.cause} {self.remedy}{''.join(ways)}"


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
