"""Likely answers for a table whose headings mean nothing here, going by its cells alone."""

import re
from collections import Counter

from raterboard.core.findings import Answer
from raterboard.core.wording import listed, named, quoted
from raterboard.intake.layout.content import MOST_COLUMNS, Content
from raterboard.intake.layout.draft import Draft, columns_answer, which_column
from raterboard.intake.layout.words import DERIVED, REMARKS, own_parts, parse


def examinee_answers(draft: Draft) -> list[Answer]:
    """Filled columns with many values come first, and those that look like marks last."""
    content = Content(draft)

    def unlikeliness(text: str) -> tuple[bool, ...]:
        cells, heading = content.sample[text], parse(text)
        is_short_number = text in draft.table.numeric and cells.str.len().mean() < 3.5
        return (
            heading.kind in ("score", "rater", "date") or draft.table.holds_dates(text),
            bool((cells == "").mean() > 0.05 or heading.words & REMARKS),
            bool(cells.str.fullmatch(r"\d+[.,]\d+").any()),
            is_short_number and not heading.is_id and text != content.sample.columns[0],
            cells.nunique() < min(len(cells) / 12, 10) or cells.nunique() < 2,
            heading.kind != "examinee",
            # Beside a column whose values come again, one that never repeats numbers the rows.
            not cells.duplicated().any() and bool(heading.words & {"response", "row", "record"}),
            not any(cells.isin(twin.sample.body[text]).any() for twin in draft.twins[:3]),
            cells.nunique() < most / 1.5,
        )

    free = [text for text in draft.table.body.columns if text not in draft.rules]
    texts = free[:MOST_COLUMNS]
    counts = [content.sample[text].nunique() for text in texts if text not in draft.table.numeric]
    most = min(max(counts, default=0), len(content.sample) // 4)
    answers = which_column("examinee", sorted(texts, key=unlikeliness))

    # Numbered columns, of which there are more than rows, are the examinees themselves.
    patterns = {text: re.sub(r"\d+", "", text) for text in free if text in draft.table.numeric}
    for pattern, size in Counter(patterns.values()).most_common(1):
        series = [text for text in patterns if patterns[text] == pattern]
        if size > 2:
            rules = {
                text: {"holds": "score", "examinee": name}
                for text, name in zip(series, own_parts(series), strict=True)
            }
            label = f"Each of {named('column', series, 3)} is an examinee"
            is_likely = size > len(content.sample) and not parse(series[0]).item
            answers.insert(0 if is_likely else 5, columns_answer(label, rules))
    return answers


def score_answers(draft: Draft) -> list[Answer]:
    """The columns of numbers together, and then each column alone."""
    free = [h for h in draft.table.headings if h.text not in draft.stated]
    free = [h for h in free if h.text not in draft.rules or draft.rules[h.text].holds == "grade"]
    content = Content(draft)
    numbers = [h for h in free if draft.is_numeric(h) and content.distinct([h.text]) > 1]
    numbers.sort(key=lambda heading: heading.kind == DERIVED)
    texts = [heading.text for heading in [*numbers, *(h for h in free if h not in numbers)]]
    answers = which_column("score", texts)
    plain = [heading for heading in numbers if heading.kind != DERIVED]
    if len(plain) > 1:
        rules = {h.text: {"holds": "score", "item": h.label} for h in plain}
        answers.insert(0, columns_answer(f"All of {named('column', rules, 4)}", rules))
    return [*raters_beside_marks(content), *answers]


def rater_answers(draft: Draft, marks: list[str]) -> list[Answer]:
    """Wherever these marks' rater could be named: in a column, a heading or the file's name."""
    content = Content(draft)
    columns = draft.table.body.columns
    free = [text for text in columns if draft.is_free(text) and text not in marks][:MOST_COLUMNS]
    varying = [text for text in free if content.distinct([text]) > 1]
    headed = [t for t in varying if parse(t).kind == "rater" and not draft.table.holds_dates(t)]
    headed.sort(key=lambda text: "assigned" in parse(text).words)  # who may not have done the work
    like = [
        text for text in varying if text not in headed and _looks_like_raters(content, text, marks)
    ]
    like.sort(key=lambda text: content.distinct([text]))
    if examinee := draft.identity:  # if everybody has every value, they may be items
        like.sort(key=lambda t: content.values_for_each(examinee, t).min() == content.distinct([t]))
    rest = [text for text in free if text not in (*headed, *like)]

    by_heading, by_name = _raters_in_headings(draft, marks), _rater_in_the_name(draft, marks)
    in_columns = which_column("rater", like)
    if content.are_sparse(marks):
        likely = [*by_heading, *in_columns, *by_name]
    elif draft.twins:
        likely = [*in_columns, *by_name, *by_heading]
    else:
        likely = [*in_columns, *by_heading, *by_name]
    return [
        *raters_beside_marks(content),
        *which_column("rater", headed),
        *likely,
        *which_column("rater", rest),
    ]


def raters_beside_marks(content: Content) -> list[Answer]:
    """Where columns draw on one pool of names, and each has numbers beside it."""
    draft, columns = content.draft, list(content.sample.columns)
    pools = {
        text: set(content.sample[text]) - {""}
        for text in columns[:MOST_COLUMNS]
        if text not in draft.table.numeric and not draft.table.holds_dates(text)
    }
    pools = {text: pool for text, pool in pools.items() if not content.is_prose(text)}
    names = [
        text
        for text, pool in pools.items()
        if any(
            len(pool & theirs) > max(len(pool) / 3, 1) and _differ(content, text, other)
            for other, theirs in pools.items()
        )
    ]
    for beside in draft.table.columns_beside(names) if len(names) > 1 else ():
        if draft.table.numeric.issuperset(beside) and all(parse(t).kind != DERIVED for t in beside):
            items = [parse(text).item for text in beside]
            are_items = all(items) and len(set(items)) == len(items)
            rules = {
                text: {"holds": holds}
                | ({"item": items[position - 1]} if are_items else {"position": str(position)})
                for position, pair in enumerate(zip(names, beside, strict=True), start=1)
                for text, holds in zip(pair, ("rater", "score"), strict=True)
            }
            label = f"The raters are beside their marks, under {listed(names, show=quoted)}"
            return [columns_answer(label, rules)]
    return []


def _differ(content: Content, one: str, other: str) -> bool:
    """On almost every row, as an essay's two raters do."""
    first, second = content.sample[one], content.sample[other]
    return bool(((first == second) & (first != "")).mean() < 0.05)


def _raters_in_headings(draft: Draft, marks: list[str]) -> list[Answer]:
    if len(marks) < 2 or not draft.holding("examinee"):
        return []
    label = "Each column is one rater's marks"
    if not draft.stated & set(marks) and not draft.exam.files.headings_are:
        return [Answer(label, {"headings_are": "raters"})]
    names = own_parts([parse(text).label for text in marks])
    rules = {
        text: {"holds": "score", "rater": name} for text, name in zip(marks, names, strict=True)
    }
    return [columns_answer(label, rules)]


def _rater_in_the_name(draft: Draft, marks: list[str]) -> list[Answer]:
    grid = draft.table.grid
    label = f"The {'sheet' if grid.workbook else 'file'}'s name is the rater"
    settings = {"sheets_are": "raters"}
    if len(marks) > 1 and marks[0] not in draft.rules:
        label, settings = f"{label}, and each column an item", settings | {"headings_are": "items"}
    return [Answer(label, settings)] if grid.name else []


def _looks_like_raters(content: Content, text: str, marks: list[str]) -> bool:
    """A few names, each on several rows, which differ between the rows of one examinee."""
    draft, table, heading = content.draft, content.table, parse(text)
    cells = content.sample.loc[(content.sample[marks] != "").any(axis="columns"), text]
    names = cells[cells != ""]
    is_quantity = text in table.numeric and not heading.is_id
    if is_quantity or table.holds_dates(text) or heading.words & REMARKS:
        return False
    examinee = draft.identity
    if not examinee:  # each row is a rater's
        return names.nunique() == len(names) > len(cells) / 2 and bool(
            heading.is_name or names.str.contains("@").all()
        )
    if content.is_prose(text) or content.is_examinees_own(text) or content.grades_a_number(text):
        return False
    return 1 < names.nunique() <= len(names) / 2 and names.str.len().mean() > 1
