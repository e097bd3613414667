"""Where to draw each rater, and which teams to draw."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import minimum_spanning_tree, shortest_path
from scipy.spatial.distance import cdist

from raterboard.core.arrays import Floats, Ints, count_by
from raterboard.models.linkage.teams import Teams

_ARRANGED_UP_TO = 400  # raters in a group; a larger one is a disc, the best linked in the middle
_RING_UP_TO = 64  # raters in a group in which most share essays with most others
_ROUNDS = 80
_GOLDEN_ANGLE = np.pi * (3 - 5**0.5)


def positions(teams: Teams, shown: Ints) -> Floats:
    """An (x, y) for each rater: linked groups in rows, largest first, then the other `shown`."""
    graph = _graph(teams, np.ones(len(teams)))
    sizes = count_by(teams.group)
    groups = [np.flatnonzero(teams.group == group) for group in np.flatnonzero(sizes > 1)]
    row_width = max(1.9 * float(np.sqrt(len(shown))) * 1.5, 2 * sizes[0] ** 0.5)
    xy = np.zeros((teams.raters, 2))
    left = top = bottom = 0.0
    for members in groups:
        radius = len(members) ** 0.5 * 0.55
        is_dense = len(members) > 4 and teams.partners[members].mean() > 0.7 * (len(members) - 1)
        if is_dense and len(members) <= _RING_UP_TO:  # no arrangement would be any clearer
            turn = 2 * np.pi * np.arange(len(members)) / len(members)
            shape = np.column_stack([np.sin(turn), -np.cos(turn)])
        elif len(members) <= _ARRANGED_UP_TO and not is_dense:
            shape = _by_distance(graph[members][:, members])
        else:
            shape = _disc(len(members))[np.argsort(np.argsort(-teams.partners[members]))]
        shape = (shape - shape.min(axis=0)) * 2 * radius / np.ptp(shape, axis=0).max()
        if left and left + 2 * radius > row_width:
            left, top = 0.0, bottom
        xy[members] = shape + np.array([left, top])
        left, bottom = left + 2.4 * radius + 1, max(bottom, top + shape[:, 1].max() + 1)

    alone = shown[~teams.linked[shown]]
    per_row = max(int(xy[:, 0].max() / 0.8), int(2 * len(alone) ** 0.5)) + 1
    row, place = np.divmod(np.arange(len(alone)), per_row)
    xy[alone] = np.column_stack([0.8 * place, bottom + 0.8 * row])
    return xy * [1, -1]


def teams_to_draw(teams: Teams, most: int) -> Ints:
    """The largest teams, and always enough to hold each linked group together."""
    if len(teams) <= most:
        return np.arange(len(teams))
    largest_first = np.argsort(-teams.essays, kind="stable")
    tree = minimum_spanning_tree(_graph(teams, np.argsort(largest_first) + 1.0))
    return np.union1d(largest_first[tree.data.astype(np.int64) - 1], largest_first[: most // 2])


def _graph(teams: Teams, values: ArrayLike) -> csr_array:
    return coo_array(
        (np.asarray(values), (teams.first, teams.second)), shape=(teams.raters,) * 2
    ).tocsr()


def _by_distance(graph: csr_array) -> Floats:
    """Points as far apart as their raters are in the graph, by stress majorisation."""
    distance = shortest_path(graph, directed=False, unweighted=True)
    size = len(distance)
    centring = np.eye(size) - 1 / size
    values, vectors = np.linalg.eigh(-centring @ distance**2 @ centring / 2)
    # The nudge parts raters who have the same partners.
    xy = vectors[:, :-3:-1] * np.sqrt(np.abs(values[:-3:-1])) + 0.05 * _disc(size)
    for _ in range(_ROUNDS):
        pull = distance / np.maximum(cdist(xy, xy), 1e-9)
        xy = (pull.sum(axis=1, keepdims=True) * xy - pull @ xy) / size
    xy -= xy.mean(axis=0)
    return np.asarray(xy @ np.linalg.svd(xy, full_matrices=False)[2].T)  # longest way across


def _disc(size: int) -> Floats:
    turn = np.arange(size) * _GOLDEN_ANGLE
    radius = np.sqrt((np.arange(size) + 0.5) / size)
    return np.column_stack([radius * np.cos(turn), radius * np.sin(turn)])
