"""What the forms call each setting, so that a problem with one is put in the form's own words."""

from dataclasses import replace

from raterboard.core.exam import Exam
from raterboard.core.findings import Problem
from raterboard.core.wording import quoted

ITEM_BOXES = {
    "min": "Lowest mark",
    "max": "Highest mark",
    "weight": "Weight",
    "step": "Mark step",
    "inconsistency_variance": "Inconsistency variance",
}
BOXES = {  # by the key's path in the exam file
    "items": "Scales and weights",
    "objective": "Objective score",
    "objective.max": "Highest mark of the objective score",
    "objective.weight": "Weight of the objective score",
    "choices": "Optional items",
    "grades": "Grades and cuts",
    "grades.labels": "Grades",
    "grades.cuts": "Cuts",
    "grades.round_to": "Round composites to",
    "tolerance": "Two marks agree if within (points)",
    "policy.scheme": "Adjust with",
    "policy.cap": "Cap on any adjustment (points)",
}
_PREFIX = f"{Exam().source}, "


def in_form_words(problem: Problem) -> Problem:
    """With the box's label in place of its key. A problem in an uploaded file stays as it is."""
    if not problem.place.startswith(_PREFIX):
        return problem
    return replace(problem, place=_PREFIX + _label(problem.place.removeprefix(_PREFIX)))


def _label(path: str) -> str:
    if not path.startswith("items."):
        return BOXES.get(path, path)
    item, _, key = path.removeprefix("items.").rpartition(".")
    return f"{ITEM_BOXES[key]} of item {quoted(item)}" if key in ITEM_BOXES else BOXES["items"]
