"""What people call each setting, and a change of settings in those words."""

from collections.abc import Mapping
from datetime import date
from decimal import Decimal

from raterboard.core.answers import by_dotted_key
from raterboard.core.days import date_in_words
from raterboard.core.exam import Exam
from raterboard.core.wording import listed, number, quoted
from raterboard.grading.results import OPERATIONAL
from raterboard.intake.exam_file import exam_settings

ITEM_BOXES = {
    "min": "Lowest mark",
    "max": "Highest mark",
    "weight": "Weight",
    "step": "Mark step",
    "inconsistency_variance": "Inconsistency variance",
}
BOXES = {  # by the key's path in the exam file
    "name": "Name of the exam",
    "board": "Name of the board",
    "items": "Scales and weights",
    "objective": "Objective score",
    "objective.max": "Highest mark of the objective score",
    "objective.weight": "Weight of the objective score",
    "stopped": "Stopped raters",
    "remarks": "A re-mark",
    "choices": "Optional items",
    "grades": "Grades and cuts",
    "grades.labels": "Grades",
    "grades.cuts": "Cuts",
    "grades.moved_from": "Cuts before any was moved",
    "grades.round_to": "Round composites to",
    "grades.keep_shares": "Re-set the cuts to keep grade shares",
    "allocation": "How scripts were dealt to raters",
    "combine": "Several marks of one essay",
    "tolerance": "Two marks agree if within (points)",
    "groups": "Groups to test for even treatment",
    "policy.scheme": "Adjust with",
    "policy.cap": "Cap on any adjustment (points)",
    "policy.only_clear": "Adjust only raters whose interval excludes zero",
    "policy.never_lower": "Never lower a grade",
    "policy.reason": "The board's reason",
}
_MOST_CHANGES = 40  # that one line of the history spells out


def setting_name(path: str) -> str:
    """The key's own path, where no box has a name for it."""
    if path.startswith("columns."):
        return f"Column {quoted(path.removeprefix('columns.'))}"
    if not path.startswith("items."):
        return BOXES.get(path, path)
    item, _, key = path.removeprefix("items.").rpartition(".")
    return f"{ITEM_BOXES.get(key, key)} of item {quoted(item)}" if item else BOXES["items"]


def setting_changes(before: Exam, after: Exam) -> str:
    """Each setting that differs, with what it was. Empty if none does."""
    old, new = (by_dotted_key(exam_settings(each)) for each in (before, after))
    changes = []
    for path in new | old:
        if old.get(path) != new.get(path):
            now = _shown(new[path]) if path in new else _unstated(after, path)
            was = f" (was {_shown(old[path])})" if path in old else ""
            changes.append(f"{setting_name(path)}: {now}{was}.")
    if len(changes) > _MOST_CHANGES:
        changes[_MOST_CHANGES:] = [f"And {len(changes) - _MOST_CHANGES:,} more."]
    return " ".join(changes)


def _unstated(exam: Exam, path: str) -> str:
    """A setting that has gone back to its default: that value, or "cleared" if it has none."""
    value: object = exam
    if path.startswith("items."):  # an item's name may have dots of its own
        item, _, path = path.removeprefix("items.").rpartition(".")
        value = exam.items.get(item)
    elif hasattr(exam.files, path):
        value = exam.files
    for name in path.split("."):
        value = getattr(value, name, None)
    if value == OPERATIONAL:
        return "no adjustment"
    return _shown(value) if isinstance(value, bool | Decimal | str) and value != "" else "cleared"


def _shown(value: object) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{key} {_shown(inner)}" for key, inner in value.items())
    if isinstance(value, list):
        return listed(value, len(value), show=_shown)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Decimal | int):
        return number(Decimal(value))
    return date_in_words(value) if isinstance(value, date) else quoted(value)
