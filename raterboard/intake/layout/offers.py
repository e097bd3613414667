"""Questions about single columns. The likely answer comes first, and every possible one follows."""

from collections.abc import Sequence

import numpy as np

from raterboard.core.findings import Answer
from raterboard.core.wording import listed, named, number, quoted
from raterboard.intake.layout import words
from raterboard.intake.layout.content import Content
from raterboard.intake.layout.derived import weights_in
from raterboard.intake.layout.draft import columns_answer
from raterboard.intake.layout.likely import likely_meanings, rater_beside
from raterboard.intake.layout.words import DERIVED, Heading, parse

_MOST_VALUES = 12  # that are offered as the sitting to read


def ask_about_namesakes(content: Content, heading: Heading) -> None:
    draft, text = content.draft, heading.text
    examinee = draft.holding("examinee")
    pairs = content.with_examinees(text)
    who = pairs[pairs.duplicated(draft.identity)].iloc[0]
    values = pairs.loc[(pairs[draft.identity] == who[draft.identity]).all(axis="columns"), text]
    apart = dict.fromkeys(examinee, "detail") | {text: "examinee"}
    if not (content.filled(text).all() and not pairs[text].duplicated().any()):
        apart = dict.fromkeys([*examinee, text], "examinee")
    draft.ask(
        f"Examinee {quoted(' '.join(who[examinee]))} has more than one value under {quoted(text)}: "
        f"{listed(values, show=quoted)}.",
        "Is that one person or several?",
        [
            columns_answer(f"Several people, whom {quoted(text)} tells apart", apart),
            columns_answer("One person, with several attempts", {text: "attempt"}),
            columns_answer("One person, whose marks all count", {text: "ignore"}),
        ],
    )


def ask_about_parts(content: Content, heading: Heading) -> None:
    draft, text = content.draft, heading.text
    values = content.whole[text].value_counts().index.drop("", errors="ignore")[:_MOST_VALUES]
    only = [
        columns_answer(
            f"Different sittings: read only the rows with {quoted(value)}",
            {text: {"holds": "ignore", "only": value}},
        )
        for value in values
    ]
    attempts = [columns_answer("Attempts, such as a resit", {text: "attempt"})]
    items = [columns_answer("Different essays or questions", {text: "item"})]
    posts = [columns_answer("First and second marker, or the like", {text: "position"})]
    nothing = [columns_answer("Nothing that matters", {text: "ignore"})]

    examinee = draft.identity
    essay = [*examinee, *draft.holding("item")]
    parts = content.values_for_each(essay, text, blanks_count=True)
    if content.speaks_of_attempts(text):
        likely = attempts + only + items + posts + nothing
    elif heading.words & {*words.SITTINGS, "year", "session", "course"}:
        likely = only + items + attempts + posts + nothing
    elif all(map(words.names_an_item, values)):
        likely = items + attempts + only + posts + nothing
    elif len(values) > parts.max(initial=0) + 2:
        likely = nothing + items + attempts + only + posts
    elif np.mean(parts > 1) < 0.5:
        likely = attempts + nothing + only + items + posts
    elif content.repeats([*essay, *draft.holding("rater")]) or content.repeats([*essay, text]):
        likely = items + attempts + only + posts + nothing
    else:
        likely = posts + items + nothing + attempts + only
    if examinee and not draft.table.mostly(examinee[0], r".*\d.*"):
        apart = dict.fromkeys([*examinee, text], "examinee")
        is_likely = heading.words & {"class", "form", "group", "set", "house"}
        likely.insert(0 if is_likely else 3, columns_answer("People who share a name", apart))
    draft.ask(
        f"The rows differ under {quoted(text)}: {listed(values[:3], show=quoted)}.",
        "What does that column tell apart?",
        likely,
    )


def ask_about_numbers(content: Content, heading: Heading) -> None:
    draft, text = content.draft, heading.text
    answers = _meanings(content, heading)
    likely = likely_meanings(content, heading)
    if draft.stated.intersection(draft.holding("score")):  # those have been said to count
        likely = [key for key in likely if key != "instead"]
    order = [key for key in [*likely, *answers] if key in answers]
    examples = listed(draft.table.examples(text), show=quoted)
    if text in draft.table.unnamed:
        cause = f"{text} holds numbers, such as {examples}, but has no heading."
    elif order[0] == "weights":
        marks = named("column", draft.holding("score"), 4)
        cause = f"The numbers under {quoted(text)} give different weights to {marks}."
    elif heading.kind == DERIVED and draft.holding("score"):
        marks = named("column", draft.holding("score"), 4)
        cause = f"The numbers under {quoted(text)} do not follow from {marks} on every row."
    else:
        cause = f"The numbers under {quoted(text)}, such as {examples}, could bear on a grade."
    draft.ask(cause, "What are they?", [answers[key] for key in dict.fromkeys(order)])


def weights_answer(content: Content, weights: Sequence[float]) -> Answer | None:
    """None unless each column of marks is an item of its own."""
    items = [rule.item for rule in content.draft.score_rules()]
    if not all(items) or len(set(items)) != len(weights):
        return None
    pairs = dict(zip(items, map(float, weights), strict=True))
    sums = listed(f"{number(weight)} × {item}" for item, weight in pairs.items())
    settings = {item: {"weight": weight} for item, weight in pairs.items()}
    return Answer(f"The total is {sums}, added up", {"items": settings})


def _meanings(content: Content, heading: Heading) -> dict[str, Answer]:
    """Everything that the column could be in this table, by a key."""
    draft, text, label = content.draft, heading.text, heading.item_label or heading.label
    scores, examinee = draft.score_rules(), draft.holding("examinee")
    items = list(dict.fromkeys(rule.item for rule in scores))
    own_item = draft.item_of(heading) if len(items) > 1 else next(iter(items), "")
    of_item = {"item": own_item} if own_item else {}
    offered: dict[str, tuple[str, str | dict[str, str]]] = {}
    if not scores or own_item in items:
        mark = {"holds": "score"} | of_item
        offered["agreed"] = "The mark that the raters agreed", mark | {"role": "agreed"}
        offered["final"] = (
            "A final mark, which replaces the others and is never adjusted",
            mark | {"role": "final"},
        )
        if draft.holding("role"):
            offered["definitive"] = "A seed's definitive mark", mark | {"role": "definitive"}
    if any(rule.rater for rule in scores):
        offered["rater"] = "One more rater's marks", {"holds": "score", "rater": heading.label}
    elif any(rule.examinee for rule in scores):
        offered["examinee"] = "One more examinee's marks", {"holds": "score", "examinee": text}
    elif len(draft.holding("rater")) <= 1:
        offered["item"] = "An item of its own, by the same rater", {"holds": "score", "item": label}
    part = {"holds": "score", "item": label, "role": "final"}
    offered["part"] = "A further part of the total, which has no rater", part
    if len(scores) == 1:
        (first,) = draft.holding("score")
        offered["fallback"] = (
            f"An automatic mark, which counts where there is none under {quoted(first)}",
            {"holds": "score", "role": "final", "unless": first} | of_item,
        )
    if examinee and content.follows_from([*examinee, *draft.holding("attempt")], text):
        if not draft.holding("objective"):
            offered["objective"] = "The examinee's objective score", "objective"
        offered["detail"] = "A fact about the examinee, which changes no grade", "detail"
    if examinee:
        offered["deduction"] = "Points to take off the examinee's total", "deduction"
        offered["attempt"] = "The number of the attempt", "attempt"
    offered["ignore"] = "Nothing that counts: leave it out", "ignore"
    answers = {key: columns_answer(says, {text: rule}) for key, (says, rule) in offered.items()}

    if "item" in answers and len(scores) == 1 and not scores[0].item and parse(first).rest:
        both = {each: {"holds": "score", "item": parse(each).label} for each in (first, text)}
        answers["item"] = columns_answer(answers["item"].label, both)
    if scores and examinee:
        alone = dict.fromkeys(draft.holding("score"), "ignore") | {text: "score"}
        if len(draft.holding("rater")) <= 1 and not any(rule.rater for rule in scores):
            answers["instead"] = columns_answer("The rater's only mark that counts", alone)
    weights = weights_in(content, text, draft.holding("score"))
    if weights is not None and np.ptp(weights) > 0.1 * weights.mean():  # they are uneven
        weighted = weights_answer(content, weights.tolist())
        if weighted:
            settings = {**weighted.settings, "columns": {text: "ignore"}}
            answers["weights"] = Answer(weighted.label, settings)
    if beside := rater_beside(content, text):
        position = str(len(draft.holding("rater")) + 1)
        answers["paired"] = columns_answer(
            f"Further marks, by the rater under {quoted(beside)}",
            {
                beside: {"holds": "rater", "position": position},
                text: {"holds": "score", "position": position} | of_item,
            },
        )
    return answers
