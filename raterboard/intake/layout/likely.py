"""What a column of numbers that has no rule yet is likeliest to be."""

import numpy as np

from raterboard.intake.layout import words
from raterboard.intake.layout.content import Content, correlation
from raterboard.intake.layout.derived import is_nearly_a_total
from raterboard.intake.layout.verifying import is_like_the_marks
from raterboard.intake.layout.words import DERIVED, Heading
from raterboard.intake.values import flagged_roles


def rater_beside(content: Content, text: str) -> str | None:
    """The unused column of words just before this one, if it is filled on the same rows."""
    draft, columns = content.draft, list(content.sample.columns)
    before = columns[max(columns.index(text) - 1, 0)]
    if not draft.is_free(before) or before in draft.table.numeric or not content.repeats([before]):
        return None
    return before if (content.filled(before) == content.filled(text)).mean() > 0.9 else None


def _is_already_off(content: Content, deduction: str) -> bool:
    """Whether the marks are another column's, less this deduction."""
    marks = content.draft.holding("score")
    if len(marks) != 1:
        return False
    taken = np.abs(np.nan_to_num(content.numbers(deduction)))
    before = (content.numbers(marks[0]) + taken)[taken > 0]
    others = content.table.numeric - {deduction, *marks}
    return bool(len(before)) and any(
        np.allclose(content.numbers(text)[taken > 0], before) for text in others
    )


def _is_only_on_seeds(content: Content, text: str) -> bool:
    """And is the same on all of a seed's rows."""
    draft, rows = content.draft, content.whole[content.filled(text)]
    flags = [flag for flag in draft.holding("role") if draft.rules[flag].role == "seed"]
    is_on_seeds = any((flagged_roles(rows[flag], "seed") == "seed").all() for flag in flags)
    return is_on_seeds and content.follows_from([*draft.identity, *draft.holding("item")], text)


def likely_meanings(content: Content, heading: Heading) -> list[str]:
    """Keys of the answers in `offers`, the likeliest first, going by the heading and the cells."""
    draft, text = content.draft, heading.text
    if _is_only_on_seeds(content, text):
        return ["definitive", "ignore"]
    names_a_mark = bool(heading.words & {"mark", "score", "total"})
    if names_a_mark and "after" in heading.words:
        return ["final"] if content.filled(text).mean() < 0.5 else ["instead", "agreed", "ignore"]
    if heading.words & words.DEDUCTIONS:
        is_idle = _is_already_off(content, text) or draft.table.mostly(text, ".*%")
        return ["ignore"] if is_idle else ["deduction", "ignore"]
    if heading.words & words.ATTEMPTS:
        return ["final", "ignore"] if names_a_mark else ["attempt", "ignore"]
    if heading.words & words.CHANGES_MARKS or text in draft.table.unnamed:
        return ["ignore"]
    if not draft.holding("score"):
        return ["objective" if heading.kind == "score" else "detail", "ignore"]
    is_item = heading.item and not is_nearly_a_total(content, text, draft.holding("score"))
    return ["item"] if is_item else _likely_beside_marks(content, heading)


def _likely_beside_marks(content: Content, heading: Heading) -> list[str]:
    draft, text, rules = content.draft, heading.text, content.draft.score_rules()
    marks, examinee = draft.holding("score"), draft.identity
    own, mean = content.numbers(text), content.mean_mark(marks)
    has_mark, with_marks = np.nan_to_num(own) != 0, correlation(own, mean)
    is_like, are_items = is_like_the_marks(content, text, marks), all(rule.item for rule in rules)
    is_own = bool(examinee) and content.follows_from(examinee, text)
    has_several = len({(rule.rater, rule.position) for rule in rules}) > 1
    has_several |= bool(examinee) and content.repeats(examinee) > 0
    beside = rater_beside(content, text)
    raters = {name for column in draft.holding("rater") for name in content.sample[column]}

    if has_mark.any() and np.isnan(mean[has_mark]).mean() > 0.9:
        return ["fallback", "part"] if heading.kind == "score" else ["detail", "ignore"]
    if beside and is_like and len(raters & set(content.sample[beside])) > 1:
        return ["paired"]
    if len(marks) == 1 and is_like and not (are_items or has_several):
        if np.mean(np.isnan(own[~np.isnan(mean)])) > 0.5:
            return ["final", "agreed", "ignore"]
        if (with_marks or 0) > 0.9 or np.mean(own == mean) > 0.7:  # one mark, with some changes
            is_before = heading.words & {"raw", "original", "entered", "initial", "provisional"}
            return ["ignore", "instead"] if is_before else ["instead", "final", "ignore"]
    if is_nearly_a_total(content, text, marks):
        return ["agreed", "ignore"] if has_several and is_like else ["weights", "ignore"]
    is_measure = bool(heading.words & words.MEASURES) and (with_marks or 0) < 0.4
    if are_items and is_like and heading.rest and (heading.kind or heading.role) and not is_measure:
        return ["item", "ignore"]  # a criterion, such as "Final reflection"
    is_close = is_like and (with_marks is None or with_marks > 0.75)
    is_a_mark = heading.kind in ("score", "grade", DERIVED)
    if heading.role or (is_own and has_several and is_close and is_a_mark):
        return ["agreed", "final", "instead" if heading.role else "ignore"]
    if heading.kind in (DERIVED, "grade") or heading.words & words.MEASURES:
        return ["ignore"]
    if is_like and (with_marks is None or with_marks > 0.25):
        return ["rater", "examinee", "item" if are_items else "detail"]
    if is_own and with_marks is not None and with_marks > 0.4 and np.nanmax(own) > 5:
        return ["objective", "detail"]
    return ["detail", "ignore"]
