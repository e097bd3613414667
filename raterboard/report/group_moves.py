"""How the policy moves each group of examinees, with no group so small that it names anyone."""

import numpy as np
import pandas as pd

from raterboard.core.arrays import Ints, count_by
from raterboard.grading.cuts import NO_GRADE
from raterboard.grading.final import Final
from raterboard.raters.evenness.grouping import NO_GROUP, Grouping
from raterboard.raters.thresholds import LEAST_GROUP

NONE_GIVEN, ALL_OTHERS = "(none given)", "(all others)"


def moves_by(final: Final, group: Ints, size: int) -> pd.DataFrame:
    """For each code: the examinees who are awarded a grade, and those who go up and down."""
    kinds = {"examinees": final.grade != NO_GRADE, "up": final.rise > 0, "down": final.rise < 0}
    if final.counts.newly_graded:
        kinds["newly_graded"] = final.newly_graded
    return pd.DataFrame({kind: count_by(group[rows], size) for kind, rows in kinds.items()})


def moves_of(final: Final, grouping: Grouping) -> pd.DataFrame:
    """A row for each group that may be shown, and a last for everyone else."""
    row, labels = _rows(final, grouping)
    table = moves_by(final, row, len(labels))
    table.insert(0, "examinee_group", labels)
    table = table[table["examinees"] >= LEAST_GROUP]
    net = table["up"] - table["down"]
    return table.assign(net=net, net_percent=100 * net / table["examinees"])


def shares_of(final: Final, grouping: Grouping) -> pd.DataFrame:
    """The percent of each of those groups that holds each grade, as marked and as awarded."""
    row, labels = _rows(final, grouping)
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


def _rows(final: Final, grouping: Grouping) -> tuple[Ints, list[str]]:
    """Each examinee's row, and the rows' labels."""
    graded = final.grade != NO_GRADE
    shown = np.flatnonzero(grouping.shown(graded))
    row_of = np.full(len(grouping.names) + 1, len(shown))
    row_of[shown] = np.arange(len(shown))
    row = row_of[grouping.group]
    hides_a_group = np.any(graded & (row == len(shown)) & (grouping.group != NO_GROUP))
    return row, [*(grouping.names[n] for n in shown), ALL_OTHERS if hides_a_group else NONE_GIVEN]
