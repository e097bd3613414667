"""Checking that a column with `unless` names the marks that it stands in for."""

from dataclasses import asdict

from raterboard.core.findings import Answer
from raterboard.core.wording import listed, quoted
from raterboard.intake.layout.draft import Draft, columns_answer
from raterboard.intake.layout.rules import standing_in
from raterboard.intake.values import squeezed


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
        chain = standing_in(text, draft.rules)
        if len(chain) > 1 and squeezed(draft.rules[chain[-1]].unless) == squeezed(text):
            cause = (
                f"The settings say of each of {listed(chain, show=quoted)} that it counts only "
                "where another of them has no mark."
            )
            first = [_naming(draft, each, "", f"{quoted(each)} comes first") for each in chain]
            raise draft.question(cause, "Which comes first?", first)
        if rivals and len(chain) == 1:
            cause = (
                f"The settings say that {quoted(text)} counts only where {quoted(rule.unless)} has "
                "no mark, but no other column of marks has that heading."
            )
            labels = {other: f"Only where {quoted(other)} has no mark" for other in rivals}
            labels[""] = "On every row"
            answers = [_naming(draft, text, *named) for named in labels.items()]
            raise draft.question(cause, "When does it count?", answers)


def _naming(draft: Draft, stand_in: str, heading: str, label: str) -> Answer:
    rule = asdict(draft.rules[stand_in]) | {"unless": heading}
    return columns_answer(label, {stand_in: {key: value for key, value in rule.items() if value}})
