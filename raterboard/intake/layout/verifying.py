"""The columns that the headings proposed as marks, checked against their cells."""

from dataclasses import replace

import numpy as np

from raterboard.core.exam import ColumnRule
from raterboard.intake.layout.content import MOST_COLUMNS, Content, correlation, row_means
from raterboard.intake.layout.derived import is_derived, is_nearly_a_total, parts_of
from raterboard.intake.layout.draft import Draft
from raterboard.intake.layout.rules import Layout
from raterboard.intake.layout.words import Heading, names_an_item, parse
from raterboard.intake.values import BLANK

_LEAST_REPEATS = 6  # second ratings, after which a column that never differs is no rating
_LEAST_ROWS = 5


def drop_what_is_no_mark(content: Content) -> None:
    """A column that fails loses its rule, and so has to be accounted for in some other way."""
    draft = content.draft
    proposed = [
        heading
        for heading in draft.table.headings
        if heading.text not in draft.stated
        and _is_still_a_mark(draft, heading)
        and heading.text in draft.table.numeric
    ]
    if len(proposed) > MOST_COLUMNS:  # among hundreds of columns, the strays sit at the ends
        proposed = [*proposed[:4], *proposed[-8:]]
    for total in draft.stated.intersection(draft.holding("score")[:MOST_COLUMNS]):
        if draft.rules[total] == ColumnRule("score"):  # it is to count, and so its parts are not
            texts = [heading.text for heading in proposed if heading.text in draft.rules]
            for part in parts_of(content, total, texts):
                del draft.rules[part]
    for check in (
        _is_the_same_for_all,
        _is_a_total,
        _is_a_copy,
        _has_no_item,
        _is_beside_numbered_items,
        _is_nobodys,
        _is_unlike_the_marks,
    ):
        for heading in reversed(proposed):
            others = [text for text in draft.holding("score") if text != heading.text]
            if others and _is_still_a_mark(draft, heading) and check(content, heading, others):
                del draft.rules[heading.text]
                # It is settled now, as a later check may put one of its parts in doubt.
                if check is _is_a_total and is_derived(content, heading, others):
                    draft.rules[heading.text] = ColumnRule("ignore")
                    draft.derived.append(heading.text)
    # A lone column of marks names no item if another column does. Nor does "Manual" in "Manual
    # score", once the score beside it has gone.
    left = [heading for heading in proposed if _is_still_a_mark(draft, heading)]
    if len(draft.holding("score")) == len(left) == 1:
        (heading,) = left
        if draft.holding("item") or (heading.kind == "score" and len(proposed) > 1):
            item = draft.item_name(heading.item)
            draft.rules[heading.text] = replace(draft.rules[heading.text], item=item)


def _is_still_a_mark(draft: Draft, heading: Heading) -> bool:
    return draft.rules.get(heading.text, ColumnRule("ignore")).holds == "score"


def is_like_the_marks(content: Content, text: str, marks: list[str]) -> bool:
    """Whether a column's numbers lie among the marks, and differ between raters as marks do."""
    own, given = content.numbers(text), content.marks(marks)
    own, given = own[~np.isnan(own)], given[~np.isnan(given)]
    if not len(own) or not len(given) or never_differs(content, text):
        return False
    room = np.ptp(given) / 2 + 1
    return bool(
        given.min() <= np.median(own) <= given.max()
        and given.min() - room <= own.min() < own.max() <= given.max() + room
        and np.mean(own == 0) <= 0.3 + np.mean(given == 0)
    )


def never_differs(content: Content, text: str) -> bool:
    """Whether the raters of an essay always have the same number here, over enough essays."""
    draft = content.draft
    essay = [*draft.identity, *draft.holding("item")]
    if not draft.holding("examinee") or not (draft.holding("rater") or draft.twins):
        return False
    # With no column for the rater, each of several like tables is one rater's.
    rows = content.sample if draft.holding("rater") else content.with_twins
    rows = rows[rows[text] != ""]
    repeats = int(rows.duplicated(essay).sum())
    return repeats >= _LEAST_REPEATS and int(rows.duplicated([*essay, text]).sum()) == repeats


def _is_vouched_for(draft: Draft, heading: Heading) -> bool:
    """By the exam file, or by a heading that can hardly be anything but a mark's."""
    is_rater = heading.kind == "rater"
    named = heading.item or draft.exam_item(heading.label)
    has_scale = heading.label != heading.text and "%" not in heading.text
    is_score = heading.kind == "score" and len(heading.rest.split()) < 4  # and no whole question
    return bool(is_score or is_rater or named or has_scale)


def _has_own_rater(draft: Draft, heading: Heading) -> bool:
    layout = Layout(draft.table, draft.rules)
    own = layout.source("rater", heading.text)
    others = (text for text in layout.holding("score")[:MOST_COLUMNS] if text != heading.text)
    return bool(own) and all(layout.source("rater", text) != own for text in others)


def _is_the_same_for_all(content: Content, heading: Heading, others: list[str]) -> bool:
    """For every examinee, or from every rater of an essay while the other marks differ."""
    draft = content.draft
    if _is_vouched_for(draft, heading) or _has_own_rater(draft, heading):
        return False
    is_marked = ~np.isnan(content.mean_mark(others))
    own = content.numbers(heading.text)[is_marked]
    is_everywhere = len(own) >= _LEAST_ROWS and not np.isnan(own).any()
    if is_everywhere and np.all(np.diff(own) == 1):  # it numbers the rows
        return True
    if is_everywhere and not np.ptp(own):
        is_rater = bool(draft.rules[heading.text].rater)  # who may give everybody the same
        return content.are_sparse(others) if is_rater else not names_an_item(heading.text)
    if not never_differs(content, heading.text):
        return False
    return not all(never_differs(content, text) for text in others[:MOST_COLUMNS])


def _is_a_total(content: Content, heading: Heading, others: list[str]) -> bool:
    draft, rule = content.draft, content.draft.rules[heading.text]
    is_named = heading.kind == "rater" or draft.exam_item(heading.label)
    if rule.role or rule.examinee or is_named or len(others) < 2 or _has_own_rater(draft, heading):
        return False
    given = content.marks(others)
    # Where the other marks agree, anybody's would pass for their mean.
    differ = np.nansum(np.abs(given - row_means(given)[:, None]), axis=1) > 0
    tested = np.sum(differ & ~np.isnan(content.numbers(heading.text)))
    if tested < (10 if heading.item else 3):  # "Section A" may be a subtotal, but seldom is
        return False
    return is_derived(content, heading, others) or is_nearly_a_total(content, heading.text, others)


def _is_a_copy(content: Content, heading: Heading, others: list[str]) -> bool:
    """Of an earlier mark by the same rater, as it stands or as a percentage."""
    draft, rule = content.draft, content.draft.rules[heading.text]
    is_named = heading.item or rule.role or rule.rater or draft.exam_item(heading.label)
    if heading.kind != "score" or is_named or _has_own_rater(draft, heading):
        return False
    own = content.numbers(heading.text)
    if np.sum(~np.isnan(own)) < 20 or len(np.unique(own)) < 6:
        return False
    return any(is_derived(content, heading, [text]) for text in others[:8])


def _has_no_item(content: Content, heading: Heading, others: list[str]) -> bool:
    """A mark that settles or repeats the others would, on an item of its own, add to them."""
    rules = content.draft.rules
    own = rules[heading.text]
    first_marks = {rules[text].item for text in others if not rules[text].role}
    if own.role in ("agreed", "final"):
        return bool(first_marks) and own.item not in first_marks
    is_named = heading.item or content.draft.exam_item(own.item)
    return first_marks == {""} and bool(own.item) and not is_named


def _is_beside_numbered_items(content: Content, heading: Heading, others: list[str]) -> bool:
    """After Q1, Q2 and Q3, a "Global rating" or a count of booklets need not be one more item."""
    draft = content.draft
    rule = draft.rules[heading.text]
    if rule.role or rule.rater or not rule.item or draft.exam_item(heading.label):
        return False
    if "?" in heading.text and not all("?" in text for text in others):  # a form's other question
        return True
    numbered = [text for text in others[:MOST_COLUMNS] if parse(text).item]
    is_named = names_an_item(heading.text) or _has_own_rater(draft, heading)
    return len(numbered) >= max(len(others) / 2, 2) and not is_named


def _is_nobodys(content: Content, heading: Heading, others: list[str]) -> bool:
    """Its marks are on the rows that name no rater, as a machine's are."""
    raters = Layout(content.table, content.draft.rules).source("rater", heading.text)
    given = np.nan_to_num(content.numbers(heading.text)) != 0
    if not raters or given.sum() < 3:
        return False
    return bool(content.sample.loc[given, raters[0]].str.lower().isin(BLANK).mean() > 0.9)


def _is_unlike_the_marks(content: Content, heading: Heading, others: list[str]) -> bool:
    """Far outside their range, or unrelated to marks that go closely with each other."""
    draft = content.draft
    if _is_vouched_for(draft, heading) or _has_own_rater(draft, heading):
        return False
    own, given = content.numbers(heading.text), content.marks(others)
    both = ~np.isnan(own) & (~np.isnan(given)).any(axis=1)
    if not both.any():
        return False
    low, high, middle = np.nanmin(given), np.nanmax(given), np.median(own[both])
    is_item = bool(draft.rules[heading.text].item) and not draft.rules[heading.text].rater
    if is_item and names_an_item(heading.text):
        return False
    if is_item:  # items can have scales of their own, within reason
        if middle > 10 * max(high, 2) or np.mean(own[both] == 0) > 0.5 + np.mean(given == 0):
            return True
    elif (
        np.sum(~np.isnan(given)) >= 6
        and not low - (high - low) / 2 <= middle <= high + (high - low) / 2
    ):
        return True
    with_others = correlation(own, row_means(given), least=12)
    # Where raters share the work, one who marked everything should at least agree with them.
    if (
        draft.rules[heading.text].rater
        and both.sum() == np.sum(~np.isnan(row_means(given)))
        and content.are_sparse(others)
    ):
        return with_others is not None and with_others < 0.55
    if with_others is None or with_others > 0.25:
        return False
    if len(others) < 2:
        return is_item
    among = [
        correlation(given[:, n], row_means(np.delete(given, n, axis=1)))
        for n in range(min(given.shape[1], 8))
    ]
    known = [each for each in among if each is not None]
    return bool(
        known and np.percentile(known, 75) > with_others + max(0.45, 3 / np.sqrt(both.sum()))
    )
