"""Score columns whose own heading names the rater, the item or the examinee."""

import re
from collections import Counter
from dataclasses import dataclass

from raterboard.core.exam import ColumnRule, Names
from raterboard.core.findings import Answer
from raterboard.core.wording import named
from raterboard.intake.layout import guessing, paired
from raterboard.intake.layout.content import Content
from raterboard.intake.layout.draft import Draft, columns_answer
from raterboard.intake.layout.verifying import is_like_the_marks
from raterboard.intake.layout.words import ALSO_NAMES, LEVELS, ORDINALS, Heading, names_an_item


@dataclass(frozen=True)
class Neighbours:
    """What the other tables say about this one."""

    sheet_could_be: Names | None  # where it is one of several sheets of the same shape
    raters_elsewhere: bool  # another table has a column of raters
    needs_marks: bool  # it cannot be a mere list of examinees, beside marks in another table


def examinee_for_each_column(draft: Draft, raters: list[Heading], scores: list[Heading]) -> None:
    if any(rule.examinee for rule in draft.rules.values()):
        # The exam file names some. Columns that are headed like those are more of them.
        known = {re.sub(r"\d+", "", text) for text in draft.holding("score")}
        scores = [h for h in scores if re.sub(r"\d+", "", h.text) in known]
        draft.rules |= {rater.text: ColumnRule("rater") for rater in raters[:1]}
        draft.rules |= {h.text: ColumnRule("score", examinee=h.text) for h in scores}
        return
    keys = [*(rater.text for rater in raters), *draft.holding("item")]
    body = draft.table.body
    least = 2 if any(h.kind == "examinee" for h in scores) else 3  # columns
    fits = (
        len(raters) <= 1
        and bool(keys)
        and len(scores) >= least
        and not any(h.kind == "score" or names_an_item(h.text) for h in scores)
        and not body[keys][(body[keys] != "").all(axis="columns")].duplicated().any()
    )
    if not (fits or (keys and draft.exam.files.headings_are == "examinees")):
        cause = f"No column names the examinee. There are {named('column', body.columns, 12)}."
        question = "Which one does? (If the file has no header row, add one.)"
        raise draft.question(cause, question, guessing.examinee_answers(draft))
    draft.rules |= {rater.text: ColumnRule("rater") for rater in raters[:1]}
    draft.rules |= {h.text: ColumnRule("score", examinee=h.text) for h in scores}


def no_rater_column(draft: Draft, scores: list[Heading], neighbours: Neighbours) -> None:
    settled = [h for h in scores if h.role in paired.NEEDS_NO_RATER]
    marks = [h for h in scores if h not in settled]
    plain = [h for h in marks if h.kind == "score" and not (h.item or h.rest)]
    known = draft.score_rules()
    # A column beside others that are known to be raters', or items', is one more of the same.
    like_items = "items" if any(r.item for r in known) else ""
    like_known = "raters" if any(r.rater for r in known) else like_items
    stated = draft.exam.files.headings_are or like_known
    if not marks and settled and neighbours.sheet_could_be == "raters":
        marks, plain, settled = settled[:1], settled[:1], []
    # Among a row of first names, Mark is one more.
    among_names = len(marks) > 2 and not any(h.item or h.kind for h in marks if h not in plain)
    if len(plain) == 1 and stated != "raters" and (neighbours.sheet_could_be or not among_names):
        role = plain[0].role if plain[0].role not in paired.NEEDS_NO_RATER else ""
        draft.rules[plain[0].text] = ColumnRule("score", role=role)
    elif marks and (stated or not draft.holding("score") or len(marks) > 1):
        kind = stated or _headings_are(draft, marks, neighbours)
        more = _named_like_words(draft, marks) if kind == "raters" else []
        _name_by_headings(draft, marks + more, kind)
    for score in settled:
        paired.unpaired(draft, score)


def _named_like_words(draft: Draft, marks: list[Heading]) -> list[Heading]:
    """Raters called Max, Sarah Day or SD, whose columns hold marks like the others'."""
    content, texts = Content(draft), [heading.text for heading in marks]
    return [
        heading
        for heading in draft.open
        if heading not in marks
        and draft.is_numeric(heading)
        and heading.words & ALSO_NAMES
        and is_like_the_marks(content, heading.text, texts)
    ]


def _headings_are(draft: Draft, marks: list[Heading], neighbours: Neighbours) -> str:
    if all(h.item and (h.rest or h.kind == "rater") for h in marks):
        return "raters"
    if all(LEVELS in h.text and h.kind != "score" for h in marks):
        return _by_levels(draft, marks)
    is_item = [bool(draft.exam_item(h.label)) or names_an_item(h.label) for h in marks]
    if all(is_item):
        return "items"
    if (
        neighbours.raters_elsewhere
        and not neighbours.sheet_could_be
        and not any(h.kind for h in marks)
    ):
        for heading in (h for h, item in zip(marks, is_item, strict=True) if item):
            draft.rules[heading.text] = ColumnRule("score", draft.item_name(heading.label))
        if len(marks) < 2 or draft.holding("centre") or draft.holding("objective"):
            return "nothing"

    # "First marker" and "Second marker" are posts, which different people hold on each row.
    posts = any(h.words & ORDINALS.keys() for h in marks)
    posts |= any(h.position.isalpha() and len(h.position) > 1 for h in marks)  # as Supervisor is
    posts |= [h.position for h in marks] == ["1", "2"] and not marks[0].words & {"rater", "judge"}
    posts |= any(h.kind == "score" and h.position for h in marks)
    content, essay = Content(draft), [*draft.identity, *draft.holding("item")]
    sparse = content.are_sparse([h.text for h in marks])
    one_item = len(draft.exam.items) == 1 or bool(draft.holding("item"))
    people = all(h.kind == "rater" for h in marks) or neighbours.sheet_could_be == "items"
    # A column such as "Graded by" may name the rater, as something must if essays have several
    # rows. So may the names of several like files.
    named_elsewhere = any(h.kind == "rater" and h not in marks for h in draft.open)
    if not (people or sparse):
        named_elsewhere |= bool(draft.twins) or content.repeats(essay) > len(content.whole) / 10
    if neighbours.sheet_could_be == "raters" and not (people or sparse):
        if draft.exam.files.sheets_are == "raters":
            return "items"
    elif not (posts or any(is_item) or named_elsewhere) and (people or sparse or one_item):
        return "raters"
    cause = f"There are numbers under {named('column', [h.text for h in marks])}, but no raters."
    question = "Who gave them? If the file does not say, add a column that names the rater."
    answers = guessing.rater_answers(draft, [h.text for h in marks])
    others = [
        Answer("Each column is an item", {"headings_are": "items"}),
        Answer("They are not marks", {"headings_are": "nothing"}),
    ]
    raise draft.question(cause, question, [*answers[:5], *others, *answers[5:]])


def _by_levels(draft: Draft, marks: list[Heading]) -> str:
    """Two header rows, of which one names items and the other raters.

    It gives the rules itself, and so leaves "nothing" for the headings to name.
    """
    levels = {h.text: h.text.split(LEVELS, 1) for h in marks}

    def rules(item: int) -> dict[str, dict[str, str]]:
        return {
            text: {"holds": "score", "item": parts[item], "rater": parts[1 - item]}
            for text, parts in levels.items()
        }

    for level in (0, 1):
        if all(draft.exam_item(p[level]) or names_an_item(p[level]) for p in levels.values()):
            for text, rule in rules(level).items():
                draft.rules[text] = ColumnRule(
                    "score", draft.item_name(rule["item"]), rule["rater"]
                )
            return "nothing"
    answers = [
        columns_answer(f"The {row} row names the items", rules(n))
        for n, row in enumerate(("upper", "lower"))
    ]
    raise draft.question(
        "The header has two rows of names.", "Which are items, and which raters?", answers
    )


def _name_by_headings(draft: Draft, marks: list[Heading], kind: str) -> None:
    """Gives each column its rater or its item. Any other `kind` gives no rules."""
    all_say_mark = all(h.kind == "score" for h in marks)
    items = Counter(map(draft.item_of, marks) if kind == "items" else ())
    for h in marks:
        own = h.label.replace(h.item, "").strip(" /-_:") if h.item else h.label
        name = (
            h.rest if h.rest and (all_say_mark or (kind == "items" and h.kind == "score")) else own
        )
        if kind == "raters":
            draft.rules[h.text] = ColumnRule(
                "score", draft.item_name(h.item), rater=name or h.label
            )
        elif kind == "items":
            is_shared = items[draft.item_of(h)] > 1  # "Score 1" and "Score 2" keep their numbers
            draft.rules[h.text] = ColumnRule(
                "score", h.label if is_shared else draft.item_of(h) or name
            )
