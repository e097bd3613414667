"""A code for things that hold arrays, which is the same if their values are."""

import hashlib
from collections.abc import Iterator
from dataclasses import fields, is_dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc


def digest(thing: object) -> str:
    """By value, through tuples and dataclasses. The width of a number makes no difference."""
    found = hashlib.sha256()
    for piece in _pieces(thing):
        found.update(piece)
    return found.hexdigest()


def text_pieces(texts: pd.Series | pd.Index) -> tuple[bytes, bytes]:
    """Their lengths, and then all of them run together. Stored fingerprints depend on this."""
    cells = pa.array(texts, pa.large_string())
    whole = cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
    one_list = pa.LargeListArray.from_arrays([0, len(whole)], whole)
    together = pc.binary_join(one_list, pa.scalar("", pa.large_string()))[0].as_buffer()
    return np.asarray(pc.binary_length(whole), "<i8").tobytes(), bytes(together)


def _pieces(thing: object) -> Iterator[bytes]:
    if is_dataclass(thing):
        thing = tuple(getattr(thing, each.name) for each in fields(thing))
    if isinstance(thing, tuple | np.ndarray | pd.Index):
        yield f"{len(thing)}:".encode()
    if isinstance(thing, tuple):
        for part in thing:
            yield from _pieces(part)
    elif isinstance(thing, pd.Index):
        yield from text_pieces(thing.astype("str"))
    elif isinstance(thing, np.ndarray) and thing.dtype.kind == "f":
        # Neither NaN nor zero has just one form in bytes.
        yield (np.where(np.isnan(thing), np.inf, thing) + 0.0).astype("<f8", copy=False).tobytes()
    elif isinstance(thing, np.ndarray):
        yield thing.astype("<i4").tobytes()
    else:
        yield f"{thing!a},".encode()
