"""A rule for every column of one table."""

from dataclasses import replace

from raterboard.core.exam import ColumnRule
from raterboard.intake.layout import content, headed, paired
from raterboard.intake.layout.doubts import raise_doubts
from raterboard.intake.layout.draft import Draft
from raterboard.intake.layout.labels import find_awarded_grade, find_labels
from raterboard.intake.layout.words import DERIVED, Heading, is_summary


def map_columns(draft: Draft, setting: headed.Setting) -> dict[str, ColumnRule]:
    find_labels(draft)
    scores = _score_columns(draft)
    raters = paired.rater_columns(draft, scores)
    scores = [score for score in scores if score.text not in {rater.text for rater in raters}]
    if not draft.holding("examinee"):
        headed.examinee_for_each_column(draft, raters, scores)
    elif raters:
        paired.pair_up(draft, raters, scores)
    elif not is_summary(draft.table.grid.name) or not draft.table.grid.workbook:
        headed.no_rater_column(draft, scores, setting)
    find_awarded_grade(draft)
    raise_doubts(draft)
    return {text: draft.rules.get(text, ColumnRule("ignore")) for text in draft.table.body.columns}


def _score_columns(draft: Draft) -> list[Heading]:
    """Columns headed as scores, and columns of numbers that nothing else explains."""
    open_ = draft.open
    titled = [h for h in open_ if h.kind == "score" and (draft.is_numeric(h) or not h.rest)]
    titled = [h for h in titled if h.role != "remark" or draft.is_numeric(h)]  # or it is a comment
    numeric = [h for h in open_ if draft.is_numeric(h) and h not in titled]
    loose = [
        h
        for h in numeric
        if draft.exam_item(h.label)
        or (h.kind in (None, "item", "rater") and not (h.is_id or h.is_name))
        or (h.kind == "examinee" and not (h.bare or h.is_id))
    ]
    marks = [h for h in loose if h.kind not in ("rater", "examinee")]
    if len(marks) > 2 and content.is_worked_out(draft, marks[-1], marks[:-1], within=0.051):
        loose.remove(marks[-1])
    if not (draft.holding("score") or any(not h.role for h in titled)):
        # "Grade" and "Total" are the score where nothing else is, and "Grade 2" always.
        grades = [h for h in numeric if h.kind == "grade" and "class" not in h.words]
        totals = [h for h in numeric if h.kind == DERIVED and h.words & {"total", "overall"}]
        has_rater = any(h.kind == "rater" for h in open_) or bool(draft.table.grid.workbook)
        stand_ins = [h for h in grades if h.position or h.item]
        if not (stand_ins or marks) and has_rater and len(draft.holding("objective")) == 0:
            stand_ins = (totals or grades)[:1]
        titled += [replace(h, kind="score") for h in stand_ins]
    order = {text: position for position, text in enumerate(draft.table.body.columns)}
    return sorted([*titled, *loose], key=lambda heading: order[heading.text])
