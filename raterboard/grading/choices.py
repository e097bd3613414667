"""Optional items: which of an examinee's parts count, and whether they have enough."""

from collections.abc import Sequence

import numpy as np

from raterboard.core.arrays import Floats, Mask
from raterboard.core.exam import Exam
from raterboard.grading.parts import Part


def counting(parts: Sequence[Part], scores: Sequence[Floats], exam: Exam) -> list[Mask]:
    """For each part, the examinees for whom it counts. The best are those worth most points."""
    counts = [part.count > 0 for part in parts]
    for members, best in _choices(parts, exam):
        points = np.array([float(parts[n].weight) * scores[n] for n in members]).round(9)
        rank = np.argsort(np.argsort(-points, axis=0, kind="stable"), axis=0)  # no score comes last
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


def _choices(parts: Sequence[Part], exam: Exam) -> list[tuple[list[int], int]]:
    return [
        (
            [n for n, part in enumerate(parts) if part.item and part.name in choice.items],
            choice.best,
        )
        for choice in exam.choices
    ]
