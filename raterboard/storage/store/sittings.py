"""Saving, finding, sharing and deleting sittings. Each change is one transaction."""

import hashlib
import secrets
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import pandas as pd

from raterboard.core.decisions import Event, Title
from raterboard.core.findings import InputError, Problem
from raterboard.intake.files import File
from raterboard.report.across import RATER_COLUMNS
from raterboard.storage.store.database import Database
from raterboard.storage.store.people import Access, Person
from raterboard.storage.store.shelf import DiskShelf, MemoryShelf
from raterboard.storage.store.work import HeldFile, State, Work, read_work, work_json

NOT_MADE = "Your last change was not made"
OUTDATED = Problem(
    NOT_MADE, "Someone had just changed this sitting.", "This page now shows it as it stands."
)


@dataclass(frozen=True)
class Entry:
    """A sitting as one person's list shows it."""

    id: str
    title: Title
    state: State
    changed: datetime
    is_sample: bool
    owner: str
    access: Access


@dataclass(frozen=True)
class Kept:
    """A sitting in the store. Its `revision` counts the changes, and is 0 until the first."""

    id: str
    owner: str
    revision: int
    work: Work
    history: tuple[Event, ...]


class Store:
    """`folder` is None if it is all in memory. `key` opens the account's sittings."""

    def __init__(
        self, folder: Path | None, database: Database, shelf: DiskShelf | MemoryShelf
    ) -> None:
        self.folder, self.shelf, self._database = folder, shelf, database
        with database.transaction() as connection:
            if not database.rows("SELECT key FROM secret"):
                connection.execute("INSERT INTO secret VALUES (?)", [secrets.token_hex(32)])
            self.key: str = database.rows("SELECT key FROM secret")[0][0]
            self._discard(shelf.strays(self._file_ids()))

    def close(self) -> None:
        self._database.close()

    def entries(self, person: Person) -> list[Entry]:
        """The sittings that the person may see, the latest year first and then by subject."""
        rows = self._database.rows(
            "SELECT id, name, subject, year, state, changed, is_sample, owner, access "
            "FROM sittings LEFT JOIN shares ON sitting = id AND person = ? "
            "ORDER BY year DESC, subject COLLATE NOCASE, name COLLATE NOCASE, changed DESC",
            person.id,
        )
        entries = []
        for id_, name, subject, year, state, changed, is_sample, owner, shared in rows:
            if access := _access(person, owner, shared):
                title, time = Title(name, subject, year), datetime.fromisoformat(changed)
                entries.append(Entry(id_, title, State(state), time, is_sample, owner, access))
        return entries

    def access(self, sitting: str, person: Person) -> Access:
        rows = self._database.rows(
            "SELECT owner, access FROM sittings "
            "LEFT JOIN shares ON sitting = id AND person = ? WHERE id = ?",
            person.id,
            sitting,
        )
        return _access(person, *rows[0]) if rows else Access.NONE

    def revision(self, sitting: str) -> int:
        rows = self._database.rows("SELECT revision FROM sittings WHERE id = ?", sitting)
        return int(rows[0][0]) if rows else 0

    def load(self, sitting: str) -> Kept | None:
        query = "SELECT owner, revision, work FROM sittings WHERE id = ?"
        for owner, revision, work in self._database.rows(query, sitting):
            return Kept(sitting, owner, revision, read_work(work), self._history(sitting))
        return None

    def read(self, file: HeldFile) -> File:
        """Raises `InputError` unless the bytes are those that were uploaded."""
        with suppress(OSError):
            data = self.shelf.get(file.id)
            query = "SELECT 1 FROM files WHERE id = ? AND sha256 = ?"
            if self._database.rows(query, file.id, hashlib.sha256(data).hexdigest()):
                return File(file.name, data)
        cause = "The store's copy of this file is missing or damaged."
        remedy = "Restore the store from a backup, or remove the file and upload it again."
        raise InputError(Problem(file.name, cause, remedy))

    def save(
        self, before: Kept, work: Work, events: Sequence[Event], files: Mapping[str, bytes]
    ) -> Kept:
        """The sitting with this work, these further events, and these new files by their ids.

        Raises `InputError`, and keeps none of it, if the disk refuses or `before` is outdated.
        """
        sitting, title, text = before.id, work.title, work_json(work)
        read_work(text)  # never keep what could not be opened again
        row = {"id": sitting, "owner": before.owner, "revision": before.revision + 1, "work": text}
        row |= {"changed": datetime.now().astimezone().isoformat(), **vars(title)}
        row |= {"state": work.state, "is_sample": work.is_sample}
        sums = [(sitting, name, hashlib.sha256(data).hexdigest()) for name, data in files.items()]
        unused = before.work.file_ids - work.file_ids
        try:
            with _refusing_plainly():
                for name, data in files.items():
                    self.shelf.put(name, data)
            with self._changing() as connection:
                if self.revision(sitting) != before.revision:
                    raise InputError(OUTDATED)
                connection.execute(_upsert("sittings", "id", row), row)
                connection.executemany("INSERT INTO files VALUES (?, ?, ?)", sums)
                connection.executemany("DELETE FROM files WHERE id = ?", [[n] for n in unused])
                _record(connection, sitting, events)
        except InputError:
            with suppress(sqlite3.Error):  # a commit can fail in its last step, and yet be kept
                self._discard(files.keys() - self._file_ids())
            raise
        self._discard(unused)
        return Kept(sitting, before.owner, before.revision + 1, work, self._history(sitting))

    def delete(self, sitting: str) -> None:
        """For good: its files, history and shares go too."""
        with self._changing() as connection:
            files = self._database.rows("SELECT id FROM files WHERE sitting = ?", sitting)
            connection.execute("DELETE FROM sittings WHERE id = ?", [sitting])
        self._discard(name for (name,) in files)

    def shares(self, sitting: str) -> dict[str, Access]:
        query = "SELECT person, access FROM shares WHERE sitting = ? ORDER BY person"
        return {person: Access(access) for person, access in self._database.rows(query, sitting)}

    def share(self, sitting: str, person: str, access: Access, event: Event) -> None:
        """Access.NONE takes a share away."""
        with self._changing() as connection:
            connection.execute("REPLACE INTO shares VALUES (?, ?, ?)", [sitting, person, access])
            connection.execute("DELETE FROM shares WHERE access = ?", [Access.NONE])
            connection.execute(
                "UPDATE sittings SET revision = revision + 1 WHERE id = ?", [sitting]
            )
            _record(connection, sitting, [event])

    def browser(self, browser: str) -> tuple[str | None, str]:
        """The sitting that it last had open, and the name that its user gave."""
        rows = self._database.rows("SELECT sitting, name FROM browsers WHERE id = ?", browser)
        return (rows[0][0], rows[0][1]) if rows else (None, "")

    def note_browser(self, browser: str, **facts: str | None) -> None:
        """Either or both of `sitting` and `name`."""
        row = {"id": browser, **facts}
        with self._changing() as connection:
            connection.execute(_upsert("browsers", "id", row), row)

    def keep_raters(self, sitting: str, table: pd.DataFrame) -> None:
        """So that sittings can be set side by side without fitting each again."""
        rows = table[list(RATER_COLUMNS)].astype(object).itertuples(index=False)
        insert = f"INSERT INTO raters VALUES (?{', ?' * len(RATER_COLUMNS)})"
        with self._changing() as connection:
            connection.execute("DELETE FROM raters WHERE sitting = ?", [sitting])
            connection.executemany(insert, ((sitting, *row) for row in rows))

    def raters(self, sitting: str) -> pd.DataFrame:
        query = f"SELECT {', '.join(RATER_COLUMNS)} FROM raters WHERE sitting = ?"
        rows = self._database.rows(query, sitting)
        return pd.DataFrame(rows, columns=list(RATER_COLUMNS)).astype(RATER_COLUMNS)

    def _file_ids(self) -> set[str]:
        return {name for (name,) in self._database.rows("SELECT id FROM files")}

    def _history(self, sitting: str) -> tuple[Event, ...]:
        query = "SELECT kind, text, who, time FROM history WHERE sitting = ? ORDER BY number"
        return tuple(
            Event(kind, text, who, time and datetime.fromisoformat(time))
            for kind, text, who, time in self._database.rows(query, sitting)
        )

    @contextmanager
    def _changing(self) -> Iterator[sqlite3.Connection]:
        with _refusing_plainly(), self._database.transaction() as connection:
            yield connection

    def _discard(self, names: Iterable[str]) -> None:
        for name in names:
            with suppress(OSError):  # it is then a stray, which a later start clears away
                self.shelf.discard(name)


def why_it_failed(error: OSError | sqlite3.Error) -> str:
    return str(getattr(error, "strerror", None) or error).lower()


@contextmanager
def _refusing_plainly() -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        cause = f"It could not be saved: {why_it_failed(error)}. All that came before is kept."
        remedy = "See that the store's disk has room and can be written to, and then try again."
        raise InputError(Problem(NOT_MADE, cause, remedy)) from None


def _access(person: Person, owner: str, shared: int | None) -> Access:
    return Access.OWN if person.owns(owner) else Access(shared or 0)


def _upsert(table: str, key: str, columns: Iterable[str]) -> str:
    names = list(columns)
    return (
        f"INSERT INTO {table} ({', '.join(names)}) VALUES ({', '.join(f':{n}' for n in names)}) "
        f"ON CONFLICT ({key}) DO UPDATE SET {', '.join(f'{n} = :{n}' for n in names if n != key)}"
    )


def _record(connection: sqlite3.Connection, sitting: str, events: Sequence[Event]) -> None:
    connection.executemany(
        "INSERT INTO history (sitting, kind, text, who, time) VALUES (?, ?, ?, ?, ?)",
        [(sitting, e.kind, e.text, e.who, e.time and e.time.isoformat()) for e in events],
    )
