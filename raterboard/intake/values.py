"""Columns of text to numbers and ids. Each distinct spelling is read once."""

import numpy as np
import pandas as pd

from raterboard.arrays import Floats, Mask, count_by
from raterboard.intake import limits

NO_MARK = ("", "abs", "absent")
_NUMBER = r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,3})?"
_DECIMAL_COMMA = r"[+-]?[0-9]+,[0-9]+"
_THOUSANDS = r"[+-]?[1-9][0-9]{0,2},[0-9]{3}"


def read_numbers(column: pd.Series) -> tuple[Floats, Mask]:
    """The numbers (NaN where there is none), and which cells are neither a number nor no mark."""
    codes, distinct = pd.factorize(column)
    text = pd.Series(distinct, dtype="str").str.replace("−", "-")
    comma = text.str.fullmatch(_DECIMAL_COMMA)
    # 1,250 is a decimal only if another cell shows that commas are decimal marks here.
    if (comma & ~text.str.fullmatch(_THOUSANDS)).any():
        text = text.mask(comma, text.str.replace(",", "."))
    values = text.where(text.str.fullmatch(_NUMBER)).astype(float)
    values = values.where(values.abs() <= limits.MAGNITUDE).round(9) + 0.0
    unreadable = values.isna() & ~text.str.lower().isin(NO_MARK)
    return np.asarray(values, dtype=np.float64)[codes], unreadable.to_numpy()[codes]


def name_key(names: pd.Series) -> pd.Series:
    """What is left of a name once case and spacing are set aside."""
    return names.str.normalize("NFKC").str.casefold().str.split().str.join(" ")


def read_ids(column: pd.Series) -> pd.Categorical:
    """Ids as typed, in the order that people expect: R2 before R10."""
    codes, distinct = pd.factorize(column.str.normalize("NFC"))
    ids = pd.Series(distinct, dtype="str")
    keys = pd.DataFrame(
        {"stem": ids.str.rstrip("0123456789").str.lower(), "length": ids.str.len(), "id": ids}
    )
    order = keys.sort_values(["stem", "length", "id"]).index.to_numpy()
    return pd.Categorical.from_codes(np.argsort(order)[codes], pd.Index(ids.iloc[order]))


def read_names(column: pd.Series) -> tuple[pd.Categorical, dict[str, str]]:
    """Names with their variants merged into the commonest spelling, and the merges made."""
    typed = read_ids(column)
    spellings = pd.DataFrame({"name": typed.categories})
    spellings["uses"] = count_by(typed.codes.astype(np.int64), len(spellings))
    commonest = (
        spellings.sort_values("uses", ascending=False, kind="stable")
        .groupby(name_key(spellings["name"]))["name"]
        .transform("first")
        .sort_index()
    )
    variant = commonest != spellings["name"]
    merges = dict(zip(spellings["name"][variant], commonest[variant], strict=True))
    return read_ids(commonest).take(typed.codes), merges
