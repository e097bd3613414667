"""Tables of variance components and mean squared errors."""

import numpy as np
import pandas as pd

from raterboard.analysis import Fit
from raterboard.core.arrays import count_by
from raterboard.models.longford.variances import Variances

_ORIGINS = {
    "study": "Inconsistency from the essays marked twice",
    "settings": "Inconsistency from the settings",
    "other items": "Inconsistency borrowed from the other items",
    None: "With no second marks, true score and inconsistency cannot be told apart",
}


def variance_table(fit: Fit) -> pd.DataFrame:
    rows = []
    for item in fit.evidence.sitting.items:
        c = fit.evidence.components[item.name]
        if c.study:
            rows.append(_row(item.name, "Essays marked twice", c.study_essays, c.study, ""))
        if c.operational:
            essays = int(np.count_nonzero(count_by(item.examinee[item.operational])))
            known = c.operational if c.origin else Variances(np.nan, c.operational.leniency, np.nan)
            rows.append(_row(item.name, "Marks that count", essays, known, _ORIGINS[c.origin]))
        if joint := fit.evidence.joint.get(item.name):
            note = "Allowing for batches" if joint.has_batches else "Scripts dealt at random"
            essays = len(joint.ratings.examinee)
            rows.append(_row(item.name, "Joint model", essays, joint.variances, note))
    return pd.DataFrame(rows)


def _row(item: str, source: str, essays: int, v: Variances, note: str) -> dict[str, object]:
    return {
        "item": item,
        "from": source,
        "essays": essays,
        "true": v.true,
        "leniency_variance": v.leniency,
        "inconsistency": v.inconsistency,
        "reliability": v.reliability,
        "note": note,
    }


def error_table(fit: Fit, item: str) -> pd.DataFrame:
    """Each scheme's mean squared error of a score, averaged over the ratings; empty if none has."""
    errors = {}
    for scheme, outcome in fit.outcomes.items():
        adjustment = outcome.adjustments.get(item)
        if adjustment and "score_mse" in adjustment.columns:
            mse = adjustment.columns["score_mse"]
            if (known := ~np.isnan(mse)).any():
                errors[scheme] = float(np.average(mse[known], weights=adjustment.n[known]))
    if errors and (v := fit.evidence.components[item].operational):
        errors = {"no adjustment": v.leniency + v.inconsistency} | errors
    return pd.DataFrame({"scheme": list(errors), "score_mse": list(errors.values())})
