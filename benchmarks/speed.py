"""The whole command beside an R script, and as sittings grow: python -m benchmarks.speed [PART]

The parts are peer, growth, formats and six-million; by default, all. `peer` needs Rscript with
lme4 and data.table. Nothing heavy is imported here, as a child starts with its parent's memory.
"""

import compileall
import csv
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
RUNS = 3
AGREEMENT = 0.001  # points between a leniency here and lme4's


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float


def measure(*command: object) -> Cost:
    """From start to exit."""
    start = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {command}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(time.perf_counter() - start, usage.ru_maxrss * unit / 1e9)


def timed(title: str, *command: object, runs: int = RUNS) -> Cost:
    costs = [measure(*command) for _ in range(runs)]
    cost = Cost(statistics.median(c.seconds for c in costs), max(c.gigabytes for c in costs))
    print(f"| {title} | {cost.seconds:.1f} s | {cost.gigabytes:.2f} GB |", flush=True)
    return cost


def analysis(folder: Path, name: str, allocation: str, *options: str) -> list[object]:
    """The command for one of `benchmarks.sittings`, which is written first if need be."""
    marks, exam = folder / f"{name}.csv", folder / f"{name}-{allocation}.toml"
    if not marks.exists():
        measure(sys.executable, "-m", "benchmarks.sittings", folder, name)
    arguments = marks, "--exam", exam, "--out", folder / "out", *options
    return [sys.executable, "-m", "raterboard", "analyse", *arguments]


def leniencies(path: Path) -> dict[str, float]:
    with path.open(encoding="utf-8") as file:
        return {row["rater"]: float(row["leniency"]) for row in csv.DictReader(file)}


Targets = Iterator[tuple[str, bool]]  # what was found, and whether it is met


def peer(folder: Path) -> Targets:
    command = analysis(folder, "national", "random", "--scheme", "joint")
    script = "Rscript", HERE / "peer.R", folder / "national.csv", folder
    theirs = timed("500,000 examinees, 1,500 raters: R with `fread` and `lmer`", *script)
    joint = timed("The same file, declared random: `--scheme joint`", *command)
    ours, lme4 = leniencies(folder / "out" / "raters.csv"), leniencies(folder / "raters.csv")
    gap = max(abs(ours[rater] - leniency) for rater, leniency in lme4.items())
    command = analysis(folder, "national", "unknown")
    every = timed("The same file, allocation unknown: eight schemes", *command)
    yield f"Leniencies are within {gap:.6f} of lme4's", gap < AGREEMENT
    for what, cost, least in (("`joint` is", joint, 10), ("Eight schemes are", every, 2)):
        times = theirs.seconds / cost.seconds
        yield f"{what} {times:.1f} times as fast as R (at least {least})", times >= least


def growth(folder: Path) -> Targets:
    title = "Three essays, {} examinees, {} raters: eight schemes"
    small = timed(title.format("36,000", 360), *analysis(folder, "three-essays", "unknown"))
    command = analysis(folder, "three-essays-tenfold", "unknown")
    large = timed(title.format("360,000", "3,600"), *command)
    times = large.seconds / small.seconds
    yield f"Ten times the size takes {times:.1f} times as long (at most 10)", times <= 10
    yield f"It takes {large.gigabytes:.2f} GB (under 2)", large.gigabytes < 2


def formats(folder: Path) -> Targets:
    for name, examinees in (("three-essays", "36,000"), ("national", "500,000")):
        for form, title in (("xlsx", "a workbook"), ("pdf", "a PDF")):
            command = analysis(folder, name, "unknown", "--format", form)
            timed(f"{examinees} examinees, eight schemes, to {title}", *command)
    yield from ()


def six_million(folder: Path) -> Targets:
    command = analysis(folder, "six-million", "unknown")
    cost = timed("Six million essays marked twice, 6,000 raters: eight schemes", *command, runs=1)
    yield f"Six million essays take {cost.gigabytes:.2f} GB (under 8)", cost.gigabytes < 8


PARTS: dict[str, Callable[[Path], Targets]] = {
    "peer": peer,
    "growth": growth,
    "formats": formats,
    "six-million": six_million,
}


def main(parts: list[str]) -> int:
    compileall.compile_dir(HERE.parent / "raterboard", quiet=1)  # as installing does
    print("| Work | Time | Peak memory |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        targets = [target for part in parts for target in PARTS[part](Path(folder))]
    for found, is_met in targets:
        print(f"\n{'Met' if is_met else 'MISSED'}: {found}.", end="")
    print()
    return 0 if all(is_met for _, is_met in targets) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or list(PARTS)))
