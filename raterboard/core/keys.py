"""How a key of the exam file is declared, and which keys each step depends on.

A section of the file is a frozen dataclass in `exam.py`, and a key is one of its fields:

    cap: Annotated[Decimal | None, Key(Affects.RESULTS, least="0")] = None

The type says how the value is checked: `str`, `bool`, `Decimal`, `int`, `date`, a `Literal`, a
section, or a `tuple` or `Mapping` of these. A key that is a Python keyword ends in an underscore.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass, replace
from enum import Flag, auto
from functools import cache, reduce
from operator import or_
from types import NoneType
from typing import Annotated, Any, TypeVar, get_args, get_origin

Section = TypeVar("Section")


class Affects(Flag):
    """The steps that use a key. Each of the first three is shown only the keys that name it."""

    LAYOUT = auto()  # what each sheet and column holds
    MARKS = auto()  # what the cells of the laid-out tables say
    FIT = auto()  # the sitting, and the models fitted to it
    RESULTS = auto()  # grades, tables and reports, which see every key
    ALL = LAYOUT | MARKS | FIT | RESULTS


@dataclass(frozen=True)
class Key:
    """What a field's type cannot say. A key that says nothing is taken to affect every step."""

    affects: Affects = Affects.ALL
    least: str | None = None  # the smallest number allowed
    among: tuple[str, ...] = ()  # the words allowed, where no Literal lists them
    numbers_too: bool = False  # any number may stand for its own text
    kind: Any = None  # the field's type without None, which `keys_of` fills in


@cache
def keys_of(section: Any) -> Mapping[str, Key]:
    """A section's keys by field name. One that holds sections affects whatever their keys do."""
    keys = {}
    for field in fields(section):
        kind: Any = field.type
        key = Key()
        if get_origin(kind) is Annotated:
            kind, key = get_args(kind)
        if NoneType in get_args(kind):
            kind = get_args(kind)[0]
        inner: list[Any] = [part for part in (kind, *get_args(kind)) if is_dataclass(part)]
        if inner:
            key = Key(reduce(or_, (each.affects for each in keys_of(inner[0]).values())))
        if field.compare:
            keys[field.name] = replace(key, kind=kind)
    return keys


def only_affecting(step: Affects, rules: Section) -> Section:
    """The settings with every key that does not affect the step put back to its default.

    The step's result can be kept for as long as these stay equal.
    """

    def pared(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {name: pared(inner) for name, inner in value.items()}
        if isinstance(value, tuple):
            return tuple(map(pared, value))
        return only_affecting(step, value) if is_dataclass(value) else value

    section: type = type(rules)
    used = [name for name, key in keys_of(section).items() if step in key.affects]
    kept: Section = section(**{name: pared(getattr(rules, name)) for name in used})
    return kept
