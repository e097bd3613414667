"""The question of what letters or levels are worth, with a likely answer if their order shows."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from raterboard.core.exam import Exam
from raterboard.core.findings import Answer, Problem
from raterboard.core.wording import listed, number, quoted
from raterboard.intake.marks import Places
from raterboard.intake.scores import keys_for
from raterboard.intake.values import plain_number

MOST_LETTERS = 40
# Each from the worst to the best.
_LEVELS = (
    "F, P, M, D",
    "U, P, M, D, D*",
    "N, P, C, D, HD",
    "F, P, CR, D, HD",
    "F, D, CD, C, BC, B, AB, A",
    "A1, A2, B1, B2, C1, C2",
    "I, II, III, IV, V, VI, VII, VIII, IX, X",
    "fail, borderline, pass, credit, merit, distinction, high distinction",
    "fail, pass, third, 3rd, 2:2, 2.2, lower second, 2:1, 2.1, upper second, first, 1st",
    "very poor, poor, unsatisfactory, weak, fair, adequate, satisfactory, good, very good, "
    "excellent, outstanding",
    "beginning, emerging, developing, proficient, advanced, exemplary",
    "below, approaching, meets, exceeds",
    "very low, low, medium, high, very high",
    "not met, partly met, met",
)
_LETTER = r"[a-h][-+*]?|u"
_BAND = r"([a-h])([1-5])"
_NUMBERED = r"(?:l|lvl|level|band|grade|stage)\.?\d{1,2}|\d{1,2}[-=:.)(][^\W\d]\D*"  # "4 - Good"

Order = dict[str, float]  # what each letter is worth, the best being worth most


@dataclass(frozen=True)
class LetterQuestion(Problem):
    """`letters` are those that have no points yet, for a form to list."""

    letters: tuple[str, ...] = ()


def ask_about_letters(rows: pd.DataFrame, exam: Exam, places: Places) -> list[Problem]:
    """One question for these rows, whose scores are letters that the settings do not list."""
    letters = rows["score"][~keys_for(rows["score"]).duplicated()].tolist()
    orders = [] if exam.letters else likely_orders(letters)
    if orders:
        rank = dict(zip(keys_for(orders[0]), orders[0].values(), strict=True))
        ranks = keys_for(letters).map(rank).tolist()
        letters = [letter for _, letter in sorted(zip(ranks, letters, strict=True))]
    answers = tuple(_answer(order, exam) for order in orders)
    cause = (
        "These marks are letters or levels that have no points: "
        f"{listed(letters, MOST_LETTERS, show=quoted)}."
    )
    remedy = "Give each its points under Letters ([letters]), or make it a code for no mark."
    return [
        LetterQuestion(fault.place, cause, remedy, answers, fault.cells, letters=tuple(letters))
        for fault in places.fault(rows, "score", cause, remedy)
    ]


def in_an_order(texts: Sequence[str]) -> list[str]:
    """Those that belong to the scale which most of them fit: not X, among A, B and C."""
    keys = keys_for(texts).tolist()
    fullest = max((set(keys_for(order)) & set(keys) for order in _orders(keys)), key=len)
    return [text for text, key in zip(texts, keys, strict=True) if key in fullest]


def likely_orders(letters: Sequence[str]) -> list[Order]:
    """The scales that have a place for every one of the letters."""
    keys = keys_for(letters).tolist()
    fitting = [order for order in _orders(keys) if set(keys) <= set(keys_for(order))]
    distinct = [order for n, order in enumerate(fitting) if order not in fitting[:n]]
    typed = dict(zip(keys, letters, strict=True))
    as_typed = [{typed.get(key, key): worth for key, worth in each.items()} for each in distinct]
    return [order for order in as_typed if len(order) > 1][:2]


def _orders(keys: Sequence[str]) -> Iterator[Order]:
    yield _steps(_alphabet([key for key in keys if re.fullmatch(_LETTER, key)]))
    for levels in _LEVELS:
        names = pd.Series(levels.split(", "), dtype="str")
        yield _steps(names[keys_for(names).isin(keys)].tolist())
    bands = sorted((key.upper() for key in keys if re.fullmatch(_BAND, key)), reverse=True)
    yield _steps(bands)
    numbered = {key: float(re.sub(r"\D", "", key)) for key in keys if re.fullmatch(_NUMBERED, key)}
    yield dict(sorted(numbered.items(), key=lambda entry: entry[1]))


def _alphabet(keys: Sequence[str]) -> list[str]:
    """From F up to A, with the rungs that nobody was given, so that the gaps stay true."""
    seen = {key.upper() for key in keys}
    bases = {letter[0] for letter in seen}
    signs = {letter[1:] for letter in seen}
    rungs = ["-", "", "+"] if signs & {"-", "+"} else [""]
    lowest = max(bases - {"U"} | {"F"})
    ladder = ["U"] if "U" in seen else []
    for base in "HGFEDCBA":
        if base <= lowest and (base != "E" or "E" in bases or "F" not in bases):
            ladder += [
                base + sign for sign in [*rungs, "*"] if base + sign in seen or sign in rungs
            ]
    # A fail has no plus or minus unless the marks show one.
    return [letter for letter in ladder if letter in seen or letter[0] < "F" or len(letter) == 1]


def _steps(ladder: Sequence[str]) -> Order:
    return {letter: float(n) for n, letter in enumerate(ladder)}


def _answer(order: Order, exam: Exam) -> Answer:
    low, high = min(order.values()), max(order.values())
    is_numbered = all(re.fullmatch(_NUMBERED, key) for key in keys_for(order))
    if exam.low_is_good and not is_numbered:
        order = {letter: 1 + high - points for letter, points in order.items()}
        low, high = 1, 1 + high - low
    scales = {(float(rules.min), float(rules.max)) for rules in exam.items.values() if rules.max}
    if len(scales) == 1 and not is_numbered:  # or the stated cuts would be out of reach
        ((bottom, top),) = scales
        stretch = (top - bottom) / (high - low)
        order = {letter: bottom + (points - low) * stretch for letter, points in order.items()}
    worth = {letter: plain_number(round(points, 2)) for letter, points in order.items()}
    return Answer(f"In order: {_ends(worth)}", {"letters": worth})


def _ends(worth: Mapping[str, float]) -> str:
    shown = [f"{letter} is {number(points)}" for letter, points in worth.items()]
    return ", ".join(shown if len(shown) < 8 else [*shown[:3], f"and so on until {shown[-1]}"])
