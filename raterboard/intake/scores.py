"""Cells of marks under the exam's own words for them: letters, missing codes and percentages."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from raterboard.core.arrays import Floats, Mask
from raterboard.core.exam import Exam
from raterboard.intake.values import ABSENT, read_numbers, spellings_of, squeezed

OBJECTIVE = "objective"  # its name among the items in `real_marks`


@dataclass(frozen=True, eq=False)
class Scores:
    """Each array has one entry for each cell."""

    values: Floats  # NaN where there is no mark
    unreadable: Mask
    absent: Mask
    coded: Mask  # it holds one of the missing codes
    lettered: Mask  # its value is that of one of the letters


def read_scores(column: pd.Series, exam: Exam) -> Scores:
    """As `read_numbers`, with the exam's `letters`, `missing_codes` and `percentages` applied."""
    codes, text = spellings_of(column)
    coded, worth = np.zeros(len(text), dtype=bool), np.full(len(text), np.nan)
    if exam.letters or exam.missing_codes:
        keys = keys_for(text)
        coded = keys.isin(keys_for(exam.missing_codes)).to_numpy()
        points = zip(keys_for(exam.letters), map(float, exam.letters.values()), strict=True)
        worth = keys.map(dict(points)).to_numpy(float)
    lettered = ~np.isnan(worth) & ~coded
    plain = text.mask(coded | lettered, "")
    if exam.percentages:
        plain = plain.str.replace(r"(\d) ?%$", r"\1", regex=True)
    numbers, unreadable = read_numbers(plain)
    values = np.where(lettered, worth.round(9), numbers)
    absent = text.str.lower().isin(ABSENT).to_numpy() & ~lettered
    coded = coded & ~absent & (text != "").to_numpy()
    return Scores(values[codes], unreadable[codes], absent[codes], coded[codes], lettered[codes])


def keys_for(texts: Iterable[str] | pd.Series) -> pd.Series:
    """What cells are matched by: "b −" is "B-", and "99.0" and "99,0" are "99"."""
    given = texts if isinstance(texts, pd.Series) else pd.Series(list(texts), dtype="str")
    keys = given.str.normalize("NFKC").str.lower().str.replace(r"\s", "", regex=True)
    keys = keys.str.replace("[−–—]", "-", regex=True)
    keys = keys.str.replace(r"^(-?\d+),(\d{1,2})$", r"\1.\2", regex=True)
    return keys.str.replace(r"^(-?\d+)(?:\.0*|(\.\d*[1-9])0+)$", r"\1\2", regex=True)


def real_marks(exam: Exam, item: str) -> list[float]:
    """The values that the settings vouch for as marks on this item."""
    own = (marks for name, marks in exam.real_marks.items() if squeezed(name) == squeezed(item))
    return [float(mark) for marks in own for mark in marks]
