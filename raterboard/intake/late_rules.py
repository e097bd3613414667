"""The marking rules after an approval: they apply to late marks, and to no released grade."""

from dataclasses import replace
from typing import Any

from raterboard.core.exam import Exam


def for_late_marks(saved: Exam, given: Exam) -> Exam:
    """The saved settings with what the given ones add. A rule that decided a grade stays."""
    rules: dict[str, Any] = {}
    for key in ("repeats", "second_marks", "attempt_order", "percentages"):
        rules[key] = getattr(given, key) or getattr(saved, key)
    for key in ("attempts", "self_marks"):
        rules[key] = getattr(saved, key) or getattr(given, key)
    if given.combine == "mean":  # which is what is done where no rule is stated
        rules["combine"] = saved.combine or given.combine
    return replace(
        saved,
        **rules,
        missing_codes=given.missing_codes or saved.missing_codes,
        letters={**given.letters, **saved.letters},
        real_marks={**saved.real_marks, **given.real_marks},
    )
