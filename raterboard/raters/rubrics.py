"""Criteria that one rater scores in one reading, and the raters who score them too much alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from raterboard.core.arrays import Floats, Ints, Mask, count_by, distinct, mean_by, ratio, renumber
from raterboard.core.item import Item
from raterboard.core.sitting import Sitting, raters_of
from raterboard.models.joint.bundles import read_together
from raterboard.models.numerics.dense import threads_for
from raterboard.raters import thresholds
from raterboard.raters.habits import measure_habits
from raterboard.raters.profiles import Profiles
from raterboard.raters.shared_marks import SEED, SharedMarks
from raterboard.raters.typical import Measure

LEAST_CRITERIA = 3


@dataclass(frozen=True, eq=False)
class Readings:
    """A row of `scores` for each examinee and rater, in that order, with a column a criterion."""

    examinee: Ints
    rater: Ints
    scores: Floats  # as shares of each criterion's scale; NaN for none

    @classmethod
    def of(cls, items: Sequence[Item], marks: Sequence[tuple[Ints, Ints, Floats]]) -> "Readings":
        """`marks` has each item's examinees, raters and scores. `rater` indexes `raters_of`."""
        names = raters_of(items)
        keys = [
            examinee * len(names) + np.searchsorted(names, item.raters)[rater]
            for item, (examinee, rater, _) in zip(items, marks, strict=True)
        ]
        found, row = distinct(np.concatenate(keys))
        rows = np.split(row, np.cumsum([len(each) for each in keys])[:-1])
        columns = [
            mean_by(own, ratio(score - item.low, item.high - item.low), len(found))
            for item, own, (_, _, score) in zip(items, rows, marks, strict=True)
        ]
        return cls(*np.divmod(found, len(names)), np.column_stack(columns))

    def only(self, rows: Mask) -> "Readings":
        return Readings(self.examinee[rows], self.rater[rows], self.scores[rows])


@dataclass(frozen=True, eq=False)
class Rubric:
    """The arrays are by rater, and NaN where the marks cannot tell."""

    items: tuple[Item, ...]
    raters: list[str]
    scripts: Ints  # that another rater also marked
    contrast: Measure  # how far apart a script's criteria are scored, over the typical rater's
    halo: Mask


def find_rubrics(sitting: Sitting, profiles: Mapping[str, Profiles]) -> list[Rubric]:
    """Each set of three or more items that are marked in one reading, tested for halo."""
    if len(sitting.items) < LEAST_CRITERIA:
        return []
    sets = [
        [profiles[sitting.items[n].name] for n in members]
        for members in read_together(sitting, sitting.items)
        if len(members) >= LEAST_CRITERIA
    ]
    with threads_for(sitting.most_raters):
        return [_tested(criteria, len(sets)) for criteria in sets]


def _tested(criteria: Sequence[Profiles], rubrics: int) -> Rubric:
    """The test that docs/raters.md describes under "Halo"."""
    items = tuple(each.item for each in criteria)
    raters = raters_of(items)
    readings = _shared_readings(criteria)
    scripts = count_by(readings.rater, len(raters))
    if not len(readings.rater):
        unknown = Measure(*np.full((4, len(raters)), np.nan))
        return Rubric(items, raters, scripts, unknown, np.zeros(len(raters), dtype=bool))

    shape = _shapes(readings)
    apart = np.sqrt(np.nanmean(shape**2, axis=1))
    gap = measure_habits(_as_marks(readings, apart, len(raters)), float(apart.std())).leniency
    usual = mean_by(readings.rater, apart, len(raters)) - gap.value
    value, low, high = (
        np.maximum(1 + ratio(end, usual), 0) for end in (gap.value, gap.low, gap.high)
    )
    tested = rubrics * max(int(np.isfinite(value).sum()), 1)
    halo = (value <= thresholds.HALO) & (gap.p < thresholds.FALSE_ALARM / tested)
    if halo.any():
        # A rater who huddles every mark is narrow, and one who makes few errors is accurate.
        level = np.nanmean(readings.scores, axis=1)
        spread = measure_habits(_as_marks(readings, level, len(raters)), float(level.std())).spread
        halo &= value <= thresholds.HALO * np.fmin(spread.value, 1)
        halo &= ~(_following(readings, shape, len(raters), np.isfinite(value)) > thresholds.HALO)
    return Rubric(items, raters, scripts, Measure(value, low, high, gap.p), halo)


def _shared_readings(criteria: Sequence[Profiles]) -> Readings:
    """Of scripts that two raters scored on most of the criteria."""
    marks = []
    for each in criteria:
        shared, rows = each.marks, each.marks.examinee != SEED
        marks.append((shared.examinee[rows], shared.rater[rows], shared.score[rows]))
    readings = Readings.of([each.item for each in criteria], marks)
    scored = np.isfinite(readings.scores).sum(axis=1)
    readings = readings.only(scored >= max(LEAST_CRITERIA, len(criteria) / 2))
    return readings.only(count_by(readings.examinee)[readings.examinee] > 1)


def _shapes(readings: Readings) -> Floats:
    """Each score, less its rater's mean on that criterion and then less its reading's mean."""
    scores, rater = readings.scores, readings.rater
    centred = scores - _column_means(rater, scores)[rater]
    n = count_by(rater)[rater, None]
    centred *= np.sqrt(n / np.maximum(n - 1, 1))  # or a rater with few scripts would seem flat
    return np.asarray(centred - np.nanmean(centred, axis=1, keepdims=True))


def _following(readings: Readings, shape: Floats, raters: int, judged: Mask) -> Floats:
    """How far a rater sees the strong and weak criteria that others see, over the median's."""
    script, shape = renumber(readings.examinee), np.nan_to_num(shape)
    k = count_by(script)[script, None]
    others = (k * _column_means(script, shape)[script] - shape) / (k - 1)
    covariance = mean_by(readings.rater, (shape * others).mean(axis=1), raters)
    return ratio(covariance, np.median(covariance[judged]))


def _column_means(group: Ints, values: Floats) -> Floats:
    known, size = np.isfinite(values), int(group.max()) + 1
    pairs = zip(values.T, known.T, strict=True)
    return np.column_stack([mean_by(group[rows], column[rows], size) for column, rows in pairs])


def _as_marks(readings: Readings, values: Floats, raters: int) -> SharedMarks:
    """One figure for each reading, to be compared between raters as a mark would be."""
    return SharedMarks(
        standard=raters,
        essay=renumber(readings.examinee),
        examinee=readings.examinee,
        rater=readings.rater,
        score=values,
        position=np.zeros(len(values), dtype=np.int64),
        day=np.full(len(values), np.nan),
    )
