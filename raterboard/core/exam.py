"""An exam's settings. Field names are the keys of the exam file; None means "not stated"."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

Allocation = Literal["unknown", "random"]
Combine = Literal["mean", "sum", "highest", "median", "closest-two"]
Repeats = Literal["first", "last", "both"]
SecondMarks = Literal["check"]
MissingParts = Literal["ungraded", "zero"]
Holds = Literal[
    "examinee", "item", "rater", "score", "role", "position", "date",
    "objective", "centre", "grade", "ignore"
]  # fmt: skip
RaschForm = Literal["rating-scale", "partial-credit"]
Names = Literal["raters", "items", "nothing"]
Headings = Literal["raters", "items", "examinees", "nothing"]
DateOrder = Literal["day first", "month first"]


@dataclass(frozen=True)
class ColumnRule:
    """What a column holds. The other fields say which ratings it belongs to."""

    holds: Holds = "ignore"
    item: str = ""
    rater: str = ""
    role: str = ""
    position: str = ""
    examinee: str = ""


@dataclass(frozen=True)
class FileRules:
    """How to read the files. These are top-level keys of the exam file."""

    sheets_are: Names | None = None
    headings_are: Headings | None = None
    skip_sheets: tuple[str, ...] = ()
    dates: DateOrder | None = None
    ids_within_centres: bool = False
    fill_down: bool = False
    columns: Mapping[str, ColumnRule] = field(default_factory=dict)


@dataclass(frozen=True)
class ItemRules:
    min: Decimal = Decimal(0)
    max: Decimal | None = None
    step: Decimal | None = None
    weight: Decimal = Decimal(1)
    inconsistency_variance: Decimal | None = None
    adjust: bool = True


@dataclass(frozen=True)
class ObjectiveRules:
    weight: Decimal | None = None
    max: Decimal | None = None


@dataclass(frozen=True)
class Choice:
    """Optional items, of which each examinee's `best` count."""

    items: tuple[str, ...] = ()
    best: int = 0


@dataclass(frozen=True)
class GradeRules:
    labels: tuple[str, ...] = ()
    cuts: tuple[Decimal, ...] = ()
    round_to: Decimal | None = None
    keep_shares: bool = False


@dataclass(frozen=True)
class Policy:
    scheme: str = "operational"
    cap: Decimal | None = None  # on the adjustment to any one rating, in points
    only_clear: bool = False  # adjust only raters whose interval excludes zero
    never_lower: bool = False


@dataclass(frozen=True)
class Exam:
    name: str = ""
    allocation: Allocation = "unknown"
    combine: Combine | None = None
    second_marks: SecondMarks | None = None
    repeats: Repeats | None = None
    missing_parts: MissingParts = "ungraded"
    rasch_form: RaschForm | None = None
    tolerance: Decimal | None = None  # points by which two marks may differ and still agree
    pooled_raters: tuple[str, ...] = ()
    objective: ObjectiveRules = ObjectiveRules()
    items: Mapping[str, ItemRules] = field(default_factory=dict)
    choices: tuple[Choice, ...] = ()
    grades: GradeRules | None = None
    policy: Policy = Policy()
    files: FileRules = field(default_factory=FileRules)
    # Where the settings came from, for messages. Not a key of the file.
    source: str = field(default="Settings", compare=False)

    def rules(self, item: str) -> ItemRules:
        return self.items.get(item, ItemRules())
