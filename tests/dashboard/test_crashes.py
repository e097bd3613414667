"""Whatever the page has acknowledged is still there after the server dies or the disk fills."""

import multiprocessing
import random
import sys
import threading
import time
from contextlib import ExitStack, contextmanager, suppress

import httpx
import pytest
from websockets.exceptions import WebSocketException

from benchmarks.forked import serve_in
from benchmarks.office_user import User
from benchmarks.servers import Server, answers, free_port
from raterboard.storage.store.opening import FILES, open_store
from raterboard.storage.store.work import State
from tests.dashboard.driver import GRADED, MARKS
from tests.workspace.working import OWNER, Worker

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="forks, and limits a process")
BROWSER = "a" * 64
# Forked from a process that has done the slow imports, a server starts in a moment.
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["benchmarks.forked"])


@contextmanager
def server(folder):
    port = free_port()
    process = FORKS.Process(target=serve_in, args=(folder, port))
    process.start()
    try:
        while not answers(Server(port, process.pid, folder / "log")):
            assert process.is_alive(), (folder / "log").read_text()
            time.sleep(0.02)
        with ExitStack() as connections:
            yield process, User(port, connections, BROWSER)
    finally:
        process.kill()
        process.join()


def upload(user, folder, **files):
    for name, text in files.items():
        (folder / name.replace("_", ".")).write_text(text)
    user.open("")
    user.upload(*(folder / name.replace("_", ".") for name in files))


def change(user, folder, kind, number):
    """Returns words that the history must have, once the page has shown the change."""
    if kind == "upload":
        upload(user, folder, **{f"late{number}_csv": f"examinee,rater,score\nL{number},P,6\n"})
        assert "1 mark was added" in user.text
        return f'Added "late{number}.csv"'
    user.open("decide")
    user.tab("Overrides and approval")
    if kind == "override":
        typed = {"Examinee": "003", "New grade": "pass", "Reason": f"Case {number}."}
        user.click("Override this grade", typed)
        return f"Case {number}."
    if "grades released" in user.text:
        user.click("Withdraw it", {"Reason for withdrawing": f"Error {number}."})
        assert "have not been approved" in user.text
        return f"Error {number}."
    user.click("Approve these grades", {"Approved by": f"Chair {number}"})
    assert f"Approved by Chair {number}" in user.text
    return f"Chair {number} approved"


def check(folder, acknowledged):
    """The store opens, with every such change, and its marks and decisions match its history."""
    store = open_store(folder / "store")
    (entry,) = store.entries(OWNER)
    user = Worker(store, OWNER, entry.id)
    analysis, history = user.analysis, " ".join(user.history)
    assert [words for words in acknowledged if words not in history] == []
    assert len(analysis.sitting.examinees) == 14 + history.count('Added "late')
    assert len(analysis.decisions.overrides) == history.count("Overrode")
    is_approved = history.count(" approved ") > history.count("Withdrew")
    assert (entry.state is State.APPROVED) == bool(analysis.decisions.approval) == is_approved
    store.close()


@pytest.mark.slow
def test_the_server_is_killed_fifty_times_during_uploads_and_decisions(tmp_path):
    rng, acknowledged, numbers = random.Random(1), [], iter(range(10**6))
    with server(tmp_path) as (_, user):
        upload(user, tmp_path, marks_csv=MARKS, exam_toml=GRADED)
        started = time.monotonic()
        acknowledged.append(change(user, tmp_path, "approval", next(numbers)))
        longest = 1.5 * (time.monotonic() - started)  # so that on any machine some get through
    for _ in range(50):
        with server(tmp_path) as (process, user):
            threading.Timer(rng.uniform(0, longest), process.kill).start()
            with suppress(OSError, WebSocketException, httpx.TransportError):
                while True:
                    kind = rng.choice(["upload", "override", "approval"])
                    acknowledged.append(change(user, tmp_path, kind, next(numbers)))
        store = open_store(tmp_path / "store")
        history = " ".join(event.text for event in store.load(store.entries(OWNER)[0].id).history)
        assert [words for words in acknowledged if words not in history] == []
        store.close()
    assert len(acknowledged) > 5
    check(tmp_path, acknowledged)


def test_with_a_full_disk_a_change_is_refused_and_nothing_earlier_is_lost(tmp_path):
    import resource

    with server(tmp_path) as (process, user):
        upload(user, tmp_path, marks_csv=MARKS, exam_toml=GRADED)
        acknowledged = [change(user, tmp_path, "override", 0)]
        _, unlimited = resource.prlimit(process.pid, resource.RLIMIT_FSIZE)
        for room in 0, 5_000:  # none for the file; then enough for it, but not for the database
            resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (room, unlimited))
            upload(user, tmp_path, lost_csv="examinee,rater,score\nlost,P,6\n")
            assert "could not be saved" in user.text
            assert "28 ratings" in user.text
            change(user, tmp_path, "override", 1)
            assert "could not be saved" in user.text
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
        acknowledged.append(change(user, tmp_path, "upload", 2))
    check(tmp_path, acknowledged)
    assert len(list((tmp_path / "store" / FILES).iterdir())) == 2
