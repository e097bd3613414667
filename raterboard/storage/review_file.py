"""The saved review's format: a zip of JSON, TOML and Parquet. It holds data only.

A change to what is written needs a new FORMAT, a way to read every earlier one, and a fixture.
Format 2 added the examinees' deductions, details and notes, the ratings' attempts and letters, and
the findings about the files.
"""

import io
import json
import zipfile
import zlib
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from raterboard.core.decisions import Checksum
from raterboard.core.findings import Finding, InputError, Problem
from raterboard.intake import limits
from raterboard.intake.exam_file import exam_toml, read_exam
from raterboard.intake.files import File
from raterboard.intake.record import no_notes
from raterboard.storage.decisions_json import APPROVAL_TABLES, decisions_json, read_decisions
from raterboard.storage.review import Review

FORMAT = 2
SUFFIX = ".raterboard"
_TABLES = {
    "ratings": "examinee item rater score role position date attempt letter",
    "set_aside": "examinee item rater score role position date attempt letter",
    "notes": "examinee code text",
    "examinees": "examinee objective centre grade deduction",
    "released": "examinee composite grade basis",
    "adjusted": "item examinee rater role score adjusted",
    "curves": "item rater score shift",
    "raters": "item scheme rater reading leniency low high n",
}
_OPTIONAL = ("deduction", "attempt", "letter")  # there only if the marks had such a column
_NUMBERS = {"composite", "adjusted", "shift", "leniency", "low", "high", "n"}
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, pa.ArrowException, ArithmeticError, AttributeError, EOFError,
    LookupError, OSError, RuntimeError, TypeError, ValueError,
)  # fmt: skip


def is_review(name: str) -> bool:
    return name.lower().endswith(SUFFIX)


def review_bytes(review: Review) -> bytes:
    """The saved review, in the current format."""
    decisions, approval = review.decisions, review.decisions.approval
    about: dict[str, Any] = {
        "format": FORMAT,
        "version": version("raterboard"),
        "inputs": list(map(asdict, review.inputs)),
        "findings": list(map(asdict, review.findings)),
        "details": list(review.details.columns),
        **decisions_json(decisions),
    }
    tables = {
        "ratings": review.ratings,
        "examinees": review.examinees,
        "set_aside": review.set_aside,
    }
    if len(review.notes):
        tables["notes"] = review.notes
    if approval:
        tables |= {name: getattr(approval, name) for name in APPROVAL_TABLES}
    tables = {name: table[_columns(name, table)] for name, table in tables.items()}
    if len(review.details.columns):
        # Columns go by number, so that no heading can mean anything to Parquet or to pandas.
        numbers = list(map(str, range(len(review.details.columns))))
        tables["details"] = review.details.set_axis(numbers, axis="columns")
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        # With no dates in the zip, saving the same review again gives the same bytes.
        archive.writestr(zipfile.ZipInfo("review.json"), json.dumps(about, indent=2, default=str))
        archive.writestr(zipfile.ZipInfo("exam.toml"), exam_toml(review.exam))
        for name, table in tables.items():
            stored = table.to_parquet(index=False, compression="zstd")
            archive.writestr(zipfile.ZipInfo(f"{name}.parquet"), stored)
    return out.getvalue()


def _columns(name: str, table: pd.DataFrame) -> list[str]:
    return [key for key in _TABLES[name].split() if key in table or key not in _OPTIONAL]


def read_review(file: File) -> Review:
    """Raises `InputError` if the file is damaged, too large, or from a newer release."""
    try:
        with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
            unpacked = sum(part.file_size for part in archive.infolist())
            limits.hold_to_bytes(unpacked, file.name, "bytes once unpacked")
            about = json.loads(archive.read("review.json"))
            if about["format"] > FORMAT:
                cause = f"It was saved in format {about['format']}, by a newer Raterboard."
                raise InputError(Problem(file.name, cause, "Upgrade Raterboard to open it."))
            return _checked(_review(archive, about, file.name))
    except InputError:
        raise
    except _DAMAGE:
        cause = "This is not a saved review, or it is damaged."
        raise InputError(Problem(file.name, cause, "Use another copy of it.")) from None


def _review(archive: zipfile.ZipFile, about: dict[str, Any], place: str) -> Review:
    def read(name: str) -> pd.DataFrame:
        stored = parquet.ParquetFile(io.BytesIO(archive.read(f"{name}.parquet")))
        limits.hold_to_shape(stored.metadata.num_rows, stored.metadata.num_columns, place)
        frame: pd.DataFrame = stored.read().to_pandas(ignore_metadata=True)
        return frame

    def table(name: str) -> pd.DataFrame:
        frame = read(name)
        numbers = _NUMBERS | {"score"} if name in APPROVAL_TABLES else set()
        kinds = {key: "float64" if key in numbers else "str" for key in _columns(name, frame)}
        return frame[list(kinds)].astype(kinds)

    if about["format"] == 1:
        about = about | {"details": [], "findings": []}
    examinees = table("examinees")
    details = read("details").astype("str") if about["details"] else examinees[[]]
    return Review(
        ratings=table("ratings"),
        examinees=examinees,
        details=details.set_axis(list(map(str, about["details"])), axis="columns"),
        set_aside=table("set_aside"),
        exam=read_exam(File(place, archive.read("exam.toml"))),
        decisions=read_decisions(about, table),
        inputs=tuple(Checksum(str(each["name"]), str(each["sha256"])) for each in about["inputs"]),
        findings=tuple(Finding(str(each["code"]), str(each["text"])) for each in about["findings"]),
        notes=table("notes") if "notes.parquet" in archive.namelist() else no_notes(),
    )


def _checked(review: Review) -> Review:
    if len(review.details) != len(review.examinees) or review.details.columns.has_duplicates:
        raise ValueError("the details do not belong to these examinees")
    if approval := review.decisions.approval:
        grades, released = review.exam.grades, approval.released
        if not (
            grades
            and len(approval.cuts) == len(grades.cuts)
            and released["grade"].isin(grades.labels).all()
            and released["examinee"].isin(review.examinees["examinee"]).all()
        ):
            raise ValueError("the approval does not belong to these marks and settings")
    return review
