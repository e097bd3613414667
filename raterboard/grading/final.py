"""The one record of what is awarded, which every page and export reads."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from raterboard.core.arrays import Floats, Mask, Rows
from raterboard.core.blocks import coded
from raterboard.core.caches import cached_property
from raterboard.core.decisions import Decisions
from raterboard.core.exam import Policy
from raterboard.grading.cuts import NO_GRADE, Grades
from raterboard.grading.results import Grader, Results

AS_MARKED, ADJUSTED, NOT_LOWERED, OVERRIDDEN = "as marked", "adjusted", "not lowered", "override"
CUTS_RESET, INCOMPLETE = "cuts re-set", "incomplete"


@dataclass(frozen=True)
class Counts:
    """Numbers of examinees. Those `changed` from the grade as marked are the next three."""

    awarded: int
    changed: int
    up: int
    down: int
    newly_graded: int
    overridden: int
    not_lowered: int
    late: int


@dataclass(frozen=True, eq=False)
class Final:
    """Each examinee's grade as `marked`, `by_rule` and as awarded (`grade`), and why."""

    grader: Grader
    policy: Policy
    adjusted: Mapping[str, Floats]  # each item's ratings
    results: Results  # what the sum gives
    composite: Floats
    by_rule: Grades  # the grade before any override
    grade: Grades
    protected: Mask  # by "never lower a grade"
    overridden: Mask
    late: Mask  # graded since the approval

    @property
    def marked(self) -> Grades:
        """The grades with no adjustment and no override."""
        return self.grader.operational.grade

    def marked_composite(self, rows: Rows) -> Floats:
        return self.grader.operational.composites[rows].values

    @cached_property
    def rise(self) -> Grades:
        """The grades by which each one awarded is better than the one as marked, if any was."""
        return self.grader.operational.rise(self.grade)

    @cached_property
    def newly_graded(self) -> Mask:
        """Those with no grade as marked, as when a part is missing, to whom the board gave one."""
        return np.asarray((self.marked == NO_GRADE) & (self.grade != NO_GRADE))

    @cached_property
    def counts(self) -> Counts:
        kinds = {
            "awarded": self.grade != NO_GRADE,
            "changed": self.grade != self.marked,
            "up": self.rise > 0,
            "down": self.rise < 0,
            "newly_graded": self.newly_graded,
            "overridden": self.overridden,
            "not_lowered": self.protected & ~self.overridden,
            "late": self.late,
        }
        return Counts(**{kind: int(np.count_nonzero(who)) for kind, who in kinds.items()})

    @cached_property
    def holding(self) -> dict[str, int]:
        """The number who are awarded each grade."""
        labels = self.grader.labels
        counts = np.bincount(self.grade[self.grade != NO_GRADE], minlength=len(labels))
        return dict(zip(labels, counts.tolist(), strict=True))

    def table(self, rows: Rows = slice(None), with_overrides: bool = True) -> pd.DataFrame:
        """These examinees' ids, grades and composites, and the basis of each grade."""
        composite = self.composite[rows]
        bases = {
            OVERRIDDEN: self.overridden[rows] & with_overrides,
            INCOMPLETE: np.isnan(composite),
            NOT_LOWERED: self.protected[rows],
            ADJUSTED: composite != self.marked_composite(rows),
            CUTS_RESET: self.by_rule[rows] != self.marked[rows],
        }
        basis = np.select(list(bases.values()), range(len(bases)), len(bases))
        grade = self.grade if with_overrides else self.by_rule
        table = {
            "examinee": self.grader.sitting.examinees[rows],
            "grade": coded(self.grader.labels, grade[rows]),
            "composite": composite,
            "basis": coded([*bases, AS_MARKED], basis),
        }
        return pd.DataFrame(table, copy=False)

    def idle_overrides(self, decisions: Decisions) -> list[str]:
        """The examinees whose override names an id or a grade that is gone."""
        named = list(dict.fromkeys(override.examinee for override in decisions.overrides))
        who = self.grader.sitting.positions_of(named) if named else np.empty(0, np.int64)
        return [e for e, n in zip(named, who, strict=True) if n < 0 or not self.overridden[n]]
