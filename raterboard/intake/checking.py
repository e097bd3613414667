"""Checking each value of the exam file against its key's declaration in `core/exam.py`."""

from collections.abc import Mapping
from dataclasses import is_dataclass, replace
from datetime import date
from decimal import Decimal
from keyword import iskeyword
from numbers import Real
from typing import Any, Literal, get_args, get_origin

from raterboard.core.exam import ColumnRule
from raterboard.core.findings import Problem, SettingPlace
from raterboard.core.keys import Key, keys_of
from raterboard.core.wording import listed, number, quoted, suggestion
from raterboard.intake import limits

_FINEST = 20  # decimal places
_SECTION = "a section with keys of its own"
_PLAIN = {bool: "true or false", date: "a date, such as 2026-06-30, without quotes"}


class _Expected(Exception):
    """Raised for a value that cannot be used, with the words for what was wanted."""


def checked(
    table: Mapping[str, Any], keys: Mapping[str, Key], place: SettingPlace, problems: list[Problem]
) -> dict[str, Any]:
    """The table's usable values, by key. Every fault in it, at any depth, is added to `problems`.

    `place` is the table's own place, such as items.A in exam.toml.
    """
    values = {}
    for name, value in table.items():
        own = place.inner(name)
        if name not in keys:
            remedy = f"{suggestion(str(name), keys)}The keys here are {listed(keys, 20)}."
            problems.append(own.problem(f"{quoted(name)} is not a known key.", remedy))
        elif value is not None:
            try:
                values[str(name)] = _value(value, keys[name], own, problems)
            except _Expected as wanted:
                if isinstance(value, list | tuple):
                    value = f"[{', '.join(map(str, value))}]"
                cause = f"{quoted(value)} cannot be used here."
                problems.append(own.problem(cause, f"Give {wanted}."))
    return values


def _value(value: Any, key: Key, place: SettingPlace, problems: list[Problem]) -> Any:
    form, parts = get_origin(key.kind), get_args(key.kind)
    if form is tuple:
        _require(isinstance(value, list | tuple), "a list in square brackets")
        return tuple(_value(each, replace(key, kind=parts[0]), place, problems) for each in value)
    if form is Mapping:
        _require(isinstance(value, Mapping), _SECTION)
        return checked(value, dict.fromkeys(value, replace(key, kind=parts[1])), place, problems)
    if is_dataclass(key.kind):
        return _section(value, key.kind, place, problems)
    if form is Literal or key.among:
        words = key.among or parts
        _require(value in words, listed(words, len(words), "or", quoted))
        return value
    if key.numbers_too and isinstance(value, float | Decimal):
        return number(Decimal(_number(value, replace(key, kind=Decimal))))
    if key.kind is str:
        _require(isinstance(value, str | int) and not isinstance(value, bool), "text in quotes")
        return str(value).strip()
    if key.kind in (Decimal, int):
        return _number(value, key)
    _require(type(value) is key.kind, _PLAIN[key.kind])
    return value


def _section(table: Any, section: Any, place: SettingPlace, problems: list[Problem]) -> Any:
    if section is ColumnRule and isinstance(table, str):
        table = {"holds": table}
    _require(isinstance(table, Mapping), _SECTION)
    keys = {name.removesuffix("_"): key for name, key in keys_of(section).items()}
    if section is ColumnRule:
        table = {"holds": "", **table}  # so that a rule which leaves it out is refused
        keys = {"holds": keys["holds"], "role": keys["role"]} | keys  # messages list these first
    values = checked(table, keys, place, problems)
    return section(**{f"{name}_" if iskeyword(name) else name: values[name] for name in values})


def _number(value: Any, key: Key) -> Decimal | int:
    is_number = isinstance(value, Real | Decimal) and not isinstance(value, bool)
    is_quoted = isinstance(value, str) and value.lstrip("+-").replace(".", "", 1).isdecimal()
    _require(is_number, f"a number, such as 2.5{', without quotes' if is_quoted else ''}")
    exact = Decimal(str(value))
    in_range = exact.is_finite() and exact.copy_abs() <= limits.MAGNITUDE
    _require(in_range, f"a number no larger than {limits.MAGNITUDE:,}")
    decimals = -int(exact.as_tuple().exponent)
    _require(decimals <= _FINEST, f"a number with at most {_FINEST} decimals")
    _require(key.least is None or exact >= Decimal(key.least), f"a number of {key.least} or more")
    _require(key.kind is Decimal or exact % 1 == 0, "a whole number")
    return exact if key.kind is Decimal else int(exact)


def _require(met: bool, wanted: str) -> None:
    if not met:
        raise _Expected(wanted)
