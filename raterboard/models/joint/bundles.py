"""Criteria that one rater scores in one reading, taken together as one item."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from raterboard.core.arrays import renumber
from raterboard.core.item import Item, Role
from raterboard.core.sitting import Sitting

TOGETHER = 0.8  # the share of two items' readings that they must have in common


def read_together(sitting: Sitting, items: Sequence[Item]) -> list[list[int]]:
    """The items' positions, in groups that one rater scores in one reading, or each alone."""
    if len(items) < 2:
        return [[n] for n in range(len(items))]
    readings = [sitting.readings(item)[item.role != Role.REMARK] for item in items]
    column = np.repeat(np.arange(len(items)), list(map(len, readings)))
    reading = renumber(np.concatenate(readings))
    shape = int(reading.max(initial=0)) + 1, len(items)
    rated = csr_array((np.ones(len(column)), (reading, column)), shape=shape)
    shared = (rated.T @ rated).toarray()
    close = shared >= TOGETHER * np.maximum.outer(shared.diagonal(), shared.diagonal())
    bundle = connected_components((close & (shared > 0)).astype(float), directed=False)[1]
    return [np.flatnonzero(bundle == label).tolist() for label in np.unique(bundle)]


def totals(sitting: Sitting, items: Sequence[Item]) -> dict[tuple[str, ...], Item]:
    """For each bundle of items, an item whose scores are each reading's total.

    A leniency too slight to see on any one criterion can add up over a dozen.
    """
    found = {}
    for members in read_together(sitting, items):
        if len(members) < 2:
            continue
        criteria = [items[n].only(items[n].role != Role.REMARK) for n in members]
        first = criteria[0]
        total, doubt, readings = np.zeros(len(first.score)), first.doubt, sitting.readings(first)
        for item in criteria:
            own = pd.DataFrame({"score": item.score, "doubt": item.doubt})
            by_reading = own.groupby(sitting.readings(item))
            beside = by_reading.agg({"score": "mean", "doubt": "max"}).reindex(readings)
            total += beside["score"].to_numpy() / (item.high - item.low)
            doubt = np.maximum(doubt, beside["doubt"].fillna(0).to_numpy(np.int8))
        names = tuple(item.name for item in criteria)
        whole = replace(
            first,
            name=" + ".join(names),
            score=total,
            doubt=doubt,
            seeds=first.seeds.only(slice(0)),
        )
        found[names] = whole.only(~np.isnan(total))
    return found
