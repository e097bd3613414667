"""What travels with a file's marks: the user's corrections, and what a saved review settled."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

import pandas as pd

from raterboard.core.decisions import Checksum
from raterboard.core.findings import Finding
from raterboard.intake.files import Grid

WITHHELD = "withheld"  # the code of a note whose examinee gets no grade
CorrectionKind = Literal["cell", "row", "withhold", "release"]


# The inputs that a row may have come from: one file, none for a data frame, or all those of a
# review in format 1 or 2.
Source = tuple[Checksum, ...]


def notes(code: str, text: str | pd.Series, rows: pd.DataFrame) -> pd.DataFrame:
    """A sentence for the appeal sheet of each row's examinee, on what was done to their marks."""
    table = pd.DataFrame({"examinee": rows["examinee"], "code": code, "text": text}).astype("str")
    return table.assign(source=rows["source"].astype("int16"))


def no_notes() -> pd.DataFrame:
    return notes("", "", pd.DataFrame({"examinee": [], "source": []}))


@dataclass(frozen=True)
class Correction:
    """A change that the user made on the page. It holds for that copy of the file alone.

    "cell" puts `now` in a cell. "row" sets the row aside, and "withhold" also leaves its examinee
    without a grade. "release" grades those whom a saved review left without one in that way.
    """

    kind: CorrectionKind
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
    in_place_of: Source = ()  # the inputs in a review that this newer export has replaced
    # The rest are a saved review's.
    first_sources: tuple[Source, ...] = ()  # if some have since been replaced
    notes: pd.DataFrame = field(default_factory=no_notes)
    sources: tuple[Source, ...] = ()
    found_in: Mapping[Finding, frozenset[int]] = field(default_factory=dict)
    outdone: tuple[pd.DataFrame, ...] = ()
