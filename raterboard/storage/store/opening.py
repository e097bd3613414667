"""Finding the store's folder, and opening it for this account alone."""

import sqlite3
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

from raterboard.core.findings import InputError, Problem
from raterboard.storage.store.database import Database
from raterboard.storage.store.shelf import DiskShelf, MemoryShelf
from raterboard.storage.store.sittings import Store, why_it_failed

VARIABLE = "RATERBOARD_STORE"
DATABASE, FILES = "raterboard.sqlite3", "raterboard-files"


def store_folder(environment: Mapping[str, str]) -> Path | None:
    """None if nothing is to be kept on disk."""
    named = environment.get(VARIABLE, "").strip()
    if named.lower() == "memory":
        return None
    return Path(named).expanduser().absolute() if named else user_data_path("raterboard", False)


def open_store(folder: Path | None) -> Store:
    """Makes the store if there is none. Raises `InputError` if it cannot be read and written."""
    if folder is None:
        return Store(None, Database(None), MemoryShelf())
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if all(path.name.startswith((DATABASE, FILES)) for path in folder.iterdir()):
            with suppress(PermissionError):  # a volume may be another's; what is in it is ours
                folder.chmod(0o700)
        shelf = DiskShelf(folder / FILES)
        (folder / DATABASE).touch(0o600)
        (folder / DATABASE).chmod(0o600)  # SQLite gives its journal the same
        return Store(folder, Database(folder / DATABASE), shelf)
    except (OSError, sqlite3.OperationalError) as error:
        cause = f"Sittings cannot be kept in this folder: {why_it_failed(error)}."
        remedy = (
            f"Let this account write to it, and see that its disk has room. Or set {VARIABLE} to "
            'another folder, or to "memory" to keep nothing on disk.'
        )
    except sqlite3.DatabaseError:
        cause = f"{DATABASE} is damaged, or is not a store of sittings."
        remedy = f"Restore the folder from a backup, or set {VARIABLE} to another folder."
    raise InputError(Problem(str(folder), cause, remedy))
