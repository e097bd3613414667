"""CSV and other delimited text."""

import csv
import io
import re
from itertools import islice
from pathlib import PurePath

import chardet
import clevercsv
import numpy as np
import pandas as pd

from raterboard.findings import Finding, InputError, Problem
from raterboard.intake import limits
from raterboard.intake.files.grid import SAVE_AGAIN, TOP_ROWS, File, Grid
from raterboard.wording import quoted

# Each further code page makes short files in the common ones more often misread.
_ENCODINGS = (
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32",
    "cp1252", "cp1250", "cp1251", "cp932", "gb18030", "cp949", "big5",
)  # fmt: skip
_SAMPLE = 20_000  # characters from which the separator is told
_CHUNK = 2_000_000  # cells parsed at a time, which bounds the parser's memory


def decode(file: File) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    encoding = chardet.detect(
        file.data,
        max_bytes=max(len(file.data), 1),
        prefer_superset=True,
        include_encodings=_ENCODINGS,
    )["encoding"]
    if encoding is None:
        raise InputError(Problem(file.name, "This is not a text file.", SAVE_AGAIN))
    try:
        return file.data.decode(encoding), encoding
    except UnicodeDecodeError as error:
        cause = f"The text is damaged at byte {error.start:,}."
        raise InputError(Problem(file.name, cause, SAVE_AGAIN)) from None


def _about_encoding(file: File, text: str, encoding: str) -> tuple[Finding, ...]:
    """A few names are little to tell one old code page from another by."""
    if encoding.lower().startswith("utf") or not (letter := re.search(r"[^\x00-\x7f]", text)):
        return ()
    word = re.search(
        r"[\w']*[^\x00-\x7f][\w']*", text[max(letter.start() - 20, 0) : letter.end() + 20]
    )
    sentence = (
        f"{file.name} was read as {encoding}, which gives {quoted(word and word[0])}. "
        "If names look wrong, save it as CSV UTF-8."
    )
    return (Finding("encoding-assumed", sentence),)


def text_grid(file: File) -> Grid:
    lines = _count_lines(file)
    text, encoding = decode(file)
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:  # the parser would end a cell there
        raise InputError(Problem(file.name, "The text is damaged: it holds a null.", SAVE_AGAIN))
    if not text or text.isspace():
        raise InputError(Problem(file.name, "The file is empty.", "Choose the file of marks."))
    dialect = clevercsv.Detector().detect(text[:_SAMPLE], delimiters=[",", ";", "\t", "|"])
    separator = (dialect and dialect.delimiter) or ","
    try:
        start = io.StringIO(text[: 2 * limits.LINE_CHARACTERS])
        top = csv.reader(start, delimiter=separator, skipinitialspace=True)
        widths = tuple(map(len, islice(top, TOP_ROWS)))
        limits.hold_to_shape(lines, max(widths), file.name)
        # The spare column shows a row with one cell too many; more are a parser's error.
        width = max(widths) + 1
        chunks = pd.read_csv(
            io.BytesIO(text.encode(errors="replace")),
            sep=separator,
            names=range(width),
            dtype=str,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            chunksize=max(_CHUNK // width, TOP_ROWS),
        )
        cells = pd.concat(chunks)
    except (pd.errors.ParserError, csv.Error) as error:
        cause = f"The rows do not line up ({str(error).split('C error: ')[-1].strip()})."
        remedy = f"Look there for a stray quotation mark or {quoted(separator)}."
        raise InputError(Problem(file.name, cause, remedy)) from None
    cells = pd.DataFrame({position: column.str.strip() for position, column in cells.items()})
    cells.index = pd.RangeIndex(1, len(cells) + 1)
    return Grid(
        file.name,
        PurePath(file.name).stem,
        cells,
        top_widths=widths,
        findings=_about_encoding(file, text, encoding),
    )


def _count_lines(file: File) -> int:
    """Checked on the bytes, so that an enormous line is refused before any work is done on it."""
    lines = max(file.data.count(b"\n"), file.data.count(b"\r"))
    limits.hold_to_shape(lines, 1, file.name)
    step = limits.LINE_CHARACTERS
    for start in range(0, len(file.data) - step + 1, step // 2):
        window = np.frombuffer(file.data, np.uint8, step, start)
        if not ((window == ord("\n")) | (window == ord("\r"))).any():
            cause = f"One line is longer than the limit of {step:,} characters."
            raise InputError(Problem(file.name, cause, "Check that this is the file of marks."))
    return lines
