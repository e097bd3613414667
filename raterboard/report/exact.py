"""Exact numbers as a sum on paper shows them."""

import math
from decimal import Decimal
from fractions import Fraction

_MOST_PLACES = 40


def exactly(value: Fraction) -> str:
    """As a decimal if one ends, such as 14.25, and otherwise as a fraction, such as 14 1/3."""
    sign, size = "−" if value < 0 else "", abs(value)
    for places in range(_MOST_PLACES):
        if (digits := size * 10**places).denominator == 1:
            return f"{sign}{Decimal(f'{digits}e-{places}'):f}"
    whole, rest = divmod(size, 1)
    return f"{sign}{whole}\N{NO-BREAK SPACE}{rest}" if whole else f"{sign}{rest}"


def added(terms: list[Fraction]) -> str:
    """For example "12 + 3.5 − 1"."""
    rest = (f"{'−' if term < 0 else '+'} {exactly(abs(term))}" for term in terms[1:])
    return " ".join([exactly(terms[0]), *rest])


def to_nearest(step: Fraction, value: Fraction, sign: int = 1) -> Fraction:
    """Halves go up, or with a `sign` of −1, down."""
    return sign * step * math.floor(sign * value / step + Fraction(1, 2))


def as_fraction(value: float, places: int = 9) -> Fraction:
    """A mark to so many decimals, without the error that binary puts in it."""
    return Fraction(round(value * 10**places), 10**places)
