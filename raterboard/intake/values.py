"""Columns of text to numbers and ids. Each distinct spelling is read once."""

import re
import unicodedata
from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from raterboard.core.arrays import Floats, Ints, Mask, count_by
from raterboard.core.item import Role
from raterboard.intake import limits
from raterboard.intake.files.grid import may_hold

ABSENT = ("abs", "abs.", "absent", "ab", "dna", "dns", "withdrawn")
BLANK = ("", "-", "–", "—", "na", "n/a", "null")
YES = ("1", "1.0", "yes", "y", "true", "t", "x", "✓", "✔")
NO = (*BLANK, "0", "0.0", "no", "n", "false", "f")
ROLE_WORDS = {role.name.lower(): role for role in Role} | {
    "": Role.OPERATIONAL,
    "live": Role.OPERATIONAL,
    "re-mark": Role.REMARK,
    "seeded": Role.SEED,
    "adjudicated": Role.FINAL,
}
_NUMBER = r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,2})?"
LIKE_A_NUMBER = r"[+−-]?[0-9]*[.,]?[0-9]+([eE][+-]?[0-9]+)? ?(%|/ ?[0-9]+)?"
_DECIMAL_COMMA = r"[+-]?[0-9]*,[0-9]+"
_THOUSANDS = r"[+-]?[1-9][0-9]{0,2},[0-9]{3}"
_STOP_AFTER_A_WORD = re.compile(r"(?<=[^\W\d])\.")
_LOOKED_AT = 2_000  # cells of a column
_NUMERIC_SHARE = 0.3  # so that a column with some slips of the pen is still taken for marks


def spellings_of(column: pd.Series) -> tuple[Ints, pd.Series]:
    """Each cell's code (−1 if it is missing), and the distinct texts in the order that they come.

    Files mostly come sorted or grouped, and comparing neighbours is far quicker than hashing.
    """
    cells = pa.array(column.astype("str"))
    is_new = np.ones(len(cells), dtype=bool)
    is_new[1:] = pc.not_equal(cells[1:], cells[:-1]).fill_null(True)
    runs = cells.filter(is_new)
    run = np.cumsum(is_new) - 1
    if not runs.null_count and pc.all(pc.less(runs[:-1], runs[1:]), min_count=0).as_py():
        return run, pd.Series(runs, dtype="str")
    codes, distinct = pd.factorize(pd.Series(runs, dtype="str"))
    return codes[run], pd.Series(distinct, dtype="str")


def codes_of(names: pd.Series) -> Ints:
    """The position of each of a column's names among its categories; −1 if it is missing."""
    return np.asarray(names.cat.codes, dtype=np.int64)


def plain_number(value: float) -> float:
    """For an answer's settings, which should read 99 and not 99.0."""
    return int(value) if float(value).is_integer() else float(value)


def read_numbers(column: pd.Series) -> tuple[Floats, Mask]:
    """The numbers (NaN where there is none), and which cells are neither a number nor no mark."""
    codes, distinct = spellings_of(column)
    text = distinct.str.replace("−", "-")
    # 62% and 62/100 are 62, if every number is written so.
    unit = text[text.str.contains(r"\d")].str.replace(r"^[^%/]*", "", regex=True)
    if len(unit) and unit.nunique() == 1 and re.fullmatch(r"%|/ ?\d+", unit.iloc[0]):
        text = text.str.removesuffix(unit.iloc[0]).str.strip()
    comma = text.str.fullmatch(_DECIMAL_COMMA)
    # 1,250 is a decimal only if another cell shows that commas are decimal marks here.
    if (comma & ~text.str.fullmatch(_THOUSANDS)).any():
        text = text.mask(comma, text.str.replace(",", "."))
    values = text.where(text.str.fullmatch(_NUMBER)).astype(float)
    values = values.where(values.abs() <= limits.MAGNITUDE).round(9) + 0.0
    unreadable = values.isna() & ~text.str.lower().isin([*ABSENT, *BLANK])
    return np.asarray(values, dtype=np.float64)[codes], unreadable.to_numpy()[codes]


def read_roles(column: pd.Series) -> np.typing.NDArray[np.int8]:
    """−1 for a word that is no role."""
    codes, words = spellings_of(column)
    return np.array([ROLE_WORDS.get(word.lower(), -1) for word in words], dtype=np.int8)[codes]


def flagged_roles(cells: pd.Series, role: str) -> pd.Series:
    """The role where a flag says yes, and "" where it says no. Any other cell stays as typed."""
    lower = cells.str.lower()
    return cells.mask(lower.isin(YES), role).mask(lower.isin(NO), "")


def stacked(table: pd.DataFrame) -> pd.Series:
    """A table's cells as text, one column after another."""
    if table.shape[1] > len(table):
        return pd.Series(table.to_numpy().ravel("F"), dtype="str")
    columns = [column.astype("str") for _, column in table.items()]
    return pd.concat(columns or [pd.Series([], dtype="str")], ignore_index=True)


def looks_numeric(table: pd.DataFrame) -> Mask:
    """For each column, going by the first of its cells that are filled."""
    if len(table) > _LOOKED_AT:
        filled = (own[own != ""].head(_LOOKED_AT) for _, own in table.items())
        table = pd.concat([own.reset_index(drop=True) for own in filled], axis=1).fillna("")
    cells, shape = stacked(table), table.shape[::-1]
    numbers = cells.str.fullmatch(LIKE_A_NUMBER).to_numpy(bool).reshape(shape).sum(axis=1)
    none = cells.str.lower().isin([*ABSENT, *BLANK]).to_numpy().reshape(shape).sum(axis=1)
    return np.asarray(numbers > _NUMERIC_SHARE * (len(table) - none))


def in_any_case(*words: str) -> list[str]:
    """Spellings to look for, which is far quicker than lowering every cell of a long column."""
    return [case(word) for word in words for case in (str, str.capitalize, str.title, str.upper)]


def squeezed(name: str) -> str:
    """What is left of a name once case and spaces are set aside."""
    plain = unicodedata.normalize("NFKC", name).casefold().replace("’", "'")
    return "".join(plain.split())


def folded(ids: pd.Series | pd.Index) -> pd.Series:
    """In lower case and without spaces. Most ids are plain, and take the quick way."""
    texts = pa.array(ids.astype("str"))
    is_ascii = pc.all(pc.string_is_ascii(texts), min_count=0).as_py()
    texts = pc.ascii_lower(texts) if is_ascii else pc.utf8_lower(texts)
    if may_hold(texts, " "):
        texts = pc.replace_substring(texts, " ", "")
    return pd.Series(texts, dtype="str")


def read_ids(column: pd.Series) -> pd.Categorical:
    """Ids as typed, in the order that people expect: R2 before R10."""
    if column.dtype == "category":  # only its categories need be read, and only those in use
        own, names = codes_of(column), column.cat.categories
        used = count_by(own[own >= 0], len(names)) > 0
        among_used = np.append(np.cumsum(used) - 1, -1)[own]
        return read_ids(pd.Series(names[used], dtype="str")).take(among_used, allow_fill=True)
    codes, distinct = spellings_of(column)
    ids = pa.array(distinct)
    if not pc.all(pc.string_is_ascii(ids), min_count=0).as_py():
        merged, distinct = spellings_of(distinct.str.normalize("NFC"))
        codes, ids = np.append(merged, -1)[codes], pa.array(distinct)
    stem = pc.utf8_lower(pc.utf8_rtrim(ids, "0123456789"))
    keys = pa.table({"stem": stem, "length": pc.utf8_length(ids), "id": ids})
    if not _is_in_order(keys):
        order = np.asarray(pc.sort_indices(keys, [(key, "ascending") for key in keys.column_names]))
        rank = np.full(len(order) + 1, -1)  # the last is for a missing id, whose code is −1
        rank[order] = np.arange(len(order))
        ids, codes = ids.take(order), rank[codes]
    ids = pa.chunked_array(ids).combine_chunks()  # or every later `take` would do that again
    # The public constructor would check that they are distinct, with a Python string for each.
    names = pd.CategoricalDtype._from_fastpath(pd.Index(ids, dtype="str"), False)  # type: ignore[attr-defined]
    return pd.Categorical.from_codes(codes, dtype=names)


def is_among(ids: pd.Series | pd.Index, others: pd.Series | pd.Index) -> Mask:
    """Like `isin`, which would make a Python string of each of the `others`."""
    texts, known = (pa.array(each.astype("str"), pa.large_string()) for each in (ids, others))
    return np.asarray(pc.is_in(texts, known), dtype=bool)


def _is_in_order(keys: pa.Table) -> bool:
    """In every column. Most files come in order, which is quicker to see than to sort."""
    in_order = (pc.all(pc.less_equal(key[:-1], key[1:]), min_count=0) for key in keys.columns)
    return all(each.as_py() for each in in_order)


def read_names(
    column: pd.Series, settled: Mask | None = None, key: Callable[[str], str] = squeezed
) -> tuple[pd.Categorical, dict[str, str]]:
    """Names with their variants merged into the commonest spelling, and the merges made.

    The spelling on a `settled` row stays, since an approval refers to it.
    """
    typed = read_ids(column)
    spellings = pd.DataFrame({"name": typed.categories})
    is_named = typed.codes >= 0
    spellings["uses"] = count_by(typed.codes[is_named], len(spellings))
    if settled is not None:
        then = count_by(typed.codes[is_named & settled], len(spellings))
        spellings["uses"] = spellings["uses"].mask(then > 0, len(column) + then)
    commonest = (
        spellings.sort_values("uses", ascending=False, kind="stable")
        .groupby(spellings["name"].map(key))["name"]
        .transform("first")
        .sort_index()
    )
    variant = commonest != spellings["name"]
    merges = dict(zip(spellings["name"][variant], commonest[variant], strict=True))
    return read_ids(commonest).take(typed.codes, allow_fill=True), merges


def read_centres(column: pd.Series, settled: Mask) -> pd.Categorical:
    """As `read_names`, and "St. Anne" is "St Anne"."""
    return read_names(column, settled, lambda name: _STOP_AFTER_A_WORD.sub("", squeezed(name)))[0]
