"""Every column that is not yet used: shown to be harmless, or else asked about."""

import re

import numpy as np

from raterboard.core.exam import ColumnRule
from raterboard.intake.layout import offers, words
from raterboard.intake.layout.content import Content, correlation
from raterboard.intake.layout.derived import is_derived, parts_of
from raterboard.intake.layout.verifying import is_like_the_marks, never_differs
from raterboard.intake.layout.words import DERIVED, Heading, parse

_MOST_KINDS = 40  # of attempt, subject or the like; a column with more values is free text
_NAMESAKES = 1.34  # values for each examinee, up to which a column may be a better id
_IGNORE, _DETAIL = ColumnRule("ignore"), ColumnRule("detail")


def account_for_the_rest(content: Content) -> None:
    draft = content.draft
    by_text = {heading.text: heading for heading in draft.table.headings}
    unused = [
        by_text.get(text) or parse(text)
        for text in draft.table.body.columns
        if text not in draft.rules
    ]
    if not unused or content.sample.empty:
        return
    if len(draft.holding("score")) == 1:
        numeric = [h.text for h in unused if _may_be_a_part(content, h)]
        for text in parts_of(content, draft.holding("score")[0], numeric):
            draft.rules[text] = _IGNORE
    # A total can only be explained once the penalty in it has been.
    for heading in sorted(unused, key=lambda h: not h.words & words.CHANGES_MARKS):
        if heading.text not in draft.rules and (rule := _rule_for(content, heading)):
            draft.rules[heading.text] = rule


def _may_be_a_part(content: Content, heading: Heading) -> bool:
    is_plain = heading.kind not in (DERIVED, "grade") and not heading.is_id
    is_plain = is_plain and not (heading.role or heading.words & words.CHANGES_MARKS)
    is_fact = heading.bare and heading.words & words.FACTS
    own = content.numbers(heading.text) if heading.text in content.table.numeric else None
    return own is not None and is_plain and not is_fact and len(np.unique(own)) > 1


def _rule_for(content: Content, heading: Heading) -> ColumnRule | None:
    """None if a question was asked in its place."""
    draft, text = content.draft, heading.text
    if not content.filled(text).any():
        return _IGNORE
    if _groups_the_raters(content, heading):
        return ColumnRule("panel")
    is_numeric = text in draft.table.numeric
    if draft.holding("score") and _tells_namesakes_apart(content, heading):
        if _differs_only_by_centre(content, text):
            return _DETAIL
        offers.ask_about_namesakes(content, heading)
        return None
    if is_numeric and not _is_a_label(content, heading):
        return _rule_for_numbers(content, heading)
    if draft.holding("score") and _has_marks_among_words(content, heading):
        offers.ask_about_numbers(content, heading)
        return None
    if draft.holding("score") and _parts_the_ratings(content, heading):
        if _differs_only_by_centre(content, text):
            return _DETAIL
        offers.ask_about_parts(content, heading)
        return None
    return _as_a_fact(content, heading)


def _differs_only_by_centre(content: Content, text: str) -> bool:
    """Where ids seem to start again in each centre. The clash of centres asks about that."""
    examinee, centre = content.draft.identity, content.draft.holding("centre")
    if not (examinee and centre) or content.speaks_of_attempts(text):
        return False
    centres = content.values_for_each(examinee, centre[0])
    restart = np.count_nonzero(centres > 1) > len(centres) / 3
    return bool(restart) and content.follows_from([*examinee, *centre], text)


def _groups_the_raters(content: Content, heading: Heading) -> bool:
    """Such as "Team" or "Marking panel", where each rater is in one."""
    draft, raters = content.draft, content.draft.holding("rater")
    if not heading.words & {"team", "panel"} or draft.holding("panel") or len(raters) != 1:
        return False
    return bool(content.repeats(raters)) and content.follows_from(raters, heading.text)


def _has_marks_among_words(content: Content, heading: Heading) -> bool:
    """Such as "14 marks" under Q3, or "-5 (late)" under Penalty."""
    is_item = heading.item and heading.kind in (None, "score") and not heading.rest
    is_score = heading.kind == "score" and not (heading.is_id or heading.rest)
    if not (is_item or is_score or heading.words & words.DEDUCTIONS):
        return False
    is_wordy = heading.text not in content.table.numeric
    return is_wordy and content.table.mostly(heading.text, r"\D{0,12}\d+([.,]\d+)?\D{0,20}")


def _as_a_fact(content: Content, heading: Heading) -> ColumnRule:
    """A detail if it is the examinee's own, and of no use if it is a rating's or a rater's."""
    draft, text = content.draft, heading.text
    examinee = draft.identity
    of_a_rating = heading.words & words.REMARKS or heading.kind in ("rater", "date")
    if not examinee or of_a_rating or text in draft.table.unnamed:
        return _IGNORE
    if _names_a_rater(content, text) or not content.follows_from(examinee, text):
        return _IGNORE
    return _DETAIL


def _names_a_rater(content: Content, text: str) -> bool:
    return any(
        content.repeats([rater])
        and content.follows_from([rater], text)
        and content.follows_from([text], rater)
        for rater in content.draft.holding("rater")
    )


def _tells_namesakes_apart(content: Content, heading: Heading) -> bool:
    """A column that goes with the examinee one to one, but for a few who have two values."""
    examinee, text = content.draft.identity, heading.text
    if not examinee or heading.words & words.REMARKS or content.table.holds_dates(text):
        return False
    is_email = any("@" in cell for cell in content.table.examples(text)[:1])
    could_name = heading.kind == "examinee" or heading.is_id or heading.is_name or is_email
    could_name |= bool(heading.words & {"user", "username", "login"})
    could_name |= content.table.holds_ids(text)
    if not could_name or heading.kind == "rater":
        return False
    pairs = content.with_examinees(text)
    examinees = len(pairs) - pairs.duplicated(examinee).sum()
    # A column with a value for each of an examinee's many rows only numbers them.
    is_serial = not content.repeats([text]) and content.repeats(examinee) > examinees / 4
    if not examinees < len(pairs) <= _NAMESAKES * examinees or is_serial:
        return False
    return bool(pairs[text].duplicated().mean() < 0.2)


def _parts_the_ratings(content: Content, heading: Heading) -> bool:
    """Into attempts, subjects or years, whose marks must not be averaged."""
    draft, text = content.draft, heading.text
    examinee, kinds = draft.identity, content.distinct([text])
    if not 1 < kinds <= _MOST_KINDS or draft.table.holds_dates(text):
        return False
    is_remark = heading.words & words.REMARKS or content.is_prose(text)
    if is_remark and not content.speaks_of_attempts(text):
        return False
    if text in draft.table.numeric and heading.words & words.MEASURES:
        return False
    is_year = all(re.match(r"(19|20)\d\d\b", cell) for cell in draft.table.examples(text))
    is_label = heading.words & {"name", "number", "no", "id"}  # as "Exam number" is the examinee's
    names_sitting = heading.words & words.SITTINGS and not is_label
    is_sitting = (names_sitting and not heading.rest) or (is_year and heading.words == {"year"})
    if is_sitting and kinds <= len(content.whole) / 5 and not draft.holding("item"):
        return True
    essay = [*examinee, *draft.holding("item")] if examinee else draft.holding("rater")
    blanks_count = kinds == 2 or content.speaks_of_attempts(text)
    if content.values_for_each(essay, text, blanks_count).max(initial=1) == 1:
        return False
    if kinds > max(len(content.whole) / 3, 2) or (
        heading.kind == "grade" and heading.words != {"class"}
    ):
        return False
    # What only repeats another column of the row, or grades its mark, says nothing new.
    explaining = [
        [other]
        for other, rule in draft.rules.items()
        if rule.holds in ("rater", "role", "position")
    ]
    mark = [*draft.holding("item"), *draft.holding("score")]
    if len(draft.holding("score")) == 1 and content.distinct(mark) > kinds:
        explaining.append(mark)
    return not any(
        content.repeats(keys) >= 3
        and content.values_for_each(keys, text, blanks_count=True).max() == 1
        for keys in explaining
    )


def _is_a_label(content: Content, heading: Heading) -> bool:
    """Numbers that are no quantity: an id, a date, a serial number, or an age or the like."""
    draft, text = content.draft, heading.text
    own = content.numbers(text)
    known = own[~np.isnan(own)]
    if heading.kind != "score" and draft.table.holds_ids(text):
        return True
    if heading.words & words.CHANGES_MARKS or heading.kind == "score" or not len(known):
        return False
    is_whole = bool(np.all(known == np.rint(known)))
    is_serial = len(known) >= 3 and bool(np.all(np.diff(known) == 1))
    is_long = is_whole and known.min() >= 1000
    if is_serial or is_long or _names_a_rater(content, text):
        return True
    if heading.kind == "date" and not heading.rest:
        return True
    if not (heading.words & words.FACTS or (heading.is_id and is_whole)):
        return False
    marks = draft.holding("score")
    if heading.is_id:  # "Number skills" may be a criterion, and "Seat number" is none
        return not (heading.rest and marks and _goes_with_the_marks(content, text, marks))
    return not (heading.rest and (not marks or is_like_the_marks(content, text, marks)))


def _goes_with_the_marks(content: Content, text: str, marks: list[str]) -> bool:
    with_marks = correlation(content.numbers(text), content.mean_mark(marks))
    return is_like_the_marks(content, text, marks) and (with_marks is None or with_marks > 0.25)


def _rule_for_numbers(content: Content, heading: Heading) -> ColumnRule | None:
    draft, text = content.draft, heading.text
    marks, own = draft.holding("score"), content.numbers(text)
    known = own[~np.isnan(own)]
    changes_marks = bool(heading.words & words.CHANGES_MARKS)
    is_constant = content.distinct([text]) == 1 and (len(own) >= 3 or heading.kind == DERIVED)
    if not known.any() and content.distinct([text]) <= 2:
        return _IGNORE
    are_items = bool(marks) and all(draft.rules[other].item for other in marks)
    # Five marks for everybody's participation would move every composite.
    may_be_an_item = (
        are_items
        and heading.kind in (None, "item")
        and 0 < known.max(initial=0) <= np.nanmax(content.marks(marks), initial=0)
    )
    if is_constant and not (
        may_be_an_item or heading.words & words.DEDUCTIONS or heading.kind == "score"
    ):
        return _IGNORE
    if not changes_marks and is_derived(content, heading, marks):
        draft.derived.append(text)
        return _IGNORE
    if _is_a_maximum(content, heading, marks):
        return _IGNORE
    if not marks and (
        heading.kind in (DERIVED, "grade") or words.is_summary(draft.table.grid.name)
    ):
        return _IGNORE  # a summary of marks that are elsewhere
    if not changes_marks and _is_a_code(content, heading, marks):
        return _DETAIL
    offers.ask_about_numbers(content, heading)
    return None


def _is_a_maximum(content: Content, heading: Heading, marks: list[str]) -> bool:
    """The same for all of an item's rows, and no mark is above it."""
    says_so = heading.words & {"max", "maximum", "possible", "available", "out"}
    if not says_so or not marks:
        return False
    above = content.marks(marks) > content.numbers(heading.text)[:, None]
    is_fixed = content.follows_from(content.draft.holding("item"), heading.text)
    return is_fixed and bool(above.mean() < 0.05)


def _is_a_code(content: Content, heading: Heading, marks: list[str]) -> bool:
    """Such as a table or a language: the examinee's own, numbered from 1, and no sign of merit."""
    own = content.numbers(heading.text)
    values = np.unique(own)
    if (
        heading.kind in ("score", DERIVED, "grade")
        or not marks
        or not never_differs(content, heading.text)
    ):
        return False
    is_numbered = len(values) <= _MOST_KINDS and np.array_equal(values, 1 + np.arange(len(values)))
    with_marks = correlation(own, content.mean_mark(marks))
    return is_numbered and abs(with_marks or 0) < 0.3
