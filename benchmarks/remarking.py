"""The re-mark list on simulated three-essay exams of 20,000: python -m benchmarks.remarking

Exits 1 if the list misses a bound of docs/benchmarks.md.
"""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd

import raterboard
from raterboard.simulate.marked_once import simulate
from raterboard.simulate.samples import ENGLISH, SAMPLES

SITTINGS, BUDGET = 10, 1_000


def one_sitting(seed: int) -> dict[str, float]:
    exam = SAMPLES["english"].exam
    assert exam.grades is not None
    truth = simulate(replace(ENGLISH, examinees=20_000), seed)
    report = raterboard.analyse(truth.ratings, exam, "joint")

    first = truth.ratings.assign(effect=truth.effects).query("role == 'operational'")
    # The true grade is that of average raters of this panel, whose common level nobody can see.
    essays = truth.true_scores.sum(axis=1) + first.groupby("item")["effect"].mean().sum()
    objective = first.groupby("examinee")["objective"].first()
    true = float(exam.rules("A").weight) * essays + float(exam.objective.weight or 0) * objective
    cuts = np.array(exam.grades.cuts, dtype=float)
    grades = report.grades.set_index("examinee")
    wrong = grades["operational_grade"].astype(int) != np.searchsorted(cuts, true, "right") + 1

    distance = np.abs(grades["operational_composite"].to_numpy()[:, None] - cuts).min(axis=1)
    listing = report.remarks(BUDGET)
    return {
        "Wrong grades in all": wrong.sum(),
        "Among the 1,000 nearest to a cut": wrong.iloc[np.argsort(distance)[:BUDGET]].sum(),
        "Among the 1,000 listed": wrong[listing["examinee"]].sum(),
        "Promised by their risks": listing["risk"].sum(),
    }


def meets_bounds(run: pd.Series) -> bool:
    _, nearest, found, promised = run
    return bool(found >= 1.6 * nearest and abs(promised - found) <= 0.06 * found)


def main() -> int:
    runs = pd.DataFrame(map(one_sitting, range(SITTINGS)))
    print(f"| Wrong grades | Mean of {SITTINGS} sittings | Range |\n|---|---|---|")
    for title, values in runs.items():
        print(f"| {title} | {values.mean():,.0f} | {values.min():,.0f} to {values.max():,.0f} |")
    print(f"\nSittings that meet both bounds: {runs.apply(meets_bounds, axis=1).sum()}")
    return int(not meets_bounds(runs.mean()))


if __name__ == "__main__":
    sys.exit(main())
