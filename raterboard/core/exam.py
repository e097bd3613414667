"""An exam's settings. Each field declares a key of the exam file, as `keys.py` describes.

None means "not stated". Marks, weights and cuts are exact decimals, so that a composite that
lands on a cut is never lost to rounding. The fields' order is the order in which they are written.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from typing import Annotated, Literal

from raterboard.core.days import as_day, in_words
from raterboard.core.item import ROLE_NAMES
from raterboard.core.keys import Affects, Key

NO_FILE = "Settings"  # the source of settings that were typed, or given by a program

Combine = Literal["mean", "sum", "highest", "median", "closest-two"]
Holds = Literal[
    "examinee", "item", "rater", "score", "role", "position", "date", "attempt", "panel",
    "objective", "centre", "grade", "deduction", "detail", "ignore"
]  # fmt: skip
Names = Literal["raters", "items", "attempts", "nothing"]
Headings = Literal["raters", "items", "examinees", "nothing"]
DateOrder = Literal["day first", "month first"]

_FINEST_STEP = "0.000001"
_CELLS = Affects.LAYOUT | Affects.MARKS


@dataclass(frozen=True)
class ColumnRule:
    """What a column holds. The other fields say which ratings it belongs to; "" is any."""

    holds: Annotated[Holds, Key(Affects.LAYOUT)] = "ignore"
    item: Annotated[str, Key(Affects.LAYOUT)] = ""
    rater: Annotated[str, Key(Affects.LAYOUT)] = ""
    role: Annotated[str, Key(Affects.LAYOUT, among=("", *ROLE_NAMES))] = ""
    position: Annotated[str, Key(Affects.LAYOUT)] = ""
    examinee: Annotated[str, Key(Affects.LAYOUT)] = ""
    only: Annotated[str, Key(Affects.LAYOUT)] = ""  # rows with any other value here are set aside
    unless: Annotated[str, Key(Affects.LAYOUT)] = ""  # a heading: its mark is used where it has one


@dataclass(frozen=True)
class FileRules:
    """How to read the files. These are top-level keys of the exam file; `columns` is by heading."""

    sheets_are: Annotated[Names | None, Key(Affects.LAYOUT)] = None
    headings_are: Annotated[Headings | None, Key(Affects.LAYOUT)] = None
    skip_sheets: Annotated[tuple[str, ...], Key(Affects.LAYOUT)] = ()
    dates: Annotated[DateOrder | None, Key(Affects.MARKS)] = None
    ids_within_centres: Annotated[bool, Key(Affects.LAYOUT | Affects.MARKS)] = False
    fill_down: Annotated[bool, Key(Affects.MARKS)] = False
    columns: Mapping[str, ColumnRule] = field(default_factory=dict)


@dataclass(frozen=True)
class ItemRules:
    """One item's scale, in its own points, and the composite's points for each of them (`weight`).

    `inconsistency_variance`, in squared points, comes from an earlier study, for an item with no
    second marks. With no `step`, it is read from the marks.
    """

    min: Annotated[Decimal, Key(Affects.FIT)] = Decimal(0)
    max: Annotated[Decimal | None, Key(Affects.FIT)] = None
    step: Annotated[Decimal | None, Key(Affects.RESULTS, least=_FINEST_STEP)] = None
    weight: Annotated[Decimal, Key(Affects.RESULTS, least="0")] = Decimal(1)
    inconsistency_variance: Annotated[Decimal | None, Key(Affects.FIT, least="0")] = None
    adjust: Annotated[bool, Key(Affects.LAYOUT | Affects.FIT)] = True


@dataclass(frozen=True)
class ObjectiveRules:
    """The section that no rater marks: its weight in the composite, and its highest score."""

    weight: Annotated[Decimal | None, Key(Affects.RESULTS, least="0")] = None
    max: Annotated[Decimal | None, Key(Affects.RESULTS)] = None


@dataclass(frozen=True)
class Choice:
    """Optional items, of which each examinee's `best` count."""

    items: Annotated[tuple[str, ...], Key(Affects.RESULTS)] = ()
    best: Annotated[int, Key(Affects.RESULTS, least="1")] = 0


@dataclass(frozen=True)
class GradeRules:
    """The grades by rising composite, and the least composite that earns each after the first.

    `cuts` and `round_to` are in the composite's points. With `keep_shares`, each scheme's cuts are
    re-set so that every grade keeps its share of examinees.
    """

    labels: Annotated[tuple[str, ...], Key(Affects.LAYOUT)] = ()  # they show a column of grades
    cuts: Annotated[tuple[Decimal, ...], Key(Affects.RESULTS)] = ()
    round_to: Annotated[Decimal | None, Key(Affects.RESULTS, least=_FINEST_STEP)] = None
    keep_shares: Annotated[bool, Key(Affects.RESULTS)] = False
    confirmed_cuts: Annotated[tuple[Decimal, ...], Key(Affects.RESULTS)] = ()  # odd, but meant
    moved_from: Annotated[tuple[Decimal, ...], Key(Affects.RESULTS)] = ()  # the cuts at first


@dataclass(frozen=True)
class Policy:
    """The scheme by which grades are awarded, and the board's limits on it.

    `cap` limits the adjustment to any one rating, in points. With `only_clear`, only the raters
    whose interval excludes zero are adjusted. `reason` is the board's own, for the record.
    """

    scheme: Annotated[str, Key(Affects.RESULTS)] = "operational"
    cap: Annotated[Decimal | None, Key(Affects.RESULTS, least="0")] = None
    only_clear: Annotated[bool, Key(Affects.RESULTS)] = False
    never_lower: Annotated[bool, Key(Affects.RESULTS)] = False
    reason: Annotated[str, Key(Affects.RESULTS)] = ""

    @property
    def terms(self) -> "Policy":
        """The policy without its reason: all that a grade depends on."""
        return replace(self, reason="")


@dataclass(frozen=True)
class Stop:
    """A rater whose marks neither count nor are evidence: from a day on, or else all of them.

    With `grade_from_rest`, an essay that has another rater's mark does not wait for a new one.
    """

    rater: Annotated[str, Key(Affects.FIT)] = ""
    from_: Annotated[date | None, Key(Affects.FIT)] = None
    from_day: Annotated[int | None, Key(Affects.FIT, least="0")] = None  # if days are numbered
    reason: Annotated[str, Key(Affects.FIT)] = ""  # which an answer about a stop has to repeat
    grade_from_rest: Annotated[bool, Key(Affects.FIT)] = False

    @property
    def first_day(self) -> int | None:
        """As the marks count their days."""
        return as_day(self.from_) if self.from_ else self.from_day

    @property
    def when(self) -> str:
        return (
            "for all their marks" if self.first_day is None else f"from {in_words(self.first_day)}"
        )


@dataclass(frozen=True)
class Exam:
    """Everything that the exam file can say. `items` is by name, and no `grades` means no cuts.

    `tolerance` is the points by which two marks may differ and still agree. `pooled_raters` are
    the codes that stand for several raters.
    """

    name: Annotated[str, Key(Affects.RESULTS)] = ""
    board: Annotated[str, Key(Affects.RESULTS)] = ""  # the body that decides on the grades
    allocation: Annotated[Literal["unknown", "random"], Key(Affects.FIT)] = "unknown"
    combine: Annotated[Combine | None, Key(Affects.LAYOUT)] = None
    remarks: Annotated[Literal["average", "replace"], Key(Affects.FIT)] = "average"
    second_marks: Annotated[Literal["check"] | None, Key(Affects.LAYOUT | Affects.FIT)] = None
    repeats: Annotated[Literal["first", "last", "both"] | None, Key(Affects.FIT)] = None
    missing_parts: Annotated[Literal["ungraded", "zero"], Key(Affects.RESULTS)] = "ungraded"
    rasch_form: Annotated[Literal["rating-scale", "partial-credit"] | None, Key(Affects.FIT)] = None
    tolerance: Annotated[Decimal | None, Key(Affects.RESULTS, least="0")] = None
    low_is_good: Annotated[bool | None, Key(Affects.ALL)] = None
    attempts: Annotated[Literal["first", "last", "best"] | None, Key(Affects.FIT)] = None
    attempt_order: Annotated[tuple[str, ...], Key(Affects.MARKS)] = ()  # where it is not evident
    self_marks: Annotated[Literal["ignore", "count"] | None, Key(Affects.FIT)] = None
    missing_codes: Annotated[tuple[str, ...], Key(_CELLS, numbers_too=True)] = ()
    letters: Annotated[Mapping[str, Decimal], Key(_CELLS)] = field(default_factory=dict)
    percentages: Annotated[bool, Key(Affects.MARKS | Affects.FIT)] = False
    # By item: values that are marks, though they stand far off or are missing codes elsewhere.
    real_marks: Annotated[Mapping[str, tuple[Decimal, ...]], Key(_CELLS)] = field(
        default_factory=dict
    )
    pooled_raters: Annotated[tuple[str, ...], Key(Affects.FIT)] = ()
    groups: Annotated[tuple[str, ...], Key(Affects.RESULTS)] = ()  # examinees' columns to test
    objective: ObjectiveRules = ObjectiveRules()
    items: Mapping[str, ItemRules] = field(default_factory=dict)
    choices: tuple[Choice, ...] = ()
    stopped: tuple[Stop, ...] = ()
    grades: GradeRules | None = None
    policy: Policy = Policy()
    files: FileRules = field(default_factory=FileRules)
    # Where the settings came from, for messages. Not a key of the file.
    source: str = field(default=NO_FILE, compare=False)

    def rules(self, item: str) -> ItemRules:
        """The item's rules, or the defaults if it has none."""
        return self.items.get(item, ItemRules())

    @property
    def sign(self) -> int:
        """Times this, a change in a mark, a composite or a grade is positive if for the better."""
        return -1 if self.low_is_good else 1


def without_stale_reason(before: Exam, after: Exam) -> Exam:
    """The later settings, less a reason that was written for another policy than theirs."""

    def decided(exam: Exam) -> tuple[Policy, bool]:
        return exam.policy.terms, bool(exam.grades and exam.grades.keep_shares)

    if after.policy.reason == before.policy.reason and decided(after) != decided(before):
        return replace(after, policy=after.policy.terms)
    return after
