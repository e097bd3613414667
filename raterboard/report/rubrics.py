"""A rubric's tables and sentences: how its criteria correlate, halo, and its scale's points."""

from dataclasses import replace

import numpy as np
import pandas as pd

from raterboard.analysis import Fit
from raterboard.core.arrays import count_by
from raterboard.core.caches import once
from raterboard.core.item import Item
from raterboard.core.wording import counted, listed, named, number, quoted
from raterboard.raters.habits import MOST_RATERS
from raterboard.raters.rubrics import Readings, Rubric, find_rubrics
from raterboard.raters.thresholds import LEAST_ESSAYS

_MOST_POINTS, _BANDS = 13, 10
_RARE = 1.0  # percent of a criterion's marks


@once
def rubrics(fit: Fit) -> list[Rubric]:
    place = fit.sitting.listed_items.index
    return [
        replace(each, items=tuple(sorted(each.items, key=lambda item: place(item.name))))
        for each in find_rubrics(fit.sitting, fit.profiles())
    ]


def with_halo(fit: Fit) -> set[str]:
    return {each.raters[n] for each in rubrics(fit) for n in np.flatnonzero(each.halo).tolist()}


def title(rubric: Rubric) -> str:
    return listed((item.name for item in rubric.items), 3)


@once
def correlations(rubric: Rubric) -> pd.DataFrame:
    """Between the scores that one rater gave one script. NaN for a criterion that never varies."""
    marks = []
    for item in rubric.items:
        rows = item.sampled & ~item.blank
        marks.append((item.examinee[rows], item.rater[rows], item.score[rows]))
    scores = Readings.of(rubric.items, marks).scores
    names = [item.name for item in rubric.items]
    return pd.DataFrame(scores, columns=names).corr(min_periods=LEAST_ESSAYS)


def correlation_sentence(rubric: Rubric) -> str:
    matrix = correlations(rubric)
    first, second = np.triu_indices(len(matrix), 1)
    values = matrix.to_numpy()[first, second]
    if np.isnan(values).all():
        return "Too few marks vary to say how the criteria go together."

    def pair(n: np.intp) -> str:
        names = (quoted(matrix.index[each[n]]) for each in (first, second))
        return f"{listed(names)} ({values[n]:z.2f})"

    return (
        f"The {len(matrix)} criteria correlate {np.nanmean(values):z.2f} on average, where 1 would "
        f"mean that they all say the same. The closest are {pair(np.nanargmax(values))}, and the "
        f"furthest apart {pair(np.nanargmin(values))}."
    )


def closest_criteria(rubric: Rubric) -> pd.DataFrame:
    """Each criterion's closest, where they are too many for a chart of every pair."""
    matrix = correlations(rubric)
    others = matrix.mask(np.eye(len(matrix), dtype=bool)).dropna(how="all")
    table = {"closest_criterion": others.idxmax(axis=1), "correlation": others.max(axis=1).round(2)}
    return pd.DataFrame(table).reset_index(names="item").sort_values("correlation", ascending=False)


def halo_table(rubric: Rubric) -> pd.DataFrame:
    """The raters who could be tested: those with a halo, and then the flattest first."""
    contrast = rubric.contrast
    table = pd.DataFrame(
        {
            "rater": rubric.raters,
            "halo": np.where(rubric.halo, "Yes", "Not shown"),
            "contrast": 100 * contrast.value,
            "contrast_low": 100 * contrast.low,
            "contrast_high": 100 * contrast.high,
            "shared_scripts": rubric.scripts,
        }
    )
    return table.iloc[np.lexsort((contrast.value, ~rubric.halo))].dropna(subset="contrast")


def halo_sentence(rubric: Rubric) -> str:
    table = halo_table(rubric)
    if table.empty and len(rubric.raters) > MOST_RATERS:
        return f"The raters were not tested for a halo, as there are more than {MOST_RATERS:,}."
    if table.empty:
        return (
            f"These marks cannot show a halo. It takes three linked raters who each share "
            f"{LEAST_ESSAYS} scripts with others."
        )
    tested = f"Of the {counted(len(table), 'rater')} who could be tested"
    if not (count := int(rubric.halo.sum())):
        return f"{tested}, none clearly shows a halo."
    who = f"{named('rater', table['rater'].head(count))} {'shows' if count == 1 else 'show'}"
    return f"{tested}, {who} a halo, scoring a script's criteria far more alike than others do."


@once
def points_used(rubric: Rubric) -> pd.DataFrame:
    """The percent of each criterion's marks (rows) at each point; NaN for one not on its scale.

    Long scales are cut into tenths.
    """
    if all(_steps(item) < _MOST_POINTS for item in rubric.items):
        table = pd.DataFrame({item.name: _by_point(item) for item in rubric.items}).sort_index().T
        if table.shape[1] <= _MOST_POINTS:
            return table.rename(columns=number)
    bands = [f"{n}–{n + 100 // _BANDS}%" for n in range(0, 100, 100 // _BANDS)]
    return pd.DataFrame({item.name: _by_band(item) for item in rubric.items}, bands).T


def points_sentence(rubric: Rubric) -> str:
    rare = points_used(rubric) < _RARE
    if not (count := int(rare.any(axis=1).sum())):
        return "Every part of the scale is in use on every criterion."
    commonest = rare.sum().idxmax()
    return (
        f"On {count} of the {len(rare)} criteria, some part of the scale gets under {_RARE:.0f}% "
        f"of the marks. Most often that is {commonest}, on "
        f"{named('item', rare.index[rare[commonest]], 3)}."
    )


def _steps(item: Item) -> int:
    return round((item.high - item.low) / item.step)


def _by_point(item: Item) -> "pd.Series[float]":
    points = (item.low + item.step * np.arange(_steps(item) + 1)).round(6)
    at = np.rint((item.score[item.sampled] - item.low) / item.step).astype(np.int64)
    return pd.Series(100 * count_by(at, len(points)) / max(len(at), 1), points)


def _by_band(item: Item) -> np.ndarray:
    share = (item.score[item.sampled] - item.low) / ((item.high - item.low) or 1)
    at = np.minimum((share * _BANDS + 1e-9).astype(np.int64), _BANDS - 1)
    return 100 * count_by(at, _BANDS) / max(len(at), 1)
