"""Pieces of the sentences that users read."""

from collections.abc import Callable, Iterable
from decimal import Decimal
from difflib import get_close_matches
from typing import Any

_LONGEST_QUOTE = 60


def counted(count: int, noun: str, plural: str = "") -> str:
    """For example "1 rater" or "1,200 raters"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def quoted(text: object) -> str:
    """Users' text in quotation marks, on one line and cut short if it is long."""
    shown = " ".join(str(text).split())
    return f'"{shown}"' if len(shown) <= _LONGEST_QUOTE else f'"{shown[:_LONGEST_QUOTE]}…"'


def shortened(text: str, longest: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= longest else f"{line[: longest - 1]}…"


def listed(
    parts: Iterable[Any], most: int = 5, last: str = "and", show: Callable[[Any], str] = str
) -> str:
    """For example "a, b and c", or "a, b and 7 more"."""
    every = list(parts)
    shown = [show(part) for part in every[:most]]
    if len(every) > most:
        shown.append(f"{len(every) - most:,} more")
    return "".join(shown) if len(shown) < 2 else f"{', '.join(shown[:-1])} {last} {shown[-1]}"


def named(noun: str, names: Iterable[str], most: int = 5) -> str:
    """For example 'item "A"' or 'items "A" and "B"'."""
    every = list(names)
    return f"{noun}{'' if len(every) == 1 else 's'} {listed(every, most, show=quoted)}"


def numbered(noun: str, numbers: Iterable[int]) -> str:
    """For example "row 3" or "rows 3 and 8"."""
    every = list(numbers)
    return f"{noun}{'' if len(every) == 1 else 's'} {listed(every)}"


def number(value: float | Decimal) -> str:
    """A number as a person would type it: no exponent and no trailing zeros."""
    exact = value if isinstance(value, Decimal) else Decimal(f"{value:.12g}")
    return f"{exact.normalize():f}"


def in_points(points: float | Decimal) -> str:
    """For example "1 point" or "0.5 points"."""
    return f"{number(points)} {'point' if points == 1 else 'points'}"


def suggestion(word: str, known: Iterable[str]) -> str:
    """A question that offers the nearest known word, if any is near."""
    close = get_close_matches(word, list(known), n=1)
    return f"Did you mean {quoted(close[0])}? " if close else ""
