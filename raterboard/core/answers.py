"""Several answers as one set of settings, and settings as lines of the exam file."""

import json
import re
from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal
from typing import Any

# Each answer adds to these lists. Any other list, such as the cuts, is one value.
_GROWING = ("skip_sheets", "missing_codes", "real_marks")


def together(settings: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """Where two of them disagree, the earlier holds."""
    merged: dict[str, Any] = {}
    for each in settings:
        for key, value in each.items():
            if key not in merged:
                merged[key] = value
            elif key == "columns":  # a column's rule is never made up of two
                merged[key] = {**merged[key], **value} | dict(merged[key])
            else:
                merged[key] = _merged(merged[key], value, key in _GROWING)
    return merged


def _merged(earlier: Any, later: Any, grows: bool) -> Any:
    if isinstance(earlier, Mapping):
        shared = {key: _merged(earlier[key], later[key], grows) for key in earlier if key in later}
        return {**earlier, **later, **shared}
    return list(dict.fromkeys([*earlier, *later])) if grows else earlier


def by_dotted_key(settings: Mapping[str, Any], above: str = "") -> dict[str, Any]:
    """Nested tables as one, with keys such as "grades.cuts"."""
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        if isinstance(value, Mapping):
            flat |= by_dotted_key(value, f"{above}{key}.")
        else:
            flat[above + key] = value
    return flat


def as_lines(settings: Mapping[str, Any]) -> str:
    """Valid TOML: the plain keys first, or they would fall into a table, then each table once."""
    tables = {key: value for key, value in settings.items() if isinstance(value, Mapping)}
    parts = [[_pair(key, value) for key, value in settings.items() if key not in tables]]
    for key, table in tables.items():
        parts.append([f"[{key}]", *(_pair(*entry) for entry in table.items())])
    return "\n\n".join("\n".join(part) for part in parts if part)


def on_one_line(settings: Mapping[str, Any]) -> str:
    """For a list of answers, as in `[columns] Resit = "attempt"`."""
    return "; ".join(
        f"[{key}] {'; '.join(_pair(*entry) for entry in value.items())}"
        if isinstance(value, Mapping)
        else _pair(key, value)
        for key, value in settings.items()
    )


def _pair(key: str, value: object) -> str:
    name = key if re.fullmatch(r"[A-Za-z0-9_]+", key) else _value(key)
    return f"{name} = {_value(value)}"


def _value(value: object) -> str:
    if isinstance(value, Mapping):
        return f"{{ {', '.join(_pair(*entry) for entry in value.items())} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_value, value))}]"
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Decimal):
        return f"{value:f}"
    # TOML's strings are JSON's, but for this one control character.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
