"""An exam's settings. Field names are the keys of the exam file; None means "not stated"."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

Allocation = Literal["unknown", "random"]
Combine = Literal["mean", "sum"]
Repeats = Literal["first", "last", "both"]
SecondMarks = Literal["check"]
MissingParts = Literal["ungraded", "zero"]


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
class GradeRules:
    labels: tuple[str, ...] = ()
    cuts: tuple[Decimal, ...] = ()
    round_to: Decimal | None = None
    keep_shares: bool = False


@dataclass(frozen=True)
class Exam:
    name: str = ""
    allocation: Allocation = "unknown"
    combine: Combine | None = None
    second_marks: SecondMarks | None = None
    repeats: Repeats | None = None
    missing_parts: MissingParts = "ungraded"
    pooled_raters: tuple[str, ...] = ()
    objective: ObjectiveRules = ObjectiveRules()
    items: Mapping[str, ItemRules] = field(default_factory=dict)
    grades: GradeRules | None = None
    # Where the settings came from, for messages. Not a key of the file.
    source: str = field(default="Settings", compare=False)

    def rules(self, item: str) -> ItemRules:
        return self.items.get(item, ItemRules())
