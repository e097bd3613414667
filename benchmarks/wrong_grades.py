"""The verdict where its model is wrong, in grades: python -m benchmarks.wrong_grades [SITTINGS]

Exits 1 if it misses a bound of docs/benchmarks.md.
"""

import sys
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

import raterboard
from benchmarks.situations import Situation, simulate

MOST_HARM = 0.3  # percent of grades
KEPT_WITH_SLIPS = 0.8  # of the gain
PROMISED_WRONG, PROMISED_GAIN = 0.1, 1.0  # a share of those found; percent of grades
COVERAGE = 0.9

_PERCENT: dict[str, Any] = {
    "top": 100,
    "mean": 61,
    "ability_sd": 11,
    "error_sd": 4,
    "cuts": (39.5, 49.5, 59.5, 69.5),
}
_TWICE: dict[str, Any] = {
    "top": 20,
    "mean": 10,
    "ability_sd": 2.5,
    "error_sd": 1,
    "cuts": (7.75, 10.75, 13.75),
    "second": "everyone",
    "role": "",
}
CLEAN = Situation("Raters differ, and a random tenth is checked", leniency_sd=4, **_PERCENT)
SLIPS = replace(CLEAN, title="The same, with 1% of marks missing a digit", slips=0.01)
ONE_RATER = Situation("One rater of 70 marks 2 points high", 2_100, 70, far_out=2, **_TWICE)
SITUATIONS = (
    CLEAN,
    SLIPS,
    Situation("Fair raters, and a random tenth is checked"),
    Situation("Fair raters, 1% of slips, random checks", slips=0.01, **_PERCENT),
    Situation(
        "Fair raters, a few slips, seniors re-mark the fails",
        slips=0.0025,
        second="fails",
        role="remark",
        seniors=True,
        **_PERCENT,
    ),
    Situation("Fair raters, seniors hear appeals", second="appeals", role="remark", seniors=True),
    Situation("The same, with no roles", second="appeals", role="", seniors=True),
    Situation("Fair raters, who re-mark each other's fails", second="fails", role="remark"),
    Situation(
        "Fair raters, seniors mark fails again, no roles", second="fails", role="", seniors=True
    ),
    Situation("Fair raters, borderlines checked", second="borderlines"),
    Situation(
        "Raters differ, fails checked, dealing declared",
        leniency_sd=2,
        second="fails",
        declared=True,
    ),
    Situation("Raters drift, checks in the first two days", drift_sd=2.5, second="first days"),
    Situation(
        "Raters differ and hardly drift, the same checks",
        leniency_sd=2,
        drift_sd=0.2,
        second="first days",
    ),
    Situation("Fair raters, who mark seeds differently", second="none", seeds=20, on_guard_sd=2),
    Situation(
        "Raters differ, the top grade needs full marks",
        mean=35.5,
        leniency_sd=1.5,
        cuts=(29.5, 34.5, 37.5, 39.5),
    ),
    Situation(
        "Raters differ, nine second marks in ten are copied",
        leniency_sd=1.5,
        second="everyone",
        role="operational",
        copied=0.9,
    ),
    Situation("Raters differ, a quarter of checks are copied", leniency_sd=2, copied=0.25),
    Situation(
        "Raters differ, and know most seeds", leniency_sd=1.5, second="none", seeds=20, copied=0.8
    ),
    ONE_RATER,
    Situation("Unlinked panels, one marks 3 points high", 1_500, panel_gap=3, **_TWICE),
    Situation("The same, dealing declared", 1_500, panel_gap=3, declared=True, **_TWICE),
    Situation("Two raters 2 points apart mark everything", 200, 2, far_out=2, **_TWICE),
)


def one_sitting(situation: Situation, seed: int) -> dict[str, float]:
    """In percent of grades. A promise is NaN where Raterboard makes none."""
    known = simulate(situation, seed)
    report = raterboard.analyse(known.ratings, known.exam, "joint")
    summary, grades = report.summary, report.grades.set_index("examinee")
    both = "operational", summary["recommended"]
    marked, followed = (
        100 * np.mean(grades[f"{name}_grade"].astype(int) != known.true_grade) for name in both
    )
    promises = summary["wrong_grades"] or dict.fromkeys(both, np.nan)
    promised, promised_after = (100 * promises[name] / len(grades) for name in both)
    listed = set(zip(report.suspects["examinee"], report.suspects["rater"], strict=True))
    return {
        "marked": marked,
        "followed": followed,
        "promised": promised,
        "promised_after": promised_after,
        "false_suspects": len(listed - known.slips),
        **{kind: summary["verdict"] == kind for kind in ("adjust", "negligible", "cannot tell")},
    }


def averages(situation: Situation, sittings: int) -> pd.Series:
    return pd.DataFrame(one_sitting(situation, seed) for seed in range(sittings)).mean()


def misses(situation: Situation, mean: pd.Series) -> list[str]:
    gain, promised_gain = (
        mean["marked"] - mean["followed"],
        mean["promised"] - mean["promised_after"],
    )
    # Between unlinked panels, Raterboard says that its count takes the gap for ability.
    is_known = not situation.panel_gap or situation.declared
    is_unfair = situation.leniency_sd or situation.panel_gap or situation.drift_sd
    bounds = {
        "does harm": -gain > MOST_HARM,
        "gives a false all-clear": is_unfair and mean["negligible"] > 0.05,
        "miscounts wrong grades": is_known
        and abs(mean["promised"] - mean["marked"]) > PROMISED_WRONG * mean["marked"],
        "misjudges the gain": abs(promised_gain - gain) > PROMISED_GAIN,
    }
    return [fault for fault, holds in bounds.items() if holds]


def far_out_rater(situation: Situation, seed: int) -> tuple[bool, bool]:
    """Whether the rater's interval holds their leniency, and whether the verdict names them."""
    known = simulate(situation, seed)
    report = raterboard.analyse(known.ratings, known.exam, "joint")
    own = report.raters.set_index("rater").reindex(index=["R00"], columns=["low", "high"]).iloc[0]
    return own["low"] <= known.leniency["R00"] <= own["high"], '"R00"' in report.summary["reason"]


def _far_out_table(sittings: int) -> list[str]:
    print("\n| Raters | The others' spread | Marked | Interval holds (%) | Named (%) |")
    print("|---|---|---|---|---|")
    held = []
    for raters, spread, twice in product((20, 70), (0, 0.3), (True, False)):
        plan = replace(ONE_RATER, raters=raters, examinees=30 * raters, leniency_sd=spread)
        if not twice:
            plan = replace(plan, examinees=100 * raters, second="random", role="check")
        holds, named = np.mean([far_out_rater(plan, seed) for seed in range(sittings)], axis=0)
        design = "Twice, 60 each" if twice else "Once, 100 each, a tenth checked"
        print(f"| {raters} | {spread} | {design} | {100 * holds:.0f} | {100 * named:.0f} |")
        held.append((holds, named))
    return ["the far-out rater is missed"] if min(np.mean(held, axis=0)) < COVERAGE else []


def main(sittings: int) -> int:
    print("| Situation | Adjust, no need, cannot tell | As marked | Following the verdict ", end="")
    print("| Promised: as marked, following |\n|---|---|---|---|---|")
    failures, gains, false_suspects = [], {}, 0.0
    for situation in SITUATIONS:
        mean = averages(situation, sittings)
        kinds = ", ".join(
            f"{sittings * mean[k]:.0f}" for k in ("adjust", "negligible", "cannot tell")
        )
        promise = f"{mean['promised']:.1f}, {mean['promised_after']:.1f}"
        cells = kinds, f"{mean['marked']:.1f}", f"{mean['followed']:.1f}", promise
        print(f"| {situation.title} | {' | '.join(cells).replace('nan, nan', '–')} |", flush=True)
        failures += [f"{situation.title}: {fault}" for fault in misses(situation, mean)]
        gains[situation] = mean["marked"] - mean["followed"]
        false_suspects += sittings * mean["false_suspects"]
    print(f"\nWith slips, {gains[SLIPS] / gains[CLEAN]:.0%} of the gain is kept.")
    print(f"Sound marks listed as slips, in all: {false_suspects:.0f}.")
    if gains[SLIPS] < KEPT_WITH_SLIPS * gains[CLEAN]:
        failures.append("slips take too much of the gain")
    failures += _far_out_table(5 * sittings)
    print("\n".join(["", *failures]) or "\nEvery bound is met.")
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 20))
