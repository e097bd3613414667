"""How newly uploaded files relate to the marks that a sitting already holds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from raterboard.core.decisions import Checksum
from raterboard.core.exam import Exam
from raterboard.intake.glance import Glance, glances
from raterboard.intake.marks import Marks
from raterboard.intake.opening import Opened
from raterboard.storage.other_exam import doubts_about
from raterboard.storage.overlap import Overlap, overlap

_POINTS = {"objective", "deduction"}


@dataclass(frozen=True)
class Kinship:
    # For each new file that looks like a newer export, the older inputs that it supersedes.
    replaces: Mapping[Checksum, tuple[Checksum, ...]]
    doubts: tuple[str, ...]  # why the upload looks like another exam's


def kinship(
    new: Sequence[Opened], present: Sequence[Opened], exam: Exam, marks: Marks | None
) -> Kinship:
    """`marks` is the present files as already read, if that is at hand. Nothing is refused."""
    fresh, held = glances(new, present, exam, marks)
    replaces: dict[Checksum, tuple[Checksum, ...]] = {}
    doubts: list[str] = []
    for file in fresh:
        overlaps = [overlap(old, file) for old in held]
        older = [each for found in overlaps if _supersedes(found) for each in found.old.inputs]
        if older:
            replaces |= dict.fromkeys(file.inputs, tuple(dict.fromkeys(older)))
        others = [other for other in fresh if other is not file]
        doubts += doubts_about(file, overlaps, others, exam)
    return Kinship(replaces, tuple(dict.fromkeys(doubts)))


def _supersedes(found: Overlap) -> bool:
    old, new = found.old, found.new
    if len(old.ratings):
        return found.ratings > 0.5 and found.scores_agree and not _is_earlier(new, old)
    # Marks do not take the place of a list of entries, and nor does a list of penalties.
    headings = set(old.facts.columns)
    is_alike = (
        new.ratings.empty
        and old.gives <= new.gives
        and old.gives & _POINTS == new.gives & _POINTS
        and (bool(old.gives) or 2 * len(headings & set(new.facts.columns)) >= len(headings))
    )
    return is_alike and found.examinees > 0.5 and found.scores_agree


def _is_earlier(new: Glance, old: Glance) -> bool:
    """Monday's export holds most of Tuesday's, but does not supersede it."""
    ends_sooner = new.ratings["day"].max() < old.ratings["day"].max()
    return bool(ends_sooner and len(new.ratings) < len(old.ratings))
