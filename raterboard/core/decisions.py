"""What a board has decided about one sitting. Unlike settings, none of it carries to the next."""

from dataclasses import dataclass
from datetime import date
from fractions import Fraction

import pandas as pd


@dataclass(frozen=True)
class Checksum:
    """An input file's name and SHA-256, for the record."""

    name: str
    sha256: str


@dataclass(frozen=True)
class Override:
    """The board's own grade for one examinee."""

    examinee: str
    was: str  # the grade that it replaced at the time; "" for none
    grade: str
    reason: str
    day: date


@dataclass(frozen=True, eq=False)
class Approval:
    """Everything needed to give the same grades again, with no scheme fitted."""

    name: str
    day: date
    version: str  # of Raterboard
    verdict: tuple[str, str]  # its headline and reason
    overrides: int  # how many had been made
    cuts: tuple[Fraction, ...]
    released: pd.DataFrame  # examinee, composite, grade (before any override) and basis
    adjusted: pd.DataFrame  # item, examinee, rater, role, score and adjusted, where they differ
    curves: pd.DataFrame  # item, rater, score and shift, for late scripts
    raters: pd.DataFrame  # the chosen scheme's estimates


@dataclass(frozen=True)
class Decisions:
    """Overrides and approval. The policy is a setting, and so is in `Exam`."""

    overrides: tuple[Override, ...] = ()  # a later one replaces an earlier for the same examinee
    approval: Approval | None = None
    history: tuple[str, ...] = ()  # sentences on withdrawals, and on late grades released


NO_DECISIONS = Decisions()
