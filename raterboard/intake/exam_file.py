"""The exam file: TOML to checked settings, and back."""

import tomllib
from collections.abc import Mapping
from dataclasses import is_dataclass
from decimal import Decimal
from itertools import pairwise
from typing import Any

import tomli_w

from raterboard.core.exam import NO_FILE, ColumnRule, Exam, FileRules
from raterboard.core.findings import InputError, Problem, SettingPlace, refuse
from raterboard.core.keys import keys_of
from raterboard.core.wording import counted, named, number
from raterboard.intake.checking import checked
from raterboard.intake.files import File
from raterboard.intake.files.text import decode
from raterboard.intake.scores import keys_for


def read_exam(file: File) -> Exam:
    """The checked settings in an exam file."""
    try:
        settings = tomllib.loads(decode(file)[0], parse_float=Decimal)
    except tomllib.TOMLDecodeError as error:
        remedy = "Correct that line, or set the exam up on the Settings page and download it."
        raise InputError(Problem(file.name, f"This is not valid TOML: {error}.", remedy)) from None
    return parse_exam(settings, file.name)


def parse_exam(settings: Mapping[str, Any], source: str = NO_FILE) -> Exam:
    """Check settings that are shaped like the exam file. A value of None is "not stated".

    Raises every faulty key at once, or else every way in which the keys contradict each other.
    `source` names the settings in messages.
    """
    keys = {**keys_of(Exam), **keys_of(FileRules)}
    del keys["files"]  # its keys stand at the top of the file
    problems: list[Problem] = []
    values = checked(settings, keys, SettingPlace(source, ""), problems)
    refuse(problems)
    files = {name: values.pop(name) for name in keys_of(FileRules) if name in values}
    exam = Exam(**values, files=FileRules(**files), source=source)
    refuse(_scale_problems(exam) + _choice_problems(exam) + _grade_problems(exam))
    refuse(_letter_problems(exam))
    return exam


def _scale_problems(exam: Exam) -> list[Problem]:
    return [
        SettingPlace(exam.source, f"items.{name}.max").problem(
            f"The highest mark, {number(rules.max)}, is not above the lowest, {number(rules.min)}.",
            "Correct one of them.",
        )
        for name, rules in exam.items.items()
        if rules.max is not None and rules.max <= rules.min
    ]


def _choice_problems(exam: Exam) -> list[Problem]:
    place = SettingPlace(exam.source, "choices")
    remedy = "Give the optional items, and how many of the best of them count."
    problems = [
        place.problem(
            f"The best {c.best} of {counted(len(c.items), 'item')} cannot be taken.", remedy
        )
        for c in exam.choices
        if not 0 < c.best <= len(c.items)
    ]
    optional = [item for choice in exam.choices for item in choice.items]
    if len(set(optional)) < len(optional):
        problems.append(place.problem("An item is listed twice.", "Put each in one choice only."))
    return problems


def _grade_problems(exam: Exam) -> list[Problem]:
    if exam.grades is None:
        return []
    labels, cuts = exam.grades.labels, exam.grades.cuts
    place = SettingPlace(exam.source, "grades")
    problems = [
        place.inner("cuts").problem(
            f"The cuts are out of order: {number(upper)} follows {number(lower)}.",
            "List them from the lowest to the highest, each above the one before.",
        )
        for lower, upper in pairwise(cuts)
        if upper <= lower
    ]
    if len(exam.grades.moved_from) not in (0, len(cuts)):
        cause = "There must be one earlier cut for each cut."
        problems.append(
            place.inner("moved_from").problem(cause, "Correct them, or leave them out.")
        )
    if not cuts or len(labels) != len(cuts) + 1:
        cause = f"{counted(len(labels), 'label')} and {counted(len(cuts), 'cut')} do not match."
        remedy = (
            "Name two or more grades, from the lowest composite up and parted by commas, and give "
            "a cut for each after the first."
        )
        problems.append(place.problem(cause, remedy))
    if len(set(labels)) < len(labels) or "" in labels:
        cause = "A label is empty or appears twice."
        problems.append(place.inner("labels").problem(cause, "Give each grade its own label."))
    return problems


def _letter_problems(exam: Exam) -> list[Problem]:
    if not exam.letters:
        return []
    place, codes = SettingPlace(exam.source, "letters"), set(keys_for(exam.missing_codes))
    keys = dict(zip(exam.letters, keys_for(exam.letters), strict=True))
    worth = {keys[letter]: points for letter, points in exam.letters.items()}
    problems = []
    if twice := [each for each, points in exam.letters.items() if worth[keys[each]] != points]:
        cause = f"Case and spaces aside, there are two values for {named('letter', twice)}."
        problems.append(place.problem(cause, "Give each letter once."))
    if both := [letter for letter in exam.letters if keys[letter] in codes or not keys[letter]]:
        cause = f"There are points for {named('letter', both)}, which also means no mark."
        problems.append(place.problem(cause, "Take it out of the letters or the missing codes."))
    return problems


def exam_settings(rules: Any) -> dict[str, Any]:
    """The stated settings, shaped like the exam file: the inverse of `parse_exam`."""
    section: type = type(rules)
    default = section()
    stated: dict[str, Any] = {
        name.removesuffix("_"): _plain(getattr(rules, name))
        for name in keys_of(section)
        if getattr(rules, name) != getattr(default, name)
    }
    if isinstance(rules, ColumnRule):  # what a column holds is always stated
        stated = {"holds": rules.holds} | stated
    files: dict[str, Any] = stated.pop("files", {})
    return stated | files


def with_settings(exam: Exam, settings: Mapping[str, Any]) -> Exam:
    """The exam with more settings. A section gains the new entries, and keeps its others."""
    merged = exam_settings(exam)
    for key, value in settings.items():
        if key == "items":  # an answer about a scale keeps the item's weight
            stated = merged.get(key, {})
            value = {name: {**stated.get(name, {}), **rules} for name, rules in value.items()}
        merged[key] = {**merged.get(key, {}), **value} if isinstance(value, Mapping) else value
    return parse_exam(merged, exam.source)


def _plain(value: object) -> object:
    if isinstance(value, ColumnRule) and value == ColumnRule(value.holds):
        return value.holds
    if is_dataclass(value):
        return exam_settings(value)
    if isinstance(value, Mapping):
        return {key: _plain(inner) for key, inner in value.items()}
    if isinstance(value, tuple):
        return [_plain(inner) for inner in value]
    if isinstance(value, Decimal) and value == value.to_integral_value():
        return int(value)
    return value


def exam_toml(exam: Exam) -> str:
    """The text of the exam file, which leaves out every key that is at its default."""
    return tomli_w.dumps(exam_settings(exam))
