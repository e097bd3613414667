"""The saved review's format: a zip of JSON, TOML and Parquet. It holds data only.

A change to what is written needs a new FORMAT, a way to read every earlier one, and a fixture.
Format 2 added the examinees' deductions, details and notes, the ratings' attempts and letters, and
the findings about the files. Format 3 added the title, the second signature, the fingerprint and
the history's people and times. Its marks are typed, and each names its source. Format 4
added each rating's heading, what tells the approved marks from late ones, and the count of ratings
that each curve is for. It moved the approved mark steps from the settings into the approval.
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

from raterboard.core import memory
from raterboard.core.findings import InputError, Problem
from raterboard.intake import limits
from raterboard.intake.exam_file import exam_toml, read_exam
from raterboard.intake.files import File
from raterboard.intake.values import is_among
from raterboard.storage.decisions_json import approval_tables, decisions_json, read_decisions
from raterboard.storage.marks_in_text import marks_in_text
from raterboard.storage.review import Review
from raterboard.storage.typed_marks import check_marks, marks_json, marks_tables, typed_marks

FORMAT = 4
SUFFIX = ".raterboard"
_APPROVAL_COLUMNS = {
    "released": "examinee composite grade basis",
    "adjusted": "item examinee rater role score adjusted",
    "curves": "item rater count score shift",
    "ungraded": "item examinee rater role score",
    "released_late": "examinee",
    "raters": "item scheme rater reading leniency low high n",
}
_NUMBERS = {"count", "score", "composite", "adjusted", "shift", "leniency", "low", "high", "n"}
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, pa.ArrowException, ArithmeticError, AttributeError, EOFError,
    LookupError, OSError, RuntimeError, TypeError, ValueError,
)  # fmt: skip


def is_review(name: str) -> bool:
    return name.lower().endswith(SUFFIX)


def review_bytes(review: Review) -> bytes:
    """The saved review, in the current format."""
    approval = review.decisions.approval
    about: dict[str, Any] = {
        "format": FORMAT,
        "version": version("raterboard"),
        "inputs": list(map(asdict, review.inputs)),
        **marks_json(review.marks, review.inputs),
        **decisions_json(review.decisions),
    }
    tables = marks_tables(review.marks)
    for name, table in approval_tables(approval).items() if approval else ():
        tables[name] = table[_APPROVAL_COLUMNS[name].split()]
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        # With no dates in the zip, saving the same review again gives the same bytes.
        archive.writestr(zipfile.ZipInfo("review.json"), json.dumps(about, indent=2, default=str))
        archive.writestr(zipfile.ZipInfo("exam.toml"), exam_toml(review.exam))
        for name, table in tables.items():
            stored = table.to_parquet(index=False, compression="zstd")
            archive.writestr(zipfile.ZipInfo(f"{name}.parquet"), stored)
    return out.getvalue()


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
    except _DAMAGE as error:
        if memory.ran_out(error):
            raise
        cause = "This is not a saved review, or it is damaged."
        raise InputError(Problem(file.name, cause, "Use another copy of it.")) from None


def _review(archive: zipfile.ZipFile, about: dict[str, Any], place: str) -> Review:
    def read(name: str) -> pd.DataFrame:
        stored = parquet.ParquetFile(io.BytesIO(archive.read(f"{name}.parquet")))
        limits.hold_to_shape(stored.metadata.num_rows, stored.metadata.num_columns, place)
        frame: pd.DataFrame = stored.read().to_pandas(ignore_metadata=True)
        return frame

    def approval_table(name: str) -> pd.DataFrame:
        table, columns = read(name), _APPROVAL_COLUMNS[name].split()
        if name == "curves" and about["format"] < 4:
            table["count"] = 1  # each rater had one curve, which serves for any count
        return table[columns].astype({k: float if k in _NUMBERS else "str" for k in columns})

    exam = read_exam(File(place, archive.read("exam.toml")))
    details = None
    if headings := list(map(str, about.get("details", ()))):
        details = read("details").astype("str").fillna("").set_axis(headings, axis="columns")
    if about["format"] < 3:
        has_notes = "notes.parquet" in archive.namelist()
        marks = marks_in_text(about, read, has_notes, details, exam.files.dates)
    else:
        marks = typed_marks(about, read, details)
    if about["format"] >= 3 and about["approval"] and "fingerprint" not in about["approval"]:
        raise ValueError("the approval has lost its fingerprint")
    return Review(marks, exam, read_decisions(about, approval_table))


def _checked(review: Review) -> Review:
    check_marks(review.marks)
    if approval := review.decisions.approval:
        grades, released = review.exam.grades, approval.released
        ids = review.marks.examinees["examinee"].cat.categories
        if not (
            grades
            and len(approval.cuts) == len(grades.cuts)
            and released["grade"].isin(grades.labels).all()
            and is_among(released["examinee"], ids).all()
            and is_among(approval.released_late["examinee"], released["examinee"]).all()
        ):
            raise ValueError("the approval does not belong to these marks and settings")
    return review
