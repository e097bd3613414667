"""Reliability against simulated truth: python -m benchmarks.reliability [SITTINGS [FIRST_SEED]]

Exits 1 if it misses a bound of docs/benchmarks.md.
"""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from raterboard.analyser import Analyser
from raterboard.analysis import Analysis
from raterboard.core.arrays import Floats
from raterboard.core.exam import Exam
from raterboard.intake.exam_file import parse_exam
from raterboard.report import reliability
from raterboard.storage.inputs import open_by_kind

SEM_WITHIN, RIGHT_GRADE_WITHIN = 10, 2  # percent of the true one; percentage points
LEAST_EXAMINEES = 6_000  # in all the sittings of a design, so small ones are simulated more often
SCHEMES = "operational", "joint"


@dataclass(frozen=True)
class Design:
    """Marks and spreads are in an item's points. Scripts are dealt at random."""

    title: str
    examinees: int = 2_000
    raters: int = 20
    weights: tuple[float, ...] = (1,)  # one for each item
    top: int = 40
    mean: float | tuple[float, ...] = 22  # or one for each item
    ability_sd: float = 6
    error_sd: float = 2.7
    leniency_sd: float = 2
    checked: float = 0.15  # the share of scripts that get a second mark which does not count
    twice: bool = False  # every essay has two marks that count
    agreed: bool = False  # the two raters then settle on a mark between theirs
    halo: float | None = None  # one reading scores every item, and this share of error is common
    answered: int = 0  # of the items, if they are optional
    best: int = 0  # of those answered, if not all count
    objective: float = 0  # the weight of an objective score out of 50


_RUBRIC: dict[str, Any] = {
    "weights": (1,) * 5, "top": 10, "mean": 5.5, "ability_sd": 1.5, "error_sd": 0.9,
    "leniency_sd": 0.6, "halo": 0.5,
}  # fmt: skip
_SHORT: dict[str, Any] = {"top": 4, "mean": 2.2, "ability_sd": 0.8, "error_sd": 0.5}
ESSAY = Design("One essay, marked once")
RUBRIC = Design("Five criteria that share half of a reading's error", **_RUBRIC)
OPTIONS = Design("Two questions of four", weights=(1,) * 4, answered=2, checked=0.25)
EASY = Design(
    "Eight criteria out of 3, marked twice, four of them easy", 600, 8, (1,) * 8, top=3,
    mean=(3.2,) * 4 + (1.5,) * 4, ability_sd=0.8, error_sd=0.4, leniency_sd=0.16,
    twice=True, halo=0,
)  # fmt: skip
FLOOR = Design("One essay, marked twice, where a fifth of marks are 0", mean=5.5, twice=True)
DESIGNS = (
    ESSAY,
    Design("The same, fair raters", leniency_sd=0),
    Design("The same, 150 examinees", 150, 5, checked=0.3),
    Design("The same, a fifth get full marks", mean=34.5),
    Design("One essay out of 6", top=6, mean=3.3, ability_sd=1.1, error_sd=0.55, leniency_sd=0.3),
    Design("One essay, marked twice", twice=True),
    Design("The same, 60 examinees", 60, 6, twice=True),
    Design("The same, 600 examinees, with agreed marks", 600, twice=True, agreed=True),
    FLOOR,
    RUBRIC,
    replace(RUBRIC, title="The same, 10 checks for each rater", raters=40, checked=0.1),
    replace(RUBRIC, title="The same, 120 marked twice", examinees=120, raters=8, twice=True),
    replace(RUBRIC, title="The same, each out of 4", leniency_sd=0.3, **_SHORT),
    replace(RUBRIC, title="Five criteria out of 10, three easy", mean=(10, 10, 9, 5.5, 5.5)),
    EASY,
    replace(EASY, title="The same, all easy", mean=2.6),
    replace(EASY, title="The same, all hard", mean=0.4),
    OPTIONS,
    replace(OPTIONS, title="The same, a fifth get full marks on each", mean=35),
    replace(OPTIONS, title="The best two of three answered", answered=3, best=2),
    Design("Two weighted essays and an objective score", weights=(1.5, 0.75), objective=1.2),
)


@dataclass(frozen=True, eq=False)
class Known:
    ratings: pd.DataFrame
    second_marks: pd.DataFrame  # one more for every essay, which the analysis does not see
    exam: dict[str, Any]
    true: pd.Series  # each examinee's composite, from error-free marking by the average rater


def simulate(plan: Design, seed: int) -> Known:
    rng = np.random.default_rng(seed)
    n, items = plan.examinees, len(plan.weights)
    names = np.array([f"Q{item + 1}" for item in range(items)])
    ids = np.array([f"E{examinee:06}" for examinee in range(n)])

    def alike(rows: int, share: float) -> Floats:
        """Standard normal values for each item, with this correlation."""
        common, own = rng.normal(size=(rows, 1)), rng.normal(size=(rows, items))
        return np.asarray(share**0.5 * common + (1 - share) ** 0.5 * own)

    ability = alike(n, 0.7)
    true = np.array(plan.mean) + plan.ability_sd * ability
    leniency = plan.leniency_sd * alike(plan.raters, 0.8)
    leniency -= leniency.mean(axis=0)
    answered = rng.random((n, items)).argsort(axis=1) < (plan.answered or items)
    objective = np.clip(np.rint(25 + 6 * ability.mean(axis=1) + rng.normal(0, 5, n)), 0, 50)
    readings = items if plan.halo is None else 1
    first = np.column_stack([rng.permutation(n) % plan.raters for _ in range(readings)])

    def another() -> Any:
        return (first + rng.integers(1, plan.raters, first.shape)) % plan.raters

    def marks(rater: Any) -> Floats:
        error = leniency[rater, np.arange(items)] + plan.error_sd * alike(n, plan.halo or 0)
        return np.asarray(np.clip(np.rint(true + error), 0, plan.top))

    def rows(rater: Any, score: Floats, role: str, among: Any = True) -> pd.DataFrame:
        who, item = np.nonzero(answered & among)
        by = np.char.add("R", np.broadcast_to(rater, score.shape)[who, item].astype(str))
        table = {"examinee": ids[who], "item": names[item], "rater": by, "score": score[who, item]}
        extra = {"objective": objective[who]} if plan.objective else {}
        return pd.DataFrame(table | {"role": role} | extra)

    second, third = another(), another()
    one, two = marks(first), marks(second)
    again = rng.random((n, 1)) < (1 if plan.twice else plan.checked)
    role = "operational" if plan.twice else "check"
    tables = [rows(first, one, "operational"), rows(second, two, role, again)]
    if plan.agreed:
        between = np.rint(one + rng.random((n, 1)) * (two - one))
        tables.append(rows(first, between, "agreed").assign(rater=""))

    worth = np.sort(np.clip(true, 0, plan.top) * answered * plan.weights, axis=1)
    composite = worth[:, -(plan.best or items) :].sum(axis=1) + plan.objective * objective
    cuts = np.unique(np.floor(np.quantile(composite, [0.1, 0.35, 0.65, 0.88]) - 0.5) + 0.5)
    cuts = cuts[cuts > 0]
    if plan.twice and not plan.agreed:
        cuts += 0.25  # midway between two composites that can occur
    exam: dict[str, Any] = {
        "combine": "mean",
        "items": {
            str(name): {"max": plan.top, "weight": weight}
            for name, weight in zip(names, plan.weights, strict=True)
        },
        "grades": {"labels": list("EDCBA")[: len(cuts) + 1], "cuts": cuts.tolist()},
    }
    if plan.objective:
        exam["objective"] = {"weight": plan.objective, "max": 50}
    if plan.answered:
        exam["choices"] = [{"items": names.tolist(), "best": plan.best or plan.answered}]
    more = rows(third, marks(third), "operational")
    return Known(pd.concat(tables, ignore_index=True), more, exam, pd.Series(composite, ids))


def found(known: Known, analysis: Analysis) -> dict[str, float]:
    """What the reliability really is, overall and by grade and boundary (the best first)."""
    final = analysis.final.table().set_index("examinee").loc[known.true.index]
    labels, cuts = known.exam["grades"]["labels"], known.exam["grades"]["cuts"]
    grade = pd.Index(labels).get_indexer(pd.Index(final["grade"]))
    true_grade = np.searchsorted(cuts, known.true, "right")
    figures = {
        "composite": final["composite"].corr(known.true) ** 2,
        "sem": np.sqrt(np.mean((final["composite"] - known.true) ** 2)),
        "right_grade_percent": 100 * np.mean(grade == true_grade),
    }
    for n, held in enumerate(range(len(cuts), -1, -1)):
        figures[f"grade {n}"] = 100 * pd.Series(true_grade[grade == held] == held).mean()
        if held:
            figures[f"boundary {n}"] = 100 * np.mean((grade >= held) == (true_grade >= held))
    return figures


def one_sitting(plan: Design, seed: int, schemes: Sequence[str] = SCHEMES) -> list[pd.DataFrame]:
    """Under each scheme as the policy, every figure as `stated` and as `found`."""
    known = simulate(plan, seed)
    twice = pd.concat([known.ratings.query("role == 'operational'"), known.second_marks])
    analysers = [
        Analyser([opened for _, opened in open_by_kind([marks]).marks])
        for marks in (known.ratings, twice)
    ]
    exams = [parse_exam(known.exam | {"policy": {"scheme": scheme}}) for scheme in schemes]
    return [_both(known, exam, *analysers) for exam in exams]


def _both(known: Known, exam: Exam, as_it_is: Analyser, marked_again: Analyser) -> pd.DataFrame:
    analysis = as_it_is.run(exam, schemes=["joint"])
    stated, real = dict(reliability.for_summary(analysis) or {}), found(known, analysis)
    for kind, figures in (
        ("grade", reliability.by_grade(analysis)["right_grade_percent"]),
        ("boundary", reliability.by_boundary(analysis)["right_side_percent"]),
    ):
        stated |= {f"{kind} {n}": percent for n, percent in enumerate(figures)}
    if forecast := reliability.second_mark(analysis):
        then = found(known, marked_again.run(exam, schemes=["joint"]))
        for name in ("sem", "right_grade_percent"):
            stated[f"then {name}"] = getattr(forecast.reliability, name)
            real[f"then {name}"] = then[name]
    return pd.DataFrame({"stated": stated, "found": real})


def main(sittings: int = 8, first_seed: int = 100) -> int:
    print("Each pair is as stated, then as found. Gaps are in percentage points.\n")
    print("| Design | Policy | Reliability | Standard error | Right grade (%) ", end="")
    print("| Largest gap: grade, boundary | Standard error, marked again ", end="")
    print("| Right grade, again | One sitting's miss: standard error (%), right grade |")
    print("|---" * 9 + "|")
    failures: list[str] = []
    for plan in DESIGNS:
        seeds = range(first_seed, first_seed + max(sittings, LEAST_EXAMINEES // plan.examinees))
        by_scheme = zip(*(one_sitting(plan, seed) for seed in seeds), strict=True)
        for scheme, tables in zip(SCHEMES, by_scheme, strict=True):
            each: pd.DataFrame = pd.concat(tables)
            mean = each.groupby(level=0).mean()
            cells = " | ".join([*_cells(mean), _typical_miss(each)])
            print(f"| {plan.title} | {scheme} | {cells} |", flush=True)
            gap = (mean["stated"] - mean["found"]).abs()
            if 100 * gap["sem"] / mean["found"]["sem"] > SEM_WITHIN:
                failures.append(f"{plan.title}, {scheme}: the standard error is out")
            if gap["right_grade_percent"] > RIGHT_GRADE_WITHIN:
                failures.append(f"{plan.title}, {scheme}: the chance of the right grade is out")
    print("\n".join(["", *failures]) or "\nEvery bound is met.")
    return int(bool(failures))


def _typical_miss(each: pd.DataFrame) -> str:
    """Root mean squares, over the sittings."""
    sem, right = each.loc[["sem"]], each.loc[["right_grade_percent"]]
    misses = 100 * (sem["stated"] / sem["found"] - 1), right["stated"] - right["found"]
    return ", ".join(f"{np.sqrt(np.mean(miss**2)):.1f}" for miss in misses)


def _cells(mean: pd.DataFrame) -> list[str]:
    def pair(name: str, places: int) -> str:
        return ", ".join(f"{x:.{places}f}" for x in mean.loc[name]) if name in mean.index else "–"

    gap = (mean["stated"] - mean["found"]).abs()
    gaps = ", ".join(f"{gap.filter(regex=f'^{kind}').max():.1f}" for kind in ("grade", "boundary"))
    now = [pair("composite", 2), pair("sem", 2), pair("right_grade_percent", 1), gaps]
    return [*now, pair("then sem", 2), pair("then right_grade_percent", 1)]


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
