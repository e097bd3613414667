"""Scripts that were marked as seeds are, though nothing in the files calls them so."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from raterboard.core.arrays import Mask, count_by
from raterboard.core.findings import Finding
from raterboard.core.item import Item
from raterboard.core.wording import named

_FEWEST_RATERS = 8  # fewer may all have met over a hard case
_NEARLY_ALL = 0.8


def about_unnamed_seeds(
    items: Sequence[Item], examinees: pd.Index, facts: pd.DataFrame
) -> Iterator[Finding]:
    """`facts` has a row for each examinee.

    Raters are also linked by real examinees' scripts, so the finding is grave only if a detail
    sets these apart as well.
    """
    is_like_a_seed = np.zeros(len(examinees), dtype=bool)
    for item in items:
        if len(item.raters) < _FEWEST_RATERS:
            continue
        marks = count_by(item.examinee, len(examinees))
        by_all = marks >= _NEARLY_ALL * len(item.raters)
        others = marks[~by_all & (marks > 0)]
        if len(others) > by_all.sum() and np.mean(others == 1) >= _NEARLY_ALL:
            is_like_a_seed |= by_all
    if not is_like_a_seed.any():
        return
    seen = (
        f"Nearly every rater marked {named('examinee', examinees[is_like_a_seed])}, while most "
        "scripts have one mark."
    )
    remedy = 'If they are seeds, say yes on their rows in a column "Seed".'
    if apart := [text for text in facts.columns if _sets_apart(facts[text], is_like_a_seed)]:
        also = (
            f"They also stand apart under {named('column', apart)}, but are graded like any other."
        )
        yield Finding("seeds-graded", f"{seen} {also} {remedy}")
    else:
        yield Finding("marked-by-all", f"{seen} They are graded like any other. {remedy}")


def _sets_apart(detail: pd.Series, these: Mask) -> bool:
    """Whether they share one value, or an empty cell, that nobody else has."""
    codes = pd.factorize(detail)[0]
    own = np.unique(codes[these])
    return len(own) == 1 and own[0] not in codes[~these]
