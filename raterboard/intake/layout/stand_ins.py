"""Checking that a column with `unless` names the marks that it stands in for."""

from dataclasses import asdict

from raterboard.core.findings import Answer
from raterboard.core.wording import quoted
from raterboard.intake.layout.draft import Draft, columns_answer
from raterboard.intake.values import BLANK, squeezed


def check_stand_ins(draft: Draft) -> None:
    """With a misspelt heading, an automatic mark would take the place of every rater's.

    A table may lack the named column if it has no other marks of that item.
    """
    scores = draft.holding("score")
    for text in [text for text in scores if draft.rules[text].unless]:
        rule = draft.rules[text]
        rivals = [
            other
            for other in scores
            if not draft.rules[other].unless
            and (draft.rules[other].item in ("", rule.item) or not rule.item)
        ]
        if rivals and not _is_marks_or_blank(draft, text, rule.unless):
            cause = (
                f"The settings say that {quoted(text)} counts only where {quoted(rule.unless)} has "
                "no mark, but no other column of marks has that heading."
            )
            answers = [_naming(draft, text, other) for other in (*rivals, "")]
            raise draft.question(cause, "When does it count?", answers)


def _is_marks_or_blank(draft: Draft, stand_in: str, heading: str) -> bool:
    body = draft.table.body
    return any(
        text in draft.holding("score") or body[text].str.lower().isin(BLANK).all()
        for text in body.columns
        if text != stand_in and squeezed(text) == squeezed(heading)
    )


def _naming(draft: Draft, stand_in: str, heading: str) -> Answer:
    rule = asdict(draft.rules[stand_in]) | {"unless": heading}
    label = f"Only where {quoted(heading)} has no mark" if heading else "On every row"
    return columns_answer(label, {stand_in: {key: value for key, value in rule.items() if value}})
