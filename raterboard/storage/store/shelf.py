"""Where the uploaded files lie. Each is written once, under a random name, and never changed."""

import os
import time
from collections.abc import Collection
from pathlib import Path

_NAMES = "[0-9a-f]" * 32
_IN_FLIGHT_SECONDS = 600


class DiskShelf:
    """A file is on the disk before the database names it, and goes only after the database has
    let go of it. A crash between the two leaves a stray file, and never a missing one."""

    size_in_memory = 0

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        folder.mkdir(mode=0o700, exist_ok=True)
        folder.chmod(0o700)

    def put(self, name: str, data: bytes) -> None:
        path = self._folder / name
        path.touch(0o600, exist_ok=False)
        with path.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if os.name == "posix":  # the file's name is part of the folder
            folder = os.open(self._folder, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)

    def get(self, name: str) -> bytes:
        return (self._folder / name).read_bytes()

    def discard(self, name: str) -> None:
        (self._folder / name).unlink(missing_ok=True)

    def strays(self, wanted: Collection[str]) -> list[str]:
        """A recent file may be one that another process is about to put in the database."""
        long_ago = time.time() - _IN_FLIGHT_SECONDS
        unwanted = (path for path in self._folder.glob(_NAMES) if path.name not in wanted)
        return [path.name for path in unwanted if path.stat().st_mtime < long_ago]


class MemoryShelf:
    def __init__(self) -> None:
        self._files: dict[str, bytes] = {}

    @property
    def size_in_memory(self) -> int:
        return sum(map(len, list(self._files.values())))

    def put(self, name: str, data: bytes) -> None:
        self._files[name] = data

    def get(self, name: str) -> bytes:
        return self._files.get(name, b"")

    def discard(self, name: str) -> None:
        self._files.pop(name, None)

    def strays(self, wanted: Collection[str]) -> list[str]:
        return []
