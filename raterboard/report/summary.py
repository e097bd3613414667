"""The sitting in brief: `summary.json`, and the table of schemes."""

from collections.abc import Mapping
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from raterboard.analysis import Analysis, Fit
from raterboard.grading.results import OPERATIONAL
from raterboard.report.linkage import linkage_of
from raterboard.schemes import SCHEMES
from raterboard.wording import counted


def summary(analysis: Analysis) -> dict[str, Any]:
    sitting = analysis.sitting
    return {
        "name": analysis.exam.name,
        "version": version("raterboard"),
        "examinees": len(sitting.examinees),
        "raters": sitting.rater_count,
        "ratings": sitting.rating_count,
        "recommended": analysis.verdict.recommended,
        "reason": analysis.verdict.reason,
        "changed_percent": {name: c.percent for name, c in analysis.comparisons.items()},
        "cuts": {
            name: [float(cut) for cut in results.cuts]
            for name, results in analysis.results.items()
            if results.cuts
        },
        "unavailable": dict(analysis.fit.unavailable),
        "items": {item.name: _item(analysis.fit, item.name) for item in sitting.items},
        "findings": [asdict(finding) for finding in analysis.findings],
    }


def _item(fit: Fit, name: str) -> dict[str, Any]:
    linkage, components = linkage_of(fit, name), fit.evidence.components[name]
    test = fit.evidence.overlap[name].fit_test
    variances: dict[str, Mapping[str, float | None]] = {}
    if components.study:
        variances["study"] = asdict(components.study)
    if components.operational:
        unknown = {} if components.origin else {"true": None, "inconsistency": None}
        variances["operational"] = asdict(components.operational) | unknown
    return {
        "linked_groups": len(linkage.groups) + len(linkage.alone),
        "unlinked_raters": len(linkage.alone),
        "teams": len(linkage.teams),
        "critical_links": len(linkage.critical),
        "study_essays": components.study_essays,
        "inconsistency_from": components.origin,
        "variances": variances,
        "fit_test": None if isinstance(test, str) else asdict(test),
    }


def size_sentence(analysis: Analysis) -> str:
    sitting = analysis.sitting
    return (
        f"{counted(sitting.rating_count, 'rating')} of "
        f"{counted(len(sitting.examinees), 'examinee')} by "
        f"{counted(sitting.rater_count, 'rater')}, on {counted(len(sitting.items), 'item')}."
    )


def scheme_label(name: str) -> str:
    return f"{SCHEMES[name].title} ({name})" if name in SCHEMES else "Operational"


def schemes_in_order(analysis: Analysis) -> list[str]:
    """The schemes that ran: the recommended one, then the papers' main ones, then the rest."""
    recommended = analysis.verdict.recommended
    return sorted(
        analysis.fit.outcomes, key=lambda name: (name != recommended, not SCHEMES[name].main)
    )


def scheme_effects(analysis: Analysis) -> pd.DataFrame:
    """What each scheme does to the grades, or to the composites if there are no grades."""
    before = analysis.results[OPERATIONAL].composites
    rows = []
    for name in schemes_in_order(analysis):
        row: dict[str, object] = {"scheme": name, "title": SCHEMES[name].title}
        if comparison := analysis.comparisons.get(name):
            row |= {
                "changed_percent": comparison.percent,
                "up": comparison.up,
                "down": comparison.down,
            }
        moves = pd.Series(np.abs(analysis.results[name].composites.values - before.values))
        rows.append(row | {"mean_change": moves.mean(), "largest_change": moves.max()})
    return pd.DataFrame(rows)
