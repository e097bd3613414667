"""Decisions as JSON, as saved reviews and the store keep them. Any earlier format is read too."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from datetime import date, datetime
from fractions import Fraction
from typing import Any, get_args

import pandas as pd

from raterboard.core.decisions import (
    Approval,
    Conventions,
    Decisions,
    Event,
    EventKind,
    Override,
    SecondSignature,
    Title,
)
from raterboard.grading.approval.fingerprint import fingerprint

_TABLES = ("released", "adjusted", "curves", "raters")  # kept beside the JSON
_LATE_TABLES = ("ungraded", "released_late")  # and these, by an approval in format 4 or later
_APPROVAL_KEYS = ("name", "day", "version", "verdict", "overrides", "cuts", "fingerprint", "digest")

Json = Mapping[str, Any]


def decisions_json(decisions: Decisions) -> dict[str, Any]:
    """For `json.dumps(..., default=str)`, which writes the dates, times and fractions."""
    approval, signature = decisions.approval, decisions.second_signature
    return {
        "title": asdict(decisions.title),
        "overrides": list(map(asdict, decisions.overrides)),
        "second_signature": signature and asdict(signature),
        "approval": approval and _approval_json(approval),
        "history": list(map(asdict, decisions.history)),
    }


def approval_tables(approval: Approval) -> dict[str, pd.DataFrame]:
    names = (*_TABLES, *_LATE_TABLES) if approval.digest else _TABLES
    return {name: getattr(approval, name) for name in names}


def _approval_json(approval: Approval) -> dict[str, Any]:
    conventions = approval.conventions and asdict(approval.conventions)
    return {key: getattr(approval, key) for key in _APPROVAL_KEYS} | {"conventions": conventions}


def read_decisions(about: Json, table: Callable[[str], pd.DataFrame]) -> Decisions:
    """`table` gives one of the approval's tables. Damage raises a built-in error."""
    overrides = tuple(map(_override, about["overrides"]))
    approval, signature = about["approval"], about.get("second_signature")
    return Decisions(
        overrides=overrides,
        approval=_approval(approval, overrides, table) if approval else None,
        second_signature=_signature(signature) if signature else None,
        title=Title(**{key: str(text) for key, text in about.get("title", {}).items()}),
        history=tuple(map(_event, about["history"])),
    )


def _override(given: Json) -> Override:
    texts = {key: str(given[key]) for key in ("examinee", "was", "grade", "reason")}
    return Override(**texts, day=date.fromisoformat(given["day"]))


def _signature(given: Json) -> SecondSignature:
    texts = {key: str(given[key]) for key in ("name", "comment", "fingerprint")}
    return SecondSignature(**texts, day=date.fromisoformat(given["day"]))


def _approval(
    given: Json, overrides: tuple[Override, ...], table: Callable[[str], pd.DataFrame]
) -> Approval:
    headline, reason = map(str, given["verdict"])
    tables = {name: table(name) for name in _TABLES}
    ungraded, released_late = pd.DataFrame(), tables["released"][["examinee"]].head(0)
    if given.get("digest"):
        ungraded, released_late = map(table, _LATE_TABLES)
    count = int(given["overrides"])
    found = fingerprint(tables["released"], overrides[:count])
    approval = Approval(
        name=str(given["name"]),
        day=date.fromisoformat(given["day"]),
        version=str(given["version"]),
        verdict=(headline, reason),
        overrides=count,
        cuts=tuple(map(Fraction, given["cuts"])),
        released=tables["released"],
        adjusted=tables["adjusted"],
        curves=tables["curves"],
        raters=tables["raters"],
        fingerprint=str(given.get("fingerprint", found)),  # there was none before format 3
        conventions=_conventions(given["conventions"]) if given.get("conventions") else None,
        digest=str(given.get("digest", "")),
        ungraded=ungraded,
        released_late=released_late,
    )
    return replace(approval, is_intact=approval.fingerprint == found)


def _conventions(given: Json) -> Conventions:
    summed, steps = (
        {str(k): int(n) for k, n in given.get(key, {}).items()} for key in ("summed", "steps")
    )
    step = given["objective_step"]
    if min([*summed.values(), *steps.values(), 1 if step is None else int(step)]) < 1:
        raise ValueError("not a number of marks, or not a step")
    return Conventions(summed, step and int(step), steps)


def _event(given: Json | str) -> Event:
    if isinstance(given, str):  # before format 3, a sentence on a withdrawal or on late grades
        return Event("approval", given)
    if given["kind"] not in get_args(EventKind):
        raise ValueError("not a kind of event")
    time = datetime.fromisoformat(given["time"]) if given["time"] else None
    return Event(given["kind"], str(given["text"]), str(given["who"]), time)
