"""The rater effect left in a score, on simulated sittings: python -m benchmarks.verdict [SITTINGS]

Exits 1 if the recommended scores miss a bound of docs/benchmarks.md.
"""

import sys
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

import raterboard
from raterboard.simulate.marked_once import Plan, Simulated, simulate
from raterboard.simulate.samples import SCHOOLS

SCHEMES = ["additive", "sadj", "joint"]
MOST_HARM = 0.03
COVERAGE = 92, 98


@dataclass(frozen=True)
class Scenario:
    title: str
    plan: Plan
    # The figures to come near, without and with the objective score: an earlier prototype's.
    targets: tuple[float, float] | None = None
    roles: bool = True


def _plan(dealing: Any, raters: int = 40, item: dict[str, Any] | None = None, **rest: Any) -> Plan:
    essay = replace(SCHOOLS.items[0], workloads={f"R{j}": 1.0 for j in range(raters)})
    return replace(SCHOOLS, dealing=dealing, items=(replace(essay, **(item or {})),), **rest)


RANDOM, CENTRES, ABILITY = "at random", "by centre", "by ability of centre"
_FAIR = {"leniency_variance": 0.0}
_AP: dict[str, Any] = {"examinees": 36_000, "raters": 120, "item": {"checked": 250}}
_UNEQUAL = {"workloads": {f"R{j}": 1.17**j for j in range(40)}}
SCENARIOS = (
    Scenario("At random", _plan(RANDOM), (0.086, 0.083)),
    Scenario("By whole centres", _plan(CENTRES), (0.162, 0.088)),
    Scenario("By centres of like ability", _plan(ABILITY), (0.176, 0.082)),
    Scenario(
        "The same, centres also differing in writing alone",
        _plan(ABILITY, centre_writing_sd=0.5),
        (0.191, 0.173),
    ),
    Scenario("By ability, checked within five regions", _plan(ABILITY, panels=5), (0.192, 0.153)),
    Scenario(
        "By ability, 3,000 double-marked in two unlinked panels",
        _plan(ABILITY, item={"checked": 3000}, examinees=3000, panels=2, second_role="operational"),
        (0.081, 0.076),
    ),
    Scenario("By whole centres, 2% checked", _plan(CENTRES, item={"checked": 240}), (0.191, 0.093)),
    Scenario("At random, AP's design", _plan(RANDOM, **_AP), (0.107, 0.097)),
    Scenario("By whole centres, AP's design", _plan(CENTRES, **_AP), (0.232, 0.120)),
    Scenario("At random, fair raters", _plan(RANDOM, item=_FAIR), (0.001, 0.003)),
    Scenario("By whole centres, fair raters", _plan(CENTRES, item=_FAIR), (0.023, 0.001)),
    Scenario("By ability, fair raters", _plan(ABILITY, item=_FAIR), (0.016, 0.005)),
    Scenario(
        "By ability, all marked twice",
        _plan(ABILITY, item={"checked": 12_000}, second_role="operational"),
    ),
    Scenario(
        "By ability, second marks with no role",
        _plan(ABILITY, second_role="operational"),
        roles=False,
    ),
    Scenario(
        "By ability, two panels joined by 5 essays", _plan(ABILITY, panels=2, across_panels=5)
    ),
    Scenario("By ability, no second marks", _plan(ABILITY, item={"checked": 0})),
    Scenario("By ability, leniency fading at the ends", _plan(ABILITY, fading=True)),
    Scenario("By ability, workloads from 4 to 1,750", _plan(ABILITY, item=_UNEQUAL)),
)


def one_sitting(scenario: Scenario, seed: int, objective: bool) -> dict[str, float]:
    """The allocation is left unknown, and the centres are not disclosed."""
    truth = simulate(scenario.plan, seed)
    hidden = [
        "centre",
        *([] if objective else ["objective"]),
        *([] if scenario.roles else ["role"]),
    ]
    exam = {"items": {"essay": {"max": 9}}}
    report = raterboard.analyse(truth.ratings.drop(columns=hidden), exam, SCHEMES)

    counted = truth.ratings["role"] == "operational"
    effect = truth.effects[counted].groupby(truth.ratings["examinee"]).mean()
    scores = report.scores.set_index("examinee")
    left = {
        name: float((effect + scores[name] - scores["operational"]).std(ddof=0))
        for name in ("operational", *SCHEMES)
        if name in scores
    }
    recommended = report.summary["recommended"]
    return left | {
        "recommended": left[recommended],
        "adjusted": recommended != "operational",
        "covered": _covered(truth, report),
    }


def _covered(truth: Simulated, report: raterboard.Report) -> float:
    """The share of joint's intervals that hold the true leniency, centred as joint centres it."""
    table = report.raters.query("scheme == 'joint'").set_index("rater").dropna(subset="leniency")
    if table.empty:
        return np.nan
    overlap = report.analysis.fit.evidence.overlap["essay"]
    group = pd.Series(overlap.teams.group, overlap.item.raters)[table.index]
    load = truth.ratings.query("role == 'operational'")["rater"].value_counts()[table.index]
    true = truth.leniency["essay"][table.index]
    true -= (true * load).groupby(group).transform("sum") / load.groupby(group).transform("sum")
    return float(true.between(table["low"], table["high"]).mean())


def averages(scenario: Scenario, sittings: int, objective: bool) -> pd.Series:
    return pd.DataFrame(one_sitting(scenario, seed, objective) for seed in range(sittings)).mean()


def misses(scenario: Scenario, mean: pd.Series, objective: bool) -> list[str]:
    found = []
    if mean["recommended"] > mean["operational"] + MOST_HARM:
        found.append("worse than no adjustment")
    if scenario.targets and mean["recommended"] > 1.1 * scenario.targets[objective] + 0.02:
        found.append(f"not near {scenario.targets[objective]}")
    return found


def main(sittings: int) -> int:
    print(
        "| Scripts dealt | No adjustment | `sadj` | `additive` | `joint` | Recommended "
        "| Recommended, with objective | Coverage (%) |\n|---|---|---|---|---|---|---|---|"
    )
    failures = []
    for scenario in SCENARIOS:
        means = [averages(scenario, sittings, objective) for objective in (False, True)]
        figures = [means[0].get(name) for name in ("operational", "sadj", "additive", "joint")]
        figures += [mean["recommended"] for mean in means]
        cells = ["–" if figure is None else f"{figure:.3f}" for figure in figures]
        coverage = [100 * mean["covered"] for mean in means]
        essay = scenario.plan.items[0]
        judged = essay.leniency_variance and essay.checked and not scenario.plan.fading
        cells.append(", ".join(f"{percent:.1f}" for percent in coverage) if judged else "–")
        print(f"| {scenario.title} | {' | '.join(cells)} |", flush=True)
        for objective, mean in enumerate(means):
            failures += [f"{scenario.title}: {m}" for m in misses(scenario, mean, bool(objective))]
        if judged and not all(COVERAGE[0] <= percent <= COVERAGE[1] for percent in coverage):
            failures.append(f"{scenario.title}: coverage")
    print("\n".join(failures) or "\nEvery bound is met.")
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 30))
