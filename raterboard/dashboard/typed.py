"""Settings as they are typed into boxes on the page."""

import csv
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

from raterboard.core.exam import NO_FILE, Exam
from raterboard.core.findings import InputError, SettingPlace
from raterboard.core.wording import number, quoted
from raterboard.intake.exam_file import exam_settings, parse_exam

# A comma before exactly three digits could be a thousands separator, unless it follows 0.
_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+|0,[0-9]+|[0-9]+,(?![0-9]{3}$)[0-9]+)")


def parse_typed(typed: Mapping[str, Any], before: Exam) -> Exam:
    """Settings shaped like the exam file, with numbers and the lists of grades as text."""
    settings = exam_settings(before) | dict(typed)
    settings["items"] = {name: _numbers(rules) for name, rules in typed["items"].items()}
    settings |= _numbers({"tolerance": typed["tolerance"]})
    settings["objective"] = _numbers(typed.get("objective", {}))
    settings["grades"] = _grades(typed["grades"], before)
    return parse_exam(settings)


def with_typed_grades(exam: Exam, typed: Mapping[str, Any]) -> Exam:
    """The exam with the grades and cuts that `grade_fields` returned."""
    return parse_exam(exam_settings(exam) | {"grades": _grades(typed, exam)})


def labels_text(labels: Iterable[str]) -> str:
    """The labels parted by commas, and quoted as in a CSV file where they need it."""
    doubled = {label: label.replace('"', '""') for label in labels}
    return ", ".join(f'"{d}"' if {",", '"'} & set(label) else label for label, d in doubled.items())


def number_text(value: Decimal | None) -> str:
    return "" if value is None else number(value)


def cuts_text(cuts: Iterable[Decimal]) -> str:
    return ", ".join(map(number, cuts))


def _grades(typed: Mapping[str, Any], before: Exam) -> dict[str, Any] | None:
    labels = [
        label for label in next(csv.reader([typed["labels"]], skipinitialspace=True)) if label
    ]
    # Semicolons or spaces part the cuts if there are any, which leaves commas free to be decimals.
    text = typed["cuts"].strip()
    cuts = re.split(r",?[;\s]+" if re.search(r"[;\s]", text) or len(labels) == 2 else ",", text)
    if not labels and not text:
        return None
    numbers = [typed_number(cut) for cut in (cut.strip(",") for cut in cuts) if cut]
    if words := [cut for cut in numbers if isinstance(cut, str)]:
        cause = f"{quoted(words[0])} cannot be read as a cut."
        remedy = "Type plain numbers with commas between them, such as 40, 59.5, 70."
        raise InputError(SettingPlace(NO_FILE, "grades.cuts").problem(cause, remedy))
    confirmed = before.grades.confirmed_cuts if before.grades else ()
    same = before.grades if before.grades and before.grades.labels == tuple(labels) else None
    return _numbers({"round_to": typed["round_to"], "keep_shares": typed["keep_shares"]}) | {
        "labels": labels,
        "cuts": numbers,
        "confirmed_cuts": confirmed if confirmed == tuple(numbers) else None,
        "moved_from": same.moved_from if same else None,
    }


def _numbers(boxes: Mapping[str, Any]) -> dict[str, Any]:
    return {key: typed_number(box) if isinstance(box, str) else box for key, box in boxes.items()}


def typed_number(box: str) -> Decimal | str | None:
    """None for an empty box. What is no number stays text, for `parse_exam` to refuse by name."""
    text = box.strip()
    return Decimal(text.replace(",", ".")) if _NUMBER.fullmatch(text) else text or None
