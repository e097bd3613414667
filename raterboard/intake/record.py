"""What travels with a file's marks: the user's corrections, and what a saved review settled."""

from dataclasses import dataclass, field
from datetime import date
from typing import Literal

import pandas as pd

from raterboard.intake.files import Grid

WITHHELD = "withheld"  # the code of a note whose examinee gets no grade


def notes(code: str, text: str | pd.Series, examinees: pd.Series) -> pd.DataFrame:
    """A sentence for each examinee's appeal sheet, on what was done to their marks."""
    return pd.DataFrame({"examinee": examinees, "code": code, "text": text}).astype("str")


def no_notes() -> pd.DataFrame:
    return notes("", "", pd.Series([], dtype="str"))


@dataclass(frozen=True)
class Correction:
    """A change that the user made on the page. It holds for that copy of the file alone.

    "cell" puts `now` in a cell. "row" sets the row aside, and "withhold" also leaves its examinee
    without a grade. "release" grades those whom a saved review left without one in that way.
    """

    kind: Literal["cell", "row", "withhold", "release"]
    grid: Grid
    day: date
    row: int = 0
    heading: str = ""  # of the faulty cell
    was: str = ""
    now: str = ""

    @property
    def sets_aside(self) -> bool:
        return self.kind in ("row", "withhold")


@dataclass(frozen=True, eq=False)
class Record:
    corrections: tuple[Correction, ...] = ()
    notes: pd.DataFrame = field(default_factory=no_notes)  # of a saved review
