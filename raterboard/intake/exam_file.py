"""The exam file: TOML to checked settings, and back."""

import tomllib
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from decimal import Decimal
from itertools import pairwise
from numbers import Real
from typing import Any, get_args

import tomli_w

from raterboard.exam import (
    Allocation,
    Choice,
    ColumnRule,
    Combine,
    DateOrder,
    Exam,
    GradeRules,
    Headings,
    Holds,
    ItemRules,
    MissingParts,
    Names,
    ObjectiveRules,
    Policy,
    RaschForm,
    Reading,
    Repeats,
    SecondMarks,
)
from raterboard.findings import InputError, Problem, refuse
from raterboard.intake import limits
from raterboard.intake.files import File
from raterboard.intake.files.text import decode
from raterboard.sitting import ROLE_NAMES
from raterboard.wording import counted, listed, number, quoted, suggestion

_FINEST = 20  # decimal places


class _Expected(Exception):
    """Raised by a value's reader, with the words for what it wanted."""


_Reader = Callable[[Any], Any]


def _number(value: object) -> Decimal:
    if isinstance(value, bool) or not isinstance(value, Real | Decimal):
        raise _Expected("a number, such as 2.5, without quotes")
    exact = Decimal(str(value))
    if not exact.is_finite() or exact.copy_abs() > limits.MAGNITUDE:
        raise _Expected(f"a number no larger than {limits.MAGNITUDE:,}")
    if int(exact.as_tuple().exponent) < -_FINEST:
        raise _Expected(f"a number with at most {_FINEST} decimals")
    return exact


def _at_least(least: str) -> _Reader:
    def read(value: object) -> Decimal:
        if (exact := _number(value)) < Decimal(least):
            raise _Expected(f"a number of {least} or more")
        return exact

    return read


def _text(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise _Expected("text in quotes")
    return str(value).strip()


def _flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise _Expected("true or false")
    return value


def _count(value: object) -> int:
    if (exact := _at_least("1")(value)) % 1:
        raise _Expected("a whole number")
    return int(exact)


def _column(value: object) -> Mapping[str, Any]:
    return {"holds": value} if isinstance(value, str) else _table(value)


def _table(value: object) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise _Expected("a section with keys of its own")
    return value


def _list_of(read: _Reader) -> _Reader:
    def read_all(value: object) -> tuple[Any, ...]:
        if not isinstance(value, list | tuple):
            raise _Expected("a list in square brackets")
        return tuple(map(read, value))

    return read_all


def _one_of(choices: tuple[str, ...]) -> _Reader:
    def read(value: object) -> object:
        if value not in choices:
            raise _Expected(listed(choices, len(choices), "or", quoted))
        return value

    return read


_STEP = _at_least("0.000001")
_EXAM: dict[str, _Reader] = {
    "name": _text,
    "allocation": _one_of(get_args(Allocation)),
    "combine": _one_of(get_args(Combine)),
    "second_marks": _one_of(get_args(SecondMarks)),
    "repeats": _one_of(get_args(Repeats)),
    "missing_parts": _one_of(get_args(MissingParts)),
    "rasch_form": _one_of(get_args(RaschForm)),
    "tolerance": _at_least("0"),
    "pooled_raters": _list_of(_text),
    "objective": _table,
    "items": _table,
    "choices": _list_of(_table),
    "grades": _table,
    "policy": _table,
    "sheets_are": _one_of(get_args(Names)),
    "headings_are": _one_of(get_args(Headings)),
    "skip_sheets": _list_of(_text),
    "dates": _one_of(get_args(DateOrder)),
    "ids_within_centres": _flag,
    "fill_down": _flag,
    "columns": _table,
}
_COLUMN: dict[str, _Reader] = {
    "holds": _one_of(get_args(Holds)),
    "role": _one_of(("", *ROLE_NAMES)),
    **dict.fromkeys(("item", "rater", "position", "examinee"), _text),
}
_POLICY: dict[str, _Reader] = {
    "scheme": _text,
    "cap": _at_least("0"),
    "only_clear": _flag,
    "never_lower": _flag,
}
_CHOICE: dict[str, _Reader] = {"items": _list_of(_text), "best": _count}
_OBJECTIVE: dict[str, _Reader] = {"weight": _at_least("0"), "max": _number}
_ITEM: dict[str, _Reader] = {
    "min": _number,
    "max": _number,
    "step": _STEP,
    "weight": _at_least("0"),
    "inconsistency_variance": _at_least("0"),
    "adjust": _flag,
}
_GRADES: dict[str, _Reader] = {
    "labels": _list_of(_text),
    "cuts": _list_of(_number),
    "round_to": _STEP,
    "keep_shares": _flag,
}


def read_exam(file: File) -> Exam:
    try:
        settings = tomllib.loads(decode(file)[0], parse_float=Decimal)
    except tomllib.TOMLDecodeError as error:
        remedy = "Correct that line, or set the exam up on the Data page and download it."
        raise InputError(Problem(file.name, f"This is not valid TOML: {error}.", remedy)) from None
    return parse_exam(settings, file.name)


def parse_exam(settings: Mapping[str, Any], source: str = "Settings") -> Exam:
    """Check settings that are shaped like the exam file. A value of None is "not stated"."""
    problems: list[Problem] = []

    def section(table: Mapping[str, Any], readers: dict[str, _Reader], path: str) -> dict[str, Any]:
        values = {}
        for key, value in table.items():
            place = f"{source}, {path}{key}"
            if key not in readers:
                remedy = f"{suggestion(str(key), readers)}The keys here are {listed(readers, 20)}."
                problems.append(Problem(place, f"{quoted(key)} is not a known key.", remedy))
            elif value is not None:
                try:
                    values[key] = readers[key](value)
                except _Expected as wanted:
                    cause = f"{quoted(_shown(value))} cannot be used here."
                    problems.append(Problem(place, cause, f"Give {wanted}."))
        return values

    top = section(settings, _EXAM, "")
    items = top.get("items", {})
    top["items"] = {
        str(name): ItemRules(**section(table, _ITEM, f"items.{name}."))
        for name, table in section(items, dict.fromkeys(items, _table), "items.").items()
    }
    top["objective"] = ObjectiveRules(**section(top.get("objective", {}), _OBJECTIVE, "objective."))
    top["choices"] = tuple(
        Choice(**section(c, _CHOICE, "choices.")) for c in top.get("choices", ())
    )
    columns = top.get("columns", {})
    top["columns"] = {
        str(name): ColumnRule(**section({"holds": ""} | dict(rule), _COLUMN, f"columns.{name}."))
        for name, rule in section(columns, dict.fromkeys(columns, _column), "columns.").items()
    }
    top["reading"] = Reading(
        **{key.name: top.pop(key.name) for key in fields(Reading) if key.name in top}
    )
    top["policy"] = Policy(**section(top.get("policy", {}), _POLICY, "policy."))
    if "grades" in top:
        top["grades"] = GradeRules(**section(top["grades"], _GRADES, "grades."))
    refuse(problems)
    exam = Exam(**top, source=source)
    refuse(_scale_problems(exam) + _choice_problems(exam) + _grade_problems(exam))
    return exam


def _shown(value: object) -> str:
    return f"[{', '.join(map(str, value))}]" if isinstance(value, list | tuple) else str(value)


def _scale_problems(exam: Exam) -> list[Problem]:
    return [
        Problem(
            f"{exam.source}, items.{name}",
            f"The highest mark (max), {number(rules.max)}, is not above the lowest (min), "
            f"{number(rules.min)}.",
            "Correct one of them.",
        )
        for name, rules in exam.items.items()
        if rules.max is not None and rules.max <= rules.min
    ]


def _choice_problems(exam: Exam) -> list[Problem]:
    place = f"{exam.source}, choices"
    remedy = "Give the optional items, and as best the number of them that count."
    problems = [
        Problem(
            place, f"The best {c.best} of {counted(len(c.items), 'item')} cannot be taken.", remedy
        )
        for c in exam.choices
        if not 0 < c.best <= len(c.items)
    ]
    optional = [item for choice in exam.choices for item in choice.items]
    if len(set(optional)) < len(optional):
        problems.append(Problem(place, "An item is listed twice.", "Put each in one choice only."))
    return problems


def _grade_problems(exam: Exam) -> list[Problem]:
    if exam.grades is None:
        return []
    labels, cuts = exam.grades.labels, exam.grades.cuts
    place = f"{exam.source}, grades"
    problems = [
        Problem(
            f"{place}.cuts",
            f"The cuts are out of order: {number(upper)} follows {number(lower)}.",
            "List them from the lowest to the highest, each above the one before.",
        )
        for lower, upper in pairwise(cuts)
        if upper <= lower
    ]
    if not cuts or len(labels) != len(cuts) + 1:
        cause = f"{counted(len(labels), 'label')} and {counted(len(cuts), 'cut')} do not match."
        remedy = "Give two or more labels, lowest first, and a cut for each label after the first."
        problems.append(Problem(place, cause, remedy))
    if len(set(labels)) < len(labels) or "" in labels:
        cause = "A label is empty or appears twice."
        problems.append(Problem(f"{place}.labels", cause, "Give each grade its own label."))
    return problems


def exam_settings(rules: Any) -> dict[str, Any]:
    """The stated settings, shaped like the exam file: the inverse of `parse_exam`."""
    default = type(rules)()
    stated: dict[str, Any] = {
        key.name: _plain(getattr(rules, key.name))
        for key in fields(rules)
        if key.compare and getattr(rules, key.name) != getattr(default, key.name)
    }
    reading: dict[str, Any] = stated.pop("reading", {})
    return stated | reading


def with_settings(exam: Exam, settings: Mapping[str, Any]) -> Exam:
    """The exam with more settings. A section gains the new entries, and keeps its others."""
    merged = exam_settings(exam)
    for key, value in settings.items():
        merged[key] = {**merged.get(key, {}), **value} if isinstance(value, Mapping) else value
    return parse_exam(merged, exam.source)


def _plain(value: object) -> object:
    if isinstance(value, ColumnRule) and value == ColumnRule(value.holds):
        return value.holds
    if is_dataclass(value):
        return exam_settings(value)
    if isinstance(value, Mapping):
        return {key: _plain(inner) for key, inner in value.items()}
    if isinstance(value, tuple):
        return [_plain(inner) for inner in value]
    if isinstance(value, Decimal) and value == value.to_integral_value():
        return int(value)
    return value


def exam_toml(exam: Exam) -> str:
    return tomli_w.dumps(exam_settings(exam))
