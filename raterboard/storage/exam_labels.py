"""What files say of their subject, module and year, and of who their examinees are."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import pandas as pd

from raterboard.core.wording import listed, quoted
from raterboard.intake.glance import Glance
from raterboard.intake.layout.words import parse
from raterboard.intake.values import squeezed
from raterboard.storage.overlap import Overlap, rows_of

_SUBJECT = r"(subject|module|course|syllabus|exam|examination)( (code|name|title))?"
_PART = r"(paper|unit|component|assessment|assignment)( (code|name|title))?"
_WHEN = r"((academic|exam|school) )?(year|session|series|sitting|diet)"
_YEAR = r"(?<!\d)(20\d\d)(?:[-/](?:20)?(\d\d))?(?!\d)"
_DATE = r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|\b\d\d?\w{0,2} [a-z]{3,9},? \d{4}|[a-z]{3,9} \d\d?, \d{4}"
_MODULE_CODE = r"\b[a-z]{2,4}\d{3,4}\b"
_SUBJECTS = (
    r"\b(?:accounting|biology|business|chemistry|computing|drama|economics|engineering|english"
    r"|french|geography|german|history|latin|law|math|medicine|music|nursing|philosophy|physics"
    r"|politics|psychology|sociology|spanish|statistics)(?=s?\b|ematics)"
)
_MOST_VALUES = 3  # a column with more describes the examinees, and not the exam
_FEWEST_NAMES = 3

Labels = dict[tuple[str, str], dict[str, str]]  # by kind and where: each value, and its spelling


def other_labels(
    new: Glance, held: Sequence[Glance], is_further_item: bool, with_years: bool
) -> Iterator[str]:
    known: Labels = defaultdict(dict)
    for old in held:
        for key, values in _labels(old).items():
            known[key] |= values
    for (kind, where), own in _labels(new).items():
        if (kind == "part" and is_further_item) or (kind == "year" and not with_years):
            continue
        if (theirs := known[kind, where]) and own and not own.keys() & theirs.keys():
            ours, its = (listed(dict.fromkeys(v.values()), 2, show=quoted) for v in (theirs, own))
            yield f"is for {its}, and this sitting's files are for {ours}"


def _labels(file: Glance) -> Labels:
    found: Labels = defaultdict(dict)
    stated = [(heading, cells[cells != ""].unique()) for heading, cells in file.idle.items()]
    for line in file.titles:
        heading, colon, value = line.partition(":")
        if colon and _kind(heading):
            stated.append((heading, [value.strip()]))
        if not colon or _kind(heading):  # "Marker: French" names no subject
            text = re.sub(_DATE, " ", line.lower())
            found["year", ""] |= dict.fromkeys(_years(text), line)
            found["subject", "a code"] |= dict.fromkeys(re.findall(_MODULE_CODE, text), line)
            found["subject", "a word"] |= dict.fromkeys(re.findall(_SUBJECTS, text), line)
    for heading, values in stated:
        kind = _kind(heading)
        for value in values if kind and len(values) <= _MOST_VALUES else ():
            if kind == "year":
                found[kind, ""] |= dict.fromkeys(_years(value), value)
            else:
                found[kind, squeezed(heading)][squeezed(value)] = value
    return found


def _kind(heading: str) -> str:
    words = " ".join(re.findall(r"[a-z]+", heading.lower()))
    kinds = {"subject": _SUBJECT, "part": _PART, "year": _WHEN}
    return next((kind for kind, pattern in kinds.items() if re.fullmatch(pattern, words)), "")


def _years(text: str) -> list[str]:
    """2025/26 goes by the year in which it ends, as most of its exams do."""
    return [
        f"20{end}" if end and int(end) == int(start[2:]) + 1 else start
        for start, end in re.findall(_YEAR, text)
    ]


def other_names(overlaps: Sequence[Overlap]) -> Iterator[str]:
    """Names differ if they share no word, so "Ng, Ann" is "Ann Ng"."""
    for found in overlaps:
        old, new = (_name_words(file, found.shared) for file in (found.old, found.new))
        compared = old["examinee"][old["examinee"].isin(new["examinee"])].nunique()
        alike = old.merge(new)["examinee"].nunique()
        if compared >= _FEWEST_NAMES and alike < compared / 2 and _are_comparable(found):
            yield "gives other names for the same ids"
            return


def _name_columns(file: Glance) -> list[str]:
    headings = map(parse, file.facts.columns)
    return [h.text for h in headings if h.is_name and h.bare and h.kind in (None, "examinee")]


def _are_comparable(found: Overlap) -> bool:
    """One file may have only surnames, and the other only forenames."""
    old, new = (set(map(squeezed, _name_columns(file))) for file in (found.old, found.new))
    return bool(old & new) or max(len(old), len(new)) > 1


def _name_words(file: Glance, ids: pd.Series) -> pd.DataFrame:
    columns = _name_columns(file)
    rows = rows_of(file.people, ids) if columns else file.people.head(0)
    names = file.facts.loc[rows.index, columns].assign(examinee=rows["examinee"].astype("str"))
    cells = names.melt("examinee", value_name="word", var_name="heading")[["examinee", "word"]]
    words = cells["word"].astype("str").str.lower().str.findall(r"[^\W_]+")
    return cells.assign(word=words).explode("word").dropna().astype("str").drop_duplicates()
