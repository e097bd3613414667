"""All that users have put into one sitting, and the JSON in which the store keeps it."""

import json
import re
import secrets
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from datetime import date
from enum import StrEnum
from pathlib import PurePath
from typing import Any

import pandas as pd

from raterboard.core.decisions import NO_DECISIONS, Checksum, Decisions, Title
from raterboard.core.exam import Exam
from raterboard.intake.exam_file import exam_toml, read_exam
from raterboard.intake.files import File
from raterboard.intake.record import CorrectionKind
from raterboard.storage.decisions_json import decisions_json, read_decisions

_YEAR = re.compile(r"(?<!\d)20\d\d(/(20)?\d\d)?(?!\d)")


def new_id() -> str:
    return secrets.token_hex(16)


class State(StrEnum):
    MARKING = "marking"
    UNDER_REVIEW = "under review"
    APPROVED = "approved"


@dataclass(frozen=True)
class HeldCorrection:
    """A `Correction`, with its sheet given by name so that it outlasts the opened file."""

    kind: CorrectionKind
    sheet: str
    day: date
    row: int
    heading: str
    was: str
    now: str


@dataclass(frozen=True)
class HeldFile:
    """A file of marks or a saved review, whose bytes the store has under `id`."""

    name: str
    id: str = field(default_factory=new_id)
    corrections: tuple[HeldCorrection, ...] = ()
    without: tuple[Checksum, ...] = ()  # a review's inputs that newer exports have replaced
    in_place_of: tuple[Checksum, ...] = ()  # the review's inputs that this export replaced


@dataclass(frozen=True)
class Step:
    """How to undo an upload or a removal."""

    what: str  # such as 'the removal of "marks.csv"'
    files: tuple[HeldFile, ...]  # as they were before it
    exam: Exam | None = None  # likewise, if the upload changed the settings


@dataclass(frozen=True)
class Work:
    """`decisions` has no history, which the store keeps apart, and no approval.

    Once the state is APPROVED, the first of the `files` is a saved review that has the approval.
    """

    files: tuple[HeldFile, ...] = ()
    exam: Exam = field(default_factory=Exam)
    decisions: Decisions = NO_DECISIONS
    state: State = State.MARKING
    steps: tuple[Step, ...] = ()  # the latest last
    gone: tuple[HeldFile, ...] = ()  # taken out since the last upload of marks
    preparers: tuple[str, ...] = ()  # the id of each `Person` who changed what grades depend on
    is_sample: bool = False
    started: date = field(default_factory=date.today)

    @property
    def file_ids(self) -> set[str]:
        """Of every file that is in use, that undoing would bring back, or that has just gone."""
        earlier = (file for step in self.steps for file in step.files)
        return {file.id for file in (*self.files, *self.gone, *earlier)}

    @property
    def typed_name(self) -> str:
        """Empty if nobody has named the sitting or its exam."""
        return self.decisions.title.name or self.exam.name

    @property
    def title(self) -> Title:
        """With whatever nobody has typed filled in."""
        typed, stem = self.decisions.title, PurePath(self.files[0].name).stem if self.files else ""
        name = self.typed_name or stem or "New sitting"
        in_name = _YEAR.search(name)
        year = typed.year or (in_name[0] if in_name else str(self.started.year))
        return Title(name, typed.subject or _YEAR.sub("", self.exam.name).strip(" ,-–"), year)

    def deciding(self, **changes: Any) -> "Work":
        return replace(self, decisions=replace(self.decisions, **changes))


def work_json(work: Work) -> str:
    steps = [
        {
            "what": step.what,
            "files": list(map(asdict, step.files)),
            "exam": step.exam and _exam_json(step.exam),
        }
        for step in work.steps
    ]
    whole = {
        "files": list(map(asdict, work.files)),
        "exam": _exam_json(work.exam),
        "decisions": decisions_json(work.decisions),
        "state": work.state,
        "steps": steps,
        "preparers": work.preparers,
        "is_sample": work.is_sample,
        "gone": list(map(asdict, work.gone)),
        "started": work.started,
    }
    return json.dumps(whole, default=str)


def read_work(text: str) -> Work:
    whole = json.loads(text)
    steps = (
        Step(step["what"], tuple(map(_file, step["files"])), step["exam"] and _exam(step["exam"]))
        for step in whole["steps"]
    )
    return Work(
        files=tuple(map(_file, whole["files"])),
        exam=_exam(whole["exam"]),
        decisions=read_decisions(whole["decisions"], lambda name: pd.DataFrame()),
        state=State(whole["state"]),
        steps=tuple(steps),
        preparers=tuple(whole["preparers"]),
        is_sample=whole["is_sample"],
        gone=tuple(map(_file, whole["gone"])),
        started=date.fromisoformat(whole["started"]),
    )


def _exam_json(exam: Exam) -> dict[str, str]:
    return {"source": exam.source, "toml": exam_toml(exam)}


def _exam(given: Mapping[str, str]) -> Exam:
    return read_exam(File(given["source"], given["toml"].encode()))


def _file(given: Mapping[str, Any]) -> HeldFile:
    corrections = (
        HeldCorrection(**each | {"day": date.fromisoformat(each["day"])})
        for each in given["corrections"]
    )
    inputs = (tuple(Checksum(**c) for c in given.get(k, ())) for k in ("without", "in_place_of"))
    return HeldFile(given["name"], given["id"], tuple(corrections), *inputs)
