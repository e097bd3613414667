"""The simulated files that the speed benchmarks read: python -m benchmarks.sittings DIR"""

import sys
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import tomli_w
from pyarrow import csv

from raterboard.simulate.marked_once import ItemPlan, ObjectivePlan, Plan, simulate

SEED = 2026


@dataclass(frozen=True)
class Size:
    examinees: int
    raters: int  # of each essay
    second_marks: int  # likewise
    essays: int = 1
    second_role: str = "check"
    objective: bool = False


SIZES = {
    "national": Size(500_000, 1_500, 25_000),
    "three-essays": Size(36_000, 120, 1_800, essays=3, objective=True),
    "three-essays-tenfold": Size(360_000, 1_200, 18_000, essays=3, objective=True),
    "six-million": Size(6_000_000, 6_000, 6_000_000, second_role="operational"),
}


def write(name: str, folder: Path) -> None:
    """`name`.csv, with exam files that declare a random allocation and that leave it unknown."""
    size = SIZES[name]
    items = tuple(
        ItemPlan(
            item,
            {f"{item}{n:04}": 1.0 for n in range(size.raters)},
            mean=4.5,
            true_variance=2,
            leniency_variance=0.14,
            inconsistency_variance=0.8,
            checked=size.second_marks,
        )
        for item in "ABC"[: size.essays]
    )
    objective = ObjectivePlan(mean=30, sd=9, top=60) if size.objective else None
    plan = Plan(size.examinees, items, objective, second_role=size.second_role)
    ratings = pa.Table.from_pandas(simulate(plan, SEED).ratings, preserve_index=False)
    folder.mkdir(parents=True, exist_ok=True)
    csv.write_csv(ratings, folder / f"{name}.csv", csv.WriteOptions(quoting_style="none"))

    mean = 4.5 * size.essays + (7.5 if objective else 0)
    exam = {
        "items": {item.name: {"max": item.top} for item in items},
        "grades": {"labels": list("EDCBA"), "cuts": [round(mean * k / 9) for k in (5, 8, 11, 14)]},
        **({"objective": {"weight": 0.25}} if objective else {}),
    }
    for allocation in ("random", "unknown"):
        text = tomli_w.dumps({"allocation": allocation, **exam})
        (folder / f"{name}-{allocation}.toml").write_text(text, "utf-8")


if __name__ == "__main__":
    for each in sys.argv[2:] or SIZES:
        write(each, Path(sys.argv[1]))
