"""How many bytes a step is likely to need. The factors come from simulated sittings."""

import io
import zipfile
from collections.abc import Iterable
from pathlib import PurePath
from typing import IO

from pyarrow import parquet

from raterboard.intake.files import File, is_parquet, is_workbook
from raterboard.intake.marks import Marks
from raterboard.intake.opening import Opened
from raterboard.storage.review_file import SUFFIX

_EXPORT_BYTES_PER_RATING = {".toml": 0, ".pdf": 100, ".docx": 100, ".xlsx": 400}


def to_open(uploads: Iterable[File]) -> float:
    return sum(map(_to_open, uploads))


def of_files(files: Iterable[Opened]) -> float:
    return 25 * sum(table.body.size for file in files for table in file.tables)


def to_read(files: Iterable[Opened]) -> float:
    """A review's marks are typed already."""
    return sum((1 if file.saved_with else 2.5) * of_files([file]) for file in files)


def of_marks(marks: Marks) -> float:
    return 100 * len(marks.ratings)


def to_fit(marks: Marks) -> float:
    raters = marks.ratings["rater"].nunique()
    return 400 * len(marks.ratings) + 100_000 * raters + 20 * raters**2


def of_results(marks: Marks) -> float:
    return 0.75 * to_fit(marks)


def to_approve(marks: Marks) -> float:
    """Or to release late grades: either writes a review, and reads it back."""
    return 350 * len(marks.ratings)


def to_export(marks: Marks, name: str) -> float:
    return len(marks.ratings) * _EXPORT_BYTES_PER_RATING.get(_suffix(name), 300)


def _to_open(file: File) -> float:
    if not is_parquet(file) and _suffix(file.name) != SUFFIX:
        return len(file.data) * (40 if is_workbook(file) else 12)
    try:
        if is_parquet(file):
            return 70 * _cells(io.BytesIO(file.data))
        with zipfile.ZipFile(io.BytesIO(file.data)) as review:
            return 40 * _cells(review.open("ratings.parquet"))
    except Exception:  # the reader will say what is wrong with it
        return 0


def _cells(source: IO[bytes]) -> int:
    """Parquet packs marks so well that its size says little."""
    about = parquet.read_metadata(source)
    return int(about.num_rows * about.num_columns)


def _suffix(name: str) -> str:
    return PurePath(name).suffix.lower()
