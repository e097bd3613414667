"""How the policy moves each group of examinees, with no group so small that it names anyone."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from raterboard.analysis import Analysis
from raterboard.core.arrays import Ints, Mask, count_by
from raterboard.core.caches import once
from raterboard.grading.cuts import NO_GRADE
from raterboard.grading.final import Final
from raterboard.intake.groups import available_columns
from raterboard.raters.evenness.disclosure import shown_together
from raterboard.raters.evenness.grouping import NO_GROUP, Grouping, by_centre
from raterboard.raters.thresholds import LEAST_GROUP

NONE_GIVEN, ALL_OTHERS = "(none given)", "(all others)"


@dataclass(frozen=True, eq=False)
class GroupRows:
    """One column's table: a row for each group that may be shown, and a last for everyone else."""

    row: Ints  # by examinee
    labels: list[str]
    mostly: str | None  # a large group that makes up most of the last row


def centre_column(analysis: Analysis) -> str | None:
    columns = available_columns(analysis.marks)
    return next((title for title, heading in columns.items() if heading is None), None)


@once
def rows_by_column(analysis: Analysis) -> dict[str, GroupRows]:
    """For the columns tested and the centre. They are settled together, as they are read so."""
    groupings = {grouping.column: grouping for grouping in analysis.evenness.usable}
    if centre := centre_column(analysis):
        groupings[centre] = by_centre(analysis.sitting, centre)
    graded = analysis.final.grade != NO_GRADE
    shown = shown_together(list(groupings.values()), graded)
    return {
        column: _rows(grouping, own, graded)
        for (column, grouping), own in zip(groupings.items(), shown, strict=True)
    }


def moves_by(final: Final, group: Ints, size: int) -> pd.DataFrame:
    """For each code: the examinees who are awarded a grade, and those who go up and down."""
    kinds = {"examinees": final.grade != NO_GRADE, "up": final.rise > 0, "down": final.rise < 0}
    if final.counts.newly_graded:
        kinds["newly_graded"] = final.newly_graded
    return pd.DataFrame({kind: count_by(group[rows], size) for kind, rows in kinds.items()})


def moves_of(final: Final, rows: GroupRows) -> pd.DataFrame:
    row, labels = rows.row, rows.labels
    table = moves_by(final, row, len(labels))
    table.insert(0, "examinee_group", labels)
    table = table[table["examinees"] >= LEAST_GROUP]
    net = table["up"] - table["down"]
    return table.assign(net=net, net_percent=100 * net / table["examinees"])


def shares_of(final: Final, rows: GroupRows) -> pd.DataFrame:
    """The percent of each of those groups that holds each grade, as marked and as awarded."""
    row, labels = rows.row, rows.labels
    grades, graded = final.grader.labels, final.grade != NO_GRADE
    sizes = np.repeat(count_by(row[graded], len(labels)), len(grades))
    table = pd.DataFrame(
        {"examinee_group": np.repeat(labels, len(grades)), "grade": np.tile(grades, len(labels))}
    )
    for name, grade in (("marked_percent", final.marked), ("awarded_percent", final.grade)):
        has = graded & (grade != NO_GRADE)
        holding = count_by(row[has] * len(grades) + grade[has], len(table))
        table[name] = 100 * holding / np.maximum(sizes, 1)
    best_first = np.arange(len(table)).reshape(len(labels), -1)[:, :: -final.grader.exam.sign]
    return table.take(best_first.ravel())[sizes >= LEAST_GROUP].reset_index(drop=True)


def _rows(grouping: Grouping, is_shown: Mask, graded: Mask) -> GroupRows:
    shown = np.flatnonzero(is_shown)
    row_of = np.full(len(grouping.names) + 1, len(shown))
    row_of[shown] = np.arange(len(shown))
    row = row_of[grouping.group]
    in_last = graded & (row == len(shown))
    hides_a_group = np.any(in_last & (grouping.group != NO_GROUP))
    labels = [*(grouping.names[n] for n in shown), ALL_OTHERS if hides_a_group else NONE_GIVEN]
    hidden = grouping.sizes(in_last)
    most = np.flatnonzero((hidden >= LEAST_GROUP) & (2 * hidden > in_last.sum()))
    return GroupRows(row, labels, grouping.names[most[0]] if len(most) else None)
