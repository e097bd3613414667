"""Operational grades against adjusted ones, over the whole sitting."""

import numpy as np
import pandas as pd

from raterboard.analysis import Analysis
from raterboard.core.wording import counted
from raterboard.grading.results import OPERATIONAL
from raterboard.report.summary import about_up, if_adjusted, moves

_BINS = 60


def change_sentence(analysis: Analysis, scheme: str) -> str:
    opening = f"{if_adjusted(scheme)},"
    if comparison := analysis.comparisons.get(scheme):
        if not comparison.changed:
            return f"{opening} none of the {counted(comparison.graded, 'grade')} would change."
        return (
            f"{opening} {comparison.changed:,} of {counted(comparison.graded, 'grade')} would "
            f"change ({comparison.percent:.1f}%): {comparison.up:,} up and "
            f"{comparison.down:,} down.{about_up(analysis)}"
        )
    if (sizes := moves(analysis, scheme)).empty:
        return "No examinee has a score on every part, so there are no composites to compare."
    return (
        f"{opening} composites would move by {sizes.mean():.2f} points on average, "
        f"and by {sizes.max():.2f} at most."
    )


def cross_table(analysis: Analysis, scheme: str) -> pd.DataFrame:
    """Examinees by operational grade (rows) and adjusted grade (columns)."""
    assert analysis.exam.grades is not None
    labels = pd.Index(analysis.exam.grades.labels, dtype="str")
    return pd.DataFrame(analysis.comparisons[scheme].table, index=labels, columns=labels)


def cuts_of(analysis: Analysis, scheme: str) -> dict[str, float]:
    """The least composite for each grade after the lowest."""
    labels = analysis.grader.labels[1:]
    return dict(zip(labels, map(float, analysis.results[scheme].cuts), strict=True))


def composite_counts(analysis: Analysis, scheme: str) -> pd.DataFrame:
    """Examinees in each band of the composite, operational and adjusted, by the band's middle."""
    before, after = (analysis.results[name].composites for name in (OPERATIONAL, scheme))
    values = {
        "operational": before.values[before.complete],
        "adjusted": after.values[after.complete],
    }
    both = np.concatenate(list(values.values()))
    if not len(both):
        return pd.DataFrame(columns=list(values))
    # Bands are whole numbers of the usual step, or some would hold more possible composites.
    distinct = np.unique(values["operational"])
    steps = pd.Series(np.diff(distinct).round(9)).mode()
    step = float(steps.iloc[0]) if len(steps) else 1.0
    bins = min(_BINS, 6 * len(before.values) ** (1 / 3))
    width = max(step, 1e-9) * max(np.ceil(np.ptp(both) / bins / max(step, 1e-9)), 1)
    edges = both.min() - step / 2 + width * np.arange(np.ptp(both) // width + 3)
    counts = {name: np.histogram(x, edges)[0] for name, x in values.items()}
    return pd.DataFrame(counts, index=edges[:-1] + width / 2)
