"""Grades put right by 1,000 re-marks, in simulated sittings: python -m benchmarks.remarking

The re-marks are drawn from the known truth, added to the marks, and analysed as a user's would be.
Exits 1 if the list misses a bound of docs/benchmarks.md. With --speed, it times the list instead.
"""

import argparse
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

import numpy as np
import pandas as pd

import raterboard
from raterboard.core.exam import Exam, GradeRules, ItemRules, ObjectiveRules, Policy
from raterboard.plans.remarking import marks_wanted
from raterboard.simulate.marked_once import ItemPlan, Plan, simulate
from raterboard.simulate.samples import ENGLISH, SAMPLES

EXAMINEES, BUDGET, SITTINGS, FIRST_SEED = 20_000, 1_000, 10, 100
MAIN = "Three essays and an objective score"
LIMITED, RUBRIC = "The same, capped and never lower", "A rubric of four criteria"
CRITERIA = ["Content", "Language", "Structure", "Style"]
SHARED = 0.4  # of a criterion's error variance, with the others of the same reading


@dataclass(frozen=True, eq=False)
class World:
    """A sitting, and the truth from which further marks can be drawn."""

    marks: pd.DataFrame
    exam: Exam
    true_scores: pd.DataFrame  # examinees by items
    leniency: pd.Series  # by item and rater
    error_sd: pd.Series  # by item, before rounding
    shared: float = 0.0

    def marked(self, wanted: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
        """Each wanted mark with the score that its rater gives."""
        reading = wanted.groupby(["examinee", "rater"]).ngroup().to_numpy()
        together, own = rng.standard_normal((2, len(wanted)))
        error = self.shared**0.5 * together[reading] + (1 - self.shared) ** 0.5 * own
        true = self.true_scores.stack()[pd.MultiIndex.from_frame(wanted[["examinee", "item"]])]
        score = true.to_numpy() + self._leniency(wanted) + error * wanted["item"].map(self.error_sd)
        top = wanted["item"].map({name: float(i.max or 0) for name, i in self.exam.items.items()})
        return wanted.assign(score=np.clip(np.rint(score), 0, top))

    def true_grades(self) -> pd.Series:
        """By average raters of this panel, whose common level nobody can see."""
        first = self.marks.query("role == 'operational'")
        level = pd.Series(self._leniency(first), first["item"]).groupby("item").mean()
        weights = pd.Series({name: float(i.weight) for name, i in self.exam.items.items()})
        true = (self.true_scores + level) @ weights
        if self.exam.objective.weight:
            objective = first.groupby("examinee")["objective"].first()
            true += float(self.exam.objective.weight) * objective
        else:
            true = true.round()  # even error-free marks are whole
        grade = np.searchsorted(self.cuts, true.to_numpy(), "right")
        return pd.Series(grade + 1, true.index).astype(str)

    @property
    def cuts(self) -> np.ndarray:
        """Between the grades, which are named from 1 up."""
        return np.array(self.exam.grades.cuts if self.exam.grades else (), dtype=float)

    def _leniency(self, marks: pd.DataFrame) -> np.ndarray:
        return self.leniency[pd.MultiIndex.from_frame(marks[["item", "rater"]])].to_numpy()


def essays(plan: Plan, exam: Exam, seed: int) -> World:
    known = simulate(plan, seed)
    sd = pd.Series({i.name: (i.inconsistency_variance - 1 / 12) ** 0.5 for i in plan.items})
    return World(known.ratings, exam, known.true_scores, pd.concat(known.leniency), sd)


def rubric(examinees: int, seed: int) -> World:
    """Four criteria out of 6, scored in one reading by one of 40 raters, with 600 checks."""
    raters = {f"R{n:02}": 1.0 for n in range(40)}
    items = tuple(ItemPlan(name, raters, 3, 0.9, 0.05, 0.45, 600, top=6) for name in CRITERIA)
    known = simulate(Plan(examinees, items), seed)
    readings = known.ratings.query("item == 'Content'")[["examinee", "rater", "role"]]
    wanted = readings.merge(pd.DataFrame({"item": CRITERIA}), how="cross")
    leniency = pd.concat(dict.fromkeys(CRITERIA, known.leniency["Content"]))
    exam = _unweighted(CRITERIA, 6, (8, 11, 14, 17))
    world = World(wanted, exam, known.true_scores, leniency, pd.Series(0.6, CRITERIA), SHARED)
    return replace(world, marks=world.marked(wanted, np.random.default_rng([seed, 1])))


def _unweighted(items: list[str], top: int, cuts: tuple[int, ...]) -> Exam:
    return Exam(
        allocation="random",
        objective=ObjectiveRules(),
        items=dict.fromkeys(items, ItemRules(max=Decimal(top))),
        grades=GradeRules(tuple("12345"), tuple(map(Decimal, cuts))),
    )


def worlds(seed: int, examinees: int = EXAMINEES) -> Iterator[tuple[str, World]]:
    plan, exam = replace(ENGLISH, examinees=examinees), SAMPLES["english"].exam
    main = essays(plan, exam, seed)
    yield MAIN, main
    yield "The same, where a re-mark replaces", replace(main, exam=replace(exam, remarks="replace"))
    yield "The same, adjusted by `joint`", replace(main, exam=replace(exam, policy=Policy("joint")))
    limits = Policy("joint", cap=Decimal("0.3"), never_lower=True)
    yield LIMITED, replace(main, exam=replace(exam, policy=limits))
    plan = replace(plan, objective=None)
    yield "Three essays", essays(plan, _unweighted(list("ABC"), 9, (9, 12, 15, 18)), seed)
    plan = replace(plan, items=plan.items[1:2])
    yield "One essay", essays(plan, _unweighted(["B"], 9, (3, 4, 6, 7)), seed)
    yield RUBRIC, rubric(examinees, seed)


def one_round(world: World, seed: int, budget: int = BUDGET) -> tuple[dict[str, float], World]:
    """Net grades put right by each way of choosing, and the sitting with the list's re-marks."""
    rng, true = np.random.default_rng([seed, len(world.marks)]), world.true_grades()
    report = raterboard.analyse(world.marks, world.exam, "joint")

    def with_remarks(wanted: pd.DataFrame) -> tuple[int, World]:
        marks = pd.concat([world.marks, world.marked(wanted, rng)], ignore_index=True)
        after = raterboard.analyse(marks, world.exam, "joint")
        return _right(after, true) - _right(report, true), replace(world, marks=marks)

    wanted = marks_wanted(report.analysis, budget)
    by_gain, remarked = with_remarks(wanted)
    figures = {
        "Wrong before": len(true) - _right(report, true),
        "Nearest to a cut": with_remarks(_nearest(world, report, wanted, budget))[0],
        "The list": by_gain,
        "Promised": report.remarks(budget)["gain"].sum(),
    }
    return figures, remarked


def _right(report: raterboard.Report, true: pd.Series) -> int:
    return int((report.final_grades.set_index("examinee")["grade"].astype(str) == true).sum())


def _nearest(
    world: World, report: raterboard.Report, listed: pd.DataFrame, budget: int
) -> pd.DataFrame:
    """The composites nearest to a cut, on the list's commonest item and by its raters."""
    item = listed["item"].mode()[0]
    raters = listed.loc[listed["item"] == item, ["item", "rater"]].drop_duplicates()
    essays = _nearest_examinees(world, report, budget).assign(item=item)
    wanted = _by_fresh_raters(world, essays, raters).drop(columns="item")
    return wanted.merge(pd.DataFrame({"item": CRITERIA if world.shared else [item]}), how="cross")


def _nearest_examinees(world: World, report: raterboard.Report, budget: int) -> pd.DataFrame:
    distance = np.abs(report.final_grades[["composite"]].to_numpy() - world.cuts).min(axis=1)
    return report.final_grades[["examinee"]].iloc[np.argsort(distance, kind="stable")[:budget]]


def _by_fresh_raters(world: World, essays: pd.DataFrame, raters: pd.DataFrame) -> pd.DataFrame:
    """Each essay with one of its item's raters, at random, who has not seen it."""
    seen = world.marks[["examinee", "item", "rater"]].assign(seen=True)
    fresh = essays.merge(raters).merge(seen, "left").query("seen.isna()").drop(columns="seen")
    return fresh.sample(frac=1, random_state=0).drop_duplicates("examinee").assign(role="remark")


def unaided(world: World, seed: int) -> int:
    """Net grades put right at the cuts by a board that picks the essay and the rater at random."""
    rng, true = np.random.default_rng([seed, 2]), world.true_grades()
    report = raterboard.analyse(world.marks, world.exam, "joint")
    nearest = _nearest_examinees(world, report, BUDGET)
    essays = nearest.assign(item=rng.choice(list(world.exam.items), BUDGET))
    wanted = _by_fresh_raters(world, essays, world.marks[["item", "rater"]].drop_duplicates())
    after = raterboard.analyse([world.marks, world.marked(wanted, rng)], world.exam, "joint")
    return _right(after, true) - _right(report, true)


def one_seed(seed: int) -> Iterator[dict[str, float | str]]:
    for name, world in worlds(seed):
        figures, remarked = one_round(world, seed)
        yield {"Exam": name, **figures}
        if name == MAIN:
            yield {"Exam": "The same, a second round", **one_round(remarked, seed)[0]}


def keeps_promise(run: pd.Series) -> bool:
    return bool(abs(run["Promised"] - run["The list"]) <= 0.1 * run["The list"])


def speed() -> int:
    """The processor time of a first list, with all its groundwork, at 500,000 examinees."""
    print(f"| Exam | Seconds for a list of {BUDGET:,} |\n|---|---|")
    slowest = 0.0
    for name, world in worlds(FIRST_SEED, 500_000):
        if name not in (MAIN, LIMITED, RUBRIC):
            continue
        report = raterboard.analyse(world.marks, world.exam, "joint")
        start = time.process_time()
        report.remarks(BUDGET)
        seconds = time.process_time() - start
        print(f"| {name} | {seconds:.2f} |", flush=True)
        slowest = max(slowest, seconds)
    return int(slowest >= 1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--speed", action="store_true")
    parser.add_argument("--sittings", type=int, default=SITTINGS)
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED)
    options = parser.parse_args()
    if options.speed:
        return speed()
    seeds = range(options.first_seed, options.first_seed + options.sittings)
    runs = pd.DataFrame(row for seed in seeds for row in one_seed(seed)).groupby("Exam", sort=False)
    means, found = runs.mean(), runs["The list"]
    print(f"| Exam | {' | '.join(means.columns)} | The list's range |\n{'|---' * 6}|")
    for name, run in means.iterrows():
        cells = " | ".join(f"{value:,.0f}" for value in run)
        print(f"| {name} | {cells} | {found.min()[str(name)]:,} to {found.max()[str(name)]:,} |")
    at_random = float(np.mean([unaided(next(worlds(seed))[1], seed) for seed in seeds]))
    print(f"\nFirst row, nearest to a cut with essay and rater picked at random: {at_random:.0f}")
    is_enough = means["The list"][MAIN] >= max(480, 4 * at_random)
    return int(not (is_enough and means.apply(keeps_promise, axis=1).all()))


if __name__ == "__main__":
    sys.exit(main())
