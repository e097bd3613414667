"""The ratings that the Rasch model uses, coded as its facets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from raterboard.core.arrays import Floats, Ints, Mask, renumber
from raterboard.core.item import Doubt, Item
from raterboard.core.sitting import Sitting, raters_of
from raterboard.core.ticks import ON_STEP, TICKS, mark_step, ticks
from raterboard.models.rasch.model import Facets
from raterboard.models.support import Unsupported, is_adjustable

RATING_SCALE, PARTIAL_CREDIT = "rating-scale", "partial-credit"
MOST_RATERS = 3_000
MOST_CATEGORIES = 201  # on one scale
MOST_THRESHOLDS = 2_000
LEAST_RATINGS = 20


@dataclass(frozen=True, eq=False)
class Coding:
    """The form of the model, and the points in one of its steps on each item that it covers."""

    form: str
    steps: Mapping[str, float]


@dataclass(frozen=True, eq=False)
class RaschRatings:
    """The ratings as the model's facets, with the way back to items, raters and points."""

    facets: Facets
    coding: Coding
    items: pd.Index
    raters: pd.Index
    extreme: tuple[str, ...]  # raters left out for giving only the top mark, or only the bottom
    item: Ints  # for each rating
    row: Ints  # its place among its item's ratings
    carried: Mask  # its rater's leniency is in the essay's score
    lowest: Floats  # for each item, the score that counts as 0 steps
    step: Floats  # for each item, in points


def coding_of(sitting: Sitting) -> Coding:
    """The stated form, or else rating-scale if every item has the same scale and step."""
    items = [item for item in sitting.items if is_adjustable(item)]
    scales: dict[tuple[float, float], list[Item]] = {}
    for item in items:
        scales.setdefault((item.low, item.high), []).append(item)
    if sitting.rasch_form == RATING_SCALE and len(scales) > 1:
        raise Unsupported("the rating-scale form needs every item to have the same scale")
    alike = len({(item.low, item.high, _mark_step([item])) for item in items}) == 1
    steps = {scale: _mark_step(sharing) for scale, sharing in scales.items()}
    return Coding(
        sitting.rasch_form or (RATING_SCALE if alike else PARTIAL_CREDIT),
        {item.name: steps[item.low, item.high] for item in items},
    )


def ratings_of(sitting: Sitting, coding: Coding) -> RaschRatings:
    """Raises `Unsupported` if they are too few, or too varied, for the model."""
    items = [item for item in sitting.items if item.name in coding.steps]
    if not items:
        raise Unsupported("no item can be adjusted")
    names = pd.Index(raters_of(items))
    table = pd.concat(
        [_usable(item, names).assign(item=i) for i, item in enumerate(items)], ignore_index=True
    )
    table["scale"] = table["item"] if coding.form == PARTIAL_CREDIT else 0
    table, extreme = _without_extremes(table.sort_values("examinee", kind="stable"))
    if len(table) < LEAST_RATINGS:
        raise Unsupported("there are too few ratings for the Rasch model")

    kept_items, first, item = np.unique(table["item"], return_index=True, return_inverse=True)
    kept_raters, rater = np.unique(table["rater"], return_inverse=True)
    if len(kept_raters) > MOST_RATERS:
        raise Unsupported(f"there are more than {MOST_RATERS:,} raters")
    cells, cell = np.unique(item * len(kept_raters) + rater, return_inverse=True)
    scale, scores = renumber(table["scale"].to_numpy()), table.groupby("scale")["score"]
    category = scores.rank(method="dense").to_numpy(np.int64) - 1
    shape = scale.max() + 1, category.max() + 1
    if shape[1] > MOST_CATEGORIES or shape[0] * shape[1] > MOST_THRESHOLDS:
        raise Unsupported("there are too many different marks for the Rasch model")

    labels = pd.Index([items[i].name for i in kept_items])
    step = np.array([coding.steps[name] for name in labels])
    lowest = scores.transform("min").to_numpy()
    x, used = np.zeros(shape), np.zeros(shape, dtype=bool)
    x[scale, category] = (table["score"].to_numpy() - lowest) / step[item]
    used[scale, category] = True
    cell_item, cell_rater = np.divmod(cells, len(kept_raters))
    examinee = renumber(table["examinee"].to_numpy())
    return RaschRatings(
        facets=Facets(examinee, cell, category, cell_rater, cell_item, scale[first], x, used),
        coding=coding,
        items=labels,
        raters=names.take(kept_raters),
        extreme=tuple(names.take(sorted(extreme))),
        item=item,
        row=table["row"].to_numpy(),
        carried=table["carried"].to_numpy(),
        lowest=lowest[first],
        step=step,
    )


def _mark_step(items: Sequence[Item]) -> float:
    """The greatest step on which 99% of the ratings lie, so a stray half mark rescales nothing."""
    scores = np.concatenate([item.score[item.sampled] for item in items])
    values, counts = np.unique(scores, return_counts=True)
    # Steps are counted from the commonest mark, since the scale's origin means nothing here.
    step = mark_step(ticks(scores - values[counts.argmax()])) / TICKS
    # Marks such as thirds lie on no decimal step, and would get a tiny one.
    low, high = np.quantile(scores, [(1 - ON_STEP) / 2, (1 + ON_STEP) / 2], method="nearest")
    return float(max(step, (high - low) / (MOST_CATEGORIES - 1)))


def _usable(item: Item, names: pd.Index) -> pd.DataFrame:
    rows = np.flatnonzero(item.usable(Doubt.COPIED) & ~item.pooled[item.rater] & ~item.blank)
    return pd.DataFrame(
        {
            "examinee": item.examinee[rows],
            "rater": names.get_indexer(pd.Index(item.raters))[item.rater[rows]],
            "score": item.score[rows],
            "carried": item.first_carried[rows],
            "row": rows,
        }
    )


def _without_extremes(table: pd.DataFrame) -> tuple[pd.DataFrame, set[int]]:
    """Drops raters whose severity is infinite, and items left with nothing to compare."""
    extreme: set[int] = set()
    while True:
        varied = table.groupby("item")[["score", "rater"]].nunique().min(axis=1) > 1
        table = table[table["item"].isin(varied.index[varied])]
        ends = table.groupby("scale")["score"]
        at_end = {end: table["score"] == ends.transform(end) for end in ("min", "max")}
        always = pd.DataFrame(at_end).groupby(table["rater"].to_numpy()).all().any(axis=1)
        if not always.any():
            return table, extreme
        extreme.update(always.index[always])
        table = table[~table["rater"].isin(extreme)]
