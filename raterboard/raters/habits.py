"""Each rater's leniency, drift, inconsistency and spread, against others on the same essays."""

from dataclasses import dataclass

import numpy as np

from raterboard.core.arrays import Floats, Mask, sum_by
from raterboard.raters import thresholds
from raterboard.raters.habit_model import OWN_EFFECTS_FROM, HabitModel
from raterboard.raters.shared_marks import SharedMarks
from raterboard.raters.typical import LEAST_RATERS, Measure

MOST_RATERS = 6_000  # with effects of their own; time grows with the cube of their number


@dataclass(frozen=True, eq=False)
class Habits:
    """By rater, and NaN where the marks cannot tell."""

    leniency: Measure  # points above the typical rater
    drift: Measure  # points gained on the typical rater, from the first day to the last
    inconsistency: Measure  # standard deviation, in points
    spread: Measure  # standard deviation of the marks, over the typical rater's
    slope: Floats  # points given for a point of true score, over the typical rater's
    usual_inconsistency: Floats

    def where(self, keep: Mask, other: "Habits") -> "Habits":
        return Habits(
            self.leniency.where(keep, other.leniency),
            self.drift.where(keep, other.drift),
            self.inconsistency.where(keep, other.inconsistency),
            self.spread.where(keep, other.spread),
            np.where(keep, self.slope, other.slope),
            np.where(keep, self.usual_inconsistency, other.usual_inconsistency),
        )


def too_many_raters(marks: SharedMarks) -> bool:
    return bool(np.sum(marks.count[:-1] >= OWN_EFFECTS_FROM) > MOST_RATERS)


def measure_habits(marks: SharedMarks, mark_sd: float) -> Habits:
    """`mark_sd` is the standard deviation of the item's marks, in points."""
    enough = np.append(marks.count[:-1] >= thresholds.LEAST_ESSAYS, False)
    judged = enough & (sum_by(marks.group, enough)[marks.group] >= LEAST_RATERS)
    if not judged.any() or mark_sd == 0 or too_many_raters(marks):
        nothing = np.full(marks.standard, np.nan)
        unknown = Measure(nothing, nothing, nothing, nothing)
        return Habits(unknown, unknown, unknown, unknown, nothing, nothing)
    in_unjudged_group = sum_by(marks.group, judged)[marks.group] == 0
    model = HabitModel(marks.without(in_unjudged_group[:-1]), mark_sd)
    column = np.full(marks.standard + 1, -1)  # each rater's place in the model's arrays
    column[model.marks.rater] = model.rater
    column = np.where(judged, column, -1)[:-1]
    spread, slope, explained = model.spread()
    return Habits(
        model.leniency().take(column),
        model.drift[0].take(column),
        model.inconsistency(explained).take(column),
        spread.take(column),
        np.append(slope, np.nan)[column],
        np.append(np.sqrt(model.usual_variance[0]), np.nan)[column],
    )
