"""Opening the database, bringing it up to date, and its transactions."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from raterboard.core.findings import InputError, Problem
from raterboard.storage.store import schema

_PRAGMAS = (
    "foreign_keys = ON",
    "synchronous = EXTRA",  # a commit is on the disk before it returns
    "secure_delete = ON",  # what is deleted is written over
    "temp_store = MEMORY",
)


class Database:
    """One connection, which threads take in turn. With no path it is in memory."""

    def __init__(self, path: Path | None) -> None:
        self._lock = threading.RLock()
        self._connection = sqlite3.connect(
            path or ":memory:", timeout=30, isolation_level=None, check_same_thread=False
        )
        for pragma in _PRAGMAS:
            self._connection.execute(f"PRAGMA {pragma}")
        self._migrate(str(path))

    def rows(self, query: str, *values: object) -> list[Any]:
        with self._lock:
            return self._connection.execute(query, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All of it is kept or none. No other process writes meanwhile."""
        with self._lock, self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield self._connection

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def _migrate(self, place: str) -> None:
        with self.transaction() as connection:
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            if version > len(schema.MIGRATIONS):
                cause = f"This store is in format {version}, from a newer Raterboard."
                raise InputError(Problem(place, cause, "Upgrade Raterboard to open it."))
            for migration in schema.MIGRATIONS[version:]:
                for statement in migration:
                    connection.execute(statement)
            # Written even if it is the same, which shows that the store can be written.
            connection.execute(f"PRAGMA user_version = {len(schema.MIGRATIONS)}")
