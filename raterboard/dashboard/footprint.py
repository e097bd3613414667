"""How many bytes a step is likely to need. docs/hosting.md compares these with measurements."""

from collections.abc import Iterable
from pathlib import PurePath

from raterboard.intake.files import File
from raterboard.intake.marks import Marks
from raterboard.intake.opening import Opened

_PLAIN_TEXT = (".csv", ".tsv", ".txt", ".toml")
_EXPORT_BYTES_PER_RATING = {".toml": 0, ".pdf": 100, ".xlsx": 400}


def to_open(uploads: Iterable[File]) -> float:
    """Anything but plain text is compressed."""
    return sum(len(f.data) * (12 if _suffix(f.name) in _PLAIN_TEXT else 60) for f in uploads)


def of_files(files: Iterable[Opened]) -> float:
    return 30 * sum(table.body.size for file in files for table in file.tables)


def to_read(files: Iterable[Opened]) -> float:
    return 3 * of_files(files)


def of_marks(marks: Marks) -> float:
    return 150 * len(marks.ratings)


def to_fit(marks: Marks) -> float:
    raters = marks.ratings["rater"].nunique()
    return 350 * len(marks.ratings) + 100_000 * raters + 20 * raters**2


def of_results(marks: Marks) -> float:
    return 0.75 * to_fit(marks)


def to_export(marks: Marks, name: str) -> float:
    return len(marks.ratings) * _EXPORT_BYTES_PER_RATING.get(_suffix(name), 300)


def _suffix(name: str) -> str:
    return PurePath(name).suffix.lower()
