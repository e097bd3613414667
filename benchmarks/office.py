"""Several users on one server: python -m benchmarks.office DIR [NAME]

DIR holds the files of `python -m benchmarks.sittings DIR national`. With the NAME of another of
its sittings, only the first measure runs, on that one. Memory is read from Linux.
"""

import itertools
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks.office_user import User
from benchmarks.servers import running

SAMPLES = Path(__file__).resolve().parent.parent / "sample_data"
SMALL = SAMPLES / "psychology.csv", SAMPLES / "psychology.toml"
PAGES = ("summary", "raters", "grades", "decide", "")


@contextmanager
def server(**environment: str) -> Iterator[tuple[Callable[[], User], Callable[[], str]]]:
    """A way to get a new user, and one to describe the server's memory."""
    with (
        tempfile.TemporaryDirectory() as folder,
        running("command", Path(folder), **environment) as dashboard,
        ExitStack() as connections,
    ):
        yield lambda: User(dashboard.port, connections), lambda: memory_of(dashboard.pid)


def memory_of(pid: int) -> str:
    status = Path(f"/proc/{pid}/status").read_text()
    peak, now = (int(kb) * 1024 / 1e9 for kb in re.findall(r"Vm(?:HWM|RSS):\s+(\d+)", status))
    return f"{now:.2f} GB now, {peak:.2f} GB at the peak"


def say(what: str, result: str | Sequence[float]) -> None:
    if not isinstance(result, str):
        result = f"median {statistics.median(result):.2f} s, worst {max(result):.2f} s"
    print(f"| {what} | {result} |", flush=True)


def analysed(user: User, *files: Path) -> float:
    seconds = user.upload(*files)
    if "rb-verdict" not in user.text:
        sys.exit(f"No verdict: {user.text}")
    return seconds


def beside_a_large_fit(large: Sequence[Path]) -> None:
    with server() as (new_user, memory), ThreadPoolExecutor() as pool:
        small, other, big = new_user(), new_user(), new_user()
        say("A small sitting, from upload to verdict, alone", f"{analysed(small, *SMALL):.1f} s")
        say("Its pages, alone", [small.open(page) for page in PAGES * 5][len(PAGES) :])
        say("Memory", memory())
        fitting = pool.submit(analysed, big, *large)
        time.sleep(1)
        say("A small sitting, while a large one is fitted", f"{analysed(other, *SMALL):.1f} s")
        pages = itertools.takewhile(lambda _: not fitting.done(), itertools.cycle(PAGES))
        seconds = [small.open(page) for page in pages]
        say("Its pages, while a large sitting is fitted", seconds or "the fit ended first")
        say("The large sitting, from upload to verdict", f"{fitting.result():.1f} s")
        say("Memory", memory())


def ten_at_once(large: Sequence[Path]) -> None:
    with server() as (new_user, memory), ThreadPoolExecutor(10) as pool:
        jobs = [(new_user(), *files) for files in [large] * 3 + [SMALL] * 7]
        seconds = list(pool.map(lambda job: analysed(*job), jobs))
        say("Ten uploads at once: the seven small", seconds[3:])
        say("Ten uploads at once: the three large", seconds[:3])
        say("Memory", memory())


def within_a_budget(large: Sequence[Path]) -> None:
    with server(RATERBOARD_MEMORY_GB="1") as (new_user, memory):
        seconds = [analysed(new_user(), *large) for _ in range(3)]
        say("Three large sittings in turn, on a budget of 1 GB", seconds)
        say("Memory", memory())


if __name__ == "__main__":
    folder, *named = sys.argv[1:]
    name = named[0] if named else "national"
    measures = [beside_a_large_fit, *([] if named else [ten_at_once, within_a_budget])]
    print("| Measure | Result |\n|---|---|")
    for measure in measures:
        measure([Path(folder, f"{name}.csv"), Path(folder, f"{name}-random.toml")])
