"""The scripts most worth re-marking, and who should re-mark them."""

import numpy as np
import pandas as pd

from raterboard.analysis import Analysis
from raterboard.core.arrays import Floats, Ints, count_by
from raterboard.core.sitting import Item, Role
from raterboard.grading.cuts import NO_GRADE

_SCRIPTS_EACH = 25  # re-markers are added once each has about this many


def why_no_risk(analysis: Analysis) -> str | None:
    """A sentence on what is lacking, or None if the risks are known."""
    if not analysis.exam.grades:
        return "The risk of a wrong grade needs grades: set the cuts."
    if analysis.true_composites is None:
        return (
            "The risk of a wrong grade needs 20 examinees, and a measure of inconsistency: second "
            "marks or seeds that were given blind and not chosen by the result, or an "
            "inconsistency variance in the settings."
        )
    return None


def risk(analysis: Analysis) -> Floats:
    """The probability that each grade to be awarded is wrong; NaN where it is not known."""
    truth, final = analysis.true_composites, analysis.final
    if truth is None or not analysis.exam.grades:
        return np.full(len(final.grade), np.nan)
    return np.where(final.grade == NO_GRADE, np.nan, truth.risk(final.grade))


def ranked(analysis: Analysis) -> tuple[Ints, Ints, Floats]:
    """The examinees who could be re-marked, riskiest first, with the item to begin on."""
    sitting, final, examinees = analysis.sitting, analysis.final, len(analysis.sitting.examinees)
    doubt = np.zeros((len(sitting.items), examinees))
    for n, (item, weight) in enumerate(
        zip(sitting.items, analysis.grader.item_weights, strict=True)
    ):
        closed = item.on_same_essay((item.role == Role.FINAL) | (item.role == Role.REMARK)) > 0
        k = count_by(item.examinee[item.independent & ~closed & ~item.blank], examinees)
        variance = analysis.fit.yardstick.inconsistency.get(item.name, 0.0) * item.adjust
        # How much of the composite's error variance one more mark would take away.
        doubt[n] = (
            weight**2 * variance * (k > 0) * final.results.counting[n] / np.maximum(k * (k + 1), 1)
        )
    chance = risk(analysis)
    open_ = (doubt.max(axis=0) > 0) & ~np.isnan(chance) & ~final.overridden
    if analysis.decisions.approval:
        open_ &= final.late
    who = np.flatnonzero(open_)
    who = who[np.argsort(-chance[who].round(12), kind="stable")]
    return who, doubt.argmax(axis=0)[who], chance[who]


def remark_list(analysis: Analysis, budget: int) -> pd.DataFrame:
    """`remarks.csv`. The rater is empty where everyone has seen the script."""
    who, column, chance = ranked(analysis)
    first = slice(max(budget, 0))
    who, column, chance = who[first], column[first], chance[first]
    sitting, raters = analysis.sitting, np.full(len(who), "", dtype=object)
    for n in np.unique(column):
        raters[column == n] = _remarkers(analysis, sitting.items[n], who[column == n])
    table = {
        "examinee": sitting.examinees.take(who),
        "item": pd.Index(analysis.grader.item_names, dtype="str").take(column),
        "risk": chance,
        "rater": pd.Index(raters, dtype="str"),
        "grade": pd.Index(analysis.grader.labels, dtype="str").take(analysis.final.grade[who]),
    }
    return pd.DataFrame(table)


def _remarkers(analysis: Analysis, item: Item, examinees: Ints) -> list[str]:
    """In turn, the experienced raters nearest to the average, skipping any who saw the script."""
    experience = item.evidence_count * item.judged
    distance = np.zeros(len(item.raters))
    if fit := analysis.fit.yardstick.fits.get(item.name):
        distance = np.nan_to_num(fit.leniency**2 + fit.error_variance, nan=np.inf)
    novice = experience < np.median(experience[experience > 0].tolist() or [0]) / 2
    best_first = np.lexsort((distance.round(9), novice))
    best_first = best_first[item.judged[best_first]]
    panel = min(max(len(examinees) // _SCRIPTS_EACH, 2), max(int((~novice & item.judged).sum()), 1))

    seen = pd.Index(item.examinee * len(item.raters) + item.rater).unique()
    chosen, turn = np.full(len(examinees), -1), np.arange(len(examinees))
    for attempt in range(len(best_first)):
        if not (waiting := chosen < 0).any():
            break
        rater = best_first[np.where(attempt < panel, (turn + attempt) % panel, attempt)]
        fresh = seen.get_indexer(pd.Index(examinees * len(item.raters) + rater)) < 0
        chosen[waiting & fresh] = rater[waiting & fresh]
    return [(*item.raters, "")[rater] for rater in chosen]


def yield_curve(analysis: Analysis, points: int = 200) -> pd.DataFrame:
    """The wrong grades expected among the first so many of the list, and among any so many."""
    chance = ranked(analysis)[2]
    budget = np.unique(np.linspace(0, 1, points) ** 2 * len(chance) // 1).astype(np.int64)
    reached = np.append(0, np.cumsum(chance))[budget]
    at_random = budget * (chance.mean() if len(chance) else 0)
    return pd.DataFrame({"budget": budget, "reached": reached, "at_random": at_random})
