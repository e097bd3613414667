"""Time and peak memory of the whole command: python -m benchmarks.speed"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SAMPLES = Path(__file__).resolve().parent.parent / "sample_data"
RUNS = 5


def measure(*arguments: object) -> tuple[float, float]:
    """Seconds and peak megabytes of one run of the command, from start to exit."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "raterboard", *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {' '.join(command)}")
    return time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def report(title: str, *arguments: object) -> None:
    with tempfile.TemporaryDirectory() as out:
        runs = [measure("analyse", *arguments, "--out", out) for _ in range(RUNS)]
    seconds, megabytes = zip(*runs, strict=True)
    print(f"| {title} | {statistics.median(seconds):.1f} s | {max(megabytes):.0f} MB |", flush=True)


def main() -> None:
    english = SAMPLES / "english.csv", "--exam", SAMPLES / "english.toml"
    print(f"| Work | Median of {RUNS} runs | Peak memory |\n|---|---|---|")
    report("English sample: eight schemes, the verdict and the flags, to CSV", *english)
    report("The same, to a workbook", *english, "--format", "xlsx")
    report("The same, to a PDF", *english, "--format", "pdf")
    report("English sample: `joint` and the verdict alone, to CSV", *english, "--scheme", "joint")


if __name__ == "__main__":
    main()
