"""Signs that an uploaded file belongs to another exam. Each gives a sentence for the user."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from raterboard.core.exam import Exam
from raterboard.core.item import Role
from raterboard.core.wording import counted, named, number, quoted
from raterboard.intake.attempt_order import later_attempt
from raterboard.intake.glance import Glance
from raterboard.intake.unread import CODES
from raterboard.intake.values import is_among, squeezed
from raterboard.storage.exam_labels import other_labels, other_names
from raterboard.storage.overlap import Overlap

_FEWEST = 8  # marks or examinees that show a pattern
_FOR_CORRELATION = 50  # essays
_FAR_APART = 75  # days
_FIRST_DATE = 1_000  # a smaller number counts the days of marking


def doubts_about(
    new: Glance, overlaps: Sequence[Overlap], beside: Sequence[Glance], exam: Exam
) -> list[str]:
    """`overlaps` are with each of the sitting's inputs, and `beside` came in the same upload."""
    held = [each.old for each in overlaps]
    marked = {item for old in held for item in old.names("item")}
    stated = set(map(squeezed, exam.items))
    # The settings expect it, so it may well have its own raters, dates and examinees.
    is_further_item = len(stated) > 1 and bool(new.names("item") & (stated - marked))
    later = [label for label in new.ratings["attempt"].unique() if later_attempt(label)]
    is_first = (new.ratings["role"] == Role.OPERATIONAL) & ~new.ratings["attempt"].isin(later)
    first = new.ratings[is_first]  # re-marks and resits come later, and are no fair sample
    signs = [
        *([] if is_further_item else _strangers(new, held, beside)),
        *(_other_items(new, marked, stated) if len(first) else []),
        *_other_scale(first, held, exam),
        *([] if is_further_item else _other_dates(first, held)),
        *_other_scores(overlaps),
        *other_labels(new, held, is_further_item, with_years=not later),
        *other_names(overlaps),
    ]
    return [f"{quoted(new.name)} {sign}." for sign in signs]


def _strangers(new: Glance, held: Sequence[Glance], beside: Sequence[Glance]) -> Iterator[str]:
    if not held or _is_linked(new, held):
        return
    if _is_linked(new, [other for other in beside if _is_linked(other, held)]):
        return
    if len(new.ratings):
        yield "has no examinee and no rater in common with this sitting"
    elif len(new.examinees) >= _FEWEST:
        yield "lists none of this sitting's examinees"


def _is_linked(new: Glance, others: Sequence[Glance]) -> bool:
    raters = new.names("rater")
    return any(raters & other.names("rater") for other in others) or any(
        _any_in_common(new.examinees, other.examinees) for other in others
    )


def _any_in_common(one: pd.Series, other: pd.Series) -> bool:
    fewer, more = sorted((one, other), key=len)
    return bool(is_among(more, fewer).any())


def _other_items(new: Glance, marked: set[str], stated: set[str]) -> Iterator[str]:
    own = new.names("item")
    if not marked and len(own) == len(stated) == 1:  # one item goes by any name
        return
    if (marked or stated) and not own & (marked | stated):
        items = new.ratings["item"].unique()
        yield f"has marks only for {named('item', items)}, which this sitting does not have"


def _other_scale(ratings: pd.DataFrame, held: Sequence[Glance], exam: Exam) -> Iterator[str]:
    scales = {squeezed(name): rules for name, rules in exam.items.items()}
    for name, rows in ratings.groupby("item", observed=True):
        item, scores = squeezed(str(name)), _real(rows["score"])
        rules = next(iter(scales.values())) if len(scales) == 1 else scales.get(item)
        if rules and rules.max is not None:
            beyond = int((~scores.between(float(rules.min), float(rules.max))).sum())
            if beyond >= max(3, len(scores) / 5):
                scale = f"{number(rules.min)} to {number(rules.max)}"
                yield f"has {counted(beyond, 'score')} outside the scale of {scale}"
                return
        known = _real(pd.concat([scores.head(0), *(_scores(old, item) for old in held)]))
        if min(len(scores), len(known)) < _FEWEST:
            continue
        top, own_top = known.max(), scores.max()
        is_higher = (not rules or rules.max is None) and (scores > 1.5 * top).mean() > 0.3
        is_lower = own_top <= 0.4 * top and own_top < known.quantile(0.1)
        if is_higher or is_lower:
            yield f"has scores up to {number(own_top)}, where this sitting's go up to {number(top)}"
            return


def _real(scores: pd.Series) -> pd.Series:
    """Without 99 and its like, which may be codes for a missing mark."""
    return scores[~scores.isin([code for code in CODES if code >= 99]) & (scores != -1)]


def _scores(old: Glance, item: str) -> pd.Series:
    items = old.ratings["item"]
    spellings = [name for name in items.cat.categories if squeezed(name) == item]
    return old.ratings["score"][items.isin(spellings)]


def _other_dates(ratings: pd.DataFrame, held: Sequence[Glance]) -> Iterator[str]:
    own = ratings["day"][ratings["day"] > _FIRST_DATE]
    known = pd.concat([own.head(0), *(old.ratings["day"] for old in held)])
    known = known[known > _FIRST_DATE]
    if own.empty or known.empty:
        return
    # A few mistyped years must neither raise the doubt nor hide it.
    (start, end), (first, last) = (np.quantile(days, [0.05, 0.95]) for days in (own, known))
    for gap, side in (start - last, "after"), (first - end, "before"):
        if gap > _FAR_APART:
            yield f"is dated {counted(round(gap / 30.4), 'month')} {side} this sitting's marks"


def _other_scores(overlaps: Sequence[Overlap]) -> Iterator[str]:
    """A file of corrections differs in every mark too, but covers few of the examinees."""
    for found in overlaps:
        if found.examinees <= 0.5 or found.old.ratings.empty:
            continue
        if len(found.pairs) >= _FEWEST and not found.scores_agree:
            yield "has the same examinees and raters as this sitting, but other scores for most"
            return
        essays = found.essays
        if len(essays) < _FOR_CORRELATION or essays[["old", "new"]].nunique().min() < 2:
            continue
        # Two raters of the same scripts seldom correlate below 0.3.
        if essays["old"].corr(essays["new"]) + 2 / np.sqrt(len(essays)) < 0.3:
            yield "has this sitting's ids, but its scores bear no relation to their marks"
            return
