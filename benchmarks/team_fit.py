"""Does Team fit put a team that misfits first, and leave sound teams alone? All is simulated.

python -m benchmarks.team_fit [sittings]
"""

import sys

import numpy as np
import pandas as pd

import raterboard
from raterboard.report.parts import main_parts
from raterboard.report.team_fit import OFF, TeamFit

# De Gruijter, Table 1, for the teams that are in a loop.
TEAMS = [(8, 5, 33), (3, 8, 16), (3, 6, 119), (4, 5, 123), (5, 7, 138), (6, 8, 76)]
TEAMS += [(7, 8, 39), (7, 3, 50), (7, 4, 26)]
ODD_TEAM = ("7", "8")
FAULTS = {"none": (0, 1), "level": (0.8, 1), "tilt": (0, 1.6)}


def marks(seed: int, shift: float = 0, stretch: float = 1) -> pd.DataFrame:
    """Half marks out of 20. With rater 8 alone, rater 7 marks higher by `shift`, or stretches."""
    rng = np.random.default_rng(seed)
    leniency = rng.normal(0, 0.4, 9)
    raters = np.repeat([team[:2] for team in TEAMS], [team[2] for team in TEAMS], axis=0)
    true = rng.normal(0, 1.5, (len(raters), 1)).repeat(2, axis=1)
    is_odd = (raters == list(map(int, ODD_TEAM))).all(axis=1)
    true[is_odd, 0] = stretch * true[is_odd, 0] + shift
    score = np.round(2 * (10 + true + leniency[raters] + rng.normal(0, 0.75, true.shape))) / 2
    columns = {"rater": raters.ravel().astype(str), "score": score.ravel().clip(0, 20)}
    return pd.DataFrame({"examinee": np.arange(score.size) // 2, **columns})


def ranking(ratings: pd.DataFrame) -> pd.DataFrame:
    fit = raterboard.analyse(ratings, {"items": {"essay": {"max": 20}}}, "joint").analysis.fit
    return TeamFit(fit, main_parts(fit)[0], "joint").teams


def main(sittings: int = 200) -> None:
    print("fault, % first by evidence, % first by typical gap, % of sittings with any out of line")
    for name, fault in FAULTS.items():
        found = []
        for seed in range(1000, 1000 + sittings):
            table = ranking(marks(seed, *fault)).set_index(["rater_1", "rater_2"])
            firsts = table.index[0], table["gap_after"].idxmax()
            found.append([*(first == ODD_TEAM for first in firsts), OFF in set(table["team_fit"])])
        print(name, *(100 * np.mean(found, axis=0)).round(1))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
