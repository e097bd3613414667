"""For each rater and group: the gap to other raters on that group, less the gap on the rest."""

import numpy as np
import pandas as pd

from raterboard.core.arrays import (
    Floats,
    Ints,
    count_by,
    distinct,
    first_rows,
    mean_by,
    ratio,
    sum_by,
)
from raterboard.raters.evenness.comparisons import Comparisons
from raterboard.raters.thresholds import LEAST_OF_GROUP

_SLOPE_SD = 0.5  # the prior for a slope that is left in a rater's gaps
_SLOPE_DOUBT = 0.25  # how unsure the raters' error variances leave a slope, over a gap's variance
_PRIOR_SCRIPTS = 10  # of the usual variance, mixed into a rater's or a group's own
_LEAST_VARIANCE = 0.25  # of the gaps, over what their weights expect


def contrasts(marks: Comparisons, group: Ints, rest: int) -> pd.DataFrame:
    """A row for each rater and group that has scripts enough, on both sides of the comparison.

    `group` is by mark, and its code `rest` is only ever compared with. `value`, `se` and `error`,
    that of one mark, are in standard deviations of the marks, and `unit` is that in points.
    """
    codes = rest + 1
    reader, read_group = np.zeros((2, int(marks.reading.max()) + 1), dtype=np.int64)
    reader[marks.reading], read_group[marks.reading] = marks.rater, group
    keys, of_reading = distinct(reader * codes + read_group)
    (rater, own_group), n, scripts = np.divmod(keys, codes), count_by(of_reading), count_by(reader)
    is_tested = (np.minimum(n, scripts[rater] - n) >= LEAST_OF_GROUP) & (own_group != rest)
    table = pd.DataFrame({"rater": rater, "group": own_group, "n": n})
    if not is_tested.any():
        return table.head(0).assign(value=0.0, se=0.0, df=0.0, unit=0.0, error=0.0)

    # A cell is one post's marks of one group. Their groups with few scripts make a single cell.
    pair = of_reading[marks.reading]
    cell_keys, cell = distinct(marks.post * codes + np.where(is_tested[pair], group, rest))
    post, is_own = cell_keys // codes, cell_keys % codes != rest
    one_mark = first_rows(cell, len(post))

    ability = marks.ability(group)
    value, variance, errors = _by_cell(marks, cell, post, ability, marks.gaps(ability))
    weight = np.nan_to_num(is_own / variance)

    def pooled(values: Floats | float) -> Floats:
        """Summed over a rater's items, each by its weight."""
        return sum_by(pair[one_mark], weight * np.nan_to_num(values), len(keys))

    effects = sum_by(marks.rater[one_mark], 1 + 1 / count_by(post)[post], len(scripts))
    scale, df = _rater_scales(marks, errors, reader, effects)
    scale = scale[rater] * _group_scales(errors, group, own_group, n / scripts[rater])
    total = pooled(1.0)
    table = table.assign(
        value=ratio(pooled(value), total),
        se=np.sqrt(ratio(scale, total)),
        df=df[rater],
        unit=ratio(pooled(marks.unit[one_mark]), total),
        error=ratio(pooled(marks.precision[one_mark] ** -0.5), total),
    )
    return table.take(np.flatnonzero(is_tested & (total > 0)))


def _by_cell(
    marks: Comparisons, cell: Ints, post: Ints, ability: Floats, gap: Floats
) -> tuple[Floats, Floats, Floats]:
    """An analysis of covariance for each post, with one slope on ability within its cells.

    Gives each cell's difference from the post's others, its variance, and each mark's scaled error.
    """
    w = marks.weight
    size = sum_by(cell, w)
    beside = np.where(count_by(post)[post] > 1, sum_by(post, size)[post] - size, 0)

    def split(values: Floats) -> tuple[Floats, Floats]:
        total = sum_by(cell, w * values)
        between = total / size - ratio(sum_by(post, total)[post] - total, beside)
        return between, values - (total / size)[cell]

    (abler, x), (higher, y) = split(ability), split(gap)
    squares = sum_by(marks.post, w * x**2) + _SLOPE_SD**-2
    slope = sum_by(marks.post, w * x * y) / squares
    doubt = _SLOPE_DOUBT / 2 / mean_by(marks.post, w)[post]
    variance = 1 / size + ratio(1, beside) + abler**2 * (1 / squares[post] + doubt**2)
    return higher - slope[post] * abler, variance, (y - slope[marks.post] * x) * np.sqrt(w)


def _rater_scales(
    marks: Comparisons, errors: Floats, reader: Ints, effects: Floats
) -> tuple[Floats, Floats]:
    """How much each rater's gaps vary, over what the weights expect, and its degrees of freedom.

    Errors are added up over each reading first, since a script's criteria stray together.
    """
    n = count_by(marks.rater)
    free = np.maximum(ratio(n - effects, n, otherwise=0.0), 0)
    df = free * count_by(reader)
    squares = sum_by(reader, sum_by(marks.reading, errors) ** 2)
    usual = max(squares.sum() / max(free @ n, 1), _LEAST_VARIANCE)
    own = ratio(squares, free * n, otherwise=0.0)
    scale = (df * own + _PRIOR_SCRIPTS * usual) / (df + _PRIOR_SCRIPTS)
    return scale, df + np.minimum(_PRIOR_SCRIPTS, df.sum() - df + 1)


def _group_scales(errors: Floats, group: Ints, own: Ints, share: Floats) -> Floats:
    """Where a small group is harder to mark than the rest, a pooled variance would be too low."""
    squares, n = sum_by(group, errors**2), count_by(group)
    prior = _PRIOR_SCRIPTS * max(float(np.mean(errors**2)), _LEAST_VARIANCE)
    inside = ((squares + prior) / (n + _PRIOR_SCRIPTS))[own]
    outside = ((squares.sum() - squares + prior) / (n.sum() - n + _PRIOR_SCRIPTS))[own]
    needed = (1 - share) * inside + share * outside
    return np.asarray(np.maximum(needed / (share * inside + (1 - share) * outside), 1))
