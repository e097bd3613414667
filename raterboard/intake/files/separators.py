"""Which character parts the cells of a text file."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator

import clevercsv

_SEPARATORS = ["\t", ";", "|", ","]
_SAMPLE = 20_000  # characters


def rows_of(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


def separator_of(start: str) -> str:
    """`start` is the beginning of the text."""
    if stated := re.match(r'"?sep=([,;\t|])"?[\r\n]', start):  # a line that Excel obeys
        return stated[1]
    sample = _sample(start)
    alike = {separator: _rows_alike(sample, separator) for separator in _SEPARATORS}
    other = max("\t;|", key=lambda separator: alike[separator])
    if not alike[other]:
        return ","
    # Commas in names and decimals can line up as well as cells do. Other characters hardly can.
    if alike[other] > alike[","]:
        return other
    dialect = clevercsv.Detector().detect(sample, delimiters=_SEPARATORS)
    return (dialect and dialect.delimiter) or ","


def _rows_alike(sample: str, separator: str) -> int:
    """The most rows that the separator parts into the same number of cells."""
    widths = Counter(len(row) for row in rows_of(sample, separator) if len(row) > 1)
    return max(widths.values(), default=0)


def _sample(start: str) -> str:
    """Whole rows: a broken one would count against the true separator."""
    sample = start[:_SAMPLE]
    if len(start) > _SAMPLE:
        ends = [end.start() for end in re.finditer(r"\r\n?|\n", sample)]
        outside_quotes = (end for end in reversed(ends) if sample.count('"', 0, end) % 2 == 0)
        end = next(outside_quotes, 0)
        if end > _SAMPLE // 4:  # or a title would be all that is left of a very wide table
            return sample[:end]
    return sample
