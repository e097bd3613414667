"""Long tables a block of rows at a time, so that writing one never holds it whole."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

ROWS = 65_536

# At least one frame, each with the same columns. Text that repeats is categorical.
Blocks = Iterable[pd.DataFrame]


def slices(length: int, rows_each: int = 1) -> Iterator[slice]:
    """Over `length` things, each of which makes `rows_each` rows of the table."""
    size = max(ROWS // rows_each, 1)
    return (slice(start, start + size) for start in range(0, max(length, 1), size))


def kinds(labels: Sequence[str]) -> pd.CategoricalDtype:
    """The type of a column that holds these labels."""
    return pd.CategoricalDtype(pd.Index(list(labels), dtype="str"))


def coded(labels: Sequence[str] | pd.CategoricalDtype, codes: ArrayLike) -> "pd.Categorical[Any]":
    """The label at each code, and none at −1. Where labels are many, make their `kinds` once."""
    dtype = labels if isinstance(labels, pd.CategoricalDtype) else kinds(labels)
    return pd.Categorical.from_codes(np.asarray(codes), dtype=dtype, validate=False)


def repeated(text: str | None, length: int) -> pd.Categorical:
    """A column with the same text in every row, or with none."""
    return coded([text or ""], np.full(length, -1 if text is None else 0, dtype=np.int8))


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    """With plain text in place of categories, which compare and sort differently."""
    return table.astype(dict.fromkeys(table.select_dtypes("category"), "str"))


def joined(blocks: Blocks) -> pd.DataFrame:
    """The whole table, with plain text in place of categories."""
    return pd.concat(map(as_text, blocks), ignore_index=True)
