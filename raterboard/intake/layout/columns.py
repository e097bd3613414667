"""A rule for every column of one table."""

from dataclasses import dataclass

from raterboard.exam import ColumnRule, Names
from raterboard.findings import Answer
from raterboard.intake.layout import paired
from raterboard.intake.layout.draft import Draft, columns_answer, which_column
from raterboard.intake.layout.labels import find_awarded_grade, find_labels
from raterboard.intake.layout.words import (
    DERIVED,
    LEVELS,
    ORDINALS,
    Heading,
    is_summary,
    names_an_item,
)
from raterboard.wording import named

_HEADINGS_ARE = {
    "raters": "Each column is one rater's marks",
    "items": "Each column is an item",
    "examinees": "Each column is an examinee",
    "nothing": "They are not marks",
}
_LEAST_EXAMINEES = 3  # in columns


@dataclass(frozen=True)
class Setting:
    """What the other tables say about this one."""

    sheet_could_be: Names | None  # where it is one of several sheets of the same shape
    raters_elsewhere: bool  # another table has a column of raters


def map_columns(draft: Draft, setting: Setting) -> dict[str, ColumnRule]:
    find_labels(draft)
    scores = _score_columns(draft)
    raters = paired.rater_columns(draft, scores)
    scores = [score for score in scores if score.text not in {rater.text for rater in raters}]
    if not draft.holding("examinee"):
        _examinee_for_each_column(draft, raters, scores)
    elif raters:
        paired.pair_up(draft, raters, scores)
    elif not is_summary(draft.table.grid.name) or not draft.table.grid.workbook:
        _no_rater_column(draft, scores, setting)
    find_awarded_grade(draft)
    return {text: draft.rules.get(text, ColumnRule("ignore")) for text in draft.table.body.columns}


def _score_columns(draft: Draft) -> list[Heading]:
    """Columns headed as scores, and columns of numbers that nothing else explains."""
    open_ = draft.open
    headed = [h for h in open_ if h.kind == "score" and (draft.is_numeric(h) or not h.rest)]
    headed = [h for h in headed if h.role != "remark" or draft.is_numeric(h)]  # or it is a comment
    numeric = [h for h in open_ if draft.is_numeric(h) and h not in headed]
    loose = [
        h
        for h in numeric
        if draft.exam_item(h.label)
        or (h.kind in (None, "item", "rater", "examinee") and not (h.is_id or h.is_name))
    ]
    marks = [h for h in loose if h.kind not in ("rater", "examinee")]
    if len(marks) > 2 and paired.is_worked_out(draft, marks[-1], marks[:-1], within=0.051):
        loose.remove(marks[-1])
    if not (draft.holding("score") or any(not h.role for h in headed)):
        # "Grade" and "Total" are the score where nothing else is, and "Grade 2" always.
        grades = [h for h in numeric if h.kind == "grade" and "class" not in h.words]
        totals = [h for h in numeric if h.kind == DERIVED and h.words & {"total", "overall"}]
        has_rater = any(h.kind == "rater" for h in open_) or bool(draft.table.grid.workbook)
        stand_ins = [h for h in grades if h.position or h.item]
        if not (stand_ins or marks) and has_rater and len(draft.holding("objective")) == 0:
            stand_ins = (totals or grades)[:1]
        headed += [
            Heading(h.text, "score", h.item, h.position, h.role, h.rest, h.words) for h in stand_ins
        ]
    order = {text: position for position, text in enumerate(draft.table.body.columns)}
    return sorted([*headed, *loose], key=lambda heading: order[heading.text])


def _examinee_for_each_column(draft: Draft, raters: list[Heading], scores: list[Heading]) -> None:
    if any(rule.examinee for rule in draft.rules.values()) and not scores:
        return
    keys = [*(rater.text for rater in raters), *draft.holding("item")]
    body = draft.table.body
    fits = (
        len(raters) <= 1
        and bool(keys)
        and len(scores) >= _LEAST_EXAMINEES - any(h.kind == "examinee" for h in scores)
        and not any(h.kind == "score" or names_an_item(h.text) for h in scores)
        and not body[keys][(body[keys] != "").all(axis="columns")].duplicated().any()
    )
    if not (fits or (keys and draft.exam.reading.headings_are == "examinees")):
        texts = [text for text in body.columns if text not in draft.rules and text not in keys]
        cause = f"No column names the examinee. There are {named('column', body.columns, 12)}."
        others = [text for text in texts if text not in {h.text for h in scores if h.kind}]
        question = "Which one does? (If the file has no header row, add one.)"
        raise draft.question(cause, question, which_column("examinee", others))
    draft.rules |= {rater.text: ColumnRule("rater") for rater in raters[:1]}
    draft.rules |= {h.text: ColumnRule("score", examinee=h.text) for h in scores}


def _no_rater_column(draft: Draft, scores: list[Heading], setting: Setting) -> None:
    settled = [h for h in scores if h.role in paired.NEEDS_NO_RATER]
    marks = [h for h in scores if h not in settled]
    plain = [h for h in marks if h.kind == "score" and not (h.item or h.rest)]
    known = draft.score_rules()
    # A column beside others that are known to be raters', or items', is one more of the same.
    like_known = "raters" if any(r.rater for r in known) else "items" * any(r.item for r in known)
    stated = draft.exam.reading.headings_are or like_known
    if not marks and settled and setting.sheet_could_be == "raters":
        marks, plain, settled = settled[:1], settled[:1], []
    if len(plain) == 1 and stated != "raters":
        role = plain[0].role if plain[0].role not in paired.NEEDS_NO_RATER else ""
        draft.rules[plain[0].text] = ColumnRule("score", role=role)
    elif marks and (stated or not draft.holding("score") or len(marks) > 1):
        _apply(draft, marks, stated or _headings_are(draft, marks, setting))
    for score in settled:
        paired.unpaired(draft, score, marks)


def _headings_are(draft: Draft, marks: list[Heading], setting: Setting) -> str:
    if all(h.item and (h.rest or h.kind == "rater") for h in marks):
        return "raters"
    if all(LEVELS in h.text for h in marks):
        return _by_levels(draft, marks)
    is_item = [bool(draft.exam_item(h.label)) or names_an_item(h.label) for h in marks]
    if all(is_item):
        return "items"
    if setting.raters_elsewhere and not setting.sheet_could_be and not any(h.kind for h in marks):
        for heading in (h for h, item in zip(marks, is_item, strict=True) if item):
            draft.rules[heading.text] = ColumnRule("score", draft.item_name(heading.label))
        if len(marks) < 2 or draft.holding("centre") or draft.holding("objective"):
            return "nothing"

    # "First marker" and "Second marker" are posts, which different people hold on each row.
    posts = any(
        h.words & ORDINALS.keys() or h.position.isalpha() * len(h.position) > 1 for h in marks
    )
    posts |= [h.position for h in marks] == ["1", "2"] and not marks[0].words & {"rater", "judge"}
    posts |= any(h.kind == "score" and h.position for h in marks)
    cells = draft.table.body[[h.text for h in marks]]
    sparse = (cells == "").to_numpy().mean() > 0.15
    one_item = len(draft.exam.items) == 1 or bool(draft.holding("item"))
    people = all(h.kind == "rater" for h in marks) or setting.sheet_could_be == "items"
    if setting.sheet_could_be == "raters" and not (people or sparse):
        if draft.exam.reading.sheets_are == "raters":
            return "items"
    elif not (posts or any(is_item)) and (people or sparse or one_item):
        return "raters"
    cause = f"There are numbers under {named('column', [h.text for h in marks])}, but no raters."
    question = "Is each column one person's marks? If it is not, add a column that names the rater."
    kinds = ("raters", "items", "nothing")
    others = [h.text for h in draft.open if not draft.is_numeric(h) and h.kind is None]
    answers = [Answer(_HEADINGS_ARE[kind], {"headings_are": kind}) for kind in kinds]
    raise draft.question(cause, question, answers + which_column("rater", others))


def _by_levels(draft: Draft, marks: list[Heading]) -> str:
    """Two header rows, of which one names items and the other raters."""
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


def _apply(draft: Draft, marks: list[Heading], kind: str) -> None:
    for h in marks:
        own = h.label.replace(h.item, "").strip(" /-_:") if h.item else h.label
        name = h.rest if h.kind == "score" and h.rest else own
        if kind == "raters":
            draft.rules[h.text] = ColumnRule(
                "score", draft.item_name(h.item), rater=name or h.label
            )
        elif kind == "items":
            label = h.label if h.kind != "score" else h.item or name
            draft.rules[h.text] = ColumnRule("score", draft.item_name(label))
