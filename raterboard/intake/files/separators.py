"""Which character parts the cells of a text file."""

import re

import clevercsv

_SEPARATORS = [",", ";", "\t", "|"]
_SAMPLE = 20_000  # characters


def separator_of(start: str) -> str:
    """`start` is the beginning of the text."""
    if stated := re.match(r'"?sep=([,;\t|])"?[\r\n]', start):  # a line that Excel obeys
        return stated[1]
    dialect = clevercsv.Detector().detect(_sample(start), delimiters=_SEPARATORS)
    return (dialect and dialect.delimiter) or ","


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
