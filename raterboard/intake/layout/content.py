"""A table's cells as evidence about what its columns are."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from raterboard.core.arrays import Floats, Ints, Mask, count_by, renumber
from raterboard.core.caches import cached_property
from raterboard.core.exam import ColumnRule, Exam
from raterboard.intake.layout.draft import Draft
from raterboard.intake.layout.rows import rows_to_set_aside
from raterboard.intake.layout.rules import Layout
from raterboard.intake.layout.table import Table
from raterboard.intake.layout.words import ATTEMPTS, LIKE_A_LETTER, parse
from raterboard.intake.values import ABSENT, BLANK, read_numbers, spellings_of, squeezed, stacked

_MOST_LETTERS = 40
_LOOKED_AT = 40  # columns or values, where a few are enough to tell
MOST_COLUMNS = 60  # that a check looks at, in a table that may have thousands


class _Rows:
    """A table's ratings, without such rows as one of means, and what has been read from them."""

    def __init__(self, table: Table, labels: Mapping[str, ColumnRule]) -> None:
        self._table = table
        # Which columns are marks is not yet known, so all numbers stand in, or else all letters.
        numeric = (text for text in table.body.columns if text in table.numeric)
        marks = [text for text in numeric if not table.holds_ids(text)]
        marks = marks or sorted(lettered_columns(table, Exam(), any_letters=True))
        self._rules = dict.fromkeys(marks, ColumnRule("score")) | dict(labels)
        self.numbers: dict[str, Floats] = {}
        self.codes: dict[str, Ints] = {}

    @cached_property
    def sample(self) -> pd.DataFrame:
        return self._ratings(self._table.sample)

    @cached_property
    def whole(self) -> pd.DataFrame:
        return self.sample if self._table.sample is self._table else self._ratings(self._table)

    def _ratings(self, table: Table) -> pd.DataFrame:
        aside = rows_to_set_aside(Layout(table, self._rules)).values()
        rows = [row for rows in aside for row in rows]
        return table.body.drop(index=rows, errors="ignore") if rows else table.body


class Content:
    """Numbers come from the table's first rows, and `codes` from all of them."""

    def __init__(self, draft: Draft) -> None:
        self.draft, self.table = draft, draft.table
        keys = draft.holding("examinee") or draft.holding("rater")
        labels = {text: draft.rules[text] for text in [*keys, *draft.holding("rater")]}
        if tuple(keys) not in self.table.kept:
            self.table.kept[tuple(keys)] = _Rows(self.table, labels)
        self._rows: _Rows = self.table.kept[tuple(keys)]

    @property
    def sample(self) -> pd.DataFrame:
        return self._rows.sample

    @property
    def whole(self) -> pd.DataFrame:
        return self._rows.whole

    @cached_property
    def with_twins(self) -> pd.DataFrame:
        """The sample, and those of a few more tables with the same headings."""
        return pd.concat([self.sample, *(twin.sample.body for twin in self.draft.twins[:8])])

    @cached_property
    def _missing(self) -> Floats:
        codes = self.draft.exam.missing_codes
        return read_numbers(pd.Series(codes))[0] if codes else np.empty(0)

    def numbers(self, text: str) -> Floats:
        """NaN where there is no number. Letters that have no points yet are NaN too."""
        if text in self.draft.lettered:
            points = {squeezed(letter): worth for letter, worth in self.draft.exam.letters.items()}
            return np.asarray(self.sample[text].map(squeezed).map(points), dtype=np.float64)
        if text not in self._rows.numbers:
            self._rows.numbers[text] = read_numbers(self.sample[text])[0]
        values = self._rows.numbers[text]
        return np.where(np.isin(values, self._missing), np.nan, values)

    def matrix(self, texts: Sequence[str]) -> Floats:
        """Rows × these columns."""
        return (
            np.array([self.numbers(text) for text in texts]).reshape(len(texts), len(self.sample)).T
        )

    def marks(self, texts: Sequence[str]) -> Floats:
        """As `matrix`, for as many of the columns as a check looks at."""
        return self.matrix(texts[:MOST_COLUMNS])

    def mean_mark(self, texts: Sequence[str]) -> Floats:
        return row_means(self.marks(texts))

    def codes(self, texts: Sequence[str]) -> Ints:
        """For every row, a code for its values in these columns."""
        key = np.zeros(len(self.whole), dtype=np.int64)
        for text in texts:
            if text not in self._rows.codes:
                self._rows.codes[text] = spellings_of(self.whole[text])[0].astype(np.int64)
            own = self._rows.codes[text]
            key = renumber(key * (int(own.max(initial=0)) + 1) + own) if key.any() else own
        return key

    def filled(self, text: str) -> Mask:
        return np.asarray(self.whole[text] != "")

    def values_for_each(self, keys: Sequence[str], text: str, blanks_count: bool = False) -> Ints:
        """For each value of the key columns, how many different values this column has."""
        rows = np.ones(len(self.whole), dtype=bool) if blanks_count else self.filled(text)
        if keys and keys[0] in self.draft.holding("examinee"):
            rows = rows & self.filled(keys[0])
        key, pair = self.codes(keys)[rows], self.codes([*keys, text])[rows]
        owner = np.full(int(pair.max(initial=0)) + 1, -1)
        owner[pair] = key
        found = count_by(owner[owner >= 0])
        return found[found > 0]

    def follows_from(self, keys: Sequence[str], text: str) -> bool:
        """Whether rows that agree in the key columns never differ in this one."""
        return bool(self.values_for_each(keys, text).max(initial=1) == 1)

    def distinct(self, texts: Sequence[str]) -> int:
        return int(np.count_nonzero(count_by(self.codes(texts))))

    def repeats(self, keys: Sequence[str]) -> int:
        """The rows whose values in the key columns have come before."""
        return len(self.whole) - self.distinct(keys)

    def with_examinees(self, text: str) -> pd.DataFrame:
        """Each distinct pair of an examinee and a value. The first of like tables has them all."""
        draft, columns = self.draft, [*self.draft.identity, text]
        tables = [self.whole, *(twin.body for twin in draft.twins if draft.is_first)]
        pairs = pd.concat([table[columns] for table in tables]).drop_duplicates()
        return pairs[(pairs[text] != "") & (pairs[columns[0]] != "")]

    def are_sparse(self, texts: Sequence[str]) -> bool:
        """Whether rows with a mark often lack others, as where each rater has a column."""
        cells = self.sample[list(texts[:_LOOKED_AT])]
        empty = stacked(cells).str.lower().isin(BLANK).to_numpy().reshape(cells.shape, order="F")
        marked = ~empty.all(axis=1) if len(texts) <= _LOOKED_AT else slice(None)
        return bool(empty[marked].size and empty[marked].mean() > 0.15)

    def speaks_of_attempts(self, text: str) -> bool:
        """In its heading, or in short cells such as "August resit"."""
        cells = [cell for cell in self.whole[text].unique()[:_LOOKED_AT] if len(cell) < 25]
        return any(parse(each).words & ATTEMPTS for each in [text, *cells])

    def is_prose(self, text: str) -> bool:
        cells = self.sample[text][self.sample[text] != ""]
        is_sentence = cells.str.contains(r"\S+ \S+ .*[.!?]$|\S+(?: \S+){6}")
        return bool(len(cells) and is_sentence.mean() > 0.5)

    def is_examinees_own(self, text: str) -> bool:
        """Whether examinees on several rows, here or in a like table, keep their value in it."""
        examinee = self.draft.identity
        rows = self.with_twins[[*examinee, text]]
        rows = rows[rows[text] != ""]
        repeats = rows.duplicated(examinee).sum()
        return bool(repeats > len(rows) / 8 and rows.duplicated().sum() == repeats)

    def grades_a_number(self, text: str) -> bool:
        """Whether it follows from the numbers beside it, as "Good" does from 7 or 8."""
        columns = list(self.sample.columns)
        at = columns.index(text)
        return any(
            beside in self.table.numeric
            and self.repeats([beside]) > self.distinct([beside])
            and self.follows_from([beside], text)
            for beside in columns[max(at - 1, 0) : at + 2]
        )


def lettered_columns(table: Table, exam: Exam, any_letters: bool) -> frozenset[str]:
    """The columns that hold the exam's letters or, if `any_letters`, anything like grades."""
    known, found = set(map(squeezed, exam.letters)), []
    for text in table.body.columns if known or any_letters else ():
        cells = {cell.casefold() for cell in table.sample.body[text].unique()[: _MOST_LETTERS + 1]}
        cells -= {*BLANK, *ABSENT, *(code.casefold() for code in exam.missing_codes)}
        like = [
            cell
            for cell in cells
            if squeezed(cell) in known or (any_letters and LIKE_A_LETTER.fullmatch(cell))
        ]
        if text not in table.numeric and len(cells) <= _MOST_LETTERS and len(like) > len(cells) / 2:
            found.append(text)
    return frozenset(found)


def correlation(x: Floats, y: Floats, least: int = 8) -> float | None:
    """None with fewer than `least` rows that have both, or if either does not vary."""
    both = ~np.isnan(x) & ~np.isnan(y)
    if both.sum() < least or not np.ptp(x[both]) or not np.ptp(y[both]):
        return None
    return float(np.corrcoef(x[both], y[both])[0, 1])


def row_means(marks: Floats) -> Floats:
    """NaN for a row with no mark."""
    count = np.sum(~np.isnan(marks), axis=1)
    return np.where(count > 0, np.nansum(marks, axis=1) / np.maximum(count, 1), np.nan)
