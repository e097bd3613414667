"""Letters, missing codes and the like, as they are typed into boxes on the page."""

import csv
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

from raterboard.core.exam import Exam
from raterboard.core.findings import InputError, Problem
from raterboard.core.wording import number, quoted
from raterboard.intake.exam_file import exam_settings, parse_exam

_NUMBER = r"-?(\d{1,6}([.,]\d{1,2})?|\d{0,6}\.\d{1,9})"


def letters_text(letters: Mapping[str, Decimal], unknown: Iterable[str]) -> str:
    """A line for each letter. Those that have no points yet are there to be filled in."""
    lines = [f"{letter} = {number(points)}" for letter, points in letters.items()]
    return "\n".join([*lines, *(f"{letter} = " for letter in unknown)])


def real_marks_text(marks: Mapping[str, Iterable[Decimal]]) -> str:
    return "\n".join(f"{item} = {' '.join(map(number, own))}" for item, own in marks.items())


def parse_marking(typed: Mapping[str, Any], before: Exam) -> Exam:
    """The exam with what the form holds. A line that is left with no number is passed over."""
    letters = _lines(typed["letters"], "Letters", "B+ = 15", most=1)
    order = ["" if label == "(empty)" else label for label in _list(typed["attempt_order"])]
    parsed = {
        "letters": {letter: points for letter, (points,) in letters.items()},
        "real_marks": _lines(typed["real_marks"], "Values confirmed as real marks", "essay = 99"),
        "missing_codes": _list(typed["missing_codes"]),
        "attempt_order": order,
    }
    return parse_exam(exam_settings(before) | dict(typed) | parsed)


def _list(text: str) -> list[str]:
    return [part for part in next(csv.reader([text], skipinitialspace=True)) if part.strip()]


def _lines(text: str, box: str, example: str, most: int = 1_000) -> dict[str, list[Decimal]]:
    entries: dict[str, list[Decimal]] = {}
    for line in filter(str.strip, text.splitlines()):
        name, _, rest = (part.strip() for part in line.rpartition("="))
        values = [value.rstrip(",") for value in rest.split()]
        if not name or len(values) > most or not all(re.fullmatch(_NUMBER, v) for v in values):
            cause = f"The line {quoted(line)} cannot be read."
            raise InputError(Problem(box, cause, f"Write it like this: {example}"))
        if values and name in entries:
            raise InputError(Problem(box, f"{quoted(name)} is on two lines.", "Give it once."))
        if values:
            entries[name] = [Decimal(value.replace(",", ".")) for value in values]
    return entries
