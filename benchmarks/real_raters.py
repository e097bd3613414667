"""The verdict on real raters' marks: python -m benchmarks.real_raters FOLDER [DRAWS]

The folder has public data sets as NAME.csv, with the columns examinee, item, rater and score.
docs/benchmarks.md says where they come from. Exits 1 if the verdict misses a bound given there.
"""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

import raterboard

MANY = 5  # raters of one script
LEAST_MEAN_GAIN = 2.2  # percent of grades


@dataclass(frozen=True)
class DataSet:
    name: str
    low: int
    high: int
    step: float = 1
    task: str = ""  # the start of the names of the items to use


DATA_SETS = (
    DataSet("immer02", 0, 3),
    DataSet("austria_writing", 0, 3),
    DataSet("immer01a", 0, 3, task="E_"),
    DataSet("immer04a", 0, 7, task="s1_"),
    DataSet("uto_drift", 1, 5),
    DataSet("skating2018", 0, 10, 0.25),
    DataSet("johnson_albert_essays", 1, 10),
)


def one_draw(data: DataSet, marks: pd.DataFrame, seed: int) -> dict[str, float]:
    """A third of the scripts that many raters read are held out. Each of their readings becomes an
    examinee who was marked once, and whose true composite is the mean of the other readings."""
    totals = marks.groupby(["examinee", "rater"])["score"].sum()
    readers = totals.groupby("examinee").size()
    common = readers.index[readers >= MANY]
    held = np.random.default_rng(seed).choice(common, len(common) // 3, replace=False)
    every = totals
    totals = totals[totals.index.isin(held, level="examinee")]
    by_script = totals.groupby("examinee")
    truth = (by_script.transform("sum") - totals) / (by_script.transform("size") - 1)
    truth.index = pd.Index([f"{script} read by {rater}" for script, rater in truth.index])
    alone = marks["examinee"] + " read by " + marks["rater"]
    marks = marks.assign(examinee=alone.where(marks["examinee"].isin(held), marks["examinee"]))

    cuts = np.unique(np.floor(np.percentile(every, [20, 50, 80]) / data.step) + 0.5) * data.step
    exam = {
        "combine": "mean",
        "items": {item: {"min": data.low, "max": data.high} for item in marks["item"].unique()},
        "grades": {"labels": list(range(len(cuts) + 1)), "cuts": cuts.tolist()},
    }
    report = raterboard.analyse(marks, exam, "joint")
    grades, recommended = report.grades.set_index("examinee"), report.summary["recommended"]
    true_grade = np.searchsorted(cuts, truth.round(6), "right")
    marked, followed = (
        100 * np.mean(grades.loc[truth.index, f"{name}_grade"].astype(int) != true_grade)
        for name in ("operational", recommended)
    )
    return {"marked": marked, "followed": followed, "adjusted": recommended != "operational"}


def averages(data: DataSet, folder: Path, draws: int) -> pd.Series:
    marks = pd.read_csv(
        folder / f"{data.name}.csv", dtype={"examinee": str, "item": str, "rater": str}
    )
    marks = marks[marks["item"].str.startswith(data.task)]
    marks = marks.drop_duplicates(["examinee", "item", "rater"])
    is_whole = (
        marks.groupby(["examinee", "rater"])["item"].transform("size") == marks["item"].nunique()
    )
    return pd.DataFrame(one_draw(data, marks[is_whole], seed) for seed in range(draws)).mean()


def main(folder: Path, draws: int) -> int:
    print("| Data | Told to adjust | As marked | Following the verdict | Gain |")
    print("|---|---|---|---|---|")
    gains = []
    for data in DATA_SETS:
        marked, followed, adjusted = averages(data, folder, draws)
        gains.append(marked - followed)
        figures = f"{marked:.1f} | {followed:.1f} | {gains[-1]:.1f}"
        print(f"| `{data.name}` | {adjusted * draws:.0f} of {draws} | {figures} |", flush=True)
    print(f"\nThe mean gain is {np.mean(gains):.2f} points.")
    return int(min(gains) < 0 or np.mean(gains) <= LEAST_MEAN_GAIN)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 20))
