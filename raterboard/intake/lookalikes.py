"""Findings about ids and names that may be one person's."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

import pandas as pd

from raterboard.core.arrays import count_by
from raterboard.core.findings import Finding
from raterboard.core.wording import counted, listed, quoted
from raterboard.intake.values import folded, spellings_of

_SHORTEST = 4  # letters in a word for a one-letter slip to be suspected


def merged(noun: str, merges: dict[str, str]) -> Iterator[Finding]:
    if merges:
        pairs = listed(f'"{variant}" as {quoted(name)}' for variant, name in merges.items())
        text = f"Names that differ only in case or spacing were read as one {noun}: {pairs}."
        yield Finding(f"{noun}-names-merged", text)


def near_misses(raters: Iterable[str]) -> Iterator[Finding]:
    """Names that differ by a letter, an accent, punctuation, word order or leading zeros."""
    first_with: dict[tuple[str, ...], str] = {}
    pairs: dict[str, None] = {}
    for name in raters:
        for key in _keys(name):
            if (other := first_with.setdefault(key, name)) != name:
                pairs[f"{quoted(other)} and {quoted(name)}"] = None
    if pairs:
        text = (
            f"These raters' names are nearly the same: {listed(pairs, last='and also')}. They are "
            "treated as different people. If they are one, correct the file."
        )
        yield Finding("rater-names-alike", text)


def _keys(name: str) -> Iterator[tuple[str, ...]]:
    letters = unicodedata.normalize("NFKD", name[:60]).casefold()
    plain = letters.replace("'", "").replace("’", "")
    if not plain.isascii():
        plain = "".join(c for c in plain if not unicodedata.combining(c))
    words = [word.lstrip("0") for word in re.findall(r"\d+|[^\W\d_]+", plain)]
    if not words:
        return
    numbered = sum(not word.isalpha() for word in words) > 1  # 1-2 is not 2-1
    yield tuple(words if numbered else sorted(words))
    for position, word in enumerate(words):
        if word.isalpha() and len(word) >= _SHORTEST and not numbered:
            others = words[:position] + words[position + 1 :]
            for cut in range(len(word)):
                yield tuple(sorted([*others, word[:cut] + word[cut + 1 :]]))


def alike_ids(examinees: pd.Series) -> Iterator[Finding]:
    """Ids that a spreadsheet or a typist may have made out of one id."""
    key = folded(examinees).str.lstrip("0")
    codes, _ = spellings_of(key)
    alike = examinees[count_by(codes)[codes] > 1]
    if len(alike):
        first = alike[key[alike.index] == key[alike.index[0]]]
        text = (
            f"{counted(len(alike), 'examinee id')} differ from another only in case, spaces or "
            f"leading zeros, such as {listed(map(quoted, first))}. They are treated as "
            "different people."
        )
        yield Finding("ids-alike", text)
