"""Score columns whose rater is named in another column of the same row."""

from dataclasses import replace

from raterboard.core.exam import ColumnRule
from raterboard.core.wording import listed, quoted
from raterboard.intake.layout.draft import Draft, columns_answer
from raterboard.intake.layout.labels import one_of
from raterboard.intake.layout.words import Heading
from raterboard.intake.values import BLANK

NEEDS_NO_RATER = ("agreed", "definitive", "final")


def rater_columns(draft: Draft, scores: list[Heading]) -> list[Heading]:
    """The columns of raters' names. Numbers under "Rater 3" are that rater's marks instead."""
    own_scores = any(h.kind == "score" and h.role not in NEEDS_NO_RATER for h in scores)
    partners = {_qualifiers(h) for h in scores if h.kind != "rater"}
    found: dict[tuple[str, ...], list[Heading]] = {}
    for h in draft.open:
        named_so = h.kind == "rater" or (h.kind is None and (h.is_name or h.is_id) and h.position)
        has_partner = _qualifiers(h) in partners
        names = own_scores or h.bare or h.is_id or has_partner or not draft.is_numeric(h)
        if named_so and names and (has_partner or not h.rest):
            found.setdefault(_qualifiers(h), []).append(h)
    raters = [one_of(draft, "rater", alike) for alike in found.values()]
    stated = [(text, draft.rules[text]) for text in draft.holding("rater")]
    taken = [Heading(t, "rater", r.item, r.position, r.role, "", frozenset()) for t, r in stated]
    return taken + [h for h in raters if _qualifiers(h) not in map(_qualifiers, taken)]


def pair_stated_raters(draft: Draft, scores: list[Heading]) -> list[Heading]:
    """Several columns that the exam file only calls raters each go with the mark beside them.

    With no such marks, they are parts of one name. Returns the scores that are still open.
    """
    raters = [text for text in draft.holding("rater") if draft.rules[text] == ColumnRule("rater")]
    stated = [text for text in draft.holding("score") if draft.rules[text] == ColumnRule("score")]
    marks = {*stated, *(score.text for score in scores)}
    for beside in draft.table.columns_beside(raters) if len(raters) > 1 else ():
        if marks.issuperset(beside):
            for position, (rater, mark) in enumerate(zip(raters, beside, strict=True), start=1):
                item = draft.exam_item(mark) or ""
                draft.rules[rater] = ColumnRule("rater", position=str(position))
                draft.rules[mark] = ColumnRule("score", item, position=str(position))
            return [score for score in scores if score.text not in beside]
    return scores


def pair_up(draft: Draft, raters: list[Heading], scores: list[Heading]) -> None:
    stated_scores = draft.score_rules()
    for rule in stated_scores:
        stated = Heading("", "score", rule.item, rule.position, rule.role, "", frozenset())
        only_rater = raters[0] if len(raters) == 1 and not scores else None
        if own := _rater_of(stated, raters) or only_rater:
            belongs = ColumnRule(
                "rater", draft.item_name(own.item), role=own.role, position=own.position
            )
            draft.rules.setdefault(own.text, belongs)
    raters, scores = _by_order(draft, raters, scores)
    pairs = [(score, _rater_of(score, raters)) for score in scores]
    headed = [s for s, rater in pairs if rater and s.kind == "score" and not (s.item or s.rest)]
    if headed or any(not (rule.item or rule.role) for rule in draft.score_rules()):
        # Beside a column headed as the score, other numbers are marks only if they have a rater.
        pairs = [
            (s, rater)
            for s, rater in pairs
            if s in headed
            or (rater and not rater.bare)
            or (s.kind == "score" and not rater)
            or s.role
        ]
    _ask_about_shared_words(draft, pairs)

    for score, rater in pairs:
        if rater is None:
            unpaired(draft, score)
            continue
        _ask_about_third_marks(draft, score, rater)
        # "Style" in "Style mark" is an item if that rater gives other marks too; "Original" is not.
        serves = sum(other is rater for _, other in pairs)
        several = serves > 1 or bool(rater.rest) or (rater.bare and bool(stated_scores))
        item = (
            draft.item_of(score)
            if several or not score.rest or score.kind != "score"
            else score.item
        )
        rule = ColumnRule("score", draft.item_name(item), role=score.role, position=score.position)
        draft.rules[score.text] = rule
        shared = rule.item if rater.item or rater.rest else ""
        draft.rules.setdefault(rater.text, replace(rule, holds="rater", item=shared))


def _qualifiers(heading: Heading) -> tuple[str, ...]:
    parts = heading.item, heading.position, heading.role, heading.rest
    return tuple(part.casefold().replace(" ", "") for part in parts)


def _rater_of(score: Heading, raters: list[Heading]) -> Heading | None:
    item, position, role, rest = _qualifiers(score)
    fitting = []
    for rater in raters:
        own = _qualifiers(rater)
        if own[0] in ("", item) and own[1:3] == (position, role) and own[3] in ("", rest):
            fitting.append(rater)
    return max(fitting, key=lambda rater: bool(rater.item) + bool(rater.rest), default=None)


def _by_order(
    draft: Draft, raters: list[Heading], scores: list[Heading]
) -> tuple[list[Heading], list[Heading]]:
    """Where marker and mark alternate, each mark is its neighbour's, whatever the headings say."""
    marks = [s for s in scores if s.kind == "score" and (not s.role or _rater_of(s, raters))]
    has_items = any(s.item for s in scores) or sum(s.kind is None for s in scores) > 1
    if len(raters) == 1 and has_items and all(s.rest for s in marks):
        return raters, scores  # the rater gave them all, and not only the one headed as a mark
    marks = marks or [s for s in scores if s.kind == "score" and len(raters) == 1][:1]
    if len(marks) != len(raters):
        return raters, scores
    columns = list(draft.table.body.columns)
    both = sorted([*raters, *marks], key=lambda heading: columns.index(heading.text))
    sides = [heading in marks for heading in both]
    if any(one == other for one, other in zip(sides[::2], sides[1::2], strict=True)):
        return raters, scores
    raters = [heading for heading in both if heading not in marks]
    if len(marks) == 1:
        role = marks[0].role if marks[0].role not in ("final", "agreed") else ""
        shared = {marks[0].text: replace(marks[0], role=role, rest="")}
    elif all(_rater_of(mark, raters) and not mark.bare for mark in marks):
        return raters, scores
    else:
        shared = {
            mark.text: replace(
                mark,
                item=mark.item or rater.item,
                role=rater.role or mark.role,
                position=rater.position or mark.position or "1",
            )
            for rater, mark in zip(raters, marks, strict=True)
        }
    raters = [
        replace(mark, text=rater.text, kind="rater", item=rater.item and mark.item)
        for rater, mark in zip(raters, shared.values(), strict=True)
    ]
    return raters, [shared.get(score.text, score) for score in scores]


def _ask_about_shared_words(draft: Draft, pairs: list[tuple[Heading, Heading | None]]) -> None:
    unclear = [(s, r) for s, r in pairs if r and r.rest and not draft.exam_item(r.rest)]
    if len(unclear) < 2:
        return
    names = [f"{rater.rest} {rater.position}".strip() for _, rater in unclear]
    answers = [
        columns_answer(
            label,
            {
                heading.text: {"holds": holds, key: name}
                for (score, rater), name in zip(unclear, names, strict=True)
                for heading, holds in ((rater, "rater"), (score, "score"))
            },
        )
        for label, key in (("Different items", "item"), ("Markings of one essay", "position"))
    ]
    cause = f"There is a rater and a score for each of {listed(names, show=quoted)}."
    raise draft.question(
        cause, "Are those different items, or several markings of one essay?", answers
    )


def _ask_about_third_marks(draft: Draft, score: Heading, rater: Heading) -> None:
    if score.position not in ("3", "moderator") or draft.exam.combine or draft.exam.second_marks:
        return
    no_mark = [*BLANK, *(code.lower() for code in draft.exam.missing_codes)]
    marked = (~draft.table.body[score.text].str.lower().isin(no_mark)).mean()
    is_moderated = score.position == "moderator"
    if not (marked > 0 and (is_moderated or marked < 0.8)):
        return
    labels = {
        "remark": "It counts with the others",
        "final": "It replaces the others",
        "check": "It is only a check",
    }
    order = ["final", "remark", "check"] if is_moderated else ["remark", "final", "check"]
    answers = [
        columns_answer(
            labels[role],
            {
                heading.text: {"holds": holds, "role": role}
                | ({"item": score.item} if score.item else {})
                for heading, holds in ((rater, "rater"), (score, "score"))
            },
        )
        for role in order
    ]
    cause = f"There is a further mark under {quoted(score.text)}."
    raise draft.question(cause, "What is it for?", answers)


def unpaired(draft: Draft, score: Heading) -> None:
    """A mark with no rater is fine if it was agreed. Any other is left to be accounted for."""
    if score.role in ("agreed", "definitive"):
        draft.rules[score.text] = ColumnRule("score", draft.item_of(score), role=score.role)
