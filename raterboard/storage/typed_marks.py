"""A review's marks as format 3 stores them. Each id is stored once, and rows give its position."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from raterboard.core.decisions import Checksum
from raterboard.core.findings import Finding
from raterboard.core.item import Role
from raterboard.intake import limits
from raterboard.intake.saved import Columns
from raterboard.intake.values import read_ids
from raterboard.storage.saved_marks import TABLES, SavedMarks

_NOTES = {"examinee": "str", "code": "str", "text": "str", "source": "int16"}


def marks_json(marks: SavedMarks, inputs: Sequence[Checksum]) -> dict[str, Any]:
    position = {each: n for n, each in enumerate(inputs)}
    return {
        "sources": [[position[each] for each in source] for source in marks.sources],
        "findings": [asdict(f) | {"sources": sorted(own)} for f, own in marks.findings.items()],
        "details": list(marks.details.columns),
    }


def marks_tables(marks: SavedMarks) -> dict[str, pd.DataFrame]:
    ids = marks.examinees["examinee"].cat.categories
    tables = {"ids": pd.DataFrame({"examinee": ids}), "notes": marks.notes[list(_NOTES)]}
    for name in TABLES:
        rows = getattr(marks, name)
        tables[name] = rows.assign(examinee=rows["examinee"].cat.codes.astype("int32"))
    if len(marks.details.columns):
        # Columns go by number, so that no heading can mean anything to Parquet or to pandas.
        numbers = list(map(str, range(len(marks.details.columns))))
        tables["details"] = marks.details.set_axis(numbers, axis="columns")
    return tables


def typed_marks(
    about: Mapping[str, Any], read: Callable[[str], pd.DataFrame], details: pd.DataFrame | None
) -> SavedMarks:
    """`read` gives a table by its name. Damage raises a built-in error."""
    ids = read_ids(read("ids")["examinee"])
    tables = {name: _table(read(name), columns, ids) for name, columns in TABLES.items()}
    inputs = [Checksum(str(each["name"]), str(each["sha256"])) for each in about["inputs"]]
    return SavedMarks(
        **tables,
        details=tables["examinees"][[]] if details is None else details,
        notes=read("notes")[list(_NOTES)].astype(_NOTES),
        sources=tuple(tuple(inputs[n] for n in source) for source in about["sources"]),
        findings={
            Finding(str(each["code"]), str(each["text"])): frozenset(map(int, each["sources"]))
            for each in about["findings"]
        },
    )


def _table(stored: pd.DataFrame, columns: Columns, ids: pd.Categorical) -> pd.DataFrame:
    table: dict[str, Any] = {}
    for name, column in columns.items():
        if name == "examinee":
            table[name] = ids.take(stored[name].to_numpy(np.int64), allow_fill=True)
        elif name in stored or not column.is_optional:
            is_name = column.dtype == "category"
            table[name] = read_ids(stored[name]) if is_name else stored[name].astype(column.dtype)
    return pd.DataFrame(table, copy=False)


def check_marks(marks: SavedMarks) -> None:
    """Raises `ValueError` for marks that no release can have saved."""
    sources = range(len(marks.sources))
    holds = [
        len(marks.details) == len(marks.examinees) and not marks.details.columns.has_duplicates,
        marks.notes["source"].isin(sources).all() and marks.notes.notna().all(axis=None),
        all(n in sources for own in marks.findings.values() for n in own),
        marks.examinees["examinee"].notna().all() and marks.ratings["item"].notna().all(),
    ]
    for name, columns in TABLES.items():
        rows = getattr(marks, name)
        texts = rows.filter([key for key, column in columns.items() if column.blank == ""])
        numbers = rows.filter(["score", "objective", "deduction"])
        holds += [
            rows["source"].between(0, len(sources) - 1).all(),
            "role" not in rows or rows["role"].between(min(Role), max(Role)).all(),
            not texts.isna().any(axis=None),
            not (numbers.abs() > limits.MAGNITUDE).any(axis=None),
        ]
    if not all(holds):
        raise ValueError("the marks are damaged")
