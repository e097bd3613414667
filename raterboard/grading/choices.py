"""Optional items: which of an examinee's parts count, and whether they have enough."""

from collections.abc import Sequence

import numpy as np

from raterboard.core.arrays import Floats, Mask
from raterboard.core.exam import Exam
from raterboard.grading.parts import Part


def counting(parts: Sequence[Part], scores: Sequence[Floats], exam: Exam) -> list[Mask]:
    """For each part, the examinees for whom it counts. The best make the best composite."""
    counts = [part.count > 0 for part in parts]
    for members, best in _choices(parts, exam):
        points = np.array([float(parts[n].weight) * scores[n] for n in members]).round(9)
        best_first = np.argsort(-exam.sign * points, axis=0, kind="stable")  # no score comes last
        rank = np.argsort(best_first, axis=0)
        for n, own in zip(members, rank, strict=True):
            counts[n] = counts[n] & (own < best)
    return counts


def lacking(parts: Sequence[Part], exam: Exam) -> list[Mask]:
    """For each part, the examinees who need it and have no score on it."""
    lacks = [(part.count == 0) & bool(part.weight) for part in parts]
    for members, best in _choices(parts, exam):
        short = np.sum([parts[n].count > 0 for n in members], axis=0) < best
        for n in members:
            lacks[n] = lacks[n] & short
    return lacks


def forfeited(parts: Sequence[Part], exam: Exam) -> list[Mask]:
    """For each part, the examinees who lack it and get its worst mark, where 0 would be a gift.

    One who is short of optional items gets the worst mark on as many of the weightiest.
    """
    lacks = lacking(parts, exam)
    for members, best in _choices(parts, exam):
        short = best - np.sum([parts[n].count > 0 for n in members], axis=0)
        for n in sorted(members, key=lambda n: -parts[n].weight * (parts[n].worst or 0)):
            lacks[n] = lacks[n] & (short > 0)
            short = short - lacks[n]
    return lacks


def _choices(parts: Sequence[Part], exam: Exam) -> list[tuple[list[int], int]]:
    return [
        (
            [n for n, part in enumerate(parts) if part.item and part.name in choice.items],
            choice.best,
        )
        for choice in exam.choices
    ]
