"""Files that are taken for files of marks, each named with what to give instead."""

import re

from raterboard.core.findings import InputError, Problem

_RESAVE = "Open it in your spreadsheet, and save it as xlsx or as CSV UTF-8."
_KINDS = (
    (
        r"\A\s*<\?xml[\s\S]*(?:office:spreadsheet|opendocument)",
        "This is a spreadsheet in plain XML, whatever its name says.",
        _RESAVE,
    ),
    (
        r"\A\s*(?:<|MIME-Version:)(?:[\s\S]*<)?(?:!doctype html|html|tr)\b",
        "This is a web page, whatever its name says.",
        _RESAVE,
    ),
    (
        r"\A\s*<\?xml",
        "This is XML, and not a table.",
        "Export the marks as CSV or as xlsx.",
    ),
    (
        r'\A\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:',
        "This is JSON, and not a table.",
        "Export the marks as CSV or as xlsx.",
    ),
    (
        r"\A(?=[\s\S]*^[ \t]*Facets[ \t]*=[ \t]*\d)[\s\S]*^[ \t]*(?:Models?|Labels|Data)[ \t]*=",
        "This is a Facets specification, and not a table of marks.",
        "Upload the ratings instead, as a CSV file or a workbook with a row for each rating and "
        'the headings examinee, rater, item and score. They are the lines after "Data =", or '
        "in the file that is named there.",
    ),
)


def refuse_other_kinds(start: str, place: str) -> None:
    """`start` is the beginning of a text file."""
    for pattern, cause, remedy in _KINDS:
        if re.match(pattern, start, re.IGNORECASE | re.MULTILINE):
            raise InputError(Problem(place, cause, remedy))
