"""Each examinee's true composite as a distribution, and the chance that a grade is wrong."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from raterboard.core.arrays import Floats, Ints, Rows, count_by, ratio, sum_by
from raterboard.core.caches import cached_property
from raterboard.core.item import Item
from raterboard.grading.cuts import NO_GRADE, Grades
from raterboard.grading.results import Grader
from raterboard.models.joint.results import UNKNOWN_SHARE
from raterboard.models.yardstick import Yardstick
from raterboard.verdict.ends import End
from raterboard.verdict.errors import ScoreErrors
from raterboard.verdict.essays import Essays, objective_predictors, regressed
from raterboard.verdict.true_scores import ScoreModel

LEAST_EXAMINEES, FOR_A_GUESS = 20, 5
_FOR_THE_STEP = 100_000  # examinees, among whom the usual step of a composite is found


@dataclass(frozen=True)
class Tally:
    """Expected numbers of grades. A moved grade may also be wrong both before and after."""

    wrong: float
    moved: int  # from the grade as marked
    put_right: float
    made_wrong: float

    @property
    def gain(self) -> float:
        return self.put_right - self.made_wrong

    def rounded(self) -> "Tally":
        """In whole grades that add up for a reader: as marked, less put right, plus made wrong."""
        right, made = round(self.put_right), round(self.made_wrong)
        return Tally(max(round(self.wrong + self.gain) - right + made, 0), self.moved, right, made)


@dataclass(frozen=True, eq=False)
class TrueComposites:
    """What endless marking by average raters would give. NaN for an examinee with no composite.

    Each is a normal value, held to the `ends`.
    """

    mean: Floats
    sd: Floats
    fixed: Floats  # the part of the mean that has no marking error, such as the objective score
    inconsistency: Mapping[str, float]  # σe² by item; the others are taken as free of error
    grader: Grader
    is_measured: bool  # or else it is partly a guess, and no figure may be published
    ends: list[End]  # those that marks crowd

    def risk(self, grade: Grades) -> Floats:
        """The probability that each of these grades is not the true composite's."""
        moved = np.flatnonzero(grade != self.grader.operational.grade)
        risk = self._risk_as_marked.copy()
        risk[moved] = self._risk(grade, moved)
        return risk

    def risk_given(self, grade: Grades, mean: Floats, sd: Floats) -> Floats:
        """The same for true composites with these means and standard deviations."""
        edges, sd = self.edges, np.maximum(sd, 1e-6)
        return np.asarray(ndtr((edges[grade] - mean) / sd) + ndtr((mean - edges[grade + 1]) / sd))

    def tally(self, grade: Grades) -> Tally:
        """How many of these grades are wrong, and what their moves from those as marked do."""
        marked = self.grader.operational.grade
        moved = np.flatnonzero((grade != marked) & (marked != NO_GRADE))
        put_right = float(np.sum(1 - self._risk(grade, moved)))
        made_wrong = float(np.sum(1 - self._risk_as_marked[moved]))
        wrong = float(np.nansum(self._risk_as_marked)) - put_right + made_wrong
        return Tally(wrong, len(moved), put_right, made_wrong)

    @cached_property
    def _risk_as_marked(self) -> Floats:
        return self._risk(self.grader.operational.grade, slice(None))

    @cached_property
    def edges(self) -> Floats:
        """The true composites at which the grade changes, with an endless grade at each end.

        Even error-free marks come in steps. With whole marks, a true 2.9 is marked 3, so a cut of
        3 and a cut of 2.5 are the same boundary.
        """
        rules, marked = self.grader.exam.grades, self.grader.operational
        assert rules is not None
        cuts = np.array([float(cut) for cut in marked.cuts])
        if unit := float(rules.round_to or 0):
            cuts = (np.ceil(cuts / unit - 1e-9) - 0.5) * unit
        some = marked.unrounded[np.flatnonzero(marked.unrounded.complete)[:_FOR_THE_STEP]]
        steps, first, counts = np.unique(some.step_points, return_index=True, return_counts=True)
        usual = np.argmax(counts)
        if step := steps[usual]:
            start = some.values[first[usual]]
            cuts = start + (np.ceil((cuts - start) / step - 1e-6) - 0.5) * step
        cuts = cuts - 1e-5
        for end in self.ends:  # nobody truly crosses a cut that lies beyond one
            cuts[end.way * (cuts - end.furthest().composite) > 0] = end.way * np.inf
        return np.concatenate([[-np.inf], cuts, [np.inf]])

    def _risk(self, grade: Grades, rows: Rows) -> Floats:
        return self.risk_given(np.maximum(grade[rows], 0), self.mean[rows], self.sd[rows])


def true_composites(
    yardstick: Yardstick, grader: Grader, errors: ScoreErrors
) -> TrueComposites | None:
    """Each composite less its leniency, drawn towards what the examinee's circumstances predict.

    None if the examinees are too few.
    """
    complete = grader.operational.composites.complete
    examinees = len(complete)
    if complete.sum() < FOR_A_GUESS:
        return None
    exact, marked, noise, doubt, hidden, on_offer, worst = np.zeros((7, examinees))
    is_one_essay = rests_on_one_essay(grader)
    is_measured, batches = bool(complete.sum() >= LEAST_EXAMINEES), []
    unmarked = grader.unmarked
    by_item: dict[str, Essays] = {}
    for part, counts in zip(grader.parts, grader.operational.counting, strict=True):
        weight, item = float(part.weight), part.item
        inconsistency = yardstick.inconsistency.get(item.name) if item else None
        if item and inconsistency is None and item.adjust and weight and len(item.score):
            inconsistency, is_measured = UNKNOWN_SHARE * float(item.score.var()), False
        if item is None or inconsistency is None:
            exact += weight * np.nan_to_num(part.scores) * counts
            continue
        essays = by_item[item.name] = Essays.of(item, yardstick, inconsistency, is_one_essay)
        answered = essays.answered
        scale = weight * part.multiple * (counts & answered)
        marked += scale * essays.mean
        if item.worst:  # where low is good, a blank answer does not score 0
            unmarked = unmarked + weight * part.multiple * item.worst * (counts & ~answered)
        noise += scale**2 * essays.inconsistency * essays.error_ratio / essays.k
        doubt += scale**2 * essays.doubt
        hidden += scale**2 * essays.hidden
        on_offer += scale * (item.high - item.low)
        worst += scale * item.worst
        batches.append(_batch(item, examinees))

    w = grader.item_weights
    alone = w**2 @ errors.inconsistency.diagonal()
    noise = noise * ratio(w @ errors.inconsistency @ w, alone, otherwise=1.0) + doubt
    sitting = yardstick.sitting
    predictors = [exact, on_offer, *objective_predictors(sitting)]
    surprise = np.where(complete, marked - regressed(marked, predictors, complete), 0.0)
    # Examinees who share a centre or a rater are alike, beyond what their other scores show.
    for groups in ([] if sitting.centre is None else [sitting.centre], batches):
        peers = sum((_others_mean(group, surprise) for group in groups), np.zeros(examinees))
        surprise -= max(float(ratio(peers @ surprise, peers @ peers, otherwise=0.0)), 0.0) * peers
    expected = marked - surprise
    spread = max(float(np.mean(surprise**2 + hidden - noise, where=complete)), 0.0)
    trust = ratio(spread, spread + noise, otherwise=1.0)
    mean = np.where(complete, exact + expected + trust * surprise + unmarked, np.nan)
    variance = trust * noise + trust**2 * hidden
    if is_measured and len(by_item) > 1:
        shift, left = ScoreModel.of(by_item, grader, errors).beyond_the_sum()
        mean, variance = mean + shift, variance * left

    sd, fixed, way, ends = np.sqrt(variance), exact + unmarked, grader.exam.sign, []
    worst = np.where(complete, fixed + worst, np.nan)
    if any(sitting.item(name).crowded_at_top for name in by_item):
        ends.append(End(worst + way * on_offer, way))
        if not is_one_essay:  # whose curve runs past the top already
            ends[-1] = ends[-1].furthest()
            mean, sd = ends[-1].unheld(mean, sd)
    if any(essays.crowded_at_floor for essays in by_item.values()):
        ends.append(End(worst, -way).furthest())
        mean, sd = ends[-1].unheld(mean, sd)
    of_marks = {name: essays.inconsistency for name, essays in by_item.items()}
    return TrueComposites(mean, sd, fixed, of_marks, grader, is_measured, ends)


def rests_on_one_essay(grader: Grader) -> bool:
    """No examinee's composite is a sum of two scores or more."""
    parts = zip(grader.parts, grader.operational.counting, strict=True)
    return bool(np.all(sum(counts * 1 for part, counts in parts if part.weight) <= 1))


def _batch(item: Item, examinees: int) -> Ints:
    """For each examinee, 1 more than the code of a rater who was dealt their essay; 0 for none."""
    batch = np.zeros(examinees, dtype=np.int64)
    batch[item.examinee[item.operational]] = 1 + item.rater[item.operational]
    return batch


def _others_mean(group: Ints, values: Floats) -> Floats:
    """Of the others in each examinee's group, as if it had ten more at 0. Group 0 is none."""
    others = sum_by(group, values)[group] - values
    return np.where(group > 0, others / (count_by(group)[group] + 9), 0.0)
