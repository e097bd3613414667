"""A problem with a setting, put in the form's own words."""

from dataclasses import replace

from raterboard.core.exam import Exam
from raterboard.core.findings import Problem
from raterboard.report.setting_names import setting_name

_PREFIX = f"{Exam().source}, "


def in_form_words(problem: Problem) -> Problem:
    """With the box's label in place of its key. A problem in an uploaded file stays as it is."""
    if not problem.place.startswith(_PREFIX):
        return problem
    return replace(problem, place=_PREFIX + setting_name(problem.place.removeprefix(_PREFIX)))
