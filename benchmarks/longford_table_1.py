"""Grades changed on the simulated AP exams, beside Longford's Table 1.

python -m benchmarks.longford_table_1
"""

import pandas as pd

import raterboard
from raterboard.simulate.samples import SAMPLES, SEED

SITTINGS = 20
TABLE_1 = {
    "psychology": {"sadj": 2.62, "uadj": 2.75, "tadj": 7.21},
    "english": {"sadj": 6.31, "uadj": 6.38, "tadj": 42.23},
}


def main() -> None:
    print(f"| Exam | Scheme | Longford | The sample | Mean of {SITTINGS} sittings (range) |")
    print("|---|---|---|---|---|")
    for name, printed in TABLE_1.items():
        sample = SAMPLES[name]
        changed = pd.DataFrame(
            raterboard.analyse(sample.ratings(seed), sample.exam, list(printed)).summary[
                "changed_percent"
            ]
            for seed in range(SEED, SEED + SITTINGS)
        )
        for scheme, percent in printed.items():
            runs = changed[scheme]
            spread = f"{runs.mean():.2f} ({runs.min():.2f} to {runs.max():.2f})"
            print(f"| {name.title()} | `{scheme}` | {percent} | {runs[0]:.2f} | {spread} |")


if __name__ == "__main__":
    main()
