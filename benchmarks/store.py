"""What the store costs on a sitting of 500,000: python -m benchmarks.store DIR

DIR holds the files of `python -m benchmarks.sittings DIR national`.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from datetime import date
from pathlib import Path

from benchmarks.office import analysed, say
from benchmarks.office_user import User
from benchmarks.servers import running
from raterboard.analysis import Analysis
from raterboard.core.work import silently
from raterboard.intake.files import File
from raterboard.storage.store.opening import open_store
from raterboard.storage.store.people import ACCOUNT, Person
from raterboard.workspace import edits, signing
from raterboard.workspace.edits import Edit
from raterboard.workspace.uploads import Upload
from raterboard.workspace.workspace import Workspace

BROWSER, PERSON = "a" * 64, Person(ACCOUNT, "The benchmark")


def reopen(folder: Path, title: str) -> None:
    """From a returning browser's request to the verdict, on a server that has just started."""
    seconds = []
    for _ in range(3):
        with running("command", folder) as server, ExitStack() as connections:
            started = time.perf_counter()
            if "rb-verdict" not in User(server.port, connections, BROWSER).text:
                sys.exit("The sitting did not open.")
            seconds.append(time.perf_counter() - started)
    say(title, seconds)


def decide(folder: Path) -> None:
    """Only the saving is timed, which is what the store adds."""
    store = open_store(folder / "store")
    kept = store.load(store.entries(PERSON)[0].id)
    assert kept
    workspace = Workspace(store, kept)

    def saving(edit: Callable[[Analysis], Edit]) -> float:
        workspace.refresh(silently)
        assert workspace.results.analysis
        made, started = edit(workspace.results.analysis), time.perf_counter()
        workspace.apply(made, PERSON)
        return time.perf_counter() - started

    def override(analysis: Analysis) -> Edit:
        examinee = analysis.sitting.examinees[len(analysis.decisions.overrides)]
        return signing.override(workspace.work, analysis, examinee, "A", "A reason")

    def policy(analysis: Analysis) -> Edit:
        cap = (analysis.exam.policy.cap or 0) + 1
        return edits.amend(workspace.work, {"policy": {"scheme": "joint", "cap": cap}})

    def approval(analysis: Analysis) -> Edit:
        started = time.perf_counter()
        edit = signing.approve(workspace.work, analysis, PERSON, "The chair", date.today())
        say("Making the approval's review", f"{time.perf_counter() - started:.2f} s")
        return edit

    for title, edit in {"an override": override, "the policy": policy}.items():
        slowest = max(saving(edit) for _ in range(10))
        say(f"Saving {title}, the slowest of ten", f"{slowest:.3f} s")
    say("Saving the approval", f"{saving(approval):.3f} s")
    workspace.refresh(silently)
    late_scripts(workspace)
    store.close()


def late_scripts(workspace: Workspace) -> None:
    """Each is timed until the results are up to date."""
    assert workspace.results.analysis
    item, fitted = workspace.results.analysis.sitting.items[0], workspace.results.analysis.fit
    rows = (f"Late {n},{item.name},{item.raters[n]},{n % 10},operational" for n in range(500))
    late = File("late.csv", "\n".join(["examinee,item,rater,score,role", *rows]).encode())
    steps: dict[str, Callable[[Analysis], None]] = {
        "Adding 500 late scripts": lambda _: workspace.add(Upload((late,), PERSON, joining=True)),
        "Releasing their grades": lambda analysis: workspace.apply(
            signing.release_late(workspace.work, analysis), PERSON
        ),
    }
    for title, step in steps.items():
        started = time.perf_counter()
        step(workspace.results.analysis)
        workspace.refresh(silently)
        say(title, f"{time.perf_counter() - started:.1f} s")
        if workspace.results.analysis.fit.evidence.joint is not fitted.evidence.joint:
            sys.exit("That took a new fit.")


def main(inputs: Path) -> None:
    print("| Measure | Result |\n|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with running("command", folder) as server, ExitStack() as connections:
            user = User(server.port, connections, BROWSER)
            seconds = analysed(user, inputs / "national.csv", inputs / "national-random.toml")
            say("Uploading, saving and fitting", f"{seconds:.1f} s")
        reopen(folder, "Reopening after a restart")
        decide(folder)
        reopen(folder, "Reopening it once approved, with the late scripts")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
