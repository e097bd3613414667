"""The store on disk: who can read it, what a failure leaves, and its released formats."""

import multiprocessing
import os
import random
import shutil
import sqlite3
import time
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from raterboard import InputError
from raterboard.core.decisions import Event
from raterboard.storage.store import schema
from raterboard.storage.store.opening import DATABASE, FILES, open_store, store_folder
from raterboard.storage.store.people import Access, Person
from raterboard.storage.store.sittings import Kept
from raterboard.storage.store.work import HeldFile, Work
from raterboard.workspace import signing
from tests.dashboard.driver import GRADED, MARKS
from tests.workspace.working import CHAIR, CLERK, OWNER, Worker

FIXTURES = Path(__file__).parent / "fixtures"
on_posix = pytest.mark.skipif(os.name != "posix", reason="needs file modes and signals")


def stored(folder):
    user = Worker(open_store(folder)).upload(marks_csv=MARKS + "Zebedee,P,3,operational\n")
    user.upload(exam_toml=GRADED)
    return user.do(signing.override, user.analysis, "Zebedee", "pass", "Illness")


def test_where_the_store_is(tmp_path):
    assert store_folder({"RATERBOARD_STORE": "memory"}) is None
    assert store_folder({"RATERBOARD_STORE": str(tmp_path)}) == tmp_path
    assert store_folder({}).name == "raterboard"


@on_posix
def test_only_this_account_can_read_it_and_a_folder_in_other_use_is_left_alone(tmp_path):
    for name in "own", "shared":
        (tmp_path / name).mkdir(0o755)
    (tmp_path / "shared/notes.txt").write_text("")
    for name in "own", "shared":
        stored(tmp_path / name)
    open_to_others = [p.name for p in tmp_path.rglob("*") if p.stat().st_mode & 0o077]
    assert open_to_others == ["shared", "notes.txt"]


def test_a_deleted_sitting_leaves_no_trace_on_the_disk(tmp_path):
    def traces():
        return [p for p in tmp_path.rglob("*") if p.is_file() and b"Zebedee" in p.read_bytes()]

    user = stored(tmp_path)
    assert len(traces()) == 2
    user.workspace.delete()
    assert (traces(), user.store.entries(OWNER)) == ([], [])


def test_the_history_cannot_be_edited_even_in_the_database(tmp_path):
    stored(tmp_path)
    connection = sqlite3.connect(tmp_path / DATABASE)
    for statement in "UPDATE history SET who = 'Nobody'", "DELETE FROM history":
        with pytest.raises(sqlite3.IntegrityError, match="cannot be edited"):
            connection.execute(statement)
    connection.close()


def test_the_key_opens_what_browsers_made_and_a_browser_only_its_own():
    store, browsers = open_store(None), [Person(f"browser:{n}", "Guest") for n in "ab"]
    for person in OWNER, *browsers, CLERK:
        Worker(store, person).upload(exam_toml=GRADED)
    assert [len(store.entries(each)) for each in (OWNER, *browsers, CLERK)] == [3, 1, 1, 1]


def test_a_lost_or_altered_file_is_named_and_gives_no_results(tmp_path):
    user = stored(tmp_path)
    (file,) = (tmp_path / FILES).iterdir()
    file.write_bytes(file.read_bytes().replace(b"003,P,3", b"003,P,9"))
    assert "missing or damaged" in user.after_restart().view.results.problems[0].cause
    file.unlink()
    assert user.after_restart().view.results.problems[0].place == "marks.csv"


def test_a_store_that_cannot_be_used_says_why(tmp_path):
    (tmp_path / "file").write_text("")
    with pytest.raises(InputError, match=r"cannot be kept.*RATERBOARD_STORE"):
        open_store(tmp_path / "file/store")
    (tmp_path / DATABASE).write_text("Not a database. " * 20)
    with pytest.raises(InputError, match="Restore the folder"):
        open_store(tmp_path)


def test_a_migration_runs_once_and_whole_and_an_older_release_then_refuses(tmp_path, monkeypatch):
    user, released = stored(tmp_path), schema.MIGRATIONS
    adding = "ALTER TABLE sittings ADD COLUMN board TEXT"
    monkeypatch.setattr(schema, "MIGRATIONS", (*released, (adding, "DROP TABLE missing")))
    with pytest.raises(InputError):
        open_store(tmp_path)
    monkeypatch.setattr(schema, "MIGRATIONS", (*released, (adding,)))
    for _ in range(2):
        assert user.after_restart().work == user.work
    monkeypatch.setattr(schema, "MIGRATIONS", released)
    with pytest.raises(InputError, match="newer Raterboard"):
        open_store(tmp_path)


@pytest.mark.parametrize("version", range(1, len(schema.MIGRATIONS) + 1))
def test_every_released_format_opens_whole(version, tmp_path):
    shutil.copytree(FIXTURES / f"store-{version}", tmp_path / "store")
    store = open_store(tmp_path / "store")
    expected = pd.read_csv(FIXTURES / f"store-{version}.csv", dtype={"examinee": str})
    entries = store.entries(CHAIR)
    assert [(e.title.name, e.state, e.access) for e in entries] == [
        ("Paper 2", "under review", Access.READ),
        ("Paper 1", "approved", Access.EDIT),
    ]
    for entry in entries:
        user = Worker(store, CLERK, entry.id)
        own = expected[expected["sitting"] == entry.title.name].reset_index(drop=True)
        columns = ["examinee", "grade", "composite", "basis"]
        pd.testing.assert_frame_equal(user.report.final_grades[columns], own[columns])
        assert user.analysis.decisions.second_signature.name == "The chair"
        assert len(user.history) == own["history"][0]
        assert user.work.steps
    assert user.analysis.decisions.approval.is_intact


def save_without_end(folder, acknowledged):
    store = open_store(folder)
    kept = store.load("one") or Kept("one", OWNER.id, 0, Work(), ())
    while True:
        file, text = HeldFile("marks.csv"), str(kept.revision + 1)
        work = replace(kept.work, files=(file,))
        kept = store.save(kept, work, [Event("files", text)], {file.id: text.encode() * 20_000})
        acknowledged.value = kept.revision


@on_posix
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_process_that_does_nothing_but_save_can_be_killed_at_any_moment(tmp_path):
    context, rng = multiprocessing.get_context("fork"), random.Random(0)
    acknowledged = context.RawValue("i", 0)
    for _ in range(50):
        before = acknowledged.value
        process = context.Process(target=save_without_end, args=(tmp_path, acknowledged))
        process.start()
        while acknowledged.value == before and process.is_alive():
            time.sleep(0.002)
        time.sleep(rng.uniform(0, 0.02))
        process.kill()
        process.join()
        store = open_store(tmp_path)
        kept = store.load("one")
        assert before < acknowledged.value <= kept.revision
        assert [event.text for event in kept.history] == [str(n + 1) for n in range(kept.revision)]
        assert store.read(kept.work.files[0]).data == str(kept.revision).encode() * 20_000
        store.close()
    for path in (tmp_path / FILES).iterdir():
        os.utime(path, (0, 0))
    open_store(tmp_path)
    assert [path.name for path in (tmp_path / FILES).iterdir()] == [kept.work.files[0].id]
