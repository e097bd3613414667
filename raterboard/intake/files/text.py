"""CSV and other delimited text."""

import csv
import re
from itertools import islice, zip_longest
from pathlib import PurePath
from statistics import StatisticsError, mode

import chardet
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from raterboard.core.findings import Finding, InputError, Problem
from raterboard.core.wording import numbered, quoted
from raterboard.intake import limits
from raterboard.intake.files.grid import SAVE_AGAIN, TOP_ROWS, File, Grid, as_cells
from raterboard.intake.files.other_kinds import refuse_other_kinds
from raterboard.intake.files.quotes import check_closed, check_quotes
from raterboard.intake.files.restoring import restored
from raterboard.intake.files.separators import rows_of, separator_of

# Each further code page makes short files in the common ones more often misread.
_ENCODINGS = (
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32",
    "cp1252", "cp1250", "cp1251", "cp932", "gb18030", "cp949", "big5",
)  # fmt: skip
_OPENING = 50_000  # characters from which the kind of text is told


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
    if not encoding.lower().startswith("utf") and _is_mostly_utf_8(file.data):
        encoding = "utf-8"  # to refuse the bad byte, since a code page would garble every name
    try:
        return file.data.decode(encoding), encoding
    except UnicodeDecodeError as error:
        cause = f"The text is damaged at byte {error.start:,}."
        raise InputError(Problem(file.name, cause, SAVE_AGAIN)) from None


def _is_mostly_utf_8(data: bytes) -> bool:
    """Text in an old code page seldom forms a letter of UTF-8 by chance."""
    start = data[: limits.LINE_CHARACTERS].decode(errors="replace")
    bad = start.count("\ufffd")
    good = len(start) - len(start.encode("ascii", "ignore")) - bad
    return good >= 5 * max(bad, 1)


def _about_encoding(file: File, text: str, encoding: str) -> tuple[Finding, ...]:
    """A few names are little to tell one old code page from another by."""
    if encoding.lower().startswith("utf") or text.isascii():
        return ()
    letter = next(re.finditer(r"[^\x00-\x7f]", text))
    around = text[max(letter.start() - 20, 0) : letter.end() + 20]
    word = re.search(r"[\w']*[^\x00-\x7f][\w']*", around)
    sentence = (
        f"{file.name} was read as {encoding}, which gives {quoted(word and word[0])}. "
        "If names look wrong, save it as CSV UTF-8."
    )
    return (Finding("encoding-assumed", sentence),)


def text_grid(file: File) -> Grid:
    lines = _count_lines(file)
    text, encoding = decode(file)
    if "\0" in text:
        raise InputError(Problem(file.name, "The text is damaged: it holds a null.", SAVE_AGAIN))
    if not text or text.isspace():
        raise InputError(Problem(file.name, "The file is empty.", "Choose the file of marks."))
    findings, start = _about_encoding(file, text, encoding), text[: 2 * limits.LINE_CHARACTERS]
    data = text.encode(errors="replace")
    del text
    refuse_other_kinds(start[:_OPENING], file.name)
    separator = separator_of(start)
    try:
        top = list(islice(rows_of(start, separator), TOP_ROWS))
        widths = tuple(map(len, top))
        usual = mode(filter(None, widths))
        limits.hold_to_shape(lines, usual, file.name)
        headings = max(len(set(row)) for row in top)
        cells = _cells(data, separator, usual, headings, file.name)
    except (pa.ArrowInvalid, csv.Error, StatisticsError):
        cause = "The rows cannot be told apart."
        raise InputError(Problem(file.name, cause, "Look for a stray quotation mark.")) from None
    if f'{separator} "' in start:  # the parser takes quotes for quotes only straight after it
        cells = cells.apply(lambda column: column.str.replace(r'^"(.*)"$', r"\1", regex=True))
    has_open_line = not data.endswith((b"\n", b"\r"))
    if len(cells) < lines + has_open_line:  # so some cell holds a line break
        check_quotes(cells, separator, file.name)
    grid = Grid(file.name, PurePath(file.name).stem, cells, top_widths=widths, findings=findings)
    # Only a formula, or a time such as 2:01, can need restoring. One byte is quicker to look for.
    has_signs = any(sign[:1] in data and sign in data for sign in (b'="', b":0"))
    return restored(grid) if has_signs else grid


def _cells(data: bytes, separator: str, width: int, headings: int, place: str) -> pd.DataFrame:
    """Rows of the usual width are parsed in bulk. Titles, notes and other rows come one by one."""
    others: dict[int, str] = {}

    def keep(row: arrow_csv.InvalidRow) -> str:
        others[row.number] = row.text
        return "skip"

    names = list(map(str, range(width)))
    table = arrow_csv.read_csv(
        pa.BufferReader(data),
        arrow_csv.ReadOptions(
            use_threads=False, column_names=names, block_size=8 * limits.LINE_CHARACTERS
        ),
        arrow_csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=keep,
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    )
    numbers = np.arange(1, len(table) + len(others) + 1)
    columns = table.columns
    if others:  # back into their places, with every row padded to the longest
        rows = {n: next(rows_of(text, separator), []) for n, text in others.items()}
        _check_ragged(rows, width, headings, len(numbers), place)
        if rows.get(last := len(numbers)):
            check_closed(others[last], rows[last][-1], separator, f"{place}, row {last}")
        odd = np.array(list(rows)) - 1
        order = np.argsort(np.concatenate([np.delete(numbers - 1, odd), odd]), kind="stable")
        nothing = pa.chunked_array([pa.repeat(pa.scalar("", pa.large_string()), len(table))])
        # The row of blanks pads the other rows to the usual width, and is then cut off.
        columns = [
            pa.chunked_array([*own.chunks, pa.array(more[:-1], own.type)]).take(order)
            for own, more in zip(
                [*columns, *[nothing] * (max(map(len, rows.values())) - width)],
                zip_longest(*rows.values(), [""] * width, fillvalue=""),
                strict=True,
            )
        ]
    return as_cells(map(_trimmed, columns), numbers)


def _trimmed(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Most chunks hold only plain characters that are no spaces, which is quick to see."""

    def is_plain(chunk: pa.Array) -> bool:
        return bool(np.frombuffer(chunk.buffers()[2] or b"", np.int8).min(initial=127) > ord(" "))

    chunks = [own if is_plain(own) else pc.utf8_trim_whitespace(own) for own in column.chunks]
    return pa.chunked_array(chunks, column.type)


def _check_ragged(
    rows: dict[int, list[str]], usual: int, headings: int, count: int, place: str
) -> None:
    """Every row is padded to the longest, so one very long row would take all the memory."""
    widest = max(map(len, rows.values()))
    filled = usual * count + sum(map(len, rows.values()))
    # In a wide table under many lines of titles, the usual row is a short one.
    is_table = widest <= 4 * headings and widest * count <= max(10 * filled, limits.SPARSE_CELLS)
    if widest > usual + limits.EXTRA_CELLS and not is_table:
        long = (n for n, row in rows.items() if len(row) > usual + limits.EXTRA_CELLS)
        cause = f"There are {widest:,} cells on one row, where most rows have {usual:,}."
        remedy = "Delete the extra cells or separators, and look for missing line breaks."
        raise InputError(Problem(f"{place}, {numbered('row', long)}", cause, remedy))
    limits.hold_to_shape(count, widest, place)


def _count_lines(file: File) -> int:
    """The line breaks. Checked on the bytes, so that an enormous line is refused at once."""
    lines = max(file.data.count(b"\n"), file.data.count(b"\r"))
    limits.hold_to_shape(lines, 1, file.name)
    step = limits.LINE_CHARACTERS
    for start in range(0, len(file.data) - step + 1, step // 2):
        window = np.frombuffer(file.data, np.uint8, step, start)
        if not ((window == ord("\n")) | (window == ord("\r"))).any():
            cause = f"One line is longer than the limit of {step:,} characters."
            raise InputError(Problem(file.name, cause, "Check that this is the file of marks."))
    return lines
