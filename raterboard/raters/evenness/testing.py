"""The test of every rater on every column that the board names, and what it found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from raterboard.core.arrays import Ints, Mask, count_by, distinct
from raterboard.core.caches import cached_property
from raterboard.core.sitting import Sitting, raters_of
from raterboard.intake.groups import Columns
from raterboard.raters import thresholds
from raterboard.raters.evenness.blame import settle_blame
from raterboard.raters.evenness.comparisons import Comparisons, compare_marks
from raterboard.raters.evenness.contrasts import contrasts
from raterboard.raters.evenness.grouping import NO_GROUP, Grouping, by_centre, by_detail
from raterboard.raters.flags import UNEVEN, Judgement
from raterboard.raters.profiles import Profiles
from raterboard.raters.typical import Measure

_COLUMNS = {
    "column": "str", "group": "str", "rater": "str", "n": "int64",
    "difference": "float64", "low": "float64", "high": "float64",
    "flagged": "bool", "stands_out": "bool", "cleared": "bool", "bound": "float64",
}  # fmt: skip
_NO_TWO = f"does not part the examinees into groups of {thresholds.LEAST_GROUP} or more"


@dataclass(frozen=True, eq=False)
class Evenness:
    """`table` has a row for each column, group and rater that could be compared.

    It has the columns of `groups.csv`. A difference that `stands_out` is `flagged` if it is
    surely that rater's own. It is `cleared` if its interval stops short of `bound` points.
    """

    groupings: tuple[Grouping, ...]
    raters: tuple[str, ...]  # those whose marking is in question
    table: pd.DataFrame
    cleared_on: Mapping[str, set[str]]  # by column: the raters cleared on every group they marked

    @property
    def usable(self) -> list[Grouping]:
        return [each for each in self.groupings if not each.why_unusable]

    @cached_property
    def flagged(self) -> list[str]:
        return sorted(set(self.table["rater"][self.table["flagged"]]))

    @cached_property
    def cleared(self) -> set[str]:
        """On every usable column."""
        each = [self.cleared_on[grouping.column] for grouping in self.usable]
        return set.intersection(*each) if each else set()

    def beside(self, found: Profiles) -> Profiles:
        """An item's profiles with this test among their judgements. It pools a rater's items."""
        if not self.usable:
            return found
        names = pd.Index(found.item.raters)
        judgement = Judgement(names.isin(self.flagged), names.isin(list(self.cleared)))
        return replace(found, judgements={**found.judgements, UNEVEN: judgement}, groups=self.table)


NOT_ASKED = Evenness((), (), pd.DataFrame(columns=list(_COLUMNS)).astype(_COLUMNS), {})


def examine(sitting: Sitting, columns: Columns, profiles: Mapping[str, Profiles]) -> Evenness:
    """Tests each rater on each group, allowing for the number of tests over all the columns."""
    marked = np.zeros(len(sitting.examinees), dtype=bool)
    for item in sitting.items:
        marked[item.examinee] = True
    groupings = tuple(_grouping(sitting, *column, marked) for column in columns.items())
    raters = raters_of(sitting.items)
    judged = {item.raters[n] for item in sitting.items for n in np.flatnonzero(item.judged)}
    every = compare_marks(list(profiles.values()), raters)

    trials = []
    for grouping in groupings:
        groups = grouping.for_testing(marked)
        marks = every.only(groups[every.examinee] != NO_GROUP) if every else None
        if marks and len(marks.essay):
            table = contrasts(marks, groups[marks.examinee], len(grouping.names))
            trials.append(_Trial(grouping, groups, marks, table))
    tests = sum(trial.tests for trial in trials)
    tables = [trial.settled(tests, raters) for trial in trials]
    table = pd.concat([NOT_ASKED.table, *tables], ignore_index=True)
    cleared = {each.column: set[str]() for each in groupings}
    for trial, own in zip(trials, tables, strict=True):
        cleared[trial.grouping.column] = _cleared(sitting, trial, own)
    return Evenness(groupings, tuple(sorted(judged)), table, cleared)


def _cleared(sitting: Sitting, trial: "_Trial", table: pd.DataFrame) -> set[str]:
    """A rater who marked a group, and could not be compared on it, is not cleared."""
    names = trial.grouping.names
    cleared = set(table["rater"]) - set(table["rater"][~table["cleared"]])
    if not cleared:
        return cleared
    compared = pd.MultiIndex.from_frame(table[["rater", "group"]])
    for item in sitting.items:
        group = trial.groups[item.examinee]
        rows = (group != NO_GROUP) & (group < len(names))
        keys, pair = distinct(item.rater[rows] * len(names) + group[rows])
        rater, group = np.divmod(keys[count_by(pair) >= thresholds.LEAST_OF_GROUP], len(names))
        owed = pd.MultiIndex.from_arrays([_named(item.raters, rater), _named(names, group)])
        cleared -= set(owed[~owed.isin(compared)].get_level_values(0))
    return cleared


def _named(names: Sequence[str], codes: Ints) -> pd.Index:
    return pd.Index(list(names), dtype="str").take(codes)


def _grouping(sitting: Sitting, title: str, heading: str | None, marked: Mask) -> Grouping:
    own = by_detail(sitting.details[heading], title) if heading else by_centre(sitting, title)
    group = own.for_testing(marked)[marked]
    if own.why_unusable or np.count_nonzero(count_by(group[group != NO_GROUP])) > 1:
        return own
    return Grouping(title, (), np.full(len(marked), NO_GROUP), _NO_TWO)


@dataclass(frozen=True, eq=False)
class _Trial:
    """One column's contrasts, before anyone is flagged."""

    grouping: Grouping
    groups: Ints
    marks: Comparisons
    table: pd.DataFrame

    @property
    def tests(self) -> int:
        """A rater's two groups are one test, if each is all the rest to the other."""
        if np.count_nonzero(count_by(self.groups[self.marks.examinee])) == 2:
            return self.table["rater"].nunique()
        return len(self.table)

    def settled(self, tests: int, raters: Sequence[str]) -> pd.DataFrame:
        names = self.grouping.names
        table = settle_blame(self.marks, self.groups, len(names), self.table, tests)
        table = table.sort_values(["group", "rater"])
        value, se, df, unit = (table[name].to_numpy() for name in ("value", "se", "df", "unit"))
        points, bound = Measure.of(value * unit, se * unit, df), thresholds.EVEN * unit
        table = table.assign(
            column=self.grouping.column,
            group=_named(names, table["group"].to_numpy()),
            rater=_named(raters, table["rater"].to_numpy()),
            difference=points.value,
            low=points.low,
            high=points.high,
            cleared=(points.low > -bound) & (points.high < bound) & ~table["stands_out"],
            bound=bound,
        )
        return table[list(_COLUMNS)].astype(_COLUMNS)
