"""A problem with a setting, put in the form's own words."""

from dataclasses import replace

from raterboard.core.exam import NO_FILE
from raterboard.core.findings import Problem
from raterboard.report.setting_names import setting_name


def is_in_form(problem: Problem) -> bool:
    """It is mended on the Settings page, and not in a file."""
    return problem.setting is not None and problem.setting.source == NO_FILE


def in_form_words(problem: Problem) -> Problem:
    """With the box's label in place of its key. A problem in an uploaded file stays as it is."""
    if problem.setting is None or not is_in_form(problem):
        return problem
    return replace(problem, place=f"{NO_FILE}, {setting_name(problem.setting.key)}")
