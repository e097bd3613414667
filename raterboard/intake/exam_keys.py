"""The keys of the exam file, each with the reader that checks its value."""

from collections.abc import Callable, Mapping
from decimal import Decimal
from numbers import Real
from typing import Any, get_args

from raterboard.core.exam import (
    Allocation,
    Combine,
    DateOrder,
    Headings,
    Holds,
    MissingParts,
    Names,
    RaschForm,
    Repeats,
    SecondMarks,
)
from raterboard.core.sitting import ROLE_NAMES
from raterboard.core.wording import listed, quoted
from raterboard.intake import limits

_FINEST = 20  # decimal places


class Expected(Exception):
    """Raised by a value's reader, with the words for what it wanted."""


Reader = Callable[[Any], Any]


def _number(value: object) -> Decimal:
    if isinstance(value, bool) or not isinstance(value, Real | Decimal):
        raise Expected("a number, such as 2.5, without quotes")
    exact = Decimal(str(value))
    if not exact.is_finite() or exact.copy_abs() > limits.MAGNITUDE:
        raise Expected(f"a number no larger than {limits.MAGNITUDE:,}")
    if int(exact.as_tuple().exponent) < -_FINEST:
        raise Expected(f"a number with at most {_FINEST} decimals")
    return exact


def _at_least(least: str) -> Reader:
    def read(value: object) -> Decimal:
        if (exact := _number(value)) < Decimal(least):
            raise Expected(f"a number of {least} or more")
        return exact

    return read


def _text(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise Expected("text in quotes")
    return str(value).strip()


def _flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise Expected("true or false")
    return value


def _count(value: object) -> int:
    if (exact := _at_least("1")(value)) % 1:
        raise Expected("a whole number")
    return int(exact)


def read_column(value: object) -> Mapping[str, Any]:
    return {"holds": value} if isinstance(value, str) else read_table(value)


def read_table(value: object) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise Expected("a section with keys of its own")
    return value


def _list_of(read: Reader) -> Reader:
    def read_all(value: object) -> tuple[Any, ...]:
        if not isinstance(value, list | tuple):
            raise Expected("a list in square brackets")
        return tuple(map(read, value))

    return read_all


def _one_of(choices: tuple[str, ...]) -> Reader:
    def read(value: object) -> object:
        if value not in choices:
            raise Expected(listed(choices, len(choices), "or", quoted))
        return value

    return read


_STEP = _at_least("0.000001")
EXAM: dict[str, Reader] = {
    "name": _text,
    "allocation": _one_of(get_args(Allocation)),
    "combine": _one_of(get_args(Combine)),
    "second_marks": _one_of(get_args(SecondMarks)),
    "repeats": _one_of(get_args(Repeats)),
    "missing_parts": _one_of(get_args(MissingParts)),
    "rasch_form": _one_of(get_args(RaschForm)),
    "tolerance": _at_least("0"),
    "pooled_raters": _list_of(_text),
    "objective": read_table,
    "items": read_table,
    "choices": _list_of(read_table),
    "grades": read_table,
    "policy": read_table,
    "sheets_are": _one_of(get_args(Names)),
    "headings_are": _one_of(get_args(Headings)),
    "skip_sheets": _list_of(_text),
    "dates": _one_of(get_args(DateOrder)),
    "ids_within_centres": _flag,
    "fill_down": _flag,
    "columns": read_table,
}
COLUMN: dict[str, Reader] = {
    "holds": _one_of(get_args(Holds)),
    "role": _one_of(("", *ROLE_NAMES)),
    **dict.fromkeys(("item", "rater", "position", "examinee"), _text),
}
POLICY: dict[str, Reader] = {
    "scheme": _text,
    "cap": _at_least("0"),
    "only_clear": _flag,
    "never_lower": _flag,
}
CHOICE: dict[str, Reader] = {"items": _list_of(_text), "best": _count}
OBJECTIVE: dict[str, Reader] = {"weight": _at_least("0"), "max": _number}
ITEM: dict[str, Reader] = {
    "min": _number,
    "max": _number,
    "step": _STEP,
    "weight": _at_least("0"),
    "inconsistency_variance": _at_least("0"),
    "adjust": _flag,
}
GRADES: dict[str, Reader] = {
    "labels": _list_of(_text),
    "cuts": _list_of(_number),
    "round_to": _STEP,
    "keep_shares": _flag,
}
