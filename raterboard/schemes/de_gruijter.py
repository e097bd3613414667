"""What de Gruijter's three schemes share."""

from collections.abc import Callable

import numpy as np

from raterboard.core.arrays import Floats, Ints, count_by
from raterboard.core.item import Item
from raterboard.models.de_gruijter import jackknife
from raterboard.models.de_gruijter.overlap import Overlap
from raterboard.models.de_gruijter.severity import PairedScores, leniency_at, transform
from raterboard.models.evidence import Evidence
from raterboard.models.linkage.teams import linking
from raterboard.models.support import Unsupported
from raterboard.schemes.protocol import Adjustment, blank


def overlap_of(evidence: Evidence, item: Item) -> Overlap:
    """Raises `Unsupported` if the item has no team."""
    overlap = evidence.overlap[item.name]
    if not len(overlap.teams):
        raise Unsupported(
            "no answered essay was marked by two raters, re-marks aside, so none can be compared"
        )
    return overlap


def shared_ratings(overlap: Overlap) -> Ints:
    """Each rater's ratings of essays that another rater marked too."""
    return count_by(overlap.item.rater[overlap.teams.rows], overlap.teams.raters)


def where_linked(overlap: Overlap, values: Floats) -> Floats:
    """A rater in no team has no estimate, which is not the same as an estimate of 0."""
    return np.where(overlap.teams.linked, values, np.nan)


def adjust_by_severity(
    evidence: Evidence,
    item: Item,
    estimate: Callable[[PairedScores], Floats],
    resample: Callable[[PairedScores, Floats], Floats],
) -> Adjustment:
    """Transforms each score by its rater's severity b (de Gruijter, Equation 10).

    `estimate` gives each rater's b in logits, and `resample` its jackknife replicates.
    """
    overlap = overlap_of(evidence, item)
    teams = overlap.teams
    m = item.high - item.low
    x = (item.score - item.low) / m
    scores = PairedScores(teams, x)
    b = estimate(scores)
    mean = float(x[linking(item)].mean())

    se, df = blank(item), overlap.additive().df
    if teams.raters <= jackknife.MOST_RATERS and df > 0 and not evidence.whole:
        resampled = jackknife.variance(m * leniency_at(mean, resample(scores, b)))
        se = np.sqrt(jackknife.with_thin_links(resampled, teams, overlap.additive()))

    b = where_linked(overlap, b)

    def curve(rater: Ints, score: Floats, k: Ints | int = 1) -> Floats:
        return item.low + m * transform((score - item.low) / m, b[rater])

    return Adjustment(
        adjusted=curve(item.rater, item.score),
        curve=curve,
        n=shared_ratings(overlap),
        leniency=m * leniency_at(mean, b),
        se=where_linked(overlap, se),
        df=min(df, jackknife.GROUPS - 1, teams.pairs.essay_count - 1),
        within_groups=teams.split,
        columns={"severity_logit": b},
    )
