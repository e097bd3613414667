"""A problem with a setting, put in the form's own words."""

from dataclasses import replace

from raterboard.core.exam import Exam
from raterboard.core.findings import Problem
from raterboard.report.setting_names import setting_name

_PREFIX = f"{Exam().source}, "


def is_in_form(problem: Problem) -> bool:
    """It is mended on the Settings page, and not in a file."""
    return problem.place.startswith(_PREFIX)


def in_form_words(problem: Problem) -> Problem:
    """With the box's label in place of its key. A problem in an uploaded file stays as it is."""
    if not is_in_form(problem):
        return problem
    return replace(problem, place=_PREFIX + setting_name(problem.place.removeprefix(_PREFIX)))
