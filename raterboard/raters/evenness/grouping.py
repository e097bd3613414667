"""Examinees sorted into groups by one column, and which groups are large enough to show."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from raterboard.core.arrays import Ints, Mask, count_by
from raterboard.core.sitting import Sitting
from raterboard.intake.values import read_names
from raterboard.raters.thresholds import LEAST_GROUP

NO_GROUP = -1
_MOSTLY_DIFFERENT = "has a different value for nearly everyone"


@dataclass(frozen=True, eq=False)
class Grouping:
    """`group` has an entry for each examinee, which indexes `names` or is NO_GROUP."""

    column: str
    names: tuple[str, ...]
    group: Ints
    why_unusable: str | None = None  # a clause that follows the column's name

    def sizes(self, among: Mask) -> Ints:
        return count_by(self.group[among & (self.group != NO_GROUP)], len(self.names))

    def shown(self, among: Mask) -> Mask:
        """The groups that a table of these examinees may show.

        Whoever is left over can be worked out from the total, so they must be many enough too.
        """
        sizes = self.sizes(among)
        shown = sizes >= LEAST_GROUP
        if shown.any() and 0 < among.sum() - sizes[shown].sum() < LEAST_GROUP:
            shown[np.flatnonzero(shown)[sizes[shown].argmin()]] = False
        return shown

    def for_testing(self, among: Mask) -> Ints:
        """The groups, but with all the small ones under one further code, which is never shown.

        If they are too few even together, they are left out. Empty cells are left out too, unless
        there is nobody else to compare with, as in a column that says "yes" or nothing.
        """
        sizes, rest = self.sizes(among), len(self.names)
        is_large = sizes >= LEAST_GROUP
        small = rest if sizes[~is_large].sum() >= LEAST_GROUP else NO_GROUP
        is_alone = is_large.sum() == 1 and small == NO_GROUP
        has_enough_empty = np.sum(among & (self.group == NO_GROUP)) >= LEAST_GROUP
        empty = rest if is_alone and has_enough_empty else NO_GROUP
        return np.append(np.where(is_large, np.arange(rest), small), empty)[self.group]


def by_centre(sitting: Sitting, column: str = "") -> Grouping:
    assert sitting.centre is not None
    return Grouping(column, sitting.centres[1:], sitting.centre - 1)


def by_detail(cells: pd.Series, column: str) -> Grouping:
    """Values that differ only in case or spacing are one group."""
    if cells.count() >= LEAST_GROUP and cells.nunique() > cells.count() / 2:
        return Grouping(column, (), np.full(len(cells), NO_GROUP), _MOSTLY_DIFFERENT)
    values = read_names(cells.fillna(""))[0]
    values = values.set_categories([name for name in values.categories if name])
    return Grouping(column, tuple(values.categories), values.codes.astype(np.int64))
