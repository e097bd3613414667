"""Questions about a table whose columns all have rules, where one of them may be wrong."""

from raterboard.core.wording import listed, quoted
from raterboard.intake.layout import content
from raterboard.intake.layout.draft import Draft, columns_answer

_MOST_ITEMS = 40


def raise_doubts(draft: Draft) -> None:
    if draft.holding("score") and draft.holding("examinee"):
        _numbers_with_no_heading(draft)
        _unused_column_parts_the_ratings(draft)
        _unlike_the_other_raters(draft)


def _numbers_with_no_heading(draft: Draft) -> None:
    table = draft.table
    for text in table.body.columns[1:]:  # the first may well number the rows
        unread = text in table.unnamed and text not in draft.rules
        if unread and text in table.numeric and (table.body[text] != "").mean() > 0.3:
            raise draft.question(
                f"{text} holds numbers, but has no heading.",
                "Give it one, or leave it out.",
                [columns_answer("Leave it out", {text: "ignore"})],
            )


def _unused_column_parts_the_ratings(draft: Draft) -> None:
    """Two rows of one examinee may be two markings of one essay, or two different essays."""
    one_list = len(draft.holding("score")) == len(draft.holding("rater")) == 1
    if not one_list or draft.holding("item") or len(draft.exam.items) == 1:
        return
    body = draft.table.body.head(2_000)
    for heading in (h for h in draft.open if h.kind is None and not (h.is_id or h.is_name)):
        cells = body[[heading.text, *draft.holding("rater")]].drop_duplicates()
        values = cells[heading.text].nunique()
        names_rater = values == len(cells)
        few = 1 < values <= min(_MOST_ITEMS, len(body) / 3)
        if few and not names_rater and content.differs_within_examinees(draft, heading.text) > 0.8:
            meanings = {
                "item": "Different essays or questions",
                "position": "First and second marker, or the like",
                "ignore": "Nothing that matters",
            }
            examples = listed(draft.table.examples(heading.text), show=quoted)
            raise draft.question(
                f"An examinee's rows differ under {quoted(heading.text)}: {examples}.",
                "What does that column tell apart?",
                [columns_answer(label, {heading.text: holds}) for holds, label in meanings.items()],
            )


def _unlike_the_other_raters(draft: Draft) -> None:
    columns = [text for text, rule in draft.rules.items() if rule.rater and not rule.item]
    stated = Draft(draft.table, draft.exam).rules
    for text in dict.fromkeys([*columns[:2], *columns[-4:]]):  # such columns sit at the ends
        others = [other for other in columns if other != text]
        if text not in stated and content.stands_out(draft, text, others):
            answers = [
                columns_answer("No: leave it out", {text: "ignore"}),
                columns_answer("Yes", {text: {"holds": "score", "rater": text}}),
            ]
            cause = f"The numbers under {quoted(text)} are unlike the other raters' marks."
            raise draft.question(cause, "Are they a rater's marks?", answers)
