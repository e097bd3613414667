"""Which groups several tables may show, so that no subtraction leaves a handful of examinees.

Two tables of the same examinees make a graph: a node for each row, and between two rows a link
as heavy as the examinees that they share. If a light cut parts the graph, then some rows of one
table less some rows of the other are just the examinees on that cut.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, connected_components, maximum_flow

from raterboard.core.arrays import Ints, Mask, count_by, sum_by
from raterboard.raters.evenness.grouping import Grouping
from raterboard.raters.thresholds import LEAST_GROUP


def shown_together(groupings: Sequence[Grouping], among: Mask) -> list[Mask]:
    """For each grouping, the groups that keep a row. The others share its last row."""
    shown = [grouping.shown(among) for grouping in groupings]
    groups = [grouping.group[among] for grouping in groupings]
    pairs = list(combinations(range(len(groupings)), 2))
    while any(_hide_more(groups[a], groups[b], shown[a], shown[b]) for a, b in pairs):
        pass
    return shown


def _hide_more(first: Ints, second: Ints, first_shown: Mask, second_shown: Mask) -> bool:
    """Clears entries of the two masks until the two tables are safe, and says if it had to."""
    rests = len(first_shown), len(first_shown) + len(second_shown) + 1  # the last rows' nodes
    nodes = np.arange(rests[1] + 1)
    own_rest = np.where(nodes <= rests[0], *rests)
    ends = nodes[: rests[0] + 1][first], nodes[rests[0] + 1 :][second]
    cells = csr_array((np.ones(len(first), dtype=np.int32), ends), shape=(len(nodes), len(nodes)))
    is_shown = np.concatenate([first_shown, [False], second_shown, [False]])
    at_first = is_shown.sum()
    while True:
        links = _merged(cells + cells.T, np.where(is_shown, nodes, own_rest))
        if not (sides := _light_cuts(links)):
            break
        sizes, component = links.sum(axis=1), connected_components(links)[1]
        for side in sides:
            # Such a row, once it joins its table's last, lies across the cut.
            rows = np.flatnonzero(
                is_shown & (side != side[own_rest]) & (component == component[side.argmax()])
            )
            is_new_rest = sizes[own_rest[rows]] == 0
            is_shown[rows[np.lexsort((sizes[rows], is_new_rest))[:1]]] = False
    first_shown[:], second_shown[:] = is_shown[: rests[0]], is_shown[rests[0] + 1 : -1]
    return bool(is_shown.sum() < at_first)


def _merged(links: csr_array, into: Ints) -> csr_array:
    """The links once each node has become that of `into`, less those of a node to itself."""
    each = links.tocoo()
    start, end = into[each.row].astype(np.int32), into[each.col].astype(np.int32)
    apart = start != end
    return csr_array((each.data[apart], (start[apart], end[apart])), shape=links.shape)


def _light_cuts(links: csr_array) -> list[Mask]:
    """One side of each of some cuts that weigh 1 to 9 examinees. Empty only if there is none."""
    block: Ints = np.arange(links.shape[0])
    between = links
    while (heavy := between >= LEAST_GROUP).nnz:  # no light cut can run through these
        block = connected_components(heavy.astype(np.int32))[1].astype(np.int64)[block]
        between = _merged(links, block)
    weight = between.sum(axis=1)
    is_light = (weight > 0) & (weight < LEAST_GROUP)
    if is_light.sum() > 1:  # the largest may be only the far side of another's cut
        is_light[np.argmax(sum_by(block, links.sum(axis=1), len(block)) * is_light)] = False
    if is_light.any():
        return [block == each for each in np.flatnonzero(is_light)]
    component = connected_components(between)[1].astype(np.int64)
    for sink in np.flatnonzero(count_by(component)[component] > 1).tolist():
        source = int(np.argmax(component == component[sink]))
        if source == sink:
            continue
        most = maximum_flow(between, source, sink)
        if most.flow_value < LEAST_GROUP:
            unused = (between - most.flow > 0).astype(np.int32)
            return [np.isin(block, breadth_first_order(unused, source)[0])]
    return []
