"""What a check of an assumption gives back, and how it is put into words."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from raterboard.core.findings import Finding
from raterboard.core.wording import named


@dataclass(frozen=True)
class Assumption:
    """Something that the model takes for granted, and what to say if the marks show otherwise."""

    code: str  # of the finding
    title: str  # the assumption, as a sentence
    consequence: str  # what Raterboard does if it fails
    remedy: str  # the evidence that would settle it
    # If its failure rules out an all-clear: the cause, as a clause for the verdict's reason.
    obstacle: str | None = None
    # If it only rules out calling the raters alike: a clause that follows "but".
    caveat: str | None = None


@dataclass(frozen=True)
class Check:
    """One assumption on one item. There is none where the marks allow no test."""

    assumption: Assumption
    item: str
    seen: str | None = None  # a clause on what went against it; None if nothing did


def failures(checks: Iterable[Check]) -> dict[Assumption, list[Check]]:
    """The failed checks of each assumption that has any."""
    failed: dict[Assumption, list[Check]] = {}
    for check in checks:
        if check.seen:
            failed.setdefault(check.assumption, []).append(check)
    return failed


def what_was_seen(failed: list[Check], name_items: bool) -> str:
    """A sentence on the first item, and the names of any others."""
    first, others = failed[0], [check.item for check in failed[1:]]
    assert first.seen is not None
    if not name_items:
        return f"{first.seen[0].upper()}{first.seen[1:]}."
    text = f"On {named('item', [first.item])}, {first.seen}."
    return f"{text} The like is seen on {named('item', others)}." if others else text


def findings(checks: Iterable[Check], name_items: bool) -> Iterator[Finding]:
    for assumption, failed in failures(checks).items():
        seen = what_was_seen(failed, name_items)
        yield Finding(assumption.code, f"{seen} {assumption.consequence} {assumption.remedy}")
