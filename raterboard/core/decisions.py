"""What a board has decided about one sitting. Unlike settings, none of it carries to the next."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from fractions import Fraction
from typing import Literal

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


@dataclass(frozen=True)
class Conventions:
    """What a sum takes from all the marks together. Any that is not given is read from them."""

    summed: Mapping[str, int] = field(default_factory=dict)  # each item's usual number of ratings
    objective_step: int | None = None  # in ticks
    steps: Mapping[str, int] = field(default_factory=dict)  # each item's, in ticks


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
    curves: pd.DataFrame  # item, rater, count, score and shift, for late scripts
    raters: pd.DataFrame  # the chosen scheme's estimates
    fingerprint: str  # of the grades, when they were approved
    conventions: Conventions | None  # None in a review before format 3
    # These three tell the approved marks from later ones. Before format 4 they are empty.
    digest: str  # of the sitting that was fitted
    ungraded: pd.DataFrame  # the marks of those who had no grade, as `marks_of` gives them
    released_late: pd.DataFrame  # examinee
    is_intact: bool = True  # the grades still have that fingerprint


@dataclass(frozen=True)
class SecondSignature:
    """A second person's review of the grades that have this fingerprint."""

    name: str
    day: date
    comment: str
    fingerprint: str


@dataclass(frozen=True)
class Title:
    """What a sitting is called and filed under."""

    name: str = ""
    subject: str = ""
    year: str = ""  # as typed, such as 2026/27


EventKind = Literal[
    "sitting", "files", "effect", "corrections", "settings", "policy", "overrides", "review",
    "approval", "sharing"
]  # fmt: skip


@dataclass(frozen=True)
class Event:
    """One line of a sitting's history. Reviews before format 3 kept no time and no person."""

    kind: EventKind
    text: str
    who: str = ""
    time: datetime | None = None  # with its offset from UTC


@dataclass(frozen=True)
class Decisions:
    """Overrides, sign-off, and how they came about. The policy is a setting, and is in `Exam`."""

    overrides: tuple[Override, ...] = ()  # a later one replaces an earlier for the same examinee
    approval: Approval | None = None
    second_signature: SecondSignature | None = None
    title: Title = Title()
    history: tuple[Event, ...] = ()  # the earliest first


NO_DECISIONS = Decisions()
