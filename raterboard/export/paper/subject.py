"""What the report is about: the analysis, how far the board has got, and what may be named."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum

import pandas as pd

from raterboard.analysis import Analysis
from raterboard.core.caches import cached_property
from raterboard.core.exam import Policy
from raterboard.core.wording import shortened
from raterboard.export.outline import Outline
from raterboard.export.paper.names import Names
from raterboard.grading.policy import final_grades
from raterboard.grading.results import OPERATIONAL
from raterboard.raters.flags import UNEVEN
from raterboard.report import flags, verdict

_LONGEST_CELL = 400  # characters


class Appendix(Enum):
    """Each with its title."""

    MOVES = "The grades that move"
    SCHEMES = "Each scheme against the grades as marked"
    RATERS = "The raters"
    LINKAGE = "How the raters are linked"
    TEAMS = "How well each team agrees"
    RELIABILITY = "Reliability and the boundaries"
    GROUPS = "Even treatment of groups"
    REMARKS = "What the re-marks changed"
    CHECKS = "Checks on the marks"
    METHOD = "The method and the rules"
    HISTORY = "History and sources"


@dataclass(frozen=True, eq=False)
class Subject:
    analysis: Analysis
    names: Names

    @property
    def adjusts(self) -> bool:
        return self.analysis.exam.policy.scheme != OPERATIONAL

    @property
    def is_decided(self) -> bool:
        """Marks stand unadjusted by default, so that alone is no decision."""
        analysis = self.analysis
        return self.adjusts or bool(analysis.exam.policy.reason or analysis.decisions.approval)

    @property
    def is_advice_current(self) -> bool:
        """Late marks can change the advice from that on which the grades were approved."""
        approval = self.analysis.decisions.approval
        return not approval or approval.verdict[0] == verdict.headline(self.analysis)

    @cached_property
    def proposal(self) -> Analysis | None:
        """The sitting as it would be under the advice, where that is to adjust and no mark is."""
        analysis, scheme = self.analysis, self.analysis.verdict.recommended
        if self.adjusts or scheme == OPERATIONAL or not self.is_advice_current:
            return None
        policy, decisions = Policy(scheme), replace(analysis.decisions, approval=None)
        final = final_grades(analysis.grader, analysis.fit.outcomes, policy, decisions)
        return replace(analysis, exam=replace(analysis.exam, policy=policy), final=final)

    @property
    def in_question(self) -> Analysis:
        """The grades that the board has settled on, or else those that it is advised to."""
        return self.proposal if self.proposal and not self.is_decided else self.analysis

    @cached_property
    def flags(self) -> pd.DataFrame:
        """Other than those for uneven treatment, which the report puts with the groups."""
        table = flags.flag_table(self.analysis)
        return table[table["flag"] != UNEVEN]


def first_rows(
    paper: Outline,
    table: pd.DataFrame,
    most: int,
    caption: str,
    sheet: str,
    titles: Mapping[str, str] | None = None,
) -> None:
    """A list, cut short if it is long, with the workbook's `sheet` that has it whole."""
    shown = table.head(most).copy()
    for name in shown.select_dtypes(exclude="number"):
        shown[name] = shown[name].map(lambda t: shortened(t, _LONGEST_CELL), na_action="ignore")
    paper.caption(caption)
    paper.table(shown, titles)
    if len(table) > most:
        where = f'The workbook has the rest, on its sheet "{sheet}".'
        paper.note(f"These are the first {most} of {len(table):,}. {where}")


def without_sole_item(table: pd.DataFrame, analysis: Analysis) -> pd.DataFrame:
    """A column that would name the only item in every row is left out."""
    return table if len(analysis.sitting.items) > 1 else table.drop(columns="item")
