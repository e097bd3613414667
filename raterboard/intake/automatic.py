"""A final mark that only stands in for a rater's, which another row or file may give."""

from dataclasses import replace

import numpy as np
import pandas as pd

from raterboard.core.exam import ColumnRule, Exam
from raterboard.core.item import Role
from raterboard.core.wording import counted
from raterboard.intake.joining import unsettled
from raterboard.intake.layout.rules import standing_in
from raterboard.intake.marks import Marks
from raterboard.intake.values import squeezed

_ESSAY = ["examinee", "item", "attempt"]


def stand_in_rules(exam: Exam) -> dict[str, ColumnRule]:
    return {text: rule for text, rule in exam.files.columns.items() if rule.unless}


def settle_stand_ins(marks: Marks, exam: Exam) -> Marks:
    """Without the final marks whose essay is marked under the column that their `unless` names.

    They would otherwise replace that mark. Within one row, `unpivot` has settled this already.
    """
    stand_ins, rows = stand_in_rules(exam), marks.ratings
    if not stand_ins:
        return marks
    rules = {rule.unless: ColumnRule("score") for rule in stand_ins.values()} | stand_ins
    essay = rows.groupby(_ESSAY, observed=True).ngroup()
    is_open = (rows["role"] < Role.SEED) & (rows["role"] != Role.CHECK) & ~marks.are_released(rows)
    is_final = rows["role"] == Role.FINAL
    is_unknown = is_open & rows["heading"].isna()  # an earlier version saved it
    gives_way, unclear = np.zeros((2, len(rows)), dtype=bool)
    for text, rule in stand_ins.items():
        own = is_open & is_final & _are_under(rows, [text])
        ahead = is_open & _are_under(rows, standing_in(text, rules)[1:])
        gives_way |= own & essay.isin(essay[ahead])
        unclear |= own & essay.isin(essay[is_unknown & ~is_final])
        unclear |= ahead & essay.isin(essay[is_unknown & is_final]) & (rule.role == "final")
    cause = "The saved marks of this essay do not say whether they are a rater's or a stand-in."
    remedy = "Start again from the original files, or take `unless` out of the settings."
    marks = marks.failing(marks.places.fault(rows[unclear & ~gives_way], "score", cause, remedy))
    if not gives_way.any():
        return marks
    gone = rows[gives_way]
    text = (
        f"Set aside {counted(len(gone), 'mark')} that only stood in for another, which a "
        f"different row gives ({marks.places.of(gone)})."
    )
    outdone = unsettled(gone, marks.people.head(0)).assign(repeat=False)
    marks = replace(marks, ratings=rows[~gives_way], outdone=(*marks.outdone, outdone))
    counting = rows[essay.isin(essay[gives_way]) & ~gives_way]  # the finding goes when these do
    return marks.finding("stand-ins-set-aside", text, counting)


def _are_under(rows: pd.DataFrame, headings: list[str]) -> pd.Series:
    return rows["heading"].isin(list(map(squeezed, headings)))
