"""The list of the files that Raterboard wrote in a folder: JSON of each name and its checksum."""

import json
import os
import zlib
from collections.abc import Mapping
from pathlib import Path

NAME = ".raterboard.json"
_PIECE = 2**18


def checksum(path: Path) -> str:
    """Size in bytes and CRC-32, as "3 3f5dd4e5". Unlike a date, that survives a copy."""
    crc = 0
    with path.open("rb", buffering=0) as file:
        while piece := file.read(_PIECE):
            crc = zlib.crc32(piece, crc)
        return f"{file.tell()} {crc:08x}"


def holds(path: Path, expected: str) -> bool:
    """Whether this is an ordinary file with the expected checksum."""
    return path.is_file() and not path.is_symlink() and checksum(path) == expected


def read(path: Path) -> dict[str, str]:
    """Checksums by file name. A ledger that is missing or damaged claims no file."""
    try:
        checksums = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    return checksums if isinstance(checksums, dict) else {}


def write(path: Path, checksums: Mapping[str, str]) -> str:
    """Returns the ledger's own checksum."""
    with path.open("w", encoding="utf-8") as file:
        json.dump(checksums, file, indent=2)
        file.flush()
        os.fsync(file.fileno())
    return checksum(path)
