"""Dates as boards write them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from raterboard.core.arrays import Floats, Mask
from raterboard.core.exam import DateOrder
from raterboard.intake.values import spellings_of

_TIME = r"(?:[ T,]+(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d))? ?(?P<half>[ap]m)?)?"
_FORMS = (
    r"(?P<a>\d{1,2})(?P<mark>[-/.])(?P<b>\d{1,2})[-/.](?P<year>\d{4}|\d\d)",
    r"(?P<year>\d{4})[/.](?P<month>\d{1,2})[/.](?P<day>\d{1,2})",
    r"(?:[a-z]+,? )?(?P<day>\d{1,2})(?:st|nd|rd|th)?[-/. ]+(?P<name>[a-z]{3})[a-z]*[-/., ]+"
    r"(?P<year>\d{4}|\d\d)",
    r"(?:[a-z]+,? )?(?P<name>[a-z]{3})[a-z]*\.? (?P<day>\d{1,2})(?:st|nd|rd|th)?,? (?P<year>\d{4})",
)
_MONTH_NAMES = "jan feb mar apr may jun jul aug sep oct nov dec"
MONTHS = {name: number for number, name in enumerate(_MONTH_NAMES.split(), start=1)}
_SPREADSHEET_1970 = 25_569  # a spreadsheet's number for the first day of 1970
_DAY = pd.Timedelta(days=1)


@dataclass(frozen=True, eq=False)
class Dates:
    """A column of dates. Each array has one entry for each cell."""

    days: Floats  # since 1970; NaN where there is none, or it is unreadable or ambiguous
    unreadable: Mask
    ambiguous: Mask  # 01/02/2026, where nothing shows which comes first


def read_dates(column: pd.Series, order: DateOrder | None) -> Dates:
    """With no `order`, the column's other dates must show whether day or month comes first."""
    codes, text = spellings_of(column)
    iso = text.where(text.str.match(r"\d{4}-|\d{8}$"))
    days = _days(pd.to_datetime(iso, format="ISO8601", errors="coerce", utc=True))
    days += _local_offset(iso)
    # A spreadsheet's serial number, or the number of the day of marking.
    number = text.where(text.str.fullmatch(r"\d{1,3}|[2-6]\d{4}(\.\d+)?")).astype(float)
    days = days.fillna(number.mask(number > 999, number - _SPREADSHEET_1970))

    ambiguous = pd.Series(False, text.index)
    for form in _FORMS:
        parts = text[days.isna()].str.lower().str.extract(f"^{form}{_TIME}$").dropna(subset="year")
        if parts.empty:
            continue
        if "a" in parts:
            a, b = parts["a"].astype(int), parts["b"].astype(int)
            shows_day_first = (a > 12).any() or (parts["mark"] == ".").any()
            shows_month_first = (b > 12).any()
            if order is None and shows_day_first == shows_month_first:
                ambiguous[parts.index] = a != b
            day_first = order == "day first" if order else shows_day_first
            parts["day"], parts["month"] = (a, b) if day_first else (b, a)
        elif "name" in parts:
            parts["month"] = parts["name"].map(MONTHS)
        days = days.fillna(_assembled(parts))
    days = days.mask(ambiguous)
    unreadable = days.isna() & (text != "") & ~ambiguous
    return Dates(
        np.asarray(days, dtype=np.float64)[codes],
        unreadable.to_numpy()[codes],
        ambiguous.to_numpy()[codes],
    )


def _local_offset(iso: pd.Series) -> pd.Series:
    """In days, for the times that state a zone: the commonest zone's offset from UTC.

    An evening's marks then keep their own date, and marks from several zones their true order.
    """
    stated = iso[iso.str.contains(r":.*(?:Z|[+-]\d\d(?::?\d\d)?)$")]
    zone = stated.str.extract(r"(?P<hours>[+-]\d\d):?(?P<minutes>\d\d)?$")
    hours, minutes = (zone[unit].astype(float).fillna(0) for unit in ("hours", "minutes"))
    offsets = (hours + np.copysign(minutes, hours) / 60) / 24
    usual = offsets.mode().iloc[0] if len(offsets) else 0.0
    return pd.Series(usual, stated.index).reindex(iso.index, fill_value=0.0)


def _assembled(parts: pd.DataFrame) -> pd.Series:
    date = parts[["year", "month", "day"]].astype(float).dropna()
    date["year"] += 2000 * (date["year"] < 100)
    hour, minute, second = (
        parts[unit].astype(float).fillna(0) for unit in ("hour", "minute", "second")
    )
    hour = hour.mask(parts["half"].notna(), hour % 12 + 12 * (parts["half"] == "pm"))
    time = (hour + minute / 60 + second / 3600) / 24
    return _days(pd.to_datetime(date, errors="coerce", utc=True)) + time


def _days(when: pd.Series) -> pd.Series:
    return (when - pd.Timestamp(0, unit="s", tz="UTC")) / _DAY
