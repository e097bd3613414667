"""What a file is to hold: its bytes, or a function that writes them a piece at a time."""

import io
import zipfile
from collections.abc import Callable, Mapping
from typing import IO

Contents = bytes | Callable[[IO[bytes]], object]


def write(contents: Contents, out: IO[bytes]) -> None:
    if isinstance(contents, bytes):
        out.write(contents)
    else:
        contents(out)


def as_bytes(contents: Contents) -> bytes:
    out = io.BytesIO()
    write(contents, out)
    return out.getvalue()


def zipped(files: Mapping[str, Contents]) -> bytes:
    """A zip archive of the files, under their names."""
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, contents in files.items():
            archive.writestr(name, as_bytes(contents))
    return out.getvalue()
