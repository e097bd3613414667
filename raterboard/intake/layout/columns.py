"""A rule for every column of one table: the headings propose, and the cells decide."""

from collections.abc import Sequence
from dataclasses import replace

from raterboard.core.exam import ColumnRule
from raterboard.core.wording import named
from raterboard.intake.layout import flags, headed, paired
from raterboard.intake.layout.accounting import account_for_the_rest
from raterboard.intake.layout.content import Content, correlation, lettered_columns
from raterboard.intake.layout.derived import parts_of
from raterboard.intake.layout.draft import Draft, column_rules, columns_answer
from raterboard.intake.layout.guessing import raters_beside_marks
from raterboard.intake.layout.labels import find_awarded_grade, find_labels
from raterboard.intake.layout.offers import ask_about_numbers
from raterboard.intake.layout.scales import check_scales
from raterboard.intake.layout.stand_ins import check_stand_ins
from raterboard.intake.layout.verifying import drop_what_is_no_mark, is_like_the_marks
from raterboard.intake.layout.words import (
    CHANGES_MARKS,
    DERIVED,
    UNRELATED,
    Heading,
    is_summary,
    names_an_item,
)


def propose(draft: Draft, neighbours: headed.Neighbours) -> None:
    """Gives a rule to the columns that make up the ratings. Raises a question where it cannot."""
    find_labels(draft)
    flags.find_flags(draft)
    flags.hold_back_standards(draft)
    draft.lettered = lettered_columns(draft.table, draft.exam, any_letters=False)
    scores = _score_columns(draft)
    if (
        not draft.holding("score")
        and not any(map(draft.is_numeric, scores))
        and neighbours.needs_marks
    ):
        draft.lettered = lettered_columns(draft.table, draft.exam, any_letters=True)
        scores = _score_columns(draft)
    scores = paired.pair_stated_raters(draft, scores)
    scores, own_marks = _marks_under_raters_headings(draft, scores)
    raters = [] if own_marks else paired.rater_columns(draft, scores)
    rater_texts = {rater.text for rater in raters}
    scores = [score for score in scores if score.text not in rater_texts]
    if not draft.holding("examinee"):
        headed.examinee_for_each_column(draft, raters, scores)
    elif raters:
        paired.pair_up(draft, raters, scores)
    elif not is_summary(draft.table.grid.name) or not draft.table.grid.workbook:
        headed.no_rater_column(draft, scores, neighbours)


def settle(draft: Draft) -> dict[str, ColumnRule]:
    """Checks the proposal against the cells, and accounts for every other column."""
    content = Content(draft)
    drop_what_is_no_mark(content)
    find_awarded_grade(content)
    _check_raters_are_used(content)
    account_for_the_rest(content)
    check_scales(content)
    check_stand_ins(draft)
    flags.restore_standards(draft)
    return {text: draft.rules.get(text, ColumnRule("ignore")) for text in draft.table.body.columns}


def ask_where_twins_differ(drafts: Sequence[Draft]) -> None:
    """A short table can mislead. Tables with the same headings must agree on which are marks."""
    marks: dict[tuple[str, ...], set[str]] = {}
    for draft in drafts:
        marks.setdefault(tuple(draft.table.body.columns), set()).update(draft.holding("score"))
    for draft in drafts:
        elsewhere = marks[tuple(draft.table.body.columns)] - set(draft.holding("score"))
        for heading in draft.table.headings if draft.holding("score") else ():
            if heading.text in elsewhere and heading.text in draft.table.numeric:
                ask_about_numbers(Content(draft), heading)


def _check_raters_are_used(content: Content) -> None:
    """Unused columns that draw on one pool of names, each beside numbers, may name the raters."""
    draft = content.draft
    unused_words = [h for h in draft.open if h.text not in draft.table.numeric]
    if not unused_words or len(draft.table.numeric) < 2:
        return
    for answer in raters_beside_marks(content):
        names = [text for text, rule in column_rules(answer).items() if rule.holds == "rater"]
        unused = [text for text in names if text not in draft.rules]
        is_resit = any(map(content.speaks_of_attempts, unused))
        if unused and not is_resit:
            cause = f"The names under {named('column', unused)} seem to be raters'."
            nothing = columns_answer("No: leave the names out", dict.fromkeys(unused, "ignore"))
            raise draft.question(cause, "Did they give the marks beside them?", [answer, nothing])


def _score_columns(draft: Draft) -> list[Heading]:
    """Columns headed as scores, and columns of numbers that nothing else explains."""
    open_ = draft.open
    titled = [h for h in open_ if h.kind == "score" and (draft.is_numeric(h) or not h.rest)]
    titled = [h for h in titled if h.role != "remark" or draft.is_numeric(h)]  # or it is a comment
    numeric = [h for h in open_ if draft.is_numeric(h) and h.kind != "score"]
    loose = [
        h
        for h in numeric
        if (draft.exam.items and draft.exam_item(h.label))
        or (h.kind in (None, "item", "rater") and not (h.is_id or h.is_name))
        or (h.kind == "examinee" and not (h.bare or h.is_id))
    ]
    if not any(h.bare for h in titled):
        loose += _criteria_named_like_words(draft, numeric, loose)
    marks = [h for h in loose if h.kind not in ("rater", "examinee")]
    if any(h.kind == "grade" for h in numeric):  # a number that all share is no rival to it
        marks = [h for h in marks if len(draft.table.examples(h.text)) > 1 or h.item]
    first_marks = [rule for rule in draft.score_rules() if not rule.role]
    if not (first_marks or any(not h.role for h in titled)):
        # "Grade" and "Total" are the score where nothing else is, and "Grade 2" always.
        grades = [h for h in numeric if h.kind == "grade" and "class" not in h.words]
        totals = [h for h in numeric if h.kind == DERIVED and h.words & {"total", "overall"}]
        has_rater = any(h.kind == "rater" for h in open_) or bool(draft.holding("rater"))
        stand_ins = [h for h in grades if h.position or h.item]
        if len(grades) > 2 and Content(draft).are_sparse([h.text for h in grades]):
            stand_ins = [h for h in grades if draft.table.examples(h.text)]
        if marks and not stand_ins:
            stand_ins = [h for h in grades if h.bare and _stands_alone(draft, h, marks)][:1]
        if not (stand_ins or marks or draft.holding("objective")):
            fullest = sorted(totals or grades, key=lambda h: (draft.table.body[h.text] == "").sum())
            stand_ins = fullest[:1] if has_rater or draft.table.grid.workbook or draft.twins else []
        titled += [replace(h, kind="score") for h in stand_ins]
    order = {text: position for position, text in enumerate(draft.table.body.columns)}
    return sorted([*titled, *loose], key=lambda heading: order[heading.text])


def _criteria_named_like_words(
    draft: Draft, numeric: list[Heading], loose: list[Heading]
) -> list[Heading]:
    """Such as "Word order" or "Range of vocabulary", if they go with other columns as marks do."""
    content = Content(draft)
    wordy = [
        replace(h, kind=None)
        for h in numeric
        if h.kind in (UNRELATED, DERIVED) and h.rest and h not in loose
        if not h.words & CHANGES_MARKS
    ]
    others = [*(h.text for h in [*wordy, *loose][:20]), *draft.holding("score")[:20]]
    return [
        h
        for h in wordy[:20]
        if any(
            (correlation(content.numbers(h.text), content.numbers(other)) or 0) > 0.4
            and is_like_the_marks(content, h.text, [other])
            for other in others
            if other != h.text
        )
    ]


def _stands_alone(draft: Draft, grade: Heading, numbers: list[Heading]) -> bool:
    """Whether a grade has too many values for a class, and owes nothing to the other numbers."""
    content = Content(draft)
    if any(draft.exam_item(h.label) or names_an_item(h.text) for h in numbers if not h.rest):
        return False
    alike = correlation(content.numbers(grade.text), content.mean_mark([h.text for h in numbers]))
    return len(set(content.sample[grade.text])) > 7 and alike is not None and alike < 0.6


def _marks_under_raters_headings(draft: Draft, scores: list[Heading]) -> tuple[list[Heading], bool]:
    """Under "Rater 1" and "Rater 2" there may be marks, with one score that comes of them.

    If so, that score is no rater's own, and is left to be accounted for.
    """
    numbers = [h for h in scores if h.kind == "rater" and not h.bare]
    titled = [h for h in scores if h.kind == "score" and not h.role]
    if not 0 < len(titled) < len(numbers) or draft.holding("rater"):
        return scores, False
    content, texts = Content(draft), [h.text for h in numbers]
    for score in titled:
        own = content.numbers(score.text)
        alike = [correlation(own, content.numbers(text)) or 0 for text in texts]
        if parts_of(content, score.text, texts) or min(alike) > 0.6:
            return [h for h in scores if h not in titled], True
    return scores, False
