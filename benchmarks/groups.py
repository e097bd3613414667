"""Uneven raters found, and sound ones flagged: python -m benchmarks.groups [SITTINGS] [FIRST SEED]

Every sitting is simulated, and goes through `raterboard.analyse`. Exits 1 if a bound is missed.
`python -m benchmarks.groups speed` times the test on 500,000 examinees.
"""

import sys
import time
from dataclasses import replace

import pandas as pd

import raterboard
from raterboard.raters.evenness.testing import examine
from raterboard.simulate.groups import COLUMN, GROUP, Groups, simulate_groups

LEAST_FOUND, MOST_FALSE = 90, 3  # percent
PLAIN = Groups()
HARD = replace(PLAIN, weaker=1.0, odd_raters=True)
RUBRIC = replace(HARD, criteria=4, top=5, mean=2.7, true_sd=1.0, error_sd=0.55)
# The title, the design, and whether LEAST_FOUND binds. MOST_FALSE always does.
SCENARIOS = (
    ("Groups of equal ability", PLAIN, True),
    ("The group is 1 SD weaker", replace(PLAIN, weaker=1.0), True),
    ("Weaker, and there are odd raters", HARD, True),
    ("Odd raters, dealt unevenly", replace(HARD, dealt_unevenly=True, scripts=190), True),
    ("Odd raters, with three columns", replace(HARD, more_columns=True), True),
    ("Odd raters, with two partners each", replace(HARD, partners="neighbours"), True),
    ("Odd raters, checked by two leaders", replace(HARD, partners="leaders", scripts=228), True),
    ("Odd raters, where a leader is uneven", replace(HARD, partners="leaders", uneven=15), True),
    ("Odd raters, on four criteria out of 5", RUBRIC, True),
    ("Odd raters, with a crowded top mark", replace(HARD, mean=35), True),
    ("Odd raters, with reliability 0.6", replace(HARD, error_sd=4.5), True),
    ("Odd raters, with 400 of the group each", replace(HARD, scripts=1300, error_sd=3.5), True),
    ("Odd raters, with 12 of the group each", replace(HARD, scripts=39), False),
    ("Odd raters, in fixed pairs", replace(HARD, partners="pairs"), False),
)  # fmt: skip
TITLES = (
    "Found (%)", "Sound raters flagged (%)", "Sittings with any such flag (%)",
    "Difference found (true: −2 error SD)", "Sound raters' intervals that hold 0 (%)",
)  # fmt: skip


def outcome(plan: Groups, seed: int) -> pd.DataFrame:
    """By rater: whether they are flagged, and their figures on the group."""
    ratings = simulate_groups(plan, seed)
    report = raterboard.analyse(ratings, plan.exam, "additive")
    uneven = report.flags["rater"][report.flags["flag"] == "uneven"]
    table = report.groups[(report.groups["column"] == COLUMN) & (report.groups["group"] == GROUP)]
    table = table.set_index("rater").reindex(ratings["rater"].unique())
    return table.assign(flagged=table.index.isin(uneven), seed=seed)


def figures(plan: Groups, seeds: range) -> list[float]:
    every = pd.concat([outcome(plan, seed) for seed in seeds])
    uneven, sound = every.loc[[plan.uneven_rater]], every.drop(plan.uneven_rater)
    compared = sound.dropna()
    return [
        100 * uneven["flagged"].mean(),
        100 * sound["flagged"].mean(),
        100 * sound["flagged"].groupby(sound["seed"].to_numpy()).any().mean(),
        uneven["difference"].mean() / plan.error_sd,
        100 * ((compared["low"] < 0) & (compared["high"] > 0)).mean(),
    ]


def main(sittings: int = 50, first: int = 1000) -> int:
    print(f"| In {sittings} sittings | {' | '.join(TITLES)} | Bounds |\n{'|---' * 7}|")
    missed = False
    for title, plan, must_find in SCENARIOS:
        found, false, *_ = row = figures(plan, range(first, first + sittings))
        met = false < MOST_FALSE and (found >= LEAST_FOUND or not must_find)
        missed |= not met
        cells = " | ".join(f"{x:.{d}f}" for x, d in zip(row, (0, 2, 0, 2, 0), strict=True))
        print(f"| {title} | {cells} | {'met' if met else 'MISSED'} |", flush=True)
    return int(missed)


def speed() -> int:
    """CPU seconds for one column, with a tenth of the scripts marked twice, and with all."""
    plan = replace(PLAIN, raters=1500, scripts=667)
    ratings = simulate_groups(plan, 0).drop(columns="date")
    is_second = ratings["examinee"].duplicated()
    for title, kept in (("a tenth", ratings.index // plan.raters % 10 == 0), ("all", True)):
        fit = raterboard.analyse(ratings[~is_second | kept], {}, "sadj").analysis.fit
        profiles, start = fit.profiles(), time.process_time()
        flagged = examine(fit.sitting, {COLUMN: COLUMN}, profiles).flagged
        took = time.process_time() - start
        print(f"{len(fit.sitting.examinees):,} examinees, {title} twice: {took:.2f} s; {flagged}")
    return 0


if __name__ == "__main__":
    sys.exit(speed() if sys.argv[1:] == ["speed"] else main(*map(int, sys.argv[1:])))
