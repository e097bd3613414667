"""The number formats that change what a cell means. Any other, such as 0.0, is only its look."""

import re
from collections.abc import Callable
from operator import eq, ge, gt, le, lt, ne

_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|general|.', re.IGNORECASE)
_CONDITION = re.compile(r"\[(<=|>=|<>|[<>=]) *(-?\d*\.?\d+)\]")
_TESTS = {"<=": le, ">=": ge, "<>": ne, "<": lt, ">": gt, "=": eq}
_PLAIN_LITERALS = ("-", "/", " ", "(", ")")

Shower = Callable[[float], str | float]


def matters(code: str) -> bool:
    return shower(code) is not None


def shower(code: str) -> Shower | None:
    """What turns a number under this format into what it stands for."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    conditions = [_CONDITION.search("".join(t for t in own if t[0] == "[")) for own in sections]
    if not conditions[0]:  # the later sections are then for negative numbers, zero and text
        return _of_section(sections[0])
    showers = list(map(_of_section, sections))

    def show(value: float) -> str | float:
        for condition, own in zip(conditions, showers, strict=True):
            if not condition or _TESTS[condition[1]](value, float(condition[2])):
                return own(value) if own else value
        return value

    return show if any(showers) else None


def _of_section(tokens: list[str]) -> Shower | None:
    tokens = [token for token in tokens if token[0] not in "[_*"]
    if "%" in tokens:
        return percentage
    if "E+" in "".join(token for token in tokens if len(token) == 1).upper():
        return _scientific
    return _id_pattern(tokens)


def percentage(value: float) -> float:
    return float(f"{value * 100:.15g}")  # or 0.55 would give 55.00000000000001


def _scientific(value: float) -> str | float:
    """An id that came from text such as 1.23457E+11 keeps that form, and so is seen for one."""
    text = f"{value:.5E}"
    return text if value >= 1000 and float(text) == value else value


def _id_pattern(tokens: list[str]) -> Shower | None:
    """For formats such as 000, "S"000 and 00-0000."""
    digits = [n for n, token in enumerate(tokens) if token in ("0", "#")]
    others = [token for token in tokens if token not in ("0", "#")]
    if not digits or not all(token[0] in '"\\' or token in _PLAIN_LITERALS for token in others):
        return None
    parts = [token[1:] if token[0] == "\\" else token.strip('"') for token in tokens]
    zeros = tokens.count("0")
    if zeros < 2 and not any(map(str.isalnum, "".join(parts[: digits[0]]))):
        return None

    def show(value: float) -> str | float:
        if not 0 <= value < 1e15 or value % 1:
            return value  # a mark of 6.5 under 00 is not rounded to 07
        left, shown = f"{value:0{zeros}.0f}", list(parts)
        for n in reversed(digits[1:]):
            left, shown[n] = left[:-1], left[-1:]
        shown[digits[0]] = left
        return "".join(shown)

    return show
