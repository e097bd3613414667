"""One writer to a folder at a time. The system lets go of the lock if its holder is killed."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Waits for any other writer."""
    if sys.platform == "win32":
        while True:
            with suppress(FileExistsError):
                held = os.open(folder / ".raterboard-lock", os.O_CREAT | os.O_EXCL | os.O_TEMPORARY)
                break
            time.sleep(0.1)
    else:
        held = os.open(folder, os.O_RDONLY)
    try:
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):  # some network drives have no locks
                fcntl.flock(held, fcntl.LOCK_EX)
        yield
    finally:
        os.close(held)
