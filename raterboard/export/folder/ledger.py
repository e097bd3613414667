"""The note of which files in a folder Raterboard wrote, and what each then held."""

import json
import os
import zlib
from collections.abc import Mapping
from pathlib import Path

NAME = ".raterboard.json"
_PIECE = 2**18


def mark(path: Path) -> str:
    """Size and CRC-32. Unlike a file's date, that survives a copy and shows any edit."""
    check = 0
    with path.open("rb", buffering=0) as file:
        while piece := file.read(_PIECE):
            check = zlib.crc32(piece, check)
        return f"{file.tell()} {check:08x}"


def holds(path: Path, expected: str) -> bool:
    return path.is_file() and not path.is_symlink() and mark(path) == expected


def read(path: Path) -> dict[str, str]:
    """A note that is missing or damaged claims no file."""
    try:
        marks = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    return marks if isinstance(marks, dict) else {}


def write(path: Path, marks: Mapping[str, str]) -> str:
    """Returns the note's own mark."""
    with path.open("w", encoding="utf-8") as file:
        json.dump(marks, file, indent=2)
        file.flush()
        os.fsync(file.fileno())
    return mark(path)
