"""Criteria that one rater scores in one reading, taken together as one item."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from raterboard.core.arrays import renumber
from raterboard.core.sitting import Item, Role, Sitting

TOGETHER = 0.8  # the share of two items' readings that they must have in common


def totals(sitting: Sitting, items: Sequence[Item]) -> dict[tuple[str, ...], Item]:
    """For each bundle of items, an item whose scores are each reading's total.

    A leniency too slight to see on any one criterion can add up over a dozen.
    """
    if len(items) < 2:
        return {}
    items = [item.only(item.role != Role.REMARK) for item in items]
    readings = [sitting.readings(item) for item in items]
    column = np.repeat(np.arange(len(items)), list(map(len, readings)))
    rated = csr_array((np.ones(len(column)), (renumber(np.concatenate(readings)), column)))
    shared = (rated.T @ rated).toarray()
    close = shared >= TOGETHER * np.maximum.outer(shared.diagonal(), shared.diagonal())
    bundle = connected_components(close.astype(float), directed=False)[1]

    found = {}
    for members in (np.flatnonzero(bundle == label).tolist() for label in np.unique(bundle)):
        if len(members) < 2:
            continue
        first = items[members[0]]
        total, doubt = np.zeros(len(first.score)), first.doubt
        for member in members:
            item = items[member]
            own = pd.DataFrame({"score": item.score, "doubt": item.doubt}).groupby(readings[member])
            beside = own.agg({"score": "mean", "doubt": "max"}).reindex(readings[members[0]])
            total += beside["score"].to_numpy() / (item.high - item.low)
            doubt = np.maximum(doubt, beside["doubt"].fillna(0).to_numpy(np.int8))
        names = tuple(items[member].name for member in members)
        whole = replace(
            first,
            name=" + ".join(names),
            score=total,
            doubt=doubt,
            seeds=first.seeds.only(slice(0)),
        )
        found[names] = whole.only(~np.isnan(total))
    return found
