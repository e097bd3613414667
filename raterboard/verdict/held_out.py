"""How well each scheme predicts second marks that it was not shown."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from raterboard.core.arrays import (
    Floats,
    Ints,
    Mask,
    count_by,
    mean_by,
    renumber,
    starts_run,
    sum_by,
)
from raterboard.core.item import Doubt, Item
from raterboard.core.sitting import Sitting
from raterboard.grading.results import OPERATIONAL
from raterboard.models.evidence import Evidence
from raterboard.schemes import SCHEMES
from raterboard.schemes.protocol import Adjustment
from raterboard.schemes.running import Outcome, run_scheme

FOLDS = 5
ENOUGH_MARKS = 2_000  # no further fold is fitted once this many have been held out
LEAST_EXAMINEES = 20
_Z = 1.96


@dataclass(frozen=True)
class Miss:
    """The root mean square error in points, and its change from no adjustment with an interval."""

    typical: float
    change: float
    low: float
    high: float


@dataclass(frozen=True)
class HeldOut:
    """How many marks were held out, and each scheme's miss in predicting them."""

    marks: int
    misses: Mapping[str, Miss]  # operational first


def hold_out(evidence: Evidence, outcomes: Mapping[str, Outcome]) -> HeldOut | None:
    """None where there are too few second marks."""
    sitting = evidence.sitting
    adjusted = {item for outcome in outcomes.values() for item in outcome.adjustments}
    folds = {item.name: _folds(sitting, item, item.name in adjusted) for item in sitting.items}
    tested = [item.examinee[folds[item.name] >= 0] for item in sitting.items]
    if np.count_nonzero(count_by(np.concatenate(tested))) < LEAST_EXAMINEES:
        return None

    tables: list[pd.DataFrame] = []
    for fold in range(FOLDS):
        held = {name: fold_of == fold for name, fold_of in folds.items()}
        tables.append(_errors(evidence, held, list(outcomes)))
        if sum(map(len, tables)) >= ENOUGH_MARKS:
            break
    errors = pd.concat(tables)
    examinee = pd.factorize(errors.index)[0]
    before = errors[OPERATIONAL].to_numpy()
    misses = {name: _miss(examinee, before, errors[name].to_numpy()) for name in errors.columns}
    return HeldOut(len(errors), misses)


def _folds(sitting: Sitting, item: Item, wanted: bool) -> NDArray[np.int8]:
    """Each second mark's fold; −1 for the one mark that each essay keeps, and for the unusable.

    The draw goes by examinee and rater, so a rater's marks of one script on several criteria are
    held out together.
    """
    fold = np.full(len(item.score), -1, dtype=np.int8)
    usable = item.evidence & wanted
    rows = np.flatnonzero(usable & (item.on_same_essay(usable) > 1))
    if len(rows):
        draw = pd.util.hash_array(sitting.readings(item)[rows])
        # An essay keeps the operational mark with the lowest draw.
        precedence = (draw >> 1) | (~item.dealt[rows]).astype(np.uint64) << 63
        essay = renumber(item.examinee[rows])
        is_kept = (
            precedence == np.minimum.reduceat(precedence, starts_run(essay).nonzero()[0])[essay]
        )
        keeper = np.empty(essay[-1] + 1, dtype=np.int64)
        keeper[essay[is_kept]] = item.rater[rows[is_kept]]
        second = item.rater[rows] != keeper[essay]
        fold[rows[second]] = (draw[second] >> 8) % FOLDS
    return fold


def _errors(whole: Evidence, held: Mapping[str, Mask], schemes: list[str]) -> pd.DataFrame:
    """The errors under each scheme, indexed by examinee."""
    sitting = whole.sitting
    rest = replace(sitting, items=tuple(item.only(~held[item.name]) for item in sitting.items))
    evidence = whole.of_part(rest)
    hidden = [item.only(held[item.name]) for item in sitting.items]

    def errors(adjustments: Mapping[str, Adjustment]) -> Floats:
        pairs = zip(rest.items, hidden, strict=True)
        return np.concatenate(
            [own.score - _predict(kept, adjustments.get(own.name), own) for kept, own in pairs]
        )

    table = {OPERATIONAL: errors({})}
    for name in reversed(schemes):  # the later ones need most memory, and the least is taken yet
        table[name] = errors(run_scheme(SCHEMES[name], evidence).adjustments)
    examinees = np.concatenate([item.examinee for item in hidden])
    return pd.DataFrame(table, examinees, columns=[OPERATIONAL, *schemes])


def _predict(kept: Item, adjustment: Adjustment | None, hidden: Item) -> Floats:
    """The essay's adjusted score from its other marks, plus the second rater's leniency."""
    rows = kept.usable(Doubt.SECOND_ONLY)
    scores = adjustment.adjusted if adjustment else kept.score
    essay = mean_by(kept.examinee[rows], scores[rows])[hidden.examinee]
    leniency = np.nan_to_num(adjustment.leniency)[hidden.rater] if adjustment else 0.0
    return np.clip(essay + leniency, kept.low, kept.high)


def _miss(examinee: Ints, before: Floats, after: Floats) -> Miss:
    """The interval treats each examinee's marks as one draw."""
    gain = after**2 - before**2
    totals = sum_by(examinee, gain - gain.mean())
    se = np.sqrt(np.sum(totals**2) * len(totals) / max(len(totals) - 1, 1)) / len(gain)
    base, mean_square = np.sqrt(np.mean(before**2)), np.mean(after**2)
    low, typical, high = np.sqrt(np.maximum(mean_square + _Z * se * np.array([-1, 0, 1]), 0))
    return Miss(float(typical), float(typical - base), float(low - base), float(high - base))
